import type { Context } from "../../contracts/core/context.js";
import { caught, ServerFault } from "../../contracts/core/outcome.js";
import { startsFresh } from "../../contracts/core/placeholders.js";
import { type RequestStep, requestsIn, targetOf } from "../../contracts/core/scenario.js";
import { isRead } from "../../engine/play/player.js";
import { namesIn } from "../../engine/play/variables.js";
import { type Draft, FAR_WEST, farEastAndLater, removeSteps, replay, requestsOf, type Take } from "./draft.js";

const MOST_ROUNDS = 3;

/** Replays drafts until they repeat, and counts the steps that had to go. */
export class Settling {
  /** By tool, URI or prompt. */
  readonly leftOut = new Map<string, number>();

  constructor(private readonly context: Context) {}

  /** Launches that share their data take turns. */
  async each<Item>(items: Item[], work: (item: Item) => Promise<void>): Promise<void> {
    const { settings, server } = this.context;
    if (startsFresh(settings) && !server.singleCopy) await Promise.all(items.map(work));
    else for (const item of items) await work(item);
  }

  /** Gives a draft three takes that agree on which steps succeed. */
  async retake(draft: Draft): Promise<void> {
    for (let round = 1; ; round++) {
      if (draft.takes.length === 0) draft.takes.push(await replay(this.context, draft));
      draft.takes.push(await this.laterTake(draft), await replay(this.context, draft, FAR_WEST));
      const unsteady = requestsOf(draft).filter((step) => !agreeOn(step, draft.takes));
      const write = unsteady.find((step) => !isRead(step, this.context.server.catalog));
      const place = write ? requestsOf(draft).indexOf(write) : Infinity;
      if (!write || round === MOST_ROUNDS || place > draft.steps.length / 2) return this.leaveOut(draft, unsteady);
      // An early write that does not repeat would cost the whole scenario, so its tool goes instead.
      this.remove(draft, (step) => targetOf(step) === targetOf(write));
      draft.takes = [];
    }
  }

  /** Removes these steps, and all that follows the first write among them. */
  leaveOut(draft: Draft, steps: RequestStep[]): void {
    const write = steps.find((step) => !isRead(step, this.context.server.catalog));
    const end = draft.steps.findIndex((step) => write && requestsIn(step).includes(write));
    if (end >= 0) draft.steps.splice(end + 1);
    this.remove(draft, (step) => steps.includes(step));
  }

  /** With the steps that use what they save. */
  remove(draft: Draft, isUnwanted: (step: RequestStep) => boolean): void {
    const lost = new Set<string>();
    removeSteps(draft, (step) => {
      const isCause = isUnwanted(step);
      if (isCause) this.leftOut.set(targetOf(step), (this.leftOut.get(targetOf(step)) ?? 0) + 1);
      if (!isCause && !namesIn(step).some((name) => lost.has(name))) return false;
      for (const name of Object.keys(step.save ?? {})) lost.add(name);
      return true;
    });
  }

  /** Not every server can run with a shifted clock. */
  private async laterTake(draft: Draft): Promise<Take> {
    const conditions = farEastAndLater(this.context);
    const later = await replay(this.context, draft, conditions).catch(caught(ServerFault));
    const isSound = !(later instanceof ServerFault) && later.answers.size >= (draft.takes[0]?.answers.size ?? 0) / 2;
    return isSound ? later : replay(this.context, draft, { env: { TZ: conditions.env?.TZ ?? "" } });
  }
}

function agreeOn(step: RequestStep, takes: Take[]): boolean {
  const outcomes = new Set(takes.map(({ answers }) => answers.get(step)?.refused));
  return outcomes.size === 1 && !outcomes.has(undefined);
}
