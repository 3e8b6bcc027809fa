import type { Catalog } from "../../contracts/core/session.js";
import { allEnded } from "../../engine/play/run-scenarios.js";
import { type Candidate, type Replay, requestsOf, withAny, withReplays } from "./candidate.js";
import { type Expecting, isMetIn, withoutUnsteadySteps } from "./passes.js";
import type { Replayer } from "./replayer.js";
import { EAST, WEST } from "./surroundings.js";

const MOST_ORDERS = 3;
/** So many are also tried on a launch of their own. */
const MOST_LAUNCHED = 4;
const MOST_SECOND_LOOKS = 2;

export interface HistoryTest {
  replayer: Replayer;
  catalog: Catalog;
  signal: AbortSignal;
  expect(candidates: Candidate[]): Expecting;
  /** How often all the candidates may be played beyond the one time that the test needs. */
  spareRounds: number;
}

/**
 * Names the candidates whose answers depend on what their process did before. So far all have been replayed in one
 * order, so what varied there is not history. They must meet the same expectations backwards, and on a new launch.
 */
export async function testHistory(
  given: Candidate[],
  { replayer, catalog, signal, expect, spareRounds }: HistoryTest,
): Promise<{ candidates: Candidate[]; dependent: Set<string> }> {
  const orders = Array.from({ length: Math.min(1 + spareRounds, MOST_ORDERS) }, (_, round) =>
    round % 2 === 0 ? given.toReversed() : given,
  );
  const [reordered, launched] = (await allEnded([
    replayer.replayByName(orders.flat(), { isShared: true, signal }),
    replayer.replayByName(spareRounds > 0 ? fewOf(given) : [], { isShared: false, signal }),
  ])) as [Map<string, Replay[]>, Map<string, Replay[]>];

  const dependentAmong = (candidates: Candidate[]): Set<string> => {
    const expecting = expect(candidates).candidates;
    const failing = expecting.filter((one) => failsIn(one, reordered));
    // If only a new launch answers otherwise, every scenario leaves the same trace.
    const isAnyUseFelt = failing.length === 0 && expecting.some((one) => failsIn(one, launched));
    return new Set((isAnyUseFelt ? candidates : failing).map(({ name }) => name));
  };

  let candidates = given.filter(({ name }) => reordered.get(name)?.length);
  let dependent = dependentAmong(candidates);
  // Three replays may have agreed by chance. More in their order tell that from a dependence on the order.
  for (let look = 0; dependent.size > 0 && look < Math.min(spareRounds, MOST_SECOND_LOOKS); look++) {
    const more = [EAST, WEST].map((surroundings) =>
      replayer.replay(candidates, { isShared: true, surroundings, signal }),
    );
    candidates = withAny(candidates, await allEnded(more)).map((one) => withoutUnsteadySteps(one, catalog));
    dependent = dependentAmong(candidates);
  }
  const withReordered = (one: Candidate): Candidate =>
    dependent.has(one.name) ? one : withReplays(one, ...(reordered.get(one.name) ?? []));
  return { candidates: candidates.map(withReordered), dependent };
}

function failsIn(candidate: Candidate, replays: Map<string, Replay[]>): boolean {
  // A step that fails in its own order too says nothing of the order.
  const steps = requestsOf(candidate).filter((step) => candidate.replays.every((replay) => isMetIn(step, replay)));
  return (replays.get(candidate.name) ?? []).some((replay) => !steps.every((step) => isMetIn(step, replay)));
}

/** A few from the middle, since the first and the last have each been the first in a process. */
function fewOf(candidates: Candidate[]): Candidate[] {
  const middle = candidates.slice(1, -1);
  return middle.filter((_, index) => index % Math.ceil(middle.length / MOST_LAUNCHED) === 0);
}
