import { createRequire } from "node:module";
import type * as FastCheck from "fast-check";
import { bounded } from "../../contracts/core/bounded.js";
import { LIMITS } from "../../contracts/core/limits.js";
import { LATE } from "../../contracts/core/time.js";

/** Texts that match a schema's `pattern`. There are none if it has look-arounds, or asks for millions of characters. */
export function textsMatching(pattern: string, seed: number, size?: "xsmall"): string[] {
  const { sample, stringMatching } = createRequire(import.meta.url)("fast-check") as typeof FastCheck;
  try {
    const make = (): string[] => sample(stringMatching(new RegExp(pattern), { size }), { seed, numRuns: 20 });
    const texts = bounded(LIMITS.validationMs, make);
    return texts === LATE ? [] : texts;
  } catch {
    return [];
  }
}
