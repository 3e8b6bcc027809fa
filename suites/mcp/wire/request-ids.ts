import { defineCheck, spec } from "../../../contracts/core/check.js";
import { judged, judgeEach } from "../../../contracts/core/outcome.js";
import type { Exchange, Heard, RequestId, Session } from "../../../contracts/core/session.js";
import { eventually } from "../../../contracts/core/time.js";
import { exchangeOf, isJsonRpc, messageOf } from "../../../contracts/core/traffic.js";
import { inEachEra } from "../../kit/each-era.js";
import { onTheWire } from "../../kit/faults/on-the-wire.js";

/** The first id of the official TypeScript client, and what many others send. */
const IDS: RequestId[] = [0, "crosscheck-1"];

/** A reply under another id, if one comes in place of the right one. */
async function replyUnderOtherId(session: Session, id: RequestId, timeoutMs: number): Promise<Exchange | undefined> {
  const request = { ...session.compose(session.era === "legacy" ? "ping" : "server/discover"), id };
  const since = session.heard.length;
  const { reply } = session.begin(request, { mayWait: true });
  let hasEnded = false;
  const end = (): boolean => (hasEnded = true);
  reply.then(end, end);
  const stray = (): Heard | undefined =>
    session.heard.slice(since).find((heard) => {
      const message = heard.request ? undefined : messageOf(heard);
      return isJsonRpc(message) && message.method === undefined;
    });
  await eventually(timeoutMs, () => hasEnded || stray() !== undefined);
  const other = stray();
  if (other) return { ...exchangeOf(other), sent: JSON.stringify(request) };
  await reply;
  return undefined;
}

export const requestIds = defineCheck({
  id: "wire.request-ids",
  claim: "A request whose id is 0 or a string gets its reply under that id.",
  source: spec("2025-11-25", "basic#requests"),
  needs: [],
  counts: "requests",
  run: (context) =>
    inEachEra(context, async (era) => {
      const session = await context.session({ era });
      const outcome = await judgeEach(
        IDS,
        (id) => `the id ${JSON.stringify(id)} in the ${era} era`,
        async (id, subject) => {
          const exchange = await replyUnderOtherId(session, id, context.settings.timeoutMs);
          return judged(1, exchange && { code: "id-changed", subject, message: "the reply has another id", exchange });
        },
      );
      session.release();
      return outcome;
    }),
  controls: [
    onTheWire("ids-as-strings", ({ fired }) => ({
      reply(reply, request) {
        if (request.id !== 0) return;
        reply.id = "0";
        fired("id-changed");
      },
    })),
  ],
});
