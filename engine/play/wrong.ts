import type { Difference } from "../../contracts/core/json.js";

/** How an answer misses what its step expects. */
export interface Wrong {
  code: string;
  problem: string;
  difference?: Difference;
  /** The expectation and the value in which the difference lies. */
  whole?: { expected: unknown; actual: unknown };
}
