import { defineCheck, spec } from "../../../contracts/core/check.js";
import { judged } from "../../../contracts/core/outcome.js";
import { inEachEra } from "../../kit/each-era.js";
import { rewriteReply, turnIntoSuccess } from "../../kit/faults/on-the-wire.js";

export const UNKNOWN_METHOD = "crosscheck/no-such-method";

export const unknownMethod = defineCheck({
  id: "wire.unknown-method",
  claim: "A method that does not exist is refused, and the server goes on.",
  source: spec("2025-11-25", "basic#responses"),
  needs: [],
  counts: "requests",
  run: (context) =>
    inEachEra(context, async (era, subject) => {
      const session = await context.session({ era });
      const { result, exchange } = await session.request(UNKNOWN_METHOD, undefined, { invalid: true });
      await session.roundTrip();
      session.release();
      const accepted = result !== undefined && result.isError !== true;
      return judged(
        1,
        accepted && { code: "unknown-accepted", subject, message: `${UNKNOWN_METHOD} got a result`, exchange },
      );
    }),
  controls: [rewriteReply("any-method-succeeds", UNKNOWN_METHOD, turnIntoSuccess)],
});
