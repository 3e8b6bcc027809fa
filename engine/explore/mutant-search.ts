import type { BlockId, Mutant, ServerCode } from "../../contracts/core/code.js";
import { groupBy, inChunks } from "../../contracts/core/lists.js";
import { caught, ServerFault, Skip } from "../../contracts/core/outcome.js";
import type { FilesStep } from "../../contracts/core/project-file.js";
import { remembering } from "../../contracts/core/remembering.js";
import type { SessionOptions } from "../../contracts/core/session.js";
import { within } from "../../contracts/core/time.js";
import { termsOf } from "../guess/words.js";
import { type FreshState, newLaunch, type PlayContext, sharedLaunch } from "../play/fresh-state.js";
import type { Player } from "../play/player.js";
import { COST_OF_A_RESET } from "./budgets.js";
import type { StepGroup, StepWithSetup } from "./choose.js";
import { comparableText, differsFromBoth } from "./comparable.js";
import type { Episode, ExploredStep } from "./episode.js";
import { Random } from "./random.js";
import { endIfRateLimited } from "./rate-limit.js";

const MOST_CALLS = 3500;
/** How much of its line, on each side, is taken to say what a mutant is about. */
const NEARBY = 80;
/** The search ends for these before the next begin, so that the calls are not all spent on finding survivors. */
const MUTANTS_AT_A_TIME = 200;
/** Each mutant that crashes or hangs the server costs one. */
const MOST_LAUNCHES = 16;
/** A mutant hangs if a step takes this many times as long as the steps just did without it, and this much more. */
const HANG = { factor: 20, ms: 300 };
/** How many chosen sequences a mutant meets, then how many other steps in each pass, and in a last one if calls are left. */
const TRIES = { chosen: 4, passes: [4, 8], last: 30 };

/** Plays a step, and gives what a recording would hold of it. Undefined if the server crashed or hung. */
export type Ask = (player: Player, step: ExploredStep) => Promise<string | undefined>;

export interface MutantSearchOptions {
  code: ServerCode;
  context: PlayContext;
  session?: SessionOptions;
  /** A fresh state costs no launch. Otherwise mutants are tried only on reads, which leave the state as it is. */
  isShared: boolean;
  /** The part of the usual calls and launches that it gets. By default all. */
  share?: number;
  signal?: AbortSignal;
  ask?: Ask;
  /** How many calls of the budget one call of a tool counts as. */
  costOf(tool: string): number;
}

type Chosen = Pick<StepGroup, "steps" | "shown">;

/** Steps to play with a mutant on, after a setup that is played without it. */
interface Trial {
  setup: ExploredStep[];
  steps: ExploredStep[];
  /** Absent if the steps are already chosen. */
  candidate?: StepWithSetup;
}

/** Plants mutants in the code that the episodes ran, and returns candidates that catch those which the groups miss. */
export async function candidatesThatCatchMutants(
  groups: Chosen[],
  candidates: StepWithSetup[],
  options: MutantSearchOptions,
): Promise<StepWithSetup[]> {
  const { code, context, session, isShared, signal } = options;
  if (code.language !== "javascript" || signal?.aborted) return [];
  const switchable = code.switchable(context);
  const shared = sharedLaunch(switchable, session);
  const server = new MutantServer(isShared ? shared : newLaunch(switchable, session), options, candidates);
  const found = await search(groups, candidates, server, options)
    .catch(caught(ServerFault, Skip))
    .finally(shared.close);
  // A server that does not start with mutants in it is recorded without their help.
  return found instanceof Error ? [] : found;
}

async function search(
  groups: Chosen[],
  candidates: StepWithSetup[],
  server: MutantServer,
  { code, isShared, context }: MutantSearchOptions,
): Promise<StepWithSetup[]> {
  const { seed } = context.settings;
  const changesNothing = ({ isWrite, flaw, files }: ExploredStep): boolean => !isWrite && !(flaw && files.length > 0);
  const canTry = ({ steps }: Trial): boolean => isShared || steps.every(changesNothing);
  const others = candidates
    .map((candidate): Trial => {
      const { steps, target } = candidate;
      return { setup: steps.slice(0, steps.indexOf(target)), steps: steps.slice(steps.indexOf(target)), candidate };
    })
    .filter(canTry);
  const chosen = isShared
    ? groups.flatMap(trialsOf)
    : others.flatMap(({ setup, steps, candidate }) =>
        groups.some((one) => candidate && one.steps.includes(candidate.target)) ? { setup, steps } : [],
      );
  const [chosenOn, othersOn] = [byBlock(chosen), byBlock(others)];
  const mutants = code
    .mutants(seed, othersOn.keys())
    // Any step that shows a text catches a change in it, so there is nothing to search for.
    .filter(({ isSwitchable, kind }) => isSwitchable && kind !== "string");

  const random = new Random(seed);
  const queues = new Map<Mutant, Trial[]>();
  const firstChosen = (mutant: Mutant): Trial[] => (chosenOn.get(mutant.block) ?? []).slice(0, TRIES.chosen);
  const nextOthers = (count: number) => (mutant: Mutant) => {
    const queue = queues.get(mutant) ?? inSearchOrder(othersOn.get(mutant.block) ?? [], mutant, code, random);
    queues.set(mutant, queue);
    return queue.splice(0, count);
  };
  const passes = isShared
    ? [firstChosen, ...TRIES.passes.map(nextOthers)]
    : [(mutant: Mutant) => [...firstChosen(mutant), ...nextOthers(Math.max(...TRIES.passes))(mutant)]];

  const caughtBy = new Map<Mutant, Trial>();
  const places = new Map(candidates.map(({ target }, index) => [target, index]));
  const placeOf = ({ steps: [first] }: Trial): number => (first && places.get(first)) ?? 0;
  try {
    // Where each episode costs a launch, it is visited once, with all mutants.
    const batches = inChunks(mutants, isShared ? MUTANTS_AT_A_TIME : mutants.length);
    const work = batches.flatMap((one) => passes.map((pass) => [one, pass] as const));
    if (isShared) work.push([mutants, nextOthers(TRIES.last)]);
    for (const [batch, trialsFor] of work) {
      if (server.isSpent) break;
      const planned = new Map<Trial, Mutant[]>();
      for (const mutant of batch.filter((one) => !caughtBy.has(one)))
        for (const trial of trialsFor(mutant)) planned.set(trial, [...(planned.get(trial) ?? []), mutant]);
      // In the order of the episodes, so that one trial's setup is the start of the next one's.
      for (const [trial, wanted] of [...planned].sort(([one], [other]) => placeOf(one) - placeOf(other))) {
        const open = wanted
          .filter((one) => !server.fatal.has(one))
          .filter((one) => !caughtBy.has(one) || (!trial.candidate && caughtBy.get(one)?.candidate));
        for (const mutant of await server.caughtAmong(open, trial)) caughtBy.set(mutant, trial);
      }
    }
  } finally {
    server.release();
  }
  return [...new Set([...caughtBy.values()].flatMap(({ candidate }) => candidate ?? []))];
}

/** A read is tried by itself, and a write with all that follows it. */
function trialsOf({ steps, shown }: Chosen): Trial[] {
  return steps.flatMap((step, index) =>
    shown.includes(step) ? { setup: steps.slice(0, index), steps: step.isWrite ? steps.slice(index) : [step] } : [],
  );
}

function byBlock(trials: Trial[]): Map<BlockId, Trial[]> {
  const pairs = trials.flatMap((trial) => [...(trial.steps[0]?.ran.keys() ?? [])].map((block) => ({ block, trial })));
  return new Map(
    [...groupBy(pairs, ({ block }) => block)].map(([block, same]) => [block, same.map(({ trial }) => trial)]),
  );
}

/**
 * First come steps that took different paths through the code, have a value at one of its bounds, or vary an argument
 * that the mutant's line names. Then writes that a read has shown, and short setups.
 */
function inSearchOrder(trials: Trial[], mutant: Mutant, code: ServerCode, random: Random): Trial[] {
  const hints = code.hints([mutant.block]);
  const { before, after } = code.surroundingsOf(mutant);
  const terms = termsOf(`${before.slice(-NEARBY)}${mutant.from}${after.slice(0, NEARBY)}`);
  const bounds = new Set(hints.flatMap(({ kind, value }) => (kind === "bound" && Number(value) > 1 ? value : [])));
  const isAtBound = (value: unknown): boolean =>
    bounds.has(typeof value === "number" ? value : Object(value).length) ||
    (typeof value === "object" && value !== null && Object.values(value).some(isAtBound));
  const timesSeen = new Map<string, number>();
  return trials
    .map((trial) => ({ trial, rank: random.fraction() * (10 + trial.setup.length) }))
    .sort((one, other) => one.rank - other.rank)
    .map(({ trial }) => {
      const changed = trial.steps[0]?.changed;
      const path = `${trial.steps[0]?.call.tool} ${trial.steps[0]?.ran.size} ${trial.steps[0]?.outcome}`;
      timesSeen.set(path, (timesSeen.get(path) ?? 0) + 1);
      if (isAtBound(trial.steps[0]?.call.args)) return { trial, rank: 1 };
      if (changed && termsOf(changed).every((term) => terms.includes(term))) return { trial, rank: 1.5 };
      const isUnseen = trial.steps[0]?.changesState && !trial.steps.some(({ showsWrite }) => showsWrite);
      return { trial, rank: (timesSeen.get(path) ?? 0) * (isUnseen ? 5 : 1) };
    })
    .sort((one, other) => one.rank - other.rank)
    .map(({ trial }) => trial);
}

interface Planted {
  mutant: Mutant;
  patienceMs: number;
  /** Once an answer differs, the later steps need not be played. */
  differs(text: string, index: number): boolean;
}

/** One server in which mutants are switched on and off. It is made fresh only when a trial needs an earlier state. */
class MutantServer {
  /** The mutants that crashed or hung the server. Most steps would catch them, so none is kept for their sake. */
  readonly fatal = new Set<Mutant>();
  private player?: Player;
  /** What has been played on it without a mutant. */
  private played = new Set<ExploredStep>();
  private lastSession?: Player["session"];
  private files = new Set<FilesStep>();
  private readonly episodes: Map<ExploredStep, Episode>;
  private readonly saversIn = remembering((episode: Episode) => new Set(episode.flatMap((step) => step.savers)));
  private calls = 0;
  private launches = 0;

  constructor(
    private readonly fresh: FreshState,
    private readonly options: MutantSearchOptions,
    candidates: StepWithSetup[],
  ) {
    this.episodes = new Map(candidates.map(({ target, episode }) => [target, episode]));
  }

  get isSpent(): boolean {
    const { signal, share = 1 } = this.options;
    return signal?.aborted === true || this.calls > MOST_CALLS * share || this.launches > MOST_LAUNCHES * share;
  }

  async caughtAmong(mutants: Mutant[], trial: Trial): Promise<Mutant[]> {
    if (mutants.length === 0 || !(await this.prepare(trial))) return [];
    const started = performance.now();
    const sound = await this.answersTo(trial);
    const patienceMs = HANG.ms + HANG.factor * (performance.now() - started);
    if (sound?.length !== trial.steps.length) return [];
    const differs = (text: string, index: number): boolean =>
      differsFromBoth(text, sound[index] ?? "", trial.steps[index]?.answer ?? "");
    const caught: Mutant[] = [];
    for (const mutant of mutants) {
      if (!(await this.prepare(trial))) break;
      const texts = await this.answersTo(trial, { mutant, patienceMs, differs });
      if (!texts) this.fatal.add(mutant);
      else if (texts.some(differs)) caught.push(mutant);
    }
    if (caught.length === 0 || !trial.candidate) return caught;
    // An answer may vary by itself, or a mutant may have spoilt the state.
    const again = (await this.prepare(trial)) && (await this.answersTo(trial));
    if (again && !again.some(differs)) return caught;
    this.release();
    return [];
  }

  release(): void {
    this.player?.release();
    this.player = undefined;
  }

  /** On a prepared server. Undefined if it crashed or hung. */
  private async answersTo({ steps }: Trial, planted?: Planted): Promise<string[] | undefined> {
    const { code } = this.options;
    const { player } = this;
    const texts: string[] = [];
    let isAlive = player && (!planted || (await code.switchTo(player.session, planted.mutant)));
    for (const [index, explored] of steps.entries()) {
      const sent = player && isAlive ? this.send(player, explored) : undefined;
      const text = await (sent && planted ? within(planted.patienceMs, sent) : sent);
      isAlive = typeof text === "string";
      if (typeof text !== "string") break;
      texts.push(text);
      if (planted?.differs(text, index)) break;
    }
    if (player && isAlive && planted) isAlive = await code.switchTo(player.session);
    if (!isAlive || steps.some(({ isWrite }) => isWrite)) this.release();
    return isAlive ? texts : undefined;
  }

  private async prepare(trial: Trial): Promise<Player | undefined> {
    if (this.isSpent) return undefined;
    const setup = this.setupFor(trial);
    const writes = [...this.played].filter(({ changesState }) => changesState);
    const done = setup.slice(0, setup.findLastIndex((step) => writes.includes(step)) + 1);
    const files = this.filesFor(trial);
    const hasFiles = files.size === this.files.size && [...files].every((step) => this.files.has(step));
    const canGoOn =
      hasFiles && writes.every((step) => setup.includes(step)) && done.every((step) => this.played.has(step));
    if (!canGoOn || !this.player) {
      this.release();
      this.player = await this.fresh([]);
      this.played = new Set();
      this.files = files;
      if (Object.keys(this.options.context.settings.services).length > 0) this.calls += COST_OF_A_RESET;
      for (const step of this.files) await this.player.play(step);
      if (this.player.session !== this.lastSession) this.launches++;
      this.lastSession = this.player.session;
    }
    const { player } = this;
    for (const explored of setup.filter((step) => !this.played.has(step))) {
      this.played.add(explored);
      if ((await this.send(player, explored)) === undefined) return void this.release();
    }
    return player;
  }

  /** Where going back costs a launch, every value that a later trial of the episode may use is saved on the way. */
  private setupFor({ setup, steps: [first] }: Trial): ExploredStep[] {
    const episode = !this.options.isShared && first && this.episodes.get(first);
    if (!episode || !first) return setup;
    const savers = this.saversIn(episode);
    return episode.slice(0, episode.indexOf(first)).filter((step) => step.changesState || savers.has(step));
  }

  /** Those that its scenario would write. Where going back costs a launch, those of its episode's sound calls. */
  private filesFor({ setup, steps }: Trial): Set<FilesStep> {
    const episode = !this.options.isShared && steps[0] && this.episodes.get(steps[0]);
    const needing = episode ? episode.filter(({ flaw }) => !flaw) : [...setup, ...steps];
    return new Set(needing.flatMap(({ files }) => files));
  }

  private send(player: Player, step: ExploredStep): Promise<string | undefined> {
    this.calls += this.options.costOf(step.call.tool);
    return (this.options.ask ?? answerTo)(player, step);
  }
}

async function answerTo(player: Player, { step, call }: ExploredStep): Promise<string | undefined> {
  const [played] = await player.play(step);
  if (await endIfRateLimited(player, played?.answer)) return undefined;
  return played?.answer && comparableText(played.answer, call);
}
