import type { MeteredTool } from "../../../contracts/core/call-share.js";
import { defineCheck, spec } from "../../../contracts/core/check.js";
import type { Context } from "../../../contracts/core/context.js";
import { type Difference, excerpt } from "../../../contracts/core/json.js";
import {
  caught,
  combined,
  type Finding,
  judged,
  judgeEach,
  type Outcome,
  Skip,
} from "../../../contracts/core/outcome.js";
import type { ToolCall } from "../../../contracts/core/session.js";
import type { CallTarget } from "../../../engine/explore/tool-access.js";
import {
  generatedTools,
  hint,
  isReadOnly,
  listedTool,
  type listedTools,
  mayWrite,
} from "../../../engine/explore/tool-access.js";
import { endsTheServer } from "../../../engine/guess/tool.js";
import { differenceBetween } from "../../../engine/learn/volatile.js";
import { succeeded } from "../../kit/calls/attempt.js";
import type { Caller } from "../../kit/calls/caller.js";
import { type PreparedSession, withPreparedSession } from "../../kit/calls/prepared-session.js";
import { isTakenForRead, validCalls } from "../../kit/calls/valid-calls.js";
import { countsCallsTo } from "./faults.js";
import { isQuick, read, stateReadsAmong } from "./state-reads.js";

const MOST_STATE_READS = 8;
const MOST_SUSPECTS = 3;
/** A random value can repeat by chance, so a change counts only if it stays for this many reads. */
const STEADY_READS = 3;

/** Watches one read for a change. It starts with two answers, to learn which parts vary without any call between. */
class Watch {
  private constructor(
    private readonly caller: Caller,
    readonly call: ToolCall,
    private readonly earlier: unknown[],
  ) {}

  static async start(caller: Caller, call: ToolCall): Promise<Watch> {
    return new Watch(caller, call, [await read(caller, call), await read(caller, call)]);
  }

  /** Reads again. A refusal is no change, since a back end may refuse at any time. */
  async change(): Promise<Difference | undefined> {
    const now = await read(this.caller, this.call);
    return now === null || this.earlier.includes(null)
      ? undefined
      : differenceBetween(this.earlier, now, { exact: true });
  }

  /** Whether the change stays as it is while nothing else is called. */
  async stays({ pointer, actual }: Difference): Promise<boolean> {
    for (let reads = 0; reads < STEADY_READS; reads++) {
      const now = await this.change();
      if (now?.pointer !== pointer || differenceBetween([actual], now.actual)) return false;
    }
    return true;
  }
}

/** Starts to watch each call that can be made. */
async function watchAll(caller: Caller, calls: ToolCall[]): Promise<Watch[]> {
  const watches: (Watch | Skip)[] = [];
  for (const call of calls) watches.push(await Watch.start(caller, call).catch(caught(Skip)));
  return watches.filter((watch) => watch instanceof Watch);
}

async function changed(watches: Watch[]): Promise<{ watch: Watch; change: Difference }[]> {
  const changes = [];
  for (const watch of watches) {
    const change = await watch.change().catch(caught(Skip));
    if (change && !(change instanceof Skip)) changes.push({ watch, change });
  }
  return changes;
}

function changeTo(watched: string, { pointer, expected, actual }: Difference): string {
  return `the answer of ${watched}${pointer && ` at ${pointer}`}, from ${excerpt(expected, 60)} to ${excerpt(actual, 60)}`;
}

interface Reads {
  caller: Caller;
  /** The reads whose answers are watched. */
  stateReads: ToolCall[];
  /** The read-only calls that must not change those answers. */
  otherReads: ToolCall[];
}

/** Judges on a new process, since an effect such as marking a message as read shows only the first time. */
function onNewLaunch<Result>(context: Context, judge: (reads: Reads) => Promise<Result>): Promise<Result> {
  const withReads = async ({ caller, answered, exploration }: PreparedSession): Promise<Result> => {
    const reads = answered.filter((one) => isReadOnly(one.tool, context) && isQuick(one));
    const otherReads = [...new Map(reads.map(({ tool, call }) => [tool, call])).values()];
    for (const { tool } of [...otherReads]) {
      const listed = listedTool(tool, context);
      const args = listed && (await exploration?.anotherCall(listed));
      if (args) otherReads.push({ tool, args });
    }
    return judge({ caller, stateReads: stateReadsAmong(reads, context, MOST_STATE_READS), otherReads });
  };
  return withPreparedSession(context, withReads, { fresh: !context.settings.url });
}

/** Finds the call that makes the answer of the `watched` tool change again at `pointer`. */
async function culpritFor(
  watched: string,
  pointer: string,
  { caller, stateReads, otherReads }: Reads,
): Promise<Finding | undefined> {
  const [watch] = await watchAll(
    caller,
    stateReads.filter(({ tool }) => tool === watched),
  );
  if (!watch) return undefined;
  for (const otherRead of otherReads.filter(({ tool }) => tool !== watched)) {
    await read(caller, otherRead).catch(caught(Skip));
    const change = await watch.change();
    if (!change) continue;
    if (change.pointer !== pointer || !(await watch.stays(change))) return undefined;
    return {
      code: "read-changes-state",
      subject: otherRead.tool,
      message: `it is marked read-only, but the call ${excerpt(otherRead.args, 80)} changed ${changeTo(watched, change)}`,
      advice: "Remove the effect, or set readOnlyHint: false.",
    };
  }
  return undefined;
}

/** A read with no required argument is asked before and after the calls of other tools. */
function showsState({ isReadOnly, required }: MeteredTool, target: CallTarget): boolean {
  return isReadOnly && required.length === 0 && generatedTools(target).length > 1;
}

export const readsChangeNothing = defineCheck({
  id: "behaviour.reads-change-nothing",
  claim: "A read-only tool changes no other tool's answer.",
  source: spec("2025-11-25", "schema#toolannotations"),
  needs: [],
  counts: "answers",
  advisory: true,
  shares: [
    {
      rank: "if-enough",
      calls: (tool, target) =>
        showsState(tool, target) ? 3 : tool.isReadOnly && generatedTools(target).length > 1 ? 2 : 0,
    },
    { rank: "spare", calls: (tool, target) => (showsState(tool, target) ? 6 : 0) },
  ],
  async run(context) {
    const reads = (await context.observe(validCalls)).filter(succeeded).filter((one) => isReadOnly(one.tool, context));
    if (new Set(reads.map(({ tool }) => tool)).size < 2) throw new Skip("it takes two read-only tools that answer");
    const { watches, suspects } = await onNewLaunch(context, async ({ caller, stateReads, otherReads }) => {
      const watches = await watchAll(caller, stateReads);
      const isWatched = (otherRead: ToolCall): boolean =>
        stateReads.some((call) => JSON.stringify(call) === JSON.stringify(otherRead));
      await Promise.all(
        otherReads
          .filter((otherRead) => !isWatched(otherRead))
          .map((otherRead) => read(caller, otherRead).catch(caught(Skip))),
      );
      return { watches, suspects: (await changed(watches)).slice(0, MOST_SUSPECTS) };
    });
    const confirmed = await judgeEach(
      suspects,
      ({ watch }) => watch.call.tool,
      async ({ watch, change }) =>
        judged(0, await onNewLaunch(context, (again) => culpritFor(watch.call.tool, change.pointer, again))),
    );
    return combined([judged(watches.length), confirmed]);
  },
  controls: [countsCallsTo("read-leaves-a-trace", isReadOnly)],
});

async function judgeRepeat(call: ToolCall, caller: Caller, stateReads: ToolCall[]): Promise<Outcome> {
  if ((await read(caller, call)) === null) return judged(0);
  const watches = await watchAll(caller, stateReads);
  await read(caller, call);
  for (const { watch, change } of await changed(watches)) {
    // The first call's work may have finished only now, so the next repeat must change the answer once more.
    const restarted = await Watch.start(caller, watch.call);
    await read(caller, call);
    const again = await restarted.change();
    if (!again || !(await restarted.stays(again))) continue;
    const message = `it is marked idempotent, but repeating the call ${excerpt(call.args, 80)} changed ${changeTo(watch.call.tool, change)}`;
    return judged(1, {
      code: "repeat-changes-state",
      subject: call.tool,
      message,
      advice: "Remove the effect, or set idempotentHint: false.",
    });
  }
  return judged(watches.length);
}

function isIdempotentWrite(name: string, context: Parameters<typeof listedTools>[0]): boolean {
  return (
    hint(listedTool(name, context), "idempotent") === true && !isReadOnly(name, context) && !endsTheServer({ name })
  );
}

export const idempotent = defineCheck({
  id: "behaviour.idempotent",
  claim: "Repeating a call to a tool that is marked idempotent changes no other tool's answer.",
  source: spec("2025-11-25", "schema#toolannotations"),
  needs: [],
  counts: "answers",
  advisory: true,
  shares: [
    {
      rank: "spare",
      calls: (tool, target) => (!tool.isReadOnly ? 3 : showsState(tool, target) && mayWrite(target) ? 5 : 0),
    },
  ],
  async run(context) {
    const attempts = await context.observe(validCalls);
    if (!attempts.some((one) => succeeded(one) && isIdempotentWrite(one.tool, context)))
      throw new Skip("no tool that writes and is marked idempotent has answered");
    return withPreparedSession(context, ({ caller, answered }) => {
      const reads = answered.filter(({ tool }) => isTakenForRead(tool, context));
      const stateReads = stateReadsAmong(reads, context, MOST_STATE_READS);
      const writes = answered.filter((one) => isIdempotentWrite(one.tool, context) && isQuick(one));
      return judgeEach(
        new Map(writes.map(({ tool, call }) => [tool, call])).values(),
        ({ tool }) => tool,
        (call) =>
          judgeRepeat(
            call,
            caller,
            stateReads.filter(({ tool }) => tool !== call.tool),
          ),
      );
    });
  },
  controls: [countsCallsTo("repeat-adds-again", isIdempotentWrite)],
});
