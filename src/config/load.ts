import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { UsageError } from "../usage-error.js";
import type { Config } from "./config.js";
import { readJsonFile } from "./json-file.js";
import { anchored, merged } from "./merge.js";
import { isExpectedByHand } from "./scenarios.js";
import { validateConfig } from "./schema.js";

/** Reads a config file and those that it extends. Its paths come back absolute. */
export async function loadConfig(file: string, extendedBy: string[] = []): Promise<Config> {
  const path = resolve(file);
  if (extendedBy.includes(path)) throw new UsageError(`${file}: "extends" leads back to this file`);
  const isModule = /\.[cm]?[jt]s$/.test(path);
  const written = validateConfig(
    isModule ? await defaultExport(path) : readJsonFile(file, { keepsDigits: isExpectedByHand }),
    file,
  );
  const { extends: base, ...config } = anchored(written, dirname(path));
  return base ? merged(await loadConfig(base, [...extendedBy, path]), config) : config;
}

async function defaultExport(path: string): Promise<unknown> {
  if (!existsSync(path)) throw new UsageError(`${path}: no such file`);
  let exports: { default?: unknown };
  try {
    exports = path.endsWith(".mjs") ? await import(pathToFileURL(path).href) : await importTranspiled(path);
  } catch (error) {
    throw new UsageError(`${path}: ${String(error instanceof Error ? error.message : error).split("\n")[0]}`);
  }
  if (exports.default === undefined) throw new UsageError(`${path}: has no default export`);
  return exports.default;
}

async function importTranspiled(path: string): Promise<{ default?: unknown }> {
  const { createJiti } = await import("jiti");
  return createJiti(import.meta.url, { fsCache: false }).import(path);
}
