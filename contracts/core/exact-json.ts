import { parseJson } from "./json.js";
import { isTooDeep } from "./limits.js";

/** 2^53 has 16 digits. */
const LONG_DIGITS = /(?<![\d.])\d{16}/;

/** Whether a text spells an integer that a double may round. */
export function isLongInteger(text: string): boolean {
  return /^-?\d{16,40}$/.test(text) && !Number.isSafeInteger(Number(text));
}

/** Replaces each integer of a JSON text that a double may round. Digits inside a string are left alone. */
function replaceLongIntegers(json: string, replace: (digits: string) => string): string {
  let isInString = false;
  return json.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') isInString = !isInString;
    return !isInString && isLongInteger(token) ? replace(token) : token;
  });
}

/** The same JSON, with each integer above 2^53 in quotes. Any other text comes back as it is. */
export function withLongIntegersQuoted(text: string): string {
  if (!LONG_DIGITS.test(text) || typeof parseJson(text) !== "object") return text;
  return replaceLongIntegers(text, (digits) => `"${digits}"`);
}

/** Like `parseJson`, but an integer above 2^53 becomes its digits, as a text. */
export function parseKeepingDigits(text: string): unknown {
  const value = isLongInteger(text) ? text : parseJson(withLongIntegersQuoted(text));
  // A text may spell JSON that is nested deeper than a message may be. It then stays a text.
  return isTooDeep(value) ? undefined : value;
}

const MARK = "\0integer";

/** Like `parseJson`, but an integer above 2^53 becomes a bigint. */
export function parseExactJson(text: string): unknown {
  const rounded = parseJson(text);
  if (rounded === undefined || !LONG_DIGITS.test(text)) return rounded;
  const marked = replaceLongIntegers(text, (digits) => JSON.stringify(MARK + digits));
  if (marked === text) return rounded;
  const revive = (_: string, value: unknown): unknown =>
    typeof value === "string" && /^\0integer-?\d{16,40}$/.test(value) ? BigInt(value.slice(MARK.length)) : value;
  return JSON.parse(marked, revive);
}

export function hasLongInteger(text: string): boolean {
  return LONG_DIGITS.test(text);
}

/** The number that an answer's quoted integer was sent as, rounded. Any other value comes back as it is. */
export function asRoundedNumber(value: unknown): unknown {
  return typeof value === "string" && isLongInteger(value) ? Number(value) : value;
}
