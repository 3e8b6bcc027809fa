import { defineCheck, spec } from "../../../contracts/core/check.js";
import { excerpt } from "../../../contracts/core/json.js";
import { judged } from "../../../contracts/core/outcome.js";
import type { ToolReply } from "../../../contracts/core/session.js";
import { toToolReply } from "../../../contracts/core/tool-reply.js";
import { toRequest } from "../../kit/calls/loading-requests.js";
import { workingCall } from "../../kit/calls/working-call.js";
import { onTheWire } from "../../kit/faults/on-the-wire.js";

const CALLS = 3;

export const concurrentFirstCalls = defineCheck({
  id: "catalog.concurrent-first-calls",
  claim: "First calls that arrive together, while the handlers load, get one reply each.",
  source: spec("2025-11-25", "basic"),
  needs: ["launch"],
  counts: "calls",
  shares: [{ rank: "if-enough", calls: ({ isReadOnly }) => (isReadOnly ? 3 : 0), ofWorkingCall: true }],
  async run(context) {
    const call = await context.observe(workingCall);
    const { method, params } = toRequest(call);
    const session = await context.session({ fresh: true });
    // Only a refusal is kept, since a reply can be large.
    const send = async (): Promise<{ refusal?: ToolReply; replyCount(): number }> => {
      const { reply, replyCount } = session.begin(session.compose(method, params));
      const answer = toToolReply(await reply);
      return { refusal: answer.isError ? answer : undefined, replyCount };
    };
    const calls = await Promise.all(Array.from({ length: CALLS }, send));
    await session.roundTrip();
    const counts = calls.map(({ replyCount }) => replyCount());
    const refused = calls.find(({ refusal }) => refusal)?.refusal;
    const succeedsAlone = refused && !(await session.call(call.tool, call.args)).isError;
    return judged(
      CALLS,
      counts.some((count) => count > 1) && {
        code: "duplicate-reply",
        subject: call.tool,
        message: `${CALLS} calls got ${counts.join(", ")} replies`,
      },
      succeedsAlone && {
        code: "concurrent-call-refused",
        subject: call.tool,
        message: `a call that succeeds alone was refused beside others: ${excerpt(refused.text)}`,
        severity: "warn",
        exchange: refused.exchange,
      },
    );
  },
  controls: [
    onTheWire("first-call-replayed", ({ emit, fired, sent }) => {
      let replies = 0;
      return {
        reply(reply, request) {
          const calls = sent.filter(({ method }) => method === "tools/call");
          if (request.method !== "tools/call" || replies++ > 0 || calls.length < CALLS) return;
          fired();
          emit(reply);
        },
      };
    }),
  ],
});
