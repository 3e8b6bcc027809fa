import { requestsIn, type Step } from "../../contracts/core/scenario.js";
import { whenAborted } from "../../contracts/core/time.js";
import type { FreshState } from "./fresh-state.js";
import type { Played, Player } from "./player.js";
import { namesIn, savedBy, type Variables } from "./variables.js";

export interface PlayOptions {
  /** Whether to play the steps after this one. By default only a crash or a hang ends a run. */
  goesOn?(played: Played[]): boolean;
  afterStep?(played: Played[], player: Player): unknown;
  /** Ends the run at once, with the steps that have their answers. */
  signal?: AbortSignal;
}

/** One pass over some steps. */
export interface Run {
  played: Played[];
  variables: Variables;
}

/** Plays the steps from a fresh state. It leaves out a step that would send a value which an earlier one failed to save. */
export async function play(steps: readonly Step[], fresh: FreshState, options: PlayOptions = {}): Promise<Run> {
  const { goesOn = () => true, afterStep, signal } = options;
  const player = await unlessAborted(signal, () => fresh(steps));
  if (!player) return { played: [], variables: new Map() };
  const all: Played[] = [];
  const unsaved = new Set<string>();
  try {
    for (const [index, step] of steps.entries()) {
      const requests = requestsIn(step);
      const isCutOff = requests.some(({ args, read, file }) =>
        namesIn([args, read, file]).some((name) => unsaved.has(name)),
      );
      const played = isCutOff ? [] : await unlessAborted(signal, () => player.play(step, index));
      if (!played) break;
      all.push(...played);
      for (const name of savedBy(step)) if (!player.variables.has(name)) unsaved.add(name);
      await afterStep?.(played, player);
      if (player.isBroken || !goesOn(played)) break;
    }
    return { played: all, variables: player.variables };
  } finally {
    player.release();
  }
}

async function unlessAborted<Result extends object>(
  signal: AbortSignal | undefined,
  work: () => Promise<Result>,
): Promise<Result | undefined> {
  if (!signal) return work();
  const first = signal.aborted ? "" : await Promise.race([work(), whenAborted(signal)]);
  return typeof first === "string" ? undefined : first;
}
