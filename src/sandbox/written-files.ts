import { createHash } from "node:crypto";
import { lstatSync, readdirSync, readFileSync, type Stats } from "node:fs";
import { join } from "node:path";
import type { WrittenFile } from "../../contracts/core/process.js";
import { orNothing } from "../driver/proc.js";
import type { Layer } from "./layers.js";

/** File times move in ticks, so a file that changed this recently may change again under the same time. */
const SETTLED_MS = 50;
const DELETED: WrittenFile = { digest: "deleted", addedBytes: 0 };

/** Reads what a launch has changed from the upper folders of its layers, while it may still be writing. */
export class WrittenFiles {
  private readonly digests = new Map<string, string>();

  constructor(
    private readonly layers: Layer[],
    private readonly upperOf: (index: number) => string,
  ) {}

  list(): Map<string, WrittenFile> {
    const written = new Map<string, WrittenFile>();
    const hidden = new Set(this.layers.flatMap((layer) => layer.hidden));
    const visit = (upper: string, path: string, isOverlay: boolean): void => {
      const stat = orNothing(() => lstatSync(upper));
      if (stat?.isDirectory()) {
        for (const name of orNothing(() => readdirSync(upper)) ?? [])
          visit(join(upper, name), join(path, name), isOverlay && !hidden.has(join(path, name)));
      } else if (stat?.isCharacterDevice()) {
        // An overlay marks a deletion in this way.
        if (isOverlay) written.set(path, DELETED);
      } else if (stat?.isFile()) {
        const digest = this.digestOf(upper, stat);
        // Opening a file for writing is enough to copy it up.
        const original = isOverlay ? orNothing(() => lstatSync(path)) : undefined;
        const isSame = original?.isFile() && original.size === stat.size && this.digestOf(path, original) === digest;
        if (!isSame) written.set(path, { digest, isNew: !original, addedBytes: stat.size - (original?.size ?? 0) });
      }
    };
    for (const [index, { path, kind }] of this.layers.entries()) visit(this.upperOf(index), path, kind === "overlay");
    return written;
  }

  private digestOf(path: string, stat: Stats): string {
    const key = `${path} ${stat.ino} ${stat.ctimeMs}`;
    const known = this.digests.get(key);
    if (known) return known;
    const content = orNothing(() => readFileSync(path));
    const digest = createHash("sha256")
      .update(content ?? "")
      .digest("hex");
    if (Date.now() - stat.ctimeMs > SETTLED_MS) this.digests.set(key, digest);
    return digest;
  }
}
