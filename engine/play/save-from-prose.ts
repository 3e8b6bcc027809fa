import type { Save } from "../../contracts/core/scenario.js";
import { escapeRegExp } from "../../contracts/core/wording.js";

const LONGEST_TEXT = 50_000;
const LONGEST_VALUE = 1000;
const LONGEST_LABEL = 40;
const MOST_MATCHES = 30;

/** A `save` that finds a value in prose by the words before it on its line. Each pattern takes linear time. */
export function saveFromProse(value: string, whole: string): Save | undefined {
  if (value.length > LONGEST_VALUE) return undefined;
  const text = whole.slice(0, LONGEST_TEXT);
  const start = text.search(new RegExp(`(?<![\\w-])${escapeRegExp(value)}(?![\\w-])`));
  if (start === -1) return undefined;
  const before =
    text
      .slice(Math.max(0, start - LONGEST_LABEL), start)
      .split("\n")
      .at(-1) ?? "";
  const label = /[A-Za-z]{0,30} ?[^\w\s]{0,4}\s{0,2}[^\w\s]{0,3}$/.exec(before)?.[0] ?? "";
  const lead = label === before ? `(?:^|\\n)${escapeRegExp(label)}` : escapeRegExp(label);
  const punctuation = escapeRegExp(/\W{0,8}$/.exec(before)?.[0] ?? "");
  const shape = shapeOf(value);
  for (const match of [`${lead}(${shape})`, `${punctuation}(${shape})`, `${lead}(.+)`]) {
    let nth = 0;
    for (const [, found] of text.matchAll(new RegExp(match, "g"))) {
      if (++nth > MOST_MATCHES) break;
      if (found === value) return nth > 1 ? { match, nth } : { match };
    }
  }
  return undefined;
}

function shapeOf(value: string): string {
  if (/^[\w-]+$/.test(value)) return "[\\w-]+";
  return value.startsWith("/") ? "/[^\\s\"'`,:)]*" : `[\\w.=+/-]{0,${LONGEST_VALUE}}[\\w=]`;
}
