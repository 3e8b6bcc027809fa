import { answerOf } from "../../../contracts/core/answer.js";
import { defineCheck, POLICY } from "../../../contracts/core/check.js";
import type { Context } from "../../../contracts/core/context.js";
import { isObject, type JsonObject, pointerTo } from "../../../contracts/core/json.js";
import { caught, judged, judgeEach, type Outcome, ServerFault, Skip } from "../../../contracts/core/outcome.js";
import type { ToolCall } from "../../../contracts/core/session.js";
import { pause } from "../../../contracts/core/time.js";
import { listedTool } from "../../../engine/explore/tool-access.js";
import { isRealAnswer } from "../../../engine/guess/reply.js";
import { endsTheServer, guessIntent, movesThings } from "../../../engine/guess/tool.js";
import { type Answered, keptExchange, succeeded } from "../../kit/calls/attempt.js";
import type { Caller } from "../../kit/calls/caller.js";
import { withPreparedSession } from "../../kit/calls/prepared-session.js";
import { planFor } from "../../kit/calls/tool-plan.js";
import { seemsToRead, validCalls } from "../../kit/calls/valid-calls.js";
import { callIn, onTheWire } from "../../kit/faults/on-the-wire.js";
import { isQuick, read, stateReadsAmong } from "./state-reads.js";

const AT_ONCE = 4;
const BATCHES = 3;
const MOST_STATE_READS = 6;
const MOST_VARIANTS = 6;
/** Some stores show a write only a moment after the tool has answered, so we wait this long and read again. */
const LATE_WRITE_MS = 500;

/** What the reads show: all their text, and each number and each list's length by its place. */
interface State {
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

/** Sends the same kind of write one at a time and then all at once, and compares the states that they leave. */
class Race {
  private static marksMade = 0;
  /** Every mark that must be there, if the reads show marks at all. */
  private marks: string[] = [];
  /** How much each write adds to a number. */
  private increments = new Map<string, number>();

  constructor(
    private readonly tool: string,
    private readonly marking: Marking,
    private readonly caller: Caller,
    private readonly stateReads: ToolCall[],
  ) {}

  /** Whether the reads show each such write, as a mark or as a number that grows. Only then can a loss be seen. */
  async addsUp(): Promise<boolean> {
    const [idle, before] = [await this.state(), await this.state()];
    const first = await this.inTurn(1);
    const between = first && (await this.state());
    const second = between && (await this.inTurn(1));
    if (!first || !between || !second) return false;
    const after = await this.state();
    if ([...first, ...second].every((mark) => after.text.includes(mark))) this.marks = [...first, ...second];
    for (const [place, start] of before.numbers) {
      const step = (between.numbers.get(place) ?? start) - start;
      if (step !== 0 && idle.numbers.get(place) === start && after.numbers.get(place) === start + 2 * step)
        this.increments.set(place, step);
    }
    return this.marks.length > 0 || this.increments.size > 0;
  }

  async judge(): Promise<Outcome> {
    for (let batch = 0; batch < BATCHES; batch++) {
      const before = await this.state();
      const marks = Array.from({ length: AT_ONCE }, Race.newMark);
      const session = await this.caller.currentSession();
      const replies = await Promise.all(marks.map((mark) => session.call(this.tool, this.marking(mark))));
      // A server may refuse a write that conflicts with another.
      if (replies.some((reply) => !isRealAnswer(answerOf(reply)))) return judged(batch * AT_ONCE);
      if (!this.lossIn(await this.state(), before, marks)) continue;
      await pause(LATE_WRITE_MS);
      const after = await this.state();
      const loss = this.lossIn(after, before, marks);
      if (!loss) continue;
      // If the page or the store is simply full, writes that come one at a time seem lost too.
      const control = await this.inTurn(AT_ONCE);
      const kept = [...this.marks, ...marks].filter((mark) => after.text.includes(mark));
      if (!control || this.lossIn(await this.state(), after, [...kept, ...control])) return judged(batch * AT_ONCE);
      return judged(AT_ONCE, {
        code: "write-lost",
        subject: this.tool,
        message: `${AT_ONCE} calls sent at once all succeeded, but ${loss}. Sent one at a time, all are kept`,
        advice:
          "Let one call finish reading, changing and saving the store before the next begins, as with a lock or a queue.",
        intermittent: true,
        exchange: replies[0] && keptExchange(replies[0]),
      });
    }
    return judged(BATCHES * AT_ONCE);
  }

  private lossIn(after: State, before: State, marks: string[]): string | undefined {
    const lost = this.marks.length > 0 ? marks.filter((mark) => !after.text.includes(mark)) : [];
    if (lost.length > 0) return `no read shows ${lost.length} of them`;
    if (this.marks.length > 0) return undefined;
    for (const [place, step] of this.increments) {
      const grown = Number(after.numbers.get(place)) - Number(before.numbers.get(place));
      if (grown / step < AT_ONCE) return `${place} changed by ${grown}, not by ${step * AT_ONCE}`;
    }
    return undefined;
  }

  /** The marks that were written, or undefined after a refusal. */
  private async inTurn(count: number): Promise<string[] | undefined> {
    const marks = Array.from({ length: count }, Race.newMark);
    for (const mark of marks)
      if ((await read(this.caller, { tool: this.tool, args: this.marking(mark) })) === null) return undefined;
    return marks;
  }

  private async state(): Promise<State> {
    const answers: JsonObject = {};
    for (const call of this.stateReads) answers[call.tool] = await read(this.caller, call);
    return { text: JSON.stringify(answers).toLowerCase(), numbers: new Map(numbersIn(answers)) };
  }

  private static newMark(): string {
    return `zq${String(++Race.marksMade % 10_000).padStart(4, "0")}x`;
  }
}

function isAddingWrite({ tool }: Pick<Answered, "tool">, context: Parameters<typeof seemsToRead>[1]): boolean {
  return (
    !seemsToRead(tool, context) &&
    guessIntent({ name: tool }).value !== "remove" &&
    !movesThings(tool) &&
    !endsTheServer({ name: tool })
  );
}

async function judgeTool(
  name: string,
  writes: Answered[],
  caller: Caller,
  stateReads: ToolCall[],
  context: Context,
): Promise<Outcome> {
  const { isValid } = await planFor(listedTool(name, context) ?? { name }, context);
  // The later calls name things that are still there.
  for (const { call } of writes
    .filter(({ tool }) => tool === name)
    .slice(-2)
    .reverse()) {
    for (const marking of markingsOf(call.args, isValid)) {
      const race = new Race(name, marking, caller, stateReads);
      if (!(await race.addsUp())) continue;
      const outcome = await race.judge().catch(caught(ServerFault));
      if (!(outcome instanceof ServerFault)) return outcome;
      caller.release();
      return judged(0, { ...outcome.toFinding(), subject: name, intermittent: true });
    }
  }
  return judged(0);
}

export const concurrentWrites = defineCheck({
  id: "behaviour.concurrent-writes",
  claim: "Writes that are sent at once, and all succeed, leave what they would have left one after another.",
  source: POLICY,
  needs: ["sandbox"],
  counts: "writes whose effect a read shows",
  async run(context) {
    const attempts = await context.observe(validCalls);
    if (!attempts.some((one) => succeeded(one) && isAddingWrite(one, context)))
      throw new Skip("no tool that writes has answered");
    return withPreparedSession(context, ({ caller, answered }) => {
      const stateReads = stateReadsAmong(
        answered.filter(({ tool }) => seemsToRead(tool, context)),
        context,
        MOST_STATE_READS,
      );
      const writes = stateReads.length > 0 ? answered.filter((one) => isAddingWrite(one, context) && isQuick(one)) : [];
      return judgeEach(
        new Set(writes.map(({ tool }) => tool)),
        (tool) => tool,
        (tool) => judgeTool(tool, writes, caller, stateReads, context),
      );
    });
  },
  controls: [
    onTheWire("overlapping-write-lost", (wire) => {
      let running: unknown;
      const lost: unknown[] = [];
      return {
        request(message) {
          if (message.method !== "tools/call" || !isAddingWrite(callIn(message), wire)) return undefined;
          if (running === undefined) running = message.id;
          else lost.push(message.id);
          return running === message.id ? undefined : "drop";
        },
        reply(reply, request) {
          if (reply.id !== running) return;
          running = undefined;
          if (lost.length > 0) wire.fired(callIn(request).tool);
          for (const id of lost.splice(0)) wire.emit({ ...reply, id });
        },
      };
    }),
  ],
});
