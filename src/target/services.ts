import type { AddressInfo, Server, Socket } from "node:net";
import { caught } from "../../contracts/core/outcome.js";
import type { Placeholders } from "../../contracts/core/placeholders.js";
import type { Ports } from "../../contracts/core/ports.js";
import type { Child, Launch } from "../../contracts/core/process.js";
import type { Settings } from "../../contracts/core/settings.js";
import type { Machine } from "../driver/machine.js";
import { HAS_PROC } from "../driver/proc.js";
import { ownerOf } from "../driver/socket-owner.js";
import { freePort } from "./real-ports.js";
import { ServiceEnded, ServiceSet } from "./service-set.js";

/** A set of services, while one launch has it to itself. */
interface Lease {
  set: ServiceSet;
  /** Two, where a launch is started twice on the same files. */
  children: Child[];
  /** Each open connection, with the name of its service. */
  connections: Map<Socket, string>;
}

/**
 * The services of a run. A launch that asks for it gets a fresh set of its own, and the others share one. Where a second
 * set does not start, launches take turns with the first, which is made fresh between them.
 * All know a service by the same port, on which a relay listens, so a catalog that shows it is the same in each launch.
 */
export class Services {
  /** By `port:NAME`, the ports of the relays. */
  private readonly placeholders: Placeholders = {};
  private readonly listeners: Server[] = [];
  private readonly sockets = new Set<Socket>();
  private readonly sets = new Set<ServiceSet>();
  private readonly spare: ServiceSet[] = [];
  private readonly leases = new Map<symbol, Lease>();
  private shared?: ServiceSet;
  private isSingleSet = false;
  private failure?: unknown;

  constructor(
    private readonly settings: Settings,
    private readonly machine: Machine,
    private readonly ports: Ports,
    /** The ports that the run has given out. */
    private readonly givenPorts: Set<string>,
    /** Takes over each connection that speaks HTTP, so that its requests can be seen. */
    private readonly tapHttp?: (client: Socket, dial: () => Promise<Socket>) => void,
  ) {}

  async open(): Promise<void> {
    for (const name of Object.keys(this.settings.services)) {
      const listener = await this.machine.listen();
      this.listeners.push(listener.on("connection", (client) => void this.relay(name, client)));
      this.placeholders[`port:${name}`] = String((listener.address() as AddressInfo).port);
    }
    this.shared = await this.newSet();
    await this.shared.start();
    // Without /proc we cannot tell whose connection is whose.
    this.isSingleSet = !HAS_PROC || !(await this.addSpare());
    if (this.isSingleSet) this.spare.push(this.shared);
  }

  /** The run's ports, whose launches reach the services. */
  around(): Ports {
    const { ports } = this;
    return {
      ...ports,
      servicePorts: this.placeholders,
      hasSingleServices: this.isSingleSet,
      prepare: (launch) => this.prepare(launch),
      start: (launch) => {
        const child = ports.start(launch);
        this.leaseOf(launch)?.children.push(child);
        return child;
      },
      snapshot: (launch, folders) => {
        const restoreFiles = ports.snapshot(launch, folders);
        return async (wasOnlyRead = false) => (await this.restore(launch, wasOnlyRead)) && restoreFiles();
      },
    };
  }

  /** Throws if a service has failed, since no verdict on the server holds then. */
  async requireSound(): Promise<void> {
    if (this.failure) throw this.failure;
    for (const set of this.sets) await set.requireRunning();
  }

  async close(): Promise<void> {
    for (const listener of this.listeners) listener.close();
    for (const socket of this.sockets) socket.destroy();
    await Promise.all([...this.sets].map((set) => set.stop()));
  }

  private async prepare(given: Launch): Promise<Launch> {
    const launch = { ...given, placeholders: { ...this.placeholders, ...given.placeholders } };
    const set = launch.ownServices ? await this.noting(this.freshSet()) : undefined;
    if (!set) return this.ports.prepare(launch);
    const services = Symbol("lease");
    this.leases.set(services, { set, children: [], connections: new Map() });
    return this.ports.prepare({ ...launch, services });
  }

  /** False if a second copy of some service does not start. */
  private async addSpare(): Promise<boolean> {
    const set = await this.newSet();
    const ended = await set.start().catch(caught(ServiceEnded));
    if (ended) {
      this.sets.delete(set);
      await set.stop();
    } else this.spare.push(set);
    return !ended;
  }

  /** Undefined for a launch that runs beside the one whose turn it is, which only one that calls no tool does. */
  private async freshSet(): Promise<ServiceSet | undefined> {
    this.takeBackEnded();
    const spare = this.spare.pop();
    if (spare) return spare.refresh().then(() => spare);
    if (this.isSingleSet) return undefined;
    const set = await this.newSet();
    await set.start();
    return set;
  }

  private takeBackEnded(): void {
    for (const [key, { set, children, connections }] of this.leases) {
      if (children.length === 0 || !children.every((child) => child.isStopped)) continue;
      for (const socket of connections.keys()) socket.destroy();
      this.leases.delete(key);
      this.spare.push(set);
    }
  }

  /** False if that would cut a connection which the server holds, unless the server only read. */
  private async restore(launch: Launch, wasOnlyRead: boolean): Promise<boolean> {
    const lease = this.leaseOf(launch);
    if (!lease?.set.isUsed) return true;
    if ([...lease.connections.values()].some((name) => !this.settings.services[name]?.reset)) return wasOnlyRead;
    await this.noting(lease.set.refresh());
    return true;
  }

  private async relay(name: string, client: Socket): Promise<void> {
    this.track(client);
    const leases = [...this.leases.values()];
    const owner = ownerOf(
      client,
      leases.flatMap(({ children }) => children.filter(({ isStopped }) => !isStopped)),
    );
    const lease = leases.find(({ children }) => owner && children.includes(owner));
    const set = lease?.set ?? (this.shared as ServiceSet);
    lease?.connections.set(client, name);
    client.on("close", () => lease?.connections.delete(client));
    const service = await this.machine.dial("localhost", set.portOf(name)).catch(() => undefined);
    if (!service || client.destroyed) return void [client, service].map((socket) => socket?.destroy());
    this.track(service);
    const endClient = (): void => client.destroySoon();
    service.on("close", endClient).pipe(client);
    client.on("close", () => service.destroySoon());
    client.once("end", () => service.end());
    client.once("data", (first: Buffer) => {
      client.pause().unshift(first);
      if (!this.tapHttp || !isPlainHttp(first)) return void client.on("data", () => (set.isUsed = true)).pipe(service);
      service.off("close", endClient).unpipe(client).destroy();
      // Each request gets a connection of its own to the service, so a restart cuts none.
      lease?.connections.delete(client);
      this.tapHttp(client, () => {
        set.isUsed = true;
        return this.machine.dial("localhost", set.portOf(name));
      });
    });
  }

  private track(socket: Socket): void {
    // A client may end its side and still wait for the answer.
    socket.allowHalfOpen = true;
    this.sockets.add(socket.setNoDelay());
    socket.on("error", () => {}).on("close", () => this.sockets.delete(socket));
  }

  private async newSet(): Promise<ServiceSet> {
    const placeholders: Placeholders = {};
    for (const name of Object.keys(this.placeholders))
      placeholders[name] = await freePort(this.machine, this.givenPorts);
    const set = new ServiceSet(this.settings, this.ports, placeholders);
    this.sets.add(set);
    return set;
  }

  private leaseOf({ services }: Launch): Lease | undefined {
    return services && this.leases.get(services);
  }

  /** A check may swallow the error, so it is kept for the end of the run. */
  private noting<Value>(work: Promise<Value>): Promise<Value> {
    work.catch((error: unknown) => (this.failure ??= error));
    return work;
  }
}

function isPlainHttp(start: Buffer): boolean {
  const head = start.toString("latin1", 0, 8192);
  return /^[A-Z]{3,10} \S+ HTTP\/1\.[01]\r\n/.test(head) && !/^upgrade:/im.test(head);
}
