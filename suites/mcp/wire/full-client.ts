import { defineCheck, spec } from "../../../contracts/core/check.js";
import type { Context, TrafficReader } from "../../../contracts/core/context.js";
import { at, excerpt, isObject } from "../../../contracts/core/json.js";
import { combined, judged, type Outcome, Skip } from "../../../contracts/core/outcome.js";
import { METHOD_NOT_FOUND, PROGRESS_TOKEN, type SentRequest } from "../../../contracts/core/session.js";
import { foundIn, judgedTraffic } from "../../../contracts/core/traffic.js";
import { declares } from "../../kit/each-listed.js";
import { crashOn, onTheWire, rewriteReply, turnIntoError } from "../../kit/faults/on-the-wire.js";
import { asFullClient } from "./as-full-client.js";

const tokenOf = (params: unknown): unknown => at(params, "_meta", "progressToken");

async function seen(context: Context, part: "requests" | "logging"): Promise<Outcome> {
  return combined((await context.observe(asFullClient)).map((visit) => visit[part]));
}

export const fullClient = defineCheck({
  id: "wire.full-client",
  claim: "The server also serves a client that has roots, samples, declines its forms and asks for progress.",
  source: spec("2025-11-25", "basic/lifecycle#capability-negotiation"),
  needs: [],
  counts: "requests",
  shares: [
    { rank: "replays", observation: asFullClient, calls: () => 1 },
    { rank: "spare", observation: asFullClient, calls: () => 2 },
  ],
  run: (context) => seen(context, "requests"),
  controls: [crashOn("crash-on-progress-token", ({ params }) => tokenOf(params) !== undefined)],
});

export const logging = defineCheck({
  id: "wire.logging",
  claim: "A server that declares logging lets the client set a level, and keeps to it.",
  source: spec("2025-11-25", "server/utilities/logging"),
  needs: [],
  counts: "levels",
  async run(context) {
    if (!declares(context, "logging")) throw new Skip("the server declares no logging");
    return seen(context, "logging");
  },
  controls: [rewriteReply("no-set-level", "logging/setLevel", (reply) => turnIntoError(reply, METHOD_NOT_FOUND))],
});

const reports: TrafficReader<Outcome> = () => {
  const reached = new WeakMap<SentRequest, number>();
  return (arrival) => {
    const { message, running = [], session } = arrival;
    const [token, progress] = [at(message, "params", "progressToken"), Number(at(message, "params", "progress"))];
    if (message?.method !== "notifications/progress" || token === undefined) return undefined;
    const request = running.find(({ params }) => tokenOf(params) === token);
    if (!request) {
      const isLate = String(token).startsWith(PROGRESS_TOKEN);
      // Over HTTP it may have been sent in time on another stream, as Python's SDK does.
      if (isLate && session.http) return undefined;
      const stray = isLate
        ? {
            code: "progress-after-reply",
            message: "progress must stop once the request has its reply",
            intermittent: true,
          }
        : { code: "unknown-token", message: `no request of ours has the token ${excerpt(JSON.stringify(token))}` };
      return judged(1, foundIn(arrival, { ...stray, subject: `${session.era} era` }));
    }
    const earlier = reached.get(request) ?? Number.NEGATIVE_INFINITY;
    reached.set(request, progress);
    if (!(progress <= earlier)) return judged(1);
    const subject = [request.method, at(request.params, "name") ?? at(request.params, "uri")].join(" ");
    const stalled = {
      code: "progress-not-increasing",
      subject,
      message: `progress must increase, and went from ${earlier} to ${progress}`,
    };
    return judged(1, foundIn({ ...arrival, request }, stalled));
  };
};

export const progress = defineCheck({
  id: "wire.progress",
  claim: "Progress names the token of a running request, and increases.",
  source: spec("2025-11-25", "basic/utilities/progress"),
  needs: [],
  counts: "progress reports",
  phase: "traffic",
  reads: [reports],
  async run(context) {
    await context.observe(asFullClient);
    return judgedTraffic(context, reports);
  },
  controls: [
    onTheWire("progress-for-request-id", ({ emit, fired }) => ({
      request({ id, method }) {
        if (method !== "tools/list") return;
        fired("unknown-token");
        emit({ jsonrpc: "2.0", method: "notifications/progress", params: { progressToken: id, progress: 1 } });
      },
    })),
    onTheWire("progress-runs-backwards", ({ emit, fired }) => ({
      request({ params }) {
        if (!isObject(params) || tokenOf(params) === undefined) return;
        fired("progress-not-increasing");
        for (const progress of [2, 1]) {
          emit({
            jsonrpc: "2.0",
            method: "notifications/progress",
            params: { progressToken: tokenOf(params), progress },
          });
        }
      },
    })),
  ],
});
