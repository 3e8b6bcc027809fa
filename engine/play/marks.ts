import { escapeRegExp } from "../../contracts/core/wording.js";
import type { Gap } from "./patterns.js";

/** Private-use characters stand in a text for a part that varies, and around the name of a variable. */
export const HOLE = "\uE000";
export const HOLES: Record<Gap, string> = { any: HOLE, time: "\uE003", number: "\uE004", word: "\uE005" };
export const ANY_HOLE = /[\uE000\uE003-\uE005]/;
export const VARIABLE = /\uE001([^\uE001\uE002]*)\uE002/g;
const ANY_MARK = /[\uE000-\uE005]/g;

/** Each ends in a letter that is no part of the next word: a colour code, an escaped line break, a flag such as `-I`. */
const ESCAPE = String.raw`\[[\d;]{0,20}[mK]|\\[nrt]|(?:^|\s)-[A-Z]`;

/** What follows it is the site's path, and not this machine's. */
const WEB_HOST = String.raw`https?://[\w.:@\[\]\-]{1,260}`;

/** A shorter value turns up in a text by chance. */
export const SHORTEST_VARIABLE = 4;

export function variableMark(name: string): string {
  return `\uE001${name}\uE002`;
}

/** A marked text as a scenario spells it. */
export function written(text: string): string {
  return text.replaceAll("${", () => "$${").replace(VARIABLE, (_, name: string) => `\${${name}}`);
}

/** Marks where a text holds the value of a variable, and puts a hole for each of the `local` texts. */
export class Marker {
  private readonly marks = new Map<string, string>();
  private readonly known?: RegExp;

  constructor(variables: Iterable<[string, unknown]>, local: string[] = []) {
    for (const [name, value] of variables) {
      const text = String(value);
      if (text.length >= SHORTEST_VARIABLE && !this.marks.has(text)) this.marks.set(text, variableMark(name));
    }
    for (const text of local) if (text !== "" && !this.marks.has(text)) this.marks.set(text, HOLE);
    const longestFirst = [...this.marks].sort(([first], [second]) => second.length - first.length);
    if (longestFirst.length > 0)
      this.known = new RegExp(longestFirst.map(([text, mark]) => patternFor(text, mark === HOLE)).join("|"), "gu");
  }

  marked(text: string): string {
    const plain = text.replace(ANY_MARK, HOLE);
    return this.known ? plain.replace(this.known, (found) => this.marks.get(found) ?? HOLE) : plain;
  }
}

/**
 * A path counts up to the end of a name. One of several names counts anywhere but on a web host, since a server may put it
 * after a folder of its own. Any other counts only from its beginning, or from a climb to the root. A number counts only
 * whole, and a local name only as a word.
 */
function patternFor(text: string, isLocal: boolean): string {
  const literal = escapeRegExp(text);
  if (/^\/[^/]+\/[^/]/.test(text)) return `(?=${literal})(?<!${WEB_HOST})${literal}(?!\\w)`;
  if (text.startsWith("/")) return `(?=${literal})(?:(?<![\\w.-])|(?<=/\\.\\.|${ESCAPE}))${literal}(?!\\w)`;
  const edge = (character = ""): string | undefined => {
    if (/\d/.test(character)) return "\\d";
    return isLocal && /\p{L}/u.test(character) ? "[\\p{L}\\p{N}]" : undefined;
  };
  const [before, after] = [edge(text[0]), edge(text.at(-1))];
  return `${before ? `(?:(?<!${before})|(?<=${ESCAPE}))` : ""}${literal}${after ? `(?!${after})` : ""}`;
}
