import type { Description } from "../../contracts/binary/binding.js";
import { isObject } from "../../contracts/core/json.js";
import { mayBeInferred } from "../target/choose-binding.js";
import { type Plan, withChangedKeys } from "./starter-plan.js";

/** The config's text with an inferred binding in it, and what the user should know of that. */
export function withBinding({ config, configText }: Plan, inferred: Description): { text: string; lines: string[] } {
  const guessed = new Set<string>();
  // What is written is certain.
  const binding = JSON.parse(JSON.stringify(inferred), (_, value) => {
    if (!isObject(value) || typeof value.tool !== "string" || !value.guessed) return value;
    guessed.add(value.tool);
    return { ...value, guessed: undefined };
  });
  const questions = Object.keys(inferred).filter(mayBeInferred);
  const lines = [
    `The config's "binding" says which tools answer ${questions.join(", ")}. It was inferred from their replies, so read it.`,
    ...(guessed.size > 0
      ? [
          `  Only names suggest what some fields of ${[...guessed].join(", ")} mean, since their values are not the file's.`,
        ]
      : []),
  ];
  return { text: withChangedKeys(configText, config, { ...config, binding }), lines };
}
