import type { ServerCode } from "../../contracts/core/code.js";
import type { Context } from "../../contracts/core/context.js";
import { sum } from "../../contracts/core/lists.js";
import type { Named, SessionOptions } from "../../contracts/core/session.js";
import { whenAborted } from "../../contracts/core/time.js";
import { endsTheServer } from "../guess/tool.js";
import { cheapestFreshState } from "../play/cheapest-fresh-state.js";
import { newLaunch, sharedLaunch } from "../play/fresh-state.js";
import type { Player } from "../play/player.js";
import {
  type Budget,
  type Candidate,
  candidatesIn,
  chooseByFeatures,
  MOST_STEPS,
  type Selection,
  Selections,
  withFewerLaunches,
  withoutRepeatedSteps,
} from "./choose.js";
import { sequencesOf } from "./describe.js";
import { type Episode, stepsOf, withSavers } from "./episode.js";
import { EpisodeRun, type Surroundings } from "./episode-run.js";
import { Explorer } from "./explorer.js";
import { copiesIn, type GivenFiles } from "./given-files.js";
import { candidatesThatCatchMutants } from "./mutant-search.js";
import { type Operation, operationsOf } from "./operations.js";
import { type EpisodeShape, Planner } from "./planner.js";
import type { Sequence } from "./sequence.js";
import { shortened } from "./shorten.js";
import { samplesOf } from "./tool-access.js";
import { ToolLimits } from "./tool-limits.js";

// Budgets are counts of calls and launches, so that load changes how long this takes and not what it finds.

const OPENING_ROUNDS = { least: 2, most: 10 };
/** The opening starts again after a crash or a hang. */
const MOST_OPENINGS = 5;
const CALLS = { forEachTool: 130, least: 400, most: 2400 };
/** Exploring ends after this many episodes in a row with nothing new. */
const MOST_STALE_EPISODES = 8;
/** For a server that only a launch makes fresh. */
const LAUNCHES = { toExplore: 10, toReplay: 16 };
const STEPS = { forEachTool: 32, least: 200 };
/** Slow tools are shared out among this many launches that run side by side. */
const SLOW_LANES = 2;
const SLOW_ROUNDS = { least: 2, most: 3 };

export interface ExploreOptions {
  /** The tools, URIs and prompts to make sequences about. By default all. */
  tools?(name: string): boolean;
  /** The server's own code, where it can be measured. */
  code?: ServerCode;
  /** Ends exploring. The sequences are then chosen from what has been seen. */
  stop?: AbortSignal;
  onProgress?(text: string): void;
}

export interface Explored {
  sequences: Sequence[];
  /** Why a tool got no more calls, or never answered. */
  troubles: Map<string, string>;
  called: Set<string>;
}

/** Calls what may be called, and returns short sequences that between them show all that the calls showed. */
export function exploreServer(context: Context, options: ExploreOptions = {}): Promise<Explored> {
  return new Exploration(context, options).run();
}

type CheapestFreshState = Awaited<ReturnType<typeof cheapestFreshState>>;

/** One explorer, and the episodes that it has made. */
interface Lane {
  around: Surroundings;
  planner: Planner;
  episodes: Episode[];
}

class Exploration {
  private readonly limits: ToolLimits;
  private readonly operations = new Map<string, Operation>();
  /** Each lane learns for itself which files its tools want. */
  private newFiles: (tools: Named[]) => GivenFiles | undefined = () => undefined;
  private readonly measured: Context;
  private readonly sessionOptions: SessionOptions = { recorded: false, client: { elicitation: true } };

  constructor(
    private readonly context: Context,
    private readonly options: ExploreOptions,
  ) {
    this.limits = new ToolLimits(context);
    this.measured = options.code?.measured(context) ?? context;
  }

  async run(): Promise<Explored> {
    const { limits, operations, options } = this;
    options.onProgress?.("exploring");
    const lane = await this.open();
    const selections = this.context.settings.sandbox ? await this.inSandbox(lane) : this.onRealData(lane);
    return { sequences: sequencesOf(selections, operations), troubles: limits.troubles, called: limits.called };
  }

  private get isStopped(): boolean {
    return this.options.stop?.aborted === true;
  }

  /** Every tool until it has answered. Outside the sandbox there is no second start, so the same episode goes on. */
  private async open(): Promise<Lane> {
    const { settings } = this.context;
    const fresh = newLaunch(this.measured, this.sessionOptions);
    let player = await fresh([]);
    for (const operation of operationsOf(this.context, (await player.session.firstCatalog()).tools)) {
      if (endsTheServer(operation.tool))
        this.limits.troubles.set(operation.subject, "it ends the server, as its name says");
      else this.operations.set(operation.tool.name, operation);
    }
    const [launch, folder] = [player.session.child?.launch, player.variables.get("folder")];
    this.newFiles = (tools) => launch && copiesIn(launch, folder, tools);
    const lane = this.newLane(settings.seed, (tool) => !settings.sandbox || !this.limits.isSlow(tool));
    for (let opening = 1; ; opening++) {
      const run = await this.episode(lane, player, async (one) => {
        await lane.planner.open(one, OPENING_ROUNDS);
        const count = Math.min(lane.around.explorer.tools.length, 12);
        if (!settings.sandbox) await lane.planner.explore(one, { writes: one.writes + 6 * count, reads: 20 * count });
      });
      if (!run.isBroken || opening === MOST_OPENINGS || settings.url || this.isStopped) return lane;
      player = await fresh([]);
    }
  }

  private onRealData({ episodes }: Lane): Selection[] {
    return withoutRepeatedSteps(chooseByFeatures(candidatesIn(episodes), this.budget(false)));
  }

  private async inSandbox(lane: Lane): Promise<Selection[]> {
    const { options } = this;
    const fresh = await this.cheapestFreshState(lane);
    let candidates: Candidate[];
    const chosen: Selection[] = [];
    try {
      candidates = candidatesIn(await this.exploreByFeedback(lane, fresh));
      options.onProgress?.("choosing steps");
      for (const one of chooseByFeatures(
        candidates,
        this.budget(fresh.isShared && options.code?.language === "javascript"),
      )) {
        const mayShorten = fresh.isShared && this.isQuick(one);
        chosen.push(mayShorten ? await shortened(one, { fresh, code: options.code, signal: options.stop }) : one);
      }
    } finally {
      fresh.close();
    }
    const all = [...chosen, ...(await this.catchMoreMutants(chosen, candidates, fresh.isShared))];
    return fresh.isShared ? all : withFewerLaunches(all, LAUNCHES.toReplay, (one) => !this.isQuick(one));
  }

  /** Finding out takes two replays of the opening, which slow writes are not worth. */
  private async cheapestFreshState({ episodes }: Lane): Promise<CheapestFreshState> {
    const { measured, sessionOptions, limits } = this;
    const opening = episodes.at(-1) ?? [];
    if (this.isStopped || opening.some(({ call, changesState }) => changesState && limits.isSlow(call.tool)))
      return Object.assign(newLaunch(measured, sessionOptions), { isShared: false, close() {} });
    const quick = opening.filter(({ call }) => !limits.isSlow(call.tool));
    return cheapestFreshState(measured, stepsOf(withSavers(opening, quick)), sessionOptions);
  }

  private async catchMoreMutants(
    chosen: Selection[],
    candidates: Candidate[],
    isShared: boolean,
  ): Promise<Selection[]> {
    const { code, stop: signal, onProgress } = this.options;
    if (code?.language !== "javascript" || this.isStopped) return [];
    onProgress?.("trying mutants");
    const switchable = code.switchable(this.context);
    const shared = sharedLaunch(switchable, this.sessionOptions);
    const fresh = isShared ? shared : newLaunch(switchable, this.sessionOptions);
    const found = await candidatesThatCatchMutants(
      chosen.filter((one) => this.isQuick(one)),
      candidates.filter((one) => this.isQuick(one)),
      { code, fresh, isShared, seed: this.context.settings.seed, signal },
    ).finally(shared.close);
    const selections = new Selections();
    for (const candidate of found) selections.add(candidate);
    return selections.all;
  }

  private async exploreByFeedback(lane: Lane, fresh: CheapestFreshState): Promise<Episode[]> {
    const slowLanes = this.slowLanes(lane);
    const exploreSlowTools = async (slow: Lane): Promise<unknown> =>
      this.episode(slow, await newLaunch(this.measured, this.sessionOptions)([]), (run) =>
        slow.planner.open(run, SLOW_ROUNDS),
      );
    await Promise.all([this.exploreQuickTools(lane, fresh), ...slowLanes.map(exploreSlowTools)]);
    return [lane, ...slowLanes].flatMap(({ episodes }) => episodes);
  }

  private async exploreQuickTools(lane: Lane, fresh: CheapestFreshState): Promise<void> {
    const { isShared } = fresh;
    const { planner, around, episodes } = lane;
    const wanted = planner.tools().filter(({ name }) => around.isWanted(this.subjectOf(name)));
    const mostCalls = Math.min(Math.max(wanted.length * CALLS.forEachTool, CALLS.least), CALLS.most);
    const reads = wanted.filter(({ intent }) => intent === "read").length;
    const hasWrites = planner.tools().some(({ intent }) => intent !== "read");
    const callsMade = (): number => sum(episodes.map(({ length }) => length));
    for (let [number, stale] = [1, 0]; wanted.length > 0 && !this.isStopped; number++) {
      if (stale >= MOST_STALE_EPISODES || callsMade() >= mostCalls || (!isShared && number > LAUNCHES.toExplore)) break;
      const known = around.explorer.featureCount;
      const shape = hasWrites ? shapeOf(number, reads, isShared) : { writes: 0, reads: 20 + 2 * reads };
      await this.episode(lane, await fresh([]), (run) => planner.explore(run, shape));
      stale = around.explorer.featureCount > known ? 0 : stale + 1;
    }
  }

  /** Each lane has an explorer of its own, so that what it does cannot depend on which lane is ahead. */
  private slowLanes({ around, episodes }: Lane): Lane[] {
    const { limits, context } = this;
    const slow = around.explorer.tools.map(({ name }) => name).filter((name) => limits.isSlow(name));
    const wanted = slow.filter((name) => around.isWanted(this.subjectOf(name)));
    if (this.isStopped || context.server.singleCopy) return [];
    // The first write that worked, such as opening a page, is often what the others need.
    const opener = episodes.flat().find(({ changesState, outcome }) => changesState && outcome === "answered")
      ?.call.tool;
    const answering = around.explorer.tools.filter(({ answers }) => answers > 0).map(({ name }) => name);
    const helpers = answering.filter((name) => name === opener || !slow.includes(name));
    return Array.from({ length: Math.min(SLOW_LANES, wanted.length) }, (_, index) => {
      const own = [...helpers, ...wanted.filter((_name, place) => place % SLOW_LANES === index)];
      return this.newLane(context.settings.seed + index + 1, (tool) => own.includes(tool));
    });
  }

  private newLane(seed: number, mayChoose: (tool: string) => boolean): Lane {
    const { context, operations, limits, options } = this;
    const tools = [...operations.values()].map(({ tool }) => tool);
    const folders = context.settings.sandbox && [];
    const around: Surroundings = {
      explorer: new Explorer(tools, { seed, folders, files: this.newFiles(tools), samples: samplesOf(context) }),
      operations,
      limits,
      isWanted: options.tools ?? (() => true),
      code: options.code,
      freshAnswers: new Map(),
      formsAsked: new Map(),
      isStopped: () => this.isStopped,
      stopped: whenAborted(options.stop),
    };
    return { around, planner: new Planner(around, seed, mayChoose), episodes: [] };
  }

  private async episode(lane: Lane, player: Player, work: (run: EpisodeRun) => Promise<void>): Promise<EpisodeRun> {
    const run = new EpisodeRun(player, lane.around);
    lane.around.explorer.values.forget([player.variables.get("folder")].filter((folder) => typeof folder === "string"));
    lane.episodes.push(run.steps);
    for (const step of lane.around.explorer.files?.setUp() ?? []) await player.play(step);
    await work(run).finally(() => player.release());
    return run;
  }

  private isQuick({ steps }: Pick<Selection, "steps">): boolean {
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

/** Most episodes are short, so that their steps need little setup. A few go deeper, and one fills the store. */
function shapeOf(number: number, readTools: number, isShared: boolean): EpisodeShape {
  const reads = Math.min(6 + 3 * readTools, 20) * (isShared ? 1 : 2);
  if (number === 7) return { writes: 40, reads: 2 * reads, isCrowded: true };
  return { writes: number % (isShared ? 6 : 3) === 0 ? 16 : 6, reads };
}
