import { defineCheck, POLICY } from "../../../contracts/core/check.js";
import type { Context } from "../../../contracts/core/context.js";
import { at, excerpt, isObject, objectsIn } from "../../../contracts/core/json.js";
import { combined, judged, judgeEach, ServerFault, Skip } from "../../../contracts/core/outcome.js";
import { textBlocks } from "../../../contracts/core/tool-reply.js";
import { ErrorResultRejected } from "../../../contracts/core/transport.js";
import { listedTool } from "../../../engine/explore/tool-access.js";
import { validatorFor } from "../../../engine/schema/validator.js";
import { wasAnswered } from "../../kit/calls/attempt.js";
import { inTurn } from "../../kit/calls/caller.js";
import { validCalls } from "../../kit/calls/valid-calls.js";
import { answeredCalls } from "../../kit/calls/working-call.js";
import { inEachEra } from "../../kit/each-era.js";
import { rewriteResult } from "../../kit/faults/on-the-wire.js";

/** Whatever the client throws is its verdict on the server. */
async function step<Result>(code: string, doing: string, work: Promise<Result>): Promise<Result> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof Skip) throw error;
    throw new ServerFault(doing, failureAt(doing, error as Error), undefined, code);
  }
}

function failureAt(doing: string, { message }: Error): string {
  return `the official client fails at ${doing}: ${excerpt(message.replace(/\s+/g, " "), 300)}`;
}

/** Whether our own calls have already met errors that miss the output schema, of which `output.error-shape` warns. */
async function hasMisshapenErrors(context: Context): Promise<boolean> {
  return (await context.observe(validCalls)).filter(wasAnswered).some(({ tool, outcome: { errorValue } }) => {
    const schema = listedTool(tool, context)?.outputSchema;
    try {
      return errorValue !== undefined && isObject(schema) && validatorFor(schema, tool)(errorValue);
    } catch (error) {
      // Another tool's unusable schema must not turn this one's failure into a skip.
      if (error instanceof Skip) return false;
      throw error;
    }
  });
}

export const sdkClient = defineCheck({
  id: "wire.sdk-client",
  claim: "The official SDK client of each era connects, lists every tool, and accepts the results of their calls.",
  source: POLICY,
  needs: ["launch"],
  counts: "steps",
  shares: [
    { rank: "replays", calls: ({ samples }) => Math.max(1, samples) },
    { rank: "spare", calls: ({ samples }) => Math.max(1, samples) },
  ],
  async run(context) {
    const calls = await answeredCalls(context);
    return inEachEra(context, async (era, subject) => {
      const client = await step("cannot-connect", "connecting", context.sdkClient(era));
      try {
        if (!at(context.server.greeting, "capabilities", "tools")) return judged(1);
        await step("cannot-list", "listing", client.listTools());
        const dropped = (client.droppedTools?.() ?? []).map((tool) => ({
          code: "tool-dropped",
          subject: `${subject} ${tool}`,
          message: "the official client leaves this tool out of its list",
        }));
        // It checks more of a result than we do, such as a date's format, so it gets every call.
        const called = await judgeEach(
          calls,
          ({ tool }) => `${subject} ${tool}`,
          async ({ tool, args, mustSucceed }, subject) => {
            const doing = `calling ${tool}`;
            const asked = inTurn(context, tool, () => client.callTool(tool, args)).catch(async (error: unknown) => {
              // Which calls such a server refuses here is chance, so a failure would come and go.
              if (error instanceof ErrorResultRejected && !mustSucceed && (await hasMisshapenErrors(context)))
                return error;
              throw error;
            });
            const result = await step("cannot-call", doing, asked);
            if (result instanceof ErrorResultRejected)
              return judged(1, {
                code: "error-rejected",
                subject,
                message: failureAt(doing, result),
                severity: "warn",
              });
            const message = `it refuses a valid call from the official client: ${excerpt(textBlocks(result).join())}`;
            return judged(
              1,
              mustSucceed && result.isError === true && { code: "valid-call-refused", subject, message },
            );
          },
        );
        return combined([judged(2, dropped), called]);
      } finally {
        client.release();
      }
    });
  },
  controls: [
    rewriteResult("description-is-null", "tools/list", (result) => {
      const [tool] = objectsIn(result.tools);
      if (tool) tool.description = null;
      return tool && "cannot-list";
    }),
  ],
});
