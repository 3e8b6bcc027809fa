import type { Ports } from "../../contracts/core/ports.js";
import type { Resolved } from "../config/resolve.js";
import { Scratch } from "../driver/files.js";
import { hostProgram } from "../hosts/installed.js";
import { type Redact, redactor } from "../report/redact.js";
import { dotenvVariables } from "../sandbox/dotenv.js";
import { CallLimits } from "../target/call-limits.js";
import type { TargetSetup } from "../target/target.js";
import { withPorts } from "../target/with-ports.js";
import { UsageError } from "../usage-error.js";
import { requireUsableInputs } from "./usable-inputs.js";

export interface SetupOptions {
  /** Stops the run. The report then holds what was judged so far, and is no pass. */
  signal?: AbortSignal;
  /** How long a server may take to leave. For tests, which need not wait out the real period. */
  graceMs?: number;
  /** Wraps the ways in which the gate reaches the world, as a planted fault does. */
  ports?(real: Ports): Ports;
}

/** Gives `work` the real ports and a scratch folder, and keeps secrets out of the errors that it throws. */
export async function withSetup<Result>(
  { settings: given, config }: Resolved,
  work: (setup: TargetSetup, redact: Redact) => Promise<Result>,
  { graceMs = given.graceMs, ports: wrap = (real) => real, signal: stop }: SetupOptions = {},
): Promise<Result> {
  const settings = { ...given, graceMs, dotenv: dotenvVariables(given) };
  requireUsableInputs(settings);
  for (const host of settings.hosts) hostProgram(host);
  const scratch = new Scratch();
  const redact = redactor(settings, scratch.root);
  try {
    const setup = {
      settings,
      customBinding: config.binding,
      customCheckIds: config.checks?.map(({ id }) => id),
      scratch,
      stop,
      limits: new CallLimits(settings, config.checks),
    };
    return await withPorts(settings, scratch, (ports) => work({ ...setup, ports: wrap(ports) }, redact));
  } catch (error) {
    if (error instanceof UsageError) throw error.masked(redact);
    if (error instanceof Error && redact(error.message) !== error.message) throw new Error(redact(error.message));
    throw error;
  } finally {
    scratch.remove();
  }
}
