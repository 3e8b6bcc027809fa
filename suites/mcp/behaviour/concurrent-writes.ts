import { answerOf } from "../../../contracts/core/answer.js";
import { defineCheck, POLICY } from "../../../contracts/core/check.js";
import { caught, judged, judgeEach, type Outcome, ServerFault } from "../../../contracts/core/outcome.js";
import { callIn } from "../../../contracts/core/session.js";
import { pause } from "../../../contracts/core/time.js";
import { isRealAnswer } from "../../../engine/guess/reply.js";
import { keptExchange } from "../../kit/calls/attempt.js";
import type { Caller } from "../../kit/calls/caller.js";
import { onTheWire } from "../../kit/faults/on-the-wire.js";
import { isAddingWrite, LATE_WRITE_MS, type MarkedWrites, newMark, type State, withWriters } from "./marked-writes.js";

const AT_ONCE = 4;
const BATCHES = 3;

/** Sends the same kind of write all at once and then one at a time, and compares the states that they leave. */
async function race(writes: MarkedWrites, caller: Caller): Promise<Outcome> {
  for (let batch = 0; batch < BATCHES; batch++) {
    const before = await writes.state(caller);
    const marks = Array.from({ length: AT_ONCE }, newMark);
    const session = await caller.currentSession();
    const replies = await Promise.all(marks.map((mark) => session.call(writes.tool, writes.marking(mark))));
    // A server may refuse a write that conflicts with another.
    if (replies.some((reply) => !isRealAnswer(answerOf(reply)))) return judged(batch * AT_ONCE);
    if (!lossIn(writes, await writes.state(caller), before, marks)) continue;
    await pause(LATE_WRITE_MS);
    const after = await writes.state(caller);
    const loss = lossIn(writes, after, before, marks);
    if (!loss) continue;
    // If the page or the store is simply full, writes that come one at a time seem lost too.
    const control = await writes.inTurn(caller, AT_ONCE);
    const kept = [...writes.marks, ...marks].filter((mark) => after.text.includes(mark));
    if (!control || lossIn(writes, await writes.state(caller), after, [...kept, ...control]))
      return judged(batch * AT_ONCE);
    return judged(AT_ONCE, {
      code: "write-lost",
      subject: writes.tool,
      message: `${AT_ONCE} calls sent at once all succeeded, but ${loss}. Sent one at a time, all are kept`,
      advice:
        "Let one call finish reading, changing and saving the store before the next begins, as with a lock or a queue.",
      intermittent: true,
      exchange: replies[0] && keptExchange(replies[0]),
    });
  }
  return judged(BATCHES * AT_ONCE);
}

function lossIn(writes: MarkedWrites, after: State, before: State, marks: string[]): string | undefined {
  const lost = writes.marks.length > 0 ? marks.filter((mark) => !after.text.includes(mark)) : [];
  if (lost.length > 0) return `no read shows ${lost.length} of them`;
  if (writes.marks.length > 0) return undefined;
  for (const [place, step] of writes.increments) {
    const grown = Number(after.numbers.get(place)) - Number(before.numbers.get(place));
    if (grown / step < AT_ONCE) return `${place} changed by ${grown}, not by ${step * AT_ONCE}`;
  }
  return undefined;
}

async function judgeWrites(writes: MarkedWrites | undefined, caller: Caller): Promise<Outcome> {
  if (!writes) return judged(0);
  const outcome = await race(writes, caller).catch(caught(ServerFault));
  if (!(outcome instanceof ServerFault)) return outcome;
  caller.release();
  return judged(0, { ...outcome.toFinding(), subject: writes.tool, intermittent: true });
}

export const concurrentWrites = defineCheck({
  id: "behaviour.concurrent-writes",
  claim: "Writes that are sent at once, and all succeed, leave what they would have left one after another.",
  source: POLICY,
  needs: ["sandbox"],
  counts: "writes whose effect a read shows",
  // A number may grow with each write in one run and lag behind in the next.
  dependsOnTiming: true,
  run: (context) =>
    withWriters(context, (writers, caller) =>
      judgeEach(
        writers,
        ([tool]) => tool,
        async ([, find]) => judgeWrites(await find(), caller),
      ),
    ),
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
