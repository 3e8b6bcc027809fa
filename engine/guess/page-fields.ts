// Reads what the fields beside a list say about it, by their names.
import { isLikely } from "./guess.js";
import { guessPageField, isWordForWhole, type PageField } from "./paging.js";
import { phraseOf } from "./words.js";

/** A scalar of a reply. */
export interface Field {
  path: string[];
  value: unknown;
}

/** `hasMore` is "has more". */
function nameOf({ path }: Field): string {
  return phraseOf(path.at(-1) ?? "");
}

export function isNamedNext(field: Field): boolean {
  return nameOf(field).startsWith("next");
}

export function nextCursorIn(fields: Field[]): string | number | undefined {
  const named =
    fields.find((field) => isLikely(guessPageField(nameOf(field)), "next")) ??
    fields.find((field) => guessPageField(nameOf(field)).value === "next");
  const cursor = named?.value;
  return (typeof cursor === "string" && cursor !== "") || typeof cursor === "number" ? cursor : undefined;
}

/** `listKey` is the key under which the list stands. */
export function totalsIn(fields: Field[], listKey?: string): Field[] {
  return fields.filter(
    (field) => Number.isInteger(field.value) && guessPageField(nameOf(field), listKey).value === "total",
  );
}

function flagIn(fields: Field[], whenTrue: PageField, whenFalse: PageField): Field | undefined {
  return fields.find(
    (field) =>
      typeof field.value === "boolean" && guessPageField(nameOf(field)).value === (field.value ? whenTrue : whenFalse),
  );
}

/** The flag by which a page says that no page follows. */
export function saysLast(fields: Field[]): Field | undefined {
  return flagIn(fields, "last", "more");
}

export function saysMore(fields: Field[]): boolean {
  return flagIn(fields, "more", "last") !== undefined;
}

/** Whether a flag says that there are more rows, on a next page or on none. */
export function saysPartial(fields: Field[]): boolean {
  return saysMore(fields) || flagIn(fields, "cut", "whole") !== undefined;
}

/**
 * The flag by which a page calls its list whole. If the page also hints at more rows, the flag must mean something else.
 * `isCountedShort` if its total is more than its rows.
 */
export function saysWhole(fields: Field[], isCountedShort = false): Field | undefined {
  const hintsAtMore =
    saysPartial(fields) ||
    fields.some((field) => isNamedNext(field) && Boolean(field.value)) ||
    nextCursorIn(fields) !== undefined;
  const flag =
    flagIn(fields, "whole", "cut") ??
    fields.find(({ path, value }) => guessPageField(path.join(" ")).value === "coverage" && isWordForWhole(value));
  // Beside a correct total, `truncated: false` may be about the length of the text.
  return saysLast(fields) ?? (hintsAtMore || (isCountedShort && flag?.value === false) ? undefined : flag);
}
