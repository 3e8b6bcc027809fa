import type { Binding, BoundServer } from "./binding.js";
import type { Allowance } from "./call-share.js";
import type { Served } from "./host.js";
import type { JsonObject } from "./json.js";
import type { Ports } from "./ports.js";
import type { Child, Terminal } from "./process.js";
import type { Arrival, Catalog, Era, Kept, Session, SessionOptions, Traffic } from "./session.js";
import type { Settings } from "./settings.js";
import type { SdkClient } from "./transport.js";

/** What the probe of the server showed. */
export interface ServerFacts {
  /** The eras in use for this run. Sessions are in the first unless a check asks for the other. */
  eras: [Era, ...Era[]];
  revision: string;
  greeting: JsonObject;
  catalog: Catalog;
  /** From the first launch to its handshake. */
  bootMs: number;
  /** A second copy does not start while one runs, so the run never has two. */
  singleCopy: boolean;
}

/** Work whose result several checks read. It runs once in a run, in sessions of its own. */
export type Observation<Result, Bound extends Binding = Binding> = (context: Context<Bound>) => Promise<Result>;

/** Makes the function that sees each recorded line as it arrives. Only what that returns is kept, so it must be small. */
export type TrafficReader<Value, Bound extends Binding = Binding> = (
  target: Pick<Context<Bound>, "settings" | "binding" | "server">,
) => LineReader<Value> | Promise<LineReader<Value>>;
export type LineReader<Value> = (arrival: Arrival) => Value | undefined;

/** A binding that is known to have these keys. */
export type Having<Bound, Keys> = Bound & Required<Pick<Bound, Keys & keyof Bound>>;

/** What a check is given. Whatever it starts or opens here is cleaned up when it ends. */
export interface Context<Bound extends Binding = Binding> {
  readonly settings: Settings;
  readonly server: ServerFacts;
  /** Only the capabilities that this server has. Empty without a binding. */
  readonly binding: Bound;
  /** The capabilities that the contract asks for, each with the tools of it that the server lacks. */
  readonly absentTools: Record<string, string[]>;
  readonly ports: Ports;

  /** A session that this check has to itself. Earlier checks may have used it, unless it is `fresh`. */
  session(options?: SessionOptions): Promise<Session>;
  /** A session on a new launch, before any handshake. `greet` makes the usual one. */
  ungreetedSession(options?: SessionOptions): Promise<Session>;
  /** The official client of an era, on a new launch. */
  sdkClient(era: Era): Promise<SdkClient & { release(): void }>;
  /** Starts a command with the server's variables and folder, the server's own by default. */
  start(options?: Pick<SessionOptions, "env" | "command">): Promise<Child>;
  /** A new launch, or the `--url` service, for a client that is not ours. */
  serve(): Promise<Served>;
  /** Counts a call that does not pass through a session. Throws a `Skip` if the limits forbid it. */
  permit(tool: string): void;
  /** How many calls of this tool the check may make. Infinity unless `--max-calls` applies. */
  allowance(tool: string): Allowance;
  /** A new PTY, to lend to a command. */
  terminal(): Promise<Terminal>;

  /**
   * Runs a function of the binding on a session. If it throws after a refused call, that is the server's
   * fault (a `ServerFault`). If it throws otherwise, or never calls the server, the check errs.
   */
  through<Result>(session: Pick<Session, "call">, use: (server: BoundServer) => Promise<Result>): Promise<Result>;
  observe<Result>(observation: Observation<Result, Bound>): Promise<Result>;
  /** What the run has heard so far. */
  traffic(): Traffic;
  /** What a reader that the check names in `reads` has kept so far. */
  read<Value>(reader: TrafficReader<Value, Bound>): Kept<Value>[];
  /** A path in a new, empty folder that is removed after the run. */
  scratchPath(name: string): string;
}
