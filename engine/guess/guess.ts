/**
 * - `certain`: the server said so, it was seen, or the words have no other meaning.
 * - `likely`: the words nearly always mean this. Enough for a warning.
 * - `unsure`: enough to choose the next call, or to err on the safe side, but not to report.
 */
export type Sureness = "certain" | "likely" | "unsure";

export interface Guess<Value> {
  value: Value;
  sure: Sureness;
}

export const certain = <const Value>(value: Value): Guess<Value> => ({ value, sure: "certain" });
export const likely = <const Value>(value: Value): Guess<Value> => ({ value, sure: "likely" });
export const unsure = <const Value>(value: Value): Guess<Value> => ({ value, sure: "unsure" });

/** Whether a guess has one of these values, and is at least likely. */
export function isLikely<Value>({ value, sure }: Guess<Value>, ...values: NoInfer<Value>[]): boolean {
  return sure !== "unsure" && values.includes(value);
}
