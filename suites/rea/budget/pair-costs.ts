import type { SkippedPart } from "../../../contracts/core/outcome.js";
import type { ReaContext } from "../../../contracts/rea/check.js";
import type { Answer, Detail } from "../../../contracts/rea/types/records.js";
import { type Cost, loadMeasure, resultAsModelSees } from "../../../engine/tokens.js";
import { type Pair, parityPairs } from "../parity/pairs.js";

export interface ReplyCost extends Cost {
  /** The whole message, with both copies of the result. */
  wireBytes: number;
  /** What the call's records add to an exported bundle. */
  bundleBytes: number;
}

export interface PairCost extends Pick<Pair, "name" | "awkward">, Record<Detail, ReplyCost> {
  /** Of the native tool's own text, which no summary can leave out. Empty for an inventory. */
  listing: Cost;
}

/** An observation. */
export async function pairCosts(context: ReaContext): Promise<{ costs: PairCost[]; skipped: SkippedPart[] }> {
  const { pairs, skipped } = await parityPairs(context);
  const measure = await loadMeasure();
  const costOf = ({ reply }: Answer, bundleBytes: number): ReplyCost => ({
    ...measure(resultAsModelSees(reply.result)),
    wireBytes: Buffer.byteLength(reply.exchange.received ?? ""),
    bundleBytes,
  });
  const costs = pairs.map(({ producer, name, awkward, complete, summary, bundleGrowth }) => {
    const listing = producer === "inventory" ? undefined : context.binding.records?.outputIn(producer, complete.record);
    return {
      name,
      awkward,
      complete: costOf(complete, bundleGrowth.complete),
      summary: costOf(summary, bundleGrowth.summary),
      listing: measure(listing ?? ""),
    };
  });
  return { costs, skipped };
}
