import { at, type JsonObject } from "../../contracts/core/json.js";
import { guessFieldRole } from "../guess/api.js";
import type { Field } from "./shape.js";

/** Dates stay long past, since a recording takes one near today for the present. */
const PAST_DAYS = 1500;

export const LEFT_OUT = Symbol("left out");
/** For a field that an ordinary response leaves out. */
export const PUT_IN = Symbol("put in");

/** By field, a value to give it, `LEFT_OUT` or `PUT_IN`. */
export type Changes = ReadonlyMap<Field, unknown>;

export interface BodyOptions {
  changes: Changes;
  args: JsonObject;
  /** The number of its first value. */
  firstNumber: number;
  /** Each field of no known type is `{}`, which a hook turns into a placeholder. */
  isProbe: boolean;
}

/** A value that no other field has, so that it shows which field it came from. */
export function distinctText(key: string, number: number, format = ""): string {
  const name = `${key.replace(/[^\w-]/g, "") || "item"}-${number}`;
  const time = new Date(Date.UTC(2020, 0, number % PAST_DAYS, 3, 4, 5)).toISOString();
  if (/^date-?time$/.test(format)) return time.replace(".000", "");
  if (format === "date") return time.slice(0, 10);
  if (/^ur[il]/.test(format)) return `https://example.com/${name}`;
  if (format === "digits") return String(1000 + number);
  if (format === "json") return JSON.stringify({ name });
  if (format === "email") return `${name}@example.com`;
  if (/^[ug]uid$/.test(format)) return `00000000-0000-4000-8000-${String(number).padStart(12, "0")}`;
  return name;
}

/** A body of this shape, and by each made-up value the field that has it. */
export function bodyOf(root: Field, options: BodyOptions): { body: unknown; values: Map<string, Field> } {
  const { changes, args, isProbe } = options;
  const values = new Map<string, Field>();
  const fields = root.all();
  let extraNumber = options.firstNumber + fields.length;
  const numbered = new Set<Field>();
  const given = new Set<Field>();
  let booleans = 0;

  const scalar = (field: Field): unknown => {
    const { type, format } = field.kind;
    if (type === "null") return null;
    if (type === "boolean") return guessFieldRole(field.key).value !== "data" || booleans++ % 2 === 0;
    // A field keeps its number when others are left out.
    const number = numbered.has(field) ? extraNumber++ : options.firstNumber + fields.indexOf(field);
    numbered.add(field);
    const value =
      type === "number" ? 1000 + number + (format === "fraction" ? 0.125 : 0) : distinctText(field.key, number, format);
    values.set(String(value), field);
    return value;
  };

  const valueFor = (field: Field, lists: number): unknown => {
    const change = changes.get(field);
    if (change !== undefined && change !== PUT_IN) return change;
    if (change !== PUT_IN && field.isAbsent) return LEFT_OUT;
    if (change !== PUT_IN && field.value !== undefined) return field.value;
    // In a list, only one item is the one that was asked for.
    const asked = field.argument && at(args, ...field.argument);
    if (asked !== undefined && !given.has(field) && given.add(field)) return asked;
    if (isProbe && !field.type && field.fields.length === 0) return {};
    const { type } = field.kind;
    if (type === "array") {
      // Two items show a wrong index or separator. Lists inside lists would double the body at each level.
      const length = isProbe || lists > 1 ? 1 : 2;
      return Array.from({ length }, () => valueFor(field.item, lists + 1)).filter((item) => item !== LEFT_OUT);
    }
    if (type !== "object") return scalar(field);
    const entries = field.fields.map((inner) => [inner.key, valueFor(inner, lists)]);
    return Object.fromEntries(entries.filter(([, value]) => value !== LEFT_OUT));
  };
  return { body: valueFor(root, 0), values };
}
