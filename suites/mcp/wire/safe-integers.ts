import { defineCheck, POLICY } from "../../../contracts/core/check.js";
import type { TrafficReader } from "../../../contracts/core/context.js";
import { pointerTo } from "../../../contracts/core/json.js";
import { judged, type Outcome } from "../../../contracts/core/outcome.js";
import { foundIn } from "../../../contracts/core/traffic.js";
import { rewriteToolResult } from "../../kit/faults/on-the-wire.js";
import { judgeWholeTraffic } from "./whole-traffic.js";

/** Tells an integer that was written out from a large float such as 1e300. */
const LONG_LITERAL = /[:,[]\s*-?\d{16,}\s*[,\]}]/;

function unsafeIn(value: unknown): string | undefined {
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER ? "" : undefined;
  if (typeof value !== "object" || value === null) return undefined;
  for (const [key, inner] of Object.entries(value)) {
    const rest = unsafeIn(inner);
    if (rest !== undefined) return pointerTo([key]) + rest;
  }
  return undefined;
}

const integers: TrafficReader<Outcome> = () => (arrival) => {
  const { tool, line, message } = arrival;
  if (tool === undefined) return undefined;
  const pointer = LONG_LITERAL.test(line) && unsafeIn(message?.result);
  if (!pointer) return judged(1);
  const unsafe = { code: "unsafe-integer", subject: tool, message: `${pointer} is too large for a double` };
  return judged(1, foundIn(arrival, { ...unsafe, advice: "Send it as a string." }));
};

export const safeIntegers = defineCheck({
  id: "wire.safe-integers",
  claim: "No tool result holds an integer above 2^53, which a JavaScript host would round.",
  source: POLICY,
  needs: [],
  counts: "tool results",
  advisory: true,
  phase: "traffic",
  reads: [integers],
  run: (context) => judgeWholeTraffic(context, integers),
  controls: [
    rewriteToolResult("address-as-number", (result, { tool }) => {
      result._meta = { ...Object(result._meta), address: 2 ** 63 };
      return tool;
    }),
  ],
});
