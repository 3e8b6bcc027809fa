import { defineCheck, spec } from "../../../contracts/core/check.js";
import type { Context } from "../../../contracts/core/context.js";
import { objectsIn } from "../../../contracts/core/json.js";
import {
  combined,
  judged,
  judgeEach,
  judgePart,
  judgeTogether,
  type Outcome,
  Skip,
} from "../../../contracts/core/outcome.js";
import type { Catalog, Session } from "../../../contracts/core/session.js";
import { inTurn } from "../../kit/calls/caller.js";
import { LOADING_REQUESTS, type Request, toRequest } from "../../kit/calls/loading-requests.js";
import { NO_TOOL_ANSWERED, workingCallIfAny } from "../../kit/calls/working-call.js";
import { catalogChanges, countEntries } from "../../kit/catalog-changes.js";
import { driftingDescription, hasSent } from "../../kit/faults/in-the-catalog.js";
import { rewriteResult } from "../../kit/faults/on-the-wire.js";
import { weighed } from "./announcements.js";
import { resourcesAfterRequests } from "./resource-lists.js";

/** One call is all that this takes, so a write will do. */
async function anyValidCall(context: Context): Promise<Request> {
  const call = await workingCallIfAny(context);
  if (!call) throw new Skip(NO_TOOL_ANSWERED);
  return toRequest(call);
}

const REQUESTS = { ...LOADING_REQUESTS, "a valid call": anyValidCall };
type Kind = keyof typeof REQUESTS;
const PAIRS: Kind[][] = [
  ["a valid call", "a refused call"],
  ["prompts/get", "a completion"],
];

async function judgeInOneSession(context: Context, kinds: Kind[]): Promise<Outcome> {
  const requests = kinds.map((kind) => ({ kind, request: REQUESTS[kind](context) }));
  await Promise.allSettled(requests.map(({ request }) => request));
  let latest: { session: Session; catalog?: Catalog } | undefined;
  const outcome = await judgeEach(
    requests,
    ({ kind }) => kind,
    async ({ kind, request }) => {
      const { method, params } = await request;
      // After a crash there is no catalog, and the next kind gets a new launch.
      if (!latest?.catalog) latest?.session.release();
      const session = latest?.catalog ? latest.session : await context.session({ fresh: !context.settings.url });
      const before = latest?.catalog ?? (await session.firstCatalog());
      latest = { session };
      const send = (): Promise<unknown> => session.request(method, params, { invalid: kind === "a refused call" });
      await (method === "tools/call" ? inTurn(context, String(params.name), send) : send());
      latest.catalog = await session.catalog();
      const changes = catalogChanges(before, latest.catalog, `after ${kind}`);
      // An announcement may be just behind the list.
      if (changes.length > 0) await session.roundTrip();
      return judged(countEntries(before), weighed(changes, session.heard, context));
    },
  );
  latest?.session.release();
  return outcome;
}

export const stableAfterCall = defineCheck({
  id: "catalog.stable-after-call",
  claim:
    "Loading the handlers, by a valid call, a refused call, a prompt or a completion, changes nothing that the server advertised.",
  source: spec("2026-07-28", "server/tools"),
  needs: [],
  counts: "entries",
  shares: [
    { rank: "if-enough", calls: () => 2 },
    { rank: "spare", calls: () => 1, ofWorkingCall: true },
  ],
  async run(context) {
    // A server with a binding may load by another path for each kind, so there each kind is a launch's first request.
    const groups = context.binding.cheapCalls ? PAIRS.flat().map((kind) => [kind]) : PAIRS;
    const judgeAll = context.settings.url || context.server.singleCopy ? judgeEach : judgeTogether;
    const outcome = await judgeAll(groups, String, (kinds) => judgeInOneSession(context, kinds));
    return combined([outcome, await judgePart("resources", () => resourcesAfterRequests(context))]);
  },
  controls: [
    driftingDescription("description-drifts", (wire) => hasSent(wire, "tools/call")),
    rewriteResult("reordered-after-prompt", "tools/list", (result, wire) => {
      const tools = objectsIn(result.tools);
      if (tools.length < 2 || !hasSent(wire, "prompts/get")) return false;
      result.tools = [...tools.slice(1), tools[0]];
      return "order";
    }),
  ],
});
