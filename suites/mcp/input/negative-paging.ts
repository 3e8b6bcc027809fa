import { defineCheck, POLICY } from "../../../contracts/core/check.js";
import { at, excerpt } from "../../../contracts/core/json.js";
import type { Named } from "../../../contracts/core/session.js";
import { isPagingName } from "../../../engine/guess/paging.js";
import { NEGATIVE } from "../../../engine/schema/breaks.js";
import { propertyNamesIn } from "../../../engine/schema/walk.js";
import { acceptsWhen } from "../../kit/faults/in-the-validator.js";
import { crashOn } from "../../kit/faults/on-the-wire.js";
import { acceptance, probeTools } from "./probing.js";

function hasPagingArgument({ inputSchema }: Named): boolean {
  return [...propertyNamesIn(Object(inputSchema))].some(isPagingName);
}

export const negativePaging = defineCheck({
  id: "input.negative-paging",
  claim: "An offset, limit or page of -1 is refused, even where the schema sets no bound.",
  source: POLICY,
  needs: [],
  counts: "probes",
  shares: [{ rank: "paging", calls: ({ parameters }) => (parameters.some(isPagingName) ? 2 : 0) }],
  run: (context) =>
    probeTools(context, {
      concerns: hasPagingArgument,
      wanted: ({ constraint }) => constraint === NEGATIVE,
      findingsOf: ({ accepted }) =>
        accepted.map((one) => {
          const message = `the server accepted ${excerpt(one.args)}`;
          return one.probe.kind === "unbounded"
            ? {
                ...acceptance(one),
                code: "negative-accepted",
                message: `${message}; a slice would count from the end`,
                advice: "Give the argument a minimum.",
                severity: "warn",
              }
            : { ...acceptance(one), message: `${message}, below its schema's minimum` };
        }),
    }),
  controls: [
    acceptsWhen(
      "negative-accepted",
      ({ keyword, value, isPaging }) => isPaging && value === -1 && /inimum$/.test(keyword),
    ),
    crashOn("crash-on-negative", (message) => Object.values(at(message, "params", "arguments") ?? {}).includes(-1)),
  ],
});
