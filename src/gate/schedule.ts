import pLimit from "p-limit";
import { whenAborted } from "../../contracts/core/time.js";
import type { AnyCheck } from "../../contracts/index.js";
import type { CheckResult } from "../report/report.js";
import type { Target } from "../target/target.js";
import { runCheck, sendAhead } from "./run-check.js";

export interface Progress {
  done: number;
  total: number;
  /** What is running now. */
  current: string;
}

/** A check mostly waits, and the pool keeps the launches down to what the cores can boot. */
const OVERLAP = 16;

/** Runs the checks by phase, and returns their results in the order given: if the run is stopped, those that it has. */
export async function runChecks(
  target: Target,
  checks: AnyCheck[],
  onProgress?: (progress: Progress) => void,
): Promise<CheckResult[]> {
  const { settings, stop, limits } = target.setup;
  const results = new Map<AnyCheck, CheckResult>();
  const running = new Set<string>();
  const tell = (current: string | undefined): void => {
    if (current && !stop?.aborted) onProgress?.({ done: results.size, total: checks.length, current });
  };
  const runOne = async (check: AnyCheck): Promise<void> => {
    if (stop?.aborted) return;
    running.add(check.id);
    tell(check.id);
    results.set(check, await runCheck(target, check));
    running.delete(check.id);
    // The one that has run longest is the one that holds the run up.
    tell([...running][0]);
  };
  const inPhase = (phase: AnyCheck["phase"]): AnyCheck[] => checks.filter((check) => check.phase === phase);
  const runAll = async (): Promise<void> => {
    await target.listenFor(checks);
    const width = settings.url || target.pool.launcher.singleCopy ? 1 : OVERLAP;
    const runEarly = async (check: AnyCheck): Promise<void> => {
      if (!check.phase) return runOne(check);
      // A running service has a single session, so whatever may end that comes last.
      if (settings.url || stop?.aborted) return;
      await (check.phase === "closing" ? runOne(check) : sendAhead(target, check));
    };
    await limits.inShares(() => pLimit(width).map(checks, runEarly));
    for (const check of inPhase("alone")) {
      await target.pool.closeIdle();
      await runOne(check);
    }
    for (const check of [...inPhase("traffic"), ...(settings.url ? inPhase("closing") : [])]) await runOne(check);
  };
  await Promise.race([runAll(), whenAborted(stop)]);
  return checks.flatMap((check) => results.get(check) ?? []);
}
