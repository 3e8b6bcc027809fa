import pLimit, { type LimitFunction } from "p-limit";
import type { Context } from "../../../contracts/core/context.js";
import { at, parseJson } from "../../../contracts/core/json.js";
import { LIMITS } from "../../../contracts/core/limits.js";
import { groupBy, sum } from "../../../contracts/core/lists.js";
import { ServerFault, Skip } from "../../../contracts/core/outcome.js";
import type { Session, SessionOptions, ToolCall, ToolReply } from "../../../contracts/core/session.js";
import { LATE, seconds, within } from "../../../contracts/core/time.js";
import { firstFew } from "../../../contracts/core/wording.js";
import { isReadOnly } from "../../../engine/explore/tool-access.js";

/** How long the next call waits for a read before it goes out beside it. */
const HEAD_START_MS = 250;
const MOST_IN_FLIGHT = 32;
const MOST_FAULTS = 3;
const NEVER_MS = 2 ** 31 - 1;
/** A tool that takes this long is named in the report, and is not called more than it must be. */
export const SLOW_MS = 5000;

const writeLocks = new WeakMap<object, LimitFunction>();

/** Where launches may share their data, the whole run sends one write at a time. */
export function inTurn<Result>(context: Context, tool: string, send: () => Promise<Result>): Promise<Result> {
  return isReadOnly(tool, context) ? send() : withNoOtherWrites(context, send);
}

export function withNoOtherWrites<Result>({ settings }: Context, work: () => Promise<Result>): Promise<Result> {
  if (settings.sandbox && Object.keys(settings.services).length === 0) return work();
  const lock = writeLocks.get(settings) ?? pLimit(1);
  writeLocks.set(settings, lock);
  return lock(work);
}

export function isTimeout(error: unknown): error is ServerFault {
  return error instanceof ServerFault && error.code === "timeout";
}

export type TimedReply = ToolReply & { ms: number };

interface Spent {
  tool: string;
  ms: number;
}

/** The note that names the tools which held the run up, if any did. */
export function slowToolsNote(spent: Spent[], { settings }: Pick<Context, "settings">): string[] {
  const slow = spent.filter(({ ms }) => ms >= Math.min(SLOW_MS, settings.timeoutMs * 0.9));
  const totals = [...groupBy(slow, ({ tool }) => tool)].map(([tool, calls]) => ({
    tool,
    ms: sum(calls.map(({ ms }) => ms)),
  }));
  const named = totals.sort((first, second) => second.ms - first.ms).map(({ tool, ms }) => `${tool} (${seconds(ms)})`);
  return named.length > 0 ? [`These tools held the run up: ${firstFew(named, 5)}. --deny-tool leaves one out.`] : [];
}

interface Flight {
  /** Another call was in flight at the same time, so a crash may be that one's. */
  hadCompany: boolean;
  landed: Promise<unknown>;
}

/**
 * Sends calls in the order asked, each with the full timeout, and moves to a new session after a crash. A slow read
 * does not hold up the next one. A write is always alone.
 */
export class Caller {
  /** How long each call took. */
  readonly spent: Spent[] = [];
  private session?: Session;
  private readonly turn = pLimit(1);
  private readonly flights = new Set<Flight>();
  private linesSeen = 0;
  private faults = 0;
  private isStopped = false;

  constructor(
    private readonly context: Context,
    private readonly options: SessionOptions = {},
    private readonly holdsWriteLock = false,
  ) {}

  /** With `mayWait`, a timeout still throws, but is not put on record as a request that got no reply. */
  async call(call: ToolCall, { mayWait = false } = {}): Promise<TimedReply> {
    const send = async (): Promise<TimedReply> => {
      const reply = await this.fly(call, mayWait, !isReadOnly(call.tool, this.context));
      return reply ?? (this.fly(call, mayWait, true) as Promise<TimedReply>);
    };
    return this.holdsWriteLock ? send() : inTurn(this.context, call.tool, send);
  }

  /** For a law: `output.valid-calls` speaks of a tool that is slow, so here a timeout throws a `Skip`. */
  ask(call: ToolCall): Promise<TimedReply> {
    return this.call(call, { mayWait: true }).catch((error: unknown) => {
      throw isTimeout(error) ? new Skip(`a call to ${call.tool} timed out`) : error;
    });
  }

  /** The session that the next call would use. */
  currentSession(): Promise<Session> {
    return this.turn(() => this.open());
  }

  release(): void {
    this.session?.release();
    this.session = undefined;
  }

  /** Calls that are still waiting for their turn are not sent. */
  stop(): void {
    this.isStopped = true;
  }

  /** Undefined if the server died while other calls were in flight. */
  private async fly(call: ToolCall, mayWait: boolean, alone: boolean): Promise<TimedReply | undefined> {
    const { landed } = await this.turn(async () => {
      const most = alone ? 1 : this.context.settings.url ? LIMITS.callsInFlight - 1 : MOST_IN_FLIGHT;
      while (this.flights.size >= most) await Promise.race([...this.flights].map((flight) => flight.landed));
      const session = await this.open();
      await this.hearAnnouncements(session);
      for (const other of this.flights) other.hadCompany = true;
      const flight: Flight = { hadCompany: this.flights.size > 0, landed: Promise.resolve() };
      this.flights.add(flight);
      const reply = this.send(session, call, mayWait, flight).finally(() => this.flights.delete(flight));
      flight.landed = reply.catch(() => {});
      if (alone) await flight.landed;
      // A server that does one thing at a time would spend the next call's timeout on this one.
      else if ((await within(HEAD_START_MS, flight.landed)) === LATE)
        await Promise.race([flight.landed, ping(session)]);
      return { landed: reply };
    });
    return landed;
  }

  private async send(
    session: Session,
    { tool, args }: ToolCall,
    mayWait: boolean,
    flight: Flight,
  ): Promise<TimedReply | undefined> {
    const started = performance.now();
    const elapsed = (): number => {
      const ms = performance.now() - started;
      this.spent.push({ tool, ms });
      return ms;
    };
    try {
      return { ...(await session.call(tool, args, { mayWait })), ms: elapsed() };
    } catch (error) {
      if (!(error instanceof ServerFault)) throw error;
      elapsed();
      const waited = isTimeout(error);
      // Others may be waiting for their replies, and a server that still answers saves a launch.
      if (waited && (await within(Math.min(SLOW_MS, this.context.settings.timeoutMs), ping(session))) === true)
        throw error;
      if (this.session === session) this.release();
      if (flight.hadCompany) return undefined;
      if (!(waited && mayWait)) this.faults++;
      throw error;
    }
  }

  private async open(): Promise<Session> {
    if (this.isStopped) throw new Skip("the call is no longer needed");
    if (this.faults >= MOST_FAULTS) throw new Skip(`the server had already crashed or hung ${MOST_FAULTS} times`);
    if (this.session) return this.session;
    this.session = await this.context.session(this.options);
    this.linesSeen = 0;
    return this.session;
  }

  /** A tool that is announced again may have stopped being read-only. The call limits learn that from the list. */
  private async hearAnnouncements(session: Session): Promise<void> {
    const unasked = session.heard.slice(this.linesSeen).filter(({ request }) => !request);
    this.linesSeen = session.heard.length;
    if (unasked.some(({ line }) => at(parseJson(line), "method") === "notifications/tools/list_changed"))
      await session.list("tools").catch(() => {
        // The call that follows meets the same fault.
      });
  }
}

/** Whether the server answers. It never times out, since a server that is busy with a call owes no reply yet. */
function ping(session: Session): Promise<boolean> {
  return session
    .request(session.era === "legacy" ? "ping" : "server/discover", undefined, { timeoutMs: NEVER_MS })
    .then(
      () => true,
      () => false,
    );
}
