import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, isAbsolute, relative, resolve } from "node:path";
import { mapStrings } from "../../contracts/core/json.js";
import { replacer } from "../../contracts/core/wording.js";
import { realFiles } from "../driver/files.js";
import type { Config } from "./config.js";
import { KEY_ENTRIES } from "./keys.js";
import { mapValues } from "./variables.js";

/**
 * A config for a file in the current folder, without the paths that hold only on this machine and name its user.
 * An absolute path stays absolute for the server, which may read a relative one from another folder.
 */
export function withoutMachinePaths(config: Config): Config {
  const [here, home] = [process.cwd(), homedir()];
  const project = resolve(config.cwd ?? "");
  const folders: [string, string][] = [
    [home, "${home}"],
    [project, "${project}"],
  ];
  // A folder such as /app says nothing of this machine, and may be meant as it stands.
  const inText = replacer(folders.filter(([folder]) => folder.lastIndexOf("/") > 0 || folder === "/root"));
  const inPath = (path: string): string =>
    isAbsolute(path) && [here, home].some((top) => `${path}/`.startsWith(`${top}/`))
      ? relative(here, path) || "."
      : path;
  const paths = KEY_ENTRIES.filter(([name, { anchor }]) => anchor && config[name] !== undefined);
  return {
    ...config,
    ...Object.fromEntries(paths.map(([name]) => [name, mapStrings(config[name], inPath)])),
    command: config.command?.map((word, index) =>
      index === 0 && isFoundByName(word, project) ? basename(word) : inText(word),
    ),
    env: config.env && mapValues(config.env, inText),
  };
}

/** As `node` is, where the user gave the path that a version manager has for it. */
function isFoundByName(program: string, project: string): boolean {
  if (!program.startsWith(`${homedir()}/`) || program.startsWith(`${project}/`) || !existsSync(program)) return false;
  const found = realFiles(process.env.PATH ?? "").which(basename(program));
  return found !== undefined && realpathSync(found) === realpathSync(program);
}
