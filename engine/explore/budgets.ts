// Budgets are counts of calls and launches. So load changes what this finds only if it makes a tool or a boot seem slow.

import type { EpisodeShape } from "./planner.js";

export const OPENING_ROUNDS = { least: 2, most: 10 };
/** The opening starts again after a crash or a hang. */
export const MOST_OPENINGS = 5;
export const CALLS = { forEachTool: 160, forEachCombination: 15, least: 600, most: 3500 };
/** Changing values one at a time ends after `stale` calls that run no new code. */
export const CHANGES = { stale: 700, most: 3000, writesInALaunch: 16 };
/** Exploring ends after this many episodes in a row that run no new code, or else show nothing new. */
export const MOST_STALE_EPISODES = 10;
/** For a server that only a launch makes fresh, by what a launch costs. */
export const LAUNCHES = {
  cheap: { toExplore: 30, toChange: 10, shareForMutants: 1, toReplay: { most: 15, keepsSubjects: true } },
  dear: { toExplore: 8, toChange: 2, shareForMutants: 0.25, toReplay: { most: 8, keepsSubjects: false } },
};
export const CHEAP_BOOT_MS = 1000;
/** Any other server is launched again only after a crash or a hang. */
export const MOST_RESTARTS = 8;
export const STEPS = { forEachTool: 50, least: 200 };
/** Slow tools, and the shortening of sequences, are shared out among this many launches that run side by side. */
export const WORKERS = 2;
export const SLOW_ROUNDS = { least: 2, most: 3 };
/** Making a service fresh takes a process, so it counts as this many calls. */
export const COST_OF_A_RESET = 25;

/** Most episodes are short, so that their steps need little setup. A few go deeper, and one fills the store. */
export function shapeOf(number: number, readTools: number, isShared: boolean): EpisodeShape {
  const reads = Math.min(6 + 3 * readTools, 20) * (isShared ? 1 : 2);
  if (number === 7) return { writes: 40, reads: 2 * reads, isCrowded: true };
  return { writes: number % (isShared ? 6 : 3) === 0 ? 16 : 6, reads };
}
