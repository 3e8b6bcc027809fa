import type { Agent } from "node:http";
import pLimit from "p-limit";
import { at, isObject, type JsonObject, parseJson } from "../../contracts/core/json.js";
import { LIMITS } from "../../contracts/core/limits.js";
import type { RequestId } from "../../contracts/core/session.js";
import { within } from "../../contracts/core/time.js";
import { isRequest } from "../../contracts/core/traffic.js";
import type { Connection, HttpEndpoint, Listener } from "../../contracts/core/transport.js";
import { HttpSession } from "./http-session.js";
import { Patience } from "./patience.js";

/** How long a request that is to be cancelled may take to reach its handler, unless its response begins sooner. */
const HEAD_START_MS = 50;

interface InFlight {
  /** Resolves once the server has the request, or never will. */
  arrived: Promise<unknown>;
  abandon(): void;
}

export function httpConnection(endpoint: HttpEndpoint, timeoutMs: number, agent?: Agent): Connection {
  return new HttpConnection(endpoint, timeoutMs, agent);
}

/** Decides when each message leaves: in order, a few requests at a time, and nothing after the close. */
class HttpConnection implements Connection {
  private listener?: Listener;
  private readonly session: HttpSession;
  private readonly requests = pLimit(LIMITS.callsInFlight);
  /** Answers have their own slots, because every request in flight may be waiting for one. */
  private readonly answers = pLimit(LIMITS.callsInFlight);
  private readonly inFlight = new Map<unknown, InFlight>();
  private readonly open = new Set<AbortController>();
  /** Resolves once every notification so far has been accepted. */
  private notified: Promise<unknown> = Promise.resolve();
  private isClosed = false;

  constructor(
    endpoint: HttpEndpoint,
    private readonly timeoutMs: number,
    agent?: Agent,
  ) {
    this.session = new HttpSession(endpoint, (line, status) => this.listener?.line(line, status), agent);
  }

  listen(listener: Listener): void {
    this.listener = listener;
  }

  headersFor(message: JsonObject): Record<string, string> {
    return this.session.headersFor(message);
  }

  send(...lines: string[]): void {
    for (const line of lines) {
      const parsed = parseJson(line);
      const message = isObject(parsed) ? parsed : {};
      if (isRequest(message)) this.request(line, message);
      else if (message.method === undefined) void this.answers(() => this.deliver(line, message));
      else this.notified = this.notified.then(() => this.notify(line, message));
    }
  }

  private async notify(line: string, message: JsonObject): Promise<void> {
    if (message.method === "notifications/cancelled") {
      const request = this.inFlight.get(at(message, "params", "requestId"));
      await request?.arrived;
      request?.abandon();
      // Without a session, closing the request's stream is the cancellation.
      if (!this.session.revision) return;
    }
    await this.deliver(line, message);
  }

  /** Sends what gets no reply. */
  private async deliver(line: string, message: JsonObject): Promise<void> {
    const [exchange, patience] = [this.newExchange(), new Patience(this.timeoutMs)];
    const onHeld = (until: Promise<unknown>): void => patience.hold(until);
    if (!this.isClosed) await patience.wait(this.session.post(line, message, { signal: exchange.signal, onHeld }));
    this.end(exchange);
  }

  private request(line: string, message: JsonObject): void {
    const id = message.id as RequestId;
    const [exchange, patience, earlier] = [this.newExchange(), new Patience(this.timeoutMs), this.notified];
    const [sent, responded, done, started] = [signal(), signal(), signal(), signal()];
    let isWanted = true;
    const abandon = (): void => {
      isWanted = false;
      done.fire();
      if (!this.session.revision) this.end(exchange);
    };
    this.inFlight.set(id, { arrived: sent.fired.then(() => within(HEAD_START_MS, responded.fired)), abandon });
    const onHeld = (until: Promise<unknown>): void => {
      patience.hold(until);
      this.listener?.held?.(id, until);
    };
    const post = async (): Promise<void> => {
      const events = { onSent: sent.fire, onResponse: responded.fire, onAnswer: done.fire, onHeld };
      const loss = await this.session.post(line, message, {
        signal: exchange.signal,
        isWanted: () => isWanted,
        ...events,
      });
      if (loss) this.listener?.lost(id, loss.why, loss.status);
      for (const { fire } of [sent, responded, done]) fire();
      this.inFlight.delete(id);
      this.end(exchange);
    };
    const run = async (): Promise<void> => {
      await earlier;
      started.fire();
      void post();
      // A request that hangs gives up its slot.
      await patience.wait(done.fired);
    };
    // A subscription stays open, and takes no slot.
    if (message.method === "subscriptions/listen") return void earlier.then(post);
    if (this.requests.activeCount + this.requests.pendingCount >= LIMITS.callsInFlight) {
      this.listener?.held?.(id, started.fired);
    }
    void this.requests(run);
  }

  private newExchange(): AbortController {
    const exchange = new AbortController();
    if (this.isClosed) exchange.abort();
    else this.open.add(exchange);
    return exchange;
  }

  private end(exchange: AbortController): void {
    exchange.abort();
    this.open.delete(exchange);
  }

  async close(): Promise<void> {
    if (this.isClosed) return;
    this.isClosed = true;
    this.answers.clearQueue();
    for (const exchange of this.open) this.end(exchange);
    await this.session.close();
  }
}

function signal(): { fired: Promise<void>; fire(): void } {
  let fire = (): void => {};
  const fired = new Promise<void>((resolve) => (fire = resolve));
  return { fired, fire };
}
