import { extname } from "node:path";
import { isObject } from "../../contracts/core/json.js";
import { groupBy } from "../../contracts/core/lists.js";
import { startOf, termsOf } from "./words.js";

/**
 * What kind of thing a row of a list is: the same text for two rows of one kind. An object tells by its keys, its flags
 * and fields such as `type`. A line tells by its first word, as in `[DIR] docs`, and a bare name by its extension.
 */
export function kindOfRow(row: unknown): string {
  if (typeof row === "string") {
    const line = startOf(row).trim();
    return /\s/.test(line) ? (/^[^\p{L}\d]{1,8}(\p{L}{1,30}(?![\w-]))?/u.exec(line)?.[0] ?? "") : extname(line);
  }
  if (!isObject(row)) return typeof row;
  const saysKind = (key: string, value: unknown): boolean =>
    typeof value === "boolean" || /^(type|kind|category|status|state|role|visibility)$/.test(termsOf(key).at(-1) ?? "");
  const present = Object.entries(row).filter(([, value]) => value !== null);
  return JSON.stringify(present.map(([key, value]) => (saysKind(key, value) ? [key, value] : key)));
}

/** At most `most` rows, in their own order. Each kind gets a row before any kind gets another. */
export function variedRows<Row>(rows: Row[], most: number, rowOf = (row: Row): unknown => row): Row[] {
  if (rows.length <= most) return rows;
  const kinds = groupBy([...rows.keys()], (index) => kindOfRow(rowOf(rows[index] as Row)));
  const ranked = [...kinds.values()].flatMap((indices) =>
    indices.slice(0, most).map((index, rank) => ({ index, rank })),
  );
  const chosen = ranked.sort((one, other) => one.rank - other.rank || one.index - other.index).slice(0, most);
  return chosen.sort((one, other) => one.index - other.index).map(({ index }) => rows[index] as Row);
}
