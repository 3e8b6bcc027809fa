import type { Context } from "../../../contracts/core/context.js";
import { caught, ServerFault, Skip } from "../../../contracts/core/outcome.js";
import type { Named, ToolCall } from "../../../contracts/core/session.js";
import { isReadOnly, mayCall, samplesOf } from "../../../engine/explore/tool-access.js";
import { planFor } from "../../../engine/explore/tool-plan.js";
import { endsTheServer } from "../../../engine/guess/tool.js";
import { validCalls } from "../../kit/calls/valid-calls.js";

const MOST_CALLS = 64;

/** One valid call for each of these tools that may be called: its first sample, or its smallest arguments. */
export async function callsTo(tools: Named[], context: Context, most = MOST_CALLS): Promise<ToolCall[]> {
  const samples = samplesOf(context);
  const calls: ToolCall[] = [];
  for (const tool of tools.filter((one) => !endsTheServer(one))) {
    const sample = samples.find((call) => call.tool === tool.name);
    const plan = !sample && mayCall(tool, context) && (await planFor(tool, context).catch(caught(ServerFault, Skip)));
    const args = sample?.args ?? (plan && !(plan instanceof Error) ? plan.valid : undefined);
    if (args && calls.push({ tool: tool.name, args }) === most) break;
  }
  return calls;
}

/** Outside the sandbox a write waits for the checks of valid calls, or it could be why one of theirs is refused. */
export async function afterValidCalls(context: Context, { tool }: ToolCall): Promise<void> {
  if (!context.settings.sandbox && !isReadOnly(tool, context)) await context.observe(validCalls);
}
