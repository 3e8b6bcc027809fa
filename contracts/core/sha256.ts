import { createHash } from "node:crypto";
import type { Files } from "./ports.js";

export function sha256(content: Buffer | string): string {
  return createHash("sha256").update(content).digest("hex");
}

export function sha256Of(path: string, files: Pick<Files, "read">): string {
  return sha256(files.read(path) ?? "");
}
