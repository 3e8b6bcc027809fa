import { isObject, pathOf, pointerTo, sortedKeys } from "../../contracts/core/json.js";
import { sha256 } from "../../contracts/core/sha256.js";
import { opened } from "./lines.js";

export interface ExceptedPart {
  /** The pointer that named it, in which `*` may stand for an index. */
  pattern: string;
  pointer: string;
  value: unknown;
}

/** The digest of a value without the parts that `except` points to. The order of keys and the layout of JSON do not count. */
export function digestOf(value: unknown, except: string[]): { digest: string; parts: ExceptedPart[] } {
  const parts: ExceptedPart[] = [];
  const without = (part: unknown, path: string[], patterns: string[][]): unknown => {
    const whole = patterns.find(({ length }) => length === path.length);
    if (whole) {
      parts.push({ pattern: pointerTo(whole), pointer: pointerTo(path), value: part });
      return null;
    }
    const open = opened(part);
    const inner = (key: string, child: unknown): unknown => {
      const leadsHere = (step?: string): boolean => step === key || (step === "*" && Array.isArray(open));
      return without(
        child,
        [...path, key],
        patterns.filter((pattern) => leadsHere(pattern[path.length])),
      );
    };
    if (Array.isArray(open)) return open.map((item, index) => inner(String(index), item));
    if (!isObject(open)) return open;
    return Object.fromEntries(Object.entries(open).map(([key, child]) => [key, inner(key, child)]));
  };
  return { digest: sha256(JSON.stringify(sortedKeys(without(value, [], except.map(pathOf)))) ?? ""), parts };
}
