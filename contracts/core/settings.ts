import type { ApiRoute } from "./api.js";
import type { HostName } from "./host.js";
import type { JsonObject } from "./json.js";
import type { ForkNames, Rename } from "./rename.js";
import type { Scenario } from "./scenario.js";
import type { Era } from "./session.js";

export interface Entry {
  name: string;
  command: string[];
  env?: Record<string, string>;
}

/** A launcher that clears stale copies. `{state}` and `{maxAgeSeconds}` are filled in wherever they stand. */
export interface Sweep {
  command: string[];
  env?: Record<string, string>;
}

/** A back end, such as a mock or a database. */
export interface Service {
  command: string[];
  env?: Record<string, string>;
  /** A command that makes its state fresh, where that is quicker than starting it again. */
  reset?: string[];
}

/** A stand-in for a server. `ready` is its start-up, which may settle late or reject. */
export interface OwnedServer {
  ready: Promise<void>;
  close(): Promise<void>;
}

export interface Owner {
  /** Throws or rejects, without calling `create`, once `closeAll` has been called. */
  publish(create: () => OwnedServer): unknown;
  closeAll(): Promise<unknown>;
}

export interface OwnerSource {
  name?: string;
  /** The path of a built module. */
  module: string;
  /** It promises that overlapping calls of `closeAll` share one attempt. */
  sharesAttempt?: boolean;
  /** Makes a new owner from the module's exports. */
  adapt(exports: JsonObject): Owner;
}

export interface Budget {
  /** The catalog fails above this many tokens. */
  catalogTokens?: number;
  /** A host cuts a tool result above this many tokens. */
  replyTokens?: number;
  /** Five concurrent boots must finish within this time. */
  startupSeconds?: number;
}

/** A config with its defaults filled in and its paths made absolute. It has a `command` or a `url`. */
export interface Settings {
  command?: string[];
  /** Somebody's running service. */
  url?: string;
  /** Where the server that `command` starts will listen, if it serves HTTP. It may hold `${port}`. */
  launchedUrl?: string;
  headers: Record<string, string>;
  env: Record<string, string>;
  /** The variables of ours that the target refers to. Their values are masked, as those of `env` are. */
  variables?: Record<string, string>;
  /** The variables in the `.env` files that the server can read. Their values are masked too. */
  dotenv?: [name: string, value: string][];
  cwd?: string;
  /** Set if each launch is to be sandboxed. `paths` are more files and folders for it to see. */
  sandbox?: { paths: string[]; memoryMiB?: number; checkoutOnly?: boolean };
  /** The folder that each launch's `${scratch}` starts as a copy of. */
  fixture?: string;
  services: Record<string, Service>;
  /** Absent if the user has turned the stand-in for remote APIs off. */
  api?: { routes: ApiRoute[] };
  /** Globs for the server's own code. Empty for its whole package. */
  sources: string[];
  hosts: HostName[];
  /** The host's file that the target came from. */
  mcpConfig?: string;
  /** The contract that was asked for by name, which makes an absent capability a failure. */
  contract?: "rea" | "mcp-gdb" | "none";
  era?: Era;
  rename: Rename;
  names: ForkNames;
  without: string[];

  isAllowed(tool: string): boolean;
  isDenied(tool: string): boolean;
  samples: Record<string, JsonObject[]>;
  scenarios: Scenario[];
  /** The tools that answered when the baseline was recorded, so that one which now times out is not waiting by design. */
  answeredBefore: string[];
  maxCalls: number;

  elf: string[];
  binary: string[];
  symbols: string[];
  rust: string[];
  seed: number;
  timeoutMs: number;
  /** From EOF or a signal until the server and all that it started must be gone. Only tests shorten it. */
  graceMs: number;

  cli?: string[];
  entries: Entry[];
  sweep?: Sweep;
  owners: OwnerSource[];
  budget: Budget;
  detail: "complete" | "summary";
}

export function isOverHttp({ url, launchedUrl }: Settings): boolean {
  return Boolean(url ?? launchedUrl);
}
