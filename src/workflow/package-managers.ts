import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { at, isObject, type JsonObject } from "../../contracts/core/json.js";
import { readJsonFile } from "../config/json-file.js";
import type { Checkout } from "./checkout.js";
import { printedVersion } from "./printed-version.js";

const LOCK_FILES = {
  "pnpm-lock.yaml": "pnpm",
  "yarn.lock": "yarn",
  "bun.lock": "bun",
  "bun.lockb": "bun",
  "package-lock.json": "npm",
  "npm-shrinkwrap.json": "npm",
} as const;
const FROM_LOCK = {
  npm: "npm ci",
  pnpm: "pnpm install --frozen-lockfile",
  yarn: "yarn install --frozen-lockfile",
  bun: "bun install --frozen-lockfile",
};

export type ManagerName = keyof typeof FROM_LOCK;

/** How the packages of one folder get installed. */
export interface Installation {
  manager: ManagerName;
  /** Yarn 2 and later, which need not make a node_modules. */
  isModernYarn: boolean;
  /** The npm package that brings the manager. Absent for npm itself. */
  managerPackage?: string;
  /** That of the workspace, if there is one. */
  folder: string;
  lockFile?: string;
  command: string;
}

export function manifestOf(folder: string): JsonObject {
  const path = join(folder, "package.json");
  // npm takes a key that is given twice, as "//" often is for comments.
  const manifest = existsSync(path) ? readJsonFile(path, { matters: () => false }) : undefined;
  return isObject(manifest) ? manifest : {};
}

export function isManager(name: string): name is ManagerName {
  return Object.hasOwn(FROM_LOCK, name);
}

export function installationOf(packageFolder: string, checkout: Checkout): Installation {
  const [declared, declaredVersion] = declaredManager(checkout.upFrom(packageFolder));
  // A project that changed its manager may still have the old lock file.
  const locks = Object.entries(LOCK_FILES).filter(([, name]) => !declared || name === declared);
  const lockFile = checkout.nearest(packageFolder, ...locks.map(([file]) => file));
  const locked = lockFile ? LOCK_FILES[basename(lockFile) as keyof typeof LOCK_FILES] : undefined;
  const manager = declared ?? locked ?? "npm";
  const folder = lockFile ? dirname(lockFile) : packageFolder;
  const version = manager === "npm" ? "" : (declaredVersion ?? versionInUse(manager, folder));
  const hasModernLock = lockFile !== undefined && /^__metadata:/m.test(readFileSync(lockFile, "utf8"));
  const isModernYarn = manager === "yarn" && (hasModernLock || Number.parseInt(version, 10) > 1);
  const fromLock = isModernYarn ? "yarn install --immutable" : FROM_LOCK[manager];
  const withoutLock = manager === "pnpm" ? "pnpm install --no-frozen-lockfile" : `${manager} install`;
  const managerPackage = manager === "npm" ? undefined : `${isModernYarn ? "@yarnpkg/cli-dist" : manager}@${version}`;
  return { manager, isModernYarn, managerPackage, folder, lockFile, command: lockFile ? fromLock : withoutLock };
}

export function versionInUse(manager: ManagerName, cwd: string): string {
  return /^\d[\w.-]*/.exec(printedVersion(manager, cwd))?.[0] ?? "latest";
}

function declaredManager(folders: string[]): [name?: ManagerName, version?: string] {
  for (const manifest of folders.map(manifestOf)) {
    const declared = manifest.packageManager ?? at(manifest, "devEngines", "packageManager", "name");
    const [, name = "", version] = /^(\w+)(?:@(\d[\w.-]*))?/.exec(String(declared)) ?? [];
    if (isManager(name)) return [name, version];
  }
  return [];
}
