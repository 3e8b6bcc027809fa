import { isFailure, patternOf } from "../../contracts/core/api.js";
import { sum } from "../../contracts/core/lists.js";
import { codeFeatures, type Feature } from "../explore/features.js";
import { invalidCalls } from "../explore/flawed-calls.js";
import { guessCause } from "../guess/cause.js";
import { isLikely } from "../guess/guess.js";
import { isOwnLimit } from "../play/with-stubs.js";
import { changedArguments, plannedArguments, TELLING_PLANS, withInnerOptions } from "./argument-variations.js";
import { type Changes, LEFT_OUT } from "./body.js";
import type { ApiLearner, ArgumentSource, LearntTool } from "./learner.js";
import {
  branchingChanges,
  edgeChanges,
  errorChanges,
  failuresFor,
  fieldsToLeaveOut,
  tellingResponses,
  USUAL_FAILURE,
} from "./response-variations.js";
import { type Served, scoreOf, type Variation } from "./responses.js";

/** Of one kind, for one tool. */
const MOST_STEPS = 24;
/** Of the responses in one scenario, so that the file stays fit to review. */
const MOST_CHARACTERS = 100_000;
/** Each step is replayed in every run, so one that waits is kept only for a tool that has no other. */
const SLOW_MS = 1500;
const COST_OF_A_SLOW_CALL = 20;

/** What a trial is there to show. It names the trial's scenario. */
export type Purpose =
  | "with made-up responses"
  | "with other arguments"
  | "with other responses"
  | "when the API fails"
  | "with invalid arguments";

export interface VariedTrial {
  trial: Served;
  shows: Purpose;
  /** Otherwise it is worth a step only if it catches a mutant. */
  isKept: boolean;
}

/** What all tools of a server have shown. */
export interface Shown {
  features: Set<Feature>;
  /** The failures after which the server waits and tries again. */
  slowFailures: Set<string>;
}

/** Tries one tool with other arguments and other responses, and keeps the trials that show something new. */
export class ToolVariations {
  private readonly trials = new Map<string, VariedTrial>();
  /** The call in which the server read most. Responses are varied for that one. */
  private fullest: { source: ArgumentSource; trial: Served };
  private readonly callsBefore: number;

  /** Beyond `mostCalls`, only what would be kept in any case is tried. */
  constructor(
    private readonly tool: LearntTool,
    private readonly learner: ApiLearner,
    private readonly shown: Shown,
    private readonly mostCalls: number,
  ) {
    this.fullest = { source: tool.source, trial: tool.best };
    this.callsBefore = tool.calls;
    this.trials.set(contentOf(tool.best), { trial: tool.best, shows: "with made-up responses", isKept: true });
    for (const feature of featuresOf(tool.best)) shown.features.add(feature);
  }

  /** Also after `run` has failed. */
  get found(): VariedTrial[] {
    return [...this.trials.values()];
  }

  /** Each stage may use the calls up to its share, so that none is crowded out by those before it. */
  async run(): Promise<void> {
    const { tool, learner } = this;
    // One slow call may be a busy machine.
    const isSlow = tool.best.ms > SLOW_MS && (await tool.send(tool.source)).ms > SLOW_MS;
    if (tool.caching === "for the launch" || isSlow) return;
    const telling: Served[] = [];
    for (const plan of TELLING_PLANS) telling.push(...(await this.tryArguments({ plan }, true)));
    const [least = tool.best, most = least] = telling;
    const others = [...plannedArguments(tool.tool), ...withInnerOptions(least.call.args, most.call.args)];
    for (const source of this.until(0.4, others)) await this.tryArguments(source);

    const ordinary = (await this.attempt({})) ?? this.fullest.trial;
    for (const variation of tellingResponses(ordinary)) {
      const trial = await this.attempt(variation);
      const isOther = trial && scoreOf(trial) > 0 && trial.answer?.text !== ordinary.answer?.text;
      this.note(trial, "with made-up responses", isOther);
    }
    const { code } = learner;
    await this.tryResponses(0.5, code ? branchingChanges(ordinary, code) : []);
    await this.leaveFieldsOut(0.65, ordinary);
    await this.tryFailures(0.75, ordinary);
    if (!code) return;

    const hints = code.hints(this.found.flatMap(({ trial }) => [...(trial.ran?.keys() ?? [])]));
    await this.tryInvalidCalls(0.8, least);
    for (const source of this.until(0.9, changedArguments([least.call.args, most.call.args], hints)))
      this.note(await tool.send(source), "with other arguments");
    await this.tryResponses(1, edgeChanges(ordinary, code));
  }

  /** The trial, if the tool did its work. */
  private async tryArguments(source: ArgumentSource, isTelling = false): Promise<Served[]> {
    const { tool, learner, fullest } = this;
    if (learner.stop?.aborted || !tool.callFrom(source)) return [];
    const trial = await tool.repaired(source);
    if (tool.ownRequests(trial).length === 0 && scoreOf(trial) === 0 && !trial.ran) return [];
    const isNewKind = !learner.code && !this.found.some((one) => one.isKept && routesOf(one.trial) === routesOf(trial));
    const shows = isTelling ? "with made-up responses" : "with other arguments";
    this.note(trial, shows, scoreOf(trial) > 0 && (isTelling || isNewKind));
    if (scoreOf(trial) >= scoreOf(fullest.trial) && trial.read.length > fullest.trial.read.length)
      this.fullest = { source, trial };
    return scoreOf(trial) > 0 ? [trial] : [];
  }

  private async tryResponses(share: number, all: Changes[]): Promise<void> {
    for (const changes of this.until(share, all)) this.note(await this.attempt({ changes }), "with other responses");
  }

  /** All that the server can do without, at once, and each by itself. */
  private async leaveFieldsOut(share: number, ordinary: Served): Promise<void> {
    const fields = fieldsToLeaveOut(ordinary);
    const needless = new Set(fields.filter((field) => field.all().length === 1));
    const trials: Served[] = [];
    for (const field of this.until(share, fields)) {
      const trial = await this.attempt({ changes: new Map([[field, LEFT_OUT]]) });
      if (trial && (scoreOf(trial) > 0 || !trial.reads.some(({ use }) => use === "rejected"))) trials.push(trial);
      if (!trial || scoreOf(trial) !== scoreOf(ordinary)) needless.delete(field);
    }
    const changes = new Map([...needless].map((field) => [field, LEFT_OUT]));
    const bare = needless.size > 0 ? await this.attempt({ changes }) : undefined;
    const isTidy = bare && scoreOf(bare) > 0 && !/\b(undefined|NaN)\b/.test(bare.answer?.text ?? "");
    this.note(bare, "with other responses", isTidy && !this.learner.code);
    for (const trial of trials) this.note(trial, "with other responses");
  }

  private async tryFailures(share: number, ordinary: Served): Promise<void> {
    const { tool, learner, shown } = this;
    const requests = tool.ownRequests(ordinary);
    for (const pattern of new Set(requests.map(({ request }) => patternOf(request)))) {
      let usualScore: number | undefined;
      for (const failure of failuresFor(learner.code)) {
        const [name, isUsual] = [JSON.stringify(failure), failure.status === USUAL_FAILURE];
        if (shown.slowFailures.has(name) || learner.stop?.aborted || (!isUsual && this.isSpent(share))) continue;
        const variation = { failure: { ...failure, pattern }, usualRequests: requests.length };
        const first = await tool.send(this.fullest.source, variation);
        if (waitsAndRetries(first)) shown.slowFailures.add(name);
        usualScore ??= scoreOf(first);
        // Code that all tools share may let a status through, which each then treats in its own way.
        const isTelling = isUsual || (Number(failure.status) > 400 && scoreOf(first) > usualScore);
        if (waitsAndRetries(first) || !(isTelling || this.isNew(first))) {
          this.note(first, "when the API fails");
          continue;
        }
        const trial = await this.attempt(variation);
        // The body of an error is mostly read by code that all tools share.
        const others = trial && learner.code && this.isNew(trial) ? errorChanges(trial, learner.code) : [];
        this.note(trial, "when the API fails", isTelling);
        for (const changes of this.until(share, others))
          this.note(await this.attempt({ ...variation, changes }), "when the API fails");
      }
    }
  }

  /** Many servers check their arguments in their own code. A call that one lets through is the API's to judge. */
  private async tryInvalidCalls(share: number, { call }: Served): Promise<void> {
    const { tool, learner } = this;
    for (const flawed of this.until(share, await invalidCalls(call, tool.tool, learner.context.settings.seed))) {
      const trial = await tool.send({ args: flawed.call.args });
      // The SDK has refused it, and so it will the others.
      if (trial.ran?.size === 0) return;
      if (scoreOf(trial) === 0 && tool.ownRequests(trial).length === 0) this.note(trial, "with invalid arguments");
    }
  }

  private async attempt(variation: Variation): Promise<Served | undefined> {
    return this.learner.stop?.aborted ? undefined : this.tool.watched(this.fullest.source, variation);
  }

  private isSpent(share: number): boolean {
    const { tool, learner, callsBefore, mostCalls } = this;
    const spent = (tool.calls - callsBefore) * (learner.caller.isSlow ? COST_OF_A_SLOW_CALL : 1);
    return learner.stop?.aborted === true || learner.caller.isPaced || spent >= share * mostCalls;
  }

  private *until<Item>(share: number, items: Iterable<Item>): Iterable<Item> {
    for (const item of items) {
      if (this.isSpent(share)) return;
      yield item;
    }
  }

  private isNew(trial: Served): boolean {
    return featuresOf(trial).some((feature) => !this.shown.features.has(feature));
  }

  /** A trial that `isTelling` is kept even if it runs no new code. */
  private note(trial: Served | undefined, shows: Purpose, isTelling = false): void {
    if (!trial || !canRepeat(trial) || this.trials.has(contentOf(trial))) return;
    const kept = this.found.filter((one) => one.isKept && one.shows === shows).map((one) => one.trial);
    const hasRoom =
      kept.length < MOST_STEPS && sum([...kept, trial].map((one) => contentOf(one).length)) <= MOST_CHARACTERS;
    if (!hasRoom) return;
    const isKept = isTelling || this.isNew(trial);
    this.trials.set(contentOf(trial), { trial, shows, isKept });
    if (isKept) for (const feature of featuresOf(trial)) this.shown.features.add(feature);
  }
}

function featuresOf(trial: Served): Feature[] {
  return codeFeatures(trial.ran ?? new Map(), scoreOf(trial) > 0);
}

function canRepeat(trial: Served): boolean {
  const { answer, exchanges } = trial;
  // A server that trips over a response which its API never gives has shown nothing worth keeping.
  const hasTripped = scoreOf(trial) === 0 && isLikely(guessCause(answer?.text ?? ""), "bug", "output");
  // Whether a limit strikes between two requests of one call is a matter of timing.
  const isChance = isOwnLimit(answer) && !exchanges.some(({ response }) => isFailure(response));
  return answer !== undefined && !hasTripped && !isChance && !waitsAndRetries(trial);
}

/** Time alone would say more of the machine's load than of the server. */
function waitsAndRetries({ ms, exchanges }: Served): boolean {
  return ms > SLOW_MS && new Set(exchanges.map(({ request }) => patternOf(request))).size < exchanges.length;
}

function contentOf({ call, exchanges }: Served): string {
  return JSON.stringify([call.args, exchanges.map(({ response }) => response)]);
}

/** Where lines cannot be measured, the routes that a call asks stand for the code that it ran. */
function routesOf({ exchanges }: Served): string {
  return exchanges.map(({ request }) => patternOf(request)).join();
}
