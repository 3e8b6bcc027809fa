import { jsonIn } from "../../contracts/core/answer.js";
import { isObject, type JsonObject } from "../../contracts/core/json.js";
import { guessKind } from "../guess/field.js";
import { linesOf } from "../play/lines.js";
import { ANY_HOLE, HOLE, Marker, SHORTEST_VARIABLE, variableMark } from "../play/marks.js";

/** What is known not to repeat, even where every run here agrees on it. */
export interface Masks {
  /** This machine's paths and names, and the server's version. */
  texts?: string[];
  /** The server's variables whose values a request holds as placeholders, by `env:NAME`. */
  secrets?: [string, string][];
  /** Puts more holes in a line. `key` is the nearest key above it. */
  inLine?(line: string, key: string): string;
  hidesNumber?(value: number, key: string): boolean;
  /** The keys of an object that must not be held at all. */
  hiddenKeys?(object: JsonObject): string[];
}

/**
 * Turns the values of one run into trees, which runs can be compared by. In a tree, variables and masks are marked, JSON
 * text stands under `$json`, and a text of several lines under `$lines`.
 */
export class TreeMaker {
  private readonly marker: Marker;
  private readonly numbers = new Map<number, string>();

  constructor(
    private readonly masks: Masks,
    variables: [string, unknown][] = [],
  ) {
    this.marker = new Marker(variables, masks.texts);
    for (const [name, value] of variables) if (typeof value === "number") this.numbers.set(value, variableMark(name));
  }

  tree(value: unknown, key = ""): unknown {
    if (typeof value === "number") return this.number(value, key);
    if (typeof value === "string") return this.text(value, key);
    if (Array.isArray(value)) return value.map((item) => this.tree(item, key));
    return isObject(value) ? this.object(value) : value;
  }

  private object(object: JsonObject): JsonObject {
    const hidden = this.masks.hiddenKeys?.(object) ?? [];
    const entries = Object.entries(object)
      .filter(([name]) => !hidden.includes(name))
      .map(([name, inner], index) => {
        const key = this.line(name, "").replace(/^\$(?!\{)/, "$$$$");
        // Two keys may be the same but for their holes.
        return [ANY_HOLE.test(key) ? `${HOLE}${index}` : key, this.tree(inner, name)];
      });
    return { ...Object.fromEntries(entries), ...(hidden.length > 0 && { $moreKeys: true }) };
  }

  private number(value: number, key: string): unknown {
    const variable = this.numbers.get(value);
    if (variable && (Math.abs(value) >= 1000 || guessKind(key).value === "id")) return variable;
    return this.masks.hidesNumber?.(value, key) ? { $any: "number" } : value;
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
    const marked = this.marker.marked(line);
    return this.masks.inLine?.(marked, key) ?? marked;
  }
}
