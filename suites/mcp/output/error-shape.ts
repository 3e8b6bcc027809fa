import { defineCheck, POLICY } from "../../../contracts/core/check.js";
import { isObject } from "../../../contracts/core/json.js";
import { judged, judgePart } from "../../../contracts/core/outcome.js";
import { listedTool } from "../../../engine/explore/tool-access.js";
import { validatorFor } from "../../../engine/schema/validator.js";
import { refusedCall } from "../../kit/calls/loading-requests.js";
import { rewriteToolResult } from "../../kit/faults/on-the-wire.js";
import { againstOutputSchema } from "./matches-schema.js";
import { judgedResults, readingResults } from "./tool-results.js";

const OTHER_SHAPE = { error: "refused" };

const errors = readingResults(
  () => (one) => (one.isError && !one.error && one.outputSchema ? (againstOutputSchema(one) ?? true) : undefined),
);

export const errorShape = defineCheck({
  id: "output.error-shape",
  claim:
    "An error's structured value, if it has one, satisfies the output schema too: the 1.x SDK client throws otherwise.",
  source: POLICY,
  needs: [],
  counts: "errors",
  advisory: true,
  phase: "traffic",
  reads: [errors],
  async run(context) {
    const outcome = await judgedResults(context, errors);
    if (outcome.compared > 0) return outcome;
    // Only to have an error to read: how the server takes the call is for the input checks.
    await judgePart("a refused call", async () => {
      const { method, params } = await refusedCall(context, ({ outputSchema }) => outputSchema !== undefined);
      await (await context.session()).request(method, params);
      return judged(0);
    });
    return judgedResults(context, errors);
  },
  controls: [
    rewriteToolResult("error-in-another-shape", (result, { tool }, wire) => {
      const schema = listedTool(tool, wire)?.outputSchema;
      if (!result.isError || !isObject(schema) || !validatorFor(schema, tool)(OTHER_SHAPE)) return false;
      result.structuredContent = OTHER_SHAPE;
      return tool;
    }),
  ],
});
