import { answerOf } from "../../../contracts/core/answer.js";
import type { Context } from "../../../contracts/core/context.js";
import type { ToolCall } from "../../../contracts/core/session.js";
import { isMetered, listedTool } from "../../../engine/explore/tool-access.js";
import { isWaitName } from "../../../engine/guess/field.js";
import { saysNo } from "../../../engine/guess/reply.js";
import { requiredOf } from "../../../engine/schema/shapes.js";
import type { Answered } from "../../kit/calls/attempt.js";
import { type Caller, SLOW_MS } from "../../kit/calls/caller.js";

/** The answers stay in memory while other calls are made, so larger ones are left out. */
const LARGEST_ANSWER = 256 * 1024;

export function isQuick({ call, outcome }: Answered): boolean {
  return outcome.ms < SLOW_MS && !Object.keys(call.args).some(isWaitName);
}

/** Chooses the reads that best show the server's state: one for each tool, preferring tools that need no argument. */
export function stateReadsAmong(reads: Answered[], context: Context, most: number): ToolCall[] {
  const isGeneral = ({ tool }: Answered): boolean =>
    requiredOf(Object(listedTool(tool, context)?.inputSchema)).length === 0;
  const isAffordable = (one: Answered): boolean =>
    isGeneral(one) || !isMetered(listedTool(one.tool, context) ?? { name: one.tool }, context);
  const ranked = reads
    .filter((one) => isQuick(one) && isAffordable(one) && one.outcome.length <= LARGEST_ANSWER)
    .sort(
      (first, second) =>
        Number(isGeneral(second)) - Number(isGeneral(first)) || second.outcome.length - first.outcome.length,
    );
  return ranked
    .filter((one) => ranked.find(({ tool }) => tool === one.tool) === one)
    .slice(0, most)
    .map(({ call }) => call);
}

/** Makes a call and returns its value. A refusal says nothing about the state, so it gives null. */
export async function read(caller: Caller, call: ToolCall): Promise<unknown> {
  const reply = await caller.ask(call);
  return saysNo(reply, call) ? null : answerOf(reply).value;
}
