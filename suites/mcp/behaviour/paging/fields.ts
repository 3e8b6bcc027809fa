import { wordsOf } from "../../../../engine/guess/words.js";
import { type Field, fieldsAbout } from "../../../kit/calls/pages.js";

const NEXT_CURSOR = /^(next (page )?(cursor|token|marker)|end cursor|continuation( token)?)$/;
const MAY_BE_NEXT_CURSOR = /^(cursor|next|after|marker|page token|pagination token)$/;
const SAYS_MORE = /^((has|have) more( \w+s)?|more( available| results| remain\w*)?|has next( page)?)$/;
const SAYS_LAST = /^((is )?last( page)?|(is )?final page|end of (list|results))$/;
const SAYS_CUT =
  /^((is|was|results?|list) )?(truncated|partial|incomplete|capped|cut( off)?|clipped)$|^limit (reached|hit|exceeded)$/;
const SAYS_WHOLE = /^((is|results?|list) )?(complete|exhaustive)$|^all (returned|shown|included)$/;
/** Where a word, and no boolean, says how much a list covers. A bare `status` is as often that of a job. */
const COVERAGE = /\b(coverage|completeness)( status| state)?$/;
const OF_ROWS = /^(count|results?|items?|rows?|records?|matches|entries|hits|elements|available|found|num|number)$/;

export function nextCursorIn(value: unknown, listPath: string[]): string | number | undefined {
  const fields = fieldsAbout(value, listPath);
  const named =
    fields.find(({ words }) => NEXT_CURSOR.test(words)) ?? fields.find(({ words }) => MAY_BE_NEXT_CURSOR.test(words));
  const cursor = named?.value;
  return (typeof cursor === "string" && cursor !== "") || typeof cursor === "number" ? cursor : undefined;
}

export function totalsIn(value: unknown, listPath: string[]): Field[] {
  const isOfRows = (word: string): boolean =>
    word === "total" || OF_ROWS.test(word) || wordsOf(listPath.at(-1) ?? "").includes(word);
  return fieldsAbout(value, listPath).filter(
    ({ words, value: total }) =>
      Number.isInteger(total) && words.split(" ").includes("total") && words.split(" ").every(isOfRows),
  );
}

function flagsIn(value: unknown, listPath: string[], whenTrue: RegExp, whenFalse: RegExp): Field[] {
  return fieldsAbout(value, listPath).filter(
    ({ words, value: flag }) => (flag === true && whenTrue.test(words)) || (flag === false && whenFalse.test(words)),
  );
}

/** The flag by which a page says that no page follows. */
export function saysLast(value: unknown, listPath: string[]): Field | undefined {
  return flagsIn(value, listPath, SAYS_LAST, SAYS_MORE)[0];
}

export function saysMore(value: unknown, listPath: string[]): boolean {
  return flagsIn(value, listPath, SAYS_MORE, SAYS_LAST).length > 0;
}

/** The flag by which a page calls its list whole. Beside any sign of more rows, such a flag is about something else. */
export function saysWhole(value: unknown, listPath: string[], rows: number): Field | undefined {
  const hintsAtMore =
    saysMore(value, listPath) ||
    flagsIn(value, listPath, SAYS_CUT, SAYS_WHOLE).length > 0 ||
    fieldsAbout(value, listPath).some(({ words, value: next }) => words.startsWith("next") && Boolean(next)) ||
    nextCursorIn(value, listPath) !== undefined;
  const isCountedShort = totalsIn(value, listPath).some(({ value: total }) => Number(total) > rows);
  const inWords = fieldsAbout(value, listPath).find(
    ({ path, value: word }) => COVERAGE.test(path.flatMap(wordsOf).join(" ")) && /^(complete|full)$/.test(String(word)),
  );
  const [flag = inWords] = flagsIn(value, listPath, SAYS_WHOLE, SAYS_CUT);
  // `truncated: false` beside a true total may speak of the size of the text.
  return saysLast(value, listPath) ?? (hintsAtMore || (isCountedShort && flag?.value === false) ? undefined : flag);
}
