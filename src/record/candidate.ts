import type { Answer } from "../../contracts/core/answer.js";
import { isSetup, type RequestStep, requestsIn, type Scenario, type Step } from "../../contracts/core/scenario.js";
import type { Catalog } from "../../contracts/core/session.js";
import { placeOf } from "../../engine/learn/expectations.js";
import type { Run } from "../../engine/play/play.js";
import { isRead, type Played } from "../../engine/play/player.js";
import { type Variables, withDependents } from "../../engine/play/variables.js";

/** `id` is its place among the requests that the scenario had at first. It is never stored. */
export type NumberedStep = RequestStep & { readonly id: number };

/** A scenario on its way into the file. Each pass makes a new one from it. */
export interface Candidate extends Readonly<Scenario> {
  readonly replays: readonly Replay[];
  readonly leftOut: readonly LeftOut[];
}

/** How each step went in one run, by its id. */
export interface Replay {
  readonly played: ReadonlyMap<number, Played>;
  readonly variables: Variables;
}

export interface LeftOut {
  /** A tool, URI or prompt. */
  readonly subject: string;
  readonly reason: string;
}

export function candidateOf(scenario: Scenario): Candidate {
  let id = 0;
  return mapRequests({ ...scenario, replays: [], leftOut: [] }, (step) => ({ ...step, id: id++ }));
}

export function requestsOf({ steps }: Pick<Scenario, "steps">): NumberedStep[] {
  return steps.flatMap(requestsIn) as NumberedStep[];
}

export function mapRequests<One extends Pick<Scenario, "steps">>(
  scenario: One,
  change: (step: NumberedStep) => NumberedStep,
): One {
  const changed = (step: Step): Step => {
    if (isSetup(step)) return step;
    return "parallel" in step ? { parallel: requestsOf({ steps: [step] }).map(change) } : change(step as NumberedStep);
  };
  return { ...scenario, steps: scenario.steps.map(changed) };
}

export function replayOf({ played, variables }: Run): Replay {
  return { played: new Map(played.map((one) => [(one.step as NumberedStep).id, one])), variables };
}

export function withReplays(candidate: Candidate, ...replays: Replay[]): Candidate {
  return { ...candidate, replays: [...candidate.replays, ...replays] };
}

/** Each candidate with its replay from each of these rounds, where it has one. */
export function withAny(candidates: Candidate[], rounds: (Replay | undefined)[][]): Candidate[] {
  return candidates.map((one, index) => withReplays(one, ...rounds.flatMap((replays) => replays[index] ?? [])));
}

/** The same, but only the candidates that have one from every round. */
export function withEach(candidates: Candidate[], rounds: (Replay | undefined)[][]): Candidate[] {
  return withAny(candidates, rounds).filter((_, index) => rounds.every((replays) => replays[index]));
}

/** One for each replay, undefined where the step got none. */
export function answersTo({ id }: NumberedStep, { replays }: Candidate): (Answer | undefined)[] {
  return replays.map(({ played }) => played.get(id)?.answer);
}

/**
 * Leaves out each step for which there is a reason, and those that use what it saves. If such a step may have changed
 * something, the scenario ends before it.
 */
export function without(
  candidate: Candidate,
  catalog: Catalog,
  reasonFor: (step: NumberedStep) => string | undefined,
): Candidate {
  const { steps } = candidate;
  const reasons = new Map(requestsOf(candidate).map((step) => [step.id, reasonFor(step)]));
  const causesIn = (step: Step): NumberedStep[] => requestsOf({ steps: [step] }).filter(({ id }) => reasons.get(id));
  const unwanted = withDependents(steps, (step) => causesIn(step).length > 0);
  if (unwanted.size === 0) return candidate;
  const hasNoEffect = (step: NumberedStep): boolean =>
    isRead(step, catalog) ||
    candidate.replays.every(
      ({ played }) => played.get(step.id)?.answer?.refused ?? played.get(step.id)?.wrong?.code === "not-listed",
    );
  const write = steps.findIndex(
    (step, index) => unwanted.has(index) && !requestsOf({ steps: [step] }).every(hasNoEffect),
  );
  const end = write === -1 ? steps.length : write;
  const causes = steps.slice(0, end + 1).flatMap(causesIn);
  return {
    ...candidate,
    steps: steps.filter((_, index) => index < end && !unwanted.has(index)),
    leftOut: [
      ...candidate.leftOut,
      ...causes.map((step) => ({ subject: placeOf(step), reason: reasons.get(step.id) as string })),
    ],
  };
}
