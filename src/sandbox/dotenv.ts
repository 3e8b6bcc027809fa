import { type Dirent, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { parseEnv } from "node:util";
import type { Settings } from "../../contracts/core/settings.js";
import { isDotenvName, isPackagesName } from "../../engine/guess/files.js";
import { isSecretName } from "../../engine/guess/secret.js";
import { orNothing } from "../driver/proc.js";
import { kindOf } from "../files/paths.js";
import { shownIn, viewOf } from "./view.js";

/** The search goes outwards from each project's top, where these files nearly always are, and stops here. */
const MOST_FOLDERS = 5000;

/**
 * The variables in the `.env` files that the server can read. Of a hidden file only the keys and passwords count, since
 * a build may hold a copy of one. Its other values may be ordinary text, which a checkout would not mask.
 */
export function dotenvVariables(settings: Settings): [name: string, value: string][] {
  const { command, env, cwd } = settings;
  if (!command) return [];
  const view = viewOf({ command, env, cwd });
  const shown = shownIn(view, settings);
  const byFlag = view.named.filter((path) => command.some((word, index) => isEnvFile(path, word, command[index - 1])));
  const single = [...view.named, ...shown.entries].filter((path) => isDotenvName(basename(path)));
  const files = new Set([...byFlag, ...single, ...dotenvFilesIn([view.cwd, ...shown.projects])]);
  return [...files]
    .filter((file) => kindOf(file) === "file")
    .flatMap((file) => {
      const variables = Object.entries(parseEnv(readFileSync(file, "utf8")) as Record<string, string>);
      return shown.hidden?.covers(file) ? variables.filter(([name]) => isSecretName(name)) : variables;
    });
}

function isEnvFile(path: string, word: string, wordBefore = ""): boolean {
  return word.endsWith(basename(path)) && /--env-file(-if-exists)?[= ]\S*$/.test(`${wordBefore} ${word}`);
}

function dotenvFilesIn(tops: string[]): string[] {
  const folders = new Set(tops);
  const files: string[] = [];
  for (const folder of folders) {
    const entries: Dirent[] = orNothing(() => readdirSync(folder, { withFileTypes: true })) ?? [];
    if (entries.some(({ name }) => name === "pyvenv.cfg")) continue;
    for (const entry of entries) {
      const { name } = entry;
      if (!entry.isDirectory() && isDotenvName(name)) files.push(join(folder, name));
      if (entry.isDirectory() && name !== ".git" && !isPackagesName(name) && folders.size < MOST_FOLDERS)
        folders.add(join(folder, name));
    }
  }
  return files;
}
