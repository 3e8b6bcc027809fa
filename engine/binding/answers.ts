// Turns the replies to a described question into what a binding's function would return.
import type { Question } from "../../contracts/binary/binding.js";
import type { Container, RowLayout } from "../../contracts/binary/description.js";
import type { JsonObject } from "../../contracts/core/json.js";
import type { ToolReply } from "../../contracts/core/session.js";
import { fieldsOf, isInteger, rowsIn, topOf } from "./rows.js";

/** The name without what tools add to it: radare2's `sym.imp.` and `NAME.dll_`, a library before `!`, and an ELF symbol's version. */
export function bareSymbol(name: string, container: Container): { name: string; library?: string } {
  const mark = name.indexOf("!");
  const own = name.slice(mark + 1).replace(/^((sym|imp|obj|dbg|reloc)\.){1,2}([\w-]{1,100}\.dll_)?/i, "");
  const bare = container === "elf" ? (own.split("@", 1)[0] ?? own) : own;
  return mark > 0 ? { name: bare, library: name.slice(0, mark) } : { name: bare };
}

export function tidied(question: Question, row: JsonObject, container: Container): JsonObject {
  if ((question === "imports" || question === "symbols") && typeof row.name === "string")
    return { ...row, ...bareSymbol(row.name, container) };
  // What stands before the dots of a string that was shortened is still true.
  if (question === "strings" && typeof row.text === "string")
    return { ...row, text: row.text.replace(/(\.\.\.|…)$/, "") };
  if (question === "disassemblers" && row.operands !== undefined)
    return { ...row, text: `${row.text} ${row.operands}` };
  if (question !== "goModules" || !("replacementPath" in row)) return row;
  const { replacementPath: path, replacementVersion: version } = row;
  return { ...row, replacement: path ? { path, version } : null };
}

/** The fields that stand in no row. In prose a number may have commas, and a unit after it. */
export function fieldsAtTop(layout: RowLayout, reply: ToolReply): JsonObject {
  const fields = Object.entries(fieldsOf(topOf(reply), { ...layout, line: undefined })).map(([field, value]) => {
    if (field !== "size" && field !== "entry") return [field, value ?? undefined];
    const [, digits = ""] = /^([\w,]{1,40})( bytes?| B)?( \(|$)/.exec(`${value}`) ?? [];
    const number = digits.replaceAll(",", "");
    return [field, isInteger(number) ? number : undefined];
  });
  return Object.fromEntries(fields);
}

export function answerIn(question: Question, layout: RowLayout, replies: ToolReply[], container: Container): unknown {
  const [first] = replies as [ToolReply];
  if (question === "fileInfo") return fieldsAtTop(layout, first);
  const hasRows = layout.rows !== undefined || layout.line !== undefined;
  if (!hasRows && (question === "readBytes" || question === "disassemblers")) {
    const field = question === "readBytes" ? "bytes" : "text";
    return replies.map((reply) => (layout.fields ? (fieldsAtTop(layout, reply)[field] ?? "") : reply.text)).join("\n");
  }
  const rows = replies
    .flatMap((reply, index) => rowsIn(layout, reply, index === 0))
    .map((row) => tidied(question, row, container));
  // A listing may come as a list of its lines.
  if (question === "disassemblers" && rows.every((row) => !("address" in row)))
    return rows.map(({ text }) => text).join("\n");
  if (question === "inventory") return rows.length > 0 ? { packages: rows } : null;
  if (question !== "goModules") return rows;
  const { goVersion } = fieldsAtTop(layout, first);
  return rows.length > 0 || goVersion ? { goVersion: goVersion || undefined, dependencies: rows } : null;
}

/** Moves the addresses of a question or a row. One that would fall below 0 was never moved, as that of an unloaded section. */
export function shifted<Row extends object>(row: Row, shift: bigint): Row {
  const moved = Object.entries(row).flatMap(([field, value]) => {
    const isAddress = shift !== 0n && ["address", "end", "from", "to", "entry"].includes(field) && isInteger(value);
    return isAddress && BigInt(value) + shift >= 0n ? [[field, `0x${(BigInt(value) + shift).toString(16)}`]] : [];
  });
  return { ...row, ...Object.fromEntries(moved) };
}
