import type { Answer } from "../../contracts/core/answer.js";
import { at, isObject, type JsonObject } from "../../contracts/core/json.js";
import type { Named, ToolCall } from "../../contracts/core/session.js";
import { fieldsOfAnswer, type Scalar } from "../../engine/explore/memory.js";
import { Trust } from "../../engine/explore/random.js";
import { isDeadline } from "../../engine/explore/styles.js";
import { Values } from "../../engine/explore/values.js";
import { labelOf } from "../../engine/guess/field.js";
import { isEmpty, isRealAnswer } from "../../engine/guess/reply.js";
import { withoutTimes } from "../../engine/guess/times.js";
import { guessIntent, type Intent, nounsOf } from "../../engine/guess/tool.js";
import { propertiesOf, requiredOf } from "../../engine/schema/shapes.js";

const MOST_PAGES = 3;
const LONGEST_CHAIN = 5;
/** The size of an answer, as `compare` measures it, above which more is removed than added. */
const FULL = 900;
/** A tool that has refused this often without ever answering no longer comes first. */
const PATIENCE = 25;
const TRIALS = 4;
const WRITES_FOR_A_SWEEP = 22;
const LONGEST_SWEEP = 24;

export interface ExplorerOptions {
  seed: number;
  sandboxed: boolean;
  /** Where paths are made up, in the sandbox. */
  folders: string[];
  /** Made first, and again now and then. Their tools need not be among those that get generated arguments. */
  samples?: ToolCall[];
}

interface Operation {
  name: string;
  /** Absent if it may get only its samples. */
  tool?: Named;
  intent: Intent;
  samples: JsonObject[];
  tries: number;
  /** A refused call counts for less, so a tool that is hard to please gets more of them. */
  useInLaunch: number;
  answers: number;
  /** A read has been seen to change after it. */
  hasEffect: boolean;
  /** How many more of its calls are made twice, to see what a tool does whose name does not say. */
  trials: number;
}

/** Chooses the next call: every tool until it has answered, reads after each write, and use after a delete. */
export class Explorer {
  readonly values: Values;
  private operations: Operation[];
  private queue: (() => ToolCall | undefined)[] = [];
  private focus: Scalar[] = [];
  /** The last write, until the reads after it have shown whether it did anything. */
  private write?: { call: ToolCall; operation: Operation; changed: boolean };
  private readonly lastAnswers = new Map<string, { call: ToolCall; size: number }>();
  private readonly changes = new Trust();
  private readonly made = new Set<string>();
  /** The call that is being made again, and what it answered first. */
  private trial?: { call: ToolCall; answer: Answer };
  private writes = 0;
  private nextSweep = 0;
  private pages = 0;
  /** Calls on one thing, in the order of the catalog, which is often that of its life. */
  private chain: (() => ToolCall | undefined)[] = [];
  private crowded = false;

  constructor(
    tools: Named[],
    private readonly options: ExplorerOptions,
  ) {
    const { seed, sandboxed, folders, samples = [] } = options;
    this.values = new Values({ seed, folders: sandboxed ? folders : undefined });
    this.operations = [...new Set([...tools.map(({ name }) => name), ...samples.map(({ tool }) => tool)])].map(
      (name) => {
        const tool = tools.find((one) => one.name === name);
        const its = samples.filter((sample) => sample.tool === name).map(({ args }) => args);
        const counts = { tries: 0, useInLaunch: 0, answers: 0, hasEffect: false };
        const trials = sandboxed && guessIntent(tool ?? { name }).sure === "unsure" ? TRIALS : 0;
        return { name, tool, intent: guessIntent(tool ?? { name }).value, samples: its, trials, ...counts };
      },
    );
    this.restart(folders);
  }

  /** For a new launch. A `crowded` one mostly adds, so that lists grow past their first page. */
  restart(folders: string[], crowded = false): void {
    this.values.forget(folders);
    this.lastAnswers.clear();
    this.made.clear();
    this.chain = [];
    this.nextSweep = WRITES_FOR_A_SWEEP;
    [this.focus, this.write, this.writes, this.crowded] = [[], undefined, 0, crowded];
    for (const operation of this.operations) operation.useInLaunch = 0;
    const overviews = this.reads().filter(needsNothing);
    const samples = this.options.samples ?? [];
    this.queue = [
      ...overviews.map((read) => () => ({ tool: read.name, args: {} })),
      ...samples.map((call) => () => call),
    ];
  }

  /** Makes no more calls to a tool. */
  drop(tool: string): void {
    this.operations = this.operations.filter(({ name }) => name !== tool);
  }

  unanswered(): string[] {
    return this.operations.filter(({ answers }) => answers === 0).map(({ name }) => name);
  }

  /** Undefined if no call can be made. */
  next(): ToolCall | undefined {
    for (let tries = 0; tries < 20 + 4 * this.operations.length; tries++) {
      const call = this.queue.length > 0 ? this.queue.shift()?.() : this.begin();
      if (call && this.named(call.tool)) return call;
    }
    return undefined;
  }

  learn(call: ToolCall, answer: Answer): void {
    const operation = this.named(call.tool);
    if (!operation) return;
    const worked = isRealAnswer(answer, call);
    if (worked) operation.answers++;
    if (worked) operation.useInLaunch += 0.7;
    else this.values.hearRefusal(call, answer);
    this.tryTwice(operation, call, answer);
    const about = worked ? this.values.learn(call, answer, operation.intent) : [];
    if (operation.intent === "read") {
      if (worked) this.values.credit(call.args, isEmpty(answer) ? 0.3 : 1);
      const shows = worked && !isEmpty(answer) && this.isAboutFocus(call);
      if (this.write) this.changes.note([`about ${this.write.operation.name}`, call.tool], Number(shows));
      this.compare(call, answer);
      if (worked) this.turnPage(operation, call, answer);
    } else if (worked) {
      this.settleWrite();
      [this.focus, this.write] = [about, { call, operation, changed: false }];
      this.writes++;
      this.planReads(operation);
      if (operation.intent === "create") this.planChain(about);
    } else if (this.values.random.chance(0.25)) {
      // A refused write must have changed nothing.
      this.queue.push(() => this.overview());
    }
  }

  /** A tool that gives the same data twice reads, and one that gives a new id each time creates. */
  private tryTwice(operation: Operation, call: ToolCall, answer: Answer): void {
    const first = this.trial?.call === call ? this.trial.answer : undefined;
    this.trial = undefined;
    if (!isRealAnswer(answer, call)) return;
    if (first) {
      const idsOf = (one: Answer): string =>
        String(fieldsOfAnswer(call.tool, one).flatMap(({ kind, value }) => (kind === "id" ? value : [])));
      const isData = takesNothing(operation) || /\n|\[[[{"]|^\[\]$/.test(answer.text);
      const mayRead = at(operation.tool, "annotations", "readOnlyHint") !== false;
      if (idsOf(first) !== idsOf(answer)) operation.intent = "create";
      else if (isData && mayRead && withoutTimes(first.text, "") === withoutTimes(answer.text, ""))
        operation.intent = "read";
    } else if (operation.intent === "change" && operation.trials > 0) {
      operation.trials--;
      this.trial = { call, answer };
      this.queue.unshift(() => call);
    }
  }

  private isAboutFocus({ args }: ToolCall): boolean {
    const values = Object.values(args).flat().map(String);
    return this.focus.some((value) => values.includes(String(value)));
  }

  private named(tool: string): Operation | undefined {
    return this.operations.find(({ name }) => name === tool);
  }

  private reads(): Operation[] {
    return this.operations.filter(({ intent }) => intent === "read");
  }

  private begin(): ToolCall | undefined {
    this.settleWrite();
    const { random } = this.values;
    if (this.chain.length > 0) return this.chain.shift()?.();
    if (this.writes >= this.nextSweep) this.planSweep();
    const fullness = Math.max(0, ...[...this.lastAnswers.values()].map(({ size }) => size));
    const operation = random.pick(this.operations, (one) => this.urgency(one, fullness));
    return operation && this.callTo(operation, random.chance(0.45) ? this.focus : []);
  }

  private urgency(operation: Operation, fullness = 0): number {
    const { intent, answers, tries, useInLaunch } = operation;
    const filling = this.writes < 4 || this.crowded || (fullness < FULL / 3 && this.writes % 3 === 0);
    // A full store makes every reply long, and shows nothing more.
    const isFull = !this.crowded && fullness > FULL;
    const byIntent = filling
      ? { create: 8, change: 1, remove: 0.3, read: 0.8 }
      : { create: isFull ? 1 : 2.5, change: 2.5, remove: isFull ? 3 : 1, read: 0.8 };
    const isBare = takesNothing(operation) ? (intent === "change" ? 0.3 : 0.1) : 1;
    const isDue = answers > 0 ? 1 : tries < PATIENCE ? 3 : 0.2;
    return (byIntent[intent] * isBare * isDue) / (1 + useInLaunch) ** 0.7;
  }

  private callTo(operation: Operation, focus: Scalar[], only = this.soleOption(operation)): ToolCall | undefined {
    const { name, tool, samples } = operation;
    const { random } = this.values;
    operation.tries++;
    operation.useInLaunch += 0.3;
    const fedBack = this.options.sandboxed || at(tool, "annotations", "readOnlyHint") === true;
    const isSample = samples.length > 0 && random.chance(0.1);
    const make = (): JsonObject | undefined =>
      tool && !isSample
        ? this.values.argumentsFor(tool, { fedBack, focus, only, intent: operation.intent })
        : undefined;
    let made = make();
    // A repeat shows something too, but less often than it comes up.
    for (let again = 0; again < 2 && this.made.has(JSON.stringify([name, made])) && random.chance(0.8); again++)
      made = make();
    this.made.add(JSON.stringify([name, made]));
    const args = made ?? random.pick(samples);
    return args && { tool: name, args };
  }

  /** Several filters at once mostly leave nothing, and one bad option spoils a whole write. */
  private soleOption(operation: Operation): string | undefined {
    const { random } = this.values;
    return random.chance(0.25) ? random.pick(optionsOf(operation)) : undefined;
  }

  /** Each option of each read by itself, now that there is something to filter and to sort. */
  private planSweep(): void {
    const { random } = this.values;
    this.nextSweep = this.writes + WRITES_FOR_A_SWEEP;
    const calls = this.reads().flatMap((read) => optionsOf(read).map((key) => () => this.callTo(read, [], key)));
    this.queue.push(...calls.filter(() => random.chance(LONGEST_SWEEP / calls.length)));
  }

  private planChain(focus: Scalar[]): void {
    if (this.chain.length > 0 || !this.values.random.chance(this.crowded ? 0.1 : 0.35)) return;
    const changes = this.operations.filter((one) => one.intent === "change" && !takesNothing(one));
    const start = changes.length > LONGEST_CHAIN ? Math.floor(this.values.random.fraction() * changes.length) : 0;
    const some = changes.slice(start, start + LONGEST_CHAIN);
    this.chain = (this.values.random.chance(0.4) ? some.reverse() : some).map(
      (operation) => () => this.callTo(operation, focus),
    );
  }

  private planReads({ name }: Operation): void {
    const { random } = this.values;
    if (this.crowded && random.chance(0.6)) return;
    const nouns = nounsOf(name);
    const focused = (): ToolCall | undefined => {
      const related = (read: Operation): number => (nounsOf(read.name).some((noun) => nouns.includes(noun)) ? 3 : 1);
      const read = random.pick(this.reads(), (one) =>
        takesNothing(one) ? 0 : related(one) * this.urgency(one) * this.changes.of(`about ${name}`, one.name) ** 2,
      );
      return read && this.callTo(read, this.focus);
    };
    const again = (): ToolCall | undefined => {
      const earlier = [...this.lastAnswers.values()].map(({ call }) => call);
      const about = earlier.filter((call) => this.isAboutFocus(call));
      return random.pick(about, ({ tool }) => this.changes.of(`tool after ${name}`, tool) ** 2);
    };
    this.queue.push(() => this.overview(), focused);
    if (random.chance(0.6)) this.queue.push(again);
  }

  /** An earlier read whose answer tends to change, such as a list of everything. */
  private overview(): ToolCall | undefined {
    const weightOf = ([key, { call, size }]: [string, { call: ToolCall; size: number }]): number =>
      (this.changes.of("call", key) * this.changes.of(`tool after ${this.write?.operation.name}`, call.tool)) ** 2 *
      Math.min(size + 50, 1000) *
      (Object.keys(call.args).length === 0 ? 60 : 1);
    return this.values.random.pick([...this.lastAnswers], weightOf)?.[1].call;
  }

  private compare(call: ToolCall, answer: Answer): void {
    const key = JSON.stringify(call);
    // Only its length counts, without numbers and ids, so that nothing random has a say in the choice of calls.
    const size = answer.refused
      ? 0
      : withoutTimes(answer.text, "").replace(/(?<![\w-])(?=[\w-]*(\d|[a-z][A-Z]))[\w.-]+|[\w-]{8,}|\s+/g, "0").length;
    const before = this.lastAnswers.get(key)?.size;
    if (before !== undefined || !answer.refused) this.lastAnswers.set(key, { call, size });
    if (before === undefined || !this.write) return;
    const changed = before !== size;
    this.changes.note(["call", key], Number(changed));
    this.changes.note([`tool after ${this.write.operation.name}`, call.tool], Number(changed));
    this.write.changed ||= changed;
  }

  private settleWrite(): void {
    if (!this.write) return;
    const { call, operation, changed } = this.write;
    operation.hasEffect ||= changed;
    this.values.credit(call.args, changed || !operation.hasEffect ? 1 : 0.4);
    this.write = undefined;
  }

  private turnPage({ tool }: Operation, call: ToolCall, answer: Answer): void {
    const key = Object.keys(propertiesOf(schemaOf(tool))).find((name) => labelOf(name, []).kind === "cursor");
    const mayFeed = this.options.sandboxed || at(tool, "annotations", "readOnlyHint") === true;
    const cursor = key && mayFeed && fieldsOfAnswer(call.tool, answer).findLast(({ kind }) => kind === "cursor");
    this.pages = cursor && this.pages < MOST_PAGES ? this.pages + 1 : 0;
    if (cursor && this.pages > 0) this.queue.unshift(() => ({ ...call, args: { ...call.args, [key]: cursor.value } }));
  }
}

function schemaOf(tool: Named | undefined): JsonObject {
  return isObject(tool?.inputSchema) ? tool.inputSchema : {};
}

function optionsOf({ tool }: Operation): string[] {
  const schema = schemaOf(tool);
  const isOption = (key: string): boolean => !requiredOf(schema).includes(key) && !isDeadline(labelOf(key, []));
  return Object.keys(propertiesOf(schema)).filter(isOption);
}

function needsNothing({ tool }: Operation): boolean {
  return tool !== undefined && requiredOf(schemaOf(tool)).length === 0;
}

function takesNothing({ tool }: Operation): boolean {
  return tool !== undefined && Object.keys(propertiesOf(schemaOf(tool))).length === 0;
}
