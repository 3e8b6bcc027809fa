import { defineCheck, spec } from "../../../contracts/core/check.js";
import { at, isObject, type JsonObject } from "../../../contracts/core/json.js";
import { listedTool } from "../../../engine/explore/tool-access.js";
import { validatorFor } from "../../../engine/schema/validator.js";
import { violationsOf } from "../../../engine/schema/violations.js";
import { usesKeyword } from "../../../engine/schema/walk.js";
import { rewriteToolResult } from "../../kit/faults/on-the-wire.js";
import { judgedResults, type ResultJudge, readingResults } from "./tool-results.js";

export const againstOutputSchema: ResultJudge = ({ tool, result, outputSchema }) => {
  if (!outputSchema || result.structuredContent === undefined) return undefined;
  const broken = violationsOf(outputSchema, result.structuredContent, tool.name).map(
    ({ pointer, message, signature }) => ({
      code: "breaks-output-schema",
      signature,
      message: `structuredContent${pointer} ${message}`,
    }),
  );
  if (broken.length > 0 || !usesKeyword(outputSchema, "multipleOf")) return broken;
  const rounded = validatorFor(outputSchema, tool.name, "as the clients do")(result.structuredContent);
  if (!rounded) return true;
  return {
    code: "multiple-of-rounding",
    message: `structuredContent${rounded.pointer} meets its multipleOf, but not in floating point, so the official clients throw`,
    advice: "Take the fractional multipleOf out of the output schema.",
    severity: "warn",
  };
};

const successes = readingResults(() => (one) => (one.isError ? undefined : againstOutputSchema(one)));

/** Takes away the first key that the schema cannot do without. */
function dropRequiredKey(value: JsonObject, schema: JsonObject): boolean {
  const validate = validatorFor(schema, "");
  const key = Object.keys(value).find((one) => validate(JSON.parse(JSON.stringify({ ...value, [one]: undefined }))));
  return key !== undefined && delete value[key];
}

export const matchesSchema = defineCheck({
  id: "output.matches-schema",
  claim: "The structured value of every success satisfies the tool's output schema.",
  source: spec("2025-11-25", "server/tools#output-schema"),
  needs: [],
  counts: "results",
  phase: "traffic",
  reads: [successes],
  run: (context) => judgedResults(context, successes),
  controls: [
    rewriteToolResult("required-field-missing", ({ structuredContent, isError }, { tool }, wire) => {
      const schema = at(listedTool(tool, wire), "outputSchema");
      return (
        !isError &&
        isObject(schema) &&
        isObject(structuredContent) &&
        dropRequiredKey(structuredContent, schema) &&
        tool
      );
    }),
  ],
});
