import type { MeteredTool } from "../../../contracts/core/call-share.js";
import { defineCheck, POLICY } from "../../../contracts/core/check.js";
import type { Context } from "../../../contracts/core/context.js";
import { excerpt } from "../../../contracts/core/json.js";
import { groupBy } from "../../../contracts/core/lists.js";
import { combined, judged, type Outcome, ServerFault, Skip, skipping } from "../../../contracts/core/outcome.js";
import { LATE } from "../../../contracts/core/time.js";
import { type CallTarget, isLeftToBinding, mayWrite } from "../../../engine/explore/tool-access.js";
import { isLimitName } from "../../../engine/guess/paging.js";
import { type Attempt, succeeded, timedOut, wasAnswered } from "../../kit/calls/attempt.js";
import { slowToolsNote } from "../../kit/calls/caller.js";
import { validCalls } from "../../kit/calls/valid-calls.js";
import { workingCall } from "../../kit/calls/working-call.js";
import { onTheWire } from "../../kit/faults/on-the-wire.js";
import { largestPages } from "./largest-pages.js";

function judgeTool(subject: string, attempts: Attempt[], context: Context): Outcome {
  const madeUp = attempts.filter(({ isSample }) => !isSample);
  const findings = madeUp.flatMap(({ outcome, call }) => {
    if (outcome instanceof ServerFault) return [{ ...outcome.toFinding(), subject }];
    return outcome === LATE ? [timedOut(subject, context, call)] : [];
  });
  const outcome = judged(madeUp.filter(succeeded).length, findings);
  if (
    findings.length > 0 ||
    attempts.some((one) => one.isSample || succeeded(one)) ||
    isLeftToBinding(subject, context)
  )
    return outcome;
  const refusal = madeUp.findLast(wasAnswered)?.outcome.text;
  const skip = madeUp.map((attempt) => attempt.outcome).findLast((one) => one instanceof Skip);
  const reason = refusal === undefined ? skip?.message : `it refused our valid calls: "${excerpt(refusal, 80)}"`;
  return reason ? skipping({ subject, reason }) : outcome;
}

function triesFor({ isReadOnly, required, parameters }: MeteredTool, target: CallTarget): number {
  // A read may need several tries to meet a value that another tool gave.
  if (isReadOnly && required.length > 0) return 5;
  return isReadOnly && parameters.length === 0 && !mayWrite(target) ? 1 : 3;
}

export const validCallsAnswered = defineCheck({
  id: "output.valid-calls",
  claim: "Valid calls to each safe tool, also for its largest page, neither crash nor hang the server.",
  source: POLICY,
  needs: [],
  counts: "calls",
  shares: [
    { rank: "first-answers", observation: validCalls, calls: (tool, target) => tool.samples + triesFor(tool, target) },
    { rank: "first-answers", observation: workingCall, calls: ({ isReadOnly }) => Number(isReadOnly) },
    { rank: "paging", observation: largestPages, calls: ({ parameters }) => Number(parameters.some(isLimitName)) },
  ],
  async run(context) {
    const attempts = await context.observe(validCalls);
    const byTool = [...groupBy(attempts, ({ tool }) => tool)].map(([tool, own]) => judgeTool(tool, own, context));
    const spent = attempts.map((one) => ({
      tool: one.tool,
      ms: wasAnswered(one) ? one.outcome.ms : Number(one.outcome === LATE) * context.settings.timeoutMs,
    }));
    const outcome = { ...combined(byTool), notes: slowToolsNote(spent, context) };
    const mayHavePages = attempts.some(succeeded) || Object.keys(context.binding).length > 0;
    return mayHavePages ? combined([outcome, await context.observe(largestPages)]) : outcome;
  },
  controls: [
    onTheWire("crash-instead-of-answer", ({ child, fired, settings }) => ({
      reply({ result }, { method, params }) {
        const { name } = Object(params);
        if (!child || method !== "tools/call" || Object.hasOwn(settings.samples, name) || Object(result).isError)
          return undefined;
        fired(name);
        child.signal("SIGKILL");
        return "drop";
      },
    })),
  ],
});
