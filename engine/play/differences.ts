import { jsonIn } from "../../contracts/core/answer.js";
import { at, isObject, type JsonObject, pointerTo } from "../../contracts/core/json.js";
import { linesOf } from "./lines.js";
import { dataKey, isMatcherKey, matches, typeOf } from "./match.js";

/** Pairing the items of two lists takes time with the square of this. */
const MOST_PAIRED = 1000;

export type DifferenceKind =
  | "other-value"
  | "other-text"
  | "other-type"
  | "other-digest"
  | "field-lost"
  | "fewer-items"
  | "more-items"
  | "fewer-lines"
  | "more-lines"
  | "reordered";

export interface PartDifference {
  kind: DifferenceKind;
  /** With `*` for every index, so that the same change in two rows has the same pointer. */
  pointer: string;
  before?: unknown;
  after?: unknown;
}

/** Every place where a value is not as expected, each narrowed to the part that changed. `mismatch` gives the first. */
export function differencesOf(expected: unknown, actual: unknown, path: string[] = []): PartDifference[] {
  if (matches(expected, actual)) return [];
  const whole = (kind: DifferenceKind): PartDifference[] => [
    { kind, pointer: pointerTo(path), before: expected, after: actual },
  ];
  if (actual === undefined) return whole("field-lost");
  const inner = insideDifferences(expected, actual, path);
  if (inner.length > 0) return inner;
  if (at(expected, "$digest") ?? at(expected, "$sha256"))
    return [{ kind: "other-digest", pointer: pointerTo(path), after: actual }];
  const isText = typeof expected === "string" || ["$like", "$matches"].some((key) => at(expected, key));
  if (isText && typeof actual === "string") return whole("other-text");
  return whole(typeOf(expected) === typeOf(actual) ? "other-value" : "other-type");
}

/** None where the two cannot be taken apart alike. */
function insideDifferences(expected: unknown, actual: unknown, path: string[]): PartDifference[] {
  if (typeof actual === "string") {
    const [held, json] = [typeof expected === "string" ? jsonIn(expected) : at(expected, "$json"), jsonIn(actual)];
    if (held !== undefined) return json === undefined ? [] : differencesOf(held, json, path);
    const lines = typeof expected === "string" ? linesOf(expected) : at(expected, "$lines");
    return lines === undefined ? [] : listDifferences(lines, linesOf(actual), path, "lines");
  }
  if (Array.isArray(actual)) return listDifferences(expected, actual, path, "items");
  if (!isObject(expected) || !isObject(actual)) return [];
  const inValues = expected.$values === undefined ? [] : differencesOf(expected.$values, Object.values(actual), path);
  return [...fieldDifferences(expected, actual, path), ...inValues];
}

function fieldDifferences(expected: JsonObject, actual: JsonObject, path: string[]): PartDifference[] {
  return Object.keys(expected)
    .filter((key) => !isMatcherKey(key))
    .flatMap((key) => differencesOf(expected[key], at(actual, dataKey(key)), [...path, dataKey(key)]));
}

function listDifferences(held: unknown, actual: unknown[], path: string[], unit: "items" | "lines"): PartDifference[] {
  const expected = at(held, "$unordered") ?? at(held, "$containsAll") ?? held;
  if (!Array.isArray(expected)) return [];
  const pointer = pointerTo(path);
  const { gone, added } = unpaired(expected, actual);
  const mayHaveMore = at(held, "$containsAll") !== undefined;
  if (gone.length === 0 && added.length === 0)
    return expected === held ? [{ kind: "reordered", pointer, before: expected, after: actual }] : [];
  const inner = unit === "items" ? [...path, "*"] : path;
  // Where as many came as went, each has most likely changed in place.
  if (gone.length === added.length && !mayHaveMore)
    return gone.flatMap((item, index) =>
      typeof item === "string" && unit === "lines"
        ? [{ kind: "other-text", pointer, before: item, after: added[index] } as const]
        : differencesOf(item, added[index], inner),
    );
  const count = gone.length > added.length || mayHaveMore ? "fewer" : "more";
  return [{ kind: `${count}-${unit}`, pointer, before: gone[0], after: added[0] }];
}

/** The expectations that no item fits, and the items that are left over. */
function unpaired(expected: unknown[], actual: unknown[]): { gone: unknown[]; added: unknown[] } {
  const isInPlace = expected.map((item, index) => index < actual.length && matches(item, actual[index]));
  const added = actual.filter((_, index) => !isInPlace[index]);
  const gone: unknown[] = [];
  for (const item of expected.filter((_, index) => !isInPlace[index])) {
    const candidates = gone.length < MOST_PAIRED ? added.slice(0, MOST_PAIRED) : [];
    const index = candidates.findIndex((one) => matches(item, one));
    if (index === -1) gone.push(item);
    else added.splice(index, 1);
  }
  return { gone, added };
}
