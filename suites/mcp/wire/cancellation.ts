import { defineCheck, spec } from "../../../contracts/core/check.js";
import { at } from "../../../contracts/core/json.js";
import { type Finding, judged, judgeEach, type Outcome } from "../../../contracts/core/outcome.js";
import type { Session } from "../../../contracts/core/session.js";
import { LOADING_REQUESTS, type Request } from "../../kit/calls/loading-requests.js";
import { crashOn, onTheWire } from "../../kit/faults/on-the-wire.js";
import { inEachEra } from "./each-era.js";

const CANCELLED = "notifications/cancelled";

function judgeReplies(subject: string, replies: number, { http }: Session): Finding | undefined {
  if (replies > 1) return { code: "second-reply", subject, message: `a cancelled request got ${replies} replies` };
  // Over HTTP the cancellation is a request of its own, which a quick answer rightly overtakes.
  if (replies === 0 || http) return undefined;
  const message = "the server answered although the cancellation came with the request";
  return { code: "cancelled-answered", subject, message, severity: "warn", intermittent: true };
}

async function judgeCancelled(session: Session, { method, params }: Request, subject: string): Promise<Outcome> {
  const cancelled = session.begin(session.compose(method, params), { cancelled: true });
  // Once the same work has been done again, the first has had its time to answer.
  await session.request(method, params);
  await session.roundTrip();
  return judged(1, judgeReplies(subject, cancelled.replyCount(), session));
}

export const cancellation = defineCheck({
  id: "wire.cancellation",
  claim: "A call or a completion that is cancelled at once gets no reply, never two, and the server goes on.",
  source: spec("2025-11-25", "basic/utilities/cancellation"),
  needs: [],
  counts: "cancellations",
  run: (context) =>
    inEachEra(context, async (era) => {
      const requests = (["a valid call", "a completion"] as const).map((kind) => ({
        subject: `${kind} in the ${era} era`,
        request: LOADING_REQUESTS[kind](context),
      }));
      await Promise.allSettled(requests.map(({ request }) => request));
      return judgeEach(
        requests,
        ({ subject }) => subject,
        async ({ request }, subject) => {
          const cancellable = await request;
          const session = await context.session({ era });
          return judgeCancelled(session, cancellable, subject).finally(() => session.release());
        },
      );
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
