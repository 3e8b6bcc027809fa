import {
  constants,
  fchmodSync,
  fchownSync,
  fstatSync,
  ftruncateSync,
  futimesSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmdirSync,
  type Stats,
  symlinkSync,
  unlinkSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import { MIB } from "../../contracts/core/limits.js";
import type { WritableArea } from "../../contracts/core/process.js";
import { withOpen } from "../files/with-open.js";

/** Past these, a new launch is cheaper than restoring. */
const MOST_BYTES = 128 * MIB;
const MOST_ENTRIES = 10_000;
/** File times move in ticks, so a file that changed this recently may change again under the same time. */
const TICK_MS = 50;
const { O_RDONLY, O_WRONLY, O_CREAT, O_NOFOLLOW, O_NONBLOCK, O_DIRECTORY } = constants;

type Overlay = WritableArea["overlay"];

interface Entry {
  stat: Stats;
  content?: Buffer;
  target?: string;
  /** A child is undefined while it is only in the real folder below an overlay. It is read once it has changed. */
  children?: Map<string, Entry | undefined>;
}

class CannotRestore extends Error {}

/** Remembers these folders. The function that it gives puts them back as they were, and returns false if it cannot. */
export function snapshotOf(areas: WritableArea[]): () => boolean {
  const snapshot = new Snapshot();
  const entries = unlessItFails(() => areas.map(({ folder, overlay }) => snapshot.read(folder, overlay?.upper)));
  const restoreAll = (all: Entry[]): true => {
    for (const [index, { folder, overlay }] of areas.entries()) snapshot.restore(folder, all[index] as Entry, overlay);
    return true;
  };
  return () => (entries && unlessItFails(() => restoreAll(entries))) ?? false;
}

function unlessItFails<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof CannotRestore || (error as NodeJS.ErrnoException).syscall) return undefined;
    throw error;
  }
}

class Snapshot {
  private bytes = 0;
  private entries = 0;
  private readonly takenAt = Date.now();

  /** Given the `upper` folder of an overlay, it reads only what is there. */
  read(path: string, upper?: string, isShallow = false): Entry {
    const stat = lstatSync(path);
    this.bytes += stat.size;
    if (this.bytes > MOST_BYTES || ++this.entries > MOST_ENTRIES) throw new CannotRestore();
    if (stat.isFile()) return { stat, content: contentOf(path) };
    if (stat.isSymbolicLink()) return { stat, target: readlinkSync(path) };
    if (!stat.isDirectory()) return { stat };
    return withFolder(path, (folder) => {
      const childAt = (name: string): Entry | undefined =>
        isShallow || (upper && !statOf(join(upper, name)))
          ? undefined
          : this.read(join(folder, name), upper && join(upper, name));
      return { stat, children: new Map(readdirSync(folder).map((name) => [name, childAt(name)])) };
    });
  }

  restore(path: string, entry: Entry, overlay: Overlay): void {
    const { stat, content, target, children } = entry;
    let now = statOf(path);
    if (now && (typeOf(now) !== typeOf(stat) || (target !== undefined && readlinkSync(path) !== target))) {
      remove(path);
      now = undefined;
    }
    if (content) {
      if (!now || !this.isUnchanged(path, now, entry)) writeInPlace(path, content, stat);
    } else if (children) {
      if (!now) mkdirSync(path);
      withFolder(path, (folder, descriptor) => {
        this.restoreChildren(folder, children, overlay);
        restoreAttributes(descriptor, stat);
      });
    } else if (!now) {
      // A socket or a pipe belongs to the process that made it.
      if (target === undefined) throw new CannotRestore();
      symlinkSync(target, path);
    }
  }

  private restoreChildren(folder: string, children: Map<string, Entry | undefined>, overlay: Overlay): void {
    const present = new Set(readdirSync(folder));
    for (const name of present) if (!children.has(name)) remove(join(folder, name));
    for (const [name, known] of children) {
      const below = overlay && { lower: join(overlay.lower, name), upper: join(overlay.upper, name) };
      if (below && present.has(name) && !statOf(below.upper)) continue;
      const entry = known ?? this.read(below?.lower ?? "", undefined, true);
      children.set(name, entry);
      this.restore(join(folder, name), entry, below);
    }
  }

  private isUnchanged(path: string, now: Stats, { stat, content }: Entry): boolean {
    if (now.ino === stat.ino && now.ctimeMs === stat.ctimeMs && stat.ctimeMs < this.takenAt - TICK_MS) return true;
    return now.size === stat.size && hasAttributes(now, stat) && contentOf(path).equals(content as Buffer);
  }
}

function statOf(path: string): Stats | undefined {
  return lstatSync(path, { throwIfNoEntry: false });
}

function typeOf({ mode }: Stats): number {
  return mode & constants.S_IFMT;
}

/** The server can put a link anywhere, at any moment. To follow one would lead us out to this machine's own files. */
function withOpenUnfollowed<Result>(path: string, flags: number, use: (descriptor: number) => Result): Result {
  return withOpen(path, flags | O_NOFOLLOW | O_NONBLOCK, use);
}

/** `use` gets a path that leads to this very folder, whatever happens to its name. */
function withFolder<Result>(path: string, use: (folder: string, descriptor: number) => Result): Result {
  return withOpenUnfollowed(path, O_RDONLY | O_DIRECTORY, (descriptor) =>
    use(`/proc/self/fd/${descriptor}`, descriptor),
  );
}

function contentOf(path: string): Buffer {
  return withOpenUnfollowed(path, O_RDONLY, (descriptor) => readFileSync(descriptor));
}

function remove(path: string): void {
  if (!lstatSync(path).isDirectory()) unlinkSync(path);
  else {
    withFolder(path, (folder) => readdirSync(folder).map((name) => remove(join(folder, name))));
    rmdirSync(path);
  }
}

/** The server may hold the file open. */
function writeInPlace(path: string, content: Buffer, stat: Stats): void {
  withOpenUnfollowed(path, O_WRONLY | O_CREAT, (descriptor) => {
    // Its other name may be outside these folders.
    if (fstatSync(descriptor).nlink > stat.nlink) throw new CannotRestore();
    ftruncateSync(descriptor);
    for (let done = 0; done < content.length; ) done += writeSync(descriptor, content, done);
    restoreAttributes(descriptor, stat);
  });
}

function hasAttributes(now: Stats, stat: Stats): boolean {
  return now.mode === stat.mode && hasOwner(now, stat) && Math.abs(now.mtimeMs - stat.mtimeMs) < 0.01;
}

function hasOwner(now: Stats, stat: Stats): boolean {
  return now.uid === stat.uid && now.gid === stat.gid;
}

function restoreAttributes(descriptor: number, stat: Stats): void {
  const now = fstatSync(descriptor);
  if (hasAttributes(now, stat)) return;
  if (!hasOwner(now, stat)) fchownSync(descriptor, stat.uid, stat.gid);
  fchmodSync(descriptor, stat.mode);
  futimesSync(descriptor, stat.atimeMs / 1000, stat.mtimeMs / 1000);
}
