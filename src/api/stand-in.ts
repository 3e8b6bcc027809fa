import { readFileSync, writeFileSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Server, Socket } from "node:net";
import { join, resolve } from "node:path";
import { WATCH_READS } from "../../contracts/core/api.js";
import type { Ports } from "../../contracts/core/ports.js";
import type { Child, Launch } from "../../contracts/core/process.js";
import type { Settings } from "../../contracts/core/settings.js";
import { routeToGive, whyDistrusted } from "../../engine/api/unanswered.js";
import type { Scratch } from "../driver/files.js";
import { orNothing } from "../driver/proc.js";
import { ownerOf } from "../driver/socket-owner.js";
import type { Sandbox } from "../sandbox/sandbox.js";
import { addressesFor, STAND_IN_ADDRESS } from "./addresses.js";
import { type Authority, newAuthority } from "./authority.js";
import { HttpServer } from "./http-server.js";
import { LaunchRequests, RunLog } from "./launch-requests.js";
import type { Dial } from "./messages.js";
import { HookedReads } from "./reads.js";

/** By one of these, nearly every client is told which authorities to trust. */
const TRUST_VARIABLES = [
  "NODE_EXTRA_CA_CERTS",
  "SSL_CERT_FILE",
  "REQUESTS_CA_BUNDLE",
  "CURL_CA_BUNDLE",
  "AWS_CA_BUNDLE",
  "HTTPLIB2_CA_CERTS",
  "DENO_CERT",
];
const ROUTES_SHOWN = 5;
const SYSTEM_AUTHORITIES = "/etc/ssl/certs/ca-certificates.crt";

/** Answers for every host inside the sandbox. Nothing is passed on to the real one. */
export class StandIn {
  private readonly log = new RunLog();
  private readonly running = new Map<Child, LaunchRequests>();
  private readonly owners = new WeakMap<Socket, LaunchRequests>();
  private readonly mocks = new WeakMap<Socket, Dial>();
  private readonly listeners: Server[] = [];
  private readonly server: HttpServer;
  private readonly trust: Record<string, string>;

  private constructor(
    private readonly settings: Settings,
    private readonly scratch: Scratch,
    authority: Authority,
  ) {
    const request = (incoming: IncomingMessage, outgoing: ServerResponse, connection: Socket): void => {
      const owner = this.ownerOf(connection) ?? new LaunchRequests(settings, this.log);
      void owner.serve(incoming, outgoing, connection, this.mocks.get(connection));
    };
    this.server = new HttpServer({ request, distrusted: (host) => this.log.distrusted.add(host) }, authority);
    const file = join(scratch.newFolder(), "authority.pem");
    // The user may have named an authority too, for a mock.
    const theirs = TRUST_VARIABLES.flatMap((name) => settings.env[name] ?? []).map((path) =>
      orNothing(() => readFileSync(resolve(settings.cwd ?? "", path), "utf8")),
    );
    writeFileSync(file, [authority.certificate, ...theirs, ""].join("\n"));
    this.trust = Object.fromEntries(TRUST_VARIABLES.map((name) => [name, file]));
  }

  static async open(settings: Settings, scratch: Scratch, sandbox: Sandbox): Promise<StandIn> {
    const authority = await newAuthority();
    const standIn = new StandIn(settings, scratch, authority);
    for (const { host, port } of addressesFor(settings, settings.launchedUrl)) {
      const listener = await sandbox.listen(port, host);
      standIn.listeners.push(listener.on("connection", (socket) => standIn.server.accept(socket)));
    }
    sandbox.systemFiles.set(SYSTEM_AUTHORITIES, `${authority.certificate}\n`);
    sandbox.nameServer.addressOf = () => STAND_IN_ADDRESS;
    return standIn;
  }

  /** The same ports, whose launches each have an `api`. */
  around(ports: Ports): Ports {
    return { ...ports, api: this.log, start: (launch) => this.start(launch, ports) };
  }

  /** Sees the requests on a connection to a mock, and passes on those that get no other response. */
  tap(connection: Socket, dial: Dial): void {
    this.mocks.set(connection, dial);
    this.server.accept(connection);
    connection.resume();
  }

  /** For a server that did not start. */
  startUpAdvice(): string[] {
    const unanswered = [...this.log.routes].flatMap(([pattern, isProvided]) =>
      isProvided ? [] : `  ${routeToGive(pattern)}`,
    );
    const heading =
      'As it started, it asked a remote API. If it needs the response, give that under "api.routes" in a config:';
    return [
      ...(unanswered.length > 0 ? [heading, ...unanswered.slice(0, ROUTES_SHOWN)] : []),
      ...[whyDistrusted(this.log) ?? []].flat(),
    ];
  }

  close(): void {
    for (const listener of this.listeners) listener.close();
    this.server.close();
  }

  private start(launch: Launch, ports: Ports): Child {
    const reads = launch.env[WATCH_READS] ? new HookedReads(this.scratch.newFolder()) : undefined;
    const requests = new LaunchRequests(this.settings, this.log, reads);
    const env = { ...launch.env, ...this.trust, ...reads?.variables(launch.env) };
    const child = ports.start({ ...launch, env, api: requests });
    this.running.set(child, requests);
    void child.exited.then(() => this.running.delete(child));
    return child;
  }

  /** The search takes milliseconds, so it is made once for each connection. */
  private ownerOf(connection: Socket): LaunchRequests | undefined {
    const known = this.owners.get(connection);
    if (known) return known;
    const child = ownerOf(connection, [...this.running.keys()]);
    const owner = child && this.running.get(child);
    if (owner) this.owners.set(connection, owner);
    return owner;
  }
}
