import { defineCheck, POLICY } from "../../../contracts/core/check.js";
import type { Child } from "../../../contracts/core/process.js";
import { initializeParams } from "../../../contracts/core/session.js";
import { ignoresEof, leaksChild } from "../../kit/faults/in-the-process.js";
import { endServer } from "../../kit/processes/ending.js";
import { judgeEnding } from "./endings.js";

/** A server cannot see the EOF before it has booted, and boots are slower while other checks run. */
const BOOTS_ALLOWED = 3;

export const eofDuringStartup = defineCheck({
  id: "lifecycle.eof-during-startup",
  claim: "A host that leaves while the server is still starting leaves nothing behind.",
  source: POLICY,
  needs: ["processes", "stdio"],
  counts: "endings",
  async run(context) {
    const session = await context.ungreetedSession();
    session.offTheRecord();
    // Only the first request is sent, since a quick server could finish a whole handshake before the EOF.
    const opening =
      session.era === "legacy"
        ? session.request("initialize", initializeParams(session.revision))
        : session.request("server/discover");
    opening.catch(() => {
      // The handshake is cut on purpose.
    });
    const graceMs = context.settings.graceMs + Math.round(context.server.bootMs * BOOTS_ALLOWED);
    const child = session.child as Child;
    return judgeEnding({ ...(await endServer(child, "stdin EOF", graceMs)), child }, "stdin EOF during start-up");
  },
  controls: [ignoresEof, leaksChild],
});
