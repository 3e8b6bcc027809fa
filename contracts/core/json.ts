export type JsonObject = { [key: string]: unknown };

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value at a path of own keys and indices, or undefined where the path ends early. */
export function at(value: unknown, ...path: (string | number)[]): unknown {
  let current = value;
  for (const key of path) {
    if (typeof current !== "object" || current === null || !Object.hasOwn(current, key)) return undefined;
    current = (current as JsonObject)[key];
  }
  return current;
}

/** The objects in a list, or none if it is no list. */
export function objectsIn(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

/** Each value that is no list or object, at any depth. */
export function leavesOf(value: unknown): unknown[] {
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(leavesOf) : [value];
}

export interface JsonChanges {
  /** Gets each value that is no list or object, with the nearest key above it. */
  leaf?(value: unknown, key: string): unknown;
  key?(name: string): string;
  /** Gets the entries of each object, once they are mapped. */
  entries?(entries: [string, unknown][]): [string, unknown][];
}

/** A copy of a JSON value with these changes, at any depth. */
export function mapJson<Value>(value: Value, changes: JsonChanges, keyAbove = ""): Value {
  if (Array.isArray(value)) return value.map((item) => mapJson(item, changes, keyAbove)) as Value;
  if (!isObject(value)) return changes.leaf ? (changes.leaf(value, keyAbove) as Value) : value;
  const entries = Object.entries(value).map(([key, inner]): [string, unknown] => [
    changes.key?.(key) ?? key,
    mapJson(inner, changes, key),
  ]);
  return Object.fromEntries(changes.entries?.(entries) ?? entries) as Value;
}

/** A copy with every string changed. Keys stay as they are. */
export function mapStrings<Value>(value: Value, change: (text: string) => string): Value {
  return mapJson(value, { leaf: (leaf) => (typeof leaf === "string" ? change(leaf) : leaf) });
}

/** A copy with the keys of every object in order. */
export function sortedKeys<Value>(value: Value): Value {
  return mapJson(value, { entries: (entries) => entries.sort(([one], [other]) => (one < other ? -1 : 1)) });
}

/** Undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function pointerTo(path: readonly (string | number)[]): string {
  return path.map((key) => `/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}

export function pathOf(pointer: string): string[] {
  const keys = pointer.split("/").slice(1);
  return keys.map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}

export interface Difference {
  pointer: string;
  expected: unknown;
  actual: unknown;
}

/** The first place where two JSON values differ. The order of keys does not count; that of items does. */
export function firstDifference(expected: unknown, actual: unknown): Difference | undefined {
  if (expected === actual) return undefined;
  const bothLists = Array.isArray(expected) && Array.isArray(actual);
  if (!bothLists && !(isObject(expected) && isObject(actual))) return { pointer: "", expected, actual };
  for (const key of new Set([...Object.keys(expected), ...Object.keys(actual)])) {
    const inner = firstDifference(at(expected, key), at(actual, key));
    if (inner) return { ...inner, pointer: pointerTo([key]) + inner.pointer };
  }
  return undefined;
}

/** A short form of any value, for a message. Masking relies on the ellipsis to find a secret that was cut. */
export function excerpt(value: unknown, length = 160): string {
  const text = typeof value === "string" ? value : (JSON.stringify(value, bigintsAsText) ?? "nothing");
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

/** For `JSON.stringify`, which throws on a bigint. */
export function bigintsAsText(_key: string, value: unknown): unknown {
  return typeof value === "bigint" ? `${value}` : value;
}
