import { at, excerpt, isObject, type JsonObject } from "../../contracts/core/json.js";
import type { Child } from "../../contracts/core/process.js";
import {
  type Catalog,
  CLIENT_INFO,
  type ClientFeatures,
  type Era,
  type Heard,
  type InputRequest,
  LATEST_LEGACY_REVISION,
  type Listing,
  type ListName,
  META,
  MODERN_REVISION,
  type Pending,
  PROGRESS_TOKEN,
  type Reply,
  type RequestOptions,
  type Session,
  type ToolReply,
} from "../../contracts/core/session.js";
import { LATE, within } from "../../contracts/core/time.js";
import { toToolReply } from "../../contracts/core/tool-reply.js";
import { subjectOf } from "../../contracts/core/traffic.js";
import type { Connection } from "../../contracts/core/transport.js";
import { isRealResult } from "../../engine/guess/reply.js";
import { answerTo, capabilitiesOf } from "./client-features.js";
import { finalReply, lastWordIn, taskIdIn } from "./follow-ups.js";
import { handshake } from "./handshake.js";
import type { ListedTools } from "./listed-tools.js";
import { walkList } from "./listing.js";
import { notification, Rpc, type RpcPeer } from "./rpc.js";
import { ANSWERED_TOOLS, type TrafficLog } from "./traffic-log.js";

/** The requests that run the server's own handlers, and during which it may ask us something. */
const HANDLER_METHODS = ["tools/call", "prompts/get", "completion/complete", "resources/read"];
const REVISION_WITH_BATCHES = "2025-03-26";
const TRACED_LENGTH = 4000;

/** Whoever is using the session now. */
export interface Holder {
  /** The check or observation, by which the call limits know it. */
  readonly name?: string;
  trace(direction: "sent" | "received", line: string): void;
  shownBy(): string | undefined;
  started(child: Child): void;
  release(session: RpcSession): void;
}

export interface SessionSetup {
  era: Era;
  client: ClientFeatures;
  connection: Connection;
  child?: Child;
  url?: string;
  timeoutMs: number;
  traffic: TrafficLog;
  tools: ListedTools;
  /** Throws a `Skip` if this tool must not be called now. */
  permit(tool: string, holder: Holder): void;
}

interface Running {
  elicit: RequestOptions["elicit"];
  asked: InputRequest[];
}

/** One era's conversation with one server. */
export class RpcSession implements Session {
  era: Era;
  revision: string;
  greeting: JsonObject = {};
  readonly capabilities: JsonObject;
  readonly child?: Child;
  readonly http?: Session["http"];
  readonly heard: Heard[] = [];
  fresh = true;
  written = false;
  recorded = true;
  asksForProgress = false;
  listedPartly = false;
  /** When the server last replied. */
  repliedAt = 0;
  private readonly rpc: Rpc;
  private readonly running = new Set<Running>();
  private nextId = 1;
  private retired = false;
  private first?: Promise<Catalog & { readAt: number }>;

  constructor(
    private readonly setup: SessionSetup,
    public holder: Holder,
  ) {
    const { connection, url } = setup;
    this.era = setup.era;
    this.revision = setup.era === "modern" ? MODERN_REVISION : LATEST_LEGACY_REVISION;
    this.capabilities = capabilitiesOf(setup.client, setup.era);
    this.child = setup.child;
    // Over HTTP nothing else says that the server is gone.
    void this.child?.exited.then(() => this.retire());
    if (url) this.http = { url, headersFor: (message) => connection.headersFor?.(message) ?? {} };
    this.rpc = new Rpc(connection, {
      sent: (line) => this.trace("sent", line),
      heard: (arrival) => this.record(arrival),
      timedOut: (request) => {
        this.retire();
        if (this.recorded) setup.traffic.unanswered.push({ request, session: this, shownBy: this.holder.shownBy });
      },
      answer: (request) => this.answer(request, this.likeliestAsker(request)),
      takesBatches: () => this.revision === REVISION_WITH_BATCHES,
    });
  }

  private trace(direction: "sent" | "received", line: string): void {
    // The copy matters: a slice of a string keeps the whole string alive.
    this.holder.trace(direction, line.length > TRACED_LENGTH ? structuredClone(excerpt(line, TRACED_LENGTH)) : line);
  }

  private record(arrival: Parameters<RpcPeer["heard"]>[0]): void {
    const { line, message, request } = arrival;
    if (request) this.repliedAt = performance.now();
    const lastWord = request && message && lastWordIn(message, request);
    const { result } = lastWord ?? message ?? {};
    const succeeded = Boolean(request) && isObject(result) && result.isError !== true;
    const args = Object(at(request?.params, "arguments"));
    const answered = succeeded && (!lastWord || isRealResult(result, { tool: request.tool, args }));
    this.trace("received", line);
    const ofTool = lastWord && { tool: request.tool, message: lastWord };
    const { served = "nothing", reads, lastDropped } = this.child?.launch.api ?? {};
    const dropped = request &&
      lastDropped &&
      lastDropped.at > request.sentAt && { droppedRequest: lastDropped.pattern };
    const whole = {
      ...arrival,
      ...ofTool,
      ...dropped,
      succeeded,
      answered,
      session: this,
      shownBy: this.holder.shownBy,
    };
    // A reply that comes of made-up responses may hold what no real API would give, so the usual checks do not judge it.
    if (served === "responses" && !reads) this.setup.traffic.showTo(ANSWERED_TOOLS, whole);
    this.heard.push(this.setup.traffic.add(whole, this.recorded && served === "nothing"));
  }

  private answer(request: InputRequest, asker: Running | undefined): JsonObject | undefined {
    if (request.method !== "ping") asker?.asked.push(request);
    return answerTo(request, this.setup.client, asker?.elicit);
  }

  /** A legacy request does not say which of ours caused it: take the oldest, but first one with an answer to give. */
  private likeliestAsker({ method }: InputRequest): Running | undefined {
    const all = [...this.running];
    const ready = method === "elicitation/create" ? all.filter(({ elicit }) => elicit) : [];
    return ready.find(({ asked }) => !asked.some((earlier) => earlier.method === method)) ?? ready[0] ?? all[0];
  }

  /** Who may have it next: `anyone` would get from it the verdict that a new one gives. */
  get fitFor(): "anyone" | "unrecorded" | "nobody" {
    if (this.retired || this.written || this.rpc.closed) return "nobody";
    return this.rpc.busy || !this.recorded ? "unrecorded" : "anyone";
  }

  get closedBecause(): string | undefined {
    return this.rpc.closed?.why;
  }

  /** What a host does when the server refuses `server/discover`. */
  fallBackToLegacy(): void {
    this.era = "legacy";
    this.revision = LATEST_LEGACY_REVISION;
  }

  async greet(): Promise<void> {
    const { greeting, revision } = await handshake(this);
    this.greeting = greeting;
    this.revision = revision;
    if (this.era === "legacy") this.rpc.send(notification("notifications/initialized"));
    else this.subscribeToChanges();
  }

  /** A modern server announces a change to a list only to a client that has asked. */
  private subscribeToChanges(): void {
    const lists = ["tools", "prompts", "resources"].filter((list) =>
      at(this.greeting, "capabilities", list, "listChanged"),
    );
    if (lists.length === 0) return;
    const notifications = Object.fromEntries(lists.map((list) => [`${list}ListChanged`, true]));
    this.begin(this.compose("subscriptions/listen", { notifications }), { timeoutMs: Number.POSITIVE_INFINITY });
  }

  compose(method: string, params?: JsonObject): JsonObject {
    const _meta = {
      [META.version]: MODERN_REVISION,
      [META.capabilities]: this.capabilities,
      [META.clientInfo]: CLIENT_INFO,
    };
    return { jsonrpc: "2.0", id: this.nextId++, method, params: this.era === "modern" ? { _meta, ...params } : params };
  }

  begin(message: JsonObject, options: RequestOptions = {}): Pending {
    const { timeoutMs = this.setup.timeoutMs, cancelled, mayWait, invalid, meta, raw, byBinding } = options;
    const isForHandler = HANDLER_METHODS.includes(String(message.method));
    if (!isForHandler) return this.rpc.begin(withMeta(message, meta), { timeoutMs, cancelled, mayWait, invalid });
    const name = at(message, "params", "name");
    const tool = message.method === "tools/call" && typeof name === "string" ? name : undefined;
    if (tool !== undefined) this.setup.permit(tool, byBinding ? { ...this.holder, name: "binding" } : this.holder);
    this.written ||= tool !== undefined && !byBinding && this.setup.tools.writes(tool);
    this.fresh = false;
    const asTask = !raw && !cancelled && tool !== undefined && this.runsOnlyAsTask(tool);
    const send = (next: JsonObject): Pending => {
      // The progress of a task outlives the request that starts it.
      const whole = withMeta(next, this.asksForProgress && !asTask ? { ...this.reportsFor(next), ...meta } : meta);
      return this.rpc.begin(whole, { timeoutMs, cancelled, mayWait, invalid, tool });
    };
    return this.followed(asTask ? withParams(message, { task: {} }) : message, send, options);
  }

  /** Sends a request, and whatever more it takes to get its final answer. */
  private followed(message: JsonObject, send: (message: JsonObject) => Pending, options: RequestOptions): Pending {
    let latest = send(message);
    let declared: JsonObject | undefined;
    const follow = (next: JsonObject): Promise<Reply> => {
      latest = send(withMeta(next, declared));
      return latest.reply;
    };
    const running: Running = { elicit: options.elicit, asked: [] };
    const conclude = (reply: Reply): Promise<Reply> | Reply => {
      if (options.raw || options.cancelled) return reply;
      const taskId = at(message, "params", "task") && taskIdIn(reply);
      if (taskId) return follow(this.compose("tasks/result", { taskId }));
      if (this.era === "legacy") return reply;
      return finalReply(reply, {
        subject: subjectOf({ method: String(message.method), params: message.params }),
        timeoutMs: options.timeoutMs ?? this.setup.timeoutMs,
        retry: (more) => follow({ ...withParams(message, more), id: this.nextId++ }),
        ask: (method, params) => follow(this.compose(method, params)),
        declareTasks: () =>
          (declared = { [META.capabilities]: capabilitiesOf({ ...this.setup.client, tasks: true }, this.era) }),
        answer: (request) => this.answer(request, running),
      });
    };
    if (!options.cancelled) this.running.add(running);
    const reply = latest.reply.then(conclude).then((last) => ({ ...last, asked: running.asked }));
    // This also keeps a reply that nobody waits for from crashing us when it fails.
    const stop = (): void => void this.running.delete(running);
    reply.then(stop, stop);
    const cancel = (): void => {
      stop();
      latest.cancel();
    };
    return { reply, replyCount: () => latest.replyCount(), cancel };
  }

  private reportsFor({ id }: JsonObject): JsonObject {
    return { progressToken: PROGRESS_TOKEN + id, ...(this.era === "modern" && { [META.logLevel]: "debug" }) };
  }

  private runsOnlyAsTask(tool: string): boolean {
    const support = at(this.setup.tools.named(tool, this.era), "execution", "taskSupport");
    return support === "required" && Boolean(at(this.greeting, "capabilities", "tasks", "requests", "tools", "call"));
  }

  async request(method: string, params?: JsonObject, options?: RequestOptions): Promise<Reply> {
    return this.begin(this.compose(method, params), options).reply;
  }

  async call(tool: string, args: JsonObject, options?: RequestOptions): Promise<ToolReply> {
    return toToolReply(await this.request("tools/call", { name: tool, arguments: args }, options));
  }

  async roundTrip(timeoutMs?: number): Promise<void> {
    const ask = (method: string): Promise<Reply> => this.request(method, undefined, { timeoutMs });
    const cheap = ask(this.era === "legacy" ? "ping" : "server/discover");
    // A server that ignores pings fails one check, not all that need to know it is alive.
    if ((await within(1000, cheap)) === LATE) await Promise.race([cheap, ask("tools/list")]);
  }

  sendLine(line: string): void {
    this.rpc.send(line);
  }

  offTheRecord(): void {
    this.recorded = false;
    this.retire();
  }

  async list(name: ListName): Promise<Listing | undefined> {
    const listing = await walkList(this, name);
    if (name === "tools" && listing) this.setup.tools.learn(this.era, listing.items);
    return listing;
  }

  async catalog(): Promise<Catalog> {
    const [tools, prompts] = [await this.list("tools"), await this.list("prompts")];
    this.listedPartly ||= Boolean(tools?.problem ?? prompts?.problem);
    return { tools: tools?.items ?? [], prompts: prompts?.items ?? [] };
  }

  firstCatalog(): Promise<Catalog & { readAt: number }> {
    // The round trip lets a server act on `initialized`, which is when many register their last tools.
    this.first ??= this.roundTrip().then(async () => ({ ...(await this.catalog()), readAt: performance.now() }));
    return this.first;
  }

  retire(): void {
    this.retired = true;
  }

  release(): void {
    this.holder.release(this);
  }

  async close(): Promise<void> {
    this.rpc.shut({ code: "session-closed", why: "the session was closed" });
    // The record of the traffic keeps every session, and a catalog can take tens of megabytes.
    this.first = undefined;
    await this.setup.connection.close();
    await this.child?.stop();
  }
}

function withParams(message: JsonObject, more: JsonObject): JsonObject {
  return { ...message, params: { ...Object(message.params), ...more } };
}

function withMeta(message: JsonObject, meta: JsonObject | undefined): JsonObject {
  return meta ? withParams(message, { _meta: { ...Object(at(message, "params", "_meta")), ...meta } }) : message;
}
