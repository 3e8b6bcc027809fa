import { type ApiRequest, hostOf, optionalStub, patternOf, type Stub, WATCH_READS } from "../../contracts/core/api.js";
import type { ServerCode } from "../../contracts/core/code.js";
import type { JsonObject } from "../../contracts/core/json.js";
import { caught, ServerFault, Skip } from "../../contracts/core/outcome.js";
import type { Named, ToolCall } from "../../contracts/core/session.js";
import { LATE, within } from "../../contracts/core/time.js";
import { withDemandedArguments } from "../explore/demanded-arguments.js";
import type { Operation } from "../explore/operations.js";
import { Values } from "../explore/values.js";
import { isRealAnswer } from "../guess/reply.js";
import { requiredOf } from "../schema/shapes.js";
import { type ArgumentPlan, DistinctArguments } from "./arguments.js";
import { ApiCaller, type ApiContext } from "./caller.js";
import { Repair } from "./repair.js";
import { Responses, type Served, scoreOf, type Variation } from "./responses.js";
import type { Field } from "./shape.js";

const FIRST_PLANS: ArgumentPlan[] = [
  { optional: [], choice: 0 },
  { optional: "all", choice: 0 },
  { optional: [], choice: 0, usesExamples: true },
  { optional: "all", choice: 1 },
];
const MOST_DRAWN_CALLS = 6;
const MOST_ATTEMPTS = 3;
const MOST_REPAIRS = 4;
const MOST_DEMANDS = 3;
/** For a server that caches its responses. */
const MOST_RELAUNCHES = 24;
const SHORTEST_HOLD_MS = 300;

/** Arguments, or how to make them. */
export type ArgumentSource = { plan: ArgumentPlan } | { args: JsonObject };

/** Learns what each tool's API must answer for the tool to do its work. */
export class ApiLearner {
  readonly caller: ApiCaller;
  /** By route, the requests that a call may or may not make: telemetry, and those whose response is cached. */
  readonly optional = new Map<string, Stub>();
  readonly errorShapes = new Map<string, Field>();
  /** The routes that a call is known to wait for. */
  readonly awaited = new Set<string>();
  /** Those of them whose response matters to an answer. */
  readonly needed = new Set<string>();
  readonly distinct: DistinctArguments;
  relaunches = 0;

  private constructor(
    readonly context: ApiContext,
    readonly code?: ServerCode,
    readonly stop?: AbortSignal,
    operations: Operation[] = [],
  ) {
    this.distinct = new DistinctArguments(context.settings.seed);
    this.caller = new ApiCaller(context, { session: { env: { [WATCH_READS]: "1" } }, code, operations });
  }

  /** `code` gives the literals that the server compares fields with, and what each call runs. */
  static async with<Result>(
    context: ApiContext,
    { code, stop, operations }: { code?: ServerCode; stop?: AbortSignal; operations?: Operation[] },
    use: (learner: ApiLearner) => Promise<Result>,
  ): Promise<Result> {
    const learner = new ApiLearner(context, code, stop, operations);
    try {
      return await use(learner);
    } finally {
      await learner.caller.close();
    }
  }

  /** Undefined if no call of the tool makes a request of its own. */
  async learn(tool: Named): Promise<LearntTool | undefined> {
    for (let attempt = 1; ; attempt++) {
      const optional = this.optional.size;
      const learnt = await new LearntTool(tool, this).learn().catch(caught(Skip, ServerFault));
      if (learnt instanceof Error) return undefined;
      // Requests that come and go have disturbed the learning, so it starts again now that they are known.
      if (!learnt || this.optional.size === optional || attempt === MOST_ATTEMPTS) return learnt;
    }
  }

  /** Also one that came while no call ran, unless some call is known to wait for it. */
  isOptional(request: ApiRequest): boolean {
    const pattern = patternOf(request);
    return this.optional.has(pattern) || (this.caller.unprompted.has(pattern) && !this.awaited.has(pattern));
  }

  optionalStubs(): Stub[] {
    const unprompted = [...this.caller.unprompted].filter(([, request]) => this.isOptional(request));
    const stubs = new Map([
      ...unprompted.map(([pattern, request]) => [pattern, optionalStub(request)] as const),
      ...this.optional,
    ]);
    return [...stubs].sort(([one], [other]) => (one < other ? -1 : 1)).map(([, stub]) => stub);
  }
}

/** One tool, and the responses with which it works. */
export class LearntTool {
  readonly responses: Responses;
  /** Its best call so far, which `learn` sets. */
  best!: Served;
  source!: ArgumentSource;
  /** How a call gets past the server's cache, if it has one. */
  caching?: "by arguments" | "for the launch";
  /** Its answer comes of a response that no route or mock gives. */
  needsMadeUpResponses = false;
  /** The first request of each route in any of its calls. */
  private readonly asked = new Map<string, ApiRequest>();
  private readonly callsWithRequests = new Set<string>();
  calls = 0;
  /** Required arguments whose plain made-up values the tool does not take. */
  private accepted: JsonObject = {};
  private readonly repairs = new WeakMap<ArgumentSource, Repair>();

  /** `tool` gains the arguments that its refusals demand. */
  constructor(
    public tool: Named,
    private readonly learner: ApiLearner,
  ) {
    this.responses = new Responses(learner.caller, learner.optional, learner.errorShapes);
  }

  async learn(): Promise<this | undefined> {
    let repairs = 0;
    for (const source of this.firstSources()) {
      if (this.learner.stop?.aborted || repairs >= MOST_REPAIRS) break;
      if (!this.callFrom(source)) continue;
      const trial = await this.repaired(source);
      if (trial.exchanges.every(({ request }) => this.learner.optional.has(patternOf(request)))) {
        // With all its arguments too, it works without the API.
        if (trial.fault || (scoreOf(trial) > 0 && !("plan" in source && source.plan.optional.length === 0))) break;
        continue;
      }
      repairs++;
      if (!this.best || scoreOf(trial) > scoreOf(this.best)) [this.best, this.source] = [trial, source];
      if (scoreOf(trial) > 0 || trial.fault) break;
    }
    if (!this.best) return undefined;
    if (scoreOf(this.best) > 0 && ("args" in this.source || this.source.plan.usesExamples)) {
      const required = requiredOf(Object(this.tool.inputSchema));
      this.accepted = Object.fromEntries(Object.entries(this.best.call.args).filter(([key]) => required.includes(key)));
    }
    await this.findCachedRoutes();
    await this.findTelemetry();
    const own = this.ownRequests(this.best);
    this.needsMadeUpResponses = own.some(
      ({ request, isProvided }) => !isProvided && this.learner.needed.has(patternOf(request)),
    );
    return own.length > 0 ? this : undefined;
  }

  /** Undefined if it does not work so. */
  async withAllArguments(): Promise<Served | undefined> {
    const source = { plan: { optional: "all", choice: 0 } } as const;
    const trial = this.callFrom(source) && (await this.repaired(source));
    return trial && scoreOf(trial) > 0 && this.ownRequests(trial).length > 0 ? trial : undefined;
  }

  /** The best trial that other responses, and arguments that the server demands, can give. */
  async repaired(source: ArgumentSource, demands = 0): Promise<Served> {
    const trial = await this.repairFor(source).run();
    const isRefusedAtOnce = scoreOf(trial) === 0 && this.ownRequests(trial).length === 0;
    const mayAmend = isRefusedAtOnce && "plan" in source && demands < MOST_DEMANDS;
    const amended = mayAmend && withDemandedArguments(this.tool, trial.call.args, trial.answer?.text ?? "");
    if (!amended || !this.learner.distinct.make(amended, source.plan)) return trial;
    this.tool = amended;
    return this.repaired(source, demands + 1);
  }

  /** A call that is repeated while the server reads something new in its responses. */
  watched(source: ArgumentSource, variation: Variation): Promise<Served> {
    const repair = this.repairs.get(source) ?? this.repairFor(source);
    this.repairs.set(source, repair);
    return repair.watch(variation);
  }

  private repairFor(source: ArgumentSource): Repair {
    const { code, stop } = this.learner;
    const send = (variation: Variation, isProbe: boolean): Promise<Served> => this.send(source, variation, isProbe);
    return new Repair(this.responses, send, code, () => stop?.aborted === true);
  }

  /** Those that are not optional. */
  ownRequests({ exchanges }: Served): Served["exchanges"] {
    return exchanges.filter(({ request }) => !this.learner.isOptional(request));
  }

  callFrom(source: ArgumentSource): ToolCall | undefined {
    const firstNumber = this.caching === "by arguments" ? this.calls : 1;
    if ("args" in source) return { tool: this.tool.name, args: source.args };
    const given = { ...this.accepted, ...source.plan.given };
    const args = this.learner.distinct.make(this.tool, { ...source.plan, given }, firstNumber);
    return args && { tool: this.tool.name, args };
  }

  async send(source: ArgumentSource, variation: Variation = {}, isProbe = false): Promise<Served> {
    const { learner } = this;
    if (this.caching === "for the launch") {
      if (++learner.relaunches > MOST_RELAUNCHES) throw new Skip("the server caches too many of its responses");
      await learner.caller.close();
    }
    this.calls++;
    const trial = await this.responses.send(this.callFrom(source) as ToolCall, variation, isProbe);
    for (const { request } of trial.exchanges)
      if (!this.asked.has(patternOf(request))) this.asked.set(patternOf(request), request);
    const key = JSON.stringify(trial.call.args);
    // A request whose response was read is no telemetry.
    if (trial.read.length > 0 || scoreOf(trial) === 2) this.callsWithRequests.add(key);
    const isCached = trial.shapes.length === 0 && !variation.failure && this.callsWithRequests.has(key);
    if (!isCached || this.caching === "for the launch") return trial;
    this.caching = this.caching ? "for the launch" : "by arguments";
    return this.send(source, variation, isProbe);
  }

  private *firstSources(): Iterable<ArgumentSource> {
    const { settings } = this.learner.context;
    for (const args of settings.samples[this.tool.name] ?? []) yield { args };
    for (const plan of FIRST_PLANS) yield { plan };
    // Its code or its description may ask for more than its schema says.
    const values = new Values({ seed: settings.seed, folders: [] });
    for (let drawn = 0; drawn < MOST_DRAWN_CALLS; drawn++) {
      const args = values.argumentsFor(this.tool, { fedBack: true });
      if (args) yield { args };
    }
  }

  /** A route that earlier calls asked and the best did not may be one whose response is kept, such as a token. */
  private async findCachedRoutes(): Promise<void> {
    const { caller, optional } = this.learner;
    const isIn = ({ exchanges }: Served, pattern: string): boolean =>
      exchanges.some(({ request }) => patternOf(request) === pattern);
    const gone = [...this.asked.keys()].filter((pattern) => !isIn(this.best, pattern) && !optional.has(pattern));
    if (gone.length === 0 || this.caching === "for the launch" || ++this.learner.relaunches > MOST_RELAUNCHES) return;
    await caller.close();
    const [first, second] = [await this.send(this.source), await this.send(this.source)];
    for (const { request, response } of first.exchanges) {
      const pattern = patternOf(request);
      if (!isIn(second, pattern) && !optional.has(pattern)) optional.set(pattern, optionalStub(request, response));
    }
    if (scoreOf(second) >= scoreOf(this.best)) this.best = second;
  }

  /** A request is no part of the answer if the call does not wait for it, or if it is an aside to another host. */
  private async findTelemetry(): Promise<void> {
    const { awaited, needed, optional } = this.learner;
    const { best } = this;
    const unknown = best.exchanges.filter(({ request }) => !optional.has(patternOf(request)));
    const requests = new Map(unknown.map(({ request }) => [patternOf(request), request]));
    const shown = JSON.stringify(best.answer?.result ?? "");
    const shownShapes = new Set(
      [...best.values].flatMap(([value, field]) => (shown.includes(value) ? field.lineage.slice(-1) : [])),
    );
    const needless: [string, ApiRequest][] = [];
    for (const [pattern, request] of requests) {
      const isShown = shownShapes.has(this.responses.routes.get(pattern)?.shape as Field);
      const isNeeded = needed.has(pattern) || isShown || best.fault || this.caching === "for the launch";
      if (isNeeded || (scoreOf(best) > 0 && (await this.changesTheAnswer(pattern)))) {
        needed.add(pattern);
        awaited.add(pattern);
      } else needless.push([pattern, request]);
    }
    const hosts = [...requests].flatMap(([pattern, request]) => (needed.has(pattern) ? hostOf(request) : []));
    for (const [pattern, request] of needless) {
      const isAside = scoreOf(best) > 0 && hosts.length > 0 && !hosts.includes(hostOf(request));
      if (awaited.has(pattern)) continue;
      if (isAside || !(await this.isAwaited(pattern)))
        optional.set(pattern, optionalStub(request, { status: 200, body: {} }));
      else awaited.add(pattern);
    }
  }

  private async changesTheAnswer(pattern: string): Promise<boolean> {
    // Clients seldom retry this status.
    const { answer, call } = await this.send(this.source, {
      failure: { pattern, status: 400, body: { message: "no" } },
    });
    return !answer || !isRealAnswer(answer, call);
  }

  /** Keeps the route's response back, and sees whether the reply comes all the same. */
  private async isAwaited(pattern: string): Promise<boolean> {
    const call = this.callFrom(this.source) as ToolCall;
    let wasReleased = false;
    const replied: Promise<unknown> = this.learner.caller.send(call, async (request, isProvided) => {
      if (patternOf(request) === pattern)
        wasReleased ||= (await within(Math.max(SHORTEST_HOLD_MS, 4 * this.best.ms), replied)) === LATE;
      return isProvided ? undefined : this.responses.ordinary(request, call);
    });
    await replied;
    return wasReleased;
  }
}
