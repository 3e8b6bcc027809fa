import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, relative } from "node:path";
import { orNothing } from "../driver/proc.js";
import { git, repositoryOf } from "../files/git.js";
import { isWithin, lineage } from "../files/paths.js";

/** The repository around a project. A folder that is in none is taken to become one. */
export class Checkout {
  readonly root: string;

  constructor(readonly project: string) {
    this.root = repositoryOf(project, [homedir()]) ?? project;
  }

  /** The folder and those above it, as far as the root, nearest first. */
  upFrom(folder: string): string[] {
    return lineage(folder).filter((above) => isWithin(above, this.root));
  }

  /** The nearest of these files, in the folder or above it, that a checkout would hold. */
  nearest(folder: string, ...names: string[]): string | undefined {
    const paths = this.upFrom(folder).flatMap((above) => names.map((name) => join(above, name)));
    return paths.find((path) => existsSync(path) && this.wouldHold(path));
  }

  wouldHold(path: string): boolean {
    const isIgnored = (): boolean => orNothing(() => git(this.root, ["check-ignore", "--quiet", path])) !== undefined;
    return isWithin(path, this.root) && !isIgnored();
  }

  fromRoot(path: string): string {
    return relative(this.root, path) || ".";
  }
}
