import { homedir, userInfo } from "node:os";
import { delimiter, isAbsolute, resolve } from "node:path";
import { SANDBOX_SCRATCH, wordsOf } from "../../contracts/core/placeholders.js";
import type { Launch } from "../../contracts/core/process.js";
import type { Settings } from "../../contracts/core/settings.js";
import { uvSamplePath } from "../../fixtures/artifacts/uv-sample.js";
import { environmentFor } from "../driver/child.js";
import { realFiles } from "../driver/files.js";
import { orNothing } from "../driver/proc.js";
import { namedPaths } from "./named-paths.js";
import { Shown } from "./shown.js";

/** All that decides what a launch sees. */
export interface View {
  cwd: string;
  /** The paths that its command and variables name. */
  named: string[];
  /** Its program and the interpreters, as PATH finds them. */
  programs: string[];
  searchPath: string;
}

export function viewOf({ command, env, cwd = process.cwd() }: Launch): View {
  const { PATH = "" } = environmentFor(env);
  return {
    cwd,
    named: namedPaths(wordsOf({ command, env: { ...env, PATH: "" } }), cwd, SANDBOX_SCRATCH),
    // A script names its interpreter only in its first line.
    programs: [command[0] ?? "", "node", "python3"].flatMap((name) => realFiles(PATH).which(name) ?? []),
    searchPath: PATH,
  };
}

/** Outside the sandbox nothing is hidden, and this only tells which folders are the server's. */
export function shownIn({ cwd, named, programs, searchPath }: View, settings: Settings): Shown {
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
  for (const path of [...projects, ...programs, ...named, ...inputs]) shown.named(path);
  for (const folder of onPath) shown.programs(folder);
  for (const path of sandbox?.paths ?? []) shown.asked(path);
  if (fixture) shown.copied(fixture);
  shown.entries.add(shown.follow(uvSamplePath));
  return shown;
}
