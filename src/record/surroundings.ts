import { existsSync, readdirSync, readlinkSync } from "node:fs";
import { basename } from "node:path";
import type { Child } from "../../contracts/core/process.js";
import type { Settings } from "../../contracts/core/settings.js";
import { orNothing } from "../driver/proc.js";

const DAY_S = 86_400;

/** How the server's clock can be moved: by a module that Node loads first, or by libfaketime. */
export type ClockMover = "node" | "faketime";

/** Stands for another machine on another day. */
export interface Surroundings {
  name: string;
  /** Each has another year, month, day, weekday and half of the day, and one has the other season. */
  secondsAhead: number;
  /** For the process ids and inode numbers in the sandbox. */
  idOffset: number;
  variables: Record<string, string>;
}

export const EAST: Surroundings = {
  name: "east",
  secondsAhead: 400 * DAY_S + 26_597,
  idOffset: 13,
  variables: { TZ: "Pacific/Kiritimati", TERM: "xterm", SHELL: "/bin/sh" },
};
export const WEST: Surroundings = {
  name: "far-west",
  secondsAhead: 592 * DAY_S + 52_891,
  idOffset: 37,
  variables: { TZ: "Etc/GMT+12", TERM: "dumb", SHELL: "/bin/bash" },
};

/**
 * Node runs this before the server. Its clocks also gain on every reading, as on a busy machine, so that no duration
 * stays at 0 ms. `os` describes another computer.
 */
function nodePreload({ secondsAhead, name }: Surroundings): string {
  return `import os from "node:os";
import { syncBuiltinESMExports } from "node:module";
let gained = 0;
const gain = () => (gained += 130);
const wrap = (owner, key, change) => {
  const real = owner[key].bind(owner);
  return Object.assign((...given) => change(real(...given)), owner[key]);
};
const now = wrap(Date, "now", (ms) => ms + ${secondsAhead * 1000} + gain());
globalThis.Date = new Proxy(Date, {
  construct: (real, given, target) => Reflect.construct(real, given.length > 0 ? given : [now()], target),
  apply: (real) => new real(now()).toString(),
  get: (real, key) => (key === "now" ? now : real[key]),
});
performance.now = wrap(performance, "now", (ms) => ms + gain());
process.uptime = wrap(process, "uptime", (seconds) => seconds + gain() / 1000);
const bigint = wrap(process.hrtime, "bigint", (ns) => ns + BigInt(gain()) * 1000000n);
process.hrtime = Object.assign(([seconds, ns] = [0, 0]) => {
  const since = bigint() - BigInt(seconds) * 1000000000n - BigInt(ns);
  return [Number(since / 1000000000n), Number(since % 1000000000n)];
}, { bigint });
os.release = () => "${name.length}.${secondsAhead % 100}.0-${name}";
os.version = () => "#1 ${name}";
os.totalmem = wrap(os, "totalmem", (bytes) => bytes * ${name.length});
os.availableParallelism = wrap(os, "availableParallelism", (count) => count + 1);
os.cpus = wrap(os, "cpus", (cpus) => [...cpus, cpus[0]].map((cpu) => ({ ...cpu, model: "${name}" })));
os.userInfo = wrap(os, "userInfo", (user) => ({ ...user, uid: user.uid + 1, gid: user.gid + 1 }));
syncBuiltinESMExports();`;
}

/** A server that believes a later date may expire its data, so only one in the sandbox is told one. */
export function clockMoverFor(child: Child | undefined, { sandbox }: Settings): ClockMover | undefined {
  const pid = child?.server()?.pid;
  if (!sandbox || pid === undefined) return undefined;
  const program = basename(orNothing(() => readlinkSync(`/proc/${pid}/exe`)) ?? "");
  if (/^node(js)?$/.test(program)) return "node";
  return faketimeLibrary() ? "faketime" : undefined;
}

/** Where Debian's package has it, in the folder of the machine's architecture. */
function faketimeLibrary(): string | undefined {
  return readdirSync("/usr/lib")
    .map((folder) => `/usr/lib/${folder}/faketime/libfaketimeMT.so.1`)
    .find((path) => existsSync(path));
}

/** The variables that put a launch in these surroundings. No locale is among them, because a launch inherits none. */
export function variablesFor(
  surroundings: Surroundings,
  mover: ClockMover | undefined,
  { env, sandbox }: Settings,
): Record<string, string> {
  const { name, secondsAhead, variables } = surroundings;
  // In the sandbox the user has the same name on every machine.
  const inherited = { ...variables, ...(!sandbox && { USER: name, LOGNAME: name }) };
  const preload = `--import=data:text/javascript,${encodeURIComponent(nodePreload(surroundings))}`;
  return {
    // A variable that the user has set is part of the target.
    ...Object.fromEntries(Object.entries(inherited).filter(([variable]) => !Object.hasOwn(env, variable))),
    ...(mover === "node" && { NODE_OPTIONS: `${env.NODE_OPTIONS ?? ""} ${preload}`.trim() }),
    ...(mover === "faketime" && {
      LD_PRELOAD: `${env.LD_PRELOAD ?? ""} ${faketimeLibrary()}`.trim(),
      FAKETIME: `+${secondsAhead}`,
    }),
  };
}
