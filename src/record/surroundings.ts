import { existsSync, readdirSync, readlinkSync } from "node:fs";
import { basename } from "node:path";
import type { Child } from "../../contracts/core/process.js";
import type { Settings } from "../../contracts/core/settings.js";
import { orNothing } from "../driver/proc.js";

const DAY_S = 86_400;

/** How the server's clock is moved. With neither, it has the real one. */
export interface ClockMovers {
  /** libfaketime, which reaches nearly every program but those in Go. */
  faketime?: string;
  /** A module that Node loads first. It reaches no native addon and no other program. */
  node?: boolean;
}

/** Stands for another machine on another day. */
export interface Surroundings {
  name: string;
  /** With today, the two are spread evenly over the day and the week. Each has another year, and one the other season. */
  secondsAhead: number;
  /** For the process ids and inode numbers in the sandbox. */
  idOffset: number;
  variables: Record<string, string>;
}

export const EAST: Surroundings = {
  name: "east",
  secondsAhead: 401 * DAY_S + 29_597,
  idOffset: 13,
  variables: { TZ: "Pacific/Kiritimati", TERM: "xterm", SHELL: "/bin/sh" },
};
export const WEST: Surroundings = {
  name: "far-west",
  secondsAhead: 592 * DAY_S + 58_891,
  idOffset: 37,
  variables: { TZ: "Etc/GMT+12", TERM: "dumb", SHELL: "/bin/bash" },
};

/**
 * Node runs this before the server. Its clocks also gain on every reading, as on a busy machine, so that no duration
 * stays at 0 ms. `os` describes another computer.
 */
function nodePreload({ name }: Surroundings, secondsAhead: number): string {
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
os.release = () => "${name.length}.0.0-${name}";
os.version = () => "#1 ${name}";
os.totalmem = wrap(os, "totalmem", (bytes) => bytes * ${name.length});
os.availableParallelism = wrap(os, "availableParallelism", (count) => count + 1);
os.cpus = wrap(os, "cpus", (cpus) => [...cpus, cpus[0]].map((cpu) => ({ ...cpu, model: "${name}" })));
os.userInfo = wrap(os, "userInfo", (user) => ({ ...user, uid: user.uid + 1, gid: user.gid + 1 }));
syncBuiltinESMExports();`;
}

/**
 * The ways to move this server's clock, best first. A server that believes a later date may expire its data, so only one
 * in the sandbox is told one.
 */
export function clockMoversFor(child: Child | undefined, { sandbox }: Settings): ClockMovers[] {
  const pid = child?.server()?.pid;
  if (!sandbox || pid === undefined) return [];
  const node = /^node(js)?$/.test(basename(orNothing(() => readlinkSync(`/proc/${pid}/exe`)) ?? ""));
  const faketime = faketimeLibrary();
  return [...(faketime ? [{ faketime, node }] : []), ...(node ? [{ node }] : [])];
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
  { faketime, node }: ClockMovers,
  { env, sandbox }: Settings,
): Record<string, string> {
  const { name, secondsAhead, variables } = surroundings;
  // In the sandbox the user has the same name on every machine.
  const inherited = { ...variables, ...(!sandbox && { USER: name, LOGNAME: name }) };
  const preload = `--import=data:text/javascript,${encodeURIComponent(nodePreload(surroundings, faketime ? 0 : secondsAhead))}`;
  return {
    // A variable that the user has set is part of the target.
    ...Object.fromEntries(Object.entries(inherited).filter(([variable]) => !Object.hasOwn(env, variable))),
    ...(node && { NODE_OPTIONS: `${env.NODE_OPTIONS ?? ""} ${preload}`.trim() }),
    ...(faketime && {
      LD_PRELOAD: `${env.LD_PRELOAD ?? ""} ${faketime}`.trim(),
      FAKETIME: `+${secondsAhead}`,
    }),
  };
}
