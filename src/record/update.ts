import { relative } from "node:path";
import { isBreakage, type ToolChanges } from "../../contracts/core/answer-changes.js";
import type { Context } from "../../contracts/core/context.js";
import { groupBy, sum } from "../../contracts/core/lists.js";
import { type Scenario, scenariosIn } from "../../contracts/core/scenario.js";
import { counted, firstFew } from "../../contracts/core/wording.js";
import { operationsOf } from "../../engine/explore/operations.js";
import { placeOf } from "../../engine/learn/expectations.js";
import { subjectOf, summariseChanges } from "../../engine/play/changes.js";
import { describeFailure, type Failure, runScenarios, type ScenarioRun } from "../../engine/play/run-scenarios.js";
import { readTextFile } from "../config/json-file.js";
import type { Resolved } from "../config/resolve.js";
import { loadScenarios, readScenarioFile } from "../config/scenarios.js";
import { requireWritable, writeWhole } from "../files/write.js";
import { summaryLines } from "../report/change-lines.js";
import type { Redact } from "../report/redact.js";
import type { SetupOptions } from "../run/setup.js";
import { withServer } from "../run/with-server.js";
import { UsageError } from "../usage-error.js";
import { whyOutdated, withAcceptedSteps } from "./accept.js";
import { candidateOf, type LeftOut, type NumberedStep } from "./candidate.js";
import { chosenTools } from "./chosen-tools.js";
import { withScenarios } from "./file.js";
import { learnScenarios, showsItsSubject } from "./learn-scenarios.js";
import { leftOutLines, missingSubjects, newScenarios, partsLeftOut, stepsLeftOut } from "./new-scenarios.js";
import { DOES_NOT_REPEAT } from "./passes.js";

export interface Update {
  /** The run with the new scenarios. */
  resolved: Resolved;
  accepted: ToolChanges[];
  /** What was written, added and removed. */
  notes: string[];
}

/** What an update does to the files. A scenario that is set to undefined goes. */
interface Edits {
  changed: Map<string, Scenario | undefined>;
  added: Scenario[];
}

/** What the parts of one update share. */
interface Updating {
  context: Context;
  redact: Redact;
  /** The file that new scenarios go to. */
  path: string;
  /** Whether `--tool` names this. Undefined without that flag. */
  isChosen?(subject: string): boolean;
  notes: string[];
}

/** Takes today's answers into the steps that differ, and records the tools that are in no scenario. */
export async function updateScenarios(given: Resolved, options: SetupOptions = {}): Promise<Update> {
  const { config, settings } = given;
  const recorded = settings.scenarios.filter((scenario) => scenario.recorded);
  const path = recorded[0]?.file;
  if (path === undefined)
    throw new UsageError('--update-scenarios changes only what "record" wrote, and --scenarios names no such file');
  for (const file of new Set(recorded.map((scenario) => scenario.file))) requireWritable(file);

  const { edits, accepted, notes } = await withServer(given, options, async (context, redact) => {
    const isChosen = chosenTools(config.onlyTools, recorded, context);
    const updating: Updating = { context, redact, path, isChosen, notes: [] };
    const runs = await runScenarios(context, recorded.map(candidateOf), { playsOn: true, retries: true });
    const changes = redact(summariseChanges(runs, context.server.catalog));
    if (!isChosen) refuseBreakage(changes);
    const accepted = changes.filter(({ tool }) => isChosen?.(tool) ?? true).map((one) => ({ ...one, accepted: true }));
    const { removed, rest } = removeOutdated(runs, updating);
    const changed = new Map([...removed, ...(await acceptChanges(rest, updating))]);
    const added = await addMissing(changed, updating);
    if (added.length === 0 && recorded.every(({ name }) => changed.has(name) && !changed.get(name)))
      throw new UsageError("the update would leave no recorded scenario, so nothing was written");
    return { edits: { changed, added }, accepted, notes: redact(updating.notes) };
  });

  const written = writeEdits(edits, recorded, path, settings.sandbox !== undefined).map((file) => relative(".", file));
  const count = sum(accepted.map(({ changed }) => changed));
  const what = count > 0 ? `${counted(count, "step")} in ` : "";
  const outcome = written.length > 0 ? `Updated ${what}${written.join(", ")}.` : "No scenario needed an update.";
  const { scenarios } = loadScenarios(config.scenarios ?? [], path);
  return { resolved: { ...given, settings: { ...settings, scenarios } }, accepted, notes: [outcome, ...notes] };
}

/** A broken tool that was stored as it is would go unnoticed, and its fix would then fail. */
function refuseBreakage(changes: ToolChanges[]): void {
  const broken = changes.filter(({ ways }) => ways.some(isBreakage)).map(({ tool }) => tool);
  if (broken.length === 0) return;
  throw new UsageError(
    `no scenario was updated, because calls that worked now fail: ${firstFew(broken, 8)}`,
    [],
    [
      ...summaryLines(changes).map(({ text }) => text),
      "Mend the server, or name each tool whose changes you accept with --tool NAME. The others stay red.",
    ],
  );
}

/** `addMissing` records the tools of the removed scenarios anew. The `rest` can be updated step by step. */
function removeOutdated(runs: ScenarioRun[], updating: Updating): { removed: Edits["changed"]; rest: ScenarioRun[] } {
  const { context, isChosen = () => true, notes } = updating;
  const { catalog } = context.server;
  const isAccepted = ({ step }: Failure): boolean => isChosen(subjectOf(step, catalog));
  const outdated = runs.flatMap((run) => {
    const [why] = run.failures.filter(isAccepted).flatMap((failure) => whyOutdated(failure, run, catalog) ?? []);
    return why && !run.fault ? [{ run, why }] : [];
  });
  // A new recording would also take in the changes of the tools that were not named.
  const removed = outdated.filter(({ run }) => run.failures.every(isAccepted));
  for (const { run } of removed) requireAnswers(run, idsOf(run.failures));
  for (const [why, { length }] of groupBy(removed, (one) => one.why))
    notes.push(`Removed ${counted(length, "scenario")}, because ${why}.`);
  const held = outdated.length - removed.length;
  if (held > 0) notes.push(`Left ${counted(held, "scenario")} red. Name each tool that still differs with --tool.`);
  return {
    removed: new Map(removed.map(({ run }) => [run.scenario.name, undefined])),
    rest: runs.filter((run) => !outdated.some((one) => one.run === run)),
  };
}

function idsOf(failures: Failure[]): Set<number> {
  return new Set(failures.map(({ step }) => (step as NumberedStep).id));
}

async function acceptChanges(runs: ScenarioRun[], updating: Updating): Promise<Edits["changed"]> {
  const { context, redact, path, isChosen = () => true, notes } = updating;
  const { catalog } = context.server;
  const differing = runs.flatMap((run) => {
    if (run.fault) throw run.fault;
    const steps = [...run.failures, ...run.warnings].filter(({ step }) => isChosen(subjectOf(step, catalog)));
    const ids = idsOf(steps);
    return ids.size > 0 ? [{ run, ids, places: steps.map(({ step }) => placeOf(step)) }] : [];
  });
  for (const { run, ids } of differing) requireAnswers(run, ids);
  if (differing.length === 0) return new Map();

  const scenarios = differing.map(({ run }) => run.scenario);
  const learnt = await learnScenarios(context, scenarios, { path, redact });
  const whyNotLearnt = (step: NumberedStep): string =>
    learnt.leftOut.find(({ subject }) => subject === placeOf(step))?.reason ??
    `it follows a step that was left out, or ${DOES_NOT_REPEAT}`;
  const removed: LeftOut[] = [];
  const changed = differing.map(({ run, ids }) => {
    const today = learnt.scenarios.find(({ name }) => name === run.scenario.name);
    const { replays: _, leftOut, ...scenario } = withAcceptedSteps({ run, ids, today, whyNotLearnt }, catalog);
    removed.push(...leftOut);
    return [scenario.name, showsItsSubject(scenario, leftOut) ? scenario : undefined] as const;
  });
  notes.push(...stepsLeftOut(removed).map(([subject, reason]) => `Removed from ${subject}: ${reason}.`));
  for (const [subject, reason] of partsLeftOut(learnt))
    if (differing.some(({ places }) => places.includes(subject)))
      notes.push(`No longer held of ${subject}: ${reason}.`);
  return new Map(changed);
}

/** A crash or a hang is no answer to accept. Nor can a scenario be learnt anew without all its steps. */
function requireAnswers({ scenario, failures, skipped }: ScenarioRun, ids: ReadonlySet<number>): void {
  const crash = failures.find(
    ({ step, answer, wrong }) => ids.has((step as NumberedStep).id) && !answer && wrong.code !== "not-listed",
  );
  const why = crash ? describeFailure(crash) : skipped?.message;
  if (why) throw new UsageError(`no scenario was updated, because "${scenario.name}" cannot be played: ${why}`);
}

/** New scenarios for the tools that have none, and in the place of those that were just lost. */
async function addMissing(changed: Edits["changed"], updating: Updating): Promise<Scenario[]> {
  const { context, redact, path, isChosen = () => true, notes } = updating;
  const { scenarios: before } = context.settings;
  const kept = before.flatMap((scenario) =>
    changed.has(scenario.name) ? (changed.get(scenario.name) ?? []) : scenario,
  );
  const listed = new Set(operationsOf(context, context.server.catalog.tools).map(({ subject }) => subject));
  for (const { name } of context.server.catalog.tools) listed.add(name);
  const lost = before
    .filter(({ name }) => changed.has(name) && !changed.get(name))
    .flatMap(({ about }) => (about !== undefined && listed.has(about) ? about : []));
  const wanted = new Set([...missingSubjects(kept, context).filter(isChosen), ...lost]);
  if (wanted.size === 0) return [];
  const isWanted = (subject: string): boolean => wanted.has(subject);
  const { scenarios, leftOut } = await newScenarios(context, { path, redact, isWanted, kept });
  const subjects = [...new Set(scenarios.flatMap(({ about }) => about ?? []))];
  if (scenarios.length > 0) notes.push(`Added ${counted(scenarios.length, "scenario")}, for ${firstFew(subjects, 8)}.`);
  notes.push(...leftOutLines(leftOut));
  return scenarios;
}

/** Returns the files that it wrote. */
function writeEdits({ changed, added }: Edits, recorded: Scenario[], path: string, sandbox: boolean): string[] {
  const texts = [...groupBy(recorded, ({ file = "" }) => file)].flatMap(([file, inFile]) => {
    const stored = readScenarioFile(file);
    // Loading may have added to a name that two files share.
    const names = scenariosIn(stored).flatMap((one) => (one.recorded ? one.name : []));
    const own = file === path ? added : [];
    const edits = new Map([
      ...inFile.flatMap(({ name }, index) =>
        changed.has(name) ? [[names[index] ?? name, changed.get(name)] as const] : [],
      ),
      ...own.map((scenario) => [scenario.name, scenario] as const),
    ]);
    // Calls that were made up for the sandbox must turn it on.
    const how = own.length > 0 && sandbox ? { sandbox, seed: stored.recorded?.seed ?? 1 } : undefined;
    return edits.size > 0 ? [{ file, text: withScenarios(readTextFile(file), edits, how) }] : [];
  });
  for (const { file, text } of texts) writeWhole(file, text);
  return texts.map(({ file }) => file);
}
