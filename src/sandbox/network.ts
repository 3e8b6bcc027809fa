import type { Socket as UdpSocket } from "node:dgram";
import { writeFileSync } from "node:fs";
import type { Server, Socket } from "node:net";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { at, parseJson } from "../../contracts/core/json.js";
import type { NetworkAttempts } from "../../contracts/core/process.js";
import { SITE, SITE_ORIGIN } from "../../contracts/core/site.js";
import { builtScript } from "../driver/built-script.js";
import { readProc } from "../driver/proc.js";
import type { HolderReply, HolderRequest } from "./holder.js";
import { SANDBOX_HOST } from "./identity.js";
import { HAS_EVERY_ID, idMaps } from "./ids.js";
import { cannotSetUp, Keeper } from "./keeper.js";
import { NameServer } from "./name-server.js";
import type { Programs } from "./programs.js";
import { siteServer } from "./site.js";

/** An empty folder in the run's own /dev, where each launch mounts its store. No shown folder lies above it. */
export const STORE = "/dev/launch";
const LOOPBACK = "127.0.0.1";

type Answer = HolderReply & { handle?: unknown };

/**
 * The run's own loopback. The gate stays outside, and a holder process inside hands it sockets.
 * Some systems take all capabilities from bubblewrap's child, so that child only idles, and our helpers enter beside it.
 */
export class Network {
  readonly nameServer = new NameServer();
  /** Bubblewrap's child, whose namespaces the holder and each launch enter. */
  pid = 0;
  private readonly namespaces: Keeper;
  private holder?: Keeper;
  private nameSocket?: UdpSocket;
  private readonly site = siteServer(() => (this.wasSiteAsked = true));
  private wasSiteAsked = false;
  private readonly waiting = new Map<number, (answer: Answer) => void>();
  private asked = 0;
  private ownConnections = 0;
  private counted = { unroutable: 0, opened: 0, failed: 0 };

  constructor(private readonly programs: Programs) {
    const namespaces = `--unshare-user --uid 0 --gid 0 --unshare-net --unshare-uts --hostname ${SANDBOX_HOST}`;
    // A /dev of its own gives the run its own terminals.
    const files = `--dev-bind / / --dev /dev --bind-try /dev/shm /dev/shm --dir ${STORE}`;
    const flags = `${namespaces} ${files} --die-with-parent --info-fd 3${HAS_EVERY_ID ? " --userns-block-fd 4" : ""}`;
    const command = [programs.bwrap, ...flags.split(" "), "/bin/sh", "-c", "echo ready; read _"];
    this.namespaces = new Keeper(command, ["pipe", "pipe", "pipe", "pipe", "pipe"]);
  }

  async ready(): Promise<void> {
    await Promise.all([this.namespaces.firstLine("starting bubblewrap"), this.findChild()]);
    const command = this.entering([process.execPath, builtScript("src/sandbox/holder.js")]);
    this.holder = new Keeper(command, ["ignore", "ignore", "pipe", "ipc"]);
    this.holder.process.on("message", (reply: HolderReply, handle) =>
      this.waiting.get(reply.id)?.({ ...reply, handle }),
    );
    this.nameSocket = (await this.listener("udp-listener", 53, LOOPBACK)) as UdpSocket;
    this.nameServer.serve(this.nameSocket);
    this.site.listen(await this.listen(SITE.port, SITE.host));
  }

  /** The command that runs this one in the run's namespaces, with every capability there. */
  entering(command: string[]): string[] {
    const namespaces = ["--user", "--net", "--uts", "--mount", "--preserve-credentials"];
    return [this.programs.nsenter, "--target", String(this.pid), ...namespaces, ...command];
  }

  async listen(port = 0, host = LOOPBACK): Promise<Server> {
    return (await this.listener("tcp-listener", port, host)) as Server;
  }

  async dial(host: string, port: number): Promise<Socket> {
    const { handle } = await this.ask({ want: "connection", host, port });
    this.ownConnections++;
    return handle as Socket;
  }

  /** What the launches have tried since the last call. */
  async attempts(): Promise<NetworkAttempts> {
    const [before, now] = [this.counted, this.counters()];
    this.counted = now;
    const [opened, failed] = [now.opened - before.opened, now.failed - before.failed];
    // Libraries look up the machine's own name and addresses without meaning to leave it.
    const hosts = this.nameServer.newLookups().filter((name) => name !== SANDBOX_HOST && !name.endsWith(".arpa"));
    // The site stands for the web.
    if (this.wasSiteAsked) hosts.push(SITE_ORIGIN);
    this.wasSiteAsked = false;
    return {
      hosts,
      outsideAddress: now.unroutable > before.unroutable,
      // A client that finds `localhost` closed over IPv6 goes on to IPv4.
      closedPort: failed > 0 && failed >= opened,
    };
  }

  close(): void {
    this.site.close().closeAllConnections();
    this.nameSocket?.close();
    this.holder?.close();
    this.namespaces.close();
  }

  /** Bubblewrap tells us its child. It would map only one id, so for root it waits until we have mapped them all. */
  private async findChild(): Promise<void> {
    const [, , , info, block] = this.namespaces.process.stdio;
    const told = await this.namespaces.waitFor("starting bubblewrap", text(info as Readable));
    this.pid = Number(at(parseJson(told), "child-pid"));
    try {
      // If it has no child, it has failed, and says why.
      if (this.pid && HAS_EVERY_ID) for (const [file, map] of idMaps()) writeFileSync(`/proc/${this.pid}/${file}`, map);
    } catch (error) {
      throw cannotSetUp((error as Error).message);
    } finally {
      block?.destroy();
    }
  }

  private async listener(want: "tcp-listener" | "udp-listener", port: number, host: string): Promise<unknown> {
    const { handle } = await this.ask({ want, host, port }).catch((error: NodeJS.ErrnoException) => {
      throw error.code === "EACCES" ? cannotSetUp(`it may not listen on port ${port} of its own network`) : error;
    });
    // The holder closes its copy before it answers again. Until then it could take a connection, or keep the port.
    await this.ask({ want: "nothing" });
    return handle;
  }

  private counters(): Network["counted"] {
    const tables = (readProc(this.pid, "net/snmp") ?? "").split("\n").map((line) => line.split(" "));
    const counter = (table: string, name: string): number => {
      const [names = [], values = []] = tables.filter(([first]) => first === `${table}:`);
      return Number(values[names.indexOf(name)]);
    };
    const overIpv6 = Number(readProc(this.pid, "net/snmp6")?.match(/Ip6OutNoRoutes\s+(\d+)/)?.[1] ?? 0);
    return {
      unroutable: counter("Ip", "OutNoRoutes") + overIpv6,
      opened: counter("Tcp", "ActiveOpens") - this.ownConnections,
      failed: counter("Tcp", "AttemptFails"),
    };
  }

  private async ask(request: HolderRequest): Promise<Answer> {
    const holder = this.holder as Keeper;
    const id = ++this.asked;
    // A holder that has gone shows in `waitFor`.
    holder.process.send({ id, ...request }, () => {});
    const answer = await holder.waitFor("opening a socket", new Promise<Answer>((done) => this.waiting.set(id, done)));
    this.waiting.delete(id);
    if (answer.error) throw Object.assign(new Error(), answer.error);
    return answer;
  }
}
