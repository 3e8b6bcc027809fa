// Finds the sequences of calls that a recording is made of:
//
// 1. Call every tool until it has answered.
// 2. Make many episodes, which are short runs of calls from a fresh server, for as long as they show new features.
// 3. Repeat the calls that worked, each with one value changed.
// 4. Choose the few steps that show all those features, each with the steps that set it up.
// 5. Plant mutants in the server's code, and add a step for each mutant that the chosen ones miss and another catches.

import pLimit from "p-limit";
import type { ServerCode } from "../../contracts/core/code.js";
import type { Context } from "../../contracts/core/context.js";
import { sum } from "../../contracts/core/lists.js";
import { isSetup, type RequestStep } from "../../contracts/core/scenario.js";
import type { Named, SessionOptions } from "../../contracts/core/session.js";
import { whenAborted } from "../../contracts/core/time.js";
import { labelOf } from "../guess/field.js";
import { endsTheServer } from "../guess/tool.js";
import { cheapestFreshState } from "../play/cheapest-fresh-state.js";
import { newLaunch } from "../play/fresh-state.js";
import { play } from "../play/play.js";
import type { Player } from "../play/player.js";
import {
  CALLS,
  CHANGES,
  CHEAP_BOOT_MS,
  COST_OF_A_RESET,
  LAUNCHES,
  MOST_OPENINGS,
  MOST_RESTARTS,
  MOST_STALE_EPISODES,
  OPENING_ROUNDS,
  SLOW_ROUNDS,
  STEPS,
  shapeOf,
  WORKERS,
} from "./budgets.js";
import {
  type Budget,
  chooseByFeatures,
  MOST_STEPS,
  type StepGroup,
  StepGroups,
  type StepWithSetup,
  stepsWithSetupIn,
  withFewerLaunches,
  withLongOnesFilled,
  withLooseStepsJoined,
  withoutRepeatedSteps,
} from "./choose.js";
import { comparableText } from "./comparable.js";
import { sequencesOf } from "./describe.js";
import { asReads, asSent, type Episode, type ExploredStep, stepsOf, withTheirSavers } from "./episode.js";
import { EpisodeRun, type ExplorationState } from "./episode-run.js";
import { Explorer } from "./explorer.js";
import { type Feature, isMinor, isOfCode } from "./features.js";
import { copiesIn, type GivenFiles } from "./given-files.js";
import { candidatesThatCatchMutants } from "./mutant-search.js";
import { linkOperations, type Operation, operationsOf, READ_LINK } from "./operations.js";
import { Planner } from "./planner.js";
import { dataFilesOf } from "./seen-effects.js";
import type { Sequence } from "./sequence.js";
import { shortened } from "./shorten.js";
import { samplesOf } from "./tool-access.js";
import { ToolLimits } from "./tool-limits.js";

export interface ExploreOptions {
  /** The tools, URIs and prompts to make sequences about. By default all. */
  tools?(name: string): boolean;
  /** The tools, URIs and prompts not to call at all. */
  skipped?: ReadonlySet<string>;
  /** The server's own code, where it can be measured. */
  code?: ServerCode;
  /** Small binaries, for a server that is about those. */
  programs?(): { name: string; bytes: Buffer }[];
  /** Ends exploring. The sequences are then chosen from what has been seen. */
  stop?: AbortSignal;
  onProgress?(text: string): void;
}

export interface Explored {
  sequences: Sequence[];
  /** Why a tool got no more calls, or never answered. */
  troubles: Map<string, string>;
  called: Set<string>;
  /** The tools that answer, but slowly. */
  slow: Set<string>;
  /** Restoring the files does not undo a write, or finding that out would take too long. */
  writesNeedLaunch?: boolean;
}

/** Calls what may be called, and returns short sequences that between them show all that the calls showed. */
export function exploreServer(context: Context, options: ExploreOptions = {}): Promise<Explored> {
  return new Exploration(context, options).run();
}

type CheapestFreshState = Awaited<ReturnType<typeof cheapestFreshState>>;

/** One explorer, and the episodes that it has made. */
interface Worker {
  state: ExplorationState;
  planner: Planner;
  episodes: Episode[];
}

class Exploration {
  private readonly limits: ToolLimits;
  private writesNeedLaunch = false;
  /** As on an idle machine, as far as we can tell. */
  private bootMs: number;
  private readonly operations = new Map<string, Operation>();
  /** Each worker learns for itself which files its tools want. */
  private newFiles: (tools: Named[]) => GivenFiles | undefined = () => undefined;
  /** The opening wrote a file, or changed what a read answers. */
  private hasShownState = false;
  /** Absent too if the opening ran none of it, as when the package is a thin shell around others. */
  private code?: ServerCode;
  private measured: Context;
  private readonly sessionOptions: SessionOptions = { recorded: false, client: { elicitation: true } };

  constructor(
    private readonly context: Context,
    private readonly options: ExploreOptions,
  ) {
    this.limits = new ToolLimits(context);
    this.bootMs = context.server.bootMs;
    this.code = options.code;
    this.measured = options.code?.measured(context) ?? context;
  }

  async run(): Promise<Explored> {
    const { limits, operations, options } = this;
    options.onProgress?.("exploring");
    const worker = await this.open();
    const answered = worker.episodes.flat().filter(({ outcome }) => outcome !== "refused");
    if (answered.length > 0 && answered.every(({ ran }) => ran.size === 0))
      [this.code, worker.state.code, this.measured] = [undefined, undefined, this.context];
    const groups = this.context.settings.sandbox ? await this.inSandbox(worker) : this.onRealData(worker);
    return {
      sequences: sequencesOf(withLooseStepsJoined(groups), operations),
      troubles: limits.troubles,
      called: limits.called,
      slow: limits.slow,
      writesNeedLaunch: this.writesNeedLaunch,
    };
  }

  private get isStopped(): boolean {
    return this.options.stop?.aborted === true;
  }

  private get hasServices(): boolean {
    return Object.keys(this.context.settings.services).length > 0;
  }

  private get launches(): typeof LAUNCHES.cheap {
    const isCheap = this.bootMs < CHEAP_BOOT_MS && this.limits.slow.size === 0 && !this.hasServices;
    return isCheap ? LAUNCHES.cheap : LAUNCHES.dear;
  }

  /** Every tool until it has answered. Outside the sandbox there is no second start, so the same episode goes on. */
  private async open(): Promise<Worker> {
    const { settings } = this.context;
    const fresh = newLaunch(this.measured, this.sessionOptions);
    const asked = performance.now();
    let player = await fresh([]);
    this.bootMs = Math.min(this.bootMs, performance.now() - asked - (player.session.child?.queuedMs() ?? 0));
    const { tools: listed } = await player.session.firstCatalog();
    for (const operation of [...operationsOf(this.context, listed), ...linkOperations(this.context)]) {
      if (this.options.skipped?.has(operation.subject)) continue;
      if (endsTheServer(operation.tool))
        this.limits.troubles.set(operation.subject, "it ends the server, as its name says");
      else this.operations.set(operation.tool.name, operation);
    }
    const [launch, folder] = [player.session.child?.launch, player.variables.get("folder")];
    this.newFiles = (tools) =>
      launch && copiesIn(launch, folder, tools)?.withBinaries(this.context, this.options.programs ?? (() => []));
    const worker = this.newWorker(settings.seed, (tool) => !settings.sandbox || !this.limits.isSlow(tool));
    this.hasShownState = worker.state.explorer.files?.binaries?.opener !== undefined;
    for (let opening = 1; ; opening++) {
      const run = await this.episode(worker, player, async (one) => {
        const filesBefore = dataFilesOf(one);
        await worker.planner.open(one, OPENING_ROUNDS);
        this.hasShownState ||= one.hasSeenChange || dataFilesOf(one) !== filesBefore;
        const count = Math.min(worker.state.explorer.tools.length, 12);
        if (!settings.sandbox) await worker.planner.explore(one, { writes: one.writes + 6 * count, reads: 20 * count });
      });
      if (!run.isBroken || opening === MOST_OPENINGS || settings.url || this.isStopped) return worker;
      player = await fresh([]);
    }
  }

  private onRealData({ episodes }: Worker): StepGroup[] {
    return withoutRepeatedSteps(chooseByFeatures(stepsWithSetupIn(episodes), this.budget(false)));
  }

  private async inSandbox(worker: Worker): Promise<StepGroup[]> {
    const { options } = this;
    const fresh = await this.cheapestFreshState(worker);
    this.writesNeedLaunch = !fresh.isShared && !this.isStopped;
    if (fresh.isShared && !this.context.server.singleCopy && (await this.isStateless(worker))) treatAllAsReads(worker);
    let candidates: StepWithSetup[];
    let chosen: StepGroup[];
    try {
      candidates = stepsWithSetupIn(await this.exploreByFeedback(worker, fresh));
      options.onProgress?.("choosing steps");
      const shorten = (one: StepGroup): StepGroup | Promise<StepGroup> =>
        fresh.isShared && this.isQuick(one) ? shortened(one, { fresh, code: this.code, signal: options.stop }) : one;
      const willTryMutants = fresh.isShared && this.code?.language === "javascript";
      const atOnce = this.context.server.singleCopy ? 1 : WORKERS;
      chosen = await pLimit(atOnce).map(chooseByFeatures(candidates, this.budget(willTryMutants)), shorten);
    } finally {
      fresh.close();
    }
    const all = [...chosen, ...(await this.catchMoreMutants(chosen, candidates, fresh.isShared))];
    if (fresh.isShared) return all;
    const few = withFewerLaunches(all, this.launches.toReplay, (one) => !this.isQuick(one));
    const isCheap = ({ call }: ExploredStep): boolean => this.limits.costOf(call.tool) === 1;
    return withLongOnesFilled(
      few,
      candidates.filter((one) => this.isQuick(one) && one.shown.every(isCheap)),
    );
  }

  /** Finding out takes two replays of the opening, which slow writes are not worth. */
  private async cheapestFreshState({ episodes }: Worker): Promise<CheapestFreshState> {
    const { measured, sessionOptions, limits } = this;
    const opening = episodes.at(-1) ?? [];
    if (this.isStopped || opening.some(({ call, changesState }) => changesState && limits.isSlow(call.tool)))
      return Object.assign(newLaunch(measured, sessionOptions), { isShared: false, close() {} });
    const quick = opening.filter(({ call, outcome }) => !limits.isSlow(call.tool) && outcome !== "refused");
    // Writes that are made again may well get the same answers, but reads before them find what the first round left.
    const reads = quick.filter(({ isWrite }) => !isWrite).map(asSent);
    const steps = stepsOf(withTheirSavers(opening, quick));
    const [files, requests] = [steps.filter(isSetup), steps.filter((step) => !isSetup(step))];
    return cheapestFreshState(measured, [...files, ...reads, ...requests], sessionOptions, this.options.stop);
  }

  /** Whether the opening gets the same answers backwards, where each read comes before the writes that it followed. */
  private async isStateless({ episodes }: Worker): Promise<boolean> {
    const { context, sessionOptions, limits, options } = this;
    if (this.hasShownState || this.hasServices) return false;
    const backwards = (episodes.at(-1) ?? []).filter(({ call }) => !limits.isSlow(call.tool)).toReversed();
    if (!backwards.some(({ isWrite }) => isWrite)) return false;
    const steps = [...stepsOf(backwards).filter(isSetup), ...backwards.map(asSent)];
    const { played } = await play(steps, newLaunch(context, sessionOptions), { signal: options.stop });
    return backwards.every(({ call, answer }, index) => {
      const again = played[index]?.answer;
      return again !== undefined && comparableText(again, call) === answer;
    });
  }

  private async catchMoreMutants(
    chosen: StepGroup[],
    candidates: StepWithSetup[],
    isShared: boolean,
  ): Promise<StepGroup[]> {
    const { code } = this;
    const { stop: signal, onProgress } = this.options;
    if (!code) return [];
    onProgress?.("trying mutants");
    const found = await candidatesThatCatchMutants(
      chosen.filter((one) => this.isQuick(one)),
      candidates.filter((one) => this.isQuick(one)),
      {
        code,
        context: this.context,
        session: this.sessionOptions,
        isShared,
        share: isShared ? 1 : this.launches.shareForMutants,
        signal,
        costOf: (tool) => this.limits.costOf(tool),
      },
    );
    const groups = new StepGroups();
    for (const candidate of found) groups.add(candidate);
    return groups.all;
  }

  private async exploreByFeedback(worker: Worker, fresh: CheapestFreshState): Promise<Episode[]> {
    const slowWorkers = this.slowWorkers(worker);
    const exploreSlowTools = async (slow: Worker): Promise<unknown> =>
      this.episode(slow, await newLaunch(this.measured, this.sessionOptions)([]), (run) =>
        slow.planner.open(run, SLOW_ROUNDS),
      );
    const quick = this.exploreQuickTools(worker, fresh).then(() => this.tryChanges(worker, fresh));
    await Promise.all([quick, ...slowWorkers.map(exploreSlowTools)]);
    return [worker, ...slowWorkers].flatMap(({ episodes }) => episodes);
  }

  private async exploreQuickTools(worker: Worker, fresh: CheapestFreshState): Promise<void> {
    const { isShared } = fresh;
    const { planner, state, episodes } = worker;
    const wanted = planner.tools().filter(({ name }) => state.isWanted(this.subjectOf(name)));
    const { untried } = state.explorer;
    const needed = sum(wanted.map(({ name }) => CALLS.forEachTool + CALLS.forEachCombination * untried.countFor(name)));
    const mostCalls = Math.min(Math.max(needed, CALLS.least), CALLS.most);
    const reads = wanted.filter(({ intent }) => intent === "read").length;
    const hasWrites = planner.tools().some(({ intent }) => intent !== "read");
    // The next launch starts while this one is explored.
    const startsAhead = !isShared && !this.context.server.singleCopy;
    const mostLaunches = isShared ? MOST_RESTARTS : this.launches.toExplore;
    const [opening = []] = episodes;
    if (hasWrites && wanted.length > 0 && !this.isStopped && (isShared || this.launches === LAUNCHES.cheap))
      await this.episode(worker, await fresh([]), (run) => planner.callTooEarly(run, opening));
    let next: Promise<Player> | undefined;
    for (let [number, stale, launches] = [1, 0, 0]; wanted.length > 0 && !this.isStopped; number++) {
      if (stale >= MOST_STALE_EPISODES || this.callsIn(episodes) >= mostCalls) break;
      if ((isShared ? launches : number) > mostLaunches) break;
      const shape = hasWrites ? shapeOf(number, reads, isShared) : { writes: 0, reads: 20 + 2 * reads };
      const player = await (next ?? fresh([]));
      next = startsAhead && number < mostLaunches ? fresh([]) : undefined;
      const workedBefore = untried.worked;
      const [run] = await Promise.all([this.episode(worker, player, (run) => planner.explore(run, shape)), next]);
      const isNew = (feature: Feature): boolean => (state.code ? isOfCode(feature) : !isMinor(feature));
      stale = run.newFeatures.some(isNew) || untried.worked > workedBefore ? 0 : stale + 1;
      if (run.isBroken) launches++;
    }
    (await next)?.release();
  }

  /** Where a fresh state is cheap, each changed write gets one, so that its step needs little setup. */
  private async tryChanges(worker: Worker, fresh: CheapestFreshState): Promise<void> {
    const { planner } = worker;
    const mostLaunches = fresh.isShared ? MOST_RESTARTS : this.launches.toChange;
    const writes = fresh.isShared ? 1 : CHANGES.writesInALaunch;
    for (let [launches, calls, stale] = [0, 0, 0]; launches < mostLaunches && !this.isStopped; ) {
      if (calls >= CHANGES.most || stale >= CHANGES.stale || !planner.hasChangesLeft) return;
      const run = await this.episode(worker, await fresh([]), (one) => planner.tryChanges(one, writes), true);
      const cost = this.callsIn([run.steps]) + (this.hasServices ? COST_OF_A_RESET : 0);
      calls += cost;
      stale = run.newFeatures.some(isOfCode) ? 0 : stale + cost;
      if (run.isBroken || !fresh.isShared) launches++;
    }
  }

  private callsIn(episodes: Episode[]): number {
    return sum(episodes.flat().map(({ call }) => this.limits.costOf(call.tool)));
  }

  /** Each worker has an explorer of its own, so that what it does cannot depend on which worker is ahead. */
  private slowWorkers({ state, episodes }: Worker): Worker[] {
    const { limits, context } = this;
    const slow = state.explorer.tools.map(({ name }) => name).filter((name) => limits.isSlow(name));
    const wanted = slow.filter((name) => state.isWanted(this.subjectOf(name)));
    if (this.isStopped || context.server.singleCopy) return [];
    // The first write that worked, such as opening a page, is often what the others need.
    const opener = episodes.flat().find(({ changesState, outcome }) => changesState && outcome === "answered")
      ?.call.tool;
    const answering = state.explorer.tools.filter(({ answers }) => answers > 0).map(({ name }) => name);
    const helpers = answering.filter((name) => name === opener || !slow.includes(name));
    return Array.from({ length: Math.min(WORKERS, wanted.length) }, (_, index) => {
      const own = [...helpers, ...wanted.filter((_name, place) => place % WORKERS === index)];
      return this.newWorker(context.settings.seed + index + 1, (tool) => own.includes(tool));
    });
  }

  private newWorker(seed: number, mayChoose: (tool: string) => boolean): Worker {
    const { context, operations, limits, options } = this;
    const tools = [...operations.values()].map(({ tool }) => tool);
    const folders = context.settings.sandbox && [];
    const samples = samplesOf(context).filter(({ tool }) => !options.skipped?.has(tool));
    const state: ExplorationState = {
      explorer: new Explorer(tools, { seed, folders, files: this.newFiles(tools), samples }),
      seed,
      operations,
      limits,
      isWanted: options.tools ?? (() => true),
      code: this.code,
      freshAnswers: new Map(),
      catalogWords: new Set(JSON.stringify(tools).match(/(?<![\w-])[A-Za-z_-]+(?![\w-])/g)),
      formsAsked: new Map(),
      isStopped: () => this.isStopped,
      stopped: whenAborted(options.stop),
    };
    return { state, planner: new Planner(state, (tool) => tool !== READ_LINK && mayChoose(tool)), episodes: [] };
  }

  private async episode(
    worker: Worker,
    player: Player,
    work: (run: EpisodeRun) => Promise<void>,
    needsCopies = false,
  ): Promise<EpisodeRun> {
    // What the process ran for its last user would otherwise count for the first call.
    await this.code?.ran(player.session);
    const run = new EpisodeRun(player, worker.state);
    worker.state.explorer.restart([player.variables.get("folder")].filter((folder) => typeof folder === "string"));
    worker.episodes.push(run.steps);
    const { files, values } = worker.state.explorer;
    // The few given files would otherwise crowd out the many that the server's own tools can make.
    const makesOwnFiles = worker.episodes[0]?.some((step) => makesAFile(step, worker) && step.files.length === 0);
    const withCopies = needsCopies || !(makesOwnFiles && this.hasShownState && values.random.chance(0.7));
    for (const step of files?.setUp({ withCopies }) ?? []) await player.play(step);
    await work(run).finally(() => player.release());
    if (run.crash && this.context.settings.sandbox && !(await this.crashesAgain(run.steps, run.crash.step))) {
      this.limits.forgetCrash(run.crash.tool);
      worker.state.explorer.setDropped(run.crash.tool, false);
      values.avoidNothing(run.crash.tool);
    }
    return run;
  }

  /** A server may also end for a reason of its own, such as a timer, and then no call is to blame. */
  private async crashesAgain(before: Episode, step: RequestStep): Promise<boolean> {
    const fresh = newLaunch(this.context, this.sessionOptions);
    const { played } = await play([...stepsOf(before), step], fresh, { signal: this.options.stop });
    return this.isStopped || played.some((one) => one.step === step && !one.answer);
  }

  private isQuick({ steps }: Pick<StepGroup, "steps">): boolean {
    return !steps.some(({ call }) => this.limits.isSlow(call.tool));
  }

  private subjectOf(tool: string): string {
    return this.operations.get(tool)?.subject ?? tool;
  }

  /** Where no mutant will tell what else is worth keeping, variety has to do. */
  private budget(willTryMutants: boolean): Budget {
    const mostSteps = STEPS.least + STEPS.forEachTool * this.operations.size;
    return { mostSteps, stepsForMinor: willTryMutants ? 2 : MOST_STEPS };
  }
}

function makesAFile({ call, outcome }: ExploredStep, { state }: Worker): boolean {
  const takesPath = Object.keys(call.args).some((key) => labelOf(key, []).kind === "path");
  return takesPath && outcome === "answered" && state.explorer.progressOf(call.tool)?.intent === "create";
}

/** For a server that keeps no state, such as a calculator, whatever its tools are named. No step then needs a setup. */
function treatAllAsReads({ state, episodes }: Worker): void {
  for (const progress of state.explorer.tools) progress.intent = "read";
  for (const [index, episode] of episodes.entries()) episodes[index] = asReads(episode);
}
