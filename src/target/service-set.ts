import type { Ports } from "../../contracts/core/ports.js";
import type { Child, Launch } from "../../contracts/core/process.js";
import type { Service, Settings } from "../../contracts/core/settings.js";
import { LATE, pause, seconds, within } from "../../contracts/core/time.js";
import { hiddenFilesAdvice } from "../sandbox/hidden-advice.js";
import { StartFailure, UsageError } from "../usage-error.js";
import { whyNotListening } from "./listening.js";

/** A database opens its port a moment before it takes commands, so its first reset is tried again after each of these. */
const RESET_PAUSES_MS = [50, 200, 750, 3000];

/** A service ended as it started, as one does that needs a file or a port which another copy holds. */
export class ServiceEnded extends StartFailure {}

/** One running copy of every service. They start in the order given, so one may use those before it. */
export class ServiceSet {
  /** Something was sent to a service since it was last fresh. */
  isUsed = false;
  private readonly running = new Map<string, Child>();
  private isStopped = false;

  constructor(
    private readonly settings: Settings,
    private readonly ports: Ports,
    /** By `port:NAME`, where each service of this set listens. */
    private readonly placeholders: Record<string, string>,
  ) {}

  portOf(name: string): number {
    return Number(this.placeholders[`port:${name}`]);
  }

  async start(): Promise<void> {
    for (const [name, service] of Object.entries(this.settings.services)) await this.startOne(name, service);
  }

  /** Makes each service as it was at first: by its `reset`, or else by starting it again. */
  async refresh(): Promise<void> {
    if (!this.isUsed) return;
    await this.requireRunning();
    this.isUsed = false;
    for (const [name, service] of Object.entries(this.settings.services)) {
      if (service.reset) await this.reset(name, service.reset);
      else await this.startOne(name, service);
    }
  }

  /** The server would be blamed for what its back end did not answer. */
  async requireRunning(): Promise<void> {
    for (const [name, child] of this.running) {
      if (!(await this.ports.isListening(this.urlOf(name))))
        throw new UsageError(`the service ${name} stopped during the run`, child.lastStderr());
    }
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    await Promise.all([...this.running.values()].map((child) => child.stop()));
  }

  private async startOne(name: string, { command, env = {}, reset }: Service): Promise<void> {
    const { ports, settings } = this;
    const earlier = this.running.get(name);
    this.running.delete(name);
    await earlier?.stop();
    const placeholders = { ...this.placeholders, port: String(this.portOf(name)) };
    const child = this.launch(
      await ports.prepare({ command, env, cwd: settings.cwd, placeholders, laterCommand: reset }),
    );
    const why = await whyNotListening(child, this.urlOf(name), ports, settings.timeoutMs);
    if (why || this.isStopped) {
      const Failure = child.processTree().length === 0 ? ServiceEnded : StartFailure;
      await child.stop();
      throw new Failure(`the service ${name} did not start: ${why}`, child.lastStderr(), hiddenFilesAdvice(child));
    }
    this.running.set(name, child);
    // So a new service and one that was reset are in the same state.
    if (reset) await this.reset(name, reset, RESET_PAUSES_MS);
  }

  /** The command runs beside the service, with its files, variables and port. */
  private async reset(name: string, command: string[], [wait, ...later]: number[] = []): Promise<void> {
    const { timeoutMs } = this.settings;
    const child = this.launch({ ...(this.running.get(name) as Child).launch, command });
    child.endInput();
    const exit = await within(timeoutMs, child.exited);
    const why = exit === LATE ? `it did not end within ${seconds(timeoutMs)}` : exit.code !== 0 && (await child.silent);
    await child.stop();
    if (!why) return;
    if (wait === undefined || exit === LATE)
      throw new UsageError(`services.${name}.reset failed: ${why.replace(/^the server/, "it")}`, child.lastStderr());
    await pause(wait);
    return this.reset(name, command, later);
  }

  private launch(launch: Launch): Child {
    if (this.isStopped) throw new UsageError("the run is over");
    return this.ports.start(launch);
  }

  private urlOf(name: string): string {
    return `http://localhost:${this.portOf(name)}`;
  }
}
