import { defineCheck, spec } from "../../../contracts/core/check.js";
import type { Context } from "../../../contracts/core/context.js";
import { at } from "../../../contracts/core/json.js";
import {
  caught,
  combined,
  type Finding,
  judged,
  judgeEach,
  judgePart,
  type Outcome,
  ServerFault,
  Skip,
} from "../../../contracts/core/outcome.js";
import type { Era, Session } from "../../../contracts/core/session.js";
import { isOverHttp } from "../../../contracts/core/settings.js";
import { within } from "../../../contracts/core/time.js";
import { LOADING_REQUESTS, type Request, toRequest } from "../../kit/calls/loading-requests.js";
import { slowCall } from "../../kit/calls/working-call.js";
import { inEachEra } from "../../kit/each-era.js";
import { crashOn, onTheWire } from "../../kit/faults/on-the-wire.js";

const CANCELLED = "notifications/cancelled";

/** How long a slow call is given to send the reply that it should not. */
const MOST_WAIT_MS = 5000;

function judgeReplies(subject: string, replies: number, mustBeSilent: boolean): Finding | undefined {
  if (replies > 1) return { code: "second-reply", subject, message: `a cancelled request got ${replies} replies` };
  if (replies === 0 || !mustBeSilent) return undefined;
  const message = "the server answered although it had the cancellation first";
  return { code: "cancelled-answered", subject, message, severity: "warn", intermittent: true };
}

async function cancelAtOnce(session: Session, { method, params }: Request, subject: string): Promise<Outcome> {
  const cancelled = session.begin(session.compose(method, params), { cancelled: true });
  // Once the same work has been done again, the first has had its time to answer.
  await session.request(method, params);
  await session.roundTrip();
  // Over HTTP the cancellation is a request of its own, which a quick answer rightly overtakes.
  return judged(1, judgeReplies(subject, cancelled.replyCount(), !session.http));
}

/** Only a call that is still unanswered after a later request has come back is known to be in flight. */
async function cancelInFlight(context: Context, era: Era, subject: string): Promise<Outcome> {
  const call = await slowCall(context);
  if (!call) throw new Skip("no call is slow enough to be cancelled while it runs");
  const { method, params } = toRequest(call);
  const session = await context.session({ era });
  try {
    const pending = session.begin(session.compose(method, params), { mayWait: true, raw: true });
    await session.roundTrip();
    pending.cancel();
    await session.roundTrip();
    if (pending.replyCount() > 0) throw new Skip(`${call.tool} had answered before it was cancelled`);
    // A modern client cancels by closing the stream, so no reply can come.
    if (era === "legacy") await within(MOST_WAIT_MS, pending.reply.catch(caught(ServerFault, Skip)));
    await session.roundTrip();
    return judged(1, judgeReplies(subject, pending.replyCount(), true));
  } finally {
    session.release();
  }
}

export const cancellation = defineCheck({
  id: "wire.cancellation",
  claim: "A call or a completion that is cancelled gets no reply, never two, and the server goes on.",
  source: spec("2025-11-25", "basic/utilities/cancellation"),
  needs: [],
  counts: "cancellations",
  shares: [
    { rank: "if-enough", calls: ({ isReadOnly }) => (isReadOnly ? 2 : 0), ofWorkingCall: true },
    { rank: "spare", calls: ({ isReadOnly }) => (isReadOnly ? 2 : 0), ofWorkingCall: true },
  ],
  run: (context) =>
    inEachEra(context, async (era) => {
      const requests = (["a valid call", "a completion"] as const).map((kind) => ({
        subject: `${kind} in the ${era} era`,
        request: LOADING_REQUESTS[kind](context),
      }));
      await Promise.allSettled(requests.map(({ request }) => request));
      const atOnce = await judgeEach(
        requests,
        ({ subject }) => subject,
        async ({ request }, subject) => {
          const cancellable = await request;
          const session = await context.session({ era });
          return cancelAtOnce(session, cancellable, subject).finally(() => session.release());
        },
      );
      if (!isOverHttp(context.settings)) return atOnce;
      const subject = `a running call in the ${era} era`;
      return combined([atOnce, await judgePart(subject, () => cancelInFlight(context, era, subject))]);
    }),
  controls: [
    onTheWire("answers-and-reports-cancelled", ({ emit, fired }) => ({
      request(message) {
        if (message.method !== CANCELLED) return undefined;
        emit({
          jsonrpc: "2.0",
          id: at(message, "params", "requestId"),
          error: { code: 0, message: "Request cancelled" },
        });
        fired("second-reply");
        return "drop";
      },
    })),
    crashOn("crash-on-cancel", ({ method }) => method === CANCELLED),
  ],
});
