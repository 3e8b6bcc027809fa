import { asRoundedNumber, parseKeepingDigits } from "../../contracts/core/exact-json.js";
import { at, type Difference, isObject, type JsonObject, pointerTo } from "../../contracts/core/json.js";
import { remembering } from "../../contracts/core/remembering.js";
import { sha256 } from "../../contracts/core/sha256.js";
import { type Digest, digestOf } from "./digest.js";
import { linesOf } from "./lines.js";
import { isLike, search } from "./patterns.js";

export const JSON_TYPES = ["string", "number", "integer", "boolean", "null", "array", "object"] as const;

/** Says whether the value fits, or where inside it the difference is. */
type Matcher = (operand: never, actual: unknown) => boolean | Difference | undefined;

const MATCHERS = {
  $any: (types: true | string | string[], actual) =>
    actual !== undefined &&
    (types === true ||
      [types].flat().some((type) => isOfType(actual, type) || isOfType(asRoundedNumber(actual), type))),
  $contains(part: unknown, actual) {
    if (Array.isArray(actual)) return actual.some((item) => matches(part, item));
    return typeof actual === "string" && typeof part !== "object" && actual.includes(String(part));
  },
  $matches: (source: string, actual) => typeof actual === "string" && search(source, actual) !== undefined,
  $like: (template: string, actual) => typeof actual === "string" && isLike(template, actual),
  $containsAll: (items: unknown[], actual) => Array.isArray(actual) && pairsUp(items, actual),
  $length: (length: number, actual) =>
    (typeof actual === "string"
      ? [...actual]
      : (typeof actual === "object" && actual && Object.keys(actual)) || undefined
    )?.length === length,
  $unordered: (items: unknown[], actual) =>
    Array.isArray(actual) && actual.length === items.length && pairsUp(items, actual),
  $moreKeys: (_: true, actual) => isObject(actual),
  $values: (expected: unknown, actual) => isObject(actual) && matches(expected, Object.values(actual)),
  $absent: (keys: string[], actual) => isObject(actual) && keys.every((key) => !Object.hasOwn(actual, key)),
  $json: (expected: unknown, actual) =>
    typeof actual === "string" && (mismatch(expected, parseKeepingDigits(actual)) ?? true),
  $lines: (expected: unknown, actual) => typeof actual === "string" && (mismatch(expected, linesOf(actual)) ?? true),
  $sha256: (digest: string, actual) => typeof actual === "string" && sha256(actual) === digest,
  $digest(expected: Digest, actual) {
    const digested = digestOf(actual, expected);
    for (const { pattern, pointer, value } of digested.excepted) {
      const inner = mismatch(expected.except?.[pattern], value);
      if (inner) return { ...inner, pointer: pointer + inner.pointer };
    }
    // A stored digest may be of integers above 2^53 as they are rounded.
    return (
      digested.sha256 === expected.sha256 || digestOf(actual, expected, asRoundedNumber).sha256 === expected.sha256
    );
  },
} satisfies Record<string, Matcher>;

export type MatcherName = keyof typeof MATCHERS;

/** A key of the server's that starts with `$` is written with one more. */
export function isMatcherKey(key: string): boolean {
  return /^\$(?![${])/.test(key);
}

export function dataKey(written: string): string {
  return written.replace(/^\$\$/, "$");
}

export function typeOf(value: unknown): string {
  return value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
}

function isOfType(value: unknown, type: string): boolean {
  return type === "integer" ? Number.isInteger(value) : type === typeOf(value);
}

export function matches(expected: unknown, actual: unknown): boolean {
  return mismatch(expected, actual) === undefined;
}

/** The first place where a value is not as expected. An object is matched by the keys that it names, a list whole. */
export function mismatch(expected: unknown, actual: unknown): Difference | undefined {
  const here = { pointer: "", expected, actual };
  if (isObject(expected)) return objectMismatch(expected, actual, here);
  if (!Array.isArray(expected)) return expected === actual || expected === asRoundedNumber(actual) ? undefined : here;
  if (!Array.isArray(actual) || actual.length !== expected.length) return here;
  for (const [index, item] of expected.entries()) {
    const inner = mismatch(item, actual[index]);
    if (inner) return { ...inner, pointer: `/${index}${inner.pointer}` };
  }
  return undefined;
}

function objectMismatch(expected: JsonObject, actual: unknown, here: Difference): Difference | undefined {
  const keys = Object.keys(expected);
  if (!isObject(actual) && (keys.length === 0 || !keys.every(isMatcherKey))) return here;
  for (const key of keys) {
    if (isMatcherKey(key)) {
      const verdict = (MATCHERS[key as MatcherName] as Matcher)(expected[key] as never, actual);
      if (verdict !== true) return verdict || { ...here, expected: { [key]: expected[key] } };
    } else {
      const inner = mismatch(expected[key], at(actual, dataKey(key)));
      if (inner) return { ...inner, pointer: pointerTo([dataKey(key)]) + inner.pointer };
    }
  }
  return undefined;
}

/** Whether each expectation can have an item of its own. A loose one may have to give way to a strict one. */
function pairsUp(expected: unknown[], actual: unknown[]): boolean {
  const ownerOf = new Map<number, number>();
  const fitting = remembering((one: number) =>
    [...actual.keys()].filter((item) => matches(expected[one], actual[item])),
  );
  const place = (one: number, visited: Set<number>): boolean => {
    const free = actual.findIndex((item, index) => !ownerOf.has(index) && matches(expected[one], item));
    const givesWay = (item: number): boolean =>
      !visited.has(item) && place(ownerOf.get(item) as number, visited.add(item));
    const item = free === -1 ? fitting(one).find(givesWay) : free;
    if (item !== undefined) ownerOf.set(item, one);
    return item !== undefined;
  };
  return expected.every((_, one) => place(one, new Set()));
}
