import { realpathSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import picomatch from "picomatch";
import { orNothing } from "../driver/proc.js";
import type { Probe } from "./probe.js";

const DEPENDENCY_FOLDERS = ["node_modules", "site-packages", "dist-packages"];

/** Which files are the server's own: those that `--source` names, or else those of its package. */
export class OwnFiles {
  /** Where a loaded file may be one of them, or be built from them. */
  readonly folders: string[];
  private readonly matches?: (file: string) => boolean;

  constructor(
    /** Positions are relative to it. */
    readonly root: string,
    sources: string[],
    folder = root,
  ) {
    // Relative, so that a bracket in the name of the project's folder is not read as part of a glob.
    const globs = sources.map((source) => withRealBase(relative(".", source)));
    const bases = globs.map((glob) => join(process.cwd(), picomatch.scan(glob).base));
    this.folders = [folder, ...bases.flatMap((base) => [base, dirname(base)])];
    if (globs.length === 0) return;
    const matches = picomatch([...globs, ...globs.map((glob) => join(glob, "**"))], { dot: true });
    this.matches = (file) => matches(relative(".", file));
  }

  /** `original` is where a source map says that some code of the `loaded` file comes from. */
  has(loaded: string, original = loaded): boolean {
    const isDependency = (folder: string): boolean =>
      relative(folder, original)
        .split(sep)
        .some((name) => DEPENDENCY_FOLDERS.includes(name));
    if (!this.matches) return !isDependency(this.root);
    if (this.folders.every(isDependency)) return false;
    return this.matches(original) || this.matches(loaded);
  }

  mayHold(file: string): boolean {
    const isBelow = (path: string): boolean =>
      !path.split(sep).some((name) => name === ".." || DEPENDENCY_FOLDERS.includes(name));
    return this.folders.some((folder) => isBelow(relative(folder, file)));
  }

  nameOf(file: string): string {
    return relative(this.root, file);
  }
}

/** Node knows a file by its real path, and pnpm's packages, for one, are links. */
function withRealBase(source: string): string {
  const { base, glob } = picomatch.scan(source);
  return join(relative(".", orNothing(() => realpathSync(base)) ?? base), glob);
}

/** The nearest folder above the entry file with a manifest that names a package, or else the entry file's own. */
export async function packageRoot(entry: string, manifest: string, probe: Probe): Promise<string> {
  let nearest: string | undefined;
  for (let folder = dirname(entry); folder !== dirname(folder); folder = dirname(folder)) {
    const text = await probe.ask<string | null>("read", join(folder, manifest));
    // A build folder may have a manifest that only says how to load its files.
    if (text?.includes("name")) return folder;
    if (text !== null) nearest ??= folder;
  }
  return nearest ?? dirname(entry);
}
