import { existsSync, realpathSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, isAbsolute, resolve } from "node:path";
import type { Context } from "../../contracts/core/context.js";
import { at } from "../../contracts/core/json.js";
import { META } from "../../contracts/core/session.js";
import type { Masks } from "../../engine/play/masks.js";
import { secretsOf } from "../config/secrets.js";
import { privateNames } from "../sandbox/identity.js";
import { CLOCK_AHEAD_MS, type Draft, requestsOf } from "./draft.js";

/** What every replay here would agree on, and one on another machine, on another day or of another release would not. */
export function masksFor(context: Context, drafts: Draft[]): Masks {
  const { settings, server } = context;
  const cwd = settings.cwd ?? process.cwd();
  const version = at(server.greeting.serverInfo ?? at(server.greeting, "_meta", META.serverInfo), "version");
  const words = [...(settings.command ?? []), ...Object.values(settings.env)].map((word) =>
    word.slice(word.lastIndexOf("=") + 1),
  );
  const named = words
    .filter((word) => isAbsolute(word) || (word !== "" && existsSync(resolve(cwd, word))))
    .map((word) => resolve(cwd, word));
  const paths = [...named, cwd, homedir(), tmpdir(), process.execPath, dirname(context.scratchPath("any"))];
  const real = paths.filter((path) => existsSync(path)).map((path) => realpathSync(path));
  const versions = [version, process.versions.node].filter((text) => typeof text === "string" && text.includes("."));
  const sent = JSON.stringify(drafts.flatMap(requestsOf).map(({ args }) => args));
  const names = [...privateNames(settings), ...(settings.url ? [new URL(settings.url).host] : [])];
  const variables = new Set(Object.keys({ ...process.env, ...settings.env, TZ: "", NODE_OPTIONS: "", PWD: "" }));
  return {
    texts: [
      ...new Set([
        ...secretsOf(settings),
        ...[...paths, ...real].flatMap(withFoldersAbove),
        ...(versions as string[]),
        ...names,
      ]),
    ],
    nows: [Date.now(), Date.now() + CLOCK_AHEAD_MS],
    sentKeys: new Set([...sent.matchAll(/"(\w+)":/g)].map(([, key = ""]) => key)),
    isLocal: (key, value) =>
      (variables.has(key) && /^[A-Z_]|^npm_/.test(key)) ||
      (/version/i.test(key) && value === version && typeof value === "string") ||
      (value === basename(cwd) && !sent.includes(JSON.stringify(value))),
  };
}

function withFoldersAbove(path: string): string[] {
  return dirname(path) === path ? [] : [path, ...withFoldersAbove(dirname(path))];
}
