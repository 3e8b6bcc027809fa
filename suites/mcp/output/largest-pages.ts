import type { Context } from "../../../contracts/core/context.js";
import { judged, judgeTogether, type Outcome } from "../../../contracts/core/outcome.js";
import { LATE } from "../../../contracts/core/time.js";
import { generatedTools } from "../../../engine/explore/tool-access.js";
import { planFor } from "../../../engine/explore/tool-plan.js";
import { isLimitName } from "../../../engine/guess/paging.js";
import { numberAt } from "../../../engine/schema/shapes.js";
import { fullestAnswers, outcomeOf, succeeded, timedOut } from "../../kit/calls/attempt.js";
import { Caller } from "../../kit/calls/caller.js";
import { mayBeListing, validCalls } from "../../kit/calls/valid-calls.js";

/** Zod gives every integer the largest safe one as its maximum, which is no page size. */
const LARGEST_REAL_PAGE = 1_000_000;

/** An observation: asks each tool for its largest page, where truncation code runs. The replies join the traffic. */
export async function largestPages(context: Context): Promise<Outcome> {
  const answered = (await context.observe(validCalls)).filter(succeeded);
  const caller = new Caller(context);
  return judgeTogether(
    fullestAnswers(
      generatedTools(context).filter(({ name }) => mayBeListing(name, context)),
      answered,
    ),
    ({ tool }) => `${tool.name} at its largest page`,
    async ({ tool, args }, subject) => {
      const plan = await planFor(tool, context);
      const limit = plan.parameters.find(({ name }) => isLimitName(name));
      const largest = limit && numberAt(limit.shape, "maximum");
      if (!limit || !largest || largest > LARGEST_REAL_PAGE) return judged(0);
      const outcome = await outcomeOf(caller, { tool: tool.name, args: { ...args, [limit.name]: largest } }, true);
      if (outcome instanceof Error) throw outcome;
      return outcome === LATE ? judged(0, timedOut(subject, context)) : judged(Number(!outcome.isError));
    },
  );
}
