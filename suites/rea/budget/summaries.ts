import { POLICY } from "../../../contracts/core/check.js";
import { objectsIn } from "../../../contracts/core/json.js";
import { combined, judged, type Outcome } from "../../../contracts/core/outcome.js";
import { figure } from "../../../contracts/core/wording.js";
import { defineReaCheck } from "../../../contracts/rea/check.js";
import { ENCODING, resultAsModelSees } from "../../../engine/tokens.js";
import { rewriteToolResult } from "../../kit/faults/on-the-wire.js";
import { type Limit, limitOn, shareOf, wordsOver } from "../../mcp/budget/limits.js";
import { costText } from "../../mcp/budget/wording.js";
import { type PairCost, pairCosts } from "./pair-costs.js";

/** A summary names its parent and its digests, which outweighs what it saves on a smaller reply. */
const WORTH_SUMMARISING_BYTES = 8192;

export const summarySaves = defineReaCheck({
  id: "budget.summary-saves",
  claim: "Of a reply that is worth summarising, the summary costs fewer tokens than the complete record.",
  source: POLICY,
  needs: ["views"],
  counts: "pairs",
  advisory: true,
  async run(context) {
    const { costs, skipped } = await context.observe(pairCosts);
    const pairs = costs.map(({ name, complete, summary }) => ({ name, complete, summary }));
    return { ...combined(costs.map(judgeSaving)), skipped, measurements: { encoding: ENCODING, pairs } };
  },
  controls: [
    rewriteToolResult("summary-repeats-itself", (result, { args }) => {
      if (!Object.values(args).includes("summary")) return false;
      result.content = [...objectsIn(result.content), { type: "text", text: resultAsModelSees(result).repeat(3) }];
      return true;
    }),
  ],
});

export function judgeSaving({ name, awkward, complete, summary }: PairCost): Outcome {
  if (awkward) return judged(0);
  const replies = `complete ${costText(complete)}, summary ${costText(summary)}`;
  const growth = `the bundle grows by ${figure(complete.bundleBytes)} and ${figure(summary.bundleBytes)} bytes`;
  const notes = [`${name}: ${replies}; ${growth}`];
  if (complete.bytes < WORTH_SUMMARISING_BYTES) return { ...judged(0), notes };
  if (summary.tokens < complete.tokens) return { ...judged(1), notes };
  return judged(1, {
    code: "summary-saves-nothing",
    subject: `summary of ${name}`,
    capability: "views",
    message: `the summary saves nothing: ${replies}; ${growth}`,
  });
}

export const summaryFits = defineReaCheck({
  id: "budget.summary-fits",
  claim: "Where a host would cut a complete record, which leaves invalid JSON, the summary fits.",
  source: POLICY,
  needs: ["views"],
  counts: "pairs",
  advisory: (_, settings) => !limitOn("replyTokens", settings).configured,
  async run(context) {
    const limit = limitOn("replyTokens", context.settings);
    const { costs, skipped } = await context.observe(pairCosts);
    const cut = costs
      .filter(({ complete }) => shareOf(limit, complete) > 1)
      .map(({ name, summary }) => ({ name, summaryFits: shareOf(limit, summary) <= 1 }));
    const measurements = { encoding: ENCODING, limitTokens: limit.tokens, limitBytes: limit.bytes, cut };
    return { ...combined(costs.map((cost) => judgeFit(cost, limit))), skipped, measurements };
  },
  controls: [
    rewriteToolResult("long-preamble", (result, _, { settings }) => {
      const text = wordsOver(limitOn("replyTokens", settings));
      if (text) result.content = [{ type: "text", text }, ...objectsIn(result.content)];
      return Boolean(text);
    }),
  ],
});

export function judgeFit({ name, complete, summary, listing }: PairCost, limit: Limit): Outcome {
  if (shareOf(limit, complete) <= 1) return judged(1);
  const cut = `a host would cut the complete record of ${costText(complete)}`;
  const itsSummary = `its summary of ${costText(summary)}`;
  if (shareOf(limit, summary) <= 1) return { ...judged(1), notes: [`${name}: ${cut}, and ${itsSummary} fits`] };
  const message = `${cut} and ${itsSummary}, at ${limit.text}`;
  // The gate picked this function, and quoting its listing in JSON can nearly double it.
  if (!limit.configured && shareOf(limit, listing) > 0.5)
    return { ...judged(0), notes: [`${name}: ${message}; the listing alone is ${costText(listing)}`] };
  return judged(1, { code: "summary-over-budget", subject: `summary of ${name}`, capability: "views", message });
}
