import { mapJson } from "../../contracts/core/json.js";
import { requestsIn, type Step } from "../../contracts/core/scenario.js";
import { escapeRegExp } from "../../contracts/core/wording.js";

const REFERENCE = /\$\$\{|\$\{([^{}]*)\}/g;

export type Variables = ReadonlyMap<string, unknown>;

/** The names that `${...}` refers to in the texts and keys of a value. */
export function namesIn(value: unknown): string[] {
  if (typeof value === "string") return [...value.matchAll(REFERENCE)].flatMap(([, name]) => name ?? []);
  return typeof value === "object" && value ? Object.entries(value).flat().flatMap(namesIn) : [];
}

/** A text that is one whole `${name}` becomes that value, with its type. In a pattern, a value stands for itself. */
export function filled(value: unknown, variables: Variables): unknown {
  const leaf = (text: unknown, key: string): unknown => {
    if (typeof text !== "string") return text;
    const whole = /^\$\{([^}]*)\}$/.exec(text)?.[1];
    const keepsType = whole !== undefined && variables.has(whole) && key !== "$matches" && key !== "$like";
    return keepsType ? variables.get(whole) : filledText(text, variables, key === "$matches");
  };
  return mapJson(value, { leaf, key: (name) => filledText(name, variables) });
}

export function filledText(text: string, variables: Variables, isPattern = false): string {
  return text.replace(REFERENCE, (found, name?: string) => {
    if (name !== undefined && !variables.has(name)) return found;
    const value = name === undefined ? "${" : variables.get(name);
    const spelt = typeof value === "string" ? value : JSON.stringify(value);
    return isPattern ? escapeRegExp(spelt) : spelt;
  });
}

/** The value with other texts in place of some references. One that is a whole text gives way to a value of any type. */
export function withReplaced<Value>(value: Value, replacements: Variables): Value {
  const inText = (text: string): string =>
    text.replace(REFERENCE, (found, name?: string) => String(replacements.get(name ?? "") ?? found));
  const leaf = (text: unknown): unknown => {
    if (typeof text !== "string") return text;
    const [name = ""] = namesIn(text);
    return text === `\${${name}}` && replacements.has(name) ? replacements.get(name) : inText(text);
  };
  return mapJson(value, { leaf, key: inText });
}

export function savedBy(step: Step): string[] {
  return requestsIn(step).flatMap(({ save = {} }) => Object.keys(save));
}

/** These indices in order, with those of the steps that save what they send. */
export function withSavers(indices: number[], steps: readonly Step[]): number[] {
  const all = new Set(indices);
  for (const index of all) {
    const sent = namesIn(requestsIn(steps[index] as Step).map(({ args, read, file }) => [args, read, file]));
    for (const name of sent) all.add(steps.slice(0, index).findLastIndex((step) => savedBy(step).includes(name)));
    all.delete(-1);
  }
  return [...all].sort((first, second) => first - second);
}

/** The indices of the chosen steps, and of all that use what those save. */
export function withDependents<One extends Step>(steps: readonly One[], isChosen: (step: One) => boolean): Set<number> {
  const lost = new Set<string>();
  const indices = new Set<number>();
  for (const [index, step] of steps.entries()) {
    if (!isChosen(step) && !(lost.size > 0 && namesIn(step).some((name) => lost.has(name)))) continue;
    indices.add(index);
    for (const name of savedBy(step)) lost.add(name);
  }
  return indices;
}
