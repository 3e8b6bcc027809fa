import { defineCheck, spec } from "../../../contracts/core/check.js";
import { at, excerpt } from "../../../contracts/core/json.js";
import { type Finding, judged, Skip } from "../../../contracts/core/outcome.js";
import type { Era, Reply } from "../../../contracts/core/session.js";
import { INVALID_PARAMS } from "../../../contracts/core/session.js";
import { inEachEra } from "../../kit/each-era.js";
import { rewriteReply, turnIntoResult } from "../../kit/faults/on-the-wire.js";
import { requireResources, UNKNOWN_URI } from "./reading.js";

/** Only the modern era has a MUST here, and no official SDK gives the code that the legacy era suggests. */
function wrongAnswer(era: Era, { result, error, exchange }: Reply, subject: string): Finding | false {
  if (result) {
    const message = `reading ${UNKNOWN_URI} succeeded with ${excerpt(result.contents)}`;
    return { code: "unknown-accepted", subject, message, severity: era === "legacy" ? "warn" : undefined, exchange };
  }
  const message = `an unknown resource must get ${INVALID_PARAMS}, and got ${excerpt(error)}`;
  const isWrong = era === "modern" && error?.code !== INVALID_PARAMS;
  return isWrong && { code: "wrong-error-code", subject, message, severity: "warn", exchange };
}

export const unknownRefused = defineCheck({
  id: "resources.unknown-refused",
  claim: "Reading a resource that does not exist is an error, and the server goes on.",
  source: spec("2026-07-28", "server/resources#error-handling"),
  needs: [],
  counts: "reads",
  run(context) {
    requireResources(context);
    if (context.server.catalog.resourceTemplates?.some(({ uriTemplate }) => String(uriTemplate).startsWith("{"))) {
      throw new Skip("a template matches URIs of any scheme");
    }
    return inEachEra(context, async (era, subject) => {
      const session = await context.session({ era });
      const reply = await session.request("resources/read", { uri: UNKNOWN_URI }, { invalid: true });
      await session.roundTrip();
      session.release();
      return judged(1, wrongAnswer(era, reply, subject));
    });
  },
  controls: [
    rewriteReply("unknown-resource-is-empty", "resources/read", (reply, request) => {
      // In the legacy era this only warns.
      if (at(request, "params", "uri") !== UNKNOWN_URI || !at(request, "params", "_meta")) return false;
      return turnIntoResult(reply, { contents: [] });
    }),
  ],
});
