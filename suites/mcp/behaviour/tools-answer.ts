import { defineCheck, POLICY } from "../../../contracts/core/check.js";
import type { Context } from "../../../contracts/core/context.js";
import { excerpt } from "../../../contracts/core/json.js";
import { groupBy } from "../../../contracts/core/lists.js";
import { type Finding, judged } from "../../../contracts/core/outcome.js";
import type { Named } from "../../../contracts/core/session.js";
import { firstFew } from "../../../contracts/core/wording.js";
import { generatedTools, isLeftToBinding } from "../../../engine/explore/tool-access.js";
import { planFor } from "../../../engine/explore/tool-plan.js";
import { asksForMore, guessCause } from "../../../engine/guess/cause.js";
import { mayNeedRealValue } from "../../../engine/guess/field.js";
import { type Answered, succeeded, wasAnswered } from "../../kit/calls/attempt.js";
import { validCalls } from "../../kit/calls/valid-calls.js";
import { refusing } from "./faults.js";

/** Whether the tool may have wanted a value that only its user knows, such as an id or a name. */
async function hadToGuess(tool: Named, { call }: Answered, context: Context): Promise<boolean> {
  const { parameters } = await planFor(tool, context);
  return parameters.some(({ name, shape }) => {
    if (!Object.hasOwn(call.args, name) || shape.enum || "const" in shape || shape.type === "boolean") return false;
    return mayNeedRealValue(name, shape);
  });
}

/** The refusal that shows the tool to be broken, if one does. */
async function tellingRefusal(tool: Named, refusals: Answered[], context: Context): Promise<Answered | undefined> {
  for (const refusal of refusals) {
    const { text, isError } = refusal.outcome;
    // `behaviour.errors-flagged` reports an error that is sent as a success.
    if (!isError) continue;
    const cause = guessCause(text).value;
    if (cause === "output") return undefined;
    // Where the tool says that it needs none, `behaviour.closed-world-stays-local` speaks of it.
    if (context.settings.sandbox && cause === "network") return undefined;
    // The schema does not say all: one of two optional arguments may be needed.
    if (asksForMore(text) && Object.keys(refusal.call.args).length < (await planFor(tool, context)).parameters.length)
      continue;
    if (cause === "internal" || cause === "bug" || !(await hadToGuess(tool, refusal, context))) return refusal;
  }
  return undefined;
}

export const toolsAnswer = defineCheck({
  id: "behaviour.tools-answer",
  claim: "No tool refuses every valid call, unless it needs a value that the gate cannot know.",
  source: POLICY,
  needs: [],
  counts: "tools",
  advisory: true,
  async run(context) {
    const attempts = await context.observe(validCalls);
    const broken: Answered[] = [];
    let answered = 0;
    for (const tool of generatedTools(context)) {
      const own = attempts.filter((attempt) => attempt.tool === tool.name);
      if (own.some(succeeded)) answered++;
      else if (!own.some(({ isSample }) => isSample) && !isLeftToBinding(tool.name, context))
        broken.push(...[(await tellingRefusal(tool, own.filter(wasAnswered), context)) ?? []].flat());
    }
    // A missing key or a back end that is down is one cause, however many tools it stops.
    const byCause = groupBy(broken, ({ tool, outcome }) => outcome.text.replaceAll(tool, "").slice(0, 60));
    const findings = [...byCause.values()].flatMap(([first, ...others]): Finding[] => {
      if (!first) return [];
      const also =
        others.length > 0
          ? `. So did ${firstFew(
              others.map(({ tool }) => tool),
              3,
            )}`
          : "";
      const message = `it refused every valid call: "${excerpt(first.outcome.text)}"${also}`;
      const advice = "If it needs a key, a back end or an earlier call, give it --env, a service or a sample.";
      return [{ code: "always-refuses", subject: first.tool, message, advice, exchange: first.outcome.exchange }];
    });
    return judged(answered + broken.length, findings);
  },
  controls: [
    refusing(
      "back-end-route-gone",
      "the back end answered 502",
      ({ tool }, { settings }) => !Object.hasOwn(settings.samples, tool),
    ),
  ],
});
