import { groupBy } from "../../contracts/core/lists.js";
import type { Save } from "../../contracts/core/scenario.js";
import type { LocalTimes } from "../../engine/learn/local-times.js";
import { type Masks, TreeMaker } from "../../engine/learn/tree.js";
import { ANY_HOLE, written } from "../../engine/play/marks.js";
import { namesIn, savedBy, withReplaced } from "../../engine/play/variables.js";
import { type Candidate, mapRequests, type NumberedStep } from "./candidate.js";

/** Spells out each saved value that was the same in every replay and does not belong to this machine or this day. */
export function withConstantsInlined(candidate: Candidate, masks: Masks, localTimes?: LocalTimes): Candidate {
  const { steps, replays } = candidate;
  const saved = steps.flatMap(savedBy);
  const varying = [...(replays[0]?.variables.keys() ?? [])].filter(
    (name) => !saved.includes(name) && !name.startsWith("port"),
  );
  const isLocal = (tree: unknown): boolean =>
    typeof tree === "number"
      ? localTimes?.hasNumber(tree) === true
      : typeof tree !== "string" || ANY_HOLE.test(localTimes?.masked(tree) ?? tree);
  const constants = new Map<string, unknown>();
  for (const name of saved) {
    const [first, ...others] = replays.map(({ variables }) => {
      const value = variables.get(name);
      const inside = varying.filter((other) => String(value).includes(String(variables.get(other))));
      return new TreeMaker(
        masks,
        inside.map((other) => [other, variables.get(other)]),
      ).tree(value);
    });
    // Only a saved number is sent as the type that the tool wants.
    const mayBeRetyped = /^\d{4,}$/.test(String(first));
    if (isLocal(first) || mayBeRetyped || others.some((other) => other !== first)) varying.push(name);
    else constants.set(name, typeof first === "string" ? written(first) : first);
  }
  const inlined = mapRequests(candidate, (step) =>
    withSaves(withReplaced(step, constants), (name) => (constants.has(name) ? undefined : name)),
  );
  const withoutConstants = replays.map((replay) => ({
    ...replay,
    variables: new Map([...replay.variables].filter(([name]) => !constants.has(name))),
  }));
  return { ...inlined, replays: withoutConstants };
}

/** Drops the saves that some replay could not make. A step that sends one had no answer in that replay. */
export function withoutFailedSaves(candidate: Candidate): Candidate {
  const isAlwaysSaved = (name: string): boolean => candidate.replays.every(({ variables }) => variables.has(name));
  return mapRequests(candidate, (step) => withSaves(step, (name) => (isAlwaysSaved(name) ? name : undefined)));
}

/** Drops the saves that no step uses, and names the explorer's `id1`, `id2` and so on. */
export function withTidySaves(candidate: Candidate): Candidate {
  const used = new Set(namesIn(candidate.steps));
  const kept = candidate.steps.flatMap(savedBy).filter((name) => used.has(name));
  const byStem = groupBy(
    kept.filter((name) => /_\d+$/.test(name)),
    (name) => name.replace(/_\d+$/, ""),
  );
  const names = new Map(
    [...byStem].flatMap(([stem, same]) => same.map((name, index) => [name, `${stem}${index + 1}`])),
  );
  const references = new Map([...names].map(([name, numbered]) => [name, `\${${numbered}}`]));
  return mapRequests(candidate, (step) =>
    withSaves(withReplaced(step, references), (name) => (used.has(name) ? (names.get(name) ?? name) : undefined)),
  );
}

/** `rename` gives undefined for a save that is to go. */
function withSaves({ save = {}, ...step }: NumberedStep, rename: (name: string) => string | undefined): NumberedStep {
  const saves = Object.entries(save).flatMap(([name, how]): [string, Save][] => {
    const newName = rename(name);
    return newName === undefined ? [] : [[newName, how]];
  });
  return saves.length > 0 ? { ...step, save: Object.fromEntries(saves) } : step;
}
