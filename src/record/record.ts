import { existsSync } from "node:fs";
import { type Scenario, type ScenarioFile, scenariosIn } from "../../contracts/core/scenario.js";
import { readTextFile } from "../config/json-file.js";
import type { Resolved } from "../config/resolve.js";
import { readScenarioFile } from "../config/scenarios.js";
import { requireWritable, writeWhole } from "../files/write.js";
import type { SetupOptions } from "../run/setup.js";
import { withServer } from "../run/with-server.js";
import { UsageError } from "../usage-error.js";
import { requestsOf } from "./candidate.js";
import { chosenTools } from "./chosen-tools.js";
import { withScenarios } from "./file.js";
import { missingSubjects, type NewScenarios, newScenarios, toolsWithoutAnswer } from "./new-scenarios.js";

export interface RecordOptions extends SetupOptions {
  /** Replaces the recorded scenarios, or under `--tool` those about the tools that it names. */
  fresh?: boolean;
  /** The part of `--max-seconds` that it is to take. By default all. */
  seconds?: number;
  onProgress?(text: string): void;
}

export interface Recording extends Omit<NewScenarios, "scenarios"> {
  formatVersion: 1;
  file: string;
  /** False if no step could be recorded or none was missing, which leaves the file as it was. */
  written: boolean;
  sandbox: boolean;
  seed: number;
  /** The recorded scenarios that were in the file before, and are still. */
  kept: number;
  /** These count all that is recorded in the file, kept and new. */
  scenarios: number;
  steps: number;
  bytes: number;
  tools: { listed: number; recorded: number };
}

const NOTHING_NEW: NewScenarios = { scenarios: [], leftOut: [], clockWasMoved: false };

/** Adds scenarios for the tools that the file lacks. All that is in it stays as it is. */
export async function recordScenarios(
  resolved: Resolved,
  path: string,
  options: RecordOptions = {},
): Promise<Recording> {
  const { fresh = false, onProgress } = options;
  const { maxSeconds, onlyTools } = resolved.config;
  const limit = maxSeconds
    ? { began: performance.now(), maxSeconds, seconds: options.seconds ?? maxSeconds }
    : undefined;
  const sandbox = resolved.settings.sandbox !== undefined;
  requireWritable(path);
  const file = existsSync(path) ? readScenarioFile(path) : undefined;
  const before = file ? scenariosIn(file) : [];
  if (!fresh || onlyTools) requireSameSandbox(file, path, sandbox);

  const { text, ...recording } = await withServer(resolved, options, async (context, redact) => {
    const { settings, server } = context;
    const isChosen = chosenTools(onlyTools, before, context);
    const replaced = before.filter(({ recorded, about = "" }) => fresh && recorded && (isChosen?.(about) ?? true));
    const kept = before.filter((scenario) => !replaced.includes(scenario));
    const keptRecorded = kept.filter(({ recorded }) => recorded);
    const missing = keptRecorded.length > 0 ? missingSubjects(keptRecorded, context) : undefined;
    // A replaced scenario may have held the only steps of another tool.
    const missingBefore = missingSubjects(before, context);
    const lost = missingSubjects(kept, context).filter((one) => !missingBefore.includes(one));
    const isWanted = (subject: string): boolean =>
      isChosen ? isChosen(subject) || lost.includes(subject) : (missing?.includes(subject) ?? true);
    const { scenarios: added, ...rest } =
      !isChosen && missing?.length === 0
        ? NOTHING_NEW
        : await newScenarios(context, { path, redact, isWanted, kept, limit, onProgress });

    const changes = new Map<string, Scenario | undefined>([
      ...replaced.map(({ name }) => [name, undefined] as const),
      ...added.map((scenario) => [scenario.name, scenario] as const),
    ]);
    const seed = (keptRecorded.length > 0 ? file?.recorded?.seed : undefined) ?? settings.seed;
    const stored = existsSync(path) ? readTextFile(path) : undefined;
    const text = added.length > 0 ? withScenarios(stored, changes, { sandbox, seed }) : undefined;
    const all = [...keptRecorded, ...added];
    const listed = server.catalog.tools.length;
    return {
      text,
      formatVersion: 1 as const,
      file: path,
      written: text !== undefined,
      sandbox,
      seed: settings.seed,
      kept: keptRecorded.length,
      scenarios: all.length,
      steps: all.flatMap(requestsOf).length,
      bytes: all.length > 0 ? Buffer.byteLength(text ?? stored ?? "") : 0,
      tools: { listed, recorded: listed - toolsWithoutAnswer(all, context).length },
      ...rest,
    };
  });
  if (text !== undefined) writeWhole(path, text);
  return recording;
}

/** A file is replayed in one place, and calls that were made up for the sandbox must never meet real data. */
function requireSameSandbox(file: ScenarioFile | undefined, path: string, sandbox: boolean): void {
  if (!file?.recorded || file.recorded.sandbox === sandbox || !scenariosIn(file).some(({ recorded }) => recorded))
    return;
  const [where, cure] = sandbox ? ["outside", "add"] : ["in", "leave out"];
  throw new UsageError(
    `${path} was recorded ${where} the sandbox. To add to it, ${cure} --no-sandbox. To start over, use --fresh without --tool`,
  );
}
