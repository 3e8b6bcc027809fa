import { existsSync } from "node:fs";
import type { Context } from "../../contracts/core/context.js";
import { groupBy } from "../../contracts/core/lists.js";
import { caught, ServerFault, Skip } from "../../contracts/core/outcome.js";
import { type Scenario, scenariosIn } from "../../contracts/core/scenario.js";
import { counted } from "../../contracts/core/wording.js";
import { type Explored, exploreServer } from "../../engine/explore/explore.js";
import { readTextFile } from "../config/json-file.js";
import type { Resolved } from "../config/resolve.js";
import { readScenarioFile } from "../config/scenarios.js";
import { requireWritable, writeWhole } from "../files/write.js";
import type { SetupOptions } from "../gate/setup.js";
import { type LeftOut, requestsOf } from "./candidate.js";
import { withScenarios } from "./file.js";
import { type LearntScenarios, learnScenarios } from "./learn-scenarios.js";
import { rootsSequence } from "./roots.js";
import { abortedAt } from "./study.js";
import { withServer } from "./with-server.js";

/** The shares of --max-seconds by which exploring and replaying end. The rest is for writing the file. */
const EXPLORING_SHARE = 0.5;
const REPLAYING_SHARE = 0.9;

export interface RecordOptions extends SetupOptions {
  onProgress?(text: string): void;
}

export interface Recording {
  formatVersion: 1;
  file: string;
  /** False if no step could be recorded, which leaves the file as it was. */
  written: boolean;
  sandbox: boolean;
  seed: number;
  scenarios: number;
  steps: number;
  bytes: number;
  tools: { listed: number; recorded: number };
  /** What is in no recorded scenario or lost some of its steps, and why. */
  leftOut: LeftOut[];
  /** Set if the time limit ended it early. The file then has what had been replayed by then. */
  stopped?: string;
  /** The replays ran on other dates too, so a date that is counted from today is known to vary. */
  clockWasMoved: boolean;
}

/** Explores the server and writes scenarios that repeat. Those in the file that a person wrote stay as they are. */
export async function recordScenarios(
  resolved: Resolved,
  path: string,
  options: RecordOptions = {},
): Promise<Recording> {
  const { onProgress } = options;
  const { maxSeconds = Infinity } = resolved.config;
  const began = performance.now();
  const after = (share: number): number => began + share * maxSeconds * 1000;
  requireWritable(path);
  const before = existsSync(path) ? scenariosIn(readScenarioFile(path)) : [];
  const isTheirs = (name: string): boolean => before.some((one) => one.name === name && !one.recorded);
  const free = (name: string): string => (isTheirs(name) ? free(`${name} again`) : name);

  let text = "";
  const recording = await withServer(resolved, options, async (context, redact): Promise<Recording> => {
    const { settings, server } = context;
    const stop = abortedAt(after(EXPLORING_SHARE));
    const explored = await explore(context, stop, onProgress);
    const wasCutShort = stop.aborted;
    const unlearnt = explored.sequences.map(({ subject, shows, steps }) => ({
      name: free(redact(`${subject}: ${shows}`)),
      about: redact(subject),
      recorded: true,
      steps,
    }));
    const deadline = after(REPLAYING_SHARE);
    const learnt = await learnScenarios(context, unlearnt, { path, redact, deadline, onlyAnswered: true, onProgress });

    const { scenarios } = learnt;
    const sandbox = settings.sandbox !== undefined;
    const changes = new Map<string, Scenario | undefined>([
      ...before.filter(({ recorded }) => recorded).map(({ name }) => [name, undefined] as const),
      ...scenarios.map((scenario) => [scenario.name, scenario] as const),
    ]);
    text = withScenarios(existsSync(path) ? readTextFile(path) : undefined, changes, { sandbox, seed: settings.seed });

    const steps = scenarios.flatMap(requestsOf);
    const tools = server.catalog.tools.map(({ name }) => name);
    const absent = tools.filter((name) => !steps.some(({ call, refused }) => call === name && !refused));
    const stopped = wasCutShort || learnt.unreached.length > 0 ? `it reached --max-seconds ${maxSeconds}` : undefined;
    const reasons = new Map([
      ...absent.map((name): [string, string] => [name, whyAbsent(name, explored, stopped, context)]),
      ...stepsLeftOut(learnt),
      ...explored.troubles,
    ]);
    return {
      formatVersion: 1,
      file: path,
      written: scenarios.length > 0,
      sandbox,
      seed: settings.seed,
      scenarios: scenarios.length,
      steps: steps.length,
      bytes: scenarios.length > 0 ? Buffer.byteLength(text) : 0,
      tools: { listed: tools.length, recorded: tools.length - absent.length },
      leftOut: redact([...reasons].map(([subject, reason]) => ({ subject, reason }))),
      stopped,
      clockWasMoved: learnt.clockWasMoved,
    };
  });
  if (recording.written) writeWhole(path, text);
  return recording;
}

async function explore(
  context: Context,
  stop: AbortSignal,
  onProgress: RecordOptions["onProgress"],
): Promise<Explored> {
  const { openServerCode } = await import("../coverage/open.js");
  const code = await openServerCode(context);
  const explored = await exploreServer(context, { code: "reason" in code ? undefined : code, stop, onProgress });
  if (context.settings.url || stop.aborted) return explored;
  const withRoots = await rootsSequence(context).catch(caught(ServerFault, Skip));
  return withRoots && !(withRoots instanceof Error)
    ? { ...explored, sequences: [...explored.sequences, withRoots] }
    : explored;
}

/** For each subject, how many of its steps went, and why. */
export function stepsLeftOut({ leftOut }: LearntScenarios): [subject: string, reason: string][] {
  return [...groupBy(leftOut, ({ subject }) => subject)].map(([subject, same]) => [
    subject,
    [...groupBy(same, ({ reason }) => reason)]
      .map(([reason, { length }]) => `${counted(length, "step")}, because ${reason}`)
      .join("; "),
  ]);
}

function whyAbsent(tool: string, { called }: Explored, stopped: string | undefined, { settings }: Context): string {
  if (settings.isDenied(tool)) return "--deny-tool forbids it";
  if (stopped) return `${stopped} first`;
  if (called.has(tool)) return "its calls came after steps that were left out; add a sample";
  return settings.sandbox ? "no valid call could be made up; add a sample" : "it needs --allow-tool or a sample";
}
