import type { Answer } from "../../contracts/core/answer.js";
import type { RequestStep } from "../../contracts/core/scenario.js";
import type { Variables } from "../play/variables.js";

/** Steps that showed something new when they were run on a fresh server. They expect nothing yet. */
export interface Sequence {
  /** The tool, URI or prompt that it is about. */
  subject: string;
  /** Such as "after write_file, with dryRun". No other sequence about the subject has the same. */
  shows: string;
  steps: readonly RequestStep[];
  /** What each step was answered in that run. */
  answers: readonly Answer[];
  /** The values of that run: the launch's own, and those that the steps saved. */
  variables: Variables;
}
