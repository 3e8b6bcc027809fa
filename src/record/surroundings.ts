import { copyFileSync, existsSync, readdirSync, readlinkSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, join } from "node:path";
import type { Context } from "../../contracts/core/context.js";
import type { Child } from "../../contracts/core/process.js";
import { builtScript } from "../driver/built-script.js";
import { orNothing } from "../driver/proc.js";
import { isWithin } from "../files/paths.js";

const DAY_S = 86_400;
/** What a clock gains on each reading. On real data, it must stay close to the real time. */
const GAIN_MS = { sandbox: 130, outside: 2 };
const PRELOADS = { node: "src/record/preloads/node.cjs", python: "../src/record/preloads/sitecustomize.py" };

/** One way to give a server another clock. */
export interface Clock {
  /** A module of ours that the runtime loads first. It reaches no native code and no other program. */
  preload?: { runtime: keyof typeof PRELOADS; path: string };
  /** libfaketime, which reaches nearly every program but those in Go. */
  faketime?: string;
  /** Otherwise only durations are changed. */
  movesDate: boolean;
}

/** Stands for another machine on another day. */
export interface Surroundings {
  name: string;
  /** With today, the two are spread evenly over the day and the week. Each has another year, and one the other season. */
  secondsAhead: number;
  /** For the process ids and inode numbers in the sandbox. */
  idOffset: number;
  /** The wait between a write and the read after it, in which a server may finish what it only began. */
  pauseMs?: number;
  /** The wait before a first step, in which a server may finish setting itself up. */
  firstPauseMs?: number;
  variables: Record<string, string>;
}

/** To put before the project's path. Some servers work only at home or in /tmp, so the project stays there. */
export function pathPrefixFor({ settings: { cwd = process.cwd() } }: Context): string {
  const top = [homedir(), "/tmp"].find((folder) => isWithin(cwd, folder)) ?? "/";
  return join(top, "a-checkout-on-another-machine");
}

export const EAST: Surroundings = {
  name: "east",
  secondsAhead: 401 * DAY_S + 29_597,
  idOffset: 13,
  pauseMs: 25,
  firstPauseMs: 250,
  variables: { TZ: "Pacific/Kiritimati", TERM: "xterm", SHELL: "/bin/sh" },
};
export const WEST: Surroundings = {
  name: "far-west",
  secondsAhead: 592 * DAY_S + 58_891,
  idOffset: 37,
  variables: { TZ: "Etc/GMT+12", TERM: "dumb", SHELL: "/bin/bash" },
};

/**
 * The clocks that this server can be given, best first. One that believes a later date may expire its data, so only a
 * server in the sandbox is told one.
 */
export function clocksFor(child: Child | undefined, { settings, scratchPath }: Context): Clock[] {
  const pid = child?.server()?.pid;
  if (pid === undefined) return [];
  const program = basename(orNothing(() => readlinkSync(`/proc/${pid}/exe`)) ?? "");
  const runtime = (["node", "python"] as const).find((name) => program.startsWith(name));
  const preload = runtime && { runtime, path: scratchPath(basename(PRELOADS[runtime])) };
  if (preload) copyFileSync(builtScript(PRELOADS[preload.runtime]), preload.path);
  const faketime = settings.sandbox && faketimeLibrary();
  return [
    ...(faketime ? [{ preload, faketime, movesDate: true }] : []),
    ...(preload ? [{ preload, movesDate: runtime === "node" && settings.sandbox !== undefined }] : []),
  ];
}

/** Where Debian's package has it, in the folder of the machine's architecture. */
function faketimeLibrary(): string | undefined {
  return readdirSync("/usr/lib")
    .map((folder) => `/usr/lib/${folder}/faketime/libfaketimeMT.so.1`)
    .find((path) => existsSync(path));
}

/** The variables that put a launch in these surroundings. No locale is among them, because a launch inherits none. */
export function variablesFor(
  { name, secondsAhead, variables }: Surroundings,
  clock: Clock | undefined,
  { settings: { env, sandbox } }: Context,
): Record<string, string> {
  const { preload, faketime, movesDate } = clock ?? {};
  // In the sandbox the user has the same name on every machine.
  const inherited = { ...variables, ...(!sandbox && { USER: name, LOGNAME: name }) };
  const aheadMs = movesDate && !faketime ? secondsAhead * 1000 : 0;
  const before = (variable: string, first: string, separator = " "): Record<string, string> => ({
    [variable]: [first, env[variable]].filter(Boolean).join(separator),
  });
  return {
    // A variable that the user has set is part of the target.
    ...Object.fromEntries(Object.entries(inherited).filter(([variable]) => !Object.hasOwn(env, variable))),
    ...(preload && {
      CROSSCHECK_SURROUNDINGS: JSON.stringify({ name, aheadMs, gainMs: GAIN_MS[sandbox ? "sandbox" : "outside"] }),
    }),
    ...(preload?.runtime === "node" && before("NODE_OPTIONS", `--require ${JSON.stringify(preload.path)}`)),
    ...(preload?.runtime === "python" && before("PYTHONPATH", dirname(preload.path), delimiter)),
    ...(faketime && { ...before("LD_PRELOAD", faketime), FAKETIME: `+${secondsAhead}` }),
  };
}
