import type { Context } from "../../../../contracts/core/context.js";
import type { JsonObject } from "../../../../contracts/core/json.js";
import { combined, judged, judgePart, type Outcome } from "../../../../contracts/core/outcome.js";
import type { Named } from "../../../../contracts/core/session.js";
import { generatedTools, isLeftToBinding, isReadOnly } from "../../../../engine/explore/tool-access.js";
import { planFor } from "../../../../engine/explore/tool-plan.js";
import { isCursorName, mayBeLimitName } from "../../../../engine/guess/paging.js";
import { propertyNamesIn } from "../../../../engine/schema/walk.js";
import { fullestAnswers, succeeded } from "../../../kit/calls/attempt.js";
import type { Caller } from "../../../kit/calls/caller.js";
import { Pager } from "../../../kit/calls/pages.js";
import { type PreparedSession, withPreparedSession } from "../../../kit/calls/prepared-session.js";
import { mayBeListing, validCalls } from "../../../kit/calls/valid-calls.js";
import { judgeCursors } from "./by-cursor.js";
import { judgeOffsets } from "./by-offset.js";
import { judgeTotals } from "./totals.js";

type Pagings = Record<"offsets" | "cursors" | "totals", Outcome>;

function mayBePaged({ inputSchema }: Named): boolean {
  return [...propertyNamesIn(Object(inputSchema))].some((name) => mayBeLimitName(name) || isCursorName(name));
}

/** An observation that the three paging checks share, since they read the same pages. */
export async function pagings(context: Context): Promise<Pagings> {
  const tools = generatedTools(context).filter((tool) => mayBePaged(tool) && mayBeListing(tool.name, context));
  const judgeTool = async (tool: Named, args: JsonObject, caller: Caller): Promise<Pagings> => {
    const { name } = tool;
    let pager: Pager | undefined;
    const part = async (judge: (pager: Pager) => Promise<Outcome>): Promise<Outcome> => {
      const outcome = await judgePart(name, async () => {
        pager ??= new Pager(await planFor(tool, context), args, caller);
        return judge(pager);
      });
      return isLeftToBinding(name, context) ? { ...outcome, skipped: [] } : outcome;
    };
    return {
      offsets: await part(judgeOffsets),
      // A cursor comes from a reply, and only a tool that reads may be given such a value.
      cursors: context.settings.sandbox || isReadOnly(name, context) ? await part(judgeCursors) : judged(0),
      totals: await part(judgeTotals),
    };
  };
  const judgeAll = ({ caller, answered }: PreparedSession): Promise<Pagings[]> =>
    Promise.all(fullestAnswers(tools, answered).map(({ tool, args }) => judgeTool(tool, args, caller)));
  const hasAnswered =
    tools.length > 0 && fullestAnswers(tools, (await context.observe(validCalls)).filter(succeeded)).length > 0;
  const all = hasAnswered ? await withPreparedSession(context, judgeAll) : [];
  const of = (law: keyof Pagings): Outcome => combined(all.map((one) => one[law]));
  return { offsets: of("offsets"), cursors: of("cursors"), totals: of("totals") };
}
