import { bounded } from "../../contracts/core/bounded.js";
import { excerpt } from "../../contracts/core/json.js";
import { LATE } from "../../contracts/core/time.js";
import { findTimes } from "../guess/times.js";

const MOST_CPU_MS = 1000;

const GAP = /<(any|word|number|time)>/;
const LONGEST_TIME = 120;

export type Gap = "any" | "word" | "number" | "time";

/** The most that each gap of a `$like` can take from the start of a text. */
const REACHES: Record<Gap, (text: string) => number | undefined> = {
  any: ({ length }) => length,
  word: (text) => /^\S+/.exec(text)?.[0].length,
  number: (text) => /^-?\d[\d.,]*(?:e[-+]?\d+)?/.exec(text)?.[0].length,
  time(text) {
    const [time] = findTimes(text.slice(0, LONGEST_TIME));
    // The name of a zone may follow in any words.
    const zone = time && /^ \([^()]{1,60}\)/.exec(text.slice(time.text.length))?.[0];
    return time?.start === 0 ? time.text.length + (zone?.length ?? 0) : undefined;
  },
};

export class SlowPattern extends Error {}

/** The `nth` match of a scenario's regular expression in a server's text. */
export function search(source: string, text: string, nth = 1): RegExpExecArray | undefined {
  const found = bounded(MOST_CPU_MS, () => {
    let count = 0;
    for (const match of text.matchAll(new RegExp(source, "g"))) if (++count === nth) return match;
    return undefined;
  });
  if (found !== LATE) return found;
  throw new SlowPattern(`/${excerpt(source, 80)}/ does not finish on a text of ${text.length} characters`);
}

/** Whether a text is the template with its gaps filled. Unlike a regular expression, this never backtracks. */
export function isLike(template: string, text: string): boolean {
  let positions = [0];
  for (const [index, part] of template.split(GAP).entries()) {
    positions =
      index % 2 === 0
        ? positions.filter((start) => text.startsWith(part, start)).map((start) => start + part.length)
        : endsOfGap(part as Gap, text, positions);
  }
  return positions.includes(text.length);
}

/** Every position at which the gap can end, in order. */
function endsOfGap(gap: Gap, text: string, starts: number[]): number[] {
  const ends: number[] = [];
  for (const start of starts) {
    const reached = ends.at(-1) ?? -1;
    // From inside what the gap has taken, it ends nowhere new.
    if (start < reached) continue;
    const rest = text.slice(start);
    // A gap also takes its own name, so a text that has "<number>" needs no escape.
    const reach = REACHES[gap](rest) ?? (rest.startsWith(`<${gap}>`) ? gap.length + 2 : -1);
    const shortest = gap === "any" ? start : start + 1;
    for (let end = Math.max(shortest, reached + 1); end <= start + reach; end++) ends.push(end);
  }
  return ends;
}
