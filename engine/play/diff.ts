import { structuredPatch } from "diff/lib/patch/create.js";
import { jsonIn } from "../../contracts/core/answer.js";
import { at, excerpt, isObject, type JsonObject } from "../../contracts/core/json.js";
import { compactJson } from "./compact-json.js";
import { linesOf } from "./lines.js";
import { dataKey, isMatcherKey, matches } from "./match.js";

const MOST_LINES = 24;
/** The work grows with the square of this. */
const MOST_EDITS = 1000;

/** The lines that differ, each after `- ` or `+ `, with a little around them. Empty if the texts have too little in common. */
export function diffLines(before: string, after: string): string[] {
  const patch = structuredPatch("", "", `${before}\n`, `${after}\n`, "", "", { context: 2, maxEditLength: MOST_EDITS });
  const lines = (patch?.hunks ?? []).flatMap((hunk, index) => [...(index > 0 ? [" …"] : []), ...hunk.lines]);
  return lines.map((line) => `${line[0]} ${line.slice(1)}`);
}

/** The first lines in which a value differs from its expectation. */
export function diffOf(expected: unknown, actual: unknown): string[] {
  const spelt = (value: unknown): string => (typeof value === "string" ? value : compactJson(value, 80));
  const lines = diffLines(spelt(expected), spelt(asSeenBy(expected, actual)));
  const shown = lines.slice(0, MOST_LINES).map((line) => excerpt(line, 200));
  return lines.length > MOST_LINES ? [...shown, "  …"] : shown;
}

/** The value spelt as the expectation is wherever it matches, so that only what is wrong differs. */
function asSeenBy(expected: unknown, actual: unknown): unknown {
  if (matches(expected, actual)) return expected;
  if (Array.isArray(expected) && Array.isArray(actual))
    return actual.map((item, index) => {
      const alike = [expected[index], ...expected].find((one) => one !== undefined && matches(one, item));
      return alike ?? (expected.length === actual.length ? asSeenBy(expected[index], item) : item);
    });
  if (!isObject(expected)) return actual;
  if ("$json" in expected && typeof actual === "string")
    return { $json: asSeenBy(expected.$json, jsonIn(actual) ?? actual) };
  if ("$lines" in expected && typeof actual === "string") return { $lines: asSeenBy(expected.$lines, linesOf(actual)) };
  if ("$unordered" in expected && Array.isArray(actual)) return { $unordered: asSeenBy(expected.$unordered, actual) };
  return isObject(actual) ? objectAsSeenBy(expected, actual) : actual;
}

function objectAsSeenBy(expected: JsonObject, actual: JsonObject): JsonObject {
  const entries = Object.entries(expected).flatMap(([key, part]) => {
    if (!isMatcherKey(key)) return [[key, asSeenBy(part, at(actual, dataKey(key)))]];
    if (matches({ [key]: part }, actual)) return [[key, part]];
    return Object.entries(actual).filter(([name]) => !Object.hasOwn(expected, name));
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
