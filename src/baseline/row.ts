import type { CheckResult, ReportedFinding } from "../report/report.js";
import { BASELINE_CLAIMS, type Baseline } from "./baseline.js";
import type { Run } from "./record.js";

export const ACCEPT = "To accept this, run with --update-baseline";

export function row(
  id: keyof typeof BASELINE_CLAIMS,
  count: number,
  unit: string,
  findings: ReportedFinding[],
  notes: string[] = [],
): CheckResult {
  const base = { id, claim: BASELINE_CLAIMS[id], compared: { count, unit }, findings, durationMs: 0 };
  const noted = notes.length > 0 ? { ...base, notes } : base;
  if (findings.length > 0)
    return { ...noted, status: findings.some(({ severity }) => severity === "fail") ? "fail" : "warn" };
  return count > 0
    ? { ...noted, status: "pass" }
    : { ...noted, status: "skip", reason: `there are no ${unit} to judge` };
}

/** For a thing that is gone since an upgrade of ours. */
export function afterUpgrade(
  baseline: Baseline,
  message: string,
): Pick<ReportedFinding, "message" | "severity" | "advice"> {
  const writer = baseline.release ? `mcp-crosscheck ${baseline.release}` : "an earlier mcp-crosscheck";
  return {
    message: `${message}. The baseline is from ${writer}, so the cause may be ours`,
    advice: ACCEPT,
    severity: "warn",
  };
}

/** Another seed makes other calls, which need not show what the recorded ones did. */
export function underSeed(
  baseline: Baseline,
  run: Run,
  message: string,
): Pick<ReportedFinding, "message" | "severity" | "advice"> {
  return baseline.seed === run.seed
    ? { message, advice: ACCEPT, severity: "fail" }
    : { message: `${message}, though the baseline was recorded with seed ${baseline.seed}`, severity: "warn" };
}
