import type { Answer } from "../../contracts/core/answer.js";
import type { Named, ToolCall } from "../../contracts/core/session.js";
import { guessKind } from "../guess/field.js";
import { namesSeveral, showsEntry } from "../guess/folders.js";
import { propertiesOf } from "../schema/shapes.js";

/**
 * Tells the reads that list or search the project itself. A recording cannot hold those, so they must not stand for the
 * code that a read of a folder of ours would run as well.
 */
export class ProjectReads {
  /** A read with no path has listed the project, so the server works there unless it is told otherwise. */
  private isRootedThere = false;

  /** `entries` are the names at the top of the project. */
  constructor(private readonly entries: () => string[]) {}

  has(tool: Named | undefined, { args }: ToolCall, { text }: Answer): boolean {
    const keys = Object.entries(propertiesOf(Object(tool?.inputSchema)))
      .filter(([key, schema]) => ["path", "folder"].includes(guessKind(key, Object(schema)).value))
      .map(([key]) => key);
    if (keys.length === 0) return false;
    const hasNoPath = keys.every((key) => /^\.?\/?$/.test(String(args[key] ?? "")));
    const entries = this.entries();
    const listsIt = namesSeveral(entries, text, JSON.stringify(args));
    this.isRootedThere ||= hasNoPath && showsMost(entries, text);
    return listsIt || (hasNoPath && this.isRootedThere);
  }
}

/** Prose may name a few of the files, but only a listing names most. A plain word is no sign of one. */
function showsMost(entries: string[], text: string): boolean {
  const visible = entries.filter((name) => !name.startsWith("."));
  const shown = visible.filter((name) => showsEntry(text, name));
  return shown.length > visible.length / 2 && shown.some((name) => /[._]/.test(name));
}
