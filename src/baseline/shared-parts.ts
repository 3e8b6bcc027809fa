// Large catalogs repeat the same schemas in many tools. Version 3 of the file holds each of those once.
import { isObject, type JsonObject } from "../../contracts/core/json.js";
import { sortedBy } from "../../contracts/core/lists.js";
import { sha256 } from "../../contracts/core/sha256.js";

/** The key of an object that stands for a shared part. */
export const SHARED = "$shared";
/** A shorter part is clearer in its place. */
const LEAST_LENGTH = 100;
const NAME_LENGTH = 12;

/** Each part is named by its digest, so a change renames only the parts that it is in. */
export function withSharedParts(whole: unknown): { value: unknown; shared: JsonObject } {
  const counts = new Map<string, number>();
  const count = (part: unknown): void => {
    const text = typeof part === "object" ? JSON.stringify(part) : "";
    if (text.length < LEAST_LENGTH) return;
    counts.set(text, (counts.get(text) ?? 0) + 1);
    if (counts.get(text) === 1) Object.values(part as object).forEach(count);
  };
  count(whole);

  const shared = new Map<string, unknown>();
  const shorten = (part: unknown): unknown => {
    const text = JSON.stringify(part);
    if ((counts.get(text) ?? 0) < 2) return mapParts(part, shorten);
    const name = sha256(text).slice(0, NAME_LENGTH);
    if (!shared.has(name)) shared.set(name, mapParts(part, shorten));
    return { [SHARED]: name };
  };
  const value = shorten(whole);
  return { value, shared: Object.fromEntries(sortedBy([...shared], ([name]) => name)) };
}

/** Puts each shared part back. It throws if one is missing or holds itself. */
export function withoutSharedParts(part: unknown, shared: JsonObject, above: string[] = []): unknown {
  const name = isObject(part) ? part[SHARED] : undefined;
  if (typeof name !== "string") return mapParts(part, (inner) => withoutSharedParts(inner, shared, above));
  if (!Object.hasOwn(shared, name)) throw new Error(`shared.${name} is missing`);
  if (above.includes(name)) throw new Error(`shared.${name} holds itself`);
  return withoutSharedParts(shared[name], shared, [...above, name]);
}

function mapParts(value: unknown, change: (part: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map(change);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, change(part)]));
}
