import type { Difference } from "../../contracts/core/json.js";
import { isLikelyToVary, withoutLikelyTimes } from "../guess/times.js";
import { HOLE } from "../play/marks.js";
import { mismatch } from "../play/match.js";
import { filled } from "../play/variables.js";
import { Generaliser } from "./generalise.js";
import { TreeMaker } from "./tree.js";

export interface ComparisonOptions {
  /** Texts that may differ, such as each build's folder and version. */
  ignoring?: string[];
  /** The moments at which the values were taken, if not now. */
  nows?: number[];
  /** A key that only `after` has is a difference too. */
  exact?: boolean;
}

/** A value without the times and measurements in it. Unlike a recording, this cannot move the clock, and has to guess. */
export function steadyTree(value: unknown, { ignoring, nows }: ComparisonOptions = {}): unknown {
  return new TreeMaker({
    texts: ignoring,
    inLine: (line, key) => withoutLikelyTimes(line, key, HOLE, nows),
    hidesNumber: (number, key) => isLikelyToVary(number, key, nows),
  }).tree(value);
}

/**
 * Where a value differs from those that the same question got before. Times near now and whatever differs among
 * `befores` are ignored, and JSON text is compared as a value.
 */
export function differenceBetween(
  befores: unknown[],
  after: unknown,
  options: ComparisonOptions = {},
): Difference | undefined {
  const observed = { trees: befores.map((before) => steadyTree(before, options)), place: "" };
  // Having seen the keys of `after`, the expectation names those that the others lack.
  const later = options.exact ? [{ trees: [steadyTree(after, options)], place: "" }] : [];
  const { expected } = new Generaliser([observed, ...later], { exact: options.exact }).expectation(observed);
  return mismatch(filled(expected, new Map()), after);
}
