import type { Context } from "../../../contracts/core/context.js";
import { at } from "../../../contracts/core/json.js";
import { caught, ServerFault, Skip } from "../../../contracts/core/outcome.js";
import type { Named, ToolCall } from "../../../contracts/core/session.js";
import { LATE, within } from "../../../contracts/core/time.js";
import { isAboutBinaries } from "../../../engine/explore/binary-access.js";
import {
  generatedTools,
  hint,
  isMetered,
  isReadOnly,
  listedTool,
  samplesOf,
} from "../../../engine/explore/tool-access.js";
import { planFor } from "../../../engine/explore/tool-plan.js";
import { endsTheServer } from "../../../engine/guess/tool.js";
import { propertiesOf } from "../../../engine/schema/shapes.js";
import { outcomeOf, succeeded, wasAnswered } from "./attempt.js";
import { Caller } from "./caller.js";
import { seemsToRead, validCalls } from "./valid-calls.js";

export const NO_TOOL_ANSWERED = "no tool answered";
const NO_READ_ANSWERED =
  "no read-only tool answered, and the gate repeats no other; readOnlyHint or samples would unlock one";
/** How long the preferred tool has before the next one is tried beside it. */
const PREFERRED_FOR_MS = 2000;

/** The official clients and a cancellation cannot take such a tool's call as it is. */
function isTaskOnly(name: string, context: Context): boolean {
  return at(listedTool(name, context), "execution", "taskSupport") === "required";
}

function isRepeatable(name: string, context: Context): boolean {
  if (isTaskOnly(name, context)) return false;
  const isUnannotated = hint(listedTool(name, context), "readOnly") === undefined;
  return (
    isReadOnly(name, context) || (Boolean(context.settings.sandbox) && isUnannotated && seemsToRead(name, context))
  );
}

/** The samples, then the tools with no limit on their calls, then those that need the fewest for their own checks. */
async function* candidates(context: Context): AsyncGenerator<ToolCall> {
  const samples = samplesOf(context).filter(({ tool }) => isRepeatable(tool, context));
  yield* samples;
  const cost = (tool: Named): number =>
    isMetered(tool, context) ? 1 + Object.keys(propertiesOf(Object(tool.inputSchema))).length : 0;
  const tools = generatedTools(context).filter(
    ({ name }) => isRepeatable(name, context) && !samples.some(({ tool }) => tool === name),
  );
  const waiting: ToolCall[] = [];
  for (const tool of tools.sort((first, second) => cost(first) - cost(second))) {
    const plan = await planFor(tool, context).catch(caught(ServerFault, Skip));
    if (plan instanceof Error || !plan.valid) continue;
    if (plan.waits.length > 0) waiting.push({ tool: tool.name, args: plan.valid });
    else yield { tool: tool.name, args: plan.valid };
  }
  yield* waiting;
  if (!isAboutBinaries(context)) return;
  // These tools need the path of a binary, which only the explorer has.
  const answered = (await context.observe(validCalls)).filter(succeeded);
  for (const { name } of tools)
    yield* answered
      .filter(({ tool }) => tool === name)
      .slice(0, 1)
      .map(({ call }) => call);
}

/** An observation: one call that a new process answers, and that is safe to repeat and overlap. Or a `Skip`. */
export async function workingCall(context: Context): Promise<ToolCall> {
  const bound = context.binding.cheapCalls?.valid;
  if (bound) return bound;
  const caller = new Caller(context);
  const tries: Promise<ToolCall>[] = [];
  let found: ToolCall | undefined;
  let slowRefusals = 0;
  for await (const call of candidates(context)) {
    const tried = outcomeOf(caller, call, true).then((outcome) => {
      if (outcome === LATE || outcome instanceof Error || outcome.isError) throw new Skip(NO_READ_ANSWERED);
      found ??= call;
      return call;
    });
    tries.push(tried);
    const settled = tried.catch(() => {});
    // Once several have been slow, the back end is likely down, and the rest need no head start.
    if ((await within(slowRefusals < 3 ? PREFERRED_FOR_MS : 0, settled)) === LATE) slowRefusals++;
    if (found) break;
  }
  try {
    return await Promise.any(tries);
  } catch (all) {
    throw (all as AggregateError).errors.find((error) => !(error instanceof Skip)) ?? new Skip(NO_READ_ANSWERED);
  } finally {
    caller.stop();
  }
}

/** For a check that makes one call, and is worth running without it. It may be a write, which a repeat may not suit. */
export async function workingCallIfAny(context: Context): Promise<ToolCall | undefined> {
  const call = await context.observe(workingCall).catch(caught(Skip));
  if (!(call instanceof Skip)) return call;
  const [first] = await answeredCalls(context);
  return first && { tool: first.tool, args: first.args };
}

export interface ReplayedCall extends ToolCall {
  /** If not, a refusal may be the doing of our own earlier calls, or of their absence. */
  mustSucceed: boolean;
  ms: number;
}

/** Every sample that succeeded and one made-up call for each other tool or, with none, the binding's cheap call. */
export async function answeredCalls(context: Context): Promise<ReplayedCall[]> {
  const answered = (await context.observe(validCalls)).filter(succeeded);
  const calls = answered
    .filter((one) => one.isSample || answered.find(({ tool }) => tool === one.tool) === one)
    .filter(({ tool }) => !isTaskOnly(tool, context) && !endsTheServer({ name: tool }))
    .map(({ call, standsAlone, outcome: { ms } }) => ({
      ...call,
      ms,
      mustSucceed: standsAlone && isReadOnly(call.tool, context),
    }));
  const cheap = context.binding.cheapCalls?.valid;
  return calls.length === 0 && cheap ? [{ ...cheap, mustSucceed: true, ms: 0 }] : calls;
}

/** A call that is likely to be still running after a round trip: the slowest so far. */
export async function slowCall(context: Context): Promise<ToolCall | undefined> {
  const attempts = await context.observe(validCalls);
  const slowness = new Map<ToolCall, number>();
  for (const attempt of attempts) {
    const { call, outcome } = attempt;
    // Ending a write halfway could damage real data.
    if (!call || isTaskOnly(call.tool, context) || !(context.settings.sandbox || isReadOnly(call.tool, context)))
      continue;
    if (outcome === LATE) return call;
    if (wasAnswered(attempt) && attempt.outcome.ms >= 900) slowness.set(call, attempt.outcome.ms);
  }
  return [...slowness].sort(([, first], [, second]) => second - first)[0]?.[0];
}
