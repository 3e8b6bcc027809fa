import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { lineage } from "./paths.js";

const LONGEST_MS = 60_000;

/** The entries that git prints for a command with `-z`. It throws if git fails. */
export function git(cwd: string, args: string[]): string[] {
  // Under a git hook, variables such as GIT_INDEX_FILE name the hook's repository and not the one in `cwd`.
  const variables = Object.entries(process.env).filter(([name]) => !/^GIT_(?!CONFIG_)/.test(name));
  // A repository's own config must not start a program.
  const printed = execFileSync("git", ["-c", "core.fsmonitor=false", ...args], {
    cwd,
    env: Object.fromEntries(variables),
    encoding: "utf8",
    stdio: ["ignore", "pipe", "pipe"],
    maxBuffer: Infinity,
    timeout: LONGEST_MS,
  });
  return printed.split("\0").filter(Boolean);
}

/** A home folder that is a repository holds settings, and says nothing of the projects in it. */
export function repositoryOf(folder: string, homes: string[]): string | undefined {
  return lineage(folder).find((above) => existsSync(join(above, ".git")) && !homes.includes(above));
}
