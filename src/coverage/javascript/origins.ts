import { dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { AnyMap, originalPositionFor, sourceContentFor, type TraceMap } from "@jridgewell/trace-mapping";
import type { Position } from "../../../contracts/core/code.js";
import { remembering } from "../../../contracts/core/remembering.js";
import { orNothing } from "../../driver/proc.js";
import type { OwnFiles } from "../own-files.js";

export interface Origin extends Position {
  column: number;
  /** All of that file, if a source map holds it. */
  text?: string;
}

/** Where the code at an offset was written. Undefined for a bundled dependency, and for what a compiler added. */
export type OriginOf = (offset: number) => Origin | undefined;

const MAP_COMMENT = "//# sourceMappingURL=";
/** The comments with which esbuild, Bun, Rolldown and webpack start each module of a bundle. */
const MODULE_COMMENT =
  /^(?:\/\/ |\/\/#region |\/\*\*\*\/ "|;\/\/ (?:CONCATENATED MODULE: )?)([^\s"]{1,500}\.\w{2,4})(?:":)?$/;
const NOWHERE = /^\/\/#endregion$/;

/** `read` gives a file's text, or null. A map that is absent or broken counts as none. */
export async function sourceMapOf(
  path: string,
  text: string,
  read: (file: string) => Promise<string | null>,
): Promise<TraceMap | undefined> {
  const start = text.lastIndexOf(MAP_COMMENT);
  const address = text.slice(start + MAP_COMMENT.length).trim();
  if (start === -1 || address.includes("\n")) return undefined;
  const isInline = address.startsWith("data:");
  const mapFile = isInline ? path : resolve(dirname(path), orNothing(() => decodeURI(address)) ?? address);
  const json = isInline
    ? Buffer.from(address.slice(address.indexOf(",") + 1), "base64").toString()
    : await read(mapFile);
  return json ? orNothing(() => AnyMap(json, pathToFileURL(mapFile).href)) : undefined;
}

export function originsIn(path: string, text: string, map: TraceMap | undefined, own: OwnFiles): OriginOf {
  const lines = text.split(/(?<=\n)/);
  const starts = [0];
  for (const line of lines) starts.push((starts.at(-1) as number) + line.length);
  const nameOf = remembering((source: string): string | undefined => {
    const original = pathOf(source, own.root);
    return original && own.has(path, original) ? own.nameOf(original) : undefined;
  });
  const textOf = remembering((source: string) => (map && sourceContentFor(map, source)) ?? undefined);
  const isOwnLine = map ? [] : ownLines(lines, (module) => own.has(path, module ? join(own.root, module) : path));
  const file = own.nameOf(path);
  return (offset) => {
    const index = lastAtMost(starts, offset);
    const place = { line: index + 1, column: offset - (starts[index] as number) };
    if (!map) return isOwnLine[index] ? { file, ...place } : undefined;
    const { source, line, column } = originalPositionFor(map, place);
    const original = source === null ? undefined : nameOf(source);
    return original && source && line ? { file: original, line, column, text: textOf(source) } : undefined;
  };
}

/** Undefined for a bundler's own runtime. */
function pathOf(source: string, root: string): string | undefined {
  if (source.startsWith("file:")) return orNothing(() => fileURLToPath(source));
  const path = source.replace(/^[\w-]+:\/\/[^/]*\//, "");
  return /^(webpack\/|external )/.test(path) ? undefined : resolve(root, path);
}

/** In a bundle with no map, the bundler's comments still tell dependencies apart. */
function ownLines(lines: string[], isOwn: (module?: string) => boolean): boolean[] {
  const modules = lines.map((line) => MODULE_COMMENT.exec(line.trimEnd())?.[1]);
  const isBundle = modules.some((module) => module?.includes("node_modules/"));
  // What stands before a bundle's first module is the bundler's.
  let isInOwn = !isBundle && isOwn();
  return modules.map((module, index) => {
    if (isBundle && module) isInOwn = isOwn(module);
    if (isBundle && NOWHERE.test(lines[index]?.trimEnd() ?? "")) isInOwn = false;
    return isInOwn;
  });
}

function lastAtMost(sorted: number[], value: number): number {
  let [low, high] = [0, sorted.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if ((sorted[middle] as number) <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}
