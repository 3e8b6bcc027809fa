import type { Named } from "./session.js";

/** A tool whose calls may cost money, so that `--max-calls` limits them. */
export interface MeteredTool {
  listed: Named;
  parameters: string[];
  required: string[];
  /** How many the user has given for it. */
  samples: number;
  isReadOnly: boolean;
}

/**
 * Checks run side by side, so a metered tool's calls are shared out beforehand, or timing would decide who gets them.
 * They go to the ranks in this order, until none are left.
 */
export const SHARE_RANKS = [
  "first-answers",
  "input",
  "paging",
  "replays",
  "laws",
  "protocol",
  "more-input",
  "if-enough",
  "spare",
  "the-rest",
] as const;

/** The calls that a check asks for, of each metered tool. */
export interface CallShare<Target> {
  rank: (typeof SHARE_RANKS)[number];
  calls(tool: MeteredTool, target: Target): number;
  /** They are made by this observation, and not by the check itself. */
  observation?: { name: string };
  /** They are needed only if this is the one tool that gives the working call. */
  ofWorkingCall?: boolean;
}

/** What one check or observation may spend on one tool. */
export interface Allowance {
  calls: number;
  /** The part of `calls` that others need, should this tool give the working call. */
  keptForWorkingCall: number;
}
