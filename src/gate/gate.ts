import { at, excerpt } from "../../contracts/core/json.js";
import { META } from "../../contracts/core/session.js";
import { whenAborted } from "../../contracts/core/time.js";
import type { AnyCheck } from "../../contracts/index.js";
import type { Config } from "../config/config.js";
import { repeatCommand } from "../config/repeat-command.js";
import { type Invocation, type Resolved, resolveGiven } from "../config/resolve.js";
import type { Redact } from "../report/redact.js";
import { type CheckResult, type GateReport, verdictOf } from "../report/report.js";
import { type SetupOptions, withSetup } from "../run/setup.js";
import { withStop } from "../run/stop.js";
import { Target, type TargetSetup } from "../target/target.js";
import { UsageError } from "../usage-error.js";
import { conformanceOf } from "./conformance.js";
import { coverageOf, listenForCoverage, withNoToolAnswered } from "./coverage.js";
import { inferBinding, needsInference } from "./infer-binding.js";
import { offersOf } from "./offers.js";
import { CATALOG_READER } from "./run-check.js";
import { type Progress, runChecks } from "./schedule.js";
import { checkMatcher, isRequired, selectChecks, tightened } from "./select.js";
import type { Conclusion } from "./with-baseline.js";

const CONTRACT_TOOLS = "catalog.contract-tools";
const TRACE_LINE_LENGTH = 2000;

export interface RunOptions extends SetupOptions {
  onProgress?(progress: Progress): void;
}

interface InitOptions extends RunOptions {
  /** Runs no check if a binding can be inferred, for a caller that will write it down and run again. */
  endsIfInferred?: boolean;
}

/** The checks take as long to import as a small server to start, so a run does both at once. */
async function builtInChecks(): Promise<AnyCheck[]> {
  return (await import("../../suites/index.js")).CHECKS;
}

export async function checksOf(config: Config): Promise<AnyCheck[]> {
  const all = [
    ...(await builtInChecks()),
    ...(config.checks ?? []).map((check) => ({ controls: [], ...check }) as AnyCheck),
  ];
  const twice = all.find(({ id }, index) => all.findIndex((first) => first.id === id) < index);
  if (twice) throw new UsageError(`two checks have the id ${twice.id}`);
  return selectChecks(all, config);
}

/** Runs the gate and returns its report. It prints nothing, and throws a `UsageError` where there is no verdict. */
export async function runGate(invocation: Invocation = {}, options: RunOptions = {}): Promise<GateReport> {
  return runResolved(await resolveGiven(invocation), options);
}

export function runResolved(given: Resolved, options: InitOptions): Promise<GateReport> {
  const run = given.config.updateScenarios ? updateAndJudge : judgeResolved;
  return withStop(given.config.maxSeconds, options.signal, (signal) => run(given, { ...options, signal }));
}

async function updateAndJudge(given: Resolved, options: RunOptions): Promise<GateReport> {
  const { updateScenarios } = await import("../record/update.js");
  const { resolved, accepted, notes } = await updateScenarios(given, options);
  // The scenarios' own check carries the summary, and shows that the update holds.
  const only = given.config.only && [...new Set([...given.config.only, "scenario"])];
  const report = await judgeResolved({ ...resolved, config: { ...resolved.config, only } }, options);
  const withAccepted = (check: CheckResult): CheckResult =>
    check.id === "scenario.answers"
      ? { ...check, answerChanges: [...accepted, ...(check.answerChanges ?? [])] }
      : check;
  return { ...report, scenarioUpdate: notes, checks: report.checks.map(withAccepted) };
}

async function judgeResolved(given: Resolved, options: InitOptions): Promise<GateReport> {
  const { baseline: path } = given.config;
  const baseline = path ? (await import("./with-baseline.js")).holdBaseline(path, given) : undefined;
  const resolved = baseline?.resolved ?? given;
  let selected: AnyCheck[] = [];
  const loadChecks = async (): Promise<void> => {
    selected = await checksOf(given.config);
    // A module that does not load fails again, in the check that needs it.
    for (const check of selected) check.preload?.().catch(() => {});
  };
  const judge = async (target: Target, redact: Redact): Promise<Conclusion> => {
    const report = redact(await reportOf(resolved, target, selected, options));
    return baseline ? baseline.apply(report, target, redact) : () => report;
  };
  const conclude = await withSetup(
    resolved,
    (setup, redact) => Target.with(setup, (target) => judge(target, redact), loadChecks),
    options,
  );
  return conclude();
}

/** The report before masking, and without a baseline. */
export function gateReport(resolved: Resolved, setup: TargetSetup, selected: AnyCheck[]): Promise<GateReport> {
  return Target.with(setup, (target) => reportOf(resolved, target, selected, {}));
}

async function reportOf(
  resolved: Resolved,
  target: Target,
  selected: AnyCheck[],
  options: InitOptions,
): Promise<GateReport> {
  const { config, settings } = resolved;
  target.setup.limits.shareAmong(await builtInChecks());
  const wanted = indispensable(target, checkMatcher(config.skip ?? []));
  const checks = [...new Set([...(await builtInChecks()).filter(({ id }) => id === wanted), ...selected])];
  const required = new Set(checks.filter((check) => isRequired(check, config)).map(({ id }) => id));
  listenForCoverage(target);
  if (options.endsIfInferred && checks.some((check) => needsInference(check, target)))
    await Promise.race([inferBinding(target), whenAborted(target.setup.stop)]);
  const isOver = options.endsIfInferred && target.chosen.inferred !== undefined;
  const results = (await runChecks(target, isOver ? [] : checks, options.onProgress))
    .map((result) => withNoToolAnswered(result, target))
    .map((result) => tightened(result, config.strict ?? false, required.has(result.id)))
    .map((result) => withRepeat(result, resolved));
  const unfinished = checks.map(({ id }) => id).filter((id) => !results.some((result) => result.id === id));
  const stopped = unfinished.length > 0 &&
    target.setup.stop?.aborted && { reason: await whenAborted(target.setup.stop), unfinished };
  const verdict = verdictOf(results);
  return {
    formatVersion: 1,
    verdict: stopped && verdict === "pass" ? "none" : verdict,
    ...(stopped && { stopped }),
    server: describeServer(target),
    seed: settings.seed,
    launches: target.pool.launcher.launches,
    contract: conformanceOf(target, checks, results),
    inferredBinding: target.chosen.inferred,
    coverage: { ...coverageOf(target, results, config), offers: offersOf(target, results) },
    checks: results,
  };
}

/** The check that must run whatever `--only` says, because others would only skip for the fault that it reports. */
function indispensable({ probed, chosen, setup }: Target, isSkipped: (id: string) => boolean): string | undefined {
  if (probed.catalogFault || (probed.isPartial && !isSkipped(CATALOG_READER))) return CATALOG_READER;
  const lacksTools = Object.values(chosen.absentTools).flat().length > 0;
  return setup.settings.contract && lacksTools && !isSkipped(CONTRACT_TOOLS) ? CONTRACT_TOOLS : undefined;
}

function withRepeat(result: CheckResult, resolved: Resolved): CheckResult {
  if (result.status === "pass" || result.status === "skip") return result;
  const ids = new Set([result.id, ...result.findings.flatMap(({ shownBy }) => shownBy ?? [])]);
  const trace = result.trace?.map(({ direction, line }) => ({ direction, line: excerpt(line, TRACE_LINE_LENGTH) }));
  return { ...result, trace, repeat: repeatCommand(resolved, [...ids]) };
}

function describeServer({ probed: { facts }, setup: { settings } }: Target): GateReport["server"] {
  const info = facts.greeting.serverInfo ?? at(facts.greeting, "_meta", META.serverInfo);
  const text = (key: string): string | null => (at(info, key) === undefined ? null : excerpt(at(info, key)));
  const { command, url = settings.launchedUrl } = settings;
  const { eras, revision, singleCopy } = facts;
  return { name: text("name"), version: text("version"), command, url, eras, revision, singleCopy };
}
