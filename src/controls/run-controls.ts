import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { whenAborted, within } from "../../contracts/core/time.js";
import { type Invocation, type Resolved, resolveGiven } from "../config/resolve.js";
import { checksOf, type RunOptions } from "../gate/gate.js";
import { runChecks } from "../gate/schedule.js";
import type { ControlResult, ControlsReport } from "../report/controls-report.js";
import type { Redact } from "../report/redact.js";
import type { CheckResult } from "../report/report.js";
import { withSetup } from "../run/setup.js";
import { withStop } from "../run/stop.js";
import { Target, type TargetSetup } from "../target/target.js";
import { UsageError } from "../usage-error.js";
import { type FaultTrial, runTrial } from "./trial.js";

export interface ControlsOptions extends RunOptions {
  /** Plant only the faults of this name, and keep the report that each causes. */
  fault?: string;
}

/** Beside the trials that keep the cores busy, this many may wait out a grace period or a timeout. */
const MOST_WAITING = 8;
const MOST_AT_WORK = 8;
/** A trial that takes longer than this many launches is taken to be waiting. */
const BOOTS_AT_WORK = 10;

/** Runs each check on the unmodified server, then again under each of its faults. */
export async function runControls(invocation: Invocation = {}, options: ControlsOptions = {}): Promise<ControlsReport> {
  return runResolvedControls(await resolveGiven(invocation), options);
}

export async function runResolvedControls(given: Resolved, options: ControlsOptions): Promise<ControlsReport> {
  const { fault, onProgress } = options;
  // A fault must turn the check itself red, with no help from flags or a baseline.
  const resolved = { ...given, config: { ...given.config, strict: false, require: [], baseline: undefined } };
  const isWanted = ({ name }: { name: string }): boolean => (fault ?? name) === name;
  const selected = await checksOf(given.config);
  const checks = selected.filter(({ controls }) => controls.some(isWanted));
  if (fault && checks.length === 0)
    throw new UsageError(`no selected check has a fault named ${fault}; "mcp-crosscheck list" shows them`);
  const unproven = fault ? [] : selected.filter((check) => !checks.includes(check)).map(unprovenResult);

  const plantAll = async (setup: TargetSetup, redact: Redact): Promise<ControlsReport> => {
    const { settings, stop } = setup;
    const { unmodified, target, inferred } = await Target.with(setup, async (first) => ({
      unmodified: await runChecks(first, checks, onProgress),
      target: { settings, binding: first.chosen.binding, server: first.probed.facts },
      inferred: first.chosen.inferred ?? {},
    }));
    const trials = (stop?.aborted ? [] : checks).flatMap((check, index) =>
      check.controls
        .filter(isWanted)
        .map((control): FaultTrial => ({ check, control, before: unmodified[index] as CheckResult, target })),
    );
    const results = new Map<FaultTrial, ControlResult>();
    const runOne = async (trial: FaultTrial): Promise<void> => {
      if (stop?.aborted) return;
      const names = { check: trial.check.id, fault: trial.control.name };
      onProgress?.({ done: results.size, total: trials.length, current: `${names.check} · ${names.fault}` });
      const { report, ...score } = await runTrial(resolved, { ...setup, inferred }, trial);
      if (!stop?.aborted) results.set(trial, { ...names, ...score, report: fault ? report : undefined });
    };
    const runsAlone = ({ check }: FaultTrial): boolean =>
      check.phase === "alone" || Boolean(settings.url) || target.server.singleCopy;
    const overlapping = trials.filter((trial) => !runsAlone(trial));
    await runOverlapping(overlapping, runOne, target.server.bootMs);
    for (const trial of trials.filter(runsAlone)) await runOne(trial);
    const controls = [...trials.flatMap((trial) => results.get(trial) ?? []), ...unproven];
    const verdicts = new Set(controls.map(({ verdict }) => verdict));
    const stopped = stop?.aborted && { reason: await whenAborted(stop) };
    const verdict = verdicts.has("survived") ? "fail" : verdicts.has("caught") && !stopped ? "pass" : "none";
    return redact({ formatVersion: 1, verdict, ...(stopped && { stopped }), seed: settings.seed, controls });
  };
  return withStop(given.config.maxSeconds, options.signal, (signal) =>
    withSetup(resolved, plantAll, { ...options, signal }),
  );
}

async function runOverlapping(
  trials: FaultTrial[],
  run: (trial: FaultTrial) => Promise<void>,
  bootMs: number,
): Promise<void> {
  const width = Math.min(availableParallelism() + 1, MOST_AT_WORK);
  const atWork = pLimit(width);
  // A fault in how a process ends costs every grace period, so those trials start first.
  const watchesAnEnding = ({ check }: FaultTrial): number =>
    Number(check.needs.includes("processes") || check.needs.includes("stdio"));
  const inOrder = trials.toSorted((one, other) => watchesAnEnding(other) - watchesAnEnding(one));
  await pLimit(width + MOST_WAITING).map(inOrder, async (trial) => {
    const { done } = await atWork(async () => {
      const done = run(trial);
      await within(BOOTS_AT_WORK * bootMs, done);
      return { done };
    });
    await done;
  });
}

function unprovenResult({ id }: { id: string }): ControlResult {
  return {
    check: id,
    fault: "",
    verdict: "unproven",
    reason: "it has no control, so nothing shows that it can fail",
  };
}
