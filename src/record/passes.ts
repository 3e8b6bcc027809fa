import { EXPECTATION_KEYS, type RequestStep } from "../../contracts/core/scenario.js";
import type { Catalog } from "../../contracts/core/session.js";
import { isRealAnswer } from "../../engine/guess/reply.js";
import { learnExpectations, placeOf, type StepAnswers } from "../../engine/learn/expectations.js";
import type { LocalTimes } from "../../engine/learn/local-times.js";
import { learnRequests, type StepRequests } from "../../engine/learn/requests.js";
import type { Masks } from "../../engine/learn/tree.js";
import { judgeStep } from "../../engine/play/judge-step.js";
import { Marker } from "../../engine/play/marks.js";
import { savedBy } from "../../engine/play/variables.js";
import type { Redact } from "../report/redact.js";
import {
  answersTo,
  type Candidate,
  mapRequests,
  type NumberedStep,
  type Replay,
  requestsOf,
  without,
} from "./candidate.js";
import { withConstantsInlined, withoutFailedSaves } from "./saves.js";

export const DOES_NOT_REPEAT = "its answer does not repeat";

/** The step as a question only. */
export function withoutExpectation<One extends RequestStep>(step: One): One {
  const isExpectation = (key: string): boolean => EXPECTATION_KEYS.some((one) => one === key);
  return Object.fromEntries(Object.entries(step).filter(([key]) => !isExpectation(key))) as One;
}

/** Leaves out the steps that some replay got no answer to, or that only some replays refused. */
export function withoutUnsteadySteps(candidate: Candidate, catalog: Catalog): Candidate {
  const steady = without(candidate, catalog, (step) => {
    const outcomes = new Set(
      answersTo(step, candidate).map((answer) => answer && [answer.refused, answer.errorCode].join()),
    );
    if (outcomes.size === 1 && !outcomes.has(undefined)) return undefined;
    const unanswered = candidate.replays.map(({ played }) => played.get(step.id)).find((one) => one && !one.answer);
    if (unanswered?.wrong?.code === "not-listed") return "the server does not list it";
    return unanswered?.skipped?.message ?? (unanswered ? `a replay ${unanswered.wrong?.problem}` : DOES_NOT_REPEAT);
  });
  const wasNotAsked = ({ id }: NumberedStep): boolean =>
    candidate.replays.every(({ played }) => played.get(id)?.wrong?.code === "user-not-asked");
  const lacksFile = (step: NumberedStep): boolean =>
    answersTo(step, candidate).some((answer) => answer?.content === undefined);
  return mapRequests(withoutFailedSaves(steady), (step) => ({
    ...step,
    ...(step.elicit && wasNotAsked(step) && { elicit: undefined }),
    ...(step.file && lacksFile(step) && { file: undefined }),
  }));
}

/** An error says something only beside a real answer: a tool that lacks its back end here may have it elsewhere. */
export function withoutUnansweredTools(candidates: Candidate[], catalog: Catalog): Candidate[] {
  const hasAnswer = (step: NumberedStep, candidate: Candidate): boolean => {
    const [answer] = answersTo(step, candidate);
    if (!answer || step.call === undefined) return answer?.refused === false;
    return isRealAnswer(answer, { tool: step.call, args: step.args });
  };
  const answered = new Set(
    candidates.flatMap((candidate) =>
      requestsOf(candidate)
        .filter((step) => hasAnswer(step, candidate))
        .map(placeOf),
    ),
  );
  return candidates.map((candidate) =>
    without(candidate, catalog, (step) => (answered.has(placeOf(step)) ? undefined : "it gave no real answer")),
  );
}

/** Leaves out the steps that would send a secret, or one of these names of this user or machine. */
export function withoutPrivateArguments(
  candidate: Candidate,
  catalog: Catalog,
  redact: Redact,
  names: string[],
): Candidate {
  // Exploring changes the case of the texts that it sends back.
  const marker = new Marker(
    [],
    names.map((name) => name.toLowerCase()),
  );
  return without(candidate, catalog, ({ args, read, file, elicit, http }) => {
    const sent = { actual: [args, read, file, elicit, http] };
    const spelt = JSON.stringify(sent);
    if (JSON.stringify(redact(sent)) !== spelt) return "it would send a secret";
    // In JSON, the `n` of a line break would seem to be part of a name that follows it.
    const words = spelt.replace(/\\[nrt\\]/g, " ").toLowerCase();
    return marker.marked(words) === new Marker([]).marked(words)
      ? undefined
      : "it would send the name of this user or machine";
  });
}

export interface Expecting {
  candidates: Candidate[];
  /** The places (see `placeOf`) where so few replays may not have shown all that varies. */
  uncertain: Set<string>;
}

/** Gives each step the expectation that all its replays meet. */
export function withExpectations(
  given: Candidate[],
  masks: Masks,
  localTimes?: LocalTimes,
  erratic?: ReadonlySet<string>,
): Expecting {
  const inlined = given.map((candidate) => withConstantsInlined(candidate, masks, localTimes));
  const steps = inlined.flatMap(runsOfSteps).map((one) => ({ ...one, isErratic: erratic?.has(placeOf(one.step)) }));
  const learnt = learnExpectations(steps, masks, localTimes);
  const http = learnRequests(steps, masks, localTimes);
  let next = 0;
  return {
    candidates: inlined.map((candidate) =>
      mapRequests(candidate, (step) => ({
        ...step,
        ...(http[next] && { http: http[next] }),
        ...learnt[next++]?.expectation,
      })),
    ),
    uncertain: new Set(steps.filter((_, index) => learnt[index]?.needsMoreRuns).map(({ step }) => placeOf(step))),
  };
}

function runsOfSteps(candidate: Candidate): (StepAnswers & StepRequests)[] {
  const steps = requestsOf(candidate);
  // A replay also has the values of the saves that have been left out since.
  const asPlayed = candidate.replays.flatMap(({ played }) => [...played.values()].map(({ step }) => step));
  const saved = new Set([...steps, ...asPlayed].flatMap(savedBy));
  return steps.map((step, index) => {
    const savedEarlier = new Set(steps.slice(0, index).flatMap(savedBy));
    const isKnown = ([name]: [string, unknown]): boolean => savedEarlier.has(name) || !saved.has(name);
    const runs = candidate.replays.flatMap(({ played, variables }) => {
      const { answer, requests } = played.get(step.id) ?? {};
      return answer ? [{ answer, requests, variables: [...variables].filter(isKnown) }] : [];
    });
    return { step, runs };
  });
}

/** Whether a replay's answer meets the step's expectation. */
export function isMetIn(step: NumberedStep, { played, variables }: Replay): boolean {
  const answer = played.get(step.id)?.answer;
  return answer !== undefined && !judgeStep({ ...step, elicit: undefined }, {}, answer, variables);
}

/** The last check before the file: a step stays only if every replay meets what was learnt from them. */
export function withoutFailingSteps(candidate: Candidate, catalog: Catalog): Candidate {
  return without(candidate, catalog, (step) =>
    candidate.replays.every((replay) => isMetIn(step, replay)) ? undefined : DOES_NOT_REPEAT,
  );
}
