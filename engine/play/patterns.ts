import { bounded } from "../../contracts/core/bounded.js";
import { excerpt } from "../../contracts/core/json.js";
import { LATE } from "../../contracts/core/time.js";

const MOST_CPU_MS = 1000;

/** What each gap of a `$like` can take, from where it starts. It can also take its own name, which so needs no escape. */
const GAPS = {
  any: /.*/sy,
  word: /\S+/y,
  number: /<number>|-?\d[\d.,]*(?:e[-+]?\d+)?/y,
  time: /<time>|(?=.{0,40}\d).{1,80}/y,
};
const GAP = /<(any|word|number|time)>/;

export type Gap = keyof typeof GAPS;

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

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
  const pattern = GAPS[gap];
  for (const start of starts) {
    const reached = ends.at(-1) ?? -1;
    // From inside a word or a number, the gap ends nowhere new.
    if (start < reached && gap !== "time") continue;
    pattern.lastIndex = start;
    if (!pattern.test(text)) continue;
    const shortest = gap === "any" ? start : start + 1;
    for (let end = Math.max(shortest, reached + 1); end <= pattern.lastIndex; end++) ends.push(end);
  }
  return ends;
}
