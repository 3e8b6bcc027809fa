import { bounded } from "../../../contracts/core/bounded.js";
import { firstDifference, isObject } from "../../../contracts/core/json.js";
import { LIMITS } from "../../../contracts/core/limits.js";
import { LATE } from "../../../contracts/core/time.js";
import { type Branch, boundOf, countRange, isAsTight, requiredOf, said, stepsOf, TooIntricate } from "./branch.js";

const SMALL_RANGE = 256;

export function same(first: unknown, second: unknown): boolean {
  return firstDifference(first, second) === undefined;
}

export function distinct(values: unknown[]): unknown[] {
  return values.filter((value, index) => values.findIndex((other) => same(value, other)) === index);
}

/** Some validators enforce a `format` and others do not. */
export function formatsOf(branch: Branch): unknown[] {
  return branch.type === "string" ? said(branch, "format") : [];
}

export function refusingKeyword(branch: Branch, value: unknown): string | undefined {
  const outside = (noun: "Length" | "Items" | "Properties", count: number): string | undefined => {
    const { min, max } = countRange(branch, noun);
    return count < min ? `min${noun}` : count > max ? `max${noun}` : undefined;
  };
  if (said(branch, "const").some((only) => !same(only, value))) return "const";
  if (said(branch, "enum").some((list) => Array.isArray(list) && !list.some((one) => same(one, value)))) return "enum";
  if (typeof value === "number") {
    const broken = (["lower", "upper"] as const)
      .map((side) => ({ bound: boundOf(branch, side), point: side === "lower" ? value : -value }))
      .find(({ bound, point }) => !isAsTight({ ...bound, value: point, exclusive: false }, bound));
    return stepsOf(branch).find(({ step }) => !isMultiple(value, step))?.keyword ?? broken?.bound.keyword;
  }
  if (typeof value === "string") {
    const unmatched = (): boolean => said(branch, "pattern").some((pattern) => !matches(String(pattern), value));
    return outside("Length", [...value].length) ?? (unmatched() ? "pattern" : undefined);
  }
  if (Array.isArray(value)) {
    const repeats = said(branch, "uniqueItems").includes(true) && distinct(value).length < value.length;
    return outside("Items", value.length) ?? (repeats ? "uniqueItems" : undefined);
  }
  if (!isObject(value)) return undefined;
  if ([...requiredOf(branch)].some((name) => !Object.hasOwn(value, name))) return "required";
  return outside("Properties", Object.keys(value).length);
}

/** In binary, 0.3 is not quite three times 0.1. */
export function isMultiple(value: number, step: number): boolean {
  return Math.abs(value / step - Math.round(value / step)) < 1e-9;
}

/** A server's pattern may backtrack for ever. */
function matches(pattern: string, text: string): boolean {
  const matched = bounded(LIMITS.validationMs, () => new RegExp(pattern, "u").test(text));
  if (matched === LATE) throw new TooIntricate();
  return matched;
}

export function impliedValues(branch: Branch): unknown[] | undefined {
  if (branch.type === "null") return [null];
  if (branch.type === "boolean") return [false, true];
  if (branch.type === "string") return countRange(branch, "Length").max === 0 ? [""] : undefined;
  if (branch.type !== "number") return undefined;
  const [low, high] = [boundOf(branch, "lower").value, -boundOf(branch, "upper").value];
  if (low >= high) return [low];
  const step = stepsOf(branch).find((one) => Number.isInteger(one.step))?.step;
  if (!step || (high - low) / step > SMALL_RANGE) return undefined;
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
}
