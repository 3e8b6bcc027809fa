import { defineCheck, spec } from "../../../contracts/core/check.js";
import { excerpt } from "../../../contracts/core/json.js";
import { judged, Skip } from "../../../contracts/core/outcome.js";
import { callIn, type ToolReply } from "../../../contracts/core/session.js";
import { listedTools } from "../../../engine/explore/tool-access.js";
import { inTurn } from "../../kit/calls/caller.js";
import { inEachEra } from "../../kit/each-era.js";
import { declares } from "../../kit/each-listed.js";
import { rewriteReply, turnIntoSuccess } from "../../kit/faults/on-the-wire.js";
import { afterValidCalls, callsTo } from "./safe-calls.js";

export const UNKNOWN_TOOL = "crosscheck_no_such_tool";
const MOST_TOOLS = 4;

export const unknownTool = defineCheck({
  id: "wire.unknown-tool",
  claim: "A call to a tool that does not exist is refused, by any channel, even with a real tool's arguments.",
  source: spec("2025-11-25", "server/tools#error-handling"),
  needs: [],
  counts: "calls",
  async run(context) {
    if (!declares(context, "tools")) throw new Skip("the server has no tools");
    // A server that ignores the name runs the tool whose arguments these are, so only those that may be called lend theirs.
    const calls = await callsTo(listedTools(context), context);
    const lent = calls.filter(({ args }) => Object.keys(args).length > 0).slice(0, MOST_TOOLS);
    for (const call of lent) await afterValidCalls(context, call);
    const attempts = [undefined, ...lent];
    return inEachEra(context, async (era, subject) => {
      const session = await context.session({ era });
      for (const call of attempts) {
        const send = (): Promise<ToolReply> => session.call(UNKNOWN_TOOL, call?.args ?? {}, { invalid: true });
        const { isError, text, exchange } = await (call ? inTurn(context, call.tool, send) : send());
        if (isError) continue;
        session.retire();
        const message = `${UNKNOWN_TOOL} succeeded with: ${excerpt(text)}`;
        return judged(1, { code: "unknown-accepted", subject, message, exchange });
      }
      session.release();
      return judged(attempts.length);
    });
  },
  controls: [
    rewriteReply(
      "unknown-tool-unflagged",
      "tools/call",
      (reply, request) => callIn(request).tool === UNKNOWN_TOOL && turnIntoSuccess(reply),
    ),
  ],
});
