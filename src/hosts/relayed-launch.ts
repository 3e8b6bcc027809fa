import type { Writable } from "node:stream";
import type { HostLaunch, Served } from "../../contracts/core/host.js";
import { at, isObject, type JsonObject, objectsIn, parseJson } from "../../contracts/core/json.js";
import type { Child, ProcessInfo } from "../../contracts/core/process.js";
import { callIn, META, type Named, type Reply, type ToolCall } from "../../contracts/core/session.js";
import { resultOrError } from "../driver/rpc.js";
import { processesByRole, type Role } from "./ending.js";

/** Answers a call itself with a result, or lets it through to the server with a listener for the reply. */
export type CallHandler = (call: ToolCall, lacksTask: boolean) => JsonObject | ((reply: Reply) => void);

/** One launch of the server behind a relay. It passes lines both ways, and does to the server what the host does to the relay. */
export class RelayedLaunch implements HostLaunch {
  child?: Child;
  handshakeMs?: number;
  hasUnreadPages?: boolean;
  closed?: string;
  /** As the host tells its servers. */
  hostVersion?: string;
  /** Why we could not launch the server. */
  failure?: unknown;
  readonly listings: Named[][] = [];
  readonly endedBy: string[] = [];
  /** The relay's processes that have reported. */
  readonly roles = new Set<Role>();
  private readonly startedAt = performance.now();
  private readonly served: Promise<Served | undefined>;
  private readonly awaited = new Map<unknown, (reply: Reply) => void>();
  private processes?: Record<Role, ProcessInfo[]>;

  constructor(
    serving: Promise<Served>,
    private readonly relay: Writable,
    private readonly onCall: CallHandler,
  ) {
    this.served = serving.then(
      (served) => this.attach(served),
      (error: unknown) => {
        this.failure = error;
        return void relay.end();
      },
    );
  }

  fromHost(line: string): void {
    const message = parseJson(line);
    if (isObject(message) && message.method && "id" in message) {
      const handling =
        message.method === "tools/call"
          ? this.onCall(callIn(message), this.lacksTask(message))
          : this.listenerFor(message);
      if (typeof handling !== "function") {
        this.answer(message, handling);
        return;
      }
      this.awaited.set(message.id, (reply) => handling({ ...reply, exchange: { ...reply.exchange, sent: line } }));
    }
    void this.served.then((served) => served?.connection.send(line));
  }

  /** `how` is a signal's name, or `stdin EOF`. */
  end(role: Role, how: string): void {
    // The relay leaves by itself once the server has.
    if (role === "server" && this.relay.writableEnded) return;
    if (role === "server") this.endedBy.push(how);
    void this.served.then(() => {
      const { child } = this;
      if (!child) return void this.relay.end();
      this.processes ??= processesByRole(child);
      if (how === "stdin EOF") return child.endInput();
      for (const member of this.processes[role]) child.signal(how as NodeJS.Signals, member);
    });
  }

  async close(): Promise<void> {
    await (await this.served)?.connection.close();
    await this.child?.stop();
  }

  /** Whether this is a plain call of a tool that runs only as a task. */
  private lacksTask({ params }: JsonObject): boolean {
    const tool = this.listings.at(-1)?.find(({ name }) => name === at(params, "name"));
    return at(tool, "execution", "taskSupport") === "required" && !at(params, "task");
  }

  private attach(served: Served): Served {
    this.child = served.child;
    served.connection.listen({
      line: (line) => this.fromServer(line),
      lost: (id, message) => this.fromServer(JSON.stringify({ jsonrpc: "2.0", id, error: { code: -32603, message } })),
      closed: (cause) => {
        if (this.endedBy.length === 0) this.closed = cause;
        this.relay.end();
      },
    });
    return served;
  }

  private fromServer(line: string): void {
    const message = parseJson(line);
    if (isObject(message) && !message.method) {
      this.awaited.get(message.id)?.({ ...resultOrError(message), exchange: { received: line } });
      this.awaited.delete(message.id);
    }
    if (this.relay.writable) this.relay.write(`${line}\n`);
  }

  private answer({ id, params }: JsonObject, result: JsonObject): void {
    const ofItsEra = at(params, "_meta", META.version) ? { resultType: "complete", ...result } : result;
    this.fromServer(JSON.stringify({ jsonrpc: "2.0", id, result: ofItsEra }));
  }

  private listenerFor({ method, params }: JsonObject): (reply: Reply) => void {
    const version = at(params, "clientInfo", "version") ?? at(params, "_meta", META.clientInfo, "version");
    if (typeof version === "string") this.hostVersion = version;
    return ({ result }) => {
      if (!result) return;
      if (method === "initialize" || method === "server/discover")
        this.handshakeMs = performance.now() - this.startedAt;
      if (method !== "tools/list") return;
      if (at(params, "cursor") === undefined) this.listings.push([]);
      this.hasUnreadPages = Boolean(result.nextCursor);
      this.listings.at(-1)?.push(...(objectsIn(result.tools) as Named[]));
    };
  }
}
