import { defineCheck, spec } from "../../../contracts/core/check.js";
import { at, excerpt, isObject, type JsonObject } from "../../../contracts/core/json.js";
import { caught, type Finding, judged, ServerFault, Skip } from "../../../contracts/core/outcome.js";
import { type Heard, META, type Session } from "../../../contracts/core/session.js";
import { eventually, seconds } from "../../../contracts/core/time.js";
import { exchangeOf, messageOf } from "../../../contracts/core/traffic.js";
import { onTheWire } from "../../kit/faults/on-the-wire.js";

const LISTEN = "subscriptions/listen";
const ACKNOWLEDGED = "notifications/subscriptions/acknowledged";

/** One kind only, so that an acknowledgement of more shows. */
function filterFor({ greeting }: Session, uri: unknown): JsonObject {
  const list = ["tools", "prompts", "resources"].find((name) => at(greeting, "capabilities", name, "listChanged"));
  if (list) return { [`${list}ListChanged`]: true };
  if (uri && at(greeting, "capabilities", "resources", "subscribe")) return { resourceSubscriptions: [uri] };
  throw new Skip("the server declares nothing to subscribe to");
}

/** The subscription's first message: one with its id, or an acknowledgement that names no subscription of ours. */
function isFirstOf(id: unknown, heard: Heard): boolean {
  const message = heard.request ? undefined : messageOf(heard);
  const named = at(message, "params", "_meta", META.subscriptionId);
  const isAnothers = heard.running?.some((request) => request.method === LISTEN && request.id === named);
  return named === id || (message?.method === ACKNOWLEDGED && !isAnothers);
}

function misacknowledged(first: Heard, id: unknown, asked: JsonObject): Finding | false {
  const { method, params } = messageOf(first) ?? {};
  const found = (code: string, message: string): Finding => ({
    code,
    subject: LISTEN,
    message,
    exchange: exchangeOf(first),
  });
  if (method !== ACKNOWLEDGED) return found("not-acknowledged", `${method} came before the acknowledgement`);
  if (at(params, "_meta", META.subscriptionId) !== id) {
    return found("wrong-subscription-id", `the acknowledgement needs the request's id in ${META.subscriptionId}`);
  }
  const granted = at(params, "notifications");
  if (!isObject(granted))
    return found("no-filter", 'the acknowledgement needs "notifications", the kinds that will come');
  const isGranted = (kind: string): boolean => [granted[kind]].flat().some(Boolean);
  const surplus = Object.keys(granted).find((kind) => isGranted(kind) && !at(asked, kind));
  return surplus !== undefined && found("more-than-asked", `it acknowledges ${surplus}, which we did not ask for`);
}

export const subscriptions = defineCheck({
  id: "wire.subscriptions",
  claim: "A subscription is first acknowledged, with its id and no more than was asked, and can be cancelled.",
  source: spec("2026-07-28", "basic/patterns/subscriptions"),
  needs: ["modern"],
  counts: "subscriptions",
  async run({ session: open, server, settings }) {
    const session = await open({ era: "modern" });
    const notifications = filterFor(session, server.catalog.resources?.[0]?.uri);
    const [request, since] = [session.compose(LISTEN, { notifications }), session.heard.length];
    const pending = session.begin(request, { timeoutMs: Number.POSITIVE_INFINITY });
    const ending = pending.reply.catch(caught(ServerFault, Skip));
    let hasEnded = false;
    void ending.then(() => (hasEnded = true));
    const first = (): Heard | undefined => session.heard.slice(since).find((heard) => isFirstOf(request.id, heard));
    await eventually(settings.timeoutMs, () => hasEnded || first() !== undefined);
    const [heard, ended] = [first(), hasEnded ? await ending : undefined];
    if (!ended) pending.cancel();
    await session.roundTrip();
    if (heard) return judged(1, misacknowledged(heard, request.id, notifications));
    if (ended instanceof Error) throw ended;
    if (ended?.error) {
      const message = `the server declares changes, but a client cannot subscribe to them: ${excerpt(ended.error)}`;
      return judged(1, { code: "subscription-refused", subject: LISTEN, message, exchange: ended.exchange });
    }
    const message = `no acknowledgement came ${ended ? "before the reply" : `within ${seconds(settings.timeoutMs)}`}`;
    return judged(1, { code: "not-acknowledged", subject: LISTEN, message });
  },
  controls: [
    onTheWire("acknowledged-without-id", ({ emit, fired }) => ({
      request({ method, params }) {
        if (method !== LISTEN) return undefined;
        fired("wrong-subscription-id");
        emit({ jsonrpc: "2.0", method: ACKNOWLEDGED, params: { notifications: at(params, "notifications") } });
        return "drop";
      },
    })),
  ],
});
