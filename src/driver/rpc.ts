import { at, excerpt, isObject, type JsonObject, parseJson } from "../../contracts/core/json.js";
import { isTooDeep, LIMITS } from "../../contracts/core/limits.js";
import { ServerFault, Skip } from "../../contracts/core/outcome.js";
import type {
  Arrival,
  InputRequest,
  Pending,
  Reply,
  RequestOptions,
  SentRequest,
} from "../../contracts/core/session.js";
import { LATE, seconds } from "../../contracts/core/time.js";
import { isJsonRpc, isRequest, subjectOf } from "../../contracts/core/traffic.js";
import type { Connection } from "../../contracts/core/transport.js";
import { RATE_LIMITED, TOO_MANY_REQUESTS } from "./http-exchange.js";
import { Patience } from "./patience.js";

/** Why a request gets no reply. */
export interface Silence {
  /** `crash`: the server's output ended. `no-reply`: an HTTP exchange ended without one. */
  code: "crash" | "timeout" | "no-reply" | "connection-failed" | "flood" | "nested-too-deep" | "session-closed";
  why: string;
  /** Of the HTTP response, if one came. */
  status?: number;
}

/** These say nothing of the request itself. */
const NOT_A_REFUSAL = [401, 403, TOO_MANY_REQUESTS];

export class NoReply extends ServerFault {
  constructor(
    request: SentRequest,
    readonly silence: Silence,
  ) {
    const subject = subjectOf(request);
    super(subject, `no reply to ${subject}: ${silence.why}`, { sent: request.line }, silence.code);
  }
}

interface Sent {
  request: SentRequest;
  replies: number;
  patience: Patience;
  invalid?: boolean;
  /** Dropped once it has been used, since it holds on to the reply. */
  waiting?: { resolve(reply: Reply): void; reject(fault: NoReply | Skip): void };
}

export interface RpcPeer {
  sent(line: string): void;
  heard(arrival: Pick<Arrival, "line" | "message" | "request" | "replyNumber" | "status" | "running">): void;
  timedOut(request: SentRequest): void;
  /** Our result for a request from the server, if we have one. */
  answer(request: InputRequest): JsonObject | undefined;
  takesBatches(): boolean;
}

export interface SendOptions extends Pick<RequestOptions, "cancelled" | "mayWait" | "invalid"> {
  timeoutMs: number;
  tool?: string;
}

/** Pairs requests with replies on one connection. It validates nothing, so that the checks see what was really sent. */
export class Rpc {
  /** Why nothing more can be asked. */
  closed?: Silence;
  private readonly requests = new Map<unknown, Sent>();
  private readonly running = new Set<SentRequest>();
  private readonly unasked = { messages: 0, bytes: 0 };

  constructor(
    private readonly connection: Connection,
    private readonly peer: RpcPeer,
  ) {
    connection.listen({
      line: (line, status) => this.receive(line, status),
      lost: (id, why, status) => this.lose(this.requests.get(id), why, status),
      held: (id, until) => this.requests.get(id)?.patience.hold(until),
      closed: (why) => this.shut({ code: "crash", why }),
    });
  }

  /** Whether the server may still be working on something. A subscription stays unanswered by design. */
  get busy(): boolean {
    return [...this.running].some(({ method }) => method !== "subscriptions/listen");
  }

  send(...lines: string[]): void {
    for (const line of lines) this.peer.sent(line);
    if (!this.closed) this.connection.send(...lines);
  }

  begin(message: JsonObject, { timeoutMs, cancelled = false, mayWait, invalid, tool }: SendOptions): Pending {
    const line = JSON.stringify(message);
    const { id, method, params } = message;
    const request: SentRequest = {
      id,
      method: String(method),
      params,
      line,
      sentAt: performance.now(),
      cancelled,
      tool,
    };
    const sent: Sent = { request, replies: 0, patience: new Patience(timeoutMs), invalid };
    const reply = new Promise<Reply>((resolve, reject) => (sent.waiting = { resolve, reject }));
    const cancellation = notification("notifications/cancelled", { requestId: id });
    const cancel = (): void => {
      request.cancelled = true;
      this.send(cancellation);
    };
    // A caller that gave up on the reply must not crash us when it fails.
    const settled = reply.catch(() => {});
    void sent.patience.wait(settled).then((outcome) => {
      if (outcome !== LATE) return;
      if (mayWait) cancel();
      if (!request.cancelled) this.peer.timedOut(request);
      fail(sent, { code: "timeout", why: `nothing came within ${seconds(timeoutMs)}` });
    });
    this.requests.set(id, sent);
    this.running.add(request);
    if (this.closed) fail(sent, this.closed);
    else this.send(line, ...(cancelled ? [cancellation] : []));
    return { reply, replyCount: () => sent.replies, cancel };
  }

  shut(silence: Silence): void {
    this.closed ??= silence;
    for (const sent of this.requests.values()) fail(sent, this.closed);
  }

  private lose(sent: Sent | undefined, why: string, status: number | undefined): void {
    if (sent?.invalid && status && status >= 400 && status < 500 && !NOT_A_REFUSAL.includes(status)) {
      this.running.delete(sent.request);
      sent.waiting?.resolve({ error: { message: why }, exchange: { sent: sent.request.line } });
    }
    fail(sent, { code: status ? "no-reply" : "connection-failed", why, status });
  }

  private receive(line: string, status: number | undefined): void {
    if (this.closed) return;
    const parsed = parseJson(line);
    if (isTooDeep(parsed)) {
      this.shut({
        code: "nested-too-deep",
        why: `the server sent JSON nested over ${LIMITS.messageDepth} levels deep`,
      });
    } else if (isBatch(parsed) && this.peer.takesBatches()) {
      for (const message of parsed) this.take(JSON.stringify(message), message, status);
    } else {
      this.take(line, isObject(parsed) ? parsed : undefined, status);
    }
  }

  private take(line: string, message: JsonObject | undefined, status: number | undefined): void {
    const sent = message && isReply(message) ? this.requests.get(message.id) : undefined;
    const running = sent ? undefined : [...this.running];
    if (sent) this.running.delete(sent.request);
    this.peer.heard({ line, message, request: sent?.request, replyNumber: sent ? ++sent.replies : 0, status, running });
    if (sent?.replies === 1) {
      sent.waiting?.resolve({ ...resultOrError(message), exchange: { sent: sent.request.line, received: line } });
      sent.waiting = undefined;
      return;
    }
    if (isJsonRpc(message) && isRequest(message)) this.answer(message);
    this.unasked.bytes += line.length;
    if (++this.unasked.messages > LIMITS.unaskedMessages || this.unasked.bytes > LIMITS.unaskedBytes) {
      const why = `the server floods its output with lines such as ${JSON.stringify(excerpt(line, 60))}`;
      this.shut({ code: "flood", why });
      void this.connection.close();
    }
  }

  private answer({ id, method, params }: JsonObject): void {
    const result = this.peer.answer({ method: String(method), params });
    const outcome = result ? { result } : { error: { code: -32601, message: "Method not found" } };
    this.send(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
  }
}

export function notification(method: string, params?: JsonObject): string {
  return JSON.stringify({ jsonrpc: "2.0", method, params });
}

function fail(sent: Sent | undefined, silence: Silence): void {
  if (!sent?.waiting) return;
  // A limit on our rate is no fault of the server.
  sent.waiting.reject(
    silence.status === TOO_MANY_REQUESTS ? new Skip(RATE_LIMITED) : new NoReply(sent.request, silence),
  );
  sent.waiting = undefined;
}

/** Each only if it is an object. */
export function resultOrError(message: unknown): Pick<Reply, "result" | "error"> {
  const [result, error] = ["result", "error"].map((key) => at(message, key));
  return { result: isObject(result) ? result : undefined, error: isObject(error) ? error : undefined };
}

/** A log line can have an `id` too. A reply that lacks nothing but `jsonrpc` counts, so that it costs no timeout. */
export function isReply({ jsonrpc, id: _id, result, error, ...others }: JsonObject): boolean {
  if (jsonrpc === "2.0") return others.method === undefined;
  return isObject(result ?? error) && Object.keys(others).length === 0;
}

function isBatch(value: unknown): value is JsonObject[] {
  return Array.isArray(value) && value.length > 0 && value.every((item) => at(item, "jsonrpc") === "2.0");
}
