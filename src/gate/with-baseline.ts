import { type Baseline, CATALOG_ROW, isOfOtherRelease } from "../baseline/baseline.js";
import { readBaseline, writeBaseline } from "../baseline/file.js";
import { judge } from "../baseline/judge.js";
import { maskedAsToday } from "../baseline/masked.js";
import { withToolNames } from "../baseline/names.js";
import { type Run, recordOf } from "../baseline/record.js";
import { repeatCommand } from "../config/repeat-command.js";
import type { Resolved } from "../config/resolve.js";
import { withLock } from "../files/lock.js";
import { requireWritable } from "../files/write.js";
import type { Redact } from "../report/redact.js";
import { type BaselineUse, type CheckResult, type GateReport, verdictOf } from "../report/report.js";
import type { Target } from "../target/target.js";
import { observe } from "./observe.js";
import { portableFor } from "./portable.js";
import { baselineRowIds, tightened } from "./select.js";

/** The last step of a run. It may write the baseline, so it waits until the run has ended in good order. */
export type Conclusion = () => GateReport | Promise<GateReport>;

/** A baseline file's part in one run. */
interface HeldBaseline {
  /** The run takes its seed from the baseline, and knows which tools answered then. */
  resolved: Resolved;
  /** Holds a masked report to the baseline, or records it as the new one. */
  apply(report: GateReport, target: Target, redact: Redact): Promise<Conclusion>;
}

export function holdBaseline(path: string, given: Resolved): HeldBaseline {
  const { config, settings } = given;
  const read = (): Baseline | undefined => {
    const stored = readBaseline(path, config.updateBaseline ?? false);
    return stored && withToolNames(stored, settings.rename.tools);
  };
  if (config.updateBaseline) requireWritable(path);
  const earlier = read();
  const seed = config.seed ?? earlier?.seed ?? settings.seed;
  const answeredBefore = earlier?.answered.flatMap(({ tool, timedOut }) => (timedOut ? [] : tool)) ?? [];
  const resolved = { ...given, settings: { ...settings, seed, answeredBefore } };
  return {
    resolved,
    async apply(report, target, redact) {
      const untouched = { ...report, baseline: { updated: false, changes: [] } };
      const isUnfinished =
        report.stopped || report.checks.some(({ status }) => status === "error") || isIdle(report.checks);
      // Without a catalog every check skips, which says nothing of the server's other faults.
      if (target.probed.catalogFault || (config.updateBaseline && isUnfinished)) return () => untouched;
      const portable = portableFor(target.setup, config.updateBaseline ? undefined : JSON.stringify(earlier));
      const run = await observe(target, config, report, redact, portable);
      if (earlier && !config.updateBaseline) return () => heldTo(earlier, run, report, resolved, redact);
      const update = (): GateReport => {
        // Another shard may have written its part since this run began.
        const baseline = recordOf(run, read());
        const judged = heldTo(baseline, run, report, resolved, redact);
        if (judged.verdict === "none") return judged;
        writeBaseline(path, baseline);
        return { ...judged, baseline: { ...judged.baseline, updated: true } };
      };
      return () => withLock(path, update);
    },
  };
}

function heldTo(
  baseline: Baseline,
  run: Run,
  report: GateReport,
  resolved: Resolved,
  redact: Redact,
): GateReport & { baseline: BaselineUse } {
  const { config, settings } = resolved;
  const outdated = isOfOtherRelease(baseline, run);
  const values = Object.values({ ...settings.env, ...settings.headers, ...settings.variables });
  const { checks, rows, changes } = judge(outdated ? maskedAsToday(baseline, run, redact, values) : baseline, run);
  const use = { updated: false, ...(outdated && { outdated }) };
  // Half a run cannot show that something is stale or lost.
  if (report.stopped)
    return {
      ...report,
      verdict: verdictOf(checks) === "fail" ? "fail" : "none",
      baseline: { ...use, changes: [] },
      checks,
    };
  const shown = rows
    .filter(({ id }) => baselineRowIds(config).includes(id))
    .map((row) => redact(withRepeat(tightened(row, config.strict ?? false, false), resolved)));
  // A baseline's rows can fail a run, but cannot pass one whose own checks all skipped.
  const verdict = checks.length > 0 && verdictOf(shown) !== "fail" ? verdictOf(checks) : verdictOf(shown);
  return { ...report, verdict, baseline: { ...use, changes: redact(changes) }, checks: [...checks, ...shown] };
}

function isIdle(checks: CheckResult[]): boolean {
  return checks.length > 0 && checks.every(({ status }) => status === "skip");
}

function withRepeat(row: CheckResult, resolved: Resolved): CheckResult {
  if (row.findings.length === 0) return row;
  return { ...row, repeat: repeatCommand(resolved, row.id === CATALOG_ROW ? [row.id] : (resolved.config.only ?? [])) };
}
