import type { Agent } from "node:http";
import { setTimeout as delay } from "node:timers/promises";
import { at, excerpt, isObject, type JsonObject, objectsIn, parseJson } from "../../contracts/core/json.js";
import { META } from "../../contracts/core/session.js";
import { LATE, within } from "../../contracts/core/time.js";
import { isRequest } from "../../contracts/core/traffic.js";
import type { HttpEndpoint } from "../../contracts/core/transport.js";
import { headerValue, paramHeaders } from "../../engine/schema/header-params.js";
import type { StreamPosition } from "./http-body.js";
import {
  describeNetworkError,
  type ExchangeOptions,
  type OpenReply,
  openExchange,
  TOO_MANY_REQUESTS,
} from "./http-exchange.js";
import { isReply, notification } from "./rpc.js";

const INITIALIZED = "notifications/initialized";
const RECONNECT_MS = { usual: 1000, least: 20 };
/** Some servers send the headers of a stream only with its first event. */
const STREAM_OPENS_MS = 500;
/** With one of these, a 404 is about the request and not about the session. */
const NOT_FOUND_CODES: unknown[] = [-32601, -32602, -32002];

/** Why a request will get no reply. */
export interface Loss {
  why: string;
  status?: number;
}

export type PostOptions = ExchangeOptions & {
  onResponse?(): void;
  /** Its reply has come, though its stream may stay open. */
  onAnswer?(): void;
  /** Whether a stream that ends before the reply is still worth resuming. */
  isWanted?(): boolean;
};

/** The rules of Streamable HTTP: headers, the session and its renewal, and streams that are resumed. */
export class HttpSession {
  /** Set once `initialize` has been answered, so never in the modern era. */
  revision?: string;
  private id?: string;
  private initialize?: JsonObject;
  private renewal?: { of: string; done: Promise<unknown> };
  /** As listed on this connection. */
  private readonly inputSchemas = new Map<unknown, unknown>();
  private listening?: AbortController;

  constructor(
    private readonly endpoint: HttpEndpoint,
    private readonly hear: (line: string, status: number) => void,
    private readonly agent?: Agent,
  ) {}

  headersFor(message: JsonObject): Record<string, string> {
    const modernRevision = at(message, "params", "_meta", META.version);
    const name = at(message, "params", nameKeyOf(String(message.method)));
    const isNamed = modernRevision && typeof name === "string";
    const schema =
      isNamed &&
      message.method === "tools/call" &&
      (this.inputSchemas.get(name) ?? this.endpoint.inputSchemaOf?.(name));
    const headers = {
      ...Object.fromEntries(Object.entries(this.endpoint.headers).map(([key, value]) => [key.toLowerCase(), value])),
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      "mcp-session-id": message.method !== "initialize" && this.id,
      "mcp-protocol-version": modernRevision ?? this.revision,
      "mcp-method": modernRevision && message.method,
      "mcp-name": isNamed && headerValue(name),
      ...(isObject(schema) && paramHeaders(schema, at(message, "params", "arguments"))),
    };
    return Object.fromEntries(Object.entries(headers).filter((entry): entry is [string, string] => Boolean(entry[1])));
  }

  /** Sends a message, and passes on what comes back. For a request that gets no reply, it says why. */
  async post(line: string, message: JsonObject, options: PostOptions): Promise<Loss | undefined> {
    await this.renewal?.done;
    const sentIn = this.id;
    const loss = await this.postOnce(line, message, options, sentIn !== undefined);
    if (loss?.status !== 404 || sentIn === undefined || !isRequest(message)) return loss;
    if (this.renewal?.of !== sentIn) this.renewal = { of: sentIn, done: this.renew(options.signal) };
    await this.renewal.done;
    return this.postOnce(line, message, options, false);
  }

  private async postOnce(
    line: string,
    message: JsonObject,
    options: PostOptions,
    mayRenew: boolean,
    hear = this.hear,
  ): Promise<Loss | undefined> {
    const position: StreamPosition = {};
    const seen = { isAnswered: false, stray: "" };
    const take = (text: string, status: number): void => {
      const parsed = parseJson(text);
      const reply = isRequest(message) && [parsed].flat().find((one) => answers(one, message));
      const isAboutSession = mayRenew && status === 404 && !NOT_FOUND_CODES.includes(at(reply, "error", "code"));
      if (reply && !isAboutSession && status !== TOO_MANY_REQUESTS) {
        this.learn(message.method, at(reply, "result"));
        seen.isAnswered = true;
        options.onAnswer?.();
        hear(text, status);
        return;
      }
      seen.stray = excerpt(text);
      // The body of an HTTP error explains the status, and is no part of the conversation.
      if (status === 200 && (isRequest(message) || at(parsed, "jsonrpc") === "2.0")) hear(text, status);
    };
    const request = { url: this.endpoint.url, method: "POST", headers: this.headersFor(message), body: line } as const;
    let loss = await drain(openExchange(request, { ...options, position, agent: this.agent }), take, seen, (reply) => {
      options.onResponse?.();
      if (message.method !== "initialize" || reply.status !== 200) return;
      [this.initialize, this.id] = [message, reply.headers["mcp-session-id"]];
    });
    const mayResume = (): boolean => Boolean(position.lastEventId && this.initialize && options.isWanted?.());
    for (let goesOn = true; goesOn && !seen.isAnswered && mayResume(); ) {
      goesOn = false;
      loss = await drain(this.reopen(position, options), take, seen, (reply) => (goesOn = isOpenStream(reply)));
    }
    if (message.method === INITIALIZED) await this.listen();
    return seen.isAnswered ? undefined : loss;
  }

  private learn(method: unknown, result: unknown): void {
    const revision = method === "initialize" && at(result, "protocolVersion");
    if (typeof revision === "string") this.revision = headerValue(revision);
    const tools = method === "tools/list" ? objectsIn(at(result, "tools")) : [];
    for (const { name, inputSchema } of tools) this.inputSchemas.set(name, inputSchema);
  }

  /** A 404 says that the session has ended. The caller's `initialize` is long answered, so this one's reply stays here. */
  private async renew(signal: AbortSignal): Promise<void> {
    const initialized = { jsonrpc: "2.0", method: INITIALIZED };
    const { initialize = {} } = this;
    await new Promise<unknown>((onAnswer) => {
      const options = { signal, onAnswer: () => onAnswer(undefined) };
      void this.postOnce(JSON.stringify(initialize), initialize, options, false, () => {}).then(onAnswer);
    });
    await this.postOnce(notification(INITIALIZED), initialized, { signal }, false);
  }

  /** Opens the stream on which a legacy server speaks unasked, and opens it again whenever the server closes it. */
  private async listen(): Promise<void> {
    if (this.listening?.signal.aborted) return;
    this.listening?.abort();
    this.listening = new AbortController();
    const [{ signal }, position] = [this.listening, {}];
    const take = (text: string, status: number): void => void (isOpen && this.hear(text, status));
    let isOpen = false;
    const opened = new Promise<void>((resolve) => {
      const follow = async (opening: Promise<OpenReply>): Promise<void> => {
        isOpen = false;
        await drain(opening, take, { stray: "" }, (reply) => {
          isOpen = isOpenStream(reply);
          resolve();
        });
        resolve();
        if (isOpen) void follow(this.reopen(position, { signal }));
      };
      void follow(this.get(position, { signal }));
    });
    await within(STREAM_OPENS_MS, opened);
  }

  private async reopen(position: StreamPosition, options: ExchangeOptions): Promise<OpenReply> {
    const waitMs = Math.min(Math.max(position.retryMs ?? RECONNECT_MS.usual, RECONNECT_MS.least), 2 ** 31 - 1);
    await delay(waitMs, undefined, { signal: options.signal });
    return this.get(position, options);
  }

  private get(position: StreamPosition, { signal, onHeld }: ExchangeOptions): Promise<OpenReply> {
    const { "content-type": _, ...usual } = this.headersFor({});
    const resuming = position.lastEventId && { "last-event-id": position.lastEventId };
    const headers = { ...usual, accept: "text/event-stream", ...resuming };
    return openExchange(
      { url: this.endpoint.url, method: "GET", headers },
      { signal, onHeld, position, agent: this.agent },
    );
  }

  async close(): Promise<void> {
    this.listening ??= new AbortController();
    this.listening.abort();
    if (!this.id) return;
    const finished = new AbortController();
    const request = { url: this.endpoint.url, method: "DELETE", headers: this.headersFor({}) } as const;
    // A courtesy: the server may refuse it, or be gone.
    await within(2000, openExchange(request, { signal: finished.signal, agent: this.agent })).catch(() => LATE);
    finished.abort();
  }
}

/** The param that travels as `Mcp-Name`. */
function nameKeyOf(method: string): string {
  if (method.startsWith("tasks/")) return "taskId";
  return method === "resources/read" ? "uri" : "name";
}

function answers(candidate: unknown, request: JsonObject): boolean {
  return isObject(candidate) && candidate.id === request.id && isReply(candidate);
}

function isOpenStream({ status, isStream }: OpenReply): boolean {
  return status === 200 && isStream;
}

/** Reads a response to its end, and gives what to say if the reply was not in it. */
async function drain(
  opening: Promise<OpenReply>,
  take: (text: string, status: number) => void,
  seen: { stray: string },
  onResponse: (reply: OpenReply) => void,
): Promise<Loss> {
  try {
    const reply = await opening;
    onResponse(reply);
    for await (const text of reply.messages) take(text, reply.status);
    return { why: describeReply(reply, seen.stray), status: reply.status };
  } catch (error) {
    return { why: describeNetworkError(error) };
  }
}

function describeReply({ status, headers }: OpenReply, body: string): string {
  if (status === 401 || status === 403) {
    return `the server answered HTTP ${status}; pass credentials with --header "Authorization: Bearer TOKEN"`;
  }
  if (headers.location) return `the server redirects (HTTP ${status}) to ${headers.location}; use that URL`;
  if (headers["content-type"]?.toLowerCase().startsWith("text/html")) {
    return `the server answered with an HTML page (HTTP ${status}), not with MCP; check the URL's path`;
  }
  return `the server answered HTTP ${status} without a JSON-RPC reply${body && `: ${body}`}`;
}
