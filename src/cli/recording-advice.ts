import { readFileSync } from "node:fs";
import { groupBy } from "../../contracts/core/lists.js";
import type { Ports } from "../../contracts/core/ports.js";
import { type Launch, wasCutOff } from "../../contracts/core/process.js";
import { counted, firstFew } from "../../contracts/core/wording.js";
import { type Cause, guessCause } from "../../engine/guess/cause.js";
import type { Resolved } from "../config/resolve.js";
import { checksOf, gateReport } from "../gate/gate.js";
import { CATALOG_READER } from "../gate/run-check.js";
import type { Recording } from "../record/record.js";
import type { Redact } from "../report/redact.js";
import type { GateReport, ToolCoverage } from "../report/report.js";
import { asideLines, gist } from "../report/summary.js";
import { withSetup } from "../run/setup.js";
import type { TargetSetup } from "../target/target.js";
import { StartFailure } from "../usage-error.js";

const NAMES_SHOWN = 4;

/** Only the user may decide to leave the sandbox, so a failure to start there ends the command with that choice. */
export function withSandboxChoice(error: unknown, { settings }: Resolved, moreChoices: string[] = []): unknown {
  if (!(error instanceof StartFailure) || !settings.sandbox) return error;
  return new StartFailure(error.message, error.stderr, [
    ...error.advice,
    "Nothing was written. Mend that, or add --no-sandbox.",
    "Without the sandbox, the server works on your real files and network, and what it answers is recorded in a file to commit.",
    ...moreChoices,
  ]);
}

/** Without a moved clock, nothing tells a date that is counted from today from one that is fixed. */
export function dateLines({ written, sandbox, clockWasMoved }: Recording, path: string): string[] {
  if (!written || clockWasMoved || !readFileSync(path, "utf8").includes(`${new Date().getFullYear()}-`)) return [];
  const cure = sandbox ? " Install faketime and run record --fresh, to have such dates found." : "";
  return [
    `  The recording holds dates of this year. If one is counted from today, it will fail on another day.${cure}`,
  ];
}

/** The commonest reason why a recording is empty, and its cure. */
export async function whyNothingRecorded(
  resolved: Resolved,
  { leftOut }: Recording,
  signal?: AbortSignal,
): Promise<string[]> {
  const { report, triedNetwork } = await askEachTool(resolved, signal);
  const { coverage, checks, stopped } = report;
  if (stopped) return [`The run stopped, because ${stopped.reason}.`];
  if (coverage.listed === 0) {
    const [unread] = checks
      .filter(({ id }) => id === CATALOG_READER)
      .flatMap((check) => [...asideLines(check), gist(check)]);
    return [`The server lists no tool${unread ? `: ${unread}` : "."}`];
  }
  if (coverage.answered > 0) {
    const same = commonest(leftOut, ({ reason }) => reason);
    const subjects = same.map(({ subject }) => subject);
    return same.slice(0, 1).map(({ reason }) => `${firstFew(subjects, NAMES_SHOWN)}: ${reason}`);
  }
  const cure = (tool: ToolCoverage): string => cureFor(tool, resolved.settings.sandbox !== undefined, triedNetwork);
  const tools = commonest(coverage.tools, cure);
  const [first] = commonest(tools, ({ reason = "" }) => reason) as [ToolCoverage];
  const names = tools.map(({ name }) => name);
  return [
    `The commonest cause, for ${tools.length} of ${counted(coverage.listed, "tool")} (${firstFew(names, NAMES_SHOWN)}):`,
    `    ${first.name}: ${first.example ? first.example.answered || "an error with no text" : first.reason}`,
    cure(first),
  ];
}

/** One valid call of each tool, to hear its own words and to see whether the server tries to reach anything. */
async function askEachTool(
  resolved: Resolved,
  signal?: AbortSignal,
): Promise<{ report: GateReport; triedNetwork: boolean }> {
  const { denyTools, allowTools, binding, sandbox } = resolved.config;
  const asking = { ...resolved, config: { denyTools, allowTools, binding, sandbox, only: ["output.valid-calls"] } };
  const checks = await checksOf(asking.config);
  let launch: Launch | undefined;
  const ports = (real: Ports): Ports => ({ ...real, prepare: async (given) => (launch = await real.prepare(given)) });
  const ask = async (setup: TargetSetup, redact: Redact): ReturnType<typeof askEachTool> => {
    const report = redact(await gateReport(asking, setup, checks));
    const attempts = await launch?.sandbox?.networkAttempts();
    return { report, triedNetwork: attempts !== undefined && wasCutOff(attempts) };
  };
  return withSetup(asking, ask, { signal, ports });
}

function commonest<Item>(items: Item[], keyOf: (item: Item) => string): Item[] {
  return [...groupBy(items, keyOf).values()].sort((one, other) => other.length - one.length)[0] ?? [];
}

const SAMPLES = 'Give calls that work under "samples" in a config, and name it with --config.';
const CREDENTIALS = "Give the server its key with --env NAME.";
const BROKEN = "That looks like a fault in the server, so mend it first.";
const CURES: Partial<Record<Cause, { inSandbox: string; outside: string }>> = {
  network: {
    inSandbox:
      'The sandbox has no network. In a config, give the API\'s responses under "api.routes", or start the back end under "services", and name it with --config.',
    outside: 'Start the back end that they need, or name it under "services" in a config.',
  },
  credentials: { inSandbox: CREDENTIALS, outside: CREDENTIALS },
  bug: { inSandbox: BROKEN, outside: BROKEN },
  output: { inSandbox: BROKEN, outside: BROKEN },
  "missing-file": {
    inSandbox:
      'The sandbox hides ignored files and your home folder. In a config, show more with "sandbox": { "paths": [...] }, or give calls that work under "samples".',
    outside: SAMPLES,
  },
};

function cureFor({ status, example, unlock }: ToolCoverage, isSandboxed: boolean, triedNetwork: boolean): string {
  if (status === "not-called" && !unlock) return "Allow at least one tool.";
  if (status === "not-called" && !isSandboxed)
    return 'Name the tools that are safe to call with --allow-tool, or give calls under "samples" in a config.';
  const { value: said } = guessCause(example?.answered ?? "");
  const cause = triedNetwork && (said === undefined || said === "internal") ? "network" : said;
  return (cause && CURES[cause]?.[isSandboxed ? "inSandbox" : "outside"]) ?? SAMPLES;
}
