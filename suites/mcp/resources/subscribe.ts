import { defineCheck, spec } from "../../../contracts/core/check.js";
import { excerpt } from "../../../contracts/core/json.js";
import { judged, judgeEach, Skip } from "../../../contracts/core/outcome.js";
import { METHOD_NOT_FOUND } from "../../../contracts/core/session.js";
import { isRequest, messageOf } from "../../../contracts/core/traffic.js";
import { declares } from "../../kit/each-listed.js";
import { rewriteReply, turnIntoError } from "../../kit/faults/on-the-wire.js";
import { isInternal } from "../../kit/made-up-text.js";
import { isWorthReading } from "./reading.js";

export const subscribe = defineCheck({
  id: "resources.subscribe",
  claim: "A server that declares subscriptions lets a client subscribe to a listed resource, and unsubscribe.",
  source: spec("2025-11-25", "server/resources#subscriptions"),
  needs: ["legacy"],
  counts: "requests",
  async run(context) {
    if (!declares(context, "resources", "subscribe")) throw new Skip("the server declares no subscriptions");
    const session = await context.session({ era: "legacy" });
    const uri = context.server.catalog.resources?.find(isWorthReading)?.uri;
    if (!uri) throw new Skip("the server lists no resource to subscribe to");
    let isSubscribed = true;
    return judgeEach(["resources/subscribe", "resources/unsubscribe"], String, async (subject) => {
      if (!isSubscribed) return judged(0);
      const since = session.heard.length;
      const reply = await session.request(subject, { uri });
      const { error, exchange } = reply;
      isSubscribed = !error;
      if (!error) return judged(1);
      // It may only be passing on our own refusal.
      const asked = session.heard.slice(since).some((heard) => !heard.request && isRequest(messageOf(heard) ?? {}));
      if (asked) throw new Skip("the server first asks for what this client did not declare (see wire.message-shape)");
      const message = `the server declares subscriptions, but answers ${excerpt(error)}`;
      if (error.code === METHOD_NOT_FOUND) return judged(1, { code: "not-implemented", subject, message, exchange });
      if (isInternal(reply)) return judged(1, { code: "internal-error", subject, message, exchange });
      // It need not offer them for every resource.
      return judged(1, { code: "listed-refused", subject, message, exchange, severity: "warn" });
    });
  },
  controls: [
    rewriteReply("no-unsubscribe", "resources/unsubscribe", (reply) => turnIntoError(reply, METHOD_NOT_FOUND)),
  ],
});
