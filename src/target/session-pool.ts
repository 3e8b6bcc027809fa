import { availableParallelism } from "node:os";
import { MIB } from "../../contracts/core/limits.js";
import { sum } from "../../contracts/core/lists.js";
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
/** More large servers than fit in this would only take turns on the cores. */
const BYTES_PER_CORE = 512 * MIB;
const STALE_AFTER_BOOTS = 8;
/** If no server has replied for as long as this many launches, another starts though the memory is full. */
const QUIET_BOOTS = 2;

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
  private readonly memoryBytes = Math.min(availableParallelism() * BYTES_PER_CORE, process.availableMemory() / 2);
  /** When a boot last began or ended. */
  private bootedAt = 0;
  /** By key, when a kept session was last handed on. */
  private readonly lentAt = new Map<string | undefined, number>();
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
      if (kept?.closedBecause) throw new Skip(`the only session has ended: ${kept.closedBecause}`);
      let patienceMs = this.worthWaitingUntil(request, holder, kept, asked) - performance.now();
      if (patienceMs <= 0 && kept) return this.lend(kept, holder);
      if (patienceMs <= 0 && this.isMemoryFull()) {
        const spare = this.spareSession();
        if (spare) {
          await this.end(spare);
          continue;
        }
        const atWork = this.liveSessions().length - this.idle.length + this.booting.length;
        // Those that hold a session may be waiting for this very launch.
        if (atWork >= availableParallelism())
          patienceMs = Math.max(asked, this.lastReplyAt()) + this.bootMs * QUIET_BOOTS - performance.now();
      }
      if (patienceMs <= 0) return this.boot(request, holder);
      // Whoever needs a fresh session is the first to see what comes back.
      await within(patienceMs, new Promise<void>((wake) => this.waiting[request.fresh ? "unshift" : "push"](wake)));
    }
  }

  private lend(session: RpcSession, holder: Holder): RpcSession {
    this.idle = this.idle.filter((other) => other !== session);
    session.holder = holder;
    this.lentAt.set(this.keys.get(session), performance.now());
    return session;
  }

  /**
   * Waiting is cheaper than a launch while the cores are busy booting, or while a session that fits may come back.
   * The time counts from the last sign that the queue moves, or all who had waited long would launch at once.
   */
  private worthWaitingUntil(request: PoolRequest, holder: Holder, kept: RpcSession | undefined, asked: number): number {
    const key = this.keyOf(request);
    const after = (boots: number, since = 0): number => Math.max(asked, since) + boots * this.bootMs;
    const isLent = (session: RpcSession): boolean =>
      session.holder !== holder && session.fitFor !== "nobody" && !this.idle.includes(session);
    const lent = request.fresh ? [] : [...this.keys].filter(([session, its]) => its === key && isLent(session));
    // To use up a fresh session costs a launch too, for the next check that needs one.
    if (kept) return kept.fresh && lent.length > 0 && !this.settings.url ? after(1) : 0;
    if (this.booting.length >= availableParallelism() || (!request.fresh && this.booting.includes(key)))
      return after(LONGEST_WAIT_IN_BOOTS, this.bootedAt);
    if (lent.length === 0) return 0;
    // With a session for each core, one more helps only if those are held for long.
    return after(2, Math.max(this.bootedAt, lent.length < availableParallelism() ? 0 : (this.lentAt.get(key) ?? 0)));
  }

  /** Whether one more server would take more than the servers' share. Those that are booting will grow. */
  private isMemoryFull(): boolean {
    const sizes = this.launcher.residentSizes();
    const count = Math.max(sizes.length, this.liveSessions().length + this.booting.length);
    if (sizes.length === 0) return false;
    const grown = sizes.toSorted((one, other) => other - one).slice(0, Math.max(1, count - this.booting.length));
    return (sum(grown) / grown.length) * (count + 1) > this.memoryBytes;
  }

  /** An idle session that is unlikely to be missed: another like it is idle too, or it has not been used for long. */
  private spareSession(): RpcSession | undefined {
    const isSpare = (session: RpcSession): boolean =>
      performance.now() - session.repliedAt > this.bootMs * STALE_AFTER_BOOTS ||
      this.idle.some((other) => other !== session && this.keys.get(other) === this.keys.get(session));
    const spares = this.idle.filter(isSpare);
    return spares.find(({ fresh }) => !fresh) ?? spares[0];
  }

  private end(session: RpcSession): Promise<void> {
    this.idle = this.idle.filter((other) => other !== session);
    this.keys.delete(session);
    const ending = session.close();
    this.inBackground(ending);
    return ending;
  }

  private liveSessions(): RpcSession[] {
    return [...this.keys.keys()].filter(({ closedBecause }) => !closedBecause);
  }

  private lastReplyAt(): number {
    return Math.max(this.bootedAt, ...this.liveSessions().map(({ repliedAt }) => repliedAt));
  }

  private async boot(request: PoolRequest, holder: Holder): Promise<RpcSession> {
    const key = this.keyOf(request);
    this.booting.push(key);
    this.bootedAt = performance.now();
    try {
      const session = await this.open(request, holder);
      await this.adopt(session, request).catch((error: unknown) => {
        this.inBackground(session.close());
        throw error;
      });
      return session;
    } finally {
      this.booting.splice(this.booting.indexOf(key), 1);
      this.bootedAt = performance.now();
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
    else void this.end(session);
    this.wakeAll();
  }

  /** A server's ending need not hold up the next check. */
  inBackground(ending: Promise<void>): void {
    // Its memory may be what another launch waits for.
    this.ending.push(ending.finally(() => this.wakeAll()));
  }

  async closeIdle(): Promise<void> {
    for (const session of this.idle) void this.end(session);
    await Promise.all(this.ending.splice(0));
  }

  async closeAll(): Promise<void> {
    if (this.settings.url) this.idle = [...this.keys.keys()];
    this.inBackground(this.launcher.close());
    await this.closeIdle();
  }

  private keyOf({ era, env = {}, command, http = false, client = {}, idOffset, pathPrefix }: PoolRequest): string {
    const launch = this.settings.url ? [] : [Object.entries(env).sort(), command, http && !this.settings.launchedUrl];
    return JSON.stringify([era, capabilitiesOf(client, era), client.roots, ...launch, idOffset, pathPrefix]);
  }
}
