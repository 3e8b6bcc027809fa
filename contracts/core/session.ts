import { at, isObject, type JsonObject } from "./json.js";
import type { Child } from "./process.js";

/** `legacy` starts with `initialize`. `modern` is revision 2026-07-28, where every request stands alone. */
export type Era = "legacy" | "modern";
export type RequestId = string | number;

export const LEGACY_REVISIONS = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"];
export const LATEST_LEGACY_REVISION = "2025-11-25";
export const MODERN_REVISION = "2026-07-28";
export const CLIENT_INFO = { name: "mcp-crosscheck", version: "1" };
/** How often a request that gets `input_required` is sent again, as by the official client. */
export const MOST_INPUT_ROUNDS = 10;
/** How each progress token of ours starts. */
export const PROGRESS_TOKEN = "crosscheck-";
/** The extension by which a modern server answers a call with a task. */
export const TASKS = "io.modelcontextprotocol/tasks";
export const METHOD_NOT_FOUND = -32601;
export const INVALID_PARAMS = -32602;
/** A modern server's error for a request that needs a capability which the client did not declare. */
export const MISSING_CAPABILITY = -32021;
export const HEADER_MISMATCH = -32020;
export const UNSUPPORTED_VERSION = -32022;
export const META = {
  version: "io.modelcontextprotocol/protocolVersion",
  capabilities: "io.modelcontextprotocol/clientCapabilities",
  clientInfo: "io.modelcontextprotocol/clientInfo",
  serverInfo: "io.modelcontextprotocol/serverInfo",
  logLevel: "io.modelcontextprotocol/logLevel",
  subscriptionId: "io.modelcontextprotocol/subscriptionId",
} as const;

export function initializeParams(protocolVersion = LATEST_LEGACY_REVISION, capabilities: JsonObject = {}): JsonObject {
  return { protocolVersion, capabilities, clientInfo: CLIENT_INFO };
}

/** What our side declares. By default nothing: a server that may ask can wait for the answer when it should leave. */
export interface ClientFeatures {
  /** The absolute paths of the folders that `roots/list` gives. */
  roots?: string[];
  /** Every request to sample gets the same short text. */
  sampling?: boolean;
  /** A form is declined, unless the call has an `elicit`. */
  elicitation?: boolean;
  /** A modern server may answer any call with a task. Otherwise only a call that needs one declares the extension. */
  tasks?: boolean;
}

export interface ElicitAnswer {
  action: "accept" | "decline" | "cancel";
  content?: JsonObject;
}

/** What a server asks of its client: a request of its own, or in the modern era an entry of `inputRequests`. */
export interface InputRequest {
  method: string;
  params: unknown;
}

export interface RequestOptions {
  timeoutMs?: number;
  /** The tool may wait by design: a call that times out is cancelled, and is not counted as unanswered. */
  mayWait?: boolean;
  /** The user's answer, if the server asks for one during this request. */
  elicit?: ElicitAnswer | ((params: unknown) => ElicitAnswer);
  /** The cancellation leaves in the same write as the request. */
  cancelled?: boolean;
  /** More keys for the request's `_meta`, such as a `progressToken`. */
  meta?: JsonObject;
  /** The first reply is the answer: `input_required` is not retried, and a task-only tool is not run as a task. */
  raw?: boolean;
  /** The request is wrong on purpose, so a bare HTTP 4xx, which the Go SDK gives, counts as its `error`. */
  invalid?: boolean;
  /** A binding makes this call and undoes what it does, so the session does not count as written to. */
  byBinding?: boolean;
}

/** Raw lines, for the trace under a failure. */
export interface Exchange {
  sent?: string;
  received?: string;
}

export interface Reply {
  result?: JsonObject;
  error?: JsonObject;
  exchange: Exchange;
  /** What the server asked of us before it answered. */
  asked?: InputRequest[];
}

export interface ToolCall {
  tool: string;
  args: JsonObject;
}

export function callIn(request: JsonObject): ToolCall {
  const args = at(request, "params", "arguments");
  return { tool: String(at(request, "params", "name")), args: isObject(args) ? args : {} };
}

/** A JSON-RPC error counts as `isError`, with its message as the text. */
export interface ToolReply extends Reply {
  isError: boolean;
  /** The text blocks, joined by line breaks. */
  text: string;
  structured: unknown;
}

export interface Pending {
  /** Rejects with a `ServerFault` when the server hangs or dies. */
  readonly reply: Promise<Reply>;
  readonly replyCount: () => number;
  cancel(): void;
}

export type Named = JsonObject & { name: string };

export interface Catalog {
  tools: Named[];
  prompts: Named[];
  /** Only `Context.server.catalog` has these two, each if the server declares it and it can be read to its end. */
  resources?: Named[];
  resourceTemplates?: Named[];
}

export const LIST_NAMES = ["tools", "prompts", "resources", "resourceTemplates"] as const;
export type ListName = (typeof LIST_NAMES)[number];

export interface Listing {
  method: string;
  items: Named[];
  pages: number;
  /** Why the walk stopped early. */
  problem?: { kind: "refused" | "malformed" | "loop"; message: string; reply: Reply };
}

export interface SessionOptions {
  /** No tool, prompt or completion request has been sent to it. Needs a launch. */
  fresh?: boolean;
  /** False leaves it out of the run's traffic. Other such checks may have provoked it, or abandoned a call in it. */
  recorded?: boolean;
  client?: ClientFeatures;
  /** Every call, read and prompt asks for progress and, in the modern era, for logs. */
  progress?: boolean;
  era?: Era;
  /** More variables, under the contract's names: `rename` is applied. Undefined unsets one. */
  env?: Record<string, string | undefined>;
  /** Another way to launch the same server. */
  command?: string[];
  /** Over HTTP: the `--url` service, or a launch by the binding's `http`. */
  http?: boolean;
  /** A running copy whose files and services this one shares. Only for `ungreetedSession`. */
  beside?: Child;
  /** In the sandbox, its process ids and inode numbers start this much later than usual. */
  idOffset?: number;
  /** As in `Launch`. */
  pathPrefix?: string;
  /** Launches beside a running copy even if the server is `singleCopy`. */
  evenIfSingleCopy?: boolean;
}

export interface Session {
  readonly era: Era;
  readonly revision: string;
  /** The result of `initialize` or `server/discover`. */
  readonly greeting: JsonObject;
  /** The capabilities that our side declares. */
  readonly capabilities: JsonObject;
  /** No tool, prompt or completion request has been sent yet, and no resource read. */
  readonly fresh: boolean;
  /** A tool that is not read-only has been called, so no later check gets this session. */
  readonly written: boolean;
  /** Absent for somebody's running service. */
  readonly child?: Child;
  /** Present over HTTP, for raw requests in this session's name. */
  readonly http?: { url: string; headersFor(message: JsonObject): Record<string, string> };
  readonly heard: readonly Heard[];

  /** The handshake, which `Context.session` has already made. Throws `NoHandshake`. */
  greet(): Promise<void>;
  /** A request as this session would send it, with a new id. */
  compose(method: string, params?: JsonObject): JsonObject;
  begin(message: JsonObject, options?: RequestOptions): Pending;
  request(method: string, params?: JsonObject, options?: RequestOptions): Promise<Reply>;
  call(tool: string, args: JsonObject, options?: RequestOptions): Promise<ToolReply>;
  /** Resolves once the server has answered something sent after all earlier lines. */
  roundTrip(timeoutMs?: number): Promise<void>;
  /** Sends a line as it is, even one that is no message. */
  sendLine(line: string): void;
  /** Leaves what follows out of the run's traffic, because the check is about to provoke or cut it. */
  offTheRecord(): void;

  /** Every page. Undefined if the server does not declare that list. */
  list(name: ListName): Promise<Listing | undefined>;
  catalog(): Promise<Catalog>;
  /** The catalog as first read in this session, and when (`performance.now()`). */
  firstCatalog(): Promise<Catalog & { readAt: number }>;

  /** Keeps later checks from getting this session, after a change of state that `written` cannot see. */
  retire(): void;
  /** Gives the session back before the check ends. */
  release(): void;
  /** Ends the session and its server now. */
  close(): Promise<void>;
}

/** A line from the server, with what is needed to judge it. */
export interface Heard {
  /** That of a reply is kept only in a run with custom checks. A built-in check reads it as it arrives. */
  readonly line: string;
  session: Pick<Session, "era" | "revision" | "greeting" | "capabilities" | "fresh" | "http">;
  /** The request that it answers. */
  request?: SentRequest;
  /** 1 for the first reply to that request. */
  replyNumber: number;
  /** The tool whose last word this is: the reply to its call, or to `tasks/result`, and never a request for input. */
  tool?: string;
  /** It is a result, and not one with `isError`. */
  succeeded: boolean;
  /** It succeeded, and is not a tool's error that was sent as a success. */
  answered: boolean;
  /** The status of the HTTP response that brought it. */
  status?: number;
  /** For a line that answers nothing: our requests that had no reply when it came. */
  running?: SentRequest[];
  /** A check whose traffic this is. Undefined for what every run sends. */
  shownBy(): string | undefined;
}

/** A line as it arrives. */
export interface Arrival extends Heard {
  /** Undefined for a line that is no JSON object. */
  message?: JsonObject;
  /** A request to an API that got no response while the server worked on this reply. */
  droppedRequest?: string;
}

/** What a reader of traffic kept of one line. */
export interface Kept<Value> {
  value: Value;
  shownBy: string | undefined;
}

export interface SentRequest {
  id: unknown;
  method: string;
  params: unknown;
  line: string;
  /** By `performance.now()`. */
  sentAt: number;
  cancelled: boolean;
  /** For `tools/call`, and for the `tasks/result` that ends one. */
  tool?: string;
}

export interface Traffic {
  heard: Heard[];
  /** Requests that ran into the full timeout. */
  unanswered: { request: SentRequest; shownBy(): string | undefined }[];
}
