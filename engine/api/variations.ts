import { isFailure, patternOf } from "../../contracts/core/api.js";
import type { BlockId, ServerCode } from "../../contracts/core/code.js";
import { at, isObject } from "../../contracts/core/json.js";
import { sum } from "../../contracts/core/lists.js";
import { guessFieldRole } from "../guess/api.js";
import { guessCause } from "../guess/cause.js";
import { isLikely } from "../guess/guess.js";
import { isOwnLimit } from "../play/with-stubs.js";
import { propertiesOf, requiredOf, shapesOf } from "../schema/shapes.js";
import type { ArgumentPlan } from "./arguments.js";
import { LEFT_OUT, PUT_IN } from "./body.js";
import { literalsFor } from "./edits.js";
import type { ApiLearner, ArgumentSource, LearntTool } from "./learner.js";
import { type Served, scoreOf, type Variation } from "./responses.js";
import type { Field } from "./shape.js";

const MOST_CHOICES = 8;
const MOST_FIELDS = 40;
const MOST_LITERALS = 8;
const MOST_STEPS = 24;
/** Of the responses in one scenario, so that the file stays fit to review. */
const MOST_CHARACTERS = 100_000;
/** Each step is replayed in every run, so one that waits is kept only for a tool that has no other. */
const SLOW_MS = 1500;
const STATUS_NAMES = ["status", "statusCode", "status_code", "code"];
const USUAL_FAILURE = 404;

/** Tries a tool with other arguments and other responses, and keeps the trials that show something new. */
export class Variations {
  /** What the kept trials of all tools have run. */
  private readonly covered = new Set<BlockId>();
  /** The failures after which the server waits and tries again. */
  private readonly slowFailures = new Set<string>();

  constructor(private readonly learner: ApiLearner) {}

  async of(tool: LearntTool): Promise<{ working: Served[]; failing: Served[] }> {
    const working = [tool.best];
    const failing: Served[] = [];
    this.cover(tool.best);
    if (tool.caching === "for the launch" || (await this.isSlow(tool))) return { working, failing };
    // Where each call takes a second, only what would be kept in any case is tried.
    const isPaced = (): boolean => tool.responses.isPaced;
    const keep = (trial: Served, isWanted: boolean): void => {
      const list =
        scoreOf(trial) > 0 && !trial.exchanges.some(({ response }) => isFailure(response)) ? working : failing;
      const isTwin = list.some((kept) => contentOf(kept) === contentOf(trial));
      // A server that trips over a response which its API never gives has shown nothing worth keeping.
      const hasTripped = scoreOf(trial) === 0 && isLikely(guessCause(trial.answer?.text ?? ""), "bug", "output");
      // Whether a limit strikes between two requests of one call is a matter of timing.
      const isChance = isOwnLimit(trial.answer) && !trial.exchanges.some(({ response }) => isFailure(response));
      if (!trial.answer || isChance || isTwin || hasTripped || waitsAndRetries(trial) || list.length >= MOST_STEPS)
        return;
      const isAffordable = sum([...list, trial].map((one) => contentOf(one).length)) <= MOST_CHARACTERS;
      if (isAffordable && (this.cover(trial) || isWanted)) list.push(trial);
    };

    let fullest = { source: tool.source, trial: tool.best };
    for (const { source, isWanted } of this.argumentSources(tool)) {
      if (this.isOver() || (isPaced() && !isWanted) || !tool.callFrom(source)) continue;
      const trial = await tool.repairFor(source).run();
      if (tool.ownRequests(trial).length === 0 && scoreOf(trial) === 0 && !trial.ran) continue;
      const isNewKind = !this.learner.code && !working.some((kept) => outlineOf(kept) === outlineOf(trial));
      keep(trial, scoreOf(trial) > 0 && (isWanted || isNewKind));
      if (scoreOf(trial) >= scoreOf(fullest.trial) && trial.read.length > fullest.trial.read.length)
        fullest = { source, trial };
    }

    const repair = tool.repairFor(fullest.source);
    const attempt = async (variation: Variation): Promise<Served | undefined> =>
      this.isOver() ? undefined : repair.watch(variation);
    const ordinary = (await attempt({})) ?? fullest.trial;
    const fields = [...new Set(ordinary.shapes)].flatMap((shape) => shape.all()).filter(({ parent }) => parent);
    for (const { variation, isWanted } of this.responseVariations(ordinary, fields)) {
      const trial = isPaced() && !isWanted ? undefined : await attempt(variation);
      if (trial) keep(trial, isWanted && scoreOf(trial) > 0 && trial.answer?.text !== ordinary.answer?.text);
    }
    for (const { trial, isWanted } of await this.withFieldsLeftOut(ordinary, fields, attempt, isPaced()))
      keep(trial, isWanted);

    for (const pattern of new Set(tool.ownRequests(ordinary).map(({ request }) => patternOf(request)))) {
      let usualScore: number | undefined;
      for (const failure of this.failures().slice(0, isPaced() ? 1 : undefined)) {
        const name = JSON.stringify(failure);
        if (this.slowFailures.has(name) || this.isOver()) continue;
        const variation = { failure: { ...failure, pattern }, usualRequests: tool.ownRequests(ordinary).length };
        const first = await tool.send(fullest.source, variation);
        if (waitsAndRetries(first)) this.slowFailures.add(name);
        usualScore ??= scoreOf(first);
        // Code that all tools share may let a status through, which each then treats in its own way.
        const isWanted =
          failure.status === USUAL_FAILURE || (Number(failure.status) > 400 && scoreOf(first) > usualScore);
        if (waitsAndRetries(first) || !(isWanted || this.runsNewCode(first))) continue;
        const trial = await repair.watch(variation);
        keep(trial, isWanted);
        for (const other of isPaced() ? [] : this.errorVariations(trial)) {
          const varied = await attempt({ ...variation, ...other });
          if (varied) keep(varied, false);
        }
      }
    }
    return { working, failing };
  }

  private isOver(): boolean {
    return this.learner.stop?.aborted === true;
  }

  /** One slow call may be a busy machine. */
  private async isSlow(tool: LearntTool): Promise<boolean> {
    return tool.best.ms > SLOW_MS && (await tool.send(tool.source)).ms > SLOW_MS;
  }

  private runsNewCode({ ran }: Served): boolean {
    return [...(ran?.keys() ?? [])].some((block) => !this.covered.has(block));
  }

  /** Whether it ran anything new. */
  private cover(trial: Served): boolean {
    const isNew = this.runsNewCode(trial);
    for (const block of trial.ran?.keys() ?? []) this.covered.add(block);
    return isNew;
  }

  /** Those that are wanted are kept even if they run no new code, since they show where each argument goes. */
  private *argumentSources({ tool }: LearntTool): Iterable<{ source: ArgumentSource; isWanted: boolean }> {
    const root = isObject(tool.inputSchema) ? tool.inputSchema : {};
    const [shape = {}] = shapesOf(root, root);
    const names = Object.keys(propertiesOf(shape));
    const optional = names.filter((name) => !requiredOf(shape).includes(name)).slice(0, MOST_FIELDS);
    const planned = (plan: ArgumentPlan, isWanted = false): { source: ArgumentSource; isWanted: boolean } => ({
      source: { plan },
      isWanted,
    });
    yield planned({ optional: [], choice: 0 }, true);
    yield planned({ optional: "all", choice: 0 }, true);
    yield planned({ optional: "all", choice: 1, isAwkward: true }, true);
    const choices = Math.max(2, ...names.map((name) => choicesIn(at(shape, "properties", name), root)));
    for (let choice = 1; choice < Math.min(choices, MOST_CHOICES); choice++) yield planned({ optional: "all", choice });
    for (let choice = 1; choice < Math.min(choices, MOST_CHOICES); choice++) yield planned({ optional: [], choice });
    for (const name of optional) for (const choice of [0, 1]) yield planned({ optional: [name], choice });
    for (const name of names)
      for (const value of literalsFor(name, this.learner.code).slice(0, MOST_LITERALS))
        yield planned({ optional: [], choice: 0, given: { [name]: value } });
  }

  private *responseVariations(
    ordinary: Served,
    fields: Field[],
  ): Iterable<{ variation: Variation; isWanted: boolean }> {
    const roots = [...new Set(ordinary.shapes)];
    const ofType = (type: string): Field[] =>
      [...roots, ...fields].filter((field) => field.kind.type === type && !field.isAbsent);
    const all = (some: Field[], value: unknown): Map<Field, unknown> => new Map(some.map((field) => [field, value]));
    const withRole = (role: string): Field[] =>
      fields.filter((field) => field.isAbsent && guessFieldRole(field.key).value === role);
    const [lists, flags] = [
      ofType("array"),
      ofType("boolean").filter(({ key }) => guessFieldRole(key).value === "data"),
    ];
    if (lists.length > 0) yield { variation: { changes: all(lists, []) }, isWanted: true };
    if (withRole("paging").length > 0)
      yield { variation: { firstChanges: all(withRole("paging"), PUT_IN) }, isWanted: true };
    for (const { request } of ordinary.exchanges.filter((one) => one.request.method === "GET"))
      yield { variation: { linked: patternOf(request) }, isWanted: true };
    if (!this.learner.code) return;
    const others: Map<Field, unknown>[] = [
      ...(flags.length > 0 ? [all(flags, false), all(flags, true)] : []),
      ...lists.slice(0, MOST_FIELDS).map((field) => all([field], [])),
      ...[...withRole("error"), ...fields.filter(({ isAbsent }) => isAbsent)].map((field) => all([field], PUT_IN)),
      ...ofType("boolean")
        .filter((field) => !flags.includes(field))
        .map((field) => new Map([...all(withRole("error"), PUT_IN), [field, false]])),
      ...fields
        .filter(({ value, options }) => value !== undefined && options.length === 0)
        .map((field) => new Map([...all(withRole("error"), PUT_IN), [field, PUT_IN]])),
      ...literalChanges(fields, this.learner.code, ordinary),
    ];
    for (const changes of others) yield { variation: { changes }, isWanted: false };
  }

  private *errorVariations(trial: Served): Iterable<Variation> {
    if (!this.learner.code) return;
    const fields = trial.shapes
      .filter(({ isOfError }) => isOfError)
      .flatMap((shape) => shape.all().slice(1, MOST_FIELDS));
    for (const changes of literalChanges(fields, this.learner.code, trial)) yield { changes };
    for (const field of fields) yield { changes: new Map([[field, LEFT_OUT]]) };
  }

  /** All that the server can do without, at once, and then each by itself. */
  private async withFieldsLeftOut(
    ordinary: Served,
    fields: Field[],
    attempt: (variation: Variation) => Promise<Served | undefined>,
    isPaced: boolean,
  ): Promise<{ trial: Served; isWanted: boolean }[]> {
    const read = fields.filter((field) => ordinary.read.includes(field) && !field.isAbsent && !field.isItem);
    const trials: Served[] = [];
    const needless = isPaced ? read.filter((field) => field.all().length === 1) : [];
    for (const field of isPaced ? [] : read.slice(0, MOST_FIELDS)) {
      const trial = await attempt({ changes: new Map([[field, LEFT_OUT]]) });
      if (trial && (scoreOf(trial) > 0 || !trial.reads.some(({ use }) => use === "rejected"))) trials.push(trial);
      if (trial && scoreOf(trial) === scoreOf(ordinary) && field.all().length === 1) needless.push(field);
    }
    const bare =
      needless.length > 0 && (await attempt({ changes: new Map(needless.map((field) => [field, LEFT_OUT])) }));
    const isTidy = bare && scoreOf(bare) > 0 && !/\b(undefined|NaN)\b/.test(bare.answer?.text ?? "");
    return [
      ...(bare ? [{ trial: bare, isWanted: Boolean(isTidy) && !this.learner.code }] : []),
      ...trials.map((trial) => ({ trial, isWanted: false })),
    ];
  }

  private failures(): NonNullable<Omit<Variation["failure"] & object, "pattern">>[] {
    const { code } = this.learner;
    if (!code) return [{ status: USUAL_FAILURE }];
    const tested = code
      .hints()
      .filter(({ name = "", value }) => STATUS_NAMES.includes(name) && typeof value === "number");
    const statuses = tested
      .map(({ value }) => Number(value))
      .filter((status) => Number.isInteger(status) && status > 200 && status < 600);
    const page = { headers: { "content-type": "text/html" }, body: "<html>page-1</html>" };
    return [
      ...[...new Set([USUAL_FAILURE, 401, 500, ...statuses])].map((status) => ({ status })),
      { status: 400, ...page },
      { status: 200, ...page },
      { drop: true },
    ];
  }
}

function literalChanges(fields: Field[], code: ServerCode, { ran }: Served): Map<Field, unknown>[] {
  const leaves = fields.filter((field) => field.all().length === 1);
  return leaves.flatMap((field) =>
    literalsFor(field.key, code, ran)
      .slice(0, MOST_LITERALS)
      .map((value) => new Map([[field, value]])),
  );
}

/** The most values of an enum, or branches of a union, in an argument or just inside it. */
function choicesIn(schema: unknown, root: Record<string, unknown>, depth = 0): number {
  const shapes = shapesOf(schema, root);
  const inner =
    depth > 1 ? [] : shapes.flatMap((shape) => [shape.items ?? [], Object.values(propertiesOf(shape))].flat());
  return Math.max(
    shapes.length,
    ...shapes.map((shape) => (Array.isArray(shape.enum) ? shape.enum.length : 0)),
    ...inner.map((one) => choicesIn(one, root, depth + 1)),
  );
}

/** Time alone would say more of the machine's load than of the server. */
function waitsAndRetries({ ms, exchanges }: Served): boolean {
  return ms > SLOW_MS && new Set(exchanges.map(({ request }) => patternOf(request))).size < exchanges.length;
}

function contentOf({ call, exchanges }: Served): string {
  return JSON.stringify([call.args, exchanges.map(({ response }) => response)]);
}

/** Where lines cannot be measured, the routes that a call asks stand for the code that it ran. */
function outlineOf({ exchanges }: Served): string {
  return exchanges.map(({ request }) => patternOf(request)).join();
}
