// Chooses which of the explored steps to keep. Each step has features, such as the code that it ran and the kind of its
// answer. We look for few steps that have all features between them, and group those that share their setup.

import { groupBy, inChunks, sum } from "../../contracts/core/lists.js";
import { remembering } from "../../contracts/core/remembering.js";
import { sha256 } from "../../contracts/core/sha256.js";
import { outlineOf } from "./comparable.js";
import { type Episode, type ExploredStep, readBacksOf, withSetup } from "./episode.js";
import { type Feature, isMinor, isOfGuard, isOfHistory, READ_BACK } from "./features.js";

/** A scenario of this many steps can be read at a glance. */
export const MOST_STEPS = 9;
const MOST_FILLED = 60;

/** A step that could be kept, with what it takes to show it. */
export interface StepWithSetup {
  episode: Episode;
  target: ExploredStep;
  /** The target and the reads that show what it did. */
  shown: ExploredStep[];
  /** Those, after the steps that bring a fresh server to the target's state. */
  steps: ExploredStep[];
}

/** Steps of one episode that stand by themselves: a sequence that has no name yet. */
export interface StepGroup {
  episode: Episode;
  subject: string;
  /** The steps that it was chosen for. */
  targets: ExploredStep[];
  /** What they were the first to show. */
  features: Feature[];
  /** The targets, and the reads that show what they did. */
  shown: ExploredStep[];
  steps: ExploredStep[];
}

/** A refusal says something only beside a success: a tool that lacks its back end here may have it elsewhere. */
export function stepsWithSetupIn(episodes: readonly Episode[]): StepWithSetup[] {
  const answered = new Set(episodes.flat().flatMap(({ call, outcome }) => (outcome === "refused" ? [] : call.tool)));
  const withEffects = new Set<string>();
  for (const episode of episodes)
    for (const [index, { call }] of episode.entries())
      if (readBacksOf(episode, index, () => false).length > 0) withEffects.add(call.tool);
  return episodes.flatMap((episode) =>
    episode.flatMap((target, index) => {
      if (target.features.length === 0 || !answered.has(target.call.tool)) return [];
      const readBacks = readBacksOf(episode, index, (tool) => withEffects.has(tool));
      const shown = [target, ...readBacks.filter(({ call }) => answered.has(call.tool))];
      return [{ episode, target, shown, steps: withSetup(episode, index, shown) }];
    }),
  );
}

/** What a write did is worth far more once a read has shown it, so that counts as a feature of its own. */
function featuresOf({ target, shown }: StepWithSetup): Feature[] {
  const readBacks = target.isWrite ? shown.filter(({ showsWrite }) => showsWrite) : [];
  const seen = readBacks.length > 0 || target.step.file ? target.features.map((feature) => feature + READ_BACK) : [];
  // Another tool may show another part of what was written.
  const seenBy = target.features
    .filter(isOfHistory)
    .flatMap((one) => readBacks.map(({ subject }) => `${one} ${subject}`));
  return [...target.features, ...seen, ...seenBy];
}

export interface Budget {
  mostSteps: number;
  /** The most steps to add for minor features alone. */
  stepsForMinor: number;
}

/**
 * Picks the candidate that adds the most features for its steps, until each feature is shown or the budget is spent.
 * Each tool that has answered gets a step whatever the budget, and so does each guard against a path that leaves a folder.
 */
export function chooseByFeatures(candidates: StepWithSetup[], { mostSteps, stepsForMinor }: Budget): StepGroup[] {
  const groups = new StepGroups();
  const unshown = new Map(
    candidates.map((candidate) => {
      const features = featuresOf(candidate);
      return [
        candidate,
        { major: new Set(features.filter((one) => !isMinor(one))), minor: new Set(features.filter(isMinor)) },
      ];
    }),
  );
  const holders = groupBy(
    [...unshown.values()].flatMap(({ major, minor }) =>
      [major, minor].flatMap((set) => [...set].map((feature) => ({ set, feature }))),
    ),
    ({ feature }) => feature,
  );
  // A read with another value that gets the same answer shows nothing new.
  const keptAnswers = new Set<string>();
  const answersOf = remembering(({ shown }: StepWithSetup) =>
    sha256(shown.map(({ call, answer }) => call.tool + answer).join()),
  );
  const worthOf = (candidate: StepWithSetup): number => {
    const { major, minor } = unshown.get(candidate) ?? { major: new Set(), minor: new Set() };
    if (major.size + minor.size === 0) return 0;
    const cost = groups.costOf(candidate);
    const isNotWorthIt = cost > stepsForMinor || (!candidate.target.isWrite && keptAnswers.has(answersOf(candidate)));
    return major.size === 0 && isNotWorthIt ? 0 : (major.size + minor.size / 4) / cost;
  };
  const keep = (candidate: StepWithSetup): void => {
    const gained = [...(unshown.get(candidate)?.major ?? []), ...(unshown.get(candidate)?.minor ?? [])];
    groups.add(candidate, gained);
    keptAnswers.add(answersOf(candidate));
    for (const { set, feature } of gained.flatMap((one) => holders.get(one) ?? [])) set.delete(feature);
  };
  const bestOf = (among: StepWithSetup[]): StepWithSetup | undefined => {
    const worths = among.map(worthOf);
    return among[worths.indexOf(worths.reduce((top, worth) => Math.max(top, worth), Number.MIN_VALUE))];
  };
  const answers = candidates.filter(({ target }) => target.outcome !== "refused");
  for (const same of groupBy(answers, ({ target }) => target.call.tool).values())
    keep(bestOf(same) ?? (same[0] as StepWithSetup));
  for (const guard of candidates.filter(({ target }) => target.features.some(isOfGuard))) keep(guard);
  const hasMajor = (candidate: StepWithSetup): boolean => (unshown.get(candidate)?.major.size ?? 0) > 0;
  while (groups.stepCount < mostSteps) {
    const best = bestOf(candidates.filter(hasMajor)) ?? bestOf(candidates);
    if (!best) break;
    keep(best);
  }
  return groups.all;
}

/** Puts candidates with the same subject and the same setup into one group, while it stays short. */
export class StepGroups {
  readonly all: StepGroup[] = [];
  private readonly byEpisode = new Map<Episode, StepGroup[]>();

  get stepCount(): number {
    return sum(this.all.map(({ steps }) => steps.length));
  }

  /** The steps that it would add. A new group costs one more, for its name. */
  costOf(candidate: StepWithSetup): number {
    const home = this.homeFor(candidate);
    return home ? Math.max(0.5, addedBy(candidate, home)) : candidate.steps.length + 1;
  }

  add(candidate: StepWithSetup, features: Feature[] = []): void {
    const { episode, target, shown, steps } = candidate;
    const own = { episode, subject: target.subject, targets: [target], features, shown, steps };
    const home = this.homeFor(candidate);
    if (home) Object.assign(home, merged(home, own));
    else {
      this.all.push(own);
      this.byEpisode.set(episode, [...(this.byEpisode.get(episode) ?? []), own]);
    }
  }

  private homeFor(candidate: StepWithSetup): StepGroup | undefined {
    return this.byEpisode.get(candidate.episode)?.find((group) => {
      if (topicOf(group.targets[0] ?? candidate.target) !== topicOf(candidate.target)) return false;
      if (candidate.target.flaw) return true;
      const length = group.steps.length + addedBy(candidate, group);
      // A long setup is better not repeated.
      return length <= MOST_STEPS || Math.min(group.steps.length, candidate.steps.length) > MOST_STEPS;
    });
  }
}

/** Steps on one topic can share a name. */
function topicOf({ call, flaw, outcome }: ExploredStep): string {
  return `${call.tool} ${flaw ? "flawed" : outcome === "refused"}`;
}

/** Joins the groups on one topic that need no setup and change nothing, whichever episode they are from. */
export function withLooseStepsJoined(groups: StepGroup[]): StepGroup[] {
  const isLoose = ({ steps }: StepGroup): boolean =>
    steps.every((step) => !step.changesState && step.savers.length === 0);
  const loose = groupBy(
    groups.filter(isLoose).flatMap(({ steps }) => steps),
    topicOf,
  );
  const joined = [...loose.values()].flatMap((same) => {
    // No step uses what these save, and two episodes may have given one name to different values.
    const bare = same.map(({ step: { save: _, ...step }, ...explored }) => ({ ...explored, step }));
    const all = [...new Map(bare.map((one) => [JSON.stringify(one.step), one])).values()];
    return inChunks(all, Math.ceil(all.length / Math.ceil(all.length / MOST_STEPS)));
  });
  const groupOf = (steps: ExploredStep[]): StepGroup => ({
    episode: steps,
    subject: steps[0]?.subject ?? "",
    targets: steps,
    features: [],
    shown: steps,
    steps,
  });
  return [...joined.map(groupOf), ...groups.filter((group) => !isLoose(group))];
}

function addedBy({ steps }: Pick<StepWithSetup, "steps">, group: StepGroup): number {
  return steps.filter((step) => !group.steps.includes(step)).length;
}

/** Both are of one episode. The result is about the subject of the first. */
function merged(first: StepGroup, second: StepGroup): StepGroup {
  const union = (key: "targets" | "shown" | "steps"): ExploredStep[] => {
    const steps = new Set([...first[key], ...second[key]]);
    return first.episode.filter((step) => steps.has(step));
  };
  const features = [...first.features, ...second.features];
  return { ...first, features, targets: union("targets"), shown: union("shown"), steps: union("steps") };
}

/** Merges the groups that share a step, so that a replay makes no call more often than exploring did. */
export function withoutRepeatedSteps(groups: StepGroup[]): StepGroup[] {
  return groups.reduce((apart: StepGroup[], group) => {
    const overlapping = apart.filter(({ steps }) => steps.some((step) => group.steps.includes(step)));
    return [...apart.filter((one) => !overlapping.includes(one)), [...overlapping, group].reduce(merged)];
  }, []);
}

export interface LaunchBudget {
  most: number;
  /** Each subject keeps a group of its own, even if that makes more. */
  keepsSubjects: boolean;
}

/**
 * For a server on which each sequence that writes needs a launch. Merges those that overlap most until `most` are left.
 * Slow steps are not worth repeating, so those with any are merged wherever they can be.
 */
export function withFewerLaunches(
  groups: StepGroup[],
  { most, keepsSubjects }: LaunchBudget,
  isSlow: (group: StepGroup) => boolean,
): StepGroup[] {
  const writes = ({ steps }: StepGroup): boolean => steps.some(({ changesState }) => changesState);
  const reading = groups.filter((group) => !writes(group));
  const slow = withoutRepeatedSteps(groups.filter((group) => writes(group) && isSlow(group)));
  let writing = groups.filter((group) => writes(group) && !isSlow(group));
  while (writing.length > most) {
    const bySubject = groupBy([...writing, ...reading], ({ subject }) => subject);
    const guests = writing.filter(({ subject }) => !keepsSubjects || (bySubject.get(subject)?.length ?? 0) > 1);
    const pairs = guests.flatMap((guest) =>
      writing
        .filter((host) => host !== guest && host.episode === guest.episode)
        // The long ones take in the others, so that as many as possible stay short.
        .map((host) => ({
          host,
          guest,
          cost: addedBy(guest, host) + (host.steps.length > MOST_STEPS ? 0 : MOST_STEPS),
        })),
    );
    const [best] = pairs.sort((one, other) => one.cost - other.cost);
    if (!best) break;
    writing = writing.flatMap((one) => (one === best.guest ? [] : one === best.host ? merged(one, best.guest) : one));
  }
  return [...reading, ...writing, ...slow];
}

/**
 * No mutant has tried the writes of a server that only a launch makes fresh, so variety has to do. The longest group of
 * each episode, if it is long anyway, gains the other steps of that episode that gave an answer which none has yet.
 */
export function withLongOnesFilled(groups: StepGroup[], candidates: StepWithSetup[]): StepGroup[] {
  const keyOf = ({ call, answer }: ExploredStep): string => call.tool + outlineOf(answer);
  const kept = new Set(groups.flatMap(({ steps }) => steps.map(keyOf)));
  return groups.map((group) => {
    const longest = groups
      .filter(({ episode }) => episode === group.episode)
      .sort((one, other) => other.steps.length - one.steps.length);
    if (group !== longest[0] || group.steps.length <= MOST_STEPS) return group;
    let filled = group;
    for (const { episode, target, shown, steps } of candidates) {
      const isNew = shown.some((step) => !kept.has(keyOf(step)));
      if (episode !== group.episode || target.outcome === "refused" || !isNew || filled.steps.length >= MOST_FILLED)
        continue;
      for (const step of shown) kept.add(keyOf(step));
      filled = merged(filled, { ...group, targets: [], features: [], shown, steps });
    }
    return filled;
  });
}
