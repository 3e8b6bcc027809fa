import { resolve } from "node:path";
import type { z } from "zod";
import { UsageError } from "../usage-error.js";
import type * as schemaParts from "./schema-parts.js";

export interface Flag {
  /** As the help shows it, such as `--seed <n>`. */
  usage: string;
  group: "Target" | "Tools" | "Inputs" | "Run" | "Stored answers" | "Output";
  help: string;
  /** The commands other than the gate do not take it. */
  gateOnly?: boolean;
  /** It is about one run, so neither the command that repeats a failure nor the config that `init` writes has it. */
  notRepeated?: boolean;
}

/** All that is known of one config key. */
export interface Key<Value> {
  /** A function, so that a run with only flags never loads the validator. */
  schema(parts: typeof schemaParts): z.ZodType;
  flag?: Flag;
  choices?: readonly string[];
  /** The value after one more use of the flag. */
  fromFlag?(text: string, earlier: Value | undefined): Value;
  /** The argument of each use of the flag that would give this value. */
  toFlags?(value: Value): string[];
  /** Makes its paths absolute. */
  anchor?(value: Value, folder: string): Value;
  /** Without one, the later layer wins. */
  merge?(base: Value, over: Value): Value;
}

export function text(flag?: Flag): Key<string> {
  return { flag, schema: (parts) => parts.text };
}

/** `-` stands for stdout. */
export function path(flag?: Flag): Key<string> {
  return { ...text(flag), anchor: (value, folder) => (value === "-" ? value : resolve(folder, value)) };
}

export function texts(flag?: Flag): Key<string[]> {
  return { flag, schema: (parts) => parts.texts, fromFlag: (value, earlier = []) => [...earlier, value] };
}

export function paths(flag?: Flag): Key<string[]> {
  return { ...texts(flag), anchor: (values, folder) => values.map((value) => resolve(folder, value)) };
}

export function toggle(flag: Flag): Key<boolean> {
  return { flag, schema: ({ z }) => z.boolean() };
}

export function choice<const Choice extends string>(choices: Choice[], flag?: Flag): Key<Choice> {
  return { flag, choices, schema: ({ z }) => z.enum(choices) };
}

export function choices<const Choice extends string>(known: readonly Choice[], flag: Flag): Key<Choice[]> {
  return {
    flag,
    schema: ({ z }) => z.array(z.enum(known)),
    fromFlag(value, earlier = []) {
      if (known.includes(value as Choice)) return [...earlier, value as Choice];
      throw new UsageError(`${nameOf(flag)} cannot be "${value}". It must be one of ${known.join(", ")}.`);
    },
  };
}

/** `what` completes "It must be". */
export function number(what: string, holds: (value: number) => boolean, flag: Flag): Key<number> {
  return {
    flag,
    schema: ({ z }) => z.number().refine(holds, `it must be ${what}`),
    fromFlag(value) {
      if (value.trim() !== "" && holds(Number(value))) return Number(value);
      throw new UsageError(`${nameOf(flag)} cannot be "${value}". It must be ${what}.`);
    },
  };
}

/** A map whose layers are merged by name. */
export function map<Value extends object>(schema: Key<Value>["schema"]): Key<Value> {
  return { schema, merge: (base, over) => ({ ...base, ...over }) };
}

export function textsByName(
  flag: Flag,
  toEntry: (text: string) => [string, string],
  toText: (name: string, value: string) => string,
): Key<Record<string, string>> {
  return {
    ...map<Record<string, string>>((parts) => parts.textsByName),
    flag,
    fromFlag: (value, earlier) => ({ ...earlier, ...Object.fromEntries([toEntry(value)]) }),
    toFlags: (values) => Object.entries(values).map(([name, value]) => toText(name, value)),
  };
}

export function custom<Value>(schema: Key<Value>["schema"], more: Partial<Key<Value>> = {}): Key<Value> {
  return { schema, ...more };
}

export function nameOf({ usage }: Flag): string {
  return usage.split(" ")[0] ?? usage;
}
