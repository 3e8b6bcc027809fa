import { join } from "node:path";
import type { Description } from "../../contracts/binary/binding.js";
import type { Context, Observation, ServerFacts } from "../../contracts/core/context.js";
import { Skip } from "../../contracts/core/outcome.js";
import type { Ports } from "../../contracts/core/ports.js";
import type { Child } from "../../contracts/core/process.js";
import type { SessionOptions } from "../../contracts/core/session.js";
import type { Settings } from "../../contracts/core/settings.js";
import { whenAborted } from "../../contracts/core/time.js";
import type { AnyCheck, WrittenBinding } from "../../contracts/index.js";
import { boundTools } from "../../engine/explore/tool-access.js";
import type { Scratch } from "../driver/files.js";
import { UsageError } from "../usage-error.js";
import { throughBinding } from "./bound-server.js";
import type { CallLimits } from "./call-limits.js";
import { type ChosenBinding, chooseBinding } from "./choose-binding.js";
import { NEEDS_LAUNCH } from "./launcher.js";
import { type Probe, probe } from "./probe.js";
import { Scope } from "./scope.js";
import { type PoolRequest, SessionPool } from "./session-pool.js";
import { inCheckOrder, keptInCheckOrder } from "./traffic-order.js";

export interface TargetSetup {
  settings: Settings;
  customBinding?: WrittenBinding;
  /** What an earlier run inferred of the same server, which a planted fault must not change. */
  inferred?: Description;
  customCheckIds?: string[];
  ports: Ports;
  scratch: Scratch;
  limits: CallLimits;
  /** What an earlier probe of the same server showed, which saves a launch. */
  known?: Pick<ServerFacts, "eras" | "singleCopy">;
  /** Ends the run early. */
  stop?: AbortSignal;
}

/** One pass over one server: the state that its checks share. */
export class Target {
  private readonly observations = new Map<Observation<unknown>, { result: Promise<unknown>; scope: Scope }>();

  private constructor(
    readonly setup: TargetSetup,
    readonly pool: SessionPool,
    readonly probed: Probe,
    public chosen: ChosenBinding,
  ) {}

  /** Starts the server, hands the run to `use`, and leaves nothing running. It gives up as soon as `meanwhile` fails. */
  static async with<Result>(
    setup: TargetSetup,
    use: (target: Target) => Promise<Result>,
    meanwhile?: () => Promise<unknown>,
  ): Promise<Result> {
    const { settings, ports, limits, customBinding } = setup;
    const pool = new SessionPool(settings, ports, limits);
    try {
      const ready = await Promise.race([
        Promise.all([probe(settings, pool, setup.known), meanwhile?.()]),
        whenAborted(setup.stop),
      ]);
      if (typeof ready === "string")
        throw new UsageError(`the run stopped before the server had listed its tools, because ${ready}`);
      const [probed] = ready;
      const { tools } = probed.facts.catalog;
      const chosen = chooseBinding(settings, customBinding, tools);
      pool.tools.bound = boundTools(chosen);
      limits.meter({ settings, binding: chosen.binding, server: probed.facts });
      return await use(new Target(setup, pool, probed, chosen));
    } finally {
      await pool.closeAll();
    }
  }

  /** Has the checks' readers see the traffic from here on, and what the probe heard. */
  async listenFor(checks: AnyCheck[]): Promise<void> {
    const known = { settings: this.setup.settings, binding: this.chosen.binding, server: this.probed.facts };
    for (const reader of new Set(checks.flatMap(({ reads = [] }) => reads)))
      this.pool.traffic.listen(reader, await reader(known));
    // A user's check may read any line afterwards.
    this.pool.traffic.keepsReplies = checks.some(({ id }) => this.setup.customCheckIds?.includes(id));
  }

  /** Gives `work` a context of its own, and takes back all that it held. */
  async scoped<Result>(scope: Scope, work: (context: Context) => Promise<Result>): Promise<Result> {
    try {
      return await work(this.contextFor(scope));
    } finally {
      scope.releaseAll();
    }
  }

  private contextFor(scope: Scope): Context {
    const { pool, chosen } = this;
    const { settings, ports, scratch, limits } = this.setup;
    const server = this.probed.facts;
    const request = (options: SessionOptions = {}): PoolRequest => ({
      ...options,
      era: options.era ?? server.eras[0],
      httpLaunch: chosen.binding.http,
    });
    const context: Context = {
      settings,
      server,
      ports,
      binding: chosen.binding,
      absentTools: chosen.absentTools,
      session: async (options) => scope.hold(await pool.acquire(request(options), scope)),
      async ungreetedSession(options) {
        if (settings.url) throw new Skip(NEEDS_LAUNCH);
        // Such a launch may be timed, and starting services is no part of its time.
        return scope.hold(await pool.open({ ...request(options), ownServices: false }, scope));
      },
      async start(options = {}) {
        const child = await pool.launcher.start(options);
        scope.started(child);
        return child;
      },
      async serve() {
        const served = await pool.launcher.serve({}, (started) => scope.started(started));
        return { child: served.child, connection: pool.launcher.connect(served) };
      },
      permit: (tool) => limits.permit(tool, scope.name),
      allowance: (tool) => limits.allowance(tool, scope.name),
      async terminal() {
        const terminal = await ports.terminal();
        scope.started(terminal.child);
        return terminal;
      },
      async sdkClient(era) {
        if (settings.url) throw new Skip(NEEDS_LAUNCH);
        const { child, connection } = await context.serve();
        const client = await ports.sdkClient(era, connection);
        const callTool: typeof client.callTool = async (tool, args) => {
          limits.permit(tool, scope.name);
          return client.callTool(tool, args);
        };
        return { ...client, callTool, release: () => pool.inBackground((child as Child).stop()) };
      },
      through: (session, use) => throughBinding(context, session, use),
      observe: (observation) => this.observe(observation, scope),
      traffic: () => inCheckOrder(pool.traffic),
      read: (reader) => keptInCheckOrder(pool.traffic, reader),
      scratchPath: (name) => join(scratch.newFolder(), name),
    };
    return context;
  }

  private observe<Result>(observation: Observation<Result>, observer: Scope): Promise<Result> {
    let entry = this.observations.get(observation);
    if (!entry) {
      const scope = new Scope(this.pool, undefined, observation.name);
      entry = { scope, result: this.scoped(scope, observation) };
      this.observations.set(observation, entry);
    }
    observer.observe(entry.scope);
    return entry.result as Promise<Result>;
  }
}
