import { existsSync, readFileSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { familyOf } from "../../contracts/core/check.js";
import { requestsIn } from "../../contracts/core/scenario.js";
import { counted, firstFew } from "../../contracts/core/wording.js";
import { isLoopback } from "../../engine/guess/setting.js";
import { type Invocation, type Resolved, resolveConfig } from "../config/resolve.js";
import { atExit } from "../driver/at-exit.js";
import { runResolved } from "../gate/gate.js";
import { withStop } from "../gate/stop.js";
import { withScenarios } from "../record/file.js";
import { recordScenarios } from "../record/record.js";
import { plainText } from "../report/plain-text.js";
import { EXIT_CODES, type GateReport, type ReportedFinding } from "../report/report.js";
import { UsageError } from "../usage-error.js";
import { presentReport } from "./gate-command.js";
import { say, showNotes, showProgress, showStatus } from "./output.js";
import { leftOutLines } from "./record-command.js";
import { whyNothingRecorded, withSandboxChoice } from "./recording-advice.js";
import { requireOutputs } from "./require-outputs.js";
import { STARTER, withoutSecrets } from "./starter.js";
import { StarterFiles } from "./starter-files.js";
import { type Plan, planStarter } from "./starter-plan.js";
import { secretFor, type WorkflowNeeds, workflow } from "./starter-workflow.js";

/** The rest of `--max-seconds` is for running the gate twice. */
const RECORDING_SHARE = 0.5;
const MOST_ATTEMPTS = 3;
const GATE_COMMAND = `npx mcp-crosscheck --config ${STARTER.config}`;

/** What the steps of one `init` share. */
interface Init {
  plan: Plan;
  files: StarterFiles;
  /** Reads the config that was written, as the user's next run will. */
  resolveWritten(): Promise<Resolved>;
  stop: AbortSignal;
  /** What the user should know at the end. */
  lines: string[];
}

export async function initCommand(invocation: Invocation, records: boolean): Promise<number> {
  const { json, verbose, maxSeconds } = invocation;
  const plan = await planStarter(invocation, records);
  const files = new StarterFiles();
  if (plan.completed) files.adopt(STARTER.config);
  else files.reserve(STARTER.config);
  for (const path of [plan.recordingPath, plan.config.baseline, STARTER.workflow]) if (path) files.reserve(path);

  const environment = { ...process.env, ...plan.secrets };
  const recordingSeconds = maxSeconds && maxSeconds * RECORDING_SHARE;
  const planned = await resolveConfig(
    { ...plan.config, maxSeconds: recordingSeconds ?? plan.config.maxSeconds },
    { isRecording: true, environment },
  );
  requireOutputs({ ...planned, invocation: { config: STARTER.config } }, { json });
  showNotes(planned.notes);
  const resolveWritten = (): Promise<Resolved> =>
    resolveConfig({ config: STARTER.config, json, verbose }, { environment });

  // Half a set of files would only make the next try stop.
  let isKept = false;
  atExit(() => isKept || files.undo());
  try {
    return await withStop(maxSeconds, undefined, async (stop) => {
      const init: Init = { plan, files, resolveWritten, stop, lines: [] };
      if (plan.recordingPath) await record(init, planned, plan.recordingPath);
      files.write(STARTER.config, plan.configText);
      files.write(STARTER.workflow, workflow(workflowNeeds(planned)));
      const { report, isGreen } = await makeGreen(init);
      // A recording takes long to make, and the time limit says nothing against it.
      isKept = isGreen || (stop.aborted && plan.recordingPath !== undefined);
      showStatus("");
      const resolved = await resolveWritten();
      if (report) presentReport(report, resolved, { knownInFull: true });
      if (!isKept) return reportFailure(report, stop);
      const lines = [
        ...worthLines(init, resolved, report),
        ...outcomeLines(init, report, isGreen),
        ...toDo(plan, planned),
      ];
      say(`\n${lines.map(plainText).join("\n")}\n`, json === "-");
      return isGreen ? EXIT_CODES.pass : EXIT_CODES.none;
    });
  } catch (error) {
    throw withSandboxChoice(error, planned);
  } finally {
    showStatus("");
  }
}

async function record({ files, stop, lines }: Init, planned: Resolved, path: string): Promise<void> {
  files.makeFolder(dirname(path));
  const { result: recording, text } = await writtenAside(path, (aside) =>
    recordScenarios(planned, aside, { onProgress: showStatus, signal: stop }),
  );
  if (text === undefined) throw nothingRecorded(await whyNothingRecorded(planned, recording, stop));
  files.write(path, text);
  lines.push(...leftOutLines(recording));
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
    runResolved(resolved, { onProgress: showProgress, signal: stop }).catch((error) => {
      if (stop.aborted) return undefined;
      throw error;
    });
  for (let attempt = 1; ; attempt++) {
    const resolved = await resolveWritten();
    const { result: first, text } = await writtenAside(plan.config.baseline, (baseline) =>
      run({ ...resolved, config: { ...resolved.config, baseline, updateBaseline: true } }),
    );
    if (text !== undefined) files.write(plan.config.baseline, text);
    const last = first?.verdict === "pass" && text !== undefined ? await run(resolved) : first;
    if (last !== first && last?.verdict === "pass") return { report: first, isGreen: true };
    if (last?.verdict !== "fail") return { report: last, isGreen: false };
    if (attempt === MOST_ATTEMPTS || !prepareRetry(init, resolved, last)) return { report: last, isGreen: false };
  }
}

/** Takes out the scenarios that failed on the very server they were recorded from. False if more than luck is wrong. */
function prepareRetry({ plan, files, lines }: Init, { settings }: Resolved, { checks }: GateReport): boolean {
  const path = plan.recordingPath;
  const recorded = settings.scenarios.filter(({ file }) => path && file === resolve(path)).map(({ name }) => name);
  const failures = checks.flatMap(({ id, findings }) =>
    findings.filter(({ severity }) => severity === "fail").map((finding) => ({ id, ...finding })),
  );
  const isOfRecording = ({ id, subject }: ReportedFinding & { id: string }): boolean =>
    familyOf(id) === "scenario" && recorded.includes(subject);
  const unsteady = [...new Set(failures.filter(isOfRecording).map(({ subject }) => subject))];
  if (!path || unsteady.length === 0) return failures.every(({ intermittent }) => intermittent);
  const why = failures.find(isOfRecording)?.message;
  if (unsteady.length === recorded.length)
    throw nothingRecorded([`Every scenario failed when the gate replayed it, as in: ${why}`]);
  files.write(path, withScenarios(readFileSync(path, "utf8"), new Map(unsteady.map((name) => [name, undefined]))));
  lines.push(`  Left out ${firstFew(unsteady, 4)}, which failed when the gate replayed it: ${why}`);
  return true;
}

function reportFailure(report: GateReport | undefined, stop: AbortSignal): never {
  const failed = report?.checks.filter(({ status }) => status === "fail").map(({ id }) => id) ?? [];
  if (failed.length > 0)
    throw new UsageError(
      `the new gate is red in ${firstFew(failed, 4)}, so nothing was written`,
      [],
      ["Mend what is shown above. If a check fails only now and then, leave it out with --skip."],
    );
  const why = stop.aborted ? `the run stopped, because ${stop.reason}` : "the gate gave no verdict";
  throw new UsageError(`${why}, so nothing was written`);
}

/** What a pass of this gate will be worth. */
function worthLines({ plan, lines }: Init, { settings }: Resolved, report?: GateReport): string[] {
  const steps = settings.scenarios.flatMap((scenario) => scenario.steps.flatMap(requestsIn));
  const tools = new Set(steps.flatMap(({ call, refused }) => (call && !refused ? [call] : [])));
  const covered = report ? `${tools.size} of ${counted(report.coverage.listed, "tool")}` : counted(tools.size, "tool");
  const answers = plan.recordingPath
    ? `Recorded ${counted(steps.length, "step")}, which call ${covered}.`
    : steps.length > 0
      ? `Your scenarios call ${covered}. "mcp-crosscheck record" would add more.`
      : "No answers were recorded, so a changed one will go unnoticed.";
  const isReplayed = !report || report.stopped || report.checks.some(({ id }) => familyOf(id) === "scenario");
  return [
    settings.sandbox
      ? "The server ran in the sandbox, so every tool could be called, and nothing that it wrote was kept."
      : "The server ran on your real files and network. Read the files for private data before you commit them.",
    answers,
    ...lines,
    ...(steps.length > 0 && !isReplayed
      ? ['The gate will not replay them, since "only" or "skip" leaves out "scenario".']
      : []),
  ];
}

function outcomeLines({ plan, files, stop }: Init, report: GateReport | undefined, isGreen: boolean): string[] {
  const wrote = `Wrote ${files.written.join(", ")}.`;
  if (!isGreen) {
    const update = files.written.includes(plan.config.baseline) ? "" : " --update-baseline";
    return [
      `${wrote} The gate has not passed yet: the run stopped, because ${stop.reason}.`,
      `To finish, run: ${GATE_COMMAND}${update}`,
    ];
  }
  const known = report?.checks.flatMap(({ findings }) => findings.filter(({ severity }) => severity === "known")) ?? [];
  return [
    ...(known.length > 0
      ? [`The baseline excuses ${counted(known.length, "failure")} of the server, marked ~ above. A new one will fail.`]
      : []),
    `${wrote} Commit them.`,
    `The gate passed a second run with these files. To run it: ${GATE_COMMAND}`,
  ];
}

function workflowNeeds({ settings }: Resolved): WorkflowNeeds {
  return {
    variables: Object.keys(settings.variables ?? {})
      .filter((name) => /^\w+$/.test(name))
      .sort(),
    sandbox: Boolean(settings.sandbox),
    program: settings.command?.[0],
    localUrl: isLoopback(URL.parse(settings.url ?? "")?.hostname ?? "") ? settings.url : undefined,
    has: existsSync,
  };
}

/** What is left for the user to do. */
function toDo({ secrets, completed }: Plan, planned: Resolved): string[] {
  const { variables, localUrl } = workflowNeeds(planned);
  const unset = Object.keys(secrets).filter((name) => process.env[name] !== secrets[name]);
  const typed = Object.keys(withoutSecrets(completed ?? {}).secrets);
  const named = variables.map((name) => (secretFor(name) === name ? name : `${secretFor(name)} (for ${name})`));
  return [
    unset.length > 0 && `The config holds no secret, so set these variables before you run it: ${unset.join(", ")}`,
    typed.length > 0 &&
      `Your config may hold a secret (${typed.join(", ")}). If so, write \${env:NAME} in its place before you commit it.`,
    named.length > 0 &&
      `The config reads variables, which the workflow takes from these repository secrets: ${named.join(", ")}`,
    localUrl && 'The workflow starts your server with "npm start". Change that step if it starts in another way.',
    existsSync("node_modules/mcp-crosscheck")
      ? "The workflow installs mcp-crosscheck as you did, so commit package.json, package-lock.json and any tarball too."
      : "The workflow needs mcp-crosscheck among this folder's devDependencies.",
  ].filter((line) => typeof line === "string");
}
