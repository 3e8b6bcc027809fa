import type { Step } from "../../contracts/core/scenario.js";

/** Steps that showed something new when they were run on a fresh server. They expect nothing yet. */
export interface Sequence {
  /** The tool, URI or prompt that it is about. */
  subject: string;
  /** Such as "after write_file, with dryRun". No other sequence about the subject has the same. */
  shows: string;
  steps: readonly Step[];
}
