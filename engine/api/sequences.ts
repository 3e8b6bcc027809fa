import type { ServerCode } from "../../contracts/core/code.js";
import { caught, ServerFault, Skip } from "../../contracts/core/outcome.js";
import type { RequestStep } from "../../contracts/core/scenario.js";
import type { Named } from "../../contracts/core/session.js";
import type { Sequence } from "../explore/sequence.js";
import type { ApiContext } from "./caller.js";
import { ApiLearner, type LearntTool } from "./learner.js";
import { type Served, scoreOf } from "./responses.js";
import { whyUnanswered } from "./unanswered.js";
import { Variations } from "./variations.js";

export interface ApiExploration {
  sequences: Sequence[];
  /** For each tool that made requests and never did its work: why, and which route to give. */
  troubles: Map<string, string>;
}

/** For each of these tools that asks an API, the calls and responses that show what it does. */
export function exploreApi(
  context: ApiContext,
  tools: Named[],
  options: { code?: ServerCode; stop?: AbortSignal; onProgress?(text: string): void },
): Promise<ApiExploration> {
  return ApiLearner.with(context, options, async (learner) => {
    const troubles = new Map<string, string>();
    const working: LearntTool[] = [];
    // Every tool gets its first step before any gets a second, in case time runs out.
    for (const tool of tools) {
      options.onProgress?.(`making up the API's responses for ${tool.name}`);
      const learnt = await learner.learn(tool);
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
        answers: trials.flatMap(({ answer }) => answer ?? []),
        variables: new Map(),
      }));
    return { sequences, troubles };
  });
}

/** Its requests are as they were sent. A recording then learns what varies in them. */
export function stepOf(trial: Served, tool: LearntTool, learner: ApiLearner): RequestStep {
  const own = tool.ownRequests(trial).map(({ request, response }) => ({ request, ...(response && { response }) }));
  return { call: trial.call.tool, args: trial.call.args, http: [...own, ...learner.optionalStubs()] };
}
