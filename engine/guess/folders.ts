import { basename, extname, resolve } from "node:path";
import type { Files } from "../../contracts/core/ports.js";
import type { Launch } from "../../contracts/core/process.js";
import type { Named } from "../../contracts/core/session.js";

/** These name folders of code, not of data. */
const CODE_PATHS = ["PATH", "NODE_PATH", "PYTHONPATH"];

/** Where a server keeps its data: the last folder that its command names, or else its variables, or else `${scratch}`. */
export function folderOf({ command, env, cwd = ".", placeholders }: Launch, files: Files): string | undefined {
  const scratch = placeholders?.scratch;
  const operands = command.slice(/^(node|python|bun|deno)/.test(basename(command[0] ?? "")) ? 2 : 1);
  const values = Object.entries(env).flatMap(([name, value]) => (CODE_PATHS.includes(name) ? [] : value));
  const named = [...operands.toReversed(), ...values].flatMap((word) => {
    const path = word.slice(word.lastIndexOf("=") + 1);
    if (scratch && path.startsWith("${scratch}")) return extname(path) ? [] : [path.replace("${scratch}", scratch)];
    return path && isFolder(resolve(cwd, path), files) ? [resolve(cwd, path)] : [];
  });
  return named[0] ?? scratch;
}

/** Whether a tool's name or description speaks of folders, so that its answer may show a client's roots. */
export function mayShowFolders({ name, description }: Named): boolean {
  return /root|dir|folder|workspace/i.test(`${name} ${description}`);
}

function isFolder(path: string, files: Files): boolean {
  try {
    return files.size(`${path}/.`) !== undefined;
  } catch {
    return false;
  }
}
