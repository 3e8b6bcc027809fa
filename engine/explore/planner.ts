import type { BlockId, SourceHint } from "../../contracts/core/code.js";
import { isObject, type JsonObject } from "../../contracts/core/json.js";
import type { ToolCall } from "../../contracts/core/session.js";
import { labelOf } from "../guess/field.js";
import { guessNumberForm } from "../guess/forms.js";
import { guessIntent, nounsOf } from "../guess/tool.js";
import { savedFrom } from "../play/judge-step.js";
import { filled } from "../play/variables.js";
import { propertiesOf, requiredOf } from "../schema/shapes.js";
import { type ExploredStep, withSetup } from "./episode.js";
import type { EpisodeRun, Made, Surroundings } from "./episode-run.js";
import type { Rounds, ToolProgress } from "./explorer.js";
import { isOfCode } from "./features.js";
import { escapingCalls, type FlawedCall, invalidCalls } from "./flawed-calls.js";
import { fieldsOfAnswer, type Scalar } from "./memory.js";
import { type Random, Trust } from "./random.js";
import { isValid } from "./random-arguments.js";
import { Variations } from "./vary.js";

/** A tool that has refused this often without ever answering no longer comes first. */
const MOST_REFUSALS = 25;
/** After this many calls with nothing new, a tool is called half as often. */
const STALE_CALLS = 10;
const VARIATIONS = 3;
const MOST_PAGES = 3;
const LONGEST_CORPUS_ENTRY = 12;

/** What one episode is to be like. */
export interface EpisodeShape {
  /** The writes that it makes. */
  writes: number;
  /** The reads at its end. */
  reads: number;
  /** It mostly adds, so that lists grow past their first page. */
  isCrowded?: boolean;
}

/** Steps whose last one showed something new. */
type CorpusEntry = readonly ExploredStep[];

/** Chooses the calls of each episode from what the earlier ones showed. */
export class Planner {
  private readonly random: Random;
  private readonly variations: Variations;
  /** Which write works after which, and which read shows which write. */
  private readonly trust = new Trust();
  private readonly corpus: CorpusEntry[] = [];
  private readonly timesResumed = new Map<CorpusEntry, number>();
  private readonly blocksOf = new Map<string, Set<BlockId>>();
  /** The reads that work on a fresh server, such as a list of everything, by their text. */
  private readonly overviews = new Map<string, ToolCall>();
  private readonly flawsTried = new Set<string>();
  private readonly calledTwice = new Set<string>();

  constructor(
    private readonly around: Surroundings,
    private readonly seed: number,
    /** Whether a tool is ours to choose. Any tool may still be called to repeat the steps of the corpus. */
    private readonly mayChoose: (tool: string) => boolean,
  ) {
    this.random = around.explorer.values.random;
    this.variations = new Variations(this.random);
  }

  /** The samples, and then every tool until it has answered. */
  async open(run: EpisodeRun, rounds: Rounds): Promise<void> {
    const { explorer } = this.around;
    for (const { name } of this.reads().filter(needsNothing)) await this.read(run, { tool: name, args: {} }, 0);
    for (const { name, samples } of explorer.tools)
      for (const args of samples) await this.make(run, { tool: name, args });
    for (const due of explorer.rounds(rounds, ({ name }) => this.mayChoose(name))) {
      for (const progress of due) {
        const call = this.callTo(run, progress, { focus: run.focus, isPlain: true });
        const made = call && (await this.make(run, call));
        if (made?.isReal) await this.findIntent(run, progress, made);
        if (made?.explored.changesState && progress.intent !== "read") await this.readBack(run, made);
      }
      if (run.isOver) return;
    }
  }

  async explore(run: EpisodeRun, { writes, reads, isCrowded = false }: EpisodeShape): Promise<void> {
    const { random } = this;
    // Real data is never brought to an earlier state.
    const isResumed = this.around.explorer.isSandboxed && !isCrowded && random.chance(0.5) && (await this.resume(run));
    if (!isResumed) await this.readSome(run, 1);
    const goal = isResumed ? Math.max(writes, run.writes + 2) : writes;
    const creates = isCrowded ? goal * 0.8 : random.fraction() * goal * 0.6;
    for (let tries = 0; run.writes < goal && tries < 4 * goal && !run.isOver; tries++) {
      const progress = this.nextWrite(run, run.writes < creates);
      if (progress) await this.callMaker(run, progress);
      const call = progress && this.callTo(run, progress, { focus: random.chance(0.5) ? run.focus : [] });
      if (!call) continue;
      const made = await this.write(run, call, !isCrowded);
      if (made && this.isWorthVarying(made)) await this.write(run, this.varied(run, call), !isCrowded);
      if (!isCrowded) await this.readSome(run, 1);
    }
    await this.readSome(run, reads);
    if (this.around.explorer.isSandboxed) await this.tryFlaws(run);
  }

  private async make(run: EpisodeRun, call: ToolCall): Promise<Made | undefined> {
    const made = await run.make(call);
    if (!made) return undefined;
    const { explored, isReal, newFeatures } = made;
    const blocks = this.blocksOf.get(call.tool) ?? new Set();
    for (const block of explored.ran.keys()) blocks.add(block);
    this.blocksOf.set(call.tool, blocks);
    const isOverview = isReal && !explored.isWrite && run.writes === 0 && explored.savers.length === 0;
    if (isOverview) this.overviews.set(JSON.stringify(call), call);
    if (newFeatures.length > 0 && isReal && run.writes > 0) {
      const entry = withSetup(run.steps, run.steps.length - 1, [explored]);
      if (entry.length <= LONGEST_CORPUS_ENTRY) this.corpus.push(entry);
    }
    return made;
  }

  /** Repeats the steps of a corpus entry, to go on from its state. */
  private async resume(run: EpisodeRun): Promise<boolean> {
    const { random, timesResumed } = this;
    const entry = random.pick(
      this.corpus,
      (one) => this.promise(one.at(-1)?.call.tool ?? "") / (1 + (timesResumed.get(one) ?? 0)) ** 2,
    );
    if (!entry) return false;
    timesResumed.set(entry, (timesResumed.get(entry) ?? 0) + 1);
    const variables = new Map(run.player.variables);
    for (const explored of entry) {
      const { step, call } = explored;
      const again = step.call ? { tool: call.tool, args: filled(step.args ?? {}, variables) as JsonObject } : call;
      const isVaried = explored === entry.at(-1) && random.chance(0.5);
      const made = await this.make(run, isVaried ? this.varied(run, again) : again);
      if (!made) break;
      if (isVaried && made.explored.changesState) await this.readBack(run, made);
      for (const [name, save] of Object.entries(step.save ?? {}))
        variables.set(name, savedFrom(save, made.answer, variables) ?? "missing");
    }
    return true;
  }

  /** Mostly a tool is called only once something has made what it needs. */
  private async callMaker(run: EpisodeRun, progress: ToolProgress): Promise<void> {
    const makers = this.around.explorer
      .makersOf(progress)
      .filter(({ name, answers }) => answers > 0 && this.mayChoose(name));
    const hasMade = ({ name }: ToolProgress): boolean =>
      run.steps.some(({ call, outcome }) => call.tool === name && outcome === "answered");
    const maker = !makers.some(hasMade) && this.random.chance(0.9) && this.random.pick(makers);
    const call = maker && this.callTo(run, maker, { focus: run.focus, isPlain: true });
    if (call) await (maker.intent === "read" ? this.make(run, call) : this.write(run, call, true));
  }

  private nextWrite(run: EpisodeRun, isFilling: boolean): ToolProgress | undefined {
    const writes = this.tools().filter(({ intent }) => intent !== "read");
    const last = lastWriteOf(run);
    // A catalog often lists its tools in the order of a thing's life.
    const following = writes[writes.findIndex(({ name }) => name === last) + 1];
    if (last && !isFilling && following && this.random.chance(0.2)) return following;
    return this.random.pick(writes, ({ name, intent }) => {
      const works = this.trust.of(`write after ${last}`, name) ** 2;
      return isFilling && intent === "create" ? 10 * works : works * this.promise(name);
    });
  }

  private async write(run: EpisodeRun, call: ToolCall, isReadBack: boolean): Promise<Made | undefined> {
    const last = lastWriteOf(run);
    const made = await this.make(run, call);
    if (!made) return undefined;
    const isShown = made.explored.changesState && (!isReadBack || (await this.readBack(run, made)));
    // A write may succeed and do nothing, as when it deletes what is not there.
    this.trust.note([`write after ${last}`, call.tool], isShown ? 1 : made.isReal ? 0.4 : 0);
    if (made.isReal && !isShown) this.around.explorer.values.credit(call.args, 0);
    return made;
  }

  /** Reads until the write has been seen, and tells whether it was. */
  private async readBack(run: EpisodeRun, { explored }: Made): Promise<boolean> {
    const { random, trust } = this;
    const write = explored.call.tool;
    const shows = (way: string, read: string): number => trust.of(`${way} after ${write}`, read) ** 3;
    const isRelated = ({ name }: ToolProgress): boolean => nounsOf(name).some((noun) => nounsOf(write).includes(noun));
    const ways: Record<string, () => ToolCall | undefined> = {
      overview: () =>
        random.pick(
          [...this.overviews.values()].filter(({ tool }) => this.mayChoose(tool)),
          ({ tool, args }) => shows("overview", tool) * (Object.keys(args).length === 0 ? 20 : 1),
        ),
      focused: () => {
        const read = random.pick(
          this.reads().filter((one) => !takesNothing(one)),
          (one) => shows("focused", one.name) * (isRelated(one) ? 3 : 1),
        );
        return read && this.callTo(run, read, { focus: run.focus, isPlain: true });
      },
      repeated: () => {
        const earlier = run.steps.filter(({ isWrite, outcome }) => !isWrite && outcome === "answered");
        const calls = earlier.map(({ call }) => call).filter((call) => run.isAboutFocus(call));
        return random.pick(calls, ({ tool }) => shows("repeated", tool));
      },
    };
    let isShown = false;
    for (const [way, choose] of Object.entries(ways)) {
      const call = choose();
      const made = call && (await this.make(run, call));
      if (!made) continue;
      trust.note([`${way} after ${write}`, made.explored.call.tool], Number(made.explored.showsWrite));
      isShown ||= made.explored.showsWrite;
      if (this.around.limits.isSlow(made.explored.call.tool)) break;
    }
    return isShown;
  }

  private async readSome(run: EpisodeRun, count: number): Promise<void> {
    for (let made = 0; made < count && !run.isOver; made++) {
      const progress = this.random.pick(this.reads(), (one) => this.promise(one.name) * (takesNothing(one) ? 0.3 : 1));
      if (progress && run.writes === 0) await this.callMaker(run, progress);
      const call = progress && this.callTo(run, progress, { focus: this.random.chance(0.4) ? run.focus : [] });
      if (call) await this.read(run, call, 2);
    }
  }

  /** A read changes nothing, so its further pages and its variations meet the same state. */
  private async read(run: EpisodeRun, call: ToolCall, depth: number): Promise<void> {
    const first = await this.make(run, call);
    for (let [page, made] = [0, first]; made?.isReal && page < MOST_PAGES; page++) {
      const next = this.nextPage(call, made);
      made = next && (await this.make(run, next));
    }
    if (depth === 0 || !first || !this.isWorthVarying(first)) return;
    for (let count = 0; count < VARIATIONS; count++) await this.read(run, this.varied(run, call), depth - 1);
  }

  private nextPage({ tool, args }: ToolCall, { answer }: Made): ToolCall | undefined {
    const { explorer } = this.around;
    const progress = explorer.progressOf(tool);
    const key = keysOf(progress).find((name) => labelOf(name, []).kind === "cursor");
    if (key === undefined || !explorer.mayFeedBack(progress?.tool)) return undefined;
    const cursor = fieldsOfAnswer(tool, answer).findLast(({ kind }) => kind === "cursor");
    return cursor && { tool, args: { ...args, [key]: cursor.value } };
  }

  /** Where a name does not say: a tool that gives the same data twice reads, and one that gives a new id creates. */
  private async findIntent(run: EpisodeRun, progress: ToolProgress, first: Made): Promise<void> {
    const { tool, name } = progress;
    if (!tool || !this.around.explorer.isSandboxed || this.calledTwice.has(name)) return;
    if (guessIntent(tool).sure !== "unsure" || progress.intent === "read") return;
    this.calledTwice.add(name);
    const second = await this.make(run, first.explored.call);
    if (!second?.isReal) return;
    const idsOf = ({ answer }: Made): string =>
      String(fieldsOfAnswer(name, answer).flatMap(({ kind, value }) => (kind === "id" ? value : [])));
    // A write may answer "Done" twice.
    const isData = takesNothing(progress) || /\n|\[[[{"]|^\[\]$/.test(first.answer.text);
    const gaveSameData = isData && first.explored.answer === second.explored.answer;
    progress.intent = guessIntent(tool, { gaveNewIds: idsOf(first) !== idsOf(second), gaveSameData }).value;
  }

  /** Each tool's flawed calls, once. They come last, because one that is accepted leaves a state that we cannot name. */
  private async tryFlaws(run: EpisodeRun): Promise<void> {
    const { explorer, code, isWanted, limits } = this.around;
    const { session, variables } = run.player;
    const worked = run.steps.filter(({ step, outcome }) => step.call && isWanted(step.call) && outcome === "answered");
    const untried = worked.filter(({ call }) => !this.flawsTried.has(call.tool) && !limits.isSlow(call.tool));
    if (untried.length === 0) return;
    const hasFiles = (session.child?.sandbox?.writtenFiles().size ?? 0) > 0;
    const flawed: FlawedCall[] = [];
    for (const { call } of new Map(untried.map((step) => [step.call.tool, step])).values()) {
      const listed = explorer.progressOf(call.tool)?.tool;
      this.flawsTried.add(call.tool);
      if (listed) flawed.push(...escapingCalls(call, listed, variables, hasFiles));
      if (listed && code) flawed.push(...(await invalidCalls(call, listed, this.seed)));
    }
    const isWrite = ({ call }: FlawedCall): number => Number(explorer.progressOf(call.tool)?.intent !== "read");
    for (const { call, flaw } of flawed.toSorted((one, other) => isWrite(one) - isWrite(other)))
      await run.make(call, flaw);
  }

  private callTo(
    run: EpisodeRun,
    progress: ToolProgress,
    { focus, isPlain = false }: { focus: Scalar[]; isPlain?: boolean },
  ): ToolCall | undefined {
    const { random } = this;
    const { name, samples } = progress;
    // Several filters at once mostly leave nothing, and one bad option spoils a whole write.
    const only = random.chance(0.35) ? random.pick(optionalKeysOf(progress)) : undefined;
    const isSample = samples.length > 0 && random.chance(0.1);
    const made = isSample ? undefined : this.around.explorer.argumentsFor(progress, { focus, only });
    const args = made ?? random.pick(samples);
    const call = args && { tool: name, args };
    return call && made && !isPlain && progress.answers > 0 && random.chance(0.3) ? this.varied(run, call) : call;
  }

  private isWorthVarying({ isReal, newFeatures }: Made): boolean {
    return isReal && this.around.explorer.isSandboxed && newFeatures.some((one) => !this.around.code || isOfCode(one));
  }

  /** The call with one thing changed, or else as it is. */
  private varied(run: EpisodeRun, call: ToolCall): ToolCall {
    const { explorer } = this.around;
    const progress = explorer.progressOf(call.tool);
    if (!progress?.tool || !explorer.isSandboxed) return call;
    const saved = new Set([...run.player.variables.values()].map(String));
    const isFromReply = (value: unknown): boolean => typeof value === "string" && saved.has(value);
    const hints = this.hintsFor(progress);
    for (let tries = 0; tries < 4; tries++) {
      const only = this.random.pick(optionalKeysOf(progress));
      const args =
        hints.length > 0 && this.random.chance(0.5)
          ? this.variations.withHint(call.tool, call.args, hints, isFromReply)
          : this.variations.nearby(call.args, explorer.argumentsFor(progress, { only }) ?? {}, isFromReply);
      const isNew = JSON.stringify(args) !== JSON.stringify(call.args);
      if (isNew && isValid(schemaOf(progress), call.tool, args)) return { tool: call.tool, args };
    }
    return call;
  }

  /** What the tool's own code tests for. A text that is written may also hold the syntax that a read will parse. */
  private hintsFor({ name, intent }: ToolProgress): SourceHint[] {
    const { code } = this.around;
    if (!code) return [];
    const own = code.hints(this.blocksOf.get(name) ?? []);
    if (intent === "read") return own;
    const ofReads = code.hints(this.reads().flatMap((read) => [...(this.blocksOf.get(read.name) ?? [])]));
    return [...own, ...ofReads.filter(({ kind }) => kind !== "equals")];
  }

  /** How likely a call is to show something new. */
  private promise(tool: string): number {
    const progress = this.around.explorer.progressOf(tool);
    if (!progress || progress.isDropped) return 0;
    if (progress.answers === 0) return progress.calls < MOST_REFUSALS ? 2 : 0.1;
    return 1 / (1 + progress.staleCalls / STALE_CALLS);
  }

  tools(): ToolProgress[] {
    return this.around.explorer.tools.filter(({ name }) => this.mayChoose(name));
  }

  private reads(): ToolProgress[] {
    return this.tools().filter(({ intent }) => intent === "read");
  }
}

function lastWriteOf({ steps }: EpisodeRun): string {
  return steps.findLast(({ changesState }) => changesState)?.call.tool ?? "";
}

function schemaOf(progress: ToolProgress | undefined): JsonObject {
  return isObject(progress?.tool?.inputSchema) ? progress.tool.inputSchema : {};
}

function keysOf(progress: ToolProgress | undefined): string[] {
  return Object.keys(propertiesOf(schemaOf(progress)));
}

function optionalKeysOf(progress: ToolProgress): string[] {
  const required = requiredOf(schemaOf(progress));
  return keysOf(progress).filter((key) => !required.includes(key) && guessNumberForm(key).value !== "deadline");
}

function needsNothing(progress: ToolProgress): boolean {
  return progress.tool !== undefined && requiredOf(schemaOf(progress)).length === 0;
}

function takesNothing(progress: ToolProgress): boolean {
  return progress.tool !== undefined && keysOf(progress).length === 0;
}
