import type { Answer } from "../../contracts/core/answer.js";
import type { JsonObject } from "../../contracts/core/json.js";
import type { Named, ToolCall } from "../../contracts/core/session.js";
import { guessCause } from "../guess/cause.js";
import { isLikely } from "../guess/guess.js";
import { hadNoWork, isEmpty, isRealAnswer } from "../guess/reply.js";
import { guessMakers } from "../guess/together.js";
import { changesSettings, guessIntent, guessReadStyle, type Intent } from "../guess/tool.js";
import { isValid } from "../schema/validator.js";
import { withDemandedArguments } from "./demanded-arguments.js";
import type { Feature } from "./features.js";
import type { GivenFiles } from "./given-files.js";
import type { Scalar } from "./memory.js";
import { ProjectReads } from "./project-reads.js";
import { SharedRefusals } from "./shared-refusals.js";
import { SoleValues } from "./sole-values.js";
import { onlyReads } from "./tool-access.js";
import { UntriedCombinations } from "./untried.js";
import { Values, type Wish } from "./values.js";

/** Other arguments will not bring the network back, so a tool gets this many calls that fail for lack of it. */
const MOST_OFFLINE_CALLS = 2;
/** The first refusals of a tool may say what to call before it. */
const REFUSALS_TO_READ = 3;

export interface ExplorerOptions {
  seed: number;
  /** Where paths are made up. Absent outside the sandbox, where none is. */
  folders?: string[];
  /** The files that path arguments may get. */
  files?: GivenFiles;
  /** Their tools need not be among those that get made-up arguments. */
  samples?: ToolCall[];
}

/** What is known of one tool so far. */
export interface ToolProgress {
  readonly name: string;
  /** Absent if it may get only its samples. It gains the arguments that its refusals demand. */
  tool?: Named;
  readonly samples: JsonObject[];
  intent: Intent;
  calls: number;
  /** The calls in which it did its work. */
  answers: number;
  offlineCalls: number;
  /** The calls since it last showed something new. */
  staleCalls: number;
  isDropped: boolean;
}

/** What one call showed. */
export interface LearnResult {
  /** The tool did its work. */
  isReal: boolean;
  /** The features that no earlier call had. */
  newFeatures: Feature[];
  /** The values that say which thing the call was about. */
  about: Scalar[];
}

/** Every tool is called in the first `least` rounds. The rest, up to `most`, are for those that have not answered. */
export interface Rounds {
  least: number;
  most: number;
}

/**
 * Makes up calls, and learns from their answers and from feedback. It does no I/O. The gate takes only its rounds, on one
 * launch. A recording starts with the same rounds, and goes on by feedback.
 */
export class Explorer {
  readonly values: Values;
  readonly untried: UntriedCombinations;
  readonly sharedRefusals = new SharedRefusals();
  private readonly progress = new Map<string, ToolProgress>();
  private readonly features = new Set<Feature>();
  private readonly soleValues: SoleValues;
  private readonly projectReads = new ProjectReads(() => this.files?.projectEntries() ?? []);
  private readonly makers = new Map<string, Set<string>>();
  readonly isSandboxed: boolean;
  readonly files?: GivenFiles;

  constructor(tools: Named[], { seed, folders, files, samples = [] }: ExplorerOptions) {
    this.values = new Values({ seed, folders, files });
    this.untried = new UntriedCombinations(tools);
    this.soleValues = new SoleValues(tools, files?.repository !== undefined);
    this.files = files;
    this.isSandboxed = folders !== undefined;
    for (const name of new Set([...tools.map((tool) => tool.name), ...samples.map(({ tool }) => tool)])) {
      const tool = tools.find((one) => one.name === name);
      this.progress.set(name, {
        name,
        tool,
        samples: samples.filter((sample) => sample.tool === name).map(({ args }) => args),
        // Opening a file changes what the other tools answer, even where it is said only to read.
        intent: name === files?.binaries?.opener ? "create" : guessIntent(tool ?? { name }).value,
        calls: 0,
        answers: 0,
        offlineCalls: 0,
        staleCalls: 0,
        isDropped: false,
      });
    }
  }

  /** The tools that may still be called, in the order of the catalog. */
  get tools(): ToolProgress[] {
    return [...this.progress.values()].filter(({ isDropped }) => !isDropped);
  }

  /** For a fresh server. Which kinds of value work is still known. */
  restart(folders: string[]): void {
    this.values.forget(folders);
  }

  progressOf(name: string): ToolProgress | undefined {
    return this.progress.get(name);
  }

  /** A tool that is dropped gets no more calls. */
  setDropped(name: string, isDropped: boolean): void {
    const progress = this.progress.get(name);
    if (progress) progress.isDropped = isDropped;
  }

  /** The tools to call in each round. An empty store hides most faults, so tools that have answered get some rounds too. */
  *rounds({ least, most }: Rounds, mayCall: (tool: ToolProgress) => boolean = () => true): Generator<ToolProgress[]> {
    for (let round = 1; round <= most; round++) {
      const open = this.tools.filter(mayCall);
      if (round > least && open.every(({ answers }) => answers > 0)) return;
      // A tool that has not answered may lack something that the others make, so they run again now and then.
      const isForAll = round <= least || (this.isSandboxed && round % 4 === 0);
      // The others get their chance before the settings change, and again after it.
      const waits = (tool: ToolProgress): boolean => this.isSandboxed && changesSettings(tool);
      const isLate =
        round >= (least + most) / 2 || (round > least && open.every((one) => one.answers > 0 || waits(one)));
      const isDue = (tool: ToolProgress): boolean => {
        if (waits(tool)) return tool.answers === 0 && isLate;
        if (tool.answers === 0) return isForAll || !this.sharedRefusals.holdsUp(tool.name);
        // A tool that removes things stops early, so that later calls find something in the store.
        return tool.intent === "remove" ? round === 1 : isForAll;
      };
      const withMakers = (tool: ToolProgress): ToolProgress[] =>
        tool.answers > 0 ? [tool] : [...this.makersOf(tool).filter(mayCall), tool];
      yield [...new Set(inWorkingOrder(open.filter(isDue)).flatMap(withMakers))];
    }
  }

  /** The tools that make an id, a handle or a session that this one seems to need. */
  makersOf({ name }: ToolProgress): ToolProgress[] {
    if (!this.makers.has(name)) this.lookForMakers(name);
    return this.tools.filter((other) => other.intent !== "remove" && this.makers.get(name)?.has(other.name));
  }

  /** Outside the sandbox, a tool gets only the arguments that it advertises. */
  private addDemanded(progress: ToolProgress, { args }: ToolCall, refusal: string): void {
    const amended = progress.tool && this.isSandboxed && withDemandedArguments(progress.tool, args, refusal);
    if (!amended) return;
    progress.tool = amended;
    this.files?.chooseFor([amended]);
  }

  private lookForMakers(name: string, refusal?: string): void {
    const tool = this.progress.get(name)?.tool;
    const listed = this.tools.flatMap((one) => one.tool ?? []);
    const found = tool ? guessMakers(tool, listed, refusal).value : [];
    const opener = this.files?.binaries?.opener;
    if (opener && opener !== name) found.push(opener);
    this.makers.set(name, new Set([...(this.makers.get(name) ?? []), ...found]));
  }

  /** Outside the sandbox, a value from a reply may name real data, so only a read-only tool gets one. */
  mayFeedBack(tool: Named | undefined): boolean {
    return this.isSandboxed || onlyReads(tool);
  }

  /** Other valid arguments on each use. Undefined if we find none. */
  argumentsFor({ tool, intent }: ToolProgress, wish: Omit<Wish, "fedBack" | "intent"> = {}): JsonObject | undefined {
    const fedBack = this.mayFeedBack(tool);
    const args = tool && this.values.argumentsFor(tool, { ...wish, intent, fedBack });
    if (!args || !fedBack) return args;
    const sole = this.soleValues.among(args, this.values.random, this.files?.repository?.path ?? this.values.folder);
    // The same object, by which `values` knows what to credit.
    return isValid(Object(tool.inputSchema), tool.name, { ...args, ...sole }) ? Object.assign(args, sole) : args;
  }

  readsProject(call: ToolCall, answer: Answer): boolean {
    const { tool, intent } = this.progress.get(call.tool) ?? {};
    return intent === "read" && !answer.refused && this.projectReads.has(tool, call, answer);
  }

  /** `feedback` is whatever else the call was seen to do, such as the code that it ran. */
  learn(call: ToolCall, answer: Answer, feedback: Feature[] = []): LearnResult {
    const progress = this.progress.get(call.tool);
    const isReal = isRealAnswer(answer, call);
    const newFeatures = feedback.filter((feature) => !this.features.has(feature));
    for (const feature of newFeatures) this.features.add(feature);
    if (progress) {
      progress.calls++;
      progress.staleCalls = newFeatures.length > 0 ? 0 : progress.staleCalls + 1;
      if (isReal) progress.answers += Number(!hadNoWork(answer, call));
      else if (isLikely(guessCause(answer.text), "network")) progress.offlineCalls++;
      if (progress.answers === 0 && progress.offlineCalls >= MOST_OFFLINE_CALLS) progress.isDropped = true;
    }
    this.soleValues.note(call.args, isReal ? undefined : answer.text);
    this.sharedRefusals.note(call, isReal ? undefined : answer.text);
    if (!isReal) {
      this.values.hearRefusal(call, answer);
      if (progress?.answers === 0 && progress.calls > REFUSALS_TO_READ) this.addDemanded(progress, call, answer.text);
      if (progress?.answers === 0 && progress.calls <= REFUSALS_TO_READ) this.lookForMakers(call.tool, answer.text);
      return { isReal, newFeatures, about: [] };
    }
    const isOfProject = this.readsProject(call, answer);
    const foundNothing = progress?.intent === "read" && (isEmpty(answer) || isOfProject);
    if (!foundNothing) this.untried.note(call);
    this.values.credit(call.args, foundNothing ? 0.3 : 1);
    // The project's own files must not become the arguments of later calls.
    const about = this.values.learn(call, isOfProject ? undefined : answer, progress?.intent);
    return { isReal, newFeatures, about };
  }
}

/** What creates, what changes, what lists, what gets, and last what removes. */
export function inWorkingOrder<Tool extends Pick<ToolProgress, "name" | "intent">>(tools: Tool[]): Tool[] {
  const rank = ({ name, intent }: Tool): number =>
    ({ create: 0, change: 1, read: guessReadStyle(name).value === "get" ? 3 : 2, remove: 4 })[intent];
  return tools.toSorted((one, other) => rank(one) - rank(other));
}
