import type { Catalog } from "../../contracts/core/session.js";
import type { Profile } from "../../contracts/rea/types/profiles.js";
import type { OfferCoverage } from "../report/report.js";

export interface KnownFailure {
  check: string;
  /** Version 1 recorded none. Such an entry stands for every failure on its subject. */
  code?: string;
  subject: string;
  signature?: string;
  /** It is a race, so a run without it does not show that it is mended. */
  intermittent?: boolean;
  /** For a fault in recorded traffic: the check that sent that traffic. */
  shownBy?: string;
}

export interface AnsweredTool {
  tool: string;
  /** A check that got an answer from it. Without one, every run does. */
  shownBy?: string;
  /** Another of our calls to it got no reply in time, so that is no new fault. */
  timedOut?: boolean;
}

/** What one run showed, without all that would differ in the next. It is a stored format. */
export interface Baseline {
  formatVersion: 1 | 2;
  /** The version of mcp-crosscheck that wrote it. Files from before 0.2.0 do not say. */
  release?: string;
  seed: number;
  /** Null for a server without profiles. */
  defaultProfile: Profile | null;
  /** The `rename.tools` of the run. */
  renamedTools: Record<string, string>;
  failures: KnownFailure[];
  passed: string[];
  answered: AnsweredTool[];
  /** The resources, templates and prompts that answered. */
  answeredOffers?: Pick<OfferCoverage, "kind" | "name">[];
  /** In the full profile. */
  catalog: Catalog;
}

export const CATALOG_ROW = "baseline.catalog";
export const KNOWN_FAILURES_ROW = "baseline.known-failures";
export const COVERAGE_ROW = "baseline.coverage";

/** Another release has other checks and makes other calls, so what is gone may be our doing. */
export function isOfOtherRelease(baseline: Baseline, run: Pick<Baseline, "release">): boolean {
  return baseline.release !== run.release;
}

/** The rows that a baseline adds to a report, with their claims. */
export const BASELINE_CLAIMS = {
  [CATALOG_ROW]: "No change to the catalog breaks a client that was written for the baseline.",
  [KNOWN_FAILURES_ROW]: "Every failure that the baseline excuses still occurs.",
  [COVERAGE_ROW]: "Every check, tool, resource and prompt that the baseline covers is still covered.",
};
