import { type Control, type ControlTarget, onlyWarns } from "../../contracts/core/check.js";
import type { AnyCheck } from "../../contracts/index.js";
import type { Resolved } from "../config/resolve.js";
import { gateReport } from "../gate/gate.js";
import type { TrialResult } from "../report/controls-report.js";
import type { CheckResult } from "../report/report.js";
import type { TargetSetup } from "../target/target.js";
import { UsageError } from "../usage-error.js";
import { notApplicable, score } from "./score.js";

export interface FaultTrial {
  check: AnyCheck;
  control: Control;
  /** The check's result on the unmodified server. */
  before: CheckResult;
  target: ControlTarget;
}

/** Runs one check under one fault, on new launches. */
export async function runTrial(
  resolved: Resolved,
  setup: TargetSetup,
  { check, control, before, target }: FaultTrial,
): Promise<TrialResult> {
  if (before.status === "skip") return notApplicable(`the check skips here: ${before.reason}`);
  if (before.status === "fail") return notApplicable("the check already fails here");
  if (before.status === "error") return notApplicable(`the check errs here: ${before.reason}`);
  const firings: (string | undefined)[] = [];
  const ports = control.plant(setup.ports, (about) => void firings.push(about), target);
  try {
    const report = await gateReport(
      resolved,
      { ...setup, limits: setup.limits.forRun(), ports, known: target.server },
      [check],
    );
    if (report.stopped) return notApplicable(`the run stopped, because ${report.stopped.reason}`);
    const after = report.checks.find(({ id }) => id === check.id) as CheckResult;
    if (after.status === "skip" && report.verdict === "fail")
      return { ...notApplicable(`the fault turned another check red, and this one skipped: ${after.reason}`), report };
    return { ...score(onlyWarns(check, target.binding, target.settings), before, after, firings), report };
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return notApplicable(`under the fault there was no verdict: ${error.message}`);
  }
}
