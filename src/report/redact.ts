import { isObject } from "../../contracts/core/json.js";
import { type SecretSource, secretsOf } from "../config/secrets.js";
import { commonSpellings, patternsOf } from "./spellings.js";

export type Redact = <Value>(value: Value) => Value;

export const MASK = "***";
const SHORTEST_CUT = 4;
/** Our own vocabulary, which a variable's value must not blot out. */
const FIXED_KEYS = new Set([
  "id",
  "claim",
  "code",
  "status",
  "severity",
  "shownBy",
  "verdict",
  "direction",
  "check",
  "fault",
  "impact",
  "kind",
]);

/** Masks the target's secrets in every string of a value, and gives scratch paths a name that is the same in every run. */
export function redactor(target: SecretSource, scratchRoot?: string): Redact {
  return masker(secretsOf(target), scratchRoot);
}

export function masker(secrets: string[], scratchRoot?: string): Redact {
  const longestFirst = secrets.toSorted((first, second) => second.length - first.length);
  const patterns = longestFirst.flatMap(patternsOf);
  const plainSpellings = [...new Set(longestFirst.flatMap(commonSpellings))];
  const inText = (text: string): string => {
    const local = scratchRoot
      ? text.replaceAll(scratchRoot, "<scratch>").replace(/<scratch>\/\d+/g, "<scratch>")
      : text;
    const masked = patterns.reduce((rest, pattern) => rest.replace(pattern, MASK), local);
    return masked.replace(/(?<![^…])[^…]+…/g, (piece) => withoutCutSecret(piece, plainSpellings));
  };
  const inValue = (value: unknown, inServerData = false): unknown => {
    if (typeof value === "string") return inText(value);
    if (Array.isArray(value)) return value.map((item) => inValue(item, inServerData));
    if (!isObject(value)) return value;
    const entries = Object.entries(value).map(([key, inner]) => {
      if (inServerData) return [inText(key), inValue(inner, true)];
      return [key, FIXED_KEYS.has(key) ? inner : inValue(inner, ["expected", "actual", "catalog"].includes(key))];
    });
    return Object.fromEntries(entries);
  };
  return <Value>(value: Value): Value => inValue(value) as Value;
}

/** An excerpt can end in the first part of a secret. */
function withoutCutSecret(piece: string, spellings: string[]): string {
  const text = piece.slice(0, -1);
  for (const secret of spellings) {
    const head = secret.slice(0, SHORTEST_CUT);
    let start = text.indexOf(head, text.length - secret.length);
    while (start !== -1 && !secret.startsWith(text.slice(start))) start = text.indexOf(head, start + 1);
    if (start !== -1) return `${text.slice(0, start)}${MASK}…`;
  }
  return piece;
}
