import { defineCheck, POLICY } from "../../../contracts/core/check.js";
import type { Context } from "../../../contracts/core/context.js";
import { Skip } from "../../../contracts/core/outcome.js";
import type { Child } from "../../../contracts/core/process.js";
import type { Session, ToolCall } from "../../../contracts/core/session.js";
import { LATE, within } from "../../../contracts/core/time.js";
import { toRequest } from "../../kit/calls/loading-requests.js";
import { slowCall, workingCall } from "../../kit/calls/working-call.js";
import { ignoresSigterm, leaksChild } from "../../kit/faults/in-the-process.js";
import { endServer, graceFor } from "../../kit/processes/ending.js";
import { judgeEnding } from "./endings.js";

/** A server that does one thing at a time answers no ping during a call. */
const BUSY_MS = 500;
/** A quick call may be answered just after the ping that followed it. */
const QUICK_MS = 25;
const MOST_TRIES = 3;

export const sigtermDuringCall = defineCheck({
  id: "lifecycle.sigterm-during-call",
  claim: "SIGTERM in the middle of a call ends the server, and leaves nothing behind.",
  source: POLICY,
  needs: ["processes"],
  counts: "endings",
  // Other checks would keep us from seeing a short call while it runs.
  phase: "alone",
  dependsOnTiming: true,
  async run(context) {
    const child = await serverInACall(context);
    return judgeEnding({ ...(await endServer(child, "SIGTERM", graceFor(context))), child }, "SIGTERM during a call");
  },
  controls: [ignoresSigterm, leaksChild],
});

async function serverInACall(context: Context): Promise<Child> {
  // Without a slow tool, the slowest call that we know is the first one, which loads the handlers.
  const call = (await slowCall(context)) ?? (await context.observe(workingCall));
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const session = await context.session({ fresh: true });
    session.offTheRecord();
    const state = await leaveRunning(session, call);
    if (state === "running") return session.child as Child;
    if (state === "too quick") break;
    session.release();
  }
  throw new Skip("no call lasts long enough to be interrupted; a sample of a slow read-only call would unlock this");
}

/** Makes the call. It is `missed` if it outlasted a ping and was not short, but a busy machine kept us from looking in time. */
async function leaveRunning(session: Session, call: ToolCall): Promise<"running" | "too quick" | "missed"> {
  const { method, params } = toRequest(call);
  const began = performance.now();
  const { reply } = session.begin(session.compose(method, params));
  const first = await within(BUSY_MS, Promise.race([reply, session.roundTrip().then(() => "ping")]));
  if ((await within(QUICK_MS, reply)) === LATE) return "running";
  return first === "ping" && performance.now() - began > 2 * QUICK_MS ? "missed" : "too quick";
}
