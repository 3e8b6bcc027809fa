import type { BlockId, Mutant, ServerCode } from "../../contracts/core/code.js";
import { groupBy } from "../../contracts/core/lists.js";
import type { FilesStep } from "../../contracts/core/project-file.js";
import type { FreshState } from "../play/fresh-state.js";
import type { Player } from "../play/player.js";
import type { Candidate, Selection } from "./choose.js";
import { comparableText, differsFromBoth } from "./comparable.js";
import type { ExploredStep } from "./episode.js";
import { Random } from "./random.js";

const MOST_MUTANTS = 1500;
const MOST_CALLS = 9000;
/** Each mutant that crashes or hangs the server costs one. */
const MOST_LAUNCHES = 20;
/** How many chosen sequences a mutant meets, and then how many other steps in each pass. */
const TRIES = { chosen: 6, passes: [3, 8, 24] };

export interface MutantSearchOptions {
  code: ServerCode;
  /** It gives switchable sessions. */
  fresh: FreshState;
  /** A fresh state costs no launch. Otherwise mutants are tried only on reads, which leave the state as it is. */
  isShared: boolean;
  seed: number;
  signal?: AbortSignal;
}

/** Steps to play with a mutant on, after a setup that is played without it. */
interface Trial {
  setup: ExploredStep[];
  steps: ExploredStep[];
  /** Absent if the steps are already chosen. */
  candidate?: Candidate;
}

/** Plants mutants in the code that the episodes ran, and returns candidates that catch those which the selections miss. */
export async function candidatesThatCatchMutants(
  selections: Selection[],
  candidates: Candidate[],
  options: MutantSearchOptions,
): Promise<Candidate[]> {
  const { code, isShared, seed } = options;
  const canTry = ({ steps }: Trial): boolean => isShared || steps.every(({ isWrite }) => !isWrite);
  const others = candidates
    .map((candidate): Trial => {
      const { steps, target } = candidate;
      return { setup: steps.slice(0, steps.indexOf(target)), steps: steps.slice(steps.indexOf(target)), candidate };
    })
    .filter(canTry);
  const chosen = isShared
    ? selections.flatMap(trialsOf)
    : others.flatMap(({ setup, steps, candidate }) =>
        selections.some((one) => candidate && one.steps.includes(candidate.target)) ? { setup, steps } : [],
      );
  const [chosenOn, othersOn] = [byBlock(chosen), byBlock(others)];
  const mutants = code
    .mutants(seed, othersOn.keys())
    .filter(({ isSwitchable }) => isSwitchable)
    .slice(0, MOST_MUTANTS);

  const random = new Random(seed);
  const queues = new Map(mutants.map((mutant) => [mutant, inSearchOrder(othersOn.get(mutant.block) ?? [], random)]));
  const firstChosen = (mutant: Mutant): Trial[] => (chosenOn.get(mutant.block) ?? []).slice(0, TRIES.chosen);
  // Any step that shows a text catches a change in it, so there is little to search for.
  const nextOthers = (count: number) => (mutant: Mutant) =>
    queues.get(mutant)?.splice(0, mutant.kind === "string" ? Math.ceil(count / 4) : count) ?? [];
  const passes = isShared
    ? [firstChosen, ...TRIES.passes.map(nextOthers)]
    : [(mutant: Mutant) => [...firstChosen(mutant), ...nextOthers(Math.max(...TRIES.passes))(mutant)]];

  const bench = new Bench(options, candidates);
  const caughtBy = new Map<Mutant, Trial>();
  const places = new Map(candidates.map(({ target }, index) => [target, index]));
  const placeOf = ({ steps: [first] }: Trial): number => (first && places.get(first)) ?? 0;
  try {
    for (const trialsFor of passes) {
      const planned = new Map<Trial, Mutant[]>();
      for (const mutant of mutants.filter((one) => !caughtBy.has(one)))
        for (const trial of trialsFor(mutant)) planned.set(trial, [...(planned.get(trial) ?? []), mutant]);
      // In the order of the episodes, so that one trial's setup is the start of the next one's.
      for (const [trial, wanted] of [...planned].sort(([one], [other]) => placeOf(one) - placeOf(other))) {
        const open = wanted.filter((one) => !caughtBy.has(one) || (!trial.candidate && caughtBy.get(one)?.candidate));
        for (const mutant of await bench.caughtAmong(open, trial)) caughtBy.set(mutant, trial);
      }
    }
  } finally {
    bench.release();
  }
  return [...new Set([...caughtBy.values()].flatMap(({ candidate }) => candidate ?? []))];
}

/** A read is tried by itself, and a write with all that follows it. */
function trialsOf({ steps, shown }: Selection): Trial[] {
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

/** Steps that took different paths through the code come first, and short ones before long ones. */
function inSearchOrder(trials: Trial[], random: Random): Trial[] {
  const timesSeen = new Map<string, number>();
  return trials
    .map((trial) => ({ trial, rank: random.fraction() * (10 + trial.setup.length) }))
    .sort((one, other) => one.rank - other.rank)
    .map(({ trial }) => {
      const path = `${trial.steps[0]?.call.tool} ${trial.steps[0]?.ran.size} ${trial.steps[0]?.outcome}`;
      timesSeen.set(path, (timesSeen.get(path) ?? 0) + 1);
      return { trial, rank: timesSeen.get(path) ?? 0 };
    })
    .sort((one, other) => one.rank - other.rank)
    .map(({ trial }) => trial);
}

/** One server in which mutants are switched on and off. It is made fresh only when a trial needs an earlier state. */
class Bench {
  private player?: Player;
  /** What has been played on it without a mutant. */
  private played = new Set<ExploredStep>();
  private lastSession?: Player["session"];
  private readonly files: Set<FilesStep>;
  private calls = 0;
  private launches = 0;

  constructor(
    private readonly options: MutantSearchOptions,
    private readonly candidates: Candidate[],
  ) {
    this.files = new Set(candidates.flatMap(({ target }) => target.files));
  }

  async caughtAmong(mutants: Mutant[], trial: Trial): Promise<Mutant[]> {
    const sound = mutants.length > 0 ? await this.answersTo(trial) : undefined;
    if (sound?.length !== trial.steps.length) return [];
    const differs = (text: string, index: number): boolean =>
      differsFromBoth(text, sound[index] ?? "", trial.steps[index]?.answer ?? "");
    const isCaught = async (mutant?: Mutant): Promise<boolean> => {
      const texts = await this.answersTo(trial, mutant, differs);
      return texts !== undefined && (texts.length < sound.length || texts.some(differs));
    };
    const caught: Mutant[] = [];
    for (const mutant of mutants) if (await isCaught(mutant)) caught.push(mutant);
    // An answer may vary by itself, or a mutant may have spoilt the state.
    if (caught.length === 0 || !trial.candidate || !(await isCaught())) return caught;
    this.release();
    return [];
  }

  release(): void {
    this.player?.release();
    this.player = undefined;
  }

  /** Fewer than its steps if the server crashed or hung. Undefined if the trial could not be made. */
  private async answersTo(
    trial: Trial,
    mutant?: Mutant,
    isEnough: (text: string, index: number) => boolean = () => false,
  ): Promise<string[] | undefined> {
    const { code } = this.options;
    const player = await this.prepare(trial);
    if (!player) return undefined;
    const texts: string[] = [];
    const isOn = !mutant || (await code.switchTo(player.session, mutant));
    for (const [index, explored] of isOn ? trial.steps.entries() : []) {
      const text = await this.send(player, explored);
      if (text !== undefined) texts.push(text);
      if (text === undefined || isEnough(text, index)) break;
    }
    const isAlive = isOn && !player.isBroken && (!mutant || (await code.switchTo(player.session)));
    if (!isAlive || trial.steps.some(({ isWrite }) => isWrite)) this.release();
    return isOn ? texts : undefined;
  }

  private async prepare(trial: Trial): Promise<Player | undefined> {
    const { fresh, signal } = this.options;
    if (signal?.aborted || this.calls > MOST_CALLS || this.launches > MOST_LAUNCHES) return undefined;
    const setup = this.setupFor(trial);
    const writes = [...this.played].filter(({ changesState }) => changesState);
    const done = setup.slice(0, setup.findLastIndex((step) => writes.includes(step)) + 1);
    const canGoOn = writes.every((step) => setup.includes(step)) && done.every((step) => this.played.has(step));
    if (!canGoOn || !this.player) {
      this.release();
      this.player = await fresh([]);
      this.played = new Set();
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
    const episode = !this.options.isShared && this.candidates.find(({ target }) => target === first)?.episode;
    if (!episode || !first) return setup;
    const savers = new Set(episode.flatMap((step) => step.savers));
    return episode.slice(0, episode.indexOf(first)).filter((step) => step.changesState || savers.has(step));
  }

  private async send(player: Player, { step, call }: ExploredStep): Promise<string | undefined> {
    this.calls++;
    const [played] = await player.play(step);
    return played?.answer && comparableText(played.answer, call);
  }
}
