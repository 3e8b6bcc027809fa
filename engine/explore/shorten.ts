import type { ServerCode } from "../../contracts/core/code.js";
import { leavesOf } from "../../contracts/core/json.js";
import type { FreshState } from "../play/fresh-state.js";
import { play } from "../play/play.js";
import type { StepGroup } from "./choose.js";
import { comparableText, outlineOf } from "./comparable.js";
import { type ExploredStep, stepsOf, withTheirSavers } from "./episode.js";
import { codeFeatures, isOfCode, READ_BACK } from "./features.js";
import { endIfRateLimited } from "./rate-limit.js";

const MOST_TRIES = 12;

export interface ShortenOptions {
  fresh: FreshState;
  /** Present if `fresh` gives measured sessions. */
  code?: ServerCode;
  signal?: AbortSignal;
}

/** Leaves out setup steps for as long as the steps that matter get the same answers and run the same code. */
export async function shortened(group: StepGroup, options: ShortenOptions): Promise<StepGroup> {
  const { episode, shown } = group;
  let { steps } = group;
  const spare = (): ExploredStep[] => {
    const needed = withTheirSavers(episode, [...shown, ...actedOn(group)]);
    return steps.filter((step) => !needed.includes(step));
  };
  const tryWithout = async (unwanted: ExploredStep[]): Promise<boolean> => {
    const rest = withTheirSavers(
      episode,
      steps.filter((step) => !unwanted.includes(step)),
    );
    if (rest.length === steps.length || !(await showsTheSame(rest, group, options))) return false;
    steps = rest;
    return true;
  };

  // First all at once, then by halves, down to one at a time.
  let tries = 0;
  for (let size = spare().length; size > 0; size = size > 3 ? Math.ceil(size / 2) : Number(size > 1)) {
    const before = spare();
    for (let start = 0; start < before.length && tries < MOST_TRIES; start += size, tries++)
      await tryWithout(before.slice(start, start + size));
  }
  return { ...group, steps };
}

/**
 * The writes that made what a later write changes or removes. Without them the answers may well be the same, as with an
 * empty list after a delete, but they would no longer show that the write worked. Likewise a flawed call must have
 * no second reason to be refused.
 */
function actedOn({ steps, targets }: StepGroup): ExploredStep[] {
  return targets.flatMap((target) => {
    const [next] = steps.slice(steps.indexOf(target) + 1);
    if (!target.flaw && !(target.changesState && next?.showsWrite)) return [];
    const earlier = steps.slice(0, steps.indexOf(target)).filter(({ changesState }) => changesState);
    const texts = textsIn(target.call.args);
    if (texts.length === 0 && !target.flaw) return earlier.slice(-1);
    return texts.flatMap((text) => earlier.find(({ call }) => textsIn(call.args).includes(text)) ?? []);
  });
}

function textsIn(value: unknown): string[] {
  return leavesOf(value).filter((leaf) => typeof leaf === "string");
}

async function showsTheSame(
  steps: ExploredStep[],
  { shown, features }: StepGroup,
  { fresh, code, signal }: ShortenOptions,
): Promise<boolean> {
  const missing = new Set(features.filter(isOfCode).map((feature) => feature.replace(READ_BACK, "")));
  let matched = 0;
  let isSame = true;
  await play(stepsOf(steps), fresh, {
    signal,
    goesOn: () => isSame,
    async afterStep([played], player) {
      await endIfRateLimited(player, played?.answer);
      const ran = await code?.ran(player.session);
      if (!played) return;
      const explored = steps.find(({ step }) => step === played.step);
      if (!explored || !played.answer) isSame = false;
      else if (shown.includes(explored)) {
        isSame = outlineOf(comparableText(played.answer, explored.call)) === outlineOf(explored.answer);
        for (const feature of codeFeatures(ran ?? new Map(), true)) missing.delete(feature);
      } else isSame = !played.answer.refused;
      if (isSame) matched++;
    },
  });
  return matched === steps.length && missing.size === 0;
}
