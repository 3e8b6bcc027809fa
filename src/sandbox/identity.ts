import { readFileSync } from "node:fs";
import { homedir, hostname, userInfo } from "node:os";
import type { Settings } from "../../contracts/core/settings.js";
import { orNothing } from "../driver/proc.js";
import { git } from "../files/git.js";

/** Who and where a launch is, on every machine. */
export const SANDBOX_USER = "crosscheck";
export const SANDBOX_HOST = "sandbox";

const SANDBOX_EMAIL = `${SANDBOX_USER}@example.com`;

/** Without a name and an address, git refuses to commit in a repository that a tool has just made. */
export const IDENTITY_VARIABLES = {
  USER: SANDBOX_USER,
  LOGNAME: SANDBOX_USER,
  GIT_AUTHOR_NAME: SANDBOX_USER,
  GIT_AUTHOR_EMAIL: SANDBOX_EMAIL,
  GIT_COMMITTER_NAME: SANDBOX_USER,
  GIT_COMMITTER_EMAIL: SANDBOX_EMAIL,
};

/** It stands in for a repository's own config, so that a server can still commit. */
export const GIT_CONFIG = `[user]\n\tname = ${SANDBOX_USER}\n\temail = ${SANDBOX_EMAIL}\n`;

const FIRST_PERSONAL_ID = 1000;
const NOBODY = 65_534;
const SHORTEST_NAME = 3;
/** Default accounts and hosts. They name nobody, and most are ordinary words. */
const COMMON_NAMES =
  /^(root|user|admin|node|app|dev|test|build|git|mcp|docker|postgres|runner|ubuntu|debian|nobody|localhost|server|desktop|sandbox)$/i;

/** The files that name this machine and its people, as the sandbox shows them. */
export function identityFiles(): Map<string, string> {
  const [uid, gid] = [process.getuid?.(), process.getgid?.()];
  const names = `localhost ${SANDBOX_HOST}`;
  return new Map([
    ["/etc/passwd", accounts("/etc/passwd", `${SANDBOX_USER}:x:${uid}:${gid}::${homedir()}:/bin/sh`)],
    ["/etc/group", accounts("/etc/group", `${SANDBOX_USER}:x:${gid}:`).replace(/[^:\n]+$/gm, "")],
    ["/etc/hostname", `${SANDBOX_HOST}\n`],
    ["/etc/hosts", `127.0.0.1 ${names}\n::1 ${names}\n`],
    ["/etc/machine-id", `${"1".repeat(32)}\n`],
  ]);
}

/** Our own line comes first, so it is the one that a lookup by id finds. The system's accounts follow. */
function accounts(path: string, own: string): string {
  const system = (orNothing(() => readFileSync(path, "utf8")) ?? "").split("\n").filter((line) => {
    const id = Number(line.split(":")[2]);
    return id < FIRST_PERSONAL_ID || id === NOBODY;
  });
  return `${[own, ...system].join("\n")}\n`;
}

export function isCommonName(name: string): boolean {
  return COMMON_NAMES.test(name);
}

/** What this user and this machine are called. */
export function ownNames(): { user: string[]; host: string[] } {
  const usable = (names: (string | undefined)[]): string[] =>
    [...new Set(names)].filter((name): name is string => name !== undefined && name.length >= SHORTEST_NAME);
  return {
    user: usable([orNothing(() => userInfo().username), process.env.USER, process.env.LOGNAME]),
    host: usable([hostname(), hostname().split(".")[0]]),
  };
}

/**
 * The names that no recording may hold. A server in the sandbox is not told them, but may meet one in a path or in the
 * project's history. A common name there is just a word.
 */
export function privateNames({ sandbox, cwd = process.cwd() }: Pick<Settings, "sandbox" | "cwd">): string[] {
  const { user, host } = ownNames();
  const config = orNothing(() => git(cwd, ["config", "-z", "--get-regexp", "^user\\.(name|email)$"])) ?? [];
  const inGit = config.map((entry) => entry.slice(entry.indexOf("\n") + 1));
  return [
    ...[...user, ...host].filter((name) => !sandbox || !isCommonName(name)),
    ...inGit.filter((name) => name.length >= SHORTEST_NAME && !isCommonName(name)),
  ];
}
