import { existsSync, readFileSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { familyOf } from "../../contracts/core/check.js";
import { counted, firstFew } from "../../contracts/core/wording.js";
import { type Baseline, COVERAGE_ROW } from "../baseline/baseline.js";
import { withoutLost } from "../baseline/coverage-row.js";
import { baselineText, readBaseline } from "../baseline/file.js";
import { type Invocation, type Resolved, resolveConfig } from "../config/resolve.js";
import { atExit } from "../driver/at-exit.js";
import { runResolved } from "../gate/gate.js";
import { withScenarios } from "../record/file.js";
import { leftOutLines } from "../record/new-scenarios.js";
import { recordScenarios } from "../record/record.js";
import { plainText } from "../report/plain-text.js";
import { type CheckResult, EXIT_CODES, type GateReport, type ReportedFinding } from "../report/report.js";
import { answerChangesIn } from "../report/summary.js";
import { withStop } from "../run/stop.js";
import { NoSandbox, UsageError } from "../usage-error.js";
import { type Workflow, workflowFor } from "../workflow/workflow.js";
import { presentReport } from "./gate-command.js";
import { measureLines, withLines } from "./measure-lines.js";
import { say, showNotes, showProgress, showStatus } from "./output.js";
import { dateLines, whyNothingRecorded, withSandboxChoice } from "./recording-advice.js";
import { requireOutputs } from "./require-outputs.js";
import { stopSignal } from "./signals.js";
import { STARTER } from "./starter.js";
import { withBinding } from "./starter-binding.js";
import { StarterFiles } from "./starter-files.js";
import { type Plan, planStarter } from "./starter-plan.js";
import { closingLines, recordInCiLines } from "./starter-summary.js";

/** The rest of `--max-seconds` is for running the gate twice. */
const RECORDING_SHARE = 0.5;
const MOST_ATTEMPTS = 3;
const RECORD_IN_CI = "Or add --record-in-ci, for a workflow that records in the sandbox on GitHub's runner.";

/** What the steps of one `init` share. */
interface Init {
  plan: Plan;
  files: StarterFiles;
  /** Reads the config that was written, as the user's next run will. */
  resolveWritten(): Promise<Resolved>;
  stop: AbortSignal;
  /** Lines that say what the recording lacks, and why. */
  leftOut: string[];
}

export interface InitChoices {
  record: boolean;
  recordInCi?: boolean;
}

export async function initCommand(invocation: Invocation, choices: InitChoices): Promise<number> {
  const { json, html, lcov, verbose, maxSeconds } = invocation;
  const plan = await planStarter(invocation, choices.record, !choices.recordInCi);
  const files = new StarterFiles();
  if (plan.completed) files.adopt(STARTER.config);
  else files.reserve(STARTER.config);
  for (const path of [plan.recordingPath, plan.config.baseline]) if (path) files.reserve(path);

  const environment = { ...process.env, ...plan.secrets };
  // The flag is the limit on all of init, so it outranks the config's limit on one run.
  const planned = await resolveConfig(
    { ...plan.config, ...(maxSeconds && { maxSeconds }) },
    { isRecording: true, environment },
  );
  requireOutputs({ ...planned, invocation: { config: STARTER.config } }, { json, html, lcov });
  showNotes(planned.notes);
  const workflow = workflowFor({
    settings: planned.settings,
    project: process.cwd(),
    configFile: STARTER.config,
    filesToRecord: choices.recordInCi ? filesToRecordInCi(plan, planned) : undefined,
  });
  files.reserve(workflow.path);
  if (choices.recordInCi) return leaveRecordingToCi(plan, workflow, files);
  const resolveWritten = (): Promise<Resolved> =>
    resolveConfig({ config: STARTER.config, json, html, lcov, verbose }, { environment });

  // Half a set of files would only make the next try stop.
  let isKept = false;
  let stop: AbortSignal | undefined;
  atExit(() => {
    if (isKept) return;
    if (stop?.aborted && plan.recordingPath) {
      files.keep(plan.recordingPath);
      showNotes([howToReuse(plan.recordingPath)]);
    }
    files.undo();
  });
  const writeAndRun = async (timeLimit: AbortSignal): Promise<number> => {
    const recording: Init = { plan, files, resolveWritten, stop: timeLimit, leftOut: [] };
    if (plan.recordingPath) await record(recording, planned, plan.recordingPath, maxSeconds);
    stop = AbortSignal.any([timeLimit, stopSignal()]);
    const init = { ...recording, stop };
    files.write(STARTER.config, plan.configText);
    files.write(workflow.path, workflow.text);
    const { report: judged, isGreen } = await makeGreen(init);
    // A recording takes long to make, and the time limit or a Ctrl-C says nothing against it.
    isKept = isGreen || (stop.aborted && plan.recordingPath !== undefined);
    showStatus("");
    const resolved = await resolveWritten();
    const report = judged && isGreen ? withLines(judged, await measureLines(resolved, maxSeconds, stop)) : judged;
    if (report) presentReport(report, resolved, { knownInFull: true });
    if (!isKept) throw notGreen(report, init);
    const stopped = isGreen ? undefined : String(stop.reason);
    const lines = closingLines({
      plan,
      workflow,
      resolved,
      report,
      written: files.written,
      leftOut: init.leftOut,
      stopped,
    });
    say(`\n${lines.map(plainText).join("\n")}\n`, [json, html, lcov].includes("-"));
    return isGreen ? EXIT_CODES.pass : EXIT_CODES.none;
  };
  try {
    return await withStop(maxSeconds, undefined, writeAndRun, process.uptime());
  } catch (error) {
    throw withSandboxChoice(error, planned, error instanceof NoSandbox ? [RECORD_IN_CI] : []);
  } finally {
    showStatus("");
  }
}

function filesToRecordInCi({ recordingPath, config }: Plan, { settings }: Resolved): string[] {
  if (!recordingPath || !settings.sandbox)
    throw new UsageError(
      "--record-in-ci makes a new recording in the sandbox, so leave out --no-record, --no-sandbox and scenarios that exist",
    );
  return [recordingPath, config.baseline];
}

/** For a machine that can have no sandbox. The server is never started here. */
function leaveRecordingToCi(plan: Plan, workflow: Workflow, files: StarterFiles): number {
  files.write(STARTER.config, plan.configText);
  files.write(workflow.path, workflow.text);
  const lines = recordInCiLines(plan, workflow, files.written);
  say(`${lines.map(plainText).join("\n")}\n`, false);
  return EXIT_CODES.pass;
}

async function record(
  { files, stop, leftOut }: Init,
  planned: Resolved,
  path: string,
  maxSeconds?: number,
): Promise<void> {
  const seconds = maxSeconds && (maxSeconds - process.uptime()) * RECORDING_SHARE;
  files.makeFolder(dirname(path));
  const { result: recording, text } = await writtenAside(path, (aside) =>
    recordScenarios(planned, aside, { seconds, onProgress: showStatus, signal: stop }),
  );
  if (text === undefined) throw nothingRecorded(await whyNothingRecorded(planned, recording, stop));
  files.write(path, text);
  leftOut.push(...leftOutLines(recording.leftOut), ...dateLines(recording, path));
  if (recording.stopped)
    leftOut.push("  The recording used up its half of --max-seconds. Run record --fresh for a full one.");
}

function nothingRecorded(why: string[]): UsageError {
  return new UsageError(
    "no real answer could be recorded, so nothing was written",
    [],
    [...why, "For a gate on the protocol and the catalog alone, add --no-record."],
  );
}

/** Has `write` use a file beside `path`, so that it cannot replace one that appears there meanwhile. */
async function writtenAside<Result>(
  path: string,
  write: (aside: string) => Promise<Result>,
): Promise<{ result: Result; text?: string }> {
  const aside = resolve(join(dirname(path), `.mcp-crosscheck-${process.pid}.json`));
  const remove = (): void => rmSync(aside, { force: true });
  const withdraw = atExit(remove, { folder: aside });
  try {
    const result = await write(aside);
    return { result, text: existsSync(aside) ? readFileSync(aside, "utf8") : undefined };
  } finally {
    remove();
    withdraw();
  }
}

/**
 * Records the baseline, and then runs the gate as the user will. The report is of the run that the baseline records, or
 * of the one that was red. There is none if time ran out before the server had started.
 */
async function makeGreen(init: Init): Promise<{ report?: GateReport; isGreen: boolean }> {
  const { plan, files, resolveWritten, stop } = init;
  const run = (resolved: Resolved): Promise<GateReport | undefined> =>
    runResolved(resolved, { onProgress: showProgress, signal: stop, endsIfInferred: !resolved.config.binding }).catch(
      (error) => {
        if (stop.aborted) return undefined;
        throw error;
      },
    );
  for (let attempt = 1; ; attempt++) {
    const resolved = await resolveWritten();
    const { result: first, text } = await writtenAside(plan.config.baseline, (baseline) =>
      run({ ...resolved, config: { ...resolved.config, baseline, updateBaseline: true } }),
    );
    if (first?.inferredBinding && !resolved.config.binding && !stop.aborted) {
      // The baseline must be that of the written binding, which is judged more strictly.
      const bound = withBinding(plan, first.inferredBinding);
      files.write(STARTER.config, bound.text);
      init.leftOut.push(...bound.lines);
      return makeGreen(init);
    }
    if (text !== undefined) files.write(plan.config.baseline, text);
    let last = first?.verdict === "pass" && text !== undefined ? await run(resolved) : first;
    const forgotten = last && last !== first ? forgetChanceCoverage(init, last) : undefined;
    if (forgotten) last = await run(resolved);
    if (forgotten && last?.verdict === "pass") init.leftOut.push(forgotten);
    if (last !== first && last?.verdict === "pass") return { report: first, isGreen: true };
    // The failures in the baseline must be shown, whether or not the second run got to them.
    if (first && last?.verdict !== "fail" && stop.aborted)
      return { report: { ...first, verdict: "none", stopped: last?.stopped }, isGreen: false };
    if (last?.verdict !== "fail") return { report: last, isGreen: false };
    const hasPassedBefore = attempt > 1 || last !== first;
    if (attempt === MOST_ATTEMPTS || !prepareRetry(init, resolved, last, hasPassedBefore))
      return { report: last, isGreen: false };
  }
}

/** Takes out of the baseline what only the first of two runs covered, and says so. Undefined if more is red. */
function forgetChanceCoverage({ plan, files }: Init, { checks }: GateReport): string | undefined {
  const [failed, ...others] = checks.filter(({ status }) => status === "fail");
  if (failed?.id !== COVERAGE_ROW || others.length > 0) return undefined;
  const path = plan.config.baseline;
  files.write(path, baselineText(withoutLost(readBaseline(path, false) as Baseline, checks)));
  const subjects = failed.findings.map(({ subject }) => subject);
  return `  The baseline does not require ${firstFew(subjects, 4)}, which only one of two runs covered.`;
}

/** Takes out the scenarios that failed on the very server they were recorded from. False if more than luck is wrong. */
function prepareRetry(init: Init, { settings }: Resolved, report: GateReport, hasPassedBefore: boolean): boolean {
  const path = init.plan.recordingPath;
  const recorded = settings.scenarios.filter(({ file }) => path && file === resolve(path));
  const failing = ({ findings }: CheckResult): ReportedFinding[] =>
    findings.filter(({ severity }) => severity === "fail");
  const failures = report.checks
    .filter(({ id }) => familyOf(id) === "scenario")
    .flatMap(failing)
    .filter(({ subject }) => recorded.some(({ name }) => name === subject));
  const [first] = failures;
  if (!path || !first) return report.checks.flatMap(failing).every(({ intermittent }) => intermittent);

  // A tool that answers differently only now and then would fail its other scenarios on another day.
  const erratic = hasPassedBefore ? answerChangesIn(report).map(({ tool }) => tool) : [];
  const names = recorded
    .filter(({ name, about = "" }) => erratic.includes(about) || failures.some(({ subject }) => subject === name))
    .map(({ name }) => name);
  const why = `"${first.subject}" failed when the gate replayed it: ${first.message}`;
  if (names.length === recorded.length) throw nothingRecorded([`The answers do not repeat. ${why}`]);
  init.files.write(path, withScenarios(readFileSync(path, "utf8"), new Map(names.map((name) => [name, undefined]))));
  init.leftOut.push(`  Left out ${counted(names.length, "scenario")} whose answers do not repeat. ${why}`);
  return true;
}

function howToReuse(recording: string): string {
  return `To use the recording again, give init --scenarios ${recording}`;
}

/** Keeps a recording that is not what failed, since it takes long to make. */
function notGreen(report: GateReport | undefined, { plan, files, stop }: Init): UsageError {
  const failed = report?.checks.filter(({ status }) => status === "fail").map(({ id }) => id) ?? [];
  if (failed.length > 0) {
    const kept = failed.some((id) => familyOf(id) === "scenario") ? undefined : plan.recordingPath;
    if (kept) files.keep(kept);
    return new UsageError(
      `the new gate is red in ${firstFew(failed, 4)}, so nothing ${kept ? "but the recording " : ""}was written`,
      [],
      [
        "Mend what is shown above. If a check fails only now and then, leave it out with --skip.",
        ...(kept ? [howToReuse(kept)] : []),
      ],
    );
  }
  const why = stop.aborted ? `the run stopped, because ${stop.reason}` : "the gate gave no verdict";
  return new UsageError(`${why}, so nothing was written`);
}
