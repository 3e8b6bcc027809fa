// Reaches a launch's files from outside. It follows no link: the server can make one anywhere, and from out here it
// would lead to this machine's own files.

import {
  closeSync,
  constants,
  fchmodSync,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { MIB } from "../../contracts/core/limits.js";
import { textOf } from "../../engine/guess/file-types.js";
import { orNothing } from "../driver/proc.js";
import { withOpen } from "../files/with-open.js";

const { O_RDONLY, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK } = constants;
const LARGEST_READ = MIB;

/** Makes the file's folders too. */
export function writeUnder(root: string, path: string, content: Uint8Array): void {
  inItsFolder(root, path, { makesFolders: true }, (file) => {
    rmSync(file, { force: true });
    withOpen(file, "wx", (descriptor) => {
      // The modes must not depend on this machine's umask.
      fchmodSync(descriptor, 0o644);
      writeFileSync(descriptor, content);
    });
  });
}

export function linkUnder(root: string, path: string, target: string): void {
  inItsFolder(root, path, { makesFolders: true }, (file) => {
    rmSync(file, { force: true });
    symlinkSync(target, file);
  });
}

export function readUnder(root: string, path: string): string | undefined {
  const read = (descriptor: number): string | undefined => {
    const stat = fstatSync(descriptor);
    return stat.isFile() && stat.size <= LARGEST_READ ? textOf(readFileSync(descriptor)) : undefined;
  };
  // Opening a named pipe would otherwise wait for its other end.
  return orNothing(() =>
    inItsFolder(root, path, { makesFolders: false }, (file) =>
      withOpen(file, O_RDONLY | O_NOFOLLOW | O_NONBLOCK, read),
    ),
  );
}

/** Gives `use` a name for the file that stays in its folder, whatever the server renames meanwhile. */
function inItsFolder<Result>(
  root: string,
  path: string,
  { makesFolders }: { makesFolders: boolean },
  use: (file: string) => Result,
): Result {
  const opened = [openSync(root, O_RDONLY | O_DIRECTORY)];
  const inLast = (name: string): string => `/proc/self/fd/${opened.at(-1)}/${name}`;
  try {
    // Joining it to "/" takes out every "..".
    for (const name of dirname(join("/", path)).split("/").filter(Boolean)) {
      const isNew = makesFolders && !lstatSync(inLast(name), { throwIfNoEntry: false });
      if (isNew) mkdirSync(inLast(name));
      opened.push(openSync(inLast(name), O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
      if (isNew) fchmodSync(opened.at(-1) as number, 0o755);
    }
    return use(inLast(basename(join("/", path))));
  } finally {
    opened.forEach(closeSync);
  }
}
