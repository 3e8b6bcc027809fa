import { defineCheck, POLICY } from "../../../contracts/core/check.js";
import { at } from "../../../contracts/core/json.js";
import { judged } from "../../../contracts/core/outcome.js";
import type { Wire } from "../../kit/faults/on-the-wire.js";
import { type Boot, boot, unanswered } from "./boot.js";
import { budgetMs, figuresOf, inWords, overBudget, readyMs, TIMED_RUNS } from "./figures.js";
import { isHandshake, slowed } from "./slowed.js";

export const firstAnswer = defineCheck({
  id: "startup.first-answer",
  claim: "A launch reaches its handshake, its catalog and its first real answer within the budget.",
  source: POLICY,
  needs: ["launch"],
  counts: "boots",
  phase: "alone",
  async run(context) {
    const boots: Boot[] = [];
    while (boots.length < TIMED_RUNS) boots.push(await boot(context, { timed: true }));
    const figures = figuresOf(boots);
    const what = `the median boot, up to its ${figures.answerMs === undefined ? "catalog" : "first answer"},`;
    return {
      ...judged(boots.length, overBudget(what, readyMs(figures), budgetMs(context.settings))),
      skipped: unanswered(boots),
      notes: [inWords(figures)],
      measurements: { ...figures },
    };
  },
  controls: [
    slowed("slow-handshake", "budget", isHandshake),
    slowed("cost-moved-to-first-call", "budget", ({ request, reply }, wire) => {
      const answers = request.method === "tools/call" && reply.result !== undefined && !at(reply, "result", "isError");
      return answers && isTimed(wire);
    }),
  ],
});

/** Only a timed boot goes straight from its handshake to its lists. A call made elsewhere is on no clock. */
function isTimed({ sent }: Wire): boolean {
  return sent.filter(({ id }) => id !== undefined)[1]?.method === "tools/list";
}
