import { answerOf } from "../../contracts/core/answer.js";
import type { ApiRequest } from "../../contracts/core/api.js";
import { sortedBy } from "../../contracts/core/lists.js";
import { caught, ServerFault, Skip } from "../../contracts/core/outcome.js";
import type { RequestStep } from "../../contracts/core/scenario.js";
import type { StepGroup, StepWithSetup } from "../explore/choose.js";
import { comparableText } from "../explore/comparable.js";
import type { ExploredStep } from "../explore/episode.js";
import { type Ask, candidatesThatCatchMutants } from "../explore/mutant-search.js";
import type { PlayContext } from "../play/fresh-state.js";
import { envVariables, Stubs } from "../play/stubs.js";
import type { Trial } from "./caller.js";
import type { ApiLearner } from "./learner.js";
import { type Served, scoreOf } from "./responses.js";

/** Beside a call that stays in the process. */
const COST_OF_A_CALL = 2;
/** A tool that waits, as when it polls, would have to wait again for each mutant. */
const WAITING_MS = 150;

interface Candidate {
  trial: Served;
  step: RequestStep;
  isKept: boolean;
}

/** Those of the trials that are not kept yet which catch a mutant that the kept ones miss. */
export async function trialsThatCatchMutants(
  all: Candidate[],
  context: PlayContext,
  learner: ApiLearner,
): Promise<Set<Served>> {
  const { code, stop: signal } = learner;
  if (!code) return new Set();
  /** What a step would hold: the answer, and the requests in any order. */
  const outcomeOf = ({ call, answer }: Pick<Trial, "call" | "answer">, requests: ApiRequest[]): string => {
    const own = requests.filter((request) => !learner.isOptional(request));
    // A header may hold a random id, which must not decide the order.
    const sorted = sortedBy(own, (request) => JSON.stringify({ ...request, headers: undefined }));
    return `${answer && comparableText(answer, call)} ${JSON.stringify(sorted)}`;
  };
  const ask: Ask = async (player, { step, call }) => {
    const api = player.session.child?.launch.api;
    const stubs = new Stubs(step.http ?? [], envVariables(context.settings));
    const requests: ApiRequest[] = [];
    api?.answerWith((request, isProvided) => {
      requests.push(request);
      return stubs.respond(request, isProvided);
    });
    const reply = await player.send(step).catch(caught(ServerFault, Skip));
    api?.answerWith(undefined);
    return reply instanceof Error ? undefined : outcomeOf({ call, answer: answerOf(reply) }, requests);
  };

  const trials = new Map<StepWithSetup, Served>();
  const groups: Pick<StepGroup, "steps" | "shown">[] = [];
  const answering = all.filter(({ trial }) => scoreOf(trial) > 0 && trial.exchanges.length > 0);
  const quick = new Set(answering.flatMap(({ trial }) => (trial.ms < WAITING_MS ? trial.call.tool : [])));
  for (const { trial, step, isKept } of all.filter((one) => quick.has(one.trial.call.tool))) {
    const requests = trial.exchanges.map(({ request }) => request);
    const target = exploredStep(trial, step, outcomeOf(trial, requests));
    const steps = [target];
    trials.set({ episode: steps, target, shown: steps, steps }, trial);
    if (isKept) groups.push({ steps, shown: steps });
  }
  const options = { code, context, isShared: true, signal, ask, costOf: () => COST_OF_A_CALL };
  const found = await candidatesThatCatchMutants(groups, [...trials.keys()], options);
  return new Set(found.flatMap((candidate) => trials.get(candidate) ?? []));
}

/** The state is the API's, so each call stands by itself as a read does. */
function exploredStep(trial: Served, step: RequestStep, answer: string): ExploredStep {
  const { call, ran = new Map() } = trial;
  const outcome = scoreOf(trial) > 0 ? "answered" : "refused";
  const asARead = { isWrite: false, changesState: false, showsWrite: false, savers: [], files: [], features: [] };
  return { step, call, subject: call.tool, outcome, ran, answer, ...asARead };
}
