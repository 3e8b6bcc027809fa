import { defineCheck, POLICY } from "../../../contracts/core/check.js";
import type { Context, TrafficReader } from "../../../contracts/core/context.js";
import { at } from "../../../contracts/core/json.js";
import { type Finding, judged, type Outcome } from "../../../contracts/core/outcome.js";
import { foundIn, judgedTraffic } from "../../../contracts/core/traffic.js";
import { figure } from "../../../contracts/core/wording.js";
import { boundTools, listedTool } from "../../../engine/explore/tool-access.js";
import { type Cost, ENCODING, loadMeasure, type Measure, resultAsModelSees } from "../../../engine/tokens.js";
import { rewriteToolResult } from "../../kit/faults/on-the-wire.js";
import { largestPages } from "../output/largest-pages.js";
import { HOSTS_CUT_AT, type Limit, limitOn, shareOf, wordsOver } from "./limits.js";
import { costText } from "./wording.js";

type Excess = Pick<Finding, "message" | "severity"> & { cost: Cost };

/** A tool gets one finding, for its first result that is too long. */
const lengths: TrafficReader<Outcome> = async (target) => {
  const [limit, measure] = [limitOn("replyTokens", target.settings), await loadMeasure()];
  const settled = askedAboutOurFiles(target);
  const warnedAt = new Map<string, number>();
  return (arrival) => {
    const { tool, line, message } = arrival;
    if (tool === undefined || !message?.result || settled.has(tool) || !listedTool(tool, target)) return undefined;
    // Counting tokens is slow, and a second warning for the tool would add nothing.
    if (line.length <= (warnedAt.get(tool) ?? 0) && resultAsModelSees(message.result).length <= limit.tokens)
      return undefined;
    const { cost, ...excess } = excessOf(message.result, limit, measure) ?? {};
    if (!("message" in excess)) return judged(1);
    if (excess.severity) warnedAt.set(tool, line.length);
    else settled.add(tool);
    const finding = foundIn(arrival, { code: "reply-over-budget", subject: tool, ...excess });
    return { ...judged(1, finding), measurements: { [tool]: cost } };
  };
};

export const repliesFit = defineCheck({
  id: "budget.replies-fit",
  claim: "No tool's result is so long that a host would cut it.",
  source: POLICY,
  needs: [],
  counts: "results",
  advisory: (_, settings) => !limitOn("replyTokens", settings).configured,
  phase: "traffic",
  reads: [lengths],
  async run(context) {
    await context.observe(largestPages);
    const { measurements: cut, ...outcome } = judgedTraffic(context, lengths);
    const { tokens, bytes } = limitOn("replyTokens", context.settings);
    return { ...outcome, measurements: { encoding: ENCODING, limitTokens: tokens, limitBytes: bytes, cut } };
  },
  controls: [
    rewriteToolResult("long-result", (result, { tool }, wire) => {
      const text = wordsOver(limitOn("replyTokens", wire.settings));
      if (!text || askedAboutOurFiles(wire).has(tool)) return false;
      result.content = [{ type: "text", text }];
      return tool;
    }),
  ],
});

/** Most hosts give their model the text, and Codex gives it the structured value, so each copy must fit. */
export function excessOf(result: unknown, limit: Limit, measure: Measure): Excess | undefined {
  const costIfOver = (text: string): Cost | undefined => {
    // A token is at least a byte.
    const cost = Buffer.byteLength(text) > (limit.bytes ?? limit.tokens) ? measure(text) : undefined;
    return cost && shareOf(limit, cost) > 1 ? cost : undefined;
  };
  const text = resultAsModelSees(result);
  const ofText = costIfOver(text);
  if (ofText) return { cost: ofText, message: `a host would cut this result of ${costText(ofText)} at ${limit.text}` };
  const cost = costIfOver(JSON.stringify(at(result, "structuredContent")) ?? "");
  if (cost) {
    const message = `Codex gives its model only structuredContent, which is ${costText(cost)} here, over ${limit.text}`;
    // A configured limit is one on the text.
    return { cost, message, severity: limit.configured ? "warn" : undefined };
  }
  const lines = limit.configured ? 0 : text.split("\n").length;
  if (lines <= HOSTS_CUT_AT.lines) return undefined;
  return {
    cost: measure(text),
    message: `opencode would cut this result of ${figure(lines)} lines at ${figure(HOSTS_CUT_AT.lines)}`,
  };
}

/** The gate asks a binding's tools for whole listings and inventories, whose length is no fault of the server. */
function askedAboutOurFiles(target: Pick<Context, "settings" | "binding">): Set<string> {
  const { binding } = target;
  const tools = boundTools(target);
  if (binding.cheapCalls) tools.delete(binding.cheapCalls.valid.tool);
  return tools;
}
