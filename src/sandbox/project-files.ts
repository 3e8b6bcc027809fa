import { lstatSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { SANDBOX_SCRATCH } from "../../contracts/core/placeholders.js";
import type { ProjectFile } from "../../contracts/core/project-file.js";
import { isSourceFolder } from "../../engine/guess/file-types.js";
import { orNothing } from "../driver/proc.js";
import { git } from "../files/git.js";
import type { CellPlan } from "./cell.js";

/** The files nearest the top are enough to find one of each type. */
const MOST_ENTRIES = 5000;

/** The files that a launch sees of its fixture and, if that is shown, of its project. */
export function projectFilesOf({ fixture, layers }: CellPlan, project: string | undefined): ProjectFile[] {
  const hidden = new Set([...layers.flatMap((layer) => layer.hidden), ...(fixture?.hidden ?? [])]);
  const committed = new Set(project ? orNothing(() => git(project, ["ls-files", "-z"])) : []);
  const describe = (folder: string, seenAs: string, originOf: (name: string) => ProjectFile["origin"]): ProjectFile[] =>
    filesUnder(folder, hidden).map(([name, size]) => ({
      path: join(seenAs, name),
      name,
      size,
      origin: originOf(name),
      read: () => orNothing(() => readFileSync(join(folder, name))),
    }));
  return [
    ...(fixture ? describe(fixture.path, SANDBOX_SCRATCH, () => "fixture") : []),
    ...(project ? describe(project, project, (name) => (committed.has(name) ? "committed" : "uncommitted")) : []),
  ];
}

/** Links are left out, since one may lead to a file that the sandbox does not show. */
function filesUnder(top: string, hidden: Set<string>): [name: string, size: number][] {
  const names = [""];
  const files: [string, number][] = [];
  for (const name of names) {
    const path = join(top, name);
    const stat = hidden.has(path) ? undefined : orNothing(() => lstatSync(path));
    if (stat?.isFile()) files.push([name, stat.size]);
    if (!stat?.isDirectory() || (name !== "" && !isSourceFolder(basename(name)))) continue;
    const children = (orNothing(() => readdirSync(path)) ?? []).sort();
    names.push(...children.slice(0, MOST_ENTRIES - names.length).map((child) => join(name, child)));
  }
  return files;
}
