import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { requireWritable, writeWhole } from "../files/write.js";
import { UsageError } from "../usage-error.js";

/** The files that `init` writes. It replaces or removes one only while it still holds what `init` expects there. */
export class StarterFiles {
  /** By path: what stood there at first, and what should stand there now. Undefined is no file. */
  private readonly texts = new Map<string, { original?: string; current?: string }>();
  private readonly newFolders: string[] = [];

  /** Claims a path where nothing may be yet. */
  reserve(path: string): void {
    requireWritable(path);
    if (isTaken(path)) throw new UsageError(`${path} exists already, and init overwrites nothing`);
    this.texts.set(path, {});
  }

  /** Claims a file that the user asked to have completed. */
  adopt(path: string): void {
    requireWritable(path);
    const original = readFileSync(path, "utf8");
    this.texts.set(path, { original, current: original });
  }

  write(path: string, text: string): void {
    if (!this.isAsExpected(path))
      throw new UsageError(`${path} was written by someone else meanwhile, and init overwrites nothing`);
    this.makeFolder(dirname(path));
    writeWhole(path, text);
    this.texts.set(path, { ...this.texts.get(path), current: text });
  }

  makeFolder(path: string): void {
    if (existsSync(path)) return;
    this.makeFolder(dirname(path));
    mkdirSync(path);
    this.newFolders.unshift(path);
  }

  get written(): string[] {
    return [...this.texts].filter(([, { original, current }]) => current !== original).map(([path]) => path);
  }

  /** `undo` will leave this file. */
  keep(path: string): void {
    this.texts.delete(path);
  }

  undo(): void {
    for (const path of this.written.filter((one) => this.isAsExpected(one))) {
      const { original } = this.texts.get(path) ?? {};
      if (original === undefined) rmSync(path);
      else writeWhole(path, original);
    }
    for (const folder of this.newFolders) if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
  }

  private isAsExpected(path: string): boolean {
    const { current } = this.texts.get(path) ?? {};
    return current === undefined ? !isTaken(path) : existsSync(path) && readFileSync(path, "utf8") === current;
  }
}

/** A link that leads nowhere counts too. */
function isTaken(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}
