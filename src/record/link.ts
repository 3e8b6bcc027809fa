import { groupBy } from "../../contracts/core/lists.js";
import { written } from "../../engine/play/generalise.js";
import { HOLE, Masker, type Masks } from "../../engine/play/masks.js";
import { namesIn, withReplaced } from "../../engine/play/variables.js";
import { type Draft, requestsOf } from "./draft.js";

/** Spells out again each saved value that was the same in every take and is not this machine's. */
export function inlineSteady(draft: Draft, masks: Masks): void {
  const steady = new Map<string, unknown>();
  const saved = requestsOf(draft).flatMap(({ save = {} }) => Object.keys(save));
  const varying = [...(draft.takes[0]?.variables.keys() ?? [])].filter(
    (name) => !saved.includes(name) && !name.startsWith("port"),
  );
  for (const name of saved) {
    const spellings = draft.takes.map(({ variables }) => {
      const value = variables.get(name);
      const inside = varying.filter((other) => String(value).includes(String(variables.get(other))));
      const masker = new Masker(
        masks,
        inside.map((other) => [other, variables.get(other)]),
      );
      const tree = masker.tree(value);
      return typeof tree === "object" || String(tree).includes(HOLE) ? undefined : tree;
    });
    const [first] = spellings;
    // Only a saved number is sent as the type that the tool wants.
    const mayBeRetyped = /^\d{4,}$/.test(String(first));
    if (first === undefined || mayBeRetyped || spellings.some((spelling) => spelling !== first)) varying.push(name);
    else steady.set(name, typeof first === "string" ? written(first) : first);
  }
  for (const step of requestsOf(draft)) {
    for (const key of ["args", "read"] as const)
      if (step[key]) Object.assign(step, { [key]: withReplaced(step[key], steady) });
    if (step.save)
      Object.assign(step, {
        save: Object.fromEntries(Object.entries(step.save).filter(([name]) => !steady.has(name))),
      });
  }
}

export function dropUnusedSaves(draft: Draft): void {
  const used = new Set(namesIn(draft.steps));
  for (const step of requestsOf(draft)) {
    const saves = Object.entries(step.save ?? {}).filter(([name]) => used.has(name));
    Object.assign(step, { save: saves.length > 0 ? Object.fromEntries(saves) : undefined });
  }
}

/** Names the saves that are left `id1`, `id2` and so on. */
export function numberSaves(draft: Draft): void {
  dropUnusedSaves(draft);
  const steps = requestsOf(draft);
  const byStem = groupBy(
    steps.flatMap(({ save = {} }) => Object.keys(save)),
    (name) => name.replace(/_\d+$/, ""),
  );
  const names = new Map(
    [...byStem].flatMap(([stem, same]) => same.map((name, index) => [name, `${stem}${index + 1}`])),
  );
  const references = new Map([...names].map(([name, numbered]) => [name, `\${${numbered}}`]));
  for (const step of steps) {
    const save =
      step.save && Object.fromEntries(Object.entries(step.save).map(([name, how]) => [names.get(name), how]));
    Object.assign(step, withReplaced(step, references), { save });
  }
}
