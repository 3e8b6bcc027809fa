import type { Server } from "node:net";
import type { ApiLog } from "./api.js";
import type { HostRequest, HostSession } from "./host.js";
import type { JsonObject } from "./json.js";
import type { Child, CommandRun, Launch, Terminal } from "./process.js";
import type { Era } from "./session.js";
import type { Owner, OwnerSource } from "./settings.js";
import type { Connection, Endpoint, HttpReply, HttpRequest, SdkClient } from "./transport.js";

/** All the ways in which a check reaches the world. A control wraps these. */
export interface Ports {
  /** Gives a launch the values of its placeholders and, under `--sandbox`, its sandbox. Call it before `start`. */
  prepare(launch: Launch): Promise<Launch>;
  /** Starts a process and follows everything that it starts. */
  start(launch: Launch): Child;
  /**
   * Remembers the files of a running launch, and those in `folders`. The function that it gives puts them back, and
   * returns false if it cannot: only a new launch is fresh then. `wasOnlyRead` spares a service that has no `reset`.
   */
  snapshot(launch: Launch, folders: string[]): (wasOnlyRead?: boolean) => Promise<boolean>;
  /** Carries JSON-RPC lines to and from a server. Sessions and SDK clients sit on top of this. */
  connect(endpoint: Endpoint): Connection;
  http(request: HttpRequest): Promise<HttpReply>;
  /** Listens on a free port of the loopback that launches see, for a fixture of ours. */
  listen(): Promise<Server>;
  isListening(url: string): Promise<boolean>;
  /** The official client of an era, after its own handshake on the connection. */
  sdkClient(era: Era, connection: Connection): Promise<SdkClient>;
  /** One use of the server's command line. `launch` turns a request into a process. */
  commandLine<Request>(request: Request, launch: (request: Request) => Promise<Child>): Promise<CommandRun>;
  /** A new PTY. Throws a `Skip` where none can be made. */
  terminal(): Promise<Terminal>;
  /** One turn of a real host on a server, in which we play the model. */
  host(request: HostRequest): Promise<HostSession>;
  /** Sees each answer that a binding has translated, and returns the one to judge. Only a fault sets it. */
  answer?(question: string, answer: unknown, asked: unknown): unknown;
  /** Present where the stand-in for remote APIs runs. */
  api?: ApiLog;
  /** By `port:NAME`, the port at which every launch reaches a service. */
  servicePorts?: Record<string, string>;
  /** A second copy of the services does not start, so launches must take turns. */
  hasSingleServices?: boolean;
  files: Files;
  /** A module's exports. */
  load(path: string): Promise<JsonObject>;
  /** A new owner, made from its module's exports. */
  newOwner(source: OwnerSource, exports: JsonObject): Owner;
  /** The clock that start-up is timed by, in milliseconds. */
  now(): number;
}

export interface Files {
  /** Undefined if there is no such file. */
  read(path: string): Buffer | undefined;
  /** Makes the folders above it too. */
  write(path: string, content: Uint8Array | string, options?: { executable?: boolean }): void;
  /** Undefined if there is no such file. */
  size(path: string): number | undefined;
  list(folder: string): string[];
  /** With a `mode`, the folder has exactly that one afterwards. */
  makeFolder(path: string, options?: { mode?: number }): void;
  /** Where the server's PATH finds a program. */
  which(program: string): string | undefined;
}
