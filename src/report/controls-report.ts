import type { GateReport, Verdict } from "./report.js";

export interface Score {
  /** A user's check with no fault to plant is `unproven`. */
  verdict: "caught" | "survived" | "not-applicable" | "unproven";
  /** The finding that caught it, or why nothing did. */
  reason: string;
}

export interface TrialResult extends Score {
  /** What a user would see if the server had this fault. */
  report?: GateReport;
}

export interface ControlResult extends TrialResult {
  check: string;
  fault: string;
}

export interface ControlsReport {
  formatVersion: 1;
  /** `fail`: a fault survived. `none`: nothing was caught. */
  verdict: Verdict;
  /** The run ended early, so `controls` has only the faults that were tried. */
  stopped?: { reason: string };
  seed: number;
  controls: ControlResult[];
}
