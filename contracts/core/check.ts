import type { Binding } from "./binding.js";
import type { CallShare } from "./call-share.js";
import type { Context, Having, Observation, TrafficReader } from "./context.js";
import type { Outcome } from "./outcome.js";
import type { Ports } from "./ports.js";
import type { Settings } from "./settings.js";

/**
 * What must be there for a check to run:
 * - `launch`: a command to start, not somebody's running service
 * - `processes`: that, on Linux, where /proc shows what the server started
 * - `stdio`: that, and the server is not reached over HTTP
 * - `legacy`, `modern`: the server speaks that era
 * - `sandbox`, `host`: the flag of that name
 * - a capability of the binding
 */
export const RUN_NEEDS = ["launch", "processes", "stdio", "legacy", "modern", "sandbox", "host"] as const;
export type Need<Bound extends Binding = Binding> = (typeof RUN_NEEDS)[number] | (keyof Bound & string);

export const PHASES = ["alone", "traffic", "closing"] as const;

export interface Check<Bound extends Binding = Binding> {
  /** `family.claim`. Released: never rename one. */
  id: string;
  claim: string;
  source: string;
  needs: Need<Bound>[];
  /** What `Outcome.compared` counts, in the plural. */
  counts: string;
  /** Its findings only warn. A crash or a hang still fails. */
  advisory?: boolean | ((binding: Bound, settings: Settings) => boolean);
  /** Whether it has anything to judge depends on how long calls take or on random ids, so a baseline does not require that it runs. */
  dependsOnTiming?: boolean;
  /**
   * Checks overlap by default. Then each `alone` check runs with nothing else of ours running, then the
   * `traffic` checks read what the run sent, and a `closing` check may end the only session of a `--url` run.
   */
  phase?: (typeof PHASES)[number];
  /** What a `traffic` check sends itself. This starts with the overlapping checks, whose sessions it can use. */
  sends?: Observation<unknown, Bound>;
  /** The readers whose results `run` asks for. They listen from the start of the run. */
  reads?: TrafficReader<unknown, Bound>[];
  /** The calls that it needs of each tool that `--max-calls` limits. Without a share it has a few, with all such checks. */
  shares?: CallShare<ControlTarget>[];
  /** Imports what `run` will need, while the server boots. */
  preload?(): Promise<unknown>;
  run(context: Context<Bound>): Promise<Outcome>;
  controls: [Control<Bound>, ...Control<Bound>[]];
}

/**
 * A fault calls this when it has changed something. With `about`, only a finding whose subject, code
 * or signature holds it is a catch.
 */
export type Fired = (about?: string) => void;

/** What a fault knows of the unmodified server. */
export type ControlTarget<Bound extends Binding = Binding> = Pick<Context<Bound>, "settings" | "binding" | "server">;

/** A planted fault that must turn its check red. */
export interface Control<Bound extends Binding = Binding> {
  name: string;
  plant(ports: Ports, fired: Fired, target: ControlTarget<Bound>): Ports;
}

/** A check as it is written: its `run` gets a binding that has what it `needs`. */
export interface Definition<Bound extends Binding, Needs> extends Omit<Check<Bound>, "needs" | "run"> {
  needs: Needs[];
  run(context: Context<Having<Bound, NoInfer<Needs>>>): Promise<Outcome>;
}

export function checkDefiner<Bound extends Binding>(): <const Needs extends Need<Bound> = never>(
  check: Definition<Bound, Needs>,
) => Check<Bound> {
  return (check) => check as Check<Bound>;
}

export const defineCheck = checkDefiner<Binding>();

export function onlyWarns<Bound extends Binding>(
  { advisory = false }: Check<Bound>,
  binding: Bound,
  settings: Settings,
): boolean {
  return typeof advisory === "function" ? advisory(binding, settings) : advisory;
}

export function familyOf(id: string): string {
  return id.split(".")[0] ?? id;
}

export function spec(revision: string, page: string): string {
  return `MCP ${revision}, ${page}`;
}

export const POLICY = "mcp-crosscheck policy";
