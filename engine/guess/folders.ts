import { basename, extname, isAbsolute, resolve } from "node:path";
import { at } from "../../contracts/core/json.js";
import { groupBy } from "../../contracts/core/lists.js";
import type { Files } from "../../contracts/core/ports.js";
import type { Launch } from "../../contracts/core/process.js";
import type { Named } from "../../contracts/core/session.js";
import { escapeRegExp } from "../../contracts/core/wording.js";
import { guessKind, labelOf, mayBeFolder } from "./field.js";
import { type Guess, likely } from "./guess.js";
import { guessIntent } from "./tool.js";
import { phraseOf, startOf } from "./words.js";

const FEWEST_TOOLS_OF_A_STORE = 3;
const REPOSITORY = /\b(repo(?!rt)|cwd|working dir)/i;
const IS_THE_REPOSITORY =
  /^((\w+ ){0,2}(path (to|of)|directory of)|any directory (inside|within)) (the |a )?(local )?(git )?repo(sitory)?\b(?!'s| file)/i;
/** These name folders of code, not of data. */
const CODE_PATHS = ["PATH", "NODE_PATH", "PYTHONPATH"];

/** Where a server keeps its data: the last folder that its command names, or else its variables, or else `${scratch}`. */
export function folderOf(
  { command, env, cwd = ".", placeholders, pathPrefix = "" }: Launch,
  files: Files,
): string | undefined {
  const scratch = placeholders?.scratch;
  const operands = command.slice(/^(node|python|bun|deno)/.test(basename(command[0] ?? "")) ? 2 : 1);
  const values = Object.entries(env).flatMap(([name, value]) => (CODE_PATHS.includes(name) ? [] : value));
  const named = [...operands.toReversed(), ...values].flatMap((word) => {
    const path = word.slice(word.lastIndexOf("=") + 1);
    if (scratch && path.startsWith("${scratch}")) return extname(path) ? [] : [path.replace("${scratch}", scratch)];
    if (!path || !isFolder(resolve(cwd, path), files)) return [];
    return [(isAbsolute(path) ? "" : pathPrefix) + resolve(cwd, path)];
  });
  return named[0] ?? scratch;
}

/** The arguments that say in which folder a server is to keep its things: most tools take them, and some of those write. */
export function guessStoreFolders(tools: Named[]): Guess<string[]> {
  const uses = tools.flatMap((tool) =>
    Object.entries(Object(at(tool.inputSchema, "properties"))).flatMap(([key, schema]) => {
      const label = { ...labelOf(key, []), kind: guessKind(key, Object(schema)).value };
      return mayBeFolder(label, String(at(schema, "description") ?? "")) ? [{ key, tool }] : [];
    }),
  );
  const isOfStore = (same: { tool: Named }[]): boolean =>
    same.length >= Math.max(FEWEST_TOOLS_OF_A_STORE, tools.length / 2) &&
    same.some(({ tool }) => guessIntent(tool).value === "create");
  return likely([...groupBy(uses, ({ key }) => key)].flatMap(([key, same]) => (isOfStore(same) ? key : [])));
}

/** The argument that takes the path of a git repository on this machine, if the tool has one. */
export function repositoryKeyOf({ name, description, inputSchema }: Named): string | undefined {
  if (!/\bgit\b/i.test(`${phraseOf(name)} ${startOf(String(description ?? ""))}`)) return undefined;
  const isPlace = ([key, schema]: [string, unknown]): boolean => {
    const said = startOf(String(at(schema, "description") ?? ""));
    const isInside = /\b(files?|relative to|within|inside)\b/i.test(`${phraseOf(key)} ${said}`);
    return (
      ["path", "folder"].includes(guessKind(key, Object(schema)).value) &&
      (REPOSITORY.test(phraseOf(key)) || (REPOSITORY.test(said) && !isInside) || IS_THE_REPOSITORY.test(said))
    );
  };
  return Object.entries(Object(at(inputSchema, "properties"))).find(isPlace)?.[0];
}

/** Whether a tool's name or description speaks of folders, so that its answer may show a client's roots. */
export function mayShowFolders({ name, description }: Named): boolean {
  return /root|dir|folder|workspace/i.test(`${name} ${description}`);
}

/** Whether a text lists a folder with these entries. A plain word, or a name that was `sent`, is no sign of that. */
export function namesSeveral(entries: string[], text: string, sent: string): boolean {
  return entries.filter((name) => /[._]/.test(name) && showsEntry(text, name) && !sent.includes(name)).length > 1;
}

/** Not as the start of a longer name, as `.git` is of `.gitignore`. */
export function showsEntry(text: string, name: string): boolean {
  return new RegExp(`${escapeRegExp(name)}(?![\\w-]|\\.\\w)`).test(text);
}

function isFolder(path: string, files: Files): boolean {
  try {
    return files.size(`${path}/.`) !== undefined;
  } catch {
    return false;
  }
}
