import type { Context } from "../../contracts/core/context.js";
import { mapJson } from "../../contracts/core/json.js";
import { groupBy } from "../../contracts/core/lists.js";
import { caught, ServerFault, Skip } from "../../contracts/core/outcome.js";
import type { RequestStep } from "../../contracts/core/scenario.js";
import { type Explored, type ExploreOptions, exploreServer } from "../explore/explore.js";
import { type Operation, operationsOf } from "../explore/operations.js";
import { generatedTools } from "../explore/tool-access.js";
import { drivesABrowser } from "../guess/browser.js";
import { mayBeDistrust } from "../guess/cause.js";
import { isLikely } from "../guess/guess.js";
import { guessSecretName } from "../guess/secret.js";
import { endsTheServer } from "../guess/tool.js";
import { written } from "../play/marks.js";
import { ApiLearner, type LearntTool } from "./learner.js";
import { trialsThatCatchMutants } from "./mutant-trials.js";
import { type Served, scoreOf } from "./responses.js";
import { whyDistrusted, whyUnanswered } from "./unanswered.js";
import { type Shown, ToolVariations, type VariedTrial } from "./variations.js";

/** For varying arguments and responses. */
const CALLS = { inAll: 4000, forOneTool: 400 };

interface ApiExploration extends Pick<Explored, "sequences" | "troubles"> {
  /** The tools that cannot do their work without a made-up response. */
  dependent: Set<string>;
}

/** Explores the tools that ask a remote API, and then the others. */
export async function exploreWithApi(context: Context, options: ExploreOptions): Promise<Explored> {
  const { settings, ports } = context;
  const { api } = ports;
  if (!api) return exploreServer(context, options);
  const operations = operationsOf(context, generatedTools(context)).filter(
    ({ tool, subject }) => !endsTheServer(tool) && (options.tools?.(subject) ?? true),
  );
  // A server with a key most likely has an API, and the explorer would spend long on calls that can only fail.
  const hasKey = Object.keys({ ...settings.env, ...settings.variables }).some((name) =>
    isLikely(guessSecretName(name), true),
  );
  const early = hasKey ? await exploreApi(context, operations, options) : undefined;
  const explored = await exploreServer(context, { ...options, skipped: early?.dependent });
  // A browser's requests are its own, and a slow tool that works with no API is not worth asking again.
  const isBrowser = drivesABrowser(context.server.catalog.tools);
  const others = operations.filter(({ tool: { name } }) =>
    isBrowser ? explored.troubles.has(name) : !explored.slow.has(name),
  );
  const found = early ?? (api.routes.size > 0 ? await exploreApi(context, others, options) : undefined);
  // Whatever such a tool said while its requests were dropped, it was not doing its work.
  const local = explored.sequences.filter(({ subject }) => !found?.dependent.has(subject));
  const sequences = [...local, ...(found?.sequences ?? [])];
  const troubles = new Map([...explored.troubles, ...(found?.troubles ?? [])]);
  for (const { subject, tool } of operations)
    if (found?.sequences.some((one) => one.subject === subject)) troubles.delete(tool.name);
  const distrust = whyDistrusted(api);
  for (const [tool, why] of distrust ? troubles : [])
    if (!found?.troubles.has(tool) && (sequences.length === 0 || mayBeDistrust(why)))
      troubles.set(tool, `${why}; ${distrust}`);
  return { ...explored, sequences, troubles };
}

/** For each of these that asks an API, the calls and responses that show what it does. */
function exploreApi(context: Context, operations: Operation[], options: ExploreOptions): Promise<ApiExploration> {
  return ApiLearner.with(context, { ...options, operations }, async (learner) => {
    const troubles = new Map<string, string>();
    const working: { subject: string; tool: LearntTool }[] = [];
    const dependent = new Set<string>();
    // Every tool gets its first step before any gets a second, in case time runs out.
    for (const { subject, tool } of operations) {
      options.onProgress?.(`making up the API's responses for ${subject}`);
      const learnt = await learner.learn(tool);
      if (learnt?.needsMadeUpResponses) dependent.add(subject);
      if (learnt && scoreOf(learnt.best) > 0) working.push({ subject, tool: learnt });
      else if (learnt) troubles.set(subject, whyUnanswered(learnt.best));
    }
    const shown: Shown = { features: new Set(), slowFailures: new Set() };
    const found: (VariedTrial & { subject: string; tool: LearntTool })[] = [];
    let callsLeft = CALLS.inAll;
    for (const [index, { subject, tool }] of working.entries()) {
      options.onProgress?.(`varying the API's responses for ${subject}`);
      const callsBefore = tool.calls;
      const share = Math.min(callsLeft / (working.length - index), CALLS.forOneTool);
      const variations = new ToolVariations(tool, learner, shown, share);
      await variations.run().catch(caught(Skip, ServerFault));
      found.push(...variations.found.map((one) => ({ ...one, subject, tool })));
      callsLeft -= tool.calls - callsBefore;
    }
    await learner.caller.close();

    const steps = found.map((one) => ({ ...one, step: stepOf(one.trial, one.tool, learner) }));
    options.onProgress?.("trying mutants");
    const repeatable = learner.caller.isSlow ? [] : steps.filter(({ tool }) => !tool.caching);
    const catching = await trialsThatCatchMutants(repeatable, context, learner);
    const kept = steps.filter(({ isKept, trial }) => isKept || catching.has(trial));
    const sequences = [...groupBy(kept, ({ subject, shows }) => `${subject}: ${shows}`).values()].flatMap((same) =>
      same.slice(0, 1).map(({ subject, shows }) => ({ subject, shows, steps: same.map(({ step }) => step) })),
    );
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
  return { ...learner.caller.stepFor(trial.call), http: [...own, ...learner.optionalStubs()] };
}
