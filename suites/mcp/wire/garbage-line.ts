import { defineCheck, POLICY } from "../../../contracts/core/check.js";
import { excerpt } from "../../../contracts/core/json.js";
import { judged, judgePart } from "../../../contracts/core/outcome.js";
import type { Heard } from "../../../contracts/core/session.js";
import { isJsonRpc, messageOf } from "../../../contracts/core/traffic.js";
import { onTheWire } from "../../kit/faults/on-the-wire.js";
import { brokenRules } from "./message-rules.js";

const GARBAGE = "this line is not JSON";
/** A wedged server only earns a warning, so it is not worth the full timeout. */
const PATIENCE_MS = 5000;

function isOutOfPlace(heard: Heard): boolean {
  if (heard.request) return false;
  const message = messageOf(heard);
  return !isJsonRpc(message) || brokenRules(message, heard).length > 0;
}

export const garbageLine = defineCheck({
  id: "wire.garbage-line",
  claim: "A line that is not JSON gets a parse error or nothing, and the server goes on.",
  source: POLICY,
  needs: ["stdio"],
  counts: "lines",
  advisory: true,
  async run(context) {
    const session = await context.session({ recorded: false });
    await session.roundTrip();
    const earlier = session.heard.length;
    session.sendLine(GARBAGE);
    const subject = "garbage line";
    const outcome = await judgePart(subject, async () => {
      await session.roundTrip(Math.min(PATIENCE_MS, context.settings.timeoutMs));
      const stray = session.heard.slice(earlier).find(isOutOfPlace);
      const exchange = { sent: GARBAGE, received: stray?.line };
      const message = `the server answered with ${excerpt(stray?.line)}`;
      return judged(1, stray && { code: "not-a-parse-error", subject, message, exchange });
    });
    // No sound host sends such a line, so here even a crash only warns.
    return { ...outcome, findings: outcome.findings.map((finding) => ({ ...finding, severity: "warn" })) };
  },
  controls: [
    onTheWire("dies-on-garbage", ({ child, fired }) => ({
      garbage() {
        fired();
        child?.signal("SIGKILL");
      },
    })),
  ],
});
