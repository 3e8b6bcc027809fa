import type { Context } from "../../contracts/core/context.js";
import { groupBy, sum } from "../../contracts/core/lists.js";
import { type RequestStep, targetOf } from "../../contracts/core/scenario.js";
import { isRead } from "../../engine/play/player.js";
import { namesIn } from "../../engine/play/variables.js";
import { type Draft, removeSteps, requestsOf } from "./draft.js";
import { stepText } from "./file.js";

const MOST_BYTES = 370 * 1024;
const LARGEST_STEP_BYTES = 48 * 1024;
/** The state is still small here, so a failure is easy to read. */
const OPENING_STEPS = 30;
const MOST_REFUSED_READS = 15;
const MOST_UNCHANGING_READS = 3;

/** Keeps the steps that show something new, within the size of a file that a person can review. */
export function trim(drafts: Draft[], { server }: Context): void {
  const spare = new Set(
    drafts.flatMap((draft) => {
      const used = new Set(namesIn(draft.steps));
      return requestsOf(draft).filter(
        (step) => isRead(step, server.catalog) && !Object.keys(step.save ?? {}).some((name) => used.has(name)),
      );
    }),
  );
  const remove = (steps: Iterable<RequestStep>): void => {
    const unwanted = new Set([...steps].filter((step) => spare.has(step)));
    for (const draft of drafts) removeSteps(draft, (step) => unwanted.has(step));
  };
  remove(drafts.flatMap((draft) => repeats(draft, spare)));
  const all = (): RequestStep[] => drafts.flatMap(requestsOf);
  for (const same of groupBy(all(), questionOf).values())
    if (new Set(same.map(answerOf)).size === 1) remove(thinned(same, MOST_UNCHANGING_READS));
  // A prompt is long, and many of its arguments change nothing.
  const prompts = all().filter(({ prompt }) => prompt !== undefined);
  for (const same of groupBy(prompts, (step) => targetOf(step) + answerOf(step)).values())
    remove(thinned(same, MOST_UNCHANGING_READS));
  for (const refused of groupBy(
    all().filter((step) => step.refused),
    targetOf,
  ).values())
    remove(
      thinned(
        refused.filter((step) => !namesIn(step).includes("outside")),
        MOST_REFUSED_READS,
      ),
    );

  const sizes = new Map(all().map((step) => [step, Buffer.byteLength(stepText(step)) + 2]));
  const sizeOf = (steps: RequestStep[]): number => sum(steps.map((step) => sizes.get(step) ?? 0));
  remove(all().filter((step) => sizeOf([step]) > LARGEST_STEP_BYTES));
  while (sizeOf(all()) > MOST_BYTES) {
    const later = drafts.flatMap((draft) => requestsOf(draft).slice(OPENING_STEPS)).filter((step) => spare.has(step));
    const [heaviest = []] = [...groupBy(later, targetOf).values()].sort((one, other) => sizeOf(other) - sizeOf(one));
    const [longest] = drafts.toSorted((one, other) => sizeOf(requestsOf(other)) - sizeOf(requestsOf(one)));
    // A write shows little without the reads after it, so once few are left the scenarios get shorter.
    const surplus = thinned(heaviest, Math.max(8 * drafts.length, Math.floor(heaviest.length * 0.85)));
    if (surplus.length > 0) remove(surplus);
    else longest?.steps.splice(Math.floor(longest.steps.length * 0.95));
  }
}

function questionOf({ call, read, prompt, complete, args }: RequestStep): string {
  return JSON.stringify([call, read, prompt, complete, args]);
}

function answerOf({ refused, expect }: RequestStep): string {
  return JSON.stringify([refused, expect]);
}

/** The reads that were made before with no write in between. */
function repeats(draft: Draft, spare: Set<RequestStep>): RequestStep[] {
  const sinceWrite = new Set<string>();
  return requestsOf(draft).filter((step) => {
    const key = questionOf(step) + answerOf(step);
    if (!spare.has(step)) sinceWrite.clear();
    return sinceWrite.size === sinceWrite.add(key).size;
  });
}

/** Those to remove so that `count` stay, evenly spread, with the first and the last among them. */
function thinned(steps: RequestStep[], count: number): RequestStep[] {
  const kept = new Set(
    Array.from({ length: count }, (_, index) => Math.round((index * (steps.length - 1)) / (count - 1))),
  );
  return steps.filter((step, index) => !kept.has(index) && step.result === undefined);
}
