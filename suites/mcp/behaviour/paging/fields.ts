import { isLikely } from "../../../../engine/guess/guess.js";
import { guessPageField, isWordForWhole, type PageField } from "../../../../engine/guess/paging.js";
import { type Field, fieldsAbout } from "../../../kit/calls/pages.js";

export function nextCursorIn(value: unknown, listPath: string[]): string | number | undefined {
  const fields = fieldsAbout(value, listPath);
  const named =
    fields.find(({ words }) => isLikely(guessPageField(words), "next")) ??
    fields.find(({ words }) => guessPageField(words).value === "next");
  const cursor = named?.value;
  return (typeof cursor === "string" && cursor !== "") || typeof cursor === "number" ? cursor : undefined;
}

export function totalsIn(value: unknown, listPath: string[]): Field[] {
  return fieldsAbout(value, listPath).filter(
    ({ words, value: total }) => Number.isInteger(total) && guessPageField(words, listPath.at(-1)).value === "total",
  );
}

function flagsIn(value: unknown, listPath: string[], whenTrue: PageField, whenFalse: PageField): Field[] {
  return fieldsAbout(value, listPath).filter(
    ({ words, value: flag }) =>
      typeof flag === "boolean" && guessPageField(words).value === (flag ? whenTrue : whenFalse),
  );
}

/** The flag by which a page says that no page follows. */
export function saysLast(value: unknown, listPath: string[]): Field | undefined {
  return flagsIn(value, listPath, "last", "more")[0];
}

export function saysMore(value: unknown, listPath: string[]): boolean {
  return flagsIn(value, listPath, "more", "last").length > 0;
}

/** The flag by which a page calls its list whole. If the page also hints at more rows, the flag must mean something else. */
export function saysWhole(value: unknown, listPath: string[], rows: number): Field | undefined {
  const hintsAtMore =
    saysMore(value, listPath) ||
    flagsIn(value, listPath, "cut", "whole").length > 0 ||
    fieldsAbout(value, listPath).some(({ words, value: next }) => words.startsWith("next") && Boolean(next)) ||
    nextCursorIn(value, listPath) !== undefined;
  const isCountedShort = totalsIn(value, listPath).some(({ value: total }) => Number(total) > rows);
  const inWords = fieldsAbout(value, listPath).find(
    ({ path, value: word }) => guessPageField(path.join(" ")).value === "coverage" && isWordForWhole(word),
  );
  const [flag = inWords] = flagsIn(value, listPath, "whole", "cut");
  // Beside a correct total, `truncated: false` may be about the length of the text.
  return saysLast(value, listPath) ?? (hintsAtMore || (isCountedShort && flag?.value === false) ? undefined : flag);
}
