import { defineCheck, spec } from "../../../contracts/core/check.js";
import type { Context, TrafficReader } from "../../../contracts/core/context.js";
import { excerpt } from "../../../contracts/core/json.js";
import { judged, type Outcome } from "../../../contracts/core/outcome.js";
import { foundIn, isJsonRpc, subjectOf } from "../../../contracts/core/traffic.js";
import { inEachEra } from "../../kit/each-era.js";
import { onTheWire } from "../../kit/faults/on-the-wire.js";
import { judgeWholeTraffic } from "./whole-traffic.js";

const UNKNOWN_NOTIFICATION = "notifications/crosscheck/no-such-event";

const replies: TrafficReader<Outcome> = () => (arrival) => {
  const { request, replyNumber, message } = arrival;
  if (replyNumber === 1) return judged(1);
  if (request) {
    const second = { code: "second-reply", subject: subjectOf(request), message: "it got a second reply" };
    return judged(0, foundIn(arrival, second));
  }
  if (!isJsonRpc(message) || message.method !== undefined) return undefined;
  const id = excerpt(JSON.stringify(message.id));
  const stray = {
    code: (message.id ?? null) === null ? "reply-without-id" : "reply-with-unknown-id",
    subject: "stray reply",
    message: `a reply with id ${id} answers no request: a notification gets none, and an id is echoed exactly`,
  };
  return judged(0, foundIn(arrival, stray));
};

/** An observation. Some servers know the few notifications that every client sends, and answer any other as an unknown request. */
function sendUnknownNotifications(context: Context): Promise<Outcome> {
  return inEachEra(context, async (era) => {
    const session = await context.session({ era });
    const { id: _id, ...notification } = session.compose(UNKNOWN_NOTIFICATION);
    session.sendLine(JSON.stringify(notification));
    await session.roundTrip();
    session.release();
    return judged(0);
  });
}

export const oneReply = defineCheck({
  id: "wire.one-reply",
  claim: "Every request gets exactly one reply, and a notification gets none.",
  source: spec("2025-11-25", "basic#messages"),
  needs: [],
  counts: "requests",
  phase: "traffic",
  sends: sendUnknownNotifications,
  reads: [replies],
  async run(context) {
    const notified = await context.observe(sendUnknownNotifications);
    const heard = await judgeWholeTraffic(context, replies);
    const unanswered = context.traffic().unanswered.map(({ request, shownBy }) => ({
      code: "timeout",
      subject: subjectOf(request),
      message: "it got no reply",
      exchange: { sent: request.line },
      shownBy: shownBy(),
    }));
    return judged(heard.compared, notified.findings, heard.findings, unanswered);
  },
  controls: [
    onTheWire("list-answered-twice", ({ emit, fired }) => ({
      reply(reply, { method }) {
        if (method !== "tools/list") return;
        fired("tools/list");
        emit(reply);
      },
    })),
    onTheWire("notification-answered", ({ emit, fired }) => ({
      request({ id, method }) {
        if (id !== undefined || method !== UNKNOWN_NOTIFICATION) return;
        fired("stray reply");
        emit({ jsonrpc: "2.0", id: null, error: { code: -32601, message: "Method not found" } });
      },
    })),
  ],
});
