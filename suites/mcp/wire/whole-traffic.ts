import type { Context, TrafficReader } from "../../../contracts/core/context.js";
import { judged, judgePart, type Outcome } from "../../../contracts/core/outcome.js";
import { type Era, LIST_NAMES } from "../../../contracts/core/session.js";
import { judgedTraffic } from "../../../contracts/core/traffic.js";
import { inTurn } from "../../kit/calls/caller.js";
import { workingCallIfAny } from "../../kit/calls/working-call.js";

/** Judges the run's traffic, made up to at least a handshake, the lists and one call in each era. */
export async function judgeWholeTraffic(context: Context, reader: TrafficReader<Outcome>): Promise<Outcome> {
  await context.observe(fillGaps);
  return judgedTraffic(context, reader);
}

/** An observation. A crash or a hang here shows in the traffic, or in the check whose question it is. */
export async function fillGaps(context: Context): Promise<void> {
  for (const era of context.server.eras) await judgePart(era, () => fillEra(context, era).then(() => judged(0)));
}

async function fillEra(context: Context, era: Era): Promise<void> {
  const hasHeard = (method: string): boolean =>
    context.traffic().heard.some(({ request, session }) => session.era === era && request?.method === method);
  if (hasHeard("tools/list") && hasHeard("tools/call")) return;
  const call = await workingCallIfAny(context);
  const session = await context.session({ era });
  for (const list of LIST_NAMES) await session.list(list);
  if (call) await inTurn(context, call.tool, () => session.call(call.tool, call.args));
  await session.roundTrip();
  session.release();
}
