import { mapStrings } from "../../contracts/core/json.js";
import { MASK, type Redact } from "../report/redact.js";
import type { Baseline } from "./baseline.js";
import type { Run } from "./record.js";

/**
 * Releases differ in which values they take for secrets, and that is no change to the server. This hides what we now
 * mask, and shows again each variable's value that today's run has in the same text.
 */
export function maskedAsToday(baseline: Baseline, run: Run, redact: Redact, variableValues: string[]): Baseline {
  const today = JSON.stringify([run.catalog, run.checks]);
  const isShownToday = (text: string): boolean => today.includes(JSON.stringify(text));
  const unmasked = (text: string): string =>
    text.includes(MASK) && !isShownToday(text)
      ? (variableValues.map((value) => text.replaceAll(MASK, () => value)).find(isShownToday) ?? text)
      : text;
  const { catalog, failures, answered } = baseline;
  return { ...baseline, ...mapStrings(redact({ catalog, failures, answered }), unmasked) };
}
