import { defineCheck, POLICY } from "../../../contracts/core/check.js";
import { at, excerpt, isObject } from "../../../contracts/core/json.js";
import { textBlocks } from "../../../contracts/core/tool-reply.js";
import { guessCause, hasStackTrace } from "../../../engine/guess/cause.js";
import { saysNo } from "../../../engine/guess/reply.js";
import { validatorFor } from "../../../engine/schema/validator.js";
import { rewriteToolResult } from "../../kit/faults/on-the-wire.js";
import { judgedResults, readingResults, type ToolResult } from "../output/tool-results.js";
import { refusing } from "./faults.js";

/** A failure shows in the first lines, and no pattern should have to read megabytes. */
const READ_LENGTH = 4000;

function textOf({ result, error }: ToolResult): string {
  const text = error
    ? `${error.message}\n${excerpt(error.data ?? "", READ_LENGTH)}`
    : textBlocks(result)
        .map((block) => block.slice(0, READ_LENGTH))
        .join("\n");
  // A trace is often one string inside JSON.
  return text.slice(0, READ_LENGTH).replaceAll("\\n", "\n");
}

function wasValid({ tool, args }: ToolResult): boolean {
  return args === undefined || !isObject(tool.inputSchema) || !validatorFor(tool.inputSchema, tool.name)(args);
}

function isPlainError({ isError, result, tool, args }: ToolResult): boolean {
  const reply = { isError, structured: result.structuredContent, text: textBlocks(result)[0] ?? "" };
  return saysNo(reply, { tool: tool.name, args: isObject(args) ? args : {} });
}

const outputRefusals = readingResults(() => (one) => {
  const text = one.isError ? textOf(one) : "";
  if (guessCause(text).value !== "output") return one.isError ? undefined : true;
  if (!wasValid(one)) return undefined;
  return {
    code: "own-output-refused",
    message: `the server's framework refused what the tool returned: ${excerpt(text.replace(/\s+/g, " "), 240)}`,
    advice: "Make the handler's result fit the tool's output schema, or correct the schema.",
  };
});

export const outputAccepted = defineCheck({
  id: "behaviour.output-accepted",
  claim: "No valid call fails because the server's own framework refuses the tool's result.",
  source: POLICY,
  needs: [],
  counts: "results",
  phase: "traffic",
  reads: [outputRefusals],
  run: (context) => judgedResults(context, outputRefusals),
  controls: [refusing("framework-refuses-output", "Output validation error: the structured content is invalid")],
});

const stackTraces = readingResults(() => (one) => {
  const text = textOf(one);
  // A success may rightly show a log that has traces in it.
  if (!hasStackTrace(text) || !isPlainError(one)) return true;
  if (!wasValid(one)) return undefined;
  return {
    code: "stack-trace",
    message: `a valid call was answered with a stack trace: ${excerpt(text.replace(/\s+/g, " "))}`,
    advice: "Catch the error, and tell the model what to do about it. Write the trace to stderr.",
  };
});

export const noStackTrace = defineCheck({
  id: "behaviour.no-stack-trace",
  claim: "No valid call is answered with a stack trace.",
  source: POLICY,
  needs: [],
  counts: "results",
  advisory: true,
  phase: "traffic",
  reads: [stackTraces],
  run: (context) => judgedResults(context, stackTraces),
  controls: [refusing("handler-throws", "TypeError: rows is not iterable\n    at handle (/srv/server.js:12:7)")],
});

const unflaggedErrors = readingResults(() => (one) => {
  if (one.isError) return undefined;
  const [first = ""] = textBlocks(one.result);
  if (!isPlainError(one)) return true;
  return {
    code: "error-as-success",
    message: `this success is plainly an error: ${excerpt(first.replace(/\s+/g, " ") || at(one.result, "structuredContent"))}`,
    advice: "Set isError: true, so that the host and the model know that the call failed.",
  };
});

export const errorsFlagged = defineCheck({
  id: "behaviour.errors-flagged",
  claim: "No success has a value that is plainly an error.",
  source: POLICY,
  needs: [],
  counts: "results",
  advisory: true,
  phase: "traffic",
  reads: [unflaggedErrors],
  run: (context) => judgedResults(context, unflaggedErrors),
  controls: [
    rewriteToolResult("error-not-flagged", (result, { tool }) => {
      if (result.isError) return false;
      const value = { status: 401, message: "The token is not valid." };
      Object.assign(result, { structuredContent: value, content: [{ type: "text", text: JSON.stringify(value) }] });
      return tool;
    }),
  ],
});
