import { isObject, type JsonObject, pathOf, pointerTo, sortedKeys } from "../../contracts/core/json.js";
import { sha256 } from "../../contracts/core/sha256.js";
import { opened } from "./lines.js";

/** A large value by its digest. */
export interface Digest {
  sha256: string;
  /** The names of the fields that count, at any depth. Without this all do, as in a table that is keyed by data. */
  fields?: string[];
  /** The parts that vary, with what is expected of them, by JSON pointers in which `*` is every item. */
  except?: JsonObject;
}

export interface Digested {
  sha256: string;
  /** The names of the fields that counted. */
  fields: Set<string>;
  /** Pointers to those that did not, with `*` for an index. */
  otherFields: Set<string>;
  excepted: { pattern: string; pointer: string; value: unknown }[];
}

/** The order of keys and the layout of JSON do not count. */
export function digestOf(
  value: unknown,
  { fields, except = {} }: Omit<Digest, "sha256">,
  leaf = (part: unknown): unknown => part,
): Digested {
  const found: Omit<Digested, "sha256"> = { fields: new Set(), otherFields: new Set(), excepted: [] };
  const counted = (part: unknown, path: (string | number)[], patterns: string[][]): unknown => {
    const whole = patterns.find(({ length }) => length === path.length);
    if (whole) {
      found.excepted.push({ pattern: pointerTo(whole), pointer: pointerTo(path), value: part });
      return null;
    }
    const inner = (key: string | number, child: unknown): unknown => {
      const leadsHere = (step?: string): boolean => step === String(key) || (step === "*" && typeof key === "number");
      return counted(
        child,
        [...path, key],
        patterns.filter((pattern) => leadsHere(pattern[path.length])),
      );
    };
    const open = opened(part);
    if (Array.isArray(open)) return open.map((item, index) => inner(index, item));
    if (!isObject(open)) return leaf(open);
    const entries = Object.entries(open).flatMap(([key, child]) => {
      const counts = fields?.includes(key) ?? true;
      if (counts) found.fields.add(key);
      else found.otherFields.add(pointerTo([...path.map((step) => (typeof step === "number" ? "*" : step)), key]));
      return counts ? [[key, inner(key, child)]] : [];
    });
    return Object.fromEntries(entries);
  };
  const rest = counted(value, [], Object.keys(except).map(pathOf));
  return { sha256: sha256(JSON.stringify(sortedKeys(rest)) ?? ""), ...found };
}
