import { defineCheck, spec } from "../../../contracts/core/check.js";
import { listedTool } from "../../../engine/explore/tool-access.js";
import { rewriteToolResult } from "../../kit/faults/on-the-wire.js";
import { judgedResults, readingResults } from "./tool-results.js";

const successes = readingResults(() => ({ result, isError, outputSchema }) => {
  if (isError || !outputSchema) return undefined;
  const message = "it declares an output schema but gave no structuredContent, and SDK clients throw on that";
  return result.structuredContent !== undefined || { code: "no-structured-content", message };
});

export const structuredContent = defineCheck({
  id: "output.structured-content",
  claim: "A tool with an output schema gives structuredContent on every success.",
  source: spec("2025-11-25", "server/tools#output-schema"),
  needs: [],
  counts: "results",
  phase: "traffic",
  reads: [successes],
  run: (context) => judgedResults(context, successes),
  controls: [
    rewriteToolResult(
      "text-only",
      (result, { tool }, wire) =>
        !result.isError && Boolean(listedTool(tool, wire)?.outputSchema) && delete result.structuredContent && tool,
    ),
  ],
});
