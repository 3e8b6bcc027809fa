import { answerOf } from "../../../contracts/core/answer.js";
import type { Context } from "../../../contracts/core/context.js";
import type { ToolCall } from "../../../contracts/core/session.js";
import { isMetered, listedTool } from "../../../engine/explore/tool-access.js";
import { isWaitName } from "../../../engine/guess/field.js";
import { saysNo } from "../../../engine/guess/reply.js";
import { requiredOf } from "../../../engine/schema/shapes.js";
import type { Answered } from "../../kit/calls/attempt.js";
import { type Caller, SLOW_MS } from "../../kit/calls/caller.js";

/** Their answers are held while other calls are made. */
const LARGEST_WITNESS = 256 * 1024;

export function isQuick({ call, outcome }: Answered): boolean {
  return outcome.ms < SLOW_MS && !Object.keys(call.args).some(isWaitName);
}

/** The reads whose answers show the server's state: one for each tool, and first those that ask for nothing special. */
export function witnessesAmong(reads: Answered[], context: Context, most: number): ToolCall[] {
  const isGeneral = ({ tool }: Answered): boolean =>
    requiredOf(Object(listedTool(tool, context)?.inputSchema)).length === 0;
  const isAffordable = (one: Answered): boolean =>
    isGeneral(one) || !isMetered(listedTool(one.tool, context) ?? { name: one.tool }, context);
  const ranked = reads
    .filter((one) => isQuick(one) && isAffordable(one) && one.outcome.length <= LARGEST_WITNESS)
    .sort(
      (first, second) =>
        Number(isGeneral(second)) - Number(isGeneral(first)) || second.outcome.length - first.outcome.length,
    );
  return ranked
    .filter((one) => ranked.find(({ tool }) => tool === one.tool) === one)
    .slice(0, most)
    .map(({ call }) => call);
}

/** A call's value, or null for a refusal, whose wording says nothing of the state. */
export async function read(caller: Caller, call: ToolCall): Promise<unknown> {
  const reply = await caller.ask(call);
  return saysNo(reply) ? null : answerOf(reply).value;
}
