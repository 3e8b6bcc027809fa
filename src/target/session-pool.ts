import { availableParallelism } from "node:os";
import { Skip } from "../../contracts/core/outcome.js";
import type { Ports } from "../../contracts/core/ports.js";
import type { Era } from "../../contracts/core/session.js";
import type { Settings } from "../../contracts/core/settings.js";
import { within } from "../../contracts/core/time.js";
import { capabilitiesOf } from "../driver/client-features.js";
import { ListedTools } from "../driver/listed-tools.js";
import { type Holder, RpcSession } from "../driver/session.js";
import { TrafficLog } from "../driver/traffic-log.js";
import type { CallLimits } from "./call-limits.js";
import { Launcher, type LaunchRequest, NEEDS_LAUNCH } from "./launcher.js";

const LONGEST_WAIT_IN_BOOTS = 8;

export type PoolRequest = LaunchRequest & { era: Era };

/** Launches are the cost, so a session that a check leaves in good order goes to the next one that fits. */
export class SessionPool {
  readonly traffic = new TrafficLog();
  readonly tools = new ListedTools((tools) => this.limits.announced(tools));
  readonly launcher: Launcher;
  /** What the first launch took. */
  bootMs = 0;
  private readonly waiting: (() => void)[] = [];
  private readonly booting: string[] = [];
  private readonly keys = new Map<RpcSession, string>();
  private idle: RpcSession[] = [];
  private readonly ending: Promise<void>[] = [];

  constructor(
    private readonly settings: Settings,
    readonly ports: Ports,
    private readonly limits: CallLimits,
  ) {
    this.launcher = new Launcher(settings, ports, () => this.closeIdle());
  }

  async acquire({ recorded = true, ...request }: PoolRequest, holder: Holder): Promise<RpcSession> {
    const session = await this.keptOrNew({ ...request, recorded }, holder);
    if (!recorded) session.recorded = false;
    session.asksForProgress = request.progress ?? false;
    return session;
  }

  private async keptOrNew(request: PoolRequest, holder: Holder): Promise<RpcSession> {
    const { url } = this.settings;
    if (url && (request.fresh || !request.recorded || request.env || request.command)) throw new Skip(NEEDS_LAUNCH);
    const asked = performance.now();
    for (;;) {
      const kept = this.findKept(request);
      const patienceMs = asked + this.bootMs * this.bootsWorthWaiting(request, holder, kept) - performance.now();
      if (kept?.closedBecause) throw new Skip(`the only session has ended: ${kept.closedBecause}`);
      if (kept && patienceMs <= 0) {
        this.idle = this.idle.filter((session) => session !== kept);
        kept.holder = holder;
        return kept;
      }
      if (patienceMs <= 0) return this.boot(request, holder);
      // Whoever needs a fresh session is the first to see what comes back.
      await within(patienceMs, new Promise<void>((wake) => this.waiting[request.fresh ? "unshift" : "push"](wake)));
    }
  }

  /** Waiting is cheaper than a launch while the cores are busy booting, or while a session that fits may come back. */
  private bootsWorthWaiting(request: PoolRequest, holder: Holder, kept: RpcSession | undefined): number {
    const key = this.keyOf(request);
    const isLent = (session: RpcSession): boolean =>
      session.holder !== holder && session.fitFor !== "nobody" && !this.idle.includes(session);
    const mayComeBack = !request.fresh && [...this.keys].some(([session, its]) => its === key && isLent(session));
    // To use up a fresh session costs a launch too, for the next check that needs one.
    if (kept) return Number(kept.fresh && mayComeBack && !this.settings.url);
    if (this.booting.length >= availableParallelism()) return LONGEST_WAIT_IN_BOOTS;
    if (!request.fresh && this.booting.includes(key)) return LONGEST_WAIT_IN_BOOTS;
    return mayComeBack ? 2 : 0;
  }

  private async boot(request: PoolRequest, holder: Holder): Promise<RpcSession> {
    const key = this.keyOf(request);
    this.booting.push(key);
    try {
      const session = await this.open(request, holder);
      await this.adopt(session, request).catch((error: unknown) => {
        this.inBackground(session.close());
        throw error;
      });
      return session;
    } finally {
      this.booting.splice(this.booting.indexOf(key), 1);
      this.wakeAll();
    }
  }

  private wakeAll(): void {
    for (const wake of this.waiting.splice(0)) wake();
  }

  /** The most used session that will do, so that the fresh ones are kept for those who need one. */
  private findKept(request: PoolRequest): RpcSession | undefined {
    const oldestFirst = [...this.keys].filter(([, key]) => key === this.keyOf(request)).map(([session]) => session);
    // A running service gets one session, whatever state it is in.
    if (this.settings.url) return oldestFirst[0];
    const fitting = oldestFirst.filter((session) => this.idle.includes(session));
    const sound = fitting.filter(({ fitFor }) => fitFor === "anyone");
    const provoked = request.recorded ? undefined : fitting.find(({ fitFor }) => fitFor === "unrecorded");
    const used = request.fresh ? undefined : (provoked ?? sound.find(({ fresh }) => !fresh));
    return used ?? sound.find(({ fresh }) => fresh);
  }

  /** Greets an opened session, which makes it one that the pool may hand on. */
  async adopt(session: RpcSession, request: PoolRequest): Promise<void> {
    await session.greet();
    this.keys.set(session, this.keyOf(request));
  }

  async open(request: PoolRequest, holder: Holder): Promise<RpcSession> {
    const { timeoutMs } = this.settings;
    const { child, url } = await this.launcher.serve(request, (started) => holder.started(started));
    const { era, client = {}, recorded = true } = request;
    const { traffic, tools } = this;
    const inputSchemaOf = (tool: string): unknown => tools.named(tool, era)?.inputSchema;
    const connection = this.launcher.connect({ child, url }, { inputSchemaOf });
    const permit = (tool: string, { name }: Holder): void => this.limits.permit(tool, name);
    const session = new RpcSession({ era, client, connection, child, url, timeoutMs, traffic, tools, permit }, holder);
    session.recorded = recorded;
    return session;
  }

  release(session: RpcSession): void {
    // Few checks ask for a client with capabilities, and a server may treat it differently ever after.
    if (Object.keys(session.capabilities).length > 0) this.keys.delete(session);
    if (this.settings.url && this.keys.has(session)) return;
    if (this.keys.has(session) && session.fitFor !== "nobody") this.idle.push(session);
    else this.inBackground(session.close());
    this.wakeAll();
  }

  /** A server's ending need not hold up the next check. */
  inBackground(ending: Promise<void>): void {
    this.ending.push(ending);
  }

  async closeIdle(): Promise<void> {
    for (const session of this.idle.splice(0)) this.inBackground(session.close());
    await Promise.all(this.ending.splice(0));
  }

  async closeAll(): Promise<void> {
    if (this.settings.url) this.idle = [...this.keys.keys()];
    this.inBackground(this.launcher.close());
    await this.closeIdle();
  }

  private keyOf({ era, env = {}, command, http = false, client = {} }: PoolRequest): string {
    const launch = this.settings.url ? [] : [Object.entries(env).sort(), command, http && !this.settings.launchedUrl];
    return JSON.stringify([era, capabilitiesOf(client, era), client.roots, ...launch]);
  }
}
