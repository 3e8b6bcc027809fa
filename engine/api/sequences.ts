import { mapJson } from "../../contracts/core/json.js";
import { caught, ServerFault, Skip } from "../../contracts/core/outcome.js";
import type { RequestStep } from "../../contracts/core/scenario.js";
import type { Named } from "../../contracts/core/session.js";
import type { Explored, ExploreOptions } from "../explore/explore.js";
import { generatedTools } from "../explore/tool-access.js";
import { isLikely } from "../guess/guess.js";
import { guessSecretName } from "../guess/secret.js";
import { endsTheServer } from "../guess/tool.js";
import { written } from "../play/marks.js";
import type { ApiContext } from "./caller.js";
import { ApiLearner, type LearntTool } from "./learner.js";
import { type Served, scoreOf } from "./responses.js";
import { whyDistrusted, whyUnanswered } from "./unanswered.js";
import { Variations } from "./variations.js";

interface ApiExploration extends Pick<Explored, "sequences" | "troubles"> {
  /** The tools that cannot do their work without a made-up response. */
  dependent: Set<string>;
}

/** Explores the tools that ask a remote API, and has `explore` do the others. */
export async function withApiSequences<Given extends ApiContext>(
  context: Given,
  options: ExploreOptions,
  explore: (context: Given) => Promise<Explored>,
): Promise<Explored> {
  const { settings, ports } = context;
  const { api } = ports;
  if (!api) return explore(context);
  const tools = generatedTools(context).filter((tool) => !endsTheServer(tool) && (options.tools?.(tool.name) ?? true));
  // A server with a key most likely has an API, and `explore` would spend long on calls that can only fail.
  const hasKey = Object.keys({ ...settings.env, ...settings.variables }).some((name) =>
    isLikely(guessSecretName(name), true),
  );
  const early = hasKey ? await exploreApi(context, tools, options) : undefined;
  const isDenied = (name: string): boolean => settings.isDenied(name) || early?.dependent.has(name) === true;
  const explored = await explore(early?.dependent.size ? { ...context, settings: { ...settings, isDenied } } : context);
  const found = early ?? (api.routes.size > 0 ? await exploreApi(context, tools, options) : undefined);
  // Whatever such a tool said while its requests were dropped, it was not doing its work.
  const others = explored.sequences.filter(({ subject }) => !found?.dependent.has(subject));
  const sequences = [...others, ...(found?.sequences ?? [])];
  const troubles = new Map([...explored.troubles, ...(found?.troubles ?? [])]);
  for (const { subject } of found?.sequences ?? []) troubles.delete(subject);
  const distrust = whyDistrusted(api);
  for (const [tool, why] of distrust ? troubles : [])
    if (!found?.troubles.has(tool)) troubles.set(tool, `${why}; ${distrust}`);
  // The explorer has not seen these sequences, and a call to an API seldom leaves anything in the process.
  const writesNeedLaunch = explored.writesNeedLaunch && !found?.sequences.length;
  return { ...explored, sequences, troubles, writesNeedLaunch };
}

/** For each of these tools that asks an API, the calls and responses that show what it does. */
export function exploreApi(context: ApiContext, tools: Named[], options: ExploreOptions): Promise<ApiExploration> {
  return ApiLearner.with(context, options, async (learner) => {
    const troubles = new Map<string, string>();
    const working: LearntTool[] = [];
    const dependent = new Set<string>();
    // Every tool gets its first step before any gets a second, in case time runs out.
    for (const tool of tools) {
      options.onProgress?.(`making up the API's responses for ${tool.name}`);
      const learnt = await learner.learn(tool);
      if (learnt?.needsMadeUpResponses) dependent.add(tool.name);
      if (learnt && scoreOf(learnt.best) > 0) working.push(learnt);
      else if (learnt) troubles.set(tool.name, whyUnanswered(learnt.best));
    }
    const variations = new Variations(learner);
    const found: { tool: LearntTool; shows: string; trials: Served[] }[] = [];
    for (const tool of working) {
      options.onProgress?.(`varying the API's responses for ${tool.tool.name}`);
      const varied = await variations.of(tool).catch(caught(Skip, ServerFault));
      const trials = varied instanceof Error ? { working: [tool.best], failing: [] } : varied;
      found.push({ tool, shows: "with made-up responses", trials: trials.working });
      found.push({ tool, shows: "when the API fails", trials: trials.failing });
    }
    const sequences = found
      .filter(({ trials }) => trials.length > 0)
      .map(({ tool, shows, trials }) => ({
        subject: tool.tool.name,
        shows,
        steps: trials.map((trial) => stepOf(trial, tool, learner)),
      }));
    return { sequences, troubles, dependent };
  });
}

/** Its requests are as they were sent. A recording then learns what varies in them. */
export function stepOf(trial: Served, tool: LearntTool, learner: ApiLearner): RequestStep {
  const leaf = (value: unknown): unknown => (typeof value === "string" ? written(value) : value);
  const own = tool.ownRequests(trial).map(({ request, response }) => ({
    request: mapJson(request, { leaf, key: (name) => written(name.replace(/^\$/, "$$$$")) }),
    ...(response && { response: mapJson(response, { leaf }) }),
  }));
  return {
    call: trial.call.tool,
    args: mapJson(trial.call.args, { leaf }),
    http: [...own, ...learner.optionalStubs()],
  };
}
