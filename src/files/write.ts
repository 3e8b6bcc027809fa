import {
  accessSync,
  appendFileSync,
  constants,
  existsSync,
  fchmodSync,
  fchownSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { getSystemErrorMap } from "node:util";
import { UsageError } from "../usage-error.js";
import { withOpen } from "./with-open.js";

export type Content = string | readonly Uint8Array[];

/**
 * Writes a file whole or leaves it untouched, and makes its folder. A link is followed, and the file keeps its mode.
 * Any failure is a `UsageError` that names the file.
 */
export function writeWhole(path: string, content: Content): void {
  namingFile(path, () => {
    if (isStream(path)) return withOpen(path, "a", (descriptor) => writeTo(descriptor, content));
    const target = linkTarget(path);
    mkdirSync(dirname(target), { recursive: true });
    withDraft(dirname(target), (draft) => {
      writeDraft(draft, target, content);
      // A single file that is mounted into a container cannot be renamed over.
      if (!ignoring(["EBUSY"], () => renameSync(draft, target))) overwrite(target, readFileSync(draft));
    });
  });
}

/** Call it before a run, so that the result is not lost at the end. "-" is stdout. */
export function requireWritable(path: string | undefined): void {
  if (path === undefined || path === "-") return;
  namingFile(path, () => {
    const target = existsSync(path) && isStream(path) ? undefined : linkTarget(path);
    if (existsSync(path) && statSync(path).isDirectory()) throw new Error("it is a folder");
    if (existsSync(path)) accessSync(path, constants.W_OK);
    if (!target) return;
    let nearest = dirname(target);
    while (!existsSync(nearest)) nearest = dirname(nearest);
    if (!statSync(nearest).isDirectory()) throw new Error(`${nearest} is not a folder`);
    // Only trying shows whether a folder takes a new file: the disk may be full, and root has every permission.
    withDraft(nearest, (draft) => writeFileSync(draft, " ", { flag: "wx" }));
  });
}

/** Unlike `writeSync`, this goes on after a short write, and so meets the error that caused it. */
export function writeTo(descriptor: number, content: Content): void {
  for (const chunk of typeof content === "string" ? [content] : content) writeFileSync(descriptor, chunk);
}

export function namingFile(path: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    const { code, errno = 0, message } = error as NodeJS.ErrnoException;
    // A reader such as `head` may leave early.
    if (code === "EPIPE") return;
    const meaning = getSystemErrorMap().get(errno)?.[1];
    throw new UsageError(`cannot write ${path}: ${meaning ? `${meaning} (${code})` : message}`);
  }
}

/** A pipe, a device, or a descriptor that the shell opened for us. None of them can be replaced. */
function isStream(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats !== undefined && !stats.isDirectory() && (!stats.isFile() || /^\/dev\/(std|fd\/)/.test(path));
}

/** Where a link leads, even if nothing is there yet. */
function linkTarget(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  if (!existsSync(dirname(path)) || !statSync(dirname(path)).isDirectory()) return resolve(path);
  const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? resolve(realpathSync(dirname(path)), readlinkSync(path)) : resolve(path);
}

function withDraft(folder: string, use: (draft: string) => void): void {
  const draft = join(folder, `.mcp-crosscheck-${Math.random().toString(36).slice(2)}`);
  try {
    use(draft);
  } finally {
    if (existsSync(draft)) rmSync(draft);
  }
}

function writeDraft(draft: string, target: string, content: Content): void {
  const old = statSync(target, { throwIfNoEntry: false });
  withOpen(draft, "wx", (descriptor) => {
    if (old) fchmodSync(descriptor, old.mode);
    // Root in a container must not take a file away from its owner.
    if (old && process.getuid?.() === 0) ignoring(["EPERM", "EINVAL"], () => fchownSync(descriptor, old.uid, old.gid));
    writeTo(descriptor, content);
    fsyncSync(descriptor);
  });
}

/** It takes the room that it needs first, since that step can be undone. */
function overwrite(path: string, content: Buffer): void {
  let { size } = statSync(path);
  try {
    appendFileSync(path, content.subarray(size));
    writeFileSync(path, content, { flag: "r+" });
    size = content.length;
  } finally {
    truncateSync(path, size);
  }
}

/** False if the action failed with one of these codes. */
export function ignoring(codes: string[], action: () => void): boolean {
  try {
    action();
    return true;
  } catch (error) {
    if (codes.includes((error as NodeJS.ErrnoException).code ?? "")) return false;
    throw error;
  }
}
