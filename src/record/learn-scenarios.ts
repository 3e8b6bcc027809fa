import type { Context } from "../../contracts/core/context.js";
import { groupBy } from "../../contracts/core/lists.js";
import { type Scenario, targetOf } from "../../contracts/core/scenario.js";
import { placeOf } from "../../engine/learn/expectations.js";
import { LocalTimes } from "../../engine/learn/local-times.js";
import type { Redact } from "../report/redact.js";
import { privateNames } from "../sandbox/identity.js";
import {
  answersTo,
  type Candidate,
  candidateOf,
  type LeftOut,
  mapRequests,
  type NumberedStep,
  requestsOf,
} from "./candidate.js";
import { erraticPlaces } from "./erratic.js";
import { fileTimes, masksFor } from "./machine.js";
import {
  type Expecting,
  withExpectations,
  withoutExpectation,
  withoutFailingSteps,
  withoutPrivateArguments,
  withoutUnansweredTools,
} from "./passes.js";
import { abortedAt, ReplayPlan } from "./replay-plan.js";
import { Replayer } from "./replayer.js";
import { withTidySaves } from "./saves.js";

export interface LearnOptions {
  /** The file that the scenarios are for. */
  path: string;
  redact: Redact;
  /** By `performance.now()`. The scenarios that have not had their replays by then are `unreached`. */
  deadline?: number;
  /** Leaves out the steps of a tool that gave no real answer. */
  onlyAnswered?: boolean;
  /** Exploring found that restoring the files does not undo a write. */
  writesNeedLaunch?: boolean;
  onProgress?(text: string): void;
}

export interface LearntScenarios {
  /** In the order given, without those that lost all their steps. Each request has its `id` (see `NumberedStep`). */
  scenarios: Scenario[];
  /** One for each step that was left out for a reason of its own. */
  leftOut: LeftOut[];
  /** The tools of which no text that varies is held. */
  erratic: string[];
  /** The tools with a step that named a file to hold, and no longer does. */
  withoutFile: string[];
  unreached: Scenario[];
  clockWasMoved: boolean;
}

/** Replays scenarios in other surroundings, and gives each step all that stayed the same as its expectation. */
export async function learnScenarios(
  context: Context,
  given: Scenario[],
  options: LearnOptions,
): Promise<LearntScenarios> {
  const { redact, deadline = Infinity, onlyAnswered = false, onProgress = () => {} } = options;
  const { settings, server } = context;
  const { catalog } = server;
  const questions = given.map((scenario) => mapRequests(candidateOf(scenario), withoutExpectation));
  const masks = masksFor(context, redact, JSON.stringify(questions.map(({ steps }) => steps)));
  const replayer = new Replayer(context);
  const [began, times] = [Date.now(), fileTimes(settings)];
  const expect = (candidates: Candidate[], erratic?: ReadonlySet<string>): Expecting => {
    const localTimes = new LocalTimes({
      present: [began, Date.now()],
      fileTimes: times,
      // A service keeps the real clock, and so does all but JavaScript without libfaketime.
      clockWasMoved: replayer.clock?.faketime !== undefined && Object.keys(settings.services).length === 0,
    });
    return withExpectations(candidates, masks, localTimes, erratic);
  };
  const signal = abortedAt(deadline);

  const plan = new ReplayPlan(context, replayer, { ...options, deadline, signal, expect, onProgress });
  const replayed = await plan.run(eachToolFirst(questions));
  const answered = onlyAnswered ? withoutUnansweredTools(replayed, catalog) : replayed;
  const names = privateNames(settings);
  const expecting = expect(answered);
  const erratic = erraticPlaces(answered, expecting.uncertain, expect);
  const finished = (erratic.size > 0 ? expect(answered, erratic) : expecting).candidates
    .map((candidate) => withTidySaves(withoutFailingSteps(candidate, catalog)))
    .map((candidate) => withTidySaves(withoutPrivateArguments(candidate, catalog, redact, names)));

  const byName = new Map(finished.map((candidate) => [candidate.name, candidate]));
  const withoutFile = questions.flatMap((question) => {
    const hadFile = new Set(requestsOf(question).flatMap(({ id, file }) => (file ? id : [])));
    const learnt = byName.get(question.name);
    const isLost = (step: NumberedStep): boolean =>
      !step.file &&
      hadFile.has(step.id) &&
      answersTo(step, learnt as Candidate).some((one) => one?.content !== undefined);
    return learnt ? requestsOf(learnt).filter(isLost) : [];
  });
  return {
    scenarios: given.flatMap(({ name }) => {
      const { replays: _, leftOut, ...scenario } = byName.get(name) ?? candidateOf({ name, steps: [], recorded: true });
      return showsItsSubject(scenario, leftOut) ? [scenario] : [];
    }),
    leftOut: finished.flatMap(({ leftOut }) => leftOut),
    erratic: [...erratic],
    withoutFile: [...new Set(withoutFile.map(placeOf))],
    unreached: given.filter(({ name }) => !byName.has(name)),
    clockWasMoved: replayer.clock?.movesDate === true,
  };
}

/** One scenario of every tool, then a second of each, so that a time limit costs depth and not whole tools. */
function eachToolFirst(candidates: Candidate[]): Candidate[] {
  const ranked = [...groupBy(candidates, ({ about = "" }) => about).values()].flatMap((same) => [...same.entries()]);
  return ranked.sort(([one], [other]) => one - other).map(([, candidate]) => candidate);
}

export function showsItsSubject(scenario: Scenario, leftOut: readonly LeftOut[]): boolean {
  const steps = requestsOf(scenario);
  const { about } = scenario;
  if (about === undefined || leftOut.length === 0) return steps.length > 0;
  return steps.some((step) => step.call === undefined || targetOf(step) === about);
}
