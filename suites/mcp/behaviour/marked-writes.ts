import type { Context } from "../../../contracts/core/context.js";
import { isObject, type JsonObject, pointerTo } from "../../../contracts/core/json.js";
import { Skip } from "../../../contracts/core/outcome.js";
import type { Named, ToolCall } from "../../../contracts/core/session.js";
import { listedTool } from "../../../engine/explore/tool-access.js";
import { planFor } from "../../../engine/explore/tool-plan.js";
import { actsOnAPage } from "../../../engine/guess/browser.js";
import { changesSettings, endsTheServer, guessIntent, movesThings } from "../../../engine/guess/tool.js";
import { propertyNamesIn } from "../../../engine/schema/walk.js";
import { type Answered, succeeded } from "../../kit/calls/attempt.js";
import { type Caller, SLOW_MS } from "../../kit/calls/caller.js";
import { withPreparedSession } from "../../kit/calls/prepared-session.js";
import { seemsToRead, validCalls } from "../../kit/calls/valid-calls.js";
import { isQuick, read, stateReadsAmong } from "./state-reads.js";

const MOST_STATE_READS = 6;
const MOST_VARIANTS = 6;
/** Some stores show a write only a moment after the tool has answered, so we wait this long and read again. */
export const LATE_WRITE_MS = 500;

/** What the reads show: all their text, and each number and each list's length by its place. */
export interface State {
  text: string;
  numbers: Map<string, number>;
}

/** Makes arguments that hold this mark, so that the reads show whether the write was kept. */
type Marking = (mark: string) => JsonObject;

function numbersIn(value: unknown, path: string[] = []): [string, number][] {
  if (typeof value === "number") return [[pointerTo(path), value]];
  if (typeof value === "string") return /^\d{1,15}$/.test(value) ? [[pointerTo(path), Number(value)]] : [];
  if (typeof value !== "object" || value === null) return [];
  const inner = Object.entries(value).flatMap(([key, one]) => numbersIn(one, [...path, key]));
  return Array.isArray(value) ? [[`${pointerTo(path)} length`, value.length], ...inner] : inner;
}

/** Copies the arguments with each string changed, and each list cut to its first item. */
function withStrings(args: JsonObject, change: (text: string, index: number) => string): JsonObject {
  let index = 0;
  const visit = (value: unknown): unknown => {
    if (typeof value === "string") return change(value, index++);
    if (Array.isArray(value)) return value.slice(0, 1).map(visit);
    return isObject(value)
      ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, visit(inner)]))
      : value;
  };
  return visit(args) as JsonObject;
}

/** The ways to mark a write: in all its strings, in one, or in none. A mark spoils a string that must name something. */
function markingsOf(args: JsonObject, isValid: (args: JsonObject) => boolean): Marking[] {
  const marking =
    (chosen: number[]): Marking =>
    (mark) =>
      withStrings(args, (text, index) => (chosen.includes(index) ? text + mark : text));
  const all: number[] = [];
  withStrings(args, (text, index) => {
    all.push(index);
    return text;
  });
  const free = all.filter((index) => isValid(marking([index])("zq0000x"))).slice(0, MOST_VARIANTS);
  const chosen = [...(free.length > 1 ? [free] : []), ...free.toReversed().map((index) => [index])];
  return [...chosen.map(marking), () => args];
}

let marksMade = 0;

export function newMark(): string {
  return `zq${String(++marksMade % 10_000).padStart(4, "0")}x`;
}

/** One kind of write that can be sent many times, and the reads that show whether each was kept. */
export class MarkedWrites {
  /** Every mark that must be there, if the reads show marks at all. */
  marks: string[] = [];
  /** How much each write adds to a number. */
  readonly increments = new Map<string, number>();

  constructor(
    readonly tool: string,
    readonly marking: Marking,
    private readonly stateReads: ToolCall[],
  ) {}

  /** Whether the reads show each such write, as a mark or as a number that grows. Only then can a loss be seen. */
  async addsUp(caller: Caller): Promise<boolean> {
    const [idle, before] = [await this.state(caller), await this.state(caller)];
    const first = await this.inTurn(caller, 1);
    const between = first && (await this.state(caller));
    const second = between && (await this.inTurn(caller, 1));
    if (!first || !between || !second) return false;
    const after = await this.state(caller);
    if ([...first, ...second].every((mark) => after.text.includes(mark))) this.marks = [...first, ...second];
    for (const [place, start] of before.numbers) {
      const step = (between.numbers.get(place) ?? start) - start;
      if (step !== 0 && idle.numbers.get(place) === start && after.numbers.get(place) === start + 2 * step)
        this.increments.set(place, step);
    }
    return this.marks.length > 0 || this.increments.size > 0;
  }

  /** The marks that were written, or undefined after a refusal. */
  async inTurn(caller: Caller, count: number): Promise<string[] | undefined> {
    const marks = Array.from({ length: count }, newMark);
    for (const mark of marks)
      if ((await read(caller, { tool: this.tool, args: this.marking(mark) })) === null) return undefined;
    return marks;
  }

  async state(caller: Caller): Promise<State> {
    const answers: JsonObject = {};
    for (const call of this.stateReads) answers[call.tool] = await read(caller, call);
    return { text: JSON.stringify(answers).toLowerCase(), numbers: new Map(numbersIn(answers)) };
  }
}

export function isAddingWrite({ tool }: Pick<Answered, "tool">, context: Parameters<typeof seemsToRead>[1]): boolean {
  const listed: Named = listedTool(tool, context) ?? { name: tool };
  return (
    !seemsToRead(tool, context) &&
    guessIntent({ name: tool }).value !== "remove" &&
    !movesThings(tool) &&
    !actsOnAPage(listed, [...propertyNamesIn(Object(listed.inputSchema))], context.server.catalog.tools) &&
    !changesSettings({ name: tool }) &&
    !endsTheServer({ name: tool })
  );
}

/** For each tool that adds something, a way to find a kind of write whose effect the reads show. */
type Writers = Map<string, () => Promise<MarkedWrites | undefined>>;

/** Gives `judge` a session whose store has been filled. */
export async function withWriters<Result>(
  context: Context,
  judge: (writers: Writers, caller: Caller) => Promise<Result>,
): Promise<Result> {
  const attempts = await context.observe(validCalls);
  if (!attempts.some((one) => succeeded(one) && isAddingWrite(one, context)))
    throw new Skip("no tool that stores something has answered");
  return withPreparedSession(context, ({ caller, answered }) => {
    const reads = answered.filter(({ tool }) => seemsToRead(tool, context));
    const stateReads = stateReadsAmong(reads, context, MOST_STATE_READS);
    const writes = stateReads.length > 0 ? answered.filter((one) => isAddingWrite(one, context) && isQuick(one)) : [];
    const find = async (name: string): Promise<MarkedWrites | undefined> => {
      const { isValid } = await planFor(listedTool(name, context) ?? { name }, context);
      // The later calls name things that are still there.
      const latest = writes
        .filter(({ tool }) => tool === name)
        .slice(-2)
        .reverse();
      for (const marking of latest.flatMap(({ call }) => markingsOf(call.args, isValid))) {
        const marked = new MarkedWrites(name, marking, stateReads);
        const spentBefore = caller.spent.length;
        if (await marked.addsUp(caller)) return marked;
        // A tool that waits for a thing with the marked name would do so for every other marking too.
        if (caller.spent.slice(spentBefore).some(({ tool, ms }) => tool === name && ms >= SLOW_MS)) break;
      }
      return undefined;
    };
    return judge(new Map(writes.map(({ tool }) => [tool, () => find(tool)])), caller);
  });
}
