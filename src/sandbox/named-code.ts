// Tells the code that a launch names from its data.
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Launch } from "../../contracts/core/process.js";
import { isCodeName } from "../../engine/guess/files.js";
import { orNothing } from "../driver/proc.js";
import { namedPaths } from "../files/named-paths.js";
import { kindOf, lineage } from "../files/paths.js";
import { isExecutable } from "./hidden.js";

const LOADS_CODE = /^(PYTHON(PATH|HOME)|NODE_PATH|LD_LIBRARY_PATH|CLASSPATH|GEM_(PATH|HOME)|PERL5LIB)$|BROWSERS_PATH$/;
/** The word after one of these may be a project to run. */
const BEFORE_PROJECT =
  /(^|\/)(node|npx|python[\d.]*|uvx|bun|deno|tsx|cd|run|-y|-C|--(directory|prefix|project|cwd|from))$/;
const MANIFESTS = ["package.json", "pyproject.toml", "__main__.py"];
const PACKAGE_FOLDER = /\/node_modules\/(@[^/]+\/)?[^@./][^/]*$/;

export function codeAmong(
  named: string[],
  { command, env, cwd }: Required<Pick<Launch, "command" | "env" | "cwd">>,
): string[] {
  const searchPaths = Object.entries(env).flatMap(([name, value]) => (LOADS_CODE.test(name) ? value : []));
  const loaded = namedPaths(searchPaths, cwd);
  const words = command.flatMap((word) => word.split(/[\s=]+/));
  const projects = words
    .filter((_, index) => BEFORE_PROJECT.test(words[index - 1] ?? ""))
    .map((word) => resolve(cwd, word));
  return named.filter((path) => {
    const has = (name: string): boolean => existsSync(join(path, name));
    if (loaded.includes(path)) return true;
    if (kindOf(path) === "file") return isCodeName(path) || isExecutable(realpathSync(path));
    return (has("bin") && has("lib") && !has(".git")) || (projects.includes(path) && MANIFESTS.some(has));
  });
}

/** The installed packages that hold these programs, or that the command gives `npx` by name. */
export function packagesRun(command: string[], cwd: string, programs: string[]): string[] {
  const cache = join(homedir(), ".npm/_npx");
  const installations = [cwd, ...(orNothing(() => readdirSync(cache)) ?? []).map((name) => join(cache, name))];
  const names = command.flatMap((word) => /^(@[\w.-]+\/)?\w[\w.-]*/.exec(word)?.[0] ?? []);
  const byName = installations.flatMap((folder) =>
    names.flatMap((name) => [join(folder, "node_modules", name), join(folder, "node_modules/.bin", name)]),
  );
  const folders = [...programs, ...byName]
    .filter(kindOf)
    .flatMap((path) => lineage(realpathSync(path)).find((above) => PACKAGE_FOLDER.test(above)) ?? []);
  return [...new Set(folders)];
}
