import { jsonIn } from "../../contracts/core/answer.js";
import { at, isObject, mapJson, pathOf } from "../../contracts/core/json.js";
import { isLikelyToVary, withoutLikelyTimes } from "../guess/times.js";
import { linesOf, opened } from "./lines.js";
import { Marker, VARIABLE } from "./marks.js";
import { matches } from "./match.js";
import type { Played } from "./player.js";
import type { Variables } from "./variables.js";

/** What is wrong with an answer, in a form that another run can be asked for. */
export interface Symptom {
  /** The items that are extra or missing, or else the parts that differ. */
  parts: unknown[];
  /** An item with a counted id is missing from any run that counts otherwise, so the writes must answer as they did. */
  needsSameWrites?: boolean;
  shows(played: Played, variables: Variables): boolean;
}

/** A value without what differs from run to run. */
export function steadyForm(value: unknown, variables: Variables): string {
  const marker = new Marker(variables);
  const steady = (leaf: unknown, key: string): unknown => {
    if (typeof leaf === "number") return isLikelyToVary(leaf, key) ? "" : leaf;
    const inner = opened(leaf);
    if (inner !== leaf) return mapJson(inner, { leaf: steady });
    return typeof leaf === "string" ? withoutLikelyTimes(marker.marked(leaf), key, "") : leaf;
  };
  const spelt = JSON.stringify(mapJson(value, { leaf: steady, key: (name) => marker.marked(name) })) ?? "";
  return spelt.replace(VARIABLE, "").replace(/[\w-]{8,}/g, (word) => (/\d/.test(word) ? "" : word));
}

/** An item as it would be with fewer made before it, which changes an id that is counted. */
function formOfItem(item: unknown, variables: Variables): string {
  return steadyForm(item, variables).replace(/(?<=(?:id|Id|number)":"?[\w-]{0,40}?|#)\d+/g, "");
}

/** In a list, only the wrong items need to come back, or two in the wrong order. Anywhere else the whole answer must. */
export function symptomOf(failure: Played, variables: Variables): Symptom {
  const { difference, whole } = failure.wrong ?? {};
  const lists = difference && whole && innermostLists(whole.expected, whole.actual, pathOf(difference.pointer));
  const extra = lists?.actual.filter((item) => !lists.expected.some((one) => matches(one, item))) ?? [];
  const missing = lists?.expected.filter((one) => !lists.actual.some((item) => matches(one, item))) ?? [];
  const formsIn = ({ wrong }: Played, itsVariables: Variables): string[] =>
    itemsIn(wrong?.whole?.actual).map((item) => formOfItem(item, itsVariables));
  const swapped = lists && extra.length + missing.length === 0 && swappedPair(lists.expected, lists.actual);
  if (swapped) {
    const [early = "", late = ""] = swapped.map((item) => formOfItem(item, variables));
    const isSwapped = (forms: string[]): boolean =>
      forms.includes(early) && forms.includes(late, forms.indexOf(early) + 1);
    return { parts: swapped, shows: (...again) => isSwapped(formsIn(...again)) };
  }
  if (extra.length + missing.length === 0) {
    const outline = outlineOf(failure, variables);
    return { parts: [difference?.expected, difference?.actual], shows: (...again) => outlineOf(...again) === outline };
  }
  const wanted = extra.slice(0, 1).map((item) => formOfItem(item, variables));
  return {
    parts: [extra[0], missing[0]],
    needsSameWrites: extra.length === 0 && formOfItem(missing[0], variables) !== steadyForm(missing[0], variables),
    shows({ wrong }, itsVariables) {
      const items = itemsIn(wrong?.whole?.actual);
      const forms = items.map((item) => formOfItem(item, itsVariables));
      const isStillMissing = missing.slice(0, 1).every((one) => !items.some((item) => matches(one, item)));
      return wrong?.code === failure.wrong?.code && isStillMissing && wanted.every((form) => forms.includes(form));
    },
  };
}

/** The first item that is out of place, and the later one that belongs there. */
function swappedPair(expected: unknown[], actual: unknown[]): unknown[] | undefined {
  const place = expected.findIndex((one, index) => !matches(one, actual[index]));
  const late = actual.slice(place + 1).find((item) => matches(expected[place], item));
  return expected.length === actual.length && late !== undefined ? [actual[place], late] : undefined;
}

function outlineOf({ answer, wrong }: Played, variables: Variables): string {
  if (!answer) return wrong?.code ?? "";
  return answer.refused ? `refused ${steadyForm(answer.text, variables)}` : steadyForm(answer.value, variables);
}

function innermostLists(
  expected: unknown,
  actual: unknown,
  path: string[],
): { expected: unknown[]; actual: unknown[] } | undefined {
  if (typeof actual === "string" && at(expected, "$json"))
    return innermostLists(at(expected, "$json"), jsonIn(actual), path);
  if (typeof actual === "string" && at(expected, "$lines"))
    return innermostLists(at(expected, "$lines"), linesOf(actual), path);
  const items = at(expected, "$unordered") ?? expected;
  const [key, ...rest] = path;
  const inner = key === undefined ? undefined : innermostLists(at(items, key), at(actual, key), rest);
  // A list of plain values says little without the item that holds it.
  const here = Array.isArray(items) && Array.isArray(actual) ? { expected: items, actual } : undefined;
  return inner && (!here || [...inner.expected, ...inner.actual].some(isObject)) ? inner : here;
}

function itemsIn(value: unknown): unknown[] {
  if (typeof value === "string") return jsonIn(value) === undefined ? linesOf(value) : itemsIn(jsonIn(value));
  if (typeof value !== "object" || value === null) return [];
  const inner = Object.values(value).flatMap((part) =>
    Array.isArray(value) && typeof part === "string" ? [] : itemsIn(part),
  );
  return Array.isArray(value) ? [...value, ...inner] : inner;
}
