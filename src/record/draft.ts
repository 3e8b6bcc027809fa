import type { Answer } from "../../contracts/core/answer.js";
import type { Context } from "../../contracts/core/context.js";
import { type RequestStep, requestsIn, type Step, targetOf } from "../../contracts/core/scenario.js";
import { pause } from "../../contracts/core/time.js";
import { guessIntent } from "../../engine/guess/tool.js";
import { newLaunch } from "../../engine/play/fresh-state.js";
import { isRead } from "../../engine/play/player.js";
import type { Variables } from "../../engine/play/variables.js";

/** A scenario in the making, with what each launch answered to it. */
export interface Draft {
  name: string;
  steps: Step[];
  takes: Take[];
}

/** One launch's pass over a draft. */
export interface Take {
  answers: Map<RequestStep, Answer>;
  variables: Variables;
  /** The steps that did not get what they expected, each with the code of what was wrong. */
  wrong: Map<RequestStep, string>;
}

export interface Conditions {
  env?: Record<string, string>;
  /** Lets a second pass after the first write of a few tools, to show an order that depends on the clock. */
  dawdles?: boolean;
}

export const CLOCK_AHEAD_MS = 400 * 86_400_000 + 7 * 3_600_000;
export const ROOTS_WAIT_MS = 1000;
const MOST_DAWDLES = 5;

/** Node runs this first. The clock is ahead, and gains a second every 20 ms, as on a very busy machine. */
const SHIFTED_CLOCK = `const real=Date.now,start=real(),now=()=>start+${CLOCK_AHEAD_MS}+(real()-start)*50;
globalThis.Date=new Proxy(Date,{construct:(t,a,n)=>Reflect.construct(t,a.length?a:[now()],n),get:(t,k)=>k==="now"?now:t[k]})`;

export const FAR_WEST: Conditions = { env: { TZ: "Etc/GMT+12" }, dawdles: true };

/** A server that believes a later date may expire its data, so only one in the sandbox is told one. */
export function farEastAndLater({ settings }: Context): Conditions {
  const preload = `--import=data:text/javascript,${encodeURIComponent(SHIFTED_CLOCK)}`;
  const later = settings.sandbox && { NODE_OPTIONS: `${settings.env.NODE_OPTIONS ?? ""} ${preload}`.trim() };
  return { env: { TZ: "Pacific/Kiritimati", ...later } };
}

export function requestsOf({ steps }: Pick<Draft, "steps">): RequestStep[] {
  return steps.flatMap(requestsIn);
}

export function removeSteps(draft: Draft, isUnwanted: (step: RequestStep) => boolean): void {
  draft.steps = draft.steps.filter((step) => !requestsIn(step).some(isUnwanted));
}

/** Runs a draft to its end, or to a crash, whatever the answers are. */
export async function replay(context: Context, { steps }: Draft, { env, dawdles }: Conditions = {}): Promise<Take> {
  // A variable that the user has set is part of the target.
  const more = Object.entries(env ?? {}).filter(([name]) => name !== "TZ" || !context.settings.env.TZ);
  const options = context.settings.url ? {} : { recorded: false, env: Object.fromEntries(more) };
  const player = await newLaunch(context, options)(steps);
  const take: Take = { answers: new Map(), variables: player.variables, wrong: new Map() };
  const dawdled = new Set<string>();
  try {
    for (const step of steps) {
      if ("roots" in step) await pause(ROOTS_WAIT_MS);
      const played = await player.play(step);
      if (played.some(({ skipped }) => skipped)) continue;
      for (const { step: request, answer, wrong } of played) {
        if (answer) take.answers.set(request, answer);
        if (wrong) take.wrong.set(request, wrong.code);
      }
      if (player.isBroken) break;
      const hasWritten = !isRead(step, context.server.catalog) && played.some(({ answer }) => !answer?.refused);
      const name = targetOf(requestsIn(step)[0] ?? {});
      const isDue = dawdled.size < 2 || (dawdled.size < MOST_DAWDLES && guessIntent({ name }).value === "create");
      if (!dawdles || !hasWritten || !isDue || dawdled.has(name)) continue;
      dawdled.add(name);
      await pause(1000);
    }
    return take;
  } finally {
    player.session.release();
  }
}
