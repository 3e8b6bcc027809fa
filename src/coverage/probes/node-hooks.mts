// Node's module hooks, which give an imported file the text that the plan has for it. See node-probe.cts.
import { readFileSync, writeFileSync } from "node:fs";
import type { InitializeHook, LoadHook } from "node:module";
import { fileURLToPath } from "node:url";

let replacements: Record<string, string> = {};

export const initialize: InitializeHook<Record<string, string>> = (data) => {
  replacements = data;
};

export const load: LoadHook = async (url, context, nextLoad) => {
  const loaded = await nextLoad(url, context);
  const replacement = url.startsWith("file:") && replacements[fileURLToPath(url)];
  // A CommonJS file has no source yet, and is replaced when it is compiled.
  if (!replacement || !loaded.source) return loaded;
  writeFileSync(new URL("replaced", import.meta.url), "");
  return { ...loaded, source: readFileSync(replacement) };
};
