import { defineCheck, POLICY } from "../../../contracts/core/check.js";
import { excerpt, type JsonObject } from "../../../contracts/core/json.js";
import { type Finding, judged, judgeEach, Skip } from "../../../contracts/core/outcome.js";
import { STEP_KEYS } from "../../../contracts/core/scenario.js";
import type { Named } from "../../../contracts/core/session.js";
import { LATE } from "../../../contracts/core/time.js";
import { listedTool } from "../../../engine/explore/tool-access.js";
import { propertiesOf, shapesOf } from "../../../engine/schema/shapes.js";
import type { Attempt } from "../../kit/calls/attempt.js";
import { validCalls } from "../../kit/calls/valid-calls.js";
import { rewriteToolResult } from "../../kit/faults/on-the-wire.js";

function writtenAsStep(args: JsonObject, tool: Named | undefined, subject: string): Finding | undefined {
  const schema = Object(tool?.inputSchema);
  const isArgument = (key: string): boolean =>
    shapesOf(schema, schema).some((shape) => Object.hasOwn(propertiesOf(shape), key));
  const keys = STEP_KEYS.filter((key) => Object.hasOwn(args, key) && !isArgument(key));
  if (!tool || keys.length === 0) return undefined;
  return {
    code: "sample-is-a-step",
    subject,
    message: `it has ${keys.map((key) => `"${key}"`).join(" and ")}, as a scenario's step does, but a sample is only the tool's arguments`,
    advice: 'Move it to "scenarios".',
    severity: "warn",
  };
}

export const samplesSucceed = defineCheck({
  id: "output.samples-succeed",
  claim: "Every sample in the config succeeds.",
  source: POLICY,
  needs: [],
  counts: "samples",
  async run(context) {
    if (Object.keys(context.settings.samples).length === 0) throw new Skip("the config has no samples");
    const samples = (await context.observe(validCalls)).filter(({ isSample }) => isSample);
    const numberOf = (sample: Attempt): number =>
      samples.filter(({ tool }) => tool === sample.tool).indexOf(sample) + 1;
    return judgeEach(
      samples,
      (sample) => `${sample.tool} sample ${numberOf(sample)}`,
      ({ tool, call, outcome }, subject) => {
        if (outcome instanceof Error) throw outcome;
        const asStep = writtenAsStep(call?.args ?? {}, listedTool(tool, context), subject);
        if (outcome === LATE || !outcome.isError) return judged(1, asStep);
        const [code, cause] = listedTool(tool, context)
          ? ["sample-refused", "the server refused it"]
          : ["tool-not-listed", "the server does not list this tool"];
        return judged(1, asStep, {
          code,
          subject,
          message: `${cause}: ${excerpt(outcome.text)}`,
          exchange: outcome.exchange,
        });
      },
    );
  },
  controls: [
    rewriteToolResult("sample-refused", (result, { tool }, { settings }) => {
      if (!Object.hasOwn(settings.samples, tool)) return false;
      result.isError = true;
      return tool;
    }),
  ],
});
