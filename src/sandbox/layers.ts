import { existsSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { MIB } from "../../contracts/core/limits.js";
import { isWithin, kindOf } from "../files/paths.js";
import { type Shown, SYSTEM } from "./shown.js";

/**
 * One mount of a launch's root:
 * - `blank`: starts empty but for its `copies`
 * - `copy`: a copy of a small folder, which has none of an overlay's quirks
 * - `overlay`: shows the real folder, and keeps changes apart
 * - `read-only`, `shared`: the real thing
 */
export interface Layer {
  path: string;
  kind: "blank" | "copy" | "overlay" | "read-only" | "shared";
  copies: string[];
  /** The files and folders in a `copy` or an `overlay` that a launch must not see. */
  hidden: string[];
}

/** A larger file that is shown without its folder is read-only, since each launch would copy it. */
const LARGEST_COPY = 16 * MIB;
const SMALL_FOLDER = { entries: 200, bytes: 4 * MIB };

/** Whether a folder is cheap to copy, and holds nothing but plain files, folders and links, and none of `apart`. */
function isSmall(folder: string, apart: string[]): boolean {
  if (apart.some((path) => path !== folder && isWithin(path, folder))) return false;
  const paths = [folder];
  let bytes = 0;
  for (const path of paths) {
    const stat = lstatSync(path, { throwIfNoEntry: false });
    if (!stat || (!stat.isSymbolicLink() && !kindOf(path))) return false;
    bytes += stat.size;
    const names = stat.isDirectory() ? readdirSync(path) : [];
    if (bytes > SMALL_FOLDER.bytes || paths.length + names.length > SMALL_FOLDER.entries) return false;
    paths.push(...names.map((name) => join(path, name)));
  }
  return true;
}

function mountPoints(): string[] {
  const unescaped = (path: string): string =>
    path.replace(/\\(\d{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
  return readFileSync("/proc/self/mountinfo", "utf8")
    .split("\n")
    .map((line) => unescaped(line.split(" ")[4] ?? ""));
}

/** The mounts that show this much, outermost first. `shared` is the gate's own folder. */
export function layersFor(shown: Shown, shared: string): Layer[] {
  const mounts = mountPoints();
  const layers = new Map<string, Layer>();
  const add = (path: string, kind: Layer["kind"]): void =>
    void layers.set(path, { path, kind, copies: [], hidden: [] });
  const holding = (path: string): Layer => layers.get(path) ?? holding(join(path, ".."));
  const system = SYSTEM.filter((path) => existsSync(path)).map((path) => shown.follow(path));
  const entries = new Set(shown.entries);

  const show = (folder: string): void => {
    if (shown.hidden?.covers(folder) || !["blank", "read-only"].includes(holding(folder).kind)) return;
    // The kernel refuses an overlay on a folder with a mount below it, so such a folder is shown piece by piece.
    const isSplit = mounts.some((mount) => mount !== folder && isWithin(mount, folder));
    add(folder, isSplit ? "blank" : isSmall(folder, [...shown.homes, shared]) ? "copy" : "overlay");
    for (const entry of isSplit ? readdirSync(folder, { withFileTypes: true }) : []) {
      const path = join(folder, entry.name);
      if (entry.isSymbolicLink() || kindOf(path) === "file") entries.add(path);
      else if (kindOf(path) && !layers.has(path)) show(path);
    }
  };

  for (const path of ["/", "/dev/shm", ...shown.homes]) add(path, "blank");
  for (const path of system) if (holding(path).kind === "blank") add(path, "read-only");
  add(shared, "shared");
  for (const folder of [...shown.folders].sort()) show(folder);
  for (const folder of shown.empty) if (holding(folder).kind === "blank") add(folder, "blank");
  for (const path of entries) {
    const { kind, copies } = holding(path);
    if (kind !== "blank" || shown.hidden?.covers(path)) continue;
    if (lstatSync(path).size > LARGEST_COPY) add(path, "read-only");
    else copies.push(path);
  }
  for (const path of shown.hidden?.paths ?? []) {
    const { kind, hidden } = holding(path);
    if ((kind === "copy" || kind === "overlay") && !shown.hidden?.covers(join(path, ".."))) hidden.push(path);
  }
  return [...layers.values()].sort((one, other) => one.path.length - other.path.length);
}
