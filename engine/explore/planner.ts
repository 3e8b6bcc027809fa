// Decides which tool to call next within an episode: a run of calls that starts from a fresh server. An episode writes a
// few things, reads each back, and then reads some more. A call that showed something new is varied, and later episodes
// may start by repeating the steps that led to it.

import type { JsonObject } from "../../contracts/core/json.js";
import type { ToolCall } from "../../contracts/core/session.js";
import { changesSettings, guessIntent, nounsOf } from "../guess/tool.js";
import { savedFrom } from "../play/judge-step.js";
import { filled } from "../play/variables.js";
import { CallBuilder, needsNothing, takesNothing } from "./call-builder.js";
import { type ExploredStep, withSetup } from "./episode.js";
import type { CallResult, EpisodeRun, ExplorationState } from "./episode-run.js";
import type { Rounds, ToolProgress } from "./explorer.js";
import { isOfCode } from "./features.js";
import { flawedCallsLike } from "./flawed-calls.js";
import { callForLinkIn } from "./operations.js";
import { type Random, Trust } from "./random.js";
import { dataFilesOf, effectsOf, logsItsOwnCalls } from "./seen-effects.js";
import { onlyReads } from "./tool-access.js";
import { type CorpusEntry, UntriedChanges } from "./untried-changes.js";

/** A tool that has refused this often without ever answering no longer comes first. */
const MOST_REFUSALS = 25;
/** After this many calls with nothing new, a tool is called half as often. */
const STALE_CALLS = 10;
const VARIATIONS = 3;
const MOST_PAGES = 3;
const MOST_WAYS_TO_READ = 6;
/** An overview is read after nearly every write. A longer one is a document, and no list of what is there. */
const LONGEST_OVERVIEW = 50_000;
const LONGEST_CHAIN = 5;
const LONGEST_CORPUS_ENTRY = 12;
/** Watching the files costs time, so a tool that has answered this often without a write is believed. */
const MOST_WATCHED = 200;
/** After so many, another tool gets its turn. */
const CHANGES_IN_AN_EPISODE = 30;

/** What one episode is to be like. */
export interface EpisodeShape {
  writes: number;
  /** The reads at its end. */
  reads: number;
  /** It mostly adds, so that lists grow past their first page. */
  isCrowded?: boolean;
}

export class Planner {
  private readonly random: Random;
  private readonly calls: CallBuilder;
  /** Which write works after which, and which read shows which write. */
  private readonly trust = new Trust();
  private readonly corpus: (CorpusEntry & { uses: number })[] = [];
  private readonly changes: UntriedChanges;
  /** The reads that work on a fresh server, such as a list of everything, by their text. */
  private readonly overviews = new Map<string, ToolCall>();
  /** What has had each of the things that are done once: tools, their arguments (`flawed`), and the flaws themselves. */
  private readonly done = {
    effects: new Set<string>(),
    repeat: new Set<string>(),
    flawed: new Set<string>(),
    flaws: new Set<string>(),
  };

  constructor(
    private readonly state: ExplorationState,
    /** Whether a tool is ours to choose. Any tool may still be called to repeat the steps of the corpus. */
    private readonly mayChoose: (tool: string) => boolean,
  ) {
    this.random = state.explorer.values.random;
    this.calls = new CallBuilder(state);
    this.changes = new UntriedChanges(state);
  }

  tools(): ToolProgress[] {
    return this.state.explorer.tools.filter(({ name }) => this.mayChoose(name));
  }

  /** The first episode: the samples, and then every tool until it has answered. */
  async open(run: EpisodeRun, rounds: Rounds): Promise<void> {
    const { explorer } = this.state;
    const namedAsReads = this.reads();
    for (const read of namedAsReads.filter(needsNothing))
      await this.introduce(run, read, { tool: read.name, args: {} });
    for (const { name, samples } of explorer.tools)
      for (const args of samples) await this.make(run, { tool: name, args });
    for (const due of explorer.rounds(rounds, ({ name }) => this.mayChoose(name))) {
      for (const progress of due) await this.introduce(run, progress, this.calls.plain(progress, run.focus));
      if (run.isOver) break;
    }
    // If every read seems to write, the server only keeps count of its requests.
    const tried = namedAsReads.filter(({ name }) => this.done.effects.has(name));
    if (tried.length > 1 && tried.every(({ intent }) => intent !== "read"))
      for (const read of tried) run.setIntent(read, "read");
  }

  async explore(run: EpisodeRun, { writes, reads, isCrowded = false }: EpisodeShape): Promise<void> {
    const { random, calls } = this;
    const { isSandboxed } = this.state.explorer;
    const isResumed = isSandboxed && !isCrowded && random.chance(0.5) && (await this.resume(run));
    if (!isResumed) await this.readSome(run, 1);
    const goal = isResumed ? Math.max(writes, run.writes + 2) : writes;
    const creates = goal * (isCrowded ? 0.8 : 0.6 * random.fraction());
    for (let tries = 0; run.writes < goal && tries < 4 * goal && !run.isOver; tries++) {
      const progress = this.nextWrite(run, run.writes < creates);
      if (progress) await this.callMaker(run, progress);
      const call = progress && calls.any(run, progress);
      const result = call && (await this.write(run, call, !isCrowded));
      if (!result || isCrowded) continue;
      if (result.isReal && isSandboxed) await this.followUp(run, progress, result);
      await this.readSome(run, 1);
    }
    await this.readSome(run, reads);
    if (isSandboxed) await this.tryFlaws(run);
  }

  /**
   * Calls each tool before those that it may depend on: the reads, then the writes in the reverse of the order in which
   * they came to answer in the `opening`. Other episodes fill the store first, and never meet "there is none yet".
   */
  async callTooEarly(run: EpisodeRun, opening: readonly ExploredStep[]): Promise<void> {
    const firstAnswerOf = ({ name }: ToolProgress): number =>
      opening.findIndex(({ call, outcome }) => call.tool === name && outcome === "answered");
    const answering = this.tools().filter((one) => firstAnswerOf(one) >= 0);
    const backwards = answering.sort((one, other) => firstAnswerOf(other) - firstAnswerOf(one));
    const readsFirst = backwards.sort((one, other) => Number(one.intent !== "read") - Number(other.intent !== "read"));
    for (const progress of readsFirst) {
      const call = this.calls.plain(progress, []);
      if (call) await this.make(run, call);
    }
  }

  get hasChangesLeft(): boolean {
    return this.changes.nextEntry() !== undefined;
  }

  /** Repeats calls that worked, each with one value changed, until `writes` of them have changed the state. */
  async tryChanges(run: EpisodeRun, writes: number): Promise<void> {
    let [made, written] = [0, 0];
    do {
      const entry = this.changes.nextEntry();
      if (!entry) return;
      const call = await this.repeat(run, entry);
      if (!call) this.changes.drop(entry);
      for (const { call: changed, key } of call ? this.changes.changesOf(entry, call) : []) {
        const result = await this.make(run, changed, key);
        if (result?.explored.changesState) {
          await this.readBack(run, result);
          written++;
        }
        if (written >= writes || ++made >= CHANGES_IN_AN_EPISODE || run.isOver) return;
      }
    } while (run.writes < writes && !run.isOver);
  }

  /** `changed` is the key in which the call differs from one that has worked. */
  private async make(run: EpisodeRun, call: ToolCall, changed?: string): Promise<CallResult | undefined> {
    const result = await this.makeWatched(run, call, changed);
    if (!result) return undefined;
    const { explored, isReal, newFeatures, answer } = result;
    this.calls.noteCodeRun(explored);
    const isOverview = isReal && !explored.isWrite && run.writes === 0 && explored.savers.length === 0;
    if (isOverview && answer.text.length <= LONGEST_OVERVIEW) this.overviews.set(JSON.stringify(call), call);
    if (newFeatures.length === 0 || !isReal) return result;
    this.addToCorpus(run, result);
    const link = callForLinkIn(answer);
    if (link) await run.make(link, { linkedBy: explored });
    return result;
  }

  /** A tool that passed for a read may have had nothing to write at first. Later steps would then lack their setup. */
  private async makeWatched(run: EpisodeRun, call: ToolCall, changed?: string): Promise<CallResult | undefined> {
    const progress = this.state.explorer.progressOf(call.tool);
    const tool = progress?.intent === "read" && progress.answers < MOST_WATCHED && progress.tool;
    if (!tool || guessIntent(tool).sure !== "unsure") return run.make(call, { changed });
    const filesBefore = dataFilesOf(run);
    const result = await run.make(call, { changed });
    if (result?.isReal && dataFilesOf(run) !== filesBefore)
      run.setIntent(progress, guessIntent(tool, { changedState: true }).value);
    return result;
  }

  private addToCorpus(run: EpisodeRun, { explored, newFeatures }: CallResult): void {
    const steps = withSetup(run.steps, run.steps.length - 1, [explored]);
    if (steps.length > LONGEST_CORPUS_ENTRY) return;
    const entry = { setup: steps.slice(0, -1), last: explored };
    if (run.writes > 0) this.corpus.push({ ...entry, uses: 0 });
    if (explored.outcome === "answered" && (!explored.changed || newFeatures.some(isOfCode))) this.changes.add(entry);
  }

  /** A call of the first episode. In the sandbox, a tool's first answer is repeated, to see whether it reads or writes. */
  private async introduce(run: EpisodeRun, progress: ToolProgress, call: ToolCall | undefined): Promise<void> {
    const { tool, name, intent } = progress;
    const isInDoubt = tool && (intent === "read" || guessIntent(tool).sure === "unsure");
    const isWatched = isInDoubt && this.state.explorer.isSandboxed && !this.done.effects.has(name);
    const filesBefore = isWatched && dataFilesOf(run);
    const first = call && (await this.make(run, call));
    if (isWatched && first?.isReal) {
      this.done.effects.add(name);
      const results = [first];
      const mayBeLog = (): boolean => needsNothing(progress) && results[1]?.explored.answer !== first.explored.answer;
      while (results.length < 3 && (!this.state.limits.isSlow(name) || mayBeLog())) {
        const again = await this.make(run, first.explored.call);
        if (!again?.isReal) break;
        results.push(again);
      }
      run.setIntent(progress, guessIntent(tool, effectsOf(results, dataFilesOf(run) !== filesBefore)).value);
      // Any other tool that counts may be handing out numbers, which is a write.
      const isRead = progress.intent === "read" || onlyReads(tool);
      if (isRead && needsNothing(progress) && logsItsOwnCalls(name, results)) run.dropAsLog(progress);
    }
    if (first?.explored.changesState && progress.intent !== "read") await this.readBack(run, first);
  }

  /** Repeats the steps of a corpus entry, to vary its last call or to go on from its state. */
  private async resume(run: EpisodeRun): Promise<boolean> {
    const { random } = this;
    const entry = random.pick(this.corpus, ({ last, uses }) => this.promise(last.call.tool) / (1 + uses) ** 2);
    if (!entry) return false;
    entry.uses++;
    const last = await this.repeat(run, entry);
    const isVaried = random.chance(0.5);
    const result = last && (await this.make(run, isVaried ? this.calls.varied(run, last) : last));
    if (isVaried && result?.explored.changesState) await this.readBack(run, result);
    return true;
  }

  /** Makes the calls of the setup again, and returns the last call with the values that they gave this time. */
  private async repeat(run: EpisodeRun, { setup, last }: CorpusEntry): Promise<ToolCall | undefined> {
    const variables = new Map(run.player.variables);
    const again = ({ step, call }: ExploredStep): ToolCall =>
      step.call ? { tool: call.tool, args: filled(step.args ?? {}, variables) as JsonObject } : call;
    for (const explored of setup) {
      const result = await this.make(run, again(explored));
      if (!result) return undefined;
      for (const [name, save] of Object.entries(explored.step.save ?? {}))
        variables.set(name, savedFrom(save, result.answer, variables) ?? "unknown");
    }
    return again(last);
  }

  /** Mostly a tool is called only once another has made the id or the session that it needs. */
  private async callMaker(run: EpisodeRun, progress: ToolProgress): Promise<void> {
    const makers = this.state.explorer
      .makersOf(progress)
      .filter(({ name, answers }) => answers > 0 && this.mayChoose(name));
    const hasMade = ({ name }: ToolProgress): boolean =>
      run.steps.some(({ call, outcome }) => call.tool === name && outcome === "answered");
    const maker = !makers.some(hasMade) && this.random.chance(0.9) && this.random.pick(makers);
    const call = maker && this.calls.plain(maker, run.focus);
    if (call) await (maker.intent === "read" ? this.make(run, call) : this.write(run, call));
  }

  private nextWrite(run: EpisodeRun, isFilling: boolean): ToolProgress | undefined {
    const writes = this.tools().filter(({ intent }) => intent !== "read");
    return this.random.pick(writes, ({ name, intent }) => {
      // The rest of the episode may be refused after a change of settings.
      const works = this.trust.of(`write after ${lastWriteOf(run)}`, name) ** 2 * (changesSettings({ name }) ? 0.2 : 1);
      return works * (isFilling && intent === "create" ? 10 : this.promise(name));
    });
  }

  private async write(run: EpisodeRun, call: ToolCall, isReadBack = true): Promise<CallResult | undefined> {
    const last = lastWriteOf(run);
    const result = await this.make(run, call);
    if (!result) return undefined;
    const isShown = result.explored.changesState && (!isReadBack || (await this.readBack(run, result)));
    // A write may succeed and do nothing, as when it deletes what is not there.
    this.trust.note([`write after ${last}`, call.tool], isShown ? 1 : result.isReal ? 0.4 : 0);
    if (result.isReal && !isShown) this.state.explorer.values.credit(call.args, 0);
    return result;
  }

  /** After a write that worked: a variation of it, the same write again, each of its options and fields, or the life of what it made. */
  private async followUp(run: EpisodeRun, progress: ToolProgress, result: CallResult): Promise<void> {
    const { random, calls } = this;
    const { intent, name } = progress;
    const { call } = result.explored;
    const { focus } = run;
    if (this.isWorthVarying(result)) await this.write(run, calls.varied(run, call));
    if (!this.done.repeat.has(name) || random.chance(0.1)) await this.write(run, call);
    if (intent === "change" && (!this.done.repeat.has(name) || random.chance(0.15)))
      for (const next of [...calls.throughOptions(call), ...calls.partialChanges(progress, focus)]) {
        await this.write(run, next);
        await this.readInEveryWay(run);
      }
    this.done.repeat.add(name);
    const changes = this.tools().filter((one) => one.intent === "change" && !takesNothing(one));
    if (intent !== "create" || !random.chance(changes.some(({ answers }) => answers === 0) ? 0.5 : 0.15)) return;
    // A catalog often lists its tools in the order of a thing's life.
    const start = changes.length > LONGEST_CHAIN ? Math.floor(random.fraction() * (changes.length - 2)) : 0;
    for (const change of changes.slice(start, start + LONGEST_CHAIN)) {
      const next = calls.plain(change, focus);
      if (next) await this.write(run, next);
    }
  }

  /** Reads in up to three ways, and tells whether any of them showed the write. */
  private async readBack(run: EpisodeRun, { explored }: CallResult): Promise<boolean> {
    const { random, trust } = this;
    const write = explored.call.tool;
    const shows = (way: string, read: string): number =>
      this.reads().some(({ name }) => name === read) ? trust.of(`${way} after ${write}`, read) ** 3 : 0;
    const isRelated = ({ name }: ToolProgress): boolean => nounsOf(name).some((noun) => nounsOf(write).includes(noun));
    const ways: Record<string, () => ToolCall | undefined> = {
      overview: () =>
        random.pick(
          [...this.overviews.values()],
          ({ tool, args }) => shows("overview", tool) * (Object.keys(args).length === 0 ? 20 : 1),
        ),
      focused: () => {
        const reads = this.reads().filter((one) => !takesNothing(one));
        const read = random.pick(reads, (one) => shows("focused", one.name) * (isRelated(one) ? 3 : 1));
        return read && this.calls.plain(read, run.focus);
      },
      repeated: () => {
        const earlier = run.steps.filter(({ call, outcome }) => outcome === "answered" && run.isAboutFocus(call));
        return random.pick(earlier, ({ call }) => shows("repeated", call.tool))?.call;
      },
    };
    let isShown = false;
    for (const [way, choose] of Object.entries(ways)) {
      const call = choose();
      const read = call && (await this.make(run, call))?.explored;
      if (!read) continue;
      trust.note([`${way} after ${write}`, read.call.tool], Number(read.showsWrite));
      isShown ||= read.showsWrite;
      if (this.state.limits.isSlow(read.call.tool)) break;
    }
    return isShown;
  }

  /** Each of a few reads about the last write, since only one of them may show the field that it changed. */
  private async readInEveryWay(run: EpisodeRun): Promise<void> {
    const shows = ({ name }: ToolProgress): number => this.trust.of(`focused after ${lastWriteOf(run)}`, name);
    const reads = this.reads().filter((one) => !takesNothing(one));
    for (const read of reads.sort((one, other) => shows(other) - shows(one)).slice(0, MOST_WAYS_TO_READ)) {
      const call = this.calls.plain(read, run.focus);
      if (call && run.isAboutFocus(call) && !run.isRepeat(call)) await this.make(run, call);
    }
  }

  private async readSome(run: EpisodeRun, count: number): Promise<void> {
    for (let made = 0; made < count && !run.isOver; made++) {
      const progress = this.random.pick(this.reads(), (one) => this.promise(one.name) * (takesNothing(one) ? 0.3 : 1));
      if (progress && run.writes === 0) await this.callMaker(run, progress);
      const call = progress && this.calls.any(run, progress);
      if (call) await this.read(run, call, 2);
    }
  }

  /** A read changes nothing, so its further pages and its variations meet the same state. */
  private async read(run: EpisodeRun, call: ToolCall, depth: number): Promise<void> {
    if (run.isRepeat(call)) return;
    const first = await this.make(run, call);
    for (let [page, result] = [0, first]; result?.isReal && page < MOST_PAGES; page++) {
      const next = this.calls.nextPage(result);
      result = next && (await this.make(run, next));
    }
    if (depth === 0 || !first || !this.isWorthVarying(first)) return;
    for (let count = 0; count < VARIATIONS; count++) await this.read(run, this.calls.varied(run, call), depth - 1);
  }

  /** Each flaw of each argument, once. They come last, because one that is accepted changes the state off the record. */
  private async tryFlaws(run: EpisodeRun): Promise<void> {
    const { isWanted, limits } = this.state;
    const { flawed, flaws } = this.done;
    const worked = run.steps.filter(
      ({ step: { call }, outcome }) => call && outcome !== "refused" && isWanted(call) && !limits.isSlow(call),
    );
    for (const { call } of worked.toReversed().sort((one, other) => Number(one.isWrite) - Number(other.isWrite))) {
      const parts = [call.tool, ...Object.keys(call.args).map((key) => `${call.tool} ${key}`)];
      if (parts.every((part) => flawed.has(part))) continue;
      for (const part of parts) flawed.add(part);
      const all = await flawedCallsLike(call, run.player, this.state);
      for (const one of all.filter(({ flaw }) => !flaws.has(`${call.tool} ${flaw.words}`))) {
        flaws.add(`${call.tool} ${one.flaw.words}`);
        await run.make(one.call, { flaw: one.flaw });
      }
    }
  }

  private isWorthVarying({ isReal, newFeatures }: CallResult): boolean {
    const { explorer, code } = this.state;
    return isReal && explorer.isSandboxed && newFeatures.some((feature) => !code || isOfCode(feature));
  }

  /** How likely a call to the tool is to show something new. */
  private promise(tool: string): number {
    const progress = this.state.explorer.progressOf(tool);
    if (!progress || progress.isDropped) return 0;
    const isHopeless = progress.calls >= MOST_REFUSALS || this.state.explorer.sharedRefusals.holdsUp(tool);
    if (progress.answers === 0) return isHopeless ? 0.1 : 2;
    const untried = this.state.explorer.untried.countFor(tool);
    return Math.min(untried, STALE_CALLS) / 5 + 1 / (1 + progress.staleCalls / STALE_CALLS);
  }

  private reads(): ToolProgress[] {
    return this.tools().filter(({ intent }) => intent === "read");
  }
}

function lastWriteOf({ steps }: EpisodeRun): string {
  return steps.findLast(({ changesState }) => changesState)?.call.tool ?? "";
}
