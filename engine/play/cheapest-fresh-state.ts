import type { Answer } from "../../contracts/core/answer.js";
import type { Step } from "../../contracts/core/scenario.js";
import type { Session, SessionOptions } from "../../contracts/core/session.js";
import { newLaunch, type PlayContext, type SharedLaunch, sharedLaunch } from "./fresh-state.js";
import { type PlayOptions, play, type Run } from "./play.js";
import { steadyForm } from "./symptom.js";

/** Of a longer answer, only the start is compared. The replays of a recording compare all of it. */
const LONGEST_TEXT = 20_000;

/**
 * A shared process if these steps get the same answers in one after its files are restored, and new launches otherwise.
 * The more the steps write and read back, the surer that is.
 */
export async function cheapestFreshState(
  context: PlayContext,
  steps: readonly Step[],
  options?: SessionOptions,
  signal?: AbortSignal,
): Promise<SharedLaunch & { isShared: boolean }> {
  const [shared, alone] = [sharedLaunch(context, options), newLaunch(context, options)];
  const sessions = new Set<Session>();
  const watching: PlayOptions = { signal, afterStep: (_, { session }) => sessions.add(session) };
  const notShared = Object.assign(alone, { isShared: false, close() {} });
  const first = formsOf(await play(steps, shared, watching));
  // A database that the server stays connected to cannot be started again under it.
  const isKept = (): boolean => sessions.size <= 1;
  const restored = formsOf(await play(steps, shared, { ...watching, goesOn: isKept }));
  const differing = [...first.keys()].filter((index) => first[index] !== restored[index]);
  if (isKept() && differing.length === 0) return Object.assign(shared, { isShared: true });
  shared.close();
  if (!isKept()) return notShared;
  // An answer that also differs between two launches is random, and says nothing about state.
  const second = formsOf(await play(steps, alone, { signal }));
  if (differing.some((index) => first[index] === second[index])) return notShared;
  return Object.assign(sharedLaunch(context, options), { isShared: true });
}

/** The words of each answer, in no order: a list that is sorted by random ids comes in another order each time. */
function formsOf({ played, variables }: Run): string[] {
  return played.map(({ answer }) =>
    steadyForm([answer?.refused, answer && shortValueOf(answer)], variables)
      .split(/[^\p{L}\p{N}]+/u)
      .sort()
      .join(" "),
  );
}

function shortValueOf({ value, text }: Answer): unknown {
  return text.length > LONGEST_TEXT ? text.slice(0, LONGEST_TEXT) : value;
}
