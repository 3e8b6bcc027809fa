import { defineCheck, spec } from "../../../contracts/core/check.js";
import type { Context, TrafficReader } from "../../../contracts/core/context.js";
import { excerpt } from "../../../contracts/core/json.js";
import { combined, judged, type Outcome } from "../../../contracts/core/outcome.js";
import { foundIn, isJsonRpc, judgedTraffic } from "../../../contracts/core/traffic.js";
import { onTheWire } from "../../kit/faults/on-the-wire.js";
import { fillGaps } from "../wire/whole-traffic.js";
import { atEachEndpoint } from "./endpoint.js";

const bodies: TrafficReader<Outcome> = () => (arrival) => {
  const { session, request, message, line, status = 200 } = arrival;
  if (!session.http) return undefined;
  const subject = `${session.era} ${request?.method ?? "stream"}`;
  if (!isJsonRpc(message)) {
    const stray = request
      ? { code: "no-jsonrpc-member", message: 'the reply lacks "jsonrpc": "2.0", so a client throws it away' }
      : { code: "not-a-message", message: `${JSON.stringify(excerpt(line))} is not a JSON-RPC message` };
    return judged(1, foundIn(arrival, { ...stray, subject }));
  }
  // A client reads no result from a 202.
  if (message.result === undefined || (status < 300 && status !== 202)) return judged(1);
  const misplaced = `a result came with HTTP ${status}, and a client reads one only from a 200`;
  return judged(1, foundIn(arrival, { code: "wrong-status", subject, signature: String(status), message: misplaced }));
};

/** An observation. */
function askEachEndpoint(context: Context): Promise<Outcome> {
  return atEachEndpoint(context, ({ session }) => session.roundTrip().then(() => judged(0)));
}

export const onlyJsonRpc = defineCheck({
  id: "http.only-jsonrpc",
  claim: "Every body and every event is a JSON-RPC message, and a result comes with status 200.",
  source: spec("2025-11-25", "basic/transports#streamable-http"),
  needs: [],
  counts: "messages",
  phase: "traffic",
  sends: askEachEndpoint,
  reads: [bodies],
  async run(context) {
    const asked = await context.observe(askEachEndpoint);
    await context.observe(fillGaps);
    return combined([asked, judgedTraffic(context, bodies)]);
  },
  controls: [
    onTheWire("result-with-status-500", ({ emit, fired, child }) => ({
      reply(reply) {
        if (child || !reply.result) return undefined;
        fired("wrong-status");
        emit(reply, 500);
        return "drop";
      },
    })),
    onTheWire("heartbeat-as-an-event", ({ emit, fired, child }) => ({
      reply() {
        if (child) return;
        fired("not-a-message");
        emit("keep-alive", 200);
      },
    })),
  ],
});
