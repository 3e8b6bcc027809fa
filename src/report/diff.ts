import { excerpt } from "../../contracts/core/json.js";

export const DIFF_LEGEND = "(- expected, + actual)";
const LONGEST_VALUE = 20_000;

/** A value as a person reads it. */
export function textOf(value: unknown): string {
  return excerpt(typeof value === "string" ? value : (JSON.stringify(value, null, 2) ?? "nothing"), LONGEST_VALUE);
}

export function sideOf(line: string): "expected" | "actual" | "both" {
  return line.startsWith("- ") ? "expected" : line.startsWith("+ ") ? "actual" : "both";
}
