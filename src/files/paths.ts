import { accessSync, constants, realpathSync, statSync } from "node:fs";
import { dirname } from "node:path";

const KERNEL = /^\/(proc|sys|dev(?!\/shm\/))(\/|$)/;

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? folder : `${folder}/`);
}

/** The path and each folder above it but the root, deepest first. */
export function lineage(path: string): string[] {
  return dirname(path) === path ? [] : [path, ...lineage(dirname(path))];
}

/** Only what can be read counts. Sockets, pipes, devices and the kernel's files are never shown. */
export function kindOf(path: string): "folder" | "file" | undefined {
  try {
    if (KERNEL.test(path) || KERNEL.test(realpathSync.native(path))) return undefined;
    const stat = statSync(path);
    accessSync(path, constants.R_OK | (stat.isDirectory() ? constants.X_OK : 0));
    return stat.isDirectory() ? "folder" : stat.isFile() ? "file" : undefined;
  } catch {
    return undefined;
  }
}
