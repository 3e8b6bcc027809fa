import type { Description } from "../../contracts/binary/binding.js";
import type { ToolChanges } from "../../contracts/core/answer-changes.js";
import type { LineCoverage } from "../../contracts/core/code.js";
import type { Finding, SkippedPart } from "../../contracts/core/outcome.js";
import type { Era } from "../../contracts/core/session.js";

export type Status = "pass" | "fail" | "warn" | "skip" | "known" | "error";

export interface ReportedFinding extends Omit<Finding, "code" | "severity" | "exchange" | "fault"> {
  /** What kind of wrong it is. A report of 0.1.0 has none. */
  code?: string;
  /** `known` is a failure that the baseline records. */
  severity: "fail" | "warn" | "known";
  /** It is a skip that `--strict` or `--require` forbids. */
  refusedSkip?: boolean;
}

export interface TraceLine {
  direction: "sent" | "received";
  line: string;
}

export interface CheckResult {
  id: string;
  claim: string;
  status: Status;
  /** Why it was skipped, or what went wrong on our side. */
  reason?: string;
  /** The skip is for a program or file that this machine lacks. */
  missing?: boolean;
  compared?: { count: number; unit: string };
  findings: ReportedFinding[];
  skipped?: SkippedPart[];
  /** The subjects that Vitest and JUnit show as one test each. */
  cases?: string[];
  notes?: string[];
  measurements?: Record<string, unknown>;
  /** How the answers to recorded scenarios have changed. */
  answerChanges?: ToolChanges[];
  /** A shell command that runs it again. */
  repeat?: string;
  trace?: TraceLine[];
  stderr?: string[];
  durationMs: number;
}

export interface ToolCoverage {
  name: string;
  /** `unanswered`: called, but no call succeeded. */
  status: "answered" | "unanswered" | "not-called";
  reason?: string;
  unlock?: string;
  /** How many calls it got. */
  calls?: number;
  /** One of those calls, a success if there was one: its arguments and its reply, each cut short. */
  example?: { asked: string; answered: string };
}

export type OfferKind = "resource" | "template" | "prompt";

/** Something other than a tool that the server lists. */
export interface OfferCoverage {
  kind: OfferKind;
  /** A resource's URI, a template's pattern or a prompt's name. */
  name: string;
  status: ToolCoverage["status"];
}

/** Which of the server's own lines the scenarios ran. All is absent where nobody asked. */
export interface LinesReport {
  lines?: { run: number; total: number };
  /** Present with `lines`. */
  code?: Omit<LineCoverage, "run" | "total">;
  /** Completes "Lines were not measured, because". */
  linesNotMeasured?: string;
}

export interface Coverage extends LinesReport {
  listed: number;
  called: number;
  answered: number;
  tools: ToolCoverage[];
  offers?: OfferCoverage[];
  /** Those of `--allow-tool` and `--deny-tool` that match no listed tool. */
  unmatchedGlobs?: string[];
  /** How many more tools `--sandbox` would call. */
  sandboxWouldCall?: number;
}

export type CapabilityStatus = "conforming" | "failing" | "dropped" | "unchecked";

export interface Conformance {
  name: string;
  capabilities: { name: string; status: CapabilityStatus }[];
  /** How many of the listed tools the contract names. */
  toolsCovered: number;
}

export interface CatalogChange {
  kind: "tool" | OfferKind;
  name: string;
  /** Into the tool or prompt, as if its schemas were written out with no `$ref` or union. Empty for the whole. */
  pointer: string;
  /** `breaking` fails. `reworded` and `undecided` warn. */
  impact: "breaking" | "compatible" | "reworded" | "undecided";
  message: string;
  before?: unknown;
  after?: unknown;
}

export interface BaselineUse {
  /** This run recorded the file. */
  updated: boolean;
  /** Another release wrote the file, so a known failure that is gone and a check that now skips only warn. */
  outdated?: boolean;
  changes: CatalogChange[];
}

/** `none`: nothing ran, or a check erred and none failed. */
export type Verdict = "pass" | "fail" | "none";

export const EXIT_CODES: Record<Verdict, number> = { pass: 0, fail: 1, none: 2 };

export interface GateReport {
  formatVersion: 1;
  verdict: Verdict;
  server: {
    name: string | null;
    version: string | null;
    command?: string[];
    url?: string;
    eras: Era[];
    revision: string;
    /** A second copy did not start beside the first, so the checks took turns. */
    singleCopy: boolean;
  };
  seed: number;
  launches: number;
  contract: Conformance | null;
  /** The questions about binaries that no binding named, as the config key `binding` would describe them. */
  inferredBinding?: Description;
  coverage: Coverage;
  baseline?: BaselineUse;
  /** What `--update-scenarios` wrote, added and removed, as sentences. */
  scenarioUpdate?: string[];
  /** The run ended early. `reason` completes "the run stopped, because", and `checks` lacks the `unfinished` ones. */
  stopped?: { reason: string; unfinished: string[] };
  checks: CheckResult[];
}

export function verdictOf(checks: Pick<CheckResult, "status">[]): Verdict {
  const has = (...statuses: Status[]): boolean => checks.some(({ status }) => statuses.includes(status));
  if (has("fail")) return "fail";
  return has("pass", "warn", "known") && !has("error") ? "pass" : "none";
}
