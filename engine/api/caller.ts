import { type Answer, answerOf } from "../../contracts/core/answer.js";
import {
  type ApiRequest,
  type ApiResponse,
  type BodyRead,
  patternOf,
  type ReadWatcher,
  type Responder,
} from "../../contracts/core/api.js";
import type { BlockCounts, ServerCode } from "../../contracts/core/code.js";
import type { Context } from "../../contracts/core/context.js";
import { mapStrings } from "../../contracts/core/json.js";
import { caught, ServerFault, Skip } from "../../contracts/core/outcome.js";
import type { RequestStep } from "../../contracts/core/scenario.js";
import type { Reply, Session, SessionOptions, ToolCall } from "../../contracts/core/session.js";
import { eventually, pause } from "../../contracts/core/time.js";
import { callStep, type Operation } from "../explore/operations.js";
import { written } from "../play/marks.js";
import { Player } from "../play/player.js";
import { isOwnLimit, LIMIT_WAIT_MS } from "../play/with-stubs.js";

/** More than this in one call is a loop, such as paging that has no end. */
const MOST_REQUESTS = 24;
const LATE_REQUEST_MS = 80;
const PATIENCE_MS = 8000;
const SLOW = { ms: 80, count: 30, of: 40 };

export type ApiContext = Pick<Context, "settings" | "server" | "session" | "binding" | "ports">;

export interface ApiExchange {
  request: ApiRequest;
  /** Absent if a route or a mock gave it, or nothing did. */
  response?: ApiResponse;
  isProvided: boolean;
}

/** One call, with the requests that it made. */
export interface Trial {
  call: ToolCall;
  exchanges: ApiExchange[];
  /** Absent if the server crashed or hung. */
  answer?: Answer;
  reply?: Reply;
  fault?: ServerFault;
  ms: number;
  reads: BodyRead[];
  ran?: BlockCounts;
}

type TrialResponder = (request: ApiRequest, isProvided: boolean, reads?: ReadWatcher) => ReturnType<Responder>;

export interface CallerOptions {
  session: SessionOptions;
  /** For what each call runs. */
  code?: ServerCode;
  /** For resources and prompts, which are called as tools are. */
  operations?: Operation[];
  /** By default a few seconds. */
  timeoutMs?: number;
  onLaunch?(session: Session): void;
}

/** Makes one call at a time, so that each request belongs to one, and launches again after a crash or a hang. */
export class ApiCaller {
  /** By route, the requests that came while no call ran. */
  readonly unprompted = new Map<string, ApiRequest>();
  /** The server limits its own rate, so that each call takes a second. */
  isPaced = false;
  private launch?: Promise<Session>;
  private readonly latestMs: number[] = [];

  constructor(
    private readonly context: ApiContext,
    private readonly options: CallerOptions,
  ) {}

  /** It is paced, or most of the latest calls were slow, as when the server queues its requests to stay under a limit. */
  get isSlow(): boolean {
    return this.isPaced || this.latestMs.filter((ms) => ms > SLOW.ms).length > SLOW.count;
  }

  session(): Promise<Session> {
    this.launch ??= this.open();
    return this.launch;
  }

  /** When one of several requests fails, the reply can overtake the others, so we wait a little for `expected` of them. */
  async send(call: ToolCall, respond: TrialResponder, expected = 0): Promise<Trial> {
    const isHeldBack = ({ exchanges, answer }: Trial): boolean => exchanges.length === 0 && isOwnLimit(answer);
    const first = await this.sendOnce(call, respond, expected);
    if (!isHeldBack(first)) return first;
    await pause(LIMIT_WAIT_MS);
    const second = await this.sendOnce(call, respond, expected);
    this.isPaced ||= !isHeldBack(second);
    if (!isHeldBack(second)) return second;
    // It counts by the minute or the hour.
    await this.close();
    return this.sendOnce(call, respond, expected);
  }

  private async sendOnce(call: ToolCall, respond: TrialResponder, expected: number): Promise<Trial> {
    const { settings, server } = this.context;
    const session = await this.session();
    const api = session.child?.launch.api;
    const exchanges: ApiExchange[] = [];
    api?.answerWith(async (request, isProvided) => {
      if (exchanges.length >= MOST_REQUESTS) return { drop: true };
      const exchange: ApiExchange = { request, isProvided };
      exchanges.push(exchange);
      exchange.response = await respond(request, isProvided, api.reads);
      return exchange.response;
    });
    const timeoutMs = this.options.timeoutMs ?? Math.min(settings.timeoutMs, PATIENCE_MS + 3 * server.bootMs);
    const options = { timeoutMs, mayWait: true };
    const started = performance.now();
    const asking = this.operationOf(call)
      ? this.playerOn(session).send(this.stepFor(call), options)
      : session.call(call.tool, call.args, options);
    const reply = await asking.catch(caught(ServerFault));
    const trial = { call, exchanges, ms: performance.now() - started, reads: api?.reads?.reported() ?? [] };
    if (this.latestMs.push(trial.ms) > SLOW.of) this.latestMs.shift();
    await eventually(LATE_REQUEST_MS, () => exchanges.length >= expected);
    this.listen(session);
    if (!(reply instanceof ServerFault))
      return { ...trial, reply, answer: answerOf(reply), ran: await this.options.code?.ran(session) };
    // A call that has timed out may go on sending.
    await this.close();
    return { ...trial, fault: reply };
  }

  /** The call as a scenario spells it. */
  stepFor(call: ToolCall): RequestStep {
    const args = mapStrings(call.args, written);
    return this.operationOf(call)?.stepFor(args) ?? callStep(call.tool, args);
  }

  private playerOn(session: Session): Player {
    const placeholders = new Map(Object.entries(session.child?.launch.placeholders ?? {}));
    return new Player(session, this.context.server.catalog, placeholders);
  }

  private operationOf({ tool }: ToolCall): Operation | undefined {
    return this.options.operations?.find((one) => one.tool.name === tool && one.subject !== tool);
  }

  /** The next call gets a new launch. */
  async close(): Promise<void> {
    const { launch } = this;
    this.launch = undefined;
    (await launch?.catch(() => undefined))?.release();
  }

  private async open(): Promise<Session> {
    const launching = this.options.code?.measured(this.context) ?? this.context;
    // Replies that come of made-up responses are not for the other checks to judge.
    const session = await launching.session({ ...this.options.session, fresh: true, recorded: false });
    session.retire();
    if (!session.child?.launch.api) throw new Skip("needs the stand-in for remote APIs");
    this.listen(session);
    this.options.onLaunch?.(session);
    await session.firstCatalog();
    return session;
  }

  private listen(session: Session): void {
    session.child?.launch.api?.answerWith((request) => {
      if (this.unprompted.size < MOST_REQUESTS) this.unprompted.set(patternOf(request), request);
      return undefined;
    });
  }
}
