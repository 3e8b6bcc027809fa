import { answerOf } from "../../../contracts/core/answer.js";
import { defineCheck, POLICY } from "../../../contracts/core/check.js";
import type { Context } from "../../../contracts/core/context.js";
import type { JsonObject } from "../../../contracts/core/json.js";
import { caught, type Finding, judged, type Outcome, ServerFault, Skip } from "../../../contracts/core/outcome.js";
import type { Child, LaunchSandbox } from "../../../contracts/core/process.js";
import { callIn } from "../../../contracts/core/session.js";
import { pause } from "../../../contracts/core/time.js";
import { isRealAnswer } from "../../../engine/guess/reply.js";
import { Caller } from "../../kit/calls/caller.js";
import { onTheWire } from "../../kit/faults/on-the-wire.js";
import { isAddingWrite, LATE_WRITE_MS, type MarkedWrites, newMark, withWriters } from "./marked-writes.js";

const IN_TURN = 5;
const AT_ONCE = 20;
const ADVICE =
  "Each window of a host starts its own copy. Lock the store across processes, and read it again before each change.";

/** Another copy of the server, on the files of a running one. */
async function copyBeside(context: Context, beside: Child): Promise<Caller> {
  const session = await context.ungreetedSession({ beside, recorded: false });
  const fault = await session.greet().catch(caught(ServerFault));
  if (fault) throw new Skip("a second copy does not start on the same files, so it cannot overwrite them");
  return new Caller({ ...context, session: async () => session }, {}, true);
}

/** Gives the marks of the writes that succeeded. A server may refuse one while another copy holds the store. */
type Sending = (writes: MarkedWrites, caller: Caller) => Promise<string[]>;

/** Only the other copy can be in the way of these. */
async function inTurn(writes: MarkedWrites, caller: Caller): Promise<string[]> {
  const marks: string[] = [];
  for (let count = 0; count < IN_TURN; count++) marks.push(...((await writes.inTurn(caller, 1)) ?? []));
  return marks;
}

/** A queue of work keeps both copies busy at the same time, even on a machine that runs them by turns. */
async function atOnce(writes: MarkedWrites, caller: Caller): Promise<string[]> {
  const session = await caller.currentSession();
  const marks = Array.from({ length: AT_ONCE }, newMark);
  const replies = await Promise.all(marks.map((mark) => session.call(writes.tool, writes.marking(mark))));
  return marks.filter((_, index) => replies[index] && isRealAnswer(answerOf(replies[index])));
}

const ROUNDS: Sending[] = [inTurn, inTurn, atOnce, atOnce, atOnce];

async function missing(writes: MarkedWrites, caller: Caller, marks: string[]): Promise<string[]> {
  const { text } = await writes.state(caller);
  return marks.filter((mark) => !text.includes(mark));
}

async function judgeCopies(context: Context, writes: MarkedWrites, first: Caller, child: Child): Promise<Outcome> {
  const second = await copyBeside(context, child);
  if ((await missing(writes, second, writes.marks)).length > 0)
    throw new Skip("a second copy does not see what the first wrote, so they share no store");
  const all = [...writes.marks];
  for (const send of ROUNDS) {
    const written = await Promise.all([send(writes, first), send(writes, second)]);
    all.push(...written.flat());
    if ((await missing(writes, first, all)).length + (await missing(writes, second, all)).length === 0) continue;
    // A copy may answer from its memory, so a third one tells what the files hold.
    await pause(LATE_WRITE_MS);
    const loss = await lossAmong(all, written, writes, await copyBeside(context, child), send);
    return judged(all.length, ...(loss ? [loss] : []));
  }
  return judged(all.length);
}

async function lossAmong(
  all: string[],
  latest: string[][],
  writes: MarkedWrites,
  third: Caller,
  send: Sending,
): Promise<Finding | undefined> {
  const lost = await missing(writes, third, all);
  // If neither copy's last write is there, both may simply save late.
  if (lost.length === 0 || latest.every((marks) => lost.includes(marks.at(-1) ?? ""))) return undefined;
  // If the page or the store is simply full, or one copy loses writes by itself, the same happens with one copy.
  const control = [...(await send(writes, third)), ...(await send(writes, third))];
  const kept = all.filter((mark) => !lost.includes(mark));
  if (control.length === 0 || (await missing(writes, third, [...kept, ...control])).length > 0) return undefined;
  return {
    code: "write-lost",
    subject: writes.tool,
    message: `${all.length} calls through two copies on the same files all succeeded, but no read shows ${lost.length} of them. Through one copy, all are kept`,
    advice: ADVICE,
    intermittent: true,
  };
}

function filesOf(child: Child): string {
  return JSON.stringify([...(child.sandbox?.writtenFiles() ?? [])]);
}

/** For the control: the copies on each launch's files so far, and how they answered each tool. */
const stores = new WeakMap<LaunchSandbox, { copies: number; replies: Map<string, JsonObject> }>();

export const twoCopies = defineCheck({
  id: "behaviour.two-copies",
  claim: "Writes through two copies of the server that share their files are all kept.",
  source: POLICY,
  needs: ["sandbox", "stdio"],
  counts: "writes whose effect a read shows",
  advisory: true,
  run: (context) =>
    withWriters(context, async (writers, caller) => {
      for (const find of writers.values()) {
        const child = (await caller.currentSession()).child as Child;
        const before = filesOf(child);
        const writes = await find();
        if (!writes?.marks.length || filesOf(child) === before) continue;
        const outcome = await judgeCopies(context, writes, caller, child).catch(caught(ServerFault));
        if (!(outcome instanceof ServerFault)) return outcome;
        const message = `with two copies on the same files, ${outcome.message}`;
        return judged(0, { code: "copy-failed", subject: writes.tool, message, advice: ADVICE, intermittent: true });
      }
      throw new Skip("no write changed a file and showed in a read");
    }),
  controls: [
    onTheWire("second-copy-loses-writes", (wire) => {
      const sandbox = wire.child?.sandbox;
      if (!sandbox) return {};
      const store = stores.get(sandbox) ?? { copies: 0, replies: new Map<string, JsonObject>() };
      stores.set(sandbox, store);
      const isSecond = ++store.copies === 2;
      return {
        request(message) {
          const call = callIn(message);
          const earlier = message.method === "tools/call" && store.replies.get(call.tool);
          if (!isSecond || !earlier || !isAddingWrite(call, wire)) return undefined;
          wire.fired(call.tool);
          queueMicrotask(() => wire.emit({ ...earlier, id: message.id }));
          return "drop";
        },
        reply(reply, request) {
          if (request.method === "tools/call") store.replies.set(callIn(request).tool, reply);
        },
      };
    }),
  ],
});
