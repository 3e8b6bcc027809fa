import type { StdioOptions } from "node:child_process";
import { constants, openSync, readdirSync } from "node:fs";
import { realFiles } from "../driver/files.js";
import { readProc } from "../driver/proc.js";
import { NoSandbox } from "../usage-error.js";

const PACKAGES = {
  bwrap: "bubblewrap",
  nsenter: "util-linux",
  unshare: "util-linux",
  prlimit: "util-linux",
  mount: "mount",
} as const;
export type Programs = Record<keyof typeof PACKAGES, string>;

const O_CLOEXEC = 0o2000000;
let known: StdioOptions | undefined;

export function findPrograms(): Programs {
  const { which } = realFiles(process.env.PATH ?? "");
  const found = Object.entries(PACKAGES).map(([program, name]) => {
    const path = which(program);
    if (path) return [program, path];
    throw new NoSandbox(`the sandbox needs ${program}, which is not on PATH. Install it: sudo apt-get install ${name}`);
  });
  return Object.fromEntries(found);
}

/** Three pipes, and /dev/null in place of each descriptor that our own parent left open and a child would inherit. */
export function onlyPipes(): StdioOptions {
  // Node never leaves a descriptor of its own open to a child, so the list does not change.
  known ??= pipesAndCovers();
  return known;
}

function pipesAndCovers(): StdioOptions {
  const stdio: ("pipe" | "ignore" | number)[] = ["pipe", "pipe", "pipe"];
  let nothing: number | undefined;
  for (const descriptor of readdirSync("/proc/self/fd").map(Number)) {
    const flags = readProc(process.pid, `fdinfo/${descriptor}`)?.match(/^flags:\s*(\d+)/m)?.[1];
    if (descriptor < 3 || !flags || Number.parseInt(flags, 8) & O_CLOEXEC) continue;
    nothing ??= openSync("/dev/null", constants.O_RDONLY);
    stdio[descriptor] = nothing;
  }
  return Array.from(stdio, (entry) => entry ?? "ignore");
}
