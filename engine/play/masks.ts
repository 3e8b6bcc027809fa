import { jsonIn } from "../../contracts/core/answer.js";
import { isObject } from "../../contracts/core/json.js";
import { remembering } from "../../contracts/core/remembering.js";
import { isEpoch, withoutTimes } from "../guess/times.js";
import { wordsOf } from "../guess/words.js";
import { linesOf } from "./lines.js";
import { escapeRegExp } from "./patterns.js";

/** Private-use characters stand in a text for "anything", and around the name of a variable. */
export const HOLE = "\uE000";
export const VARIABLE = /\uE001([^\uE001\uE002]*)\uE002/g;

const SHORTEST_VARIABLE = 4;
const MEASUREMENT =
  /\b(elapsed|took|latency|uptime|duration(?! (in )?(min|hour|day))|pid|rss|heap|inode|ino|ms|(execution|response|processing) time)\b/;
const FILE_TIME = /\b(modified|accessed|[macb]time|birthtime)\b/i;

const spaced = remembering((key: string) => wordsOf(key).join(" "));

/** What is known not to repeat, even where two runs agree on it. */
export interface Masks {
  /** Secrets, versions and this machine's paths. */
  texts?: string[];
  /** The moments that count as now. */
  nows?: number[];
  /** The keys that calls were given, whose numbers are data rather than measurements. */
  sentKeys?: Set<string>;
  /** Whether a key and its value are this machine's own, as in a dump of the environment. */
  isLocal?(key: string, value: unknown): boolean;
}

export function variableMark(name: string): string {
  return `\uE001${name}\uE002`;
}

/** Turns one run's values into trees in which variables and masks are marked, and JSON text and lines are opened. */
export class Masker {
  private readonly marks = new Map<string, string>();
  private readonly numbers = new Map<number, string>();
  private readonly known?: RegExp;

  constructor(
    private readonly masks: Masks,
    variables: Iterable<[string, unknown]> = [],
  ) {
    for (const [name, value] of variables) {
      if (typeof value === "number") this.numbers.set(value, variableMark(name));
      const text = String(value);
      if (text.length >= SHORTEST_VARIABLE && !this.marks.has(text)) this.marks.set(text, variableMark(name));
    }
    for (const text of masks.texts ?? []) if (!this.marks.has(text)) this.marks.set(text, HOLE);
    const longestFirst = [...this.marks.keys()].sort((first, second) => second.length - first.length);
    // A path counts only from its beginning to the end of a name, and a number only whole.
    const bounded = (text: string): string =>
      text.startsWith("/")
        ? `(?<![\\w.-])${escapeRegExp(text)}(?![\\w])`
        : `${/^\d/.test(text) ? "(?<!\\d)" : ""}${escapeRegExp(text)}${/\d$/.test(text) ? "(?!\\d)" : ""}`;
    if (longestFirst.length > 0) this.known = new RegExp(longestFirst.map(bounded).join("|"), "g");
  }

  /** Marks variables and known texts, but not times. */
  marked(text: string): string {
    return this.known ? text.replace(this.known, (found) => this.marks.get(found) ?? HOLE) : text;
  }

  tree(value: unknown, key = ""): unknown {
    if (typeof value === "number") return this.number(value, key);
    if (typeof value === "string") return this.text(value, key);
    if (Array.isArray(value)) return value.map((item) => this.tree(item, key));
    if (!isObject(value)) return value;
    const entries = Object.entries(value).flatMap(([name, inner]) => {
      const written = this.line(name, "").replace(/^\$(?!\{)/, "$$$$");
      return written.includes(HOLE) || this.masks.isLocal?.(name, inner) ? [] : [[written, this.tree(inner, name)]];
    });
    return Object.fromEntries(entries);
  }

  private number(value: number, key: string): unknown {
    const words = spaced(key);
    const variable = Math.abs(value) >= 1000 || /\bids?$/.test(words) ? this.numbers.get(value) : undefined;
    const isMeasured = MEASUREMENT.test(words) && !this.masks.sentKeys?.has(key);
    const isTime = isEpoch(value, this.masks.nows) || (FILE_TIME.test(words) && value > 1e8);
    return variable ?? (isMeasured || isTime ? { $any: "number" } : value);
  }

  private text(text: string, key: string): unknown {
    const json = jsonIn(text);
    if (json !== undefined) return { $json: this.tree(json) };
    const lines = linesOf(text);
    if (lines.length === 1) return this.line(text, key);
    return { $lines: lines.map((line) => (typeof line === "string" ? this.line(line, "") : this.tree(line))) };
  }

  private line(line: string, key: string): string {
    // A variable that holds a number would turn the whole text into one.
    if (this.numbers.has(Number(line)) && line.length >= SHORTEST_VARIABLE) return HOLE;
    const anyDate = FILE_TIME.test(`${spaced(key)} ${line}`);
    return withoutTimes(this.marked(line), HOLE, { nows: this.masks.nows, anyDate });
  }
}
