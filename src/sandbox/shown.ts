import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { orNothing } from "../driver/proc.js";
import { isWithin, kindOf, lineage } from "../files/paths.js";
import { HiddenFiles, type Needs } from "./hidden.js";
import { movedCaches } from "./offline.js";

/** Shown read-only. */
export const SYSTEM = "/usr /etc /sys /bin /sbin /lib /lib32 /lib64 /libx32 /nix/store /gnu/store".split(" ");

/** What runs servers, in the home folder. None of these is a place for settings or keys. */
const RUNTIMES = `.npm .nvm .volta .fnm .asdf .bun .pyenv .cache/uv .cache/deno .cache/node .local/lib .local/pipx
  .local/share/fnm .local/share/mise .local/share/pipx .local/share/pnpm .local/share/uv/python .local/share/uv/tools`.split(
  /\s+/,
);
const MANIFESTS = ["package.json", "pyproject.toml", "pyvenv.cfg"];
const STICKY = 0o1000;

/** Gathers what a launch gets to see of this machine, by real paths. */
export class Shown {
  readonly folders = new Set<string>();
  /** Files without their folder, and the links on the way to anything that is shown. */
  readonly entries = new Set<string>();
  /** Folders that are there, but with nothing in them. */
  readonly empty = new Set<string>();
  /** What the command names and a launch does not see, since no checkout holds it. */
  readonly withheld: string[] = [];
  /** These start empty, but for what is shown inside them. */
  readonly homes: string[];
  /** What is left out of the shown folders. */
  readonly hidden?: HiddenFiles;
  /** The shown folders that hold the user's own files, and not packages or runtimes. */
  readonly projects = new Set<string>();
  private readonly runtimes: string[];
  private readonly explored = new Set<string>();
  private readonly installations = new Set<string>();

  constructor(homes: string[], needs?: Omit<Needs, "homes">) {
    this.homes = [...new Set(homes.filter(kindOf).map((home) => this.follow(home)))].filter((home) => home !== "/");
    this.hidden = needs && new HiddenFiles({ ...needs, homes: this.homes });
    const folders = (paths: string[]): string[] =>
      paths.filter((path) => kindOf(path) === "folder").map((path) => this.follow(path));
    this.runtimes = folders([
      ...this.homes.flatMap((home) => RUNTIMES.map((name) => join(home, name))),
      ...Object.values(movedCaches()),
    ]);
    for (const folder of [...folders(["/opt"]), ...this.runtimes]) this.add(folder);
  }

  /** What the user asked for in so many words, be it the home folder. */
  asked(path: string): void {
    if (kindOf(path) === "file") this.entries.add(this.follow(path));
    if (kindOf(path) !== "folder") return;
    this.folders.add(this.follow(path));
    this.folder(path);
  }

  /** A folder that each launch gets a copy of. */
  copied(folder: string): void {
    this.addProject(realpathSync(folder));
  }

  /** A folder, a file with its folder, or the folder of a file that is yet to be made. */
  named(path: string): void {
    const kind = kindOf(path);
    if (kind === "folder") this.folder(path);
    else if (kind === "file" || !existsSync(path)) this.folder(dirname(path));
    if (kind !== "file") return;
    const real = this.follow(path);
    this.entries.add(real);
    this.folder(dirname(real));
  }

  /** A named folder starts empty, and a named file absent. Nothing changes for one that is shown for another reason. */
  withhold(path: string): void {
    const real = this.follow(path);
    if (this.entries.has(real) || [...SYSTEM, ...this.folders].some((folder) => isWithin(real, folder))) return;
    const isFolder = kindOf(real) === "folder";
    const folder = isFolder ? real : dirname(real);
    if (kindOf(folder) === "folder") this.empty.add(folder);
    const holdsData = isFolder ? readdirSync(real).length > 0 : kindOf(real) === "file";
    if (holdsData && real !== "/") this.withheld.push(path);
  }

  /** A folder of programs. One that has libraries beside it is part of an installation, such as a conda prefix. */
  programs(folder: string): void {
    if (kindOf(folder) !== "folder") return;
    const real = this.follow(folder);
    if (SYSTEM.some((system) => isWithin(real, system))) return;
    const prefix = dirname(real);
    const isInstallation = basename(real) === "bin" && basename(prefix) !== ".local" && kindOf(join(prefix, "lib"));
    this.add(real);
    if (!isInstallation || this.installations.has(prefix) || !this.add(prefix)) return;
    this.installations.add(prefix);
    for (const project of editableProjects(prefix)) this.folder(project);
  }

  /** A folder with what code in it needs: the packages above it, and the targets of their links. */
  private folder(path: string): void {
    if (kindOf(path) !== "folder") return;
    const real = this.follow(path);
    if (/^s?bin$/.test(basename(real)) && SYSTEM.some((system) => isWithin(real, system))) return;
    this.explore(real);
    if (basename(real) === "bin") this.programs(real);
    for (const above of lineage(real)) {
      const manifests = MANIFESTS.map((name) => join(above, name)).filter((file) => kindOf(file) === "file");
      for (const file of manifests) this.entries.add(this.follow(file));
      if (manifests.length > 0 && !isPublic(above)) this.explore(above);
      if (kindOf(join(above, "node_modules")) === "folder") this.explore(this.follow(join(above, "node_modules")));
    }
  }

  private explore(folder: string): void {
    if (this.explored.has(folder) || !this.add(folder)) return;
    this.explored.add(folder);
    if (isPublic(folder)) return;
    // Version managers and Homebrew are repositories too, and ignore all that they install.
    const isInstalled =
      /\/node_modules(\/|$)|\/s?bin$/.test(folder) || this.runtimes.some((runtime) => isWithin(folder, runtime));
    if (!isInstalled) this.addProject(folder);
    for (const link of linksIn(folder).filter((path) => !this.hidden?.covers(path))) {
      const target = realpathSync(link);
      const isPrivate = this.homes.some((home) => target.startsWith(`${home}/.`));
      if (isWithin(target, folder) || (isPrivate && basename(folder) !== "node_modules")) continue;
      if (kindOf(link) === "folder") this.folder(link);
      else this.entries.add(this.follow(link));
    }
  }

  private addProject(folder: string): void {
    this.projects.add(folder);
    this.hidden?.addRepositoryOf(folder);
  }

  /** False for a folder that is never shown unasked, or not in this way. */
  private add(folder: string): boolean {
    if (!kindOf(folder) || folder === "/" || this.homes.includes(folder) || SYSTEM.includes(folder)) return false;
    this.folders.add(folder);
    return true;
  }

  /** The real path. Each link on the way is shown too. */
  follow(path: string): string {
    const link = lineage(path).findLast((step) => lstatSync(step, { throwIfNoEntry: false })?.isSymbolicLink());
    if (!link) return path;
    this.entries.add(link);
    return this.follow(resolve(dirname(link), readlinkSync(link), relative(link, path)));
  }
}

/** What lies in a folder such as /tmp may be anybody's, so it brings nothing more with it. */
function isPublic(folder: string): boolean {
  return (statSync(folder).mode & STICKY) !== 0;
}

/** The folders that `pip install -e` has linked into a Python environment, by the record of PEP 610. */
function editableProjects(prefix: string): string[] {
  const named = (folder: string, name: RegExp): string[] =>
    (orNothing(() => readdirSync(folder)) ?? []).filter((one) => name.test(one)).map((one) => join(folder, one));
  const packages = named(join(prefix, "lib"), /^python/).flatMap((lib) =>
    named(join(lib, "site-packages"), /dist-info$/),
  );
  return packages.flatMap((folder) => {
    const origin = orNothing(() => JSON.parse(readFileSync(join(folder, "direct_url.json"), "utf8")));
    return (origin?.dir_info?.editable && orNothing(() => fileURLToPath(origin.url))) || [];
  });
}

/** The links at the top of a folder, and those of scoped packages. */
function linksIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isSymbolicLink()) return kindOf(path) ? path : [];
    return entry.name.startsWith("@") && kindOf(path) === "folder" ? linksIn(path) : [];
  });
}
