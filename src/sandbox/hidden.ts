import { existsSync, lstatSync, readdirSync, readFileSync, readSync, realpathSync, type Stats } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { at, parseJson } from "../../contracts/core/json.js";
import { groupBy } from "../../contracts/core/lists.js";
import {
  isAssetName,
  isBuildName,
  isCodeName,
  isGeneratedName,
  isPackagesName,
  isScriptName,
} from "../../engine/guess/files.js";
import { orNothing } from "../driver/proc.js";
import { repositoryOf } from "../files/git.js";
import { isWithin, kindOf, lineage } from "../files/paths.js";
import { withOpen } from "../files/with-open.js";
import { readRepository } from "./repository.js";

/** An installation writes the files of a package one after another, with no pause this long. */
const INSTALL_PAUSE_MS = 1500;
/** The part of `.git` that every clone has. The rest holds remotes, logins, hooks and this user's history. */
const CLONED = new Set(["HEAD", "objects", "refs", "packed-refs", "reftable", "index", "shallow"]);
const ENTRY_KEYS = ["main", "module", "bin", "exports"];

export interface Needs {
  /** The paths that the command and its variables name. Of those that git ignores, only code is shown. */
  named: string[];
  /** Shown whatever git says. */
  asked: string[];
  /** Folders that count as projects even if a repository around them ignores them. */
  projects: string[];
  homes: string[];
}

/** The files of this machine that a checkout would lack, except for installed packages and the build. */
export class HiddenFiles {
  readonly paths = new Set<string>();
  /** These are shown, since they are about to be committed or ignored. */
  untracked: string[] = [];
  private readonly roots = new Set<string>();
  private readonly ignored = new Set<string>();
  /** The programs to run and the paths asked for, with every folder and link on the way to them. */
  private readonly needed = new Set<string>();
  private readonly scripts: string[] = [];
  private readonly asked: string[];
  private readonly projects: string[];
  /** The text of every package.json, whose scripts may name a file that they make. */
  private manifests = "";
  private checkedIn = new Map<string, string[]>();

  constructor(private readonly needs: Needs) {
    const real = (paths: string[]): string[] => paths.filter(kindOf).map((path) => realpathSync(path));
    [this.asked, this.projects] = [real(needs.asked), real(needs.projects)];
    for (const path of needs.asked.filter(kindOf)) this.need(path);
    for (const path of needs.named) this.needIfProgram(path);
  }

  covers(path: string): boolean {
    return lineage(path).some((step) => this.paths.has(step));
  }

  /** Reads the repository that this real folder is in. */
  addRepositoryOf(folder: string): void {
    const root = repositoryOf(folder, this.needs.homes);
    if (root) this.addRoot(root);
    const isOutside = !root || (this.projects.includes(folder) && this.isIgnored(folder));
    const isRead = [...this.roots].some((known) => known !== root && isWithin(folder, known));
    if (isOutside && !isRead && existsSync(join(folder, ".gitignore"))) this.addRoot(folder);
  }

  /** Some servers keep their data beside their own code, also where that is an installed package. */
  addDataOf(installed: string): void {
    const born = childrenOf(installed)
      .flatMap(filesIn)
      .map((path) => ({ path, time: statOf(path)?.birthtimeMs ?? 0 }));
    const isShipped = ({ path }: { path: string }): boolean => isCodeName(path) || basename(path) === "package.json";
    let installedAt = born.filter(isShipped).reduce((latest, { time }) => Math.max(latest, time), 0);
    for (const file of born.sort((one, other) => one.time - other.time)) {
      if (file.time <= installedAt + INSTALL_PAUSE_MS) installedAt = Math.max(installedAt, file.time);
      else if (!this.isAsked(file.path) && !isExecutable(file.path)) this.paths.add(file.path);
    }
  }

  private addRoot(root: string): void {
    if (this.roots.has(root)) return;
    this.roots.add(root);
    const { files, untracked, ignored, nested } = readRepository(root);
    this.untracked = [...this.untracked, ...untracked];
    this.checkedIn = groupBy(files, (file) => stemOf(file));
    for (const file of files.filter((path) => basename(path) === "package.json")) {
      const manifest = orNothing(() => readFileSync(file, "utf8")) ?? "";
      this.manifests += manifest;
      for (const path of entryPointsIn(manifest)) this.needIfProgram(resolve(dirname(file), path));
    }
    for (const path of ignored) this.ignored.add(path);
    // Git may list a folder and also what is in it.
    const outermost = ignored.filter(
      (path) => !lineage(dirname(path)).some((up) => up !== root && isWithin(up, root) && this.ignored.has(up)),
    );
    const hidden = [...outermost.flatMap((path) => this.hiddenOf(path)), ...this.privatePartOf(join(root, ".git"))];
    for (const path of hidden) this.paths.add(path);
    for (const folder of nested) if (existsSync(join(folder, ".git"))) this.addRoot(folder);
  }

  /** What to hide of an ignored file or folder. */
  private hiddenOf(path: string): string[] {
    const [name, stat] = [basename(path), statOf(path)];
    if (!stat || this.isAsked(path) || this.projects.includes(path) || isPackages(path)) return [];
    if (!stat.isDirectory())
      return this.needed.has(path) || isGeneratedName(name) || this.hasSource(path) ? [] : [path];
    const holdsProject = this.projects.some((project) => isWithin(project, path));
    if (!holdsProject && (isBuildName(name) || this.scripts.some((script) => isWithin(script, path))))
      return this.dataIn(path);
    // Git lists a folder as ignored when all that is in it is, and that may be only packages or a build.
    const children = childrenOf(path);
    const mayHoldMore = holdsProject || this.needed.has(path) || children.some(isPackages);
    return mayHoldMore ? children.flatMap((child) => this.hiddenOf(child)) : [path];
  }

  /** The files in a build that the build did not make. */
  private dataIn(build: string): string[] {
    const files = filesIn(build).filter((file) => !this.isAsked(file));
    const isCode = (file: string): boolean => this.needed.has(file) || isCodeName(basename(file)) || isExecutable(file);
    if (!files.some(isCode) && !this.needed.has(build)) return [build];
    // File times cannot tell: a server may run a moment after its build, and a slow build may write a file late.
    const isOutput = (file: string): boolean =>
      isAssetName(basename(file)) || this.isCopy(file) || this.manifests.includes(relative(dirname(build), file));
    return files.filter((file) => !isCode(file) && !isOutput(file));
  }

  /** Compiled in place, as `main.js` beside `main.ts`. */
  private hasSource(file: string): boolean {
    const namesakes = this.checkedIn.get(stemOf(file)) ?? [];
    const isSource = (other: string): boolean => dirname(other) === dirname(file) && /\.[cm]?tsx?$/.test(other);
    return /^[^.]+\.([cm]?js(\.map)?|d\.[cm]?ts)$/.test(basename(file)) && namesakes.some(isSource);
  }

  /** A compiler may lay JSON out anew as it copies it. */
  private isCopy(file: string): boolean {
    const contentOf = (path: string): string | undefined =>
      orNothing(() => readFileSync(path, "latin1").replace(/\s+/g, ""));
    const namesakes = (this.checkedIn.get(stemOf(file)) ?? []).filter((other) => basename(other) === basename(file));
    return kindOf(file) === "file" && namesakes.some((other) => contentOf(other) === contentOf(file));
  }

  private privatePartOf(gitFolder: string): string[] {
    if (!kindOf(gitFolder) || this.isAsked(gitFolder)) return [];
    // In a worktree or a submodule it is a file, which points at a folder that is not shown.
    if (!lstatSync(gitFolder).isDirectory()) return [gitFolder];
    const own = childrenOf(gitFolder).filter((path) => !CLONED.has(basename(path)));
    return [...own, join(gitFolder, "refs/stash")].filter((path) => existsSync(path));
  }

  private needIfProgram(path: string): void {
    if (kindOf(path) !== "file" || !(isScriptName(path) || isExecutable(realpathSync(path)))) return;
    this.need(path);
    if (isScriptName(realpathSync(path))) this.scripts.push(realpathSync(path));
  }

  private need(path: string): void {
    for (const step of lineage(path)) this.needed.add(join(realpathSync(dirname(step)), basename(step)));
    for (const step of lineage(realpathSync(path))) this.needed.add(step);
  }

  /** To ask for a whole project is not to ask for what it ignores. */
  private isAsked(path: string): boolean {
    return this.asked.some((asked) => asked === path || (isWithin(path, asked) && this.isIgnored(asked)));
  }

  private isIgnored(path: string): boolean {
    return lineage(path).some((step) => this.ignored.has(step));
  }
}

function isPackages(path: string): boolean {
  return isPackagesName(basename(path)) || ["pyvenv.cfg", "conda-meta"].some((mark) => existsSync(join(path, mark)));
}

/** By its first bytes, since on some file systems every file has the mode of a program. */
export function isExecutable(file: string): boolean {
  const stat = statOf(file);
  if (!stat?.isFile() || (stat.mode & 0o111) === 0) return false;
  return /^(#!|.ELF)/.test(orNothing(() => firstBytesOf(file)) ?? "");
}

function firstBytesOf(file: string): string {
  const bytes = Buffer.alloc(4);
  return withOpen(file, "r", (descriptor) => bytes.toString("latin1", 0, readSync(descriptor, bytes)));
}

/** A build that is running may remove a file at any moment. */
function statOf(path: string): Stats | undefined {
  return orNothing(() => lstatSync(path));
}

function stemOf(file: string): string {
  return basename(file).replace(/(?<=.)\..*/, "");
}

function childrenOf(folder: string): string[] {
  return (orNothing(() => readdirSync(folder)) ?? []).map((name) => join(folder, name));
}

function filesIn(path: string): string[] {
  if (isPackages(path)) return [];
  return statOf(path)?.isDirectory() ? childrenOf(path).flatMap(filesIn) : [path];
}

/** The files that a package says it runs or exports, which is how one package of a workspace finds another's build. */
function entryPointsIn(manifest: string): string[] {
  const document = parseJson(manifest);
  const values = [...ENTRY_KEYS.map((key) => at(document, key)), at(document, "scripts", "start")];
  return JSON.stringify(values).match(/[\w./@-]+/g) ?? [];
}
