import { type ApiRequest, type ApiResponse, isFailure, type Stub } from "../../../contracts/core/api.js";
import type { Context } from "../../../contracts/core/context.js";
import { caught, ServerFault, Skip, type SkippedPart } from "../../../contracts/core/outcome.js";
import { type RequestStep, requestsIn } from "../../../contracts/core/scenario.js";
import type { Session } from "../../../contracts/core/session.js";
import { ApiLearner, type LearntTool } from "../../../engine/api/learner.js";
import { scoreOf } from "../../../engine/api/responses.js";
import { stepOf } from "../../../engine/api/sequences.js";
import { whyDistrusted, whyUnanswered } from "../../../engine/api/unanswered.js";
import { generatedTools } from "../../../engine/explore/tool-access.js";
import { endsTheServer } from "../../../engine/guess/tool.js";
import { envVariables, Stubs } from "../../../engine/play/stubs.js";
import { namesIn } from "../../../engine/play/variables.js";
import { validCalls } from "../../kit/calls/valid-calls.js";

export type ApiStep = RequestStep & { call: string; http: readonly Stub[] };

/**
 * An observation: for each tool that asks an API, a call with as many arguments as it takes, and the responses for it. They
 * come from the scenarios where those have one, and are learnt otherwise.
 */
export async function workingCalls(context: Context): Promise<{ steps: ApiStep[]; skipped: SkippedPart[] }> {
  const { api } = context.ports;
  if (!api)
    throw new Skip('the stand-in for remote APIs is off, by "api": false or for a recording that holds failed lookups');
  const tools = generatedTools(context).filter((tool) => !endsTheServer(tool));
  const stored = context.settings.scenarios.flatMap(({ steps }) => steps.flatMap(requestsIn));
  const steps = tools.flatMap(({ name }) => fullest(stored.filter((step) => step.call === name)) ?? []);
  // Had such a tool asked an API, its recording would hold the requests.
  const local = context.settings.scenarios.flatMap(({ about, recorded, steps }) =>
    recorded && steps.flatMap(requestsIn).some(({ call, refused, http }) => call === about && !refused && !http)
      ? [about]
      : [],
  );
  const others = tools.filter(({ name }) => !local.includes(name) && !steps.some(({ call }) => call === name));
  if (others.length > 0) await context.observe(validCalls);
  const skipped: SkippedPart[] = [];
  if (others.length > 0 && api.routes.size > 0)
    await ApiLearner.with(context, {}, async (learner) => {
      const learnt: LearntTool[] = [];
      for (const tool of others) learnt.push(...[(await learner.learn(tool)) ?? []].flat());
      for (const tool of learnt) {
        const works = scoreOf(tool.best) > 0;
        const all = works ? await tool.withAllArguments().catch(caught(Skip, ServerFault)) : undefined;
        steps.push(stepOf(all && !(all instanceof Error) ? all : tool.best, tool, learner) as ApiStep);
        if (!works) skipped.push({ subject: tool.tool.name, reason: whyUnanswered(tool.best) });
      }
    });
  if (steps.length === 0) throw new Skip(whyDistrusted(api) ?? "no tool sent a request to a remote API");
  return { steps, skipped };
}

export function stubsOf({ http }: ApiStep, { child }: Session, { settings }: Context): Stubs {
  return new Stubs(http, new Map([...Object.entries(child?.launch.placeholders ?? {}), ...envVariables(settings)]));
}

/** Other arguments may cause a request that no stub is for, which gets an empty success. */
export function responseTo(request: ApiRequest, stubs: Stubs): ApiResponse | undefined {
  return stubs.respond(request) ?? (stubs.extra.length > 0 ? { body: {} } : undefined);
}

/** Among the successes that stand alone, the first with the most arguments. */
function fullest(steps: RequestStep[]): ApiStep | undefined {
  const isOrdinary = ({ response }: Stub): boolean => !isFailure(response);
  const usable = steps.filter(
    ({ http = [], refused, args }) =>
      !refused && http.some(({ optional }) => !optional) && http.every(isOrdinary) && namesIn(args).length === 0,
  );
  const size = ({ args = {} }: RequestStep): number => Object.keys(args).length;
  return usable.sort((one, other) => size(other) - size(one))[0] as ApiStep | undefined;
}
