import type { Difference } from "../../contracts/core/json.js";
import { Generaliser } from "./generalise.js";
import { Masker } from "./masks.js";
import { mismatch } from "./match.js";
import { filled } from "./variables.js";

export interface ComparisonOptions {
  /** Texts that may differ, such as each build's folder and version. */
  ignoring?: string[];
  /** The moments at which the values were taken, if not now. */
  nows?: number[];
  /** A key that only `after` has is a difference too. */
  exact?: boolean;
}

/**
 * Where a value differs from those that the same question got before, by the rules of a recording: times near now and
 * whatever differs among `befores` are ignored, and JSON text is compared as a value.
 */
export function differenceBetween(
  befores: unknown[],
  after: unknown,
  { ignoring, nows, exact = false }: ComparisonOptions = {},
): Difference | undefined {
  const masker = new Masker({ texts: ignoring?.filter(Boolean), nows });
  const generaliser = new Generaliser(exact);
  const trees = befores.map((before) => masker.tree(before));
  generaliser.expectation(trees, "");
  // Having seen the keys of `after`, the expectation names those that the others lack.
  if (exact) generaliser.expectation([masker.tree(after)], "");
  return mismatch(filled(generaliser.expectation(trees, ""), new Map()), after);
}
