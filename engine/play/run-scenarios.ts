import { availableParallelism } from "node:os";
import { closest, distance } from "fastest-levenshtein";
import pLimit from "p-limit";
import { groupBy } from "../../contracts/core/lists.js";
import { ConfigError, caught, ServerFault, Skip } from "../../contracts/core/outcome.js";
import { startsFresh } from "../../contracts/core/placeholders.js";
import { pathsIn } from "../../contracts/core/project-file.js";
import { type RequestStep, requestsIn, type Scenario, type Step, targetOf } from "../../contracts/core/scenario.js";
import { within } from "../../contracts/core/time.js";
import { type FreshState, newLaunch, type PlayContext, sharedLaunch } from "./fresh-state.js";
import { type PlayOptions, play, type Run } from "./play.js";
import { isRead, type Played, type Player } from "./player.js";
import { envVariables } from "./stubs.js";
import { namesIn, type Variables, withDependents } from "./variables.js";
import { newInRequests, warningsOf } from "./warnings.js";
import type { Wrong } from "./wrong.js";

const MOST_AT_ONCE = 4;
const CONFIRMED_OF_A_KIND = 2;
/** A race or a duration upsets few scenarios, and not in every run. More failures than this are no accident. */
const FLAKES = { mostScenarios: 4, tries: 2 };
/** Shared scenarios get more processes once they have taken this many launches' time, or have that much work left. */
const BOOTS_WORTH_MORE_PROCESSES = { taken: 6, left: 2 };

/** A step whose answer is not as expected. */
export interface Failure extends Played {
  wrong: Wrong;
}

export interface ScenarioRun extends Run {
  scenario: Scenario;
  /** Every step that differed. After the first, only a recording goes on, and only where that is safe. */
  failures: Failure[];
  /** Steps that pass, with a reworded refusal or a new field. */
  warnings: Failure[];
  /** Why some or all of its steps were not played. */
  skipped?: Skip;
  /** The server did not start. */
  fault?: ServerFault;
  /** How it differed in a shared process, if it then passed on a launch of its own. */
  onlyWhenShared?: Failure;
  /** How it differed on a launch of its own, if it then passed on another. */
  flake?: Failure;
}

export interface RunOptions extends PlayOptions {
  /** Starts no more scenarios once one has failed. Those are left out of the result. */
  stopsAtFailure?: boolean;
  /** Goes on after a write that differs even on real data, as an update must to see every change. */
  playsOn?: boolean;
  /** Gives a few failures in the sandbox more launches, to see whether they are flakes. */
  retries?: boolean;
}

/** Runs scenarios as the gate does. A failure in a shared process counts only if a launch of its own shows it too. */
export async function runScenarios(
  context: PlayContext,
  scenarios: Scenario[],
  options: RunOptions = {},
): Promise<ScenarioRun[]> {
  const runs = new Map<Scenario, ScenarioRun>();
  const inTurn = pLimit(canOverlap(context) ? MOST_AT_ONCE : 1);
  let hasFailed = false;

  const runAlone = async (scenario: Scenario, inShared?: ScenarioRun): Promise<void> => {
    if (hasFailed && options.stopsAtFailure) return;
    const run = await runScenario(context, scenario, newLaunch(context), options);
    const isExcused = inShared !== undefined && !isRed(run);
    runs.set(scenario, isExcused ? (run.skipped ? inShared : { ...run, onlyWhenShared: inShared.failures[0] }) : run);
    hasFailed ||= isRed(run);
  };

  const alone = scenarios.filter(({ shared }) => !shared || context.settings.url);
  const waiting = scenarios.filter((scenario) => !alone.includes(scenario));
  const unconfirmed: ScenarioRun[] = [];
  const shared = sharedLaunch(context);
  // It has had a new process, so a caller that only asks whether any fails need not have it confirmed.
  const trusted = options.stopsAtFailure ? waiting[0] : undefined;
  const runWaiting = async (afterEach?: () => void): Promise<void> => {
    for (let scenario = waiting.shift(); scenario; scenario = waiting.shift()) {
      if (hasFailed && options.stopsAtFailure) return;
      const run = await runScenario(context, scenario, shared, options);
      if (!isRed(run) || scenario === trusted) {
        runs.set(scenario, run);
        hasFailed ||= isRed(run);
      } else if (options.stopsAtFailure && canOverlap(context)) await runAlone(scenario, run);
      else unconfirmed.push(run);
      afterEach?.();
    }
  };
  const runShared = async (): Promise<void> => {
    const { bootMs } = context.server;
    const { taken, left } = BOOTS_WORTH_MORE_PROCESSES;
    let askForMore = (): void => {};
    const isMuchLeft = new Promise<void>((resolve) => (askForMore = resolve));
    // The pace is taken after the first scenario, which may have waited for a launch.
    const ends: number[] = [];
    const first = runWaiting(() => {
      ends.push(performance.now());
      const spentMs = performance.now() - (ends[0] as number);
      const leftMs = (spentMs / ends.length) * waiting.length;
      if (!options.stopsAtFailure && spentMs > bootMs / 4 && leftMs > left * bootMs) askForMore();
    });
    await within(taken * bootMs, Promise.race([first, isMuchLeft]));
    const more = canOverlap(context) ? Math.min(availableParallelism(), MOST_AT_ONCE) - 1 : 0;
    await allEnded([first, ...Array.from({ length: more }, () => runWaiting())]);
  };

  await allEnded([
    inTurn(() => runShared().finally(shared.close)),
    ...alone.map((scenario) => inTurn(runAlone, scenario)),
  ]);
  const confirm = (some: ScenarioRun[]): Promise<unknown> =>
    allEnded(some.map((run) => inTurn(runAlone, run.scenario, run)));
  // One cause can fail a hundred scenarios. If the first few that fail alike are confirmed, the others are believed.
  const confirmAlike = async (alike: ScenarioRun[]): Promise<void> => {
    const [first, others] = [alike.slice(0, CONFIRMED_OF_A_KIND), alike.slice(CONFIRMED_OF_A_KIND)];
    await confirm(first);
    const isConfirmed = ({ scenario }: ScenarioRun): boolean => isRed(runs.get(scenario) ?? { failures: [] });
    if (first.every(isConfirmed)) for (const run of others) runs.set(run.scenario, run);
    else await confirm(others);
  };
  const inOrder = unconfirmed.sort((one, other) => scenarios.indexOf(one.scenario) - scenarios.indexOf(other.scenario));
  await allEnded([...groupBy(inOrder, kindOfFailure).values()].map(confirmAlike));
  const all = scenarios.flatMap((scenario) => runs.get(scenario) ?? []);
  if (!options.retries || all.filter(isRed).length > FLAKES.mostScenarios) return all;
  return allEnded(all.map((run) => inTurn(retried, context, run, options)));
}

/** A value can agree in all the replays of a recording, and still vary. A crash or a hang gets no second try. */
async function retried(context: PlayContext, run: ScenarioRun, options: RunOptions): Promise<ScenarioRun> {
  const { scenario, failures } = run;
  const hasBroken = (one: ScenarioRun): boolean =>
    one.fault !== undefined || one.failures.some(({ answer }) => !answer);
  const mayBeFlake = scenario.recorded && failures.length > 0 && !hasBroken(run);
  // On real data, no call is made more often than it must be.
  if (!mayBeFlake || !context.settings.sandbox) return run;
  for (let tries = 0; tries < FLAKES.tries; tries++) {
    const again = await runScenario(context, scenario, newLaunch(context), options);
    if (hasBroken(again)) return again;
    if (again.played.length >= run.played.length && !isRed(again)) return { ...again, flake: failures[0] };
  }
  return run;
}

function kindOfFailure({ failures: [first] }: ScenarioRun): string {
  const place = first?.wrong.difference?.pointer.replace(/\/\d+/g, "/*");
  return first ? `${targetOf(first.step)} ${first.wrong.code} ${place}` : "";
}

/** Launches that share their data must take turns. */
export function canOverlap({ settings, server }: PlayContext): boolean {
  return startsFresh(settings) && !server.singleCopy;
}

/** Like `Promise.all`, but it throws only when all have ended, so that none still holds a session. */
export async function allEnded<Result>(work: Promise<Result>[]): Promise<Result[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}

export function isRed({ failures, fault }: Pick<ScenarioRun, "failures" | "fault">): boolean {
  return failures.length > 0 || fault !== undefined;
}

export async function runScenario(
  context: PlayContext,
  scenario: Scenario,
  fresh: FreshState = newLaunch(context),
  options: RunOptions = {},
): Promise<ScenarioRun> {
  const { indices, denied } = allowedSteps(scenario, context);
  const steps = indices.map((index) => scenario.steps[index] as Step);
  const nothing: ScenarioRun = { scenario, played: [], variables: new Map(), failures: [], warnings: [] };
  if (steps.flatMap(requestsIn).length === 0) return { ...nothing, skipped: denied };

  const mayGoOnAfter = ({ step }: Played): boolean =>
    scenario.recorded &&
    (options.playsOn || context.settings.sandbox !== undefined || isRead(step, context.server.catalog));
  const run = await play(steps, requiringVariables(fresh, scenario, envVariables(context.settings)), {
    ...options,
    goesOn: (played) =>
      played.every((one) => !one.skipped && (!one.wrong || mayGoOnAfter(one))) && (options.goesOn?.(played) ?? true),
    async afterStep(played, player) {
      if (!scenario.recorded) for (const one of played) await requireKnownName(one, scenario, player);
      await options.afterStep?.(played, player);
    },
  }).catch(caught(ServerFault, Skip));
  if (run instanceof Error) return { ...nothing, ...(run instanceof Skip ? { skipped: run } : { fault: run }) };

  // Only a recording of version 2 names every field that its answers had.
  const namesAllFields = scenario.recorded && scenario.about !== undefined;
  const withEnv = new Map([...run.variables, ...envVariables(context.settings)]);
  const played = run.played.map((one) => ({
    ...one,
    index: indices[one.index] as number,
    wrong: one.wrong ?? (namesAllFields ? newInRequests(one, withEnv) : undefined),
  }));
  return {
    scenario,
    variables: run.variables,
    played: played.filter(({ skipped }) => !skipped),
    failures: played.filter((one): one is Failure => one.wrong !== undefined),
    warnings: played.flatMap((one) =>
      warningsOf(one, run.variables, namesAllFields).map((wrong) => ({ ...one, wrong })),
    ),
    skipped: played.find(({ skipped }) => skipped)?.skipped ?? denied,
  };
}

export function toolsInNoScenario(scenarios: Scenario[], { settings, server }: PlayContext): string[] {
  const called = new Set(scenarios.flatMap(({ steps }) => steps.flatMap(requestsIn).map(({ call }) => call)));
  return server.catalog.tools.map(({ name }) => name).filter((name) => !called.has(name) && !settings.isDenied(name));
}

export function describeFailure({ index, step, wrong }: Failure): string {
  return `step ${index + 1}, ${targetOf(step)}, ${wrong.problem}`;
}

/** Leaves out the calls of denied tools, the steps that use what those save, and all that follows a denied write. */
function allowedSteps({ steps }: Scenario, { settings, server }: PlayContext): { indices: number[]; denied?: Skip } {
  const isDenied = ({ call }: RequestStep): boolean => call !== undefined && settings.isDenied(call);
  const first = steps.flatMap(requestsIn).find(isDenied);
  if (!first) return { indices: [...steps.keys()] };
  const denied = new Skip(`--deny-tool forbids ${first.call}`);
  const unwanted = withDependents(steps, (step) => requestsIn(step).some(isDenied));
  const writes = (step: Step): boolean =>
    !isRead(step, server.catalog) && !requestsIn(step).every((one) => one.refused);
  const end = steps.findIndex((step, index) => unwanted.has(index) && writes(step));
  const kept = [...steps.keys()].filter((index) => !unwanted.has(index) && (end === -1 || index < end));
  // The steps that are left out may be the ones that clean up.
  const leavesData = end !== -1 && !startsFresh(settings) && kept.some((index) => writes(steps[index] as Step));
  return { indices: leavesData ? [] : kept, denied };
}

/** Loading has checked each name, but only a launch shows which placeholders this target has. */
function requiringVariables(fresh: FreshState, { name, file = "scenarios" }: Scenario, env: Variables): FreshState {
  return async (steps) => {
    const player = await fresh(steps);
    const paths = steps.flatMap((step) => ("files" in step ? pathsIn(step) : []));
    const usesFiles = paths.length > 0 || steps.flatMap(requestsIn).some((step) => step.file !== undefined);
    const lacksSandbox = usesFiles && !player.session.child?.sandbox;
    const absent = absentVariable(steps.flatMap(requestsIn), paths, new Map([...player.variables, ...env]));
    if (absent === undefined && !lacksSandbox) return player;
    player.release();
    if (lacksSandbox)
      throw new ConfigError(`${file}: "${name}" writes or reads files, which it may only do with --sandbox`);
    throw new ConfigError(`${file}: "${name}" uses \${${absent}}, which this target does not have`);
  };
}

function absentVariable(requests: RequestStep[], paths: string[], given: Variables): string | undefined {
  const saved = new Set(requests.flatMap(({ save = {} }) => Object.keys(save)));
  return namesIn([requests, paths]).find((name) => !saved.has(name) && !given.has(name));
}

/** A name that is nearly a listed one is a typing mistake. Any other has been taken from the server. */
async function requireKnownName({ step, index }: Played, scenario: Scenario, player: Player): Promise<void> {
  const listed = player.isBroken ? undefined : await player.listedInstead(step);
  const name = targetOf(step);
  const nearest = listed && closest(name, ["", ...listed]);
  if (!nearest || distance(name, nearest) > Math.max(2, name.length / 3)) return;
  const where = `${scenario.file ?? "scenarios"}: "${scenario.name}", step ${index + 1}`;
  const kind = step.call === undefined ? "prompt" : "tool";
  throw new ConfigError(`${where}: the server has no ${kind} "${name}"; did you mean "${nearest}"?`);
}
