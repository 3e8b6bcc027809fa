import { groupBy } from "../../contracts/core/lists.js";
import { placeOf } from "../../engine/learn/expectations.js";
import { type Candidate, requestsOf } from "./candidate.js";
import { type Expecting, isMetIn } from "./passes.js";

/** One surprise may be a rare race, which the gate's second try absorbs. */
const FEWEST_SURPRISES = { count: 2, share: 0.05 };

/**
 * The tools whose recording would fail on the very same server: what all replays but the last have in common often does
 * not hold in the last, and would without the texts that vary. Only the `uncertain` ones are tried.
 */
export function erraticPlaces(
  candidates: Candidate[],
  uncertain: ReadonlySet<string>,
  expect: (candidates: Candidate[], erratic?: ReadonlySet<string>) => Expecting,
): Set<string> {
  const tried = candidates.filter((one) => requestsOf(one).some((step) => uncertain.has(placeOf(step))));
  const earlier = tried.map((one) => ({ ...one, replays: one.replays.slice(0, -1) }));
  const foretold = (erratic?: ReadonlySet<string>): boolean[] =>
    expect(earlier, erratic).candidates.flatMap((candidate, index) => {
      const last = tried[index]?.replays.at(-1);
      return requestsOf(candidate).map((step) => !last || isMetIn(step, last));
    });
  const withTexts = foretold();
  if (withTexts.every(Boolean)) return new Set();
  const withoutTexts = foretold(uncertain);
  const trials = tried
    .flatMap(requestsOf)
    .map((step, index) => ({ place: placeOf(step), isSurprise: !withTexts[index] && withoutTexts[index] }));
  const isErratic = ([place, same]: [string, typeof trials]): boolean =>
    uncertain.has(place) &&
    same.filter(({ isSurprise }) => isSurprise).length >=
      Math.max(FEWEST_SURPRISES.count, FEWEST_SURPRISES.share * same.length);
  return new Set([...groupBy(trials, ({ place }) => place)].filter(isErratic).map(([place]) => place));
}
