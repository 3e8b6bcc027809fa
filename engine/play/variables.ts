import { isObject } from "../../contracts/core/json.js";
import { escapeRegExp } from "./masks.js";

const REFERENCE = /\$\$\{|\$\{([^}]*)\}/g;

export type Variables = ReadonlyMap<string, unknown>;

/** The names that `${...}` refers to in the texts and keys of a value. */
export function namesIn(value: unknown): string[] {
  if (typeof value === "string") return [...value.matchAll(REFERENCE)].flatMap(([, name]) => name ?? []);
  return typeof value === "object" && value ? Object.entries(value).flat().flatMap(namesIn) : [];
}

/** A text that is one whole `${name}` becomes that value, with its type. In a pattern, a value stands for itself. */
export function filled(value: unknown, variables: Variables, isPattern = false): unknown {
  if (Array.isArray(value)) return value.map((item) => filled(item, variables));
  if (isObject(value)) {
    const entries = Object.entries(value);
    return Object.fromEntries(
      entries.map(([key, inner]) => [filledText(key, variables), filled(inner, variables, key === "$matches")]),
    );
  }
  if (typeof value !== "string") return value;
  const whole = /^\$\{([^}]*)\}$/.exec(value)?.[1];
  return whole !== undefined && variables.has(whole) && !isPattern
    ? variables.get(whole)
    : filledText(value, variables, isPattern);
}

export function filledText(text: string, variables: Variables, isPattern = false): string {
  return text.replace(REFERENCE, (found, name?: string) => {
    if (name !== undefined && !variables.has(name)) return found;
    const value = name === undefined ? "${" : variables.get(name);
    const spelt = typeof value === "string" ? value : JSON.stringify(value);
    return isPattern ? escapeRegExp(spelt) : spelt;
  });
}
