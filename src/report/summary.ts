import type { ToolChanges } from "../../contracts/core/answer-changes.js";
import { familyOf } from "../../contracts/core/check.js";
import { excerpt } from "../../contracts/core/json.js";
import { groupBy } from "../../contracts/core/lists.js";
import { figure } from "../../contracts/core/wording.js";
import type { CheckResult, GateReport, ReportedFinding, Status } from "./report.js";

const COUNTED: [Status, string][] = [
  ["pass", "passed"],
  ["fail", "failed"],
  ["warn", "warned"],
  ["known", "known"],
  ["error", "erred"],
  ["skip", "skipped"],
];
const REASONS_SHOWN = 12;

export function counts(checks: CheckResult[]): string {
  return COUNTED.flatMap(([status, word]) => {
    const count = checks.filter((check) => check.status === status).length;
    return count > 0 || status === "pass" || status === "fail" ? [`${count} ${word}`] : [];
  }).join(", ");
}

/** In the order of `statuses`. */
export function withStatus(checks: CheckResult[], ...statuses: Status[]): CheckResult[] {
  return statuses.flatMap((wanted) => checks.filter(({ status }) => status === wanted));
}

export function gravestFirst(findings: ReportedFinding[]): ReportedFinding[] {
  return ["fail", "warn", "known"].flatMap((wanted) => findings.filter(({ severity }) => severity === wanted));
}

/** The same advice is given once, after the last finding that it is for. */
export function withAdviceOnce(findings: ReportedFinding[]): ReportedFinding[] {
  const lastWith = new Map(findings.map((finding) => [finding.advice, finding]));
  return findings.map((finding) =>
    lastWith.get(finding.advice) === finding ? finding : { ...finding, advice: undefined },
  );
}

export function serverTitle({ server, seed }: GateReport): string {
  const name = [server.name ?? "unnamed server", server.version].filter(Boolean).join(" ");
  return `${name} · ${server.revision} · ${server.eras.join(" and ")} · seed ${seed}`;
}

/** Why a check did not pass, in one line. */
export function gist({ findings, reason = "" }: CheckResult): string {
  const [first, ...rest] = gravestFirst(findings);
  return first ? `${first.subject}: ${first.message}${rest.length > 0 ? ` (and ${rest.length} more)` : ""}` : reason;
}

/** Notes, and the parts of a check that were left out. */
export function asideLines({ notes = [], skipped = [] }: CheckResult): string[] {
  const leftOut = [...groupBy(skipped, ({ reason }) => reason)].map(([reason, parts]) => {
    const subjects = excerpt([...new Set(parts.map(({ subject }) => subject))].join(", "), 100);
    return `left out ${subjects}: ${reason}`;
  });
  return [...notes, ...leftOut.slice(0, REASONS_SHOWN)];
}

export function answerChangesIn({ checks }: Pick<GateReport, "checks">): ToolChanges[] {
  return checks.flatMap(({ answerChanges = [] }) => answerChanges);
}

export function comparedText({ compared }: CheckResult): string {
  return compared?.count ? `${compared.unit}: ${figure(compared.count)}` : "";
}

export function byFamily(checks: CheckResult[]): Map<string, CheckResult[]> {
  return groupBy(checks, ({ id }) => familyOf(id));
}

/** What must not be missed by someone who reads only the verdict's line. */
export function caveat({ stopped, verdict, coverage }: GateReport): string | undefined {
  if (stopped) return `the run stopped, because ${stopped.reason}`;
  const isShallow = verdict === "pass" && coverage.listed > 0 && coverage.answered === 0;
  return isShallow ? "no tool answered, so what the tools do was not judged" : undefined;
}

export const VERDICT_WORDS = { pass: "PASS", fail: "FAIL", none: "NO VERDICT" } as const;
