import { homedir, userInfo } from "node:os";
import { delimiter, isAbsolute, resolve } from "node:path";
import { wordsOf } from "../../contracts/core/placeholders.js";
import type { Launch } from "../../contracts/core/process.js";
import type { Settings } from "../../contracts/core/settings.js";
import { environmentFor } from "../driver/child.js";
import { realFiles } from "../driver/files.js";
import { orNothing } from "../driver/proc.js";
import { repositoryOf } from "../files/git.js";
import { namedPaths } from "../files/named-paths.js";
import { isWithin, lineage } from "../files/paths.js";
import { codeAmong, packagesRun } from "./named-code.js";
import { Shown } from "./shown.js";

/** All that decides what a launch sees. */
export interface View {
  cwd: string;
  /** The paths that its command and variables name. */
  named: string[];
  /** Those of them that are code to run or to load. */
  code: string[];
  /** The folders of the installed packages that it runs. */
  packages: string[];
  /** Its program and the interpreters, as PATH finds them. */
  programs: string[];
  searchPath: string;
}

export function viewOf({ command: first, laterCommand = [], env, cwd = process.cwd() }: Launch): View {
  const command = [...first, ...laterCommand];
  const { PATH = "" } = environmentFor(env);
  const named = namedPaths(wordsOf({ command, env: { ...env, PATH: "" } }), cwd);
  // A script names its interpreter only in its first line.
  const programs = [first[0] ?? "", ...laterCommand.slice(0, 1), "node", "python3"].flatMap(
    (name) => realFiles(PATH).which(name) ?? [],
  );
  const code = codeAmong(named, { command, env, cwd });
  const packages = packagesRun(command, cwd, [...programs.slice(0, 1), ...code]);
  return { cwd, named, code, packages, programs, searchPath: PATH };
}

/** Outside the sandbox nothing is hidden, and this only tells which folders are the server's. */
export function shownIn({ cwd, named, code, packages, programs, searchPath }: View, settings: Settings): Shown {
  const { sandbox, fixture, elf, rust, binary } = settings;
  const homes = [homedir(), orNothing(() => userInfo().homedir) ?? "/"].map((home) => resolve(home));
  const onPath = searchPath
    .split(delimiter)
    .filter(isAbsolute)
    .map((folder) => resolve(folder));
  const inputs = [...elf, ...rust, ...binary];
  const projects = [cwd, process.cwd()];
  const needs = {
    named: [...programs, ...named],
    asked: [...(sandbox?.paths ?? []), ...inputs, ...onPath],
    projects: [...projects, ...(fixture ? [fixture] : [])],
  };
  const shown = new Shown(homes, sandbox && needs);
  const checkouts = [...projects, ...projects.flatMap((folder) => repositoryOf(folder, homes) ?? [])].filter(
    (folder) => folder !== "/" && !homes.includes(folder),
  );
  const isInCheckout = (path: string): boolean => checkouts.some((folder) => isWithin(path, folder));
  const data = sandbox?.checkoutOnly ? named.filter((path) => !code.includes(path) && !isInCheckout(path)) : [];
  for (const path of [...projects, ...programs, ...named, ...inputs])
    if (!data.includes(path) || inputs.includes(path)) shown.named(path);
  for (const folder of packages) shown.hidden?.addDataOf(folder);
  for (const folder of onPath) shown.programs(folder);
  for (const path of sandbox?.paths ?? []) shown.asked(path);
  for (const path of data) shown.withhold(path);
  if (fixture) shown.copied(fixture);
  return shown;
}

/** Where the server's view and a checkout part: named data that it does not see, and untracked files that it does. */
export function unlikeCheckout(settings: Settings): { withheld: string[]; untracked: string[] } {
  const { command = [], env, cwd } = settings;
  const { withheld, hidden, folders } = shownIn(viewOf({ command, env, cwd }), settings);
  const isShown = (path: string): boolean => lineage(path).some((above) => folders.has(above));
  return { withheld, untracked: hidden?.untracked.filter(isShown) ?? [] };
}
