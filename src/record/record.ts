import { existsSync } from "node:fs";
import type { Context } from "../../contracts/core/context.js";
import { caught, ServerFault, Skip } from "../../contracts/core/outcome.js";
import type { RequestStep, Step } from "../../contracts/core/scenario.js";
import { counted } from "../../contracts/core/wording.js";
import { readTextFile } from "../config/json-file.js";
import type { Resolved } from "../config/resolve.js";
import { readScenarioFile } from "../config/scenarios.js";
import { requireWritable, writeWhole } from "../files/write.js";
import type { SetupOptions } from "../gate/setup.js";
import type { Redact } from "../report/redact.js";
import { UsageError } from "../usage-error.js";
import { type Draft, removeSteps, replay, requestsOf } from "./draft.js";
import { expectationsOf, holdsSecret, placeOf, withoutSecrets } from "./expectations.js";
import { Exploration } from "./explore.js";
import { withScenarios } from "./file.js";
import { dropUnusedSaves, inlineSteady, numberSaves } from "./link.js";
import { masksFor } from "./machine.js";
import { projectReads, projectSearches } from "./project.js";
import { rootsDraft } from "./roots.js";
import { Settling } from "./settle.js";
import { trim } from "./trim.js";
import { withServer } from "./with-server.js";

const MOST_VERIFICATIONS = 4;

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
  leftOut: { subject: string; reason: string }[];
}

/** Explores the server and writes scenarios that repeat. Those in the file that a person wrote stay as they are. */
export async function recordScenarios(
  resolved: Resolved,
  path: string,
  options: RecordOptions = {},
): Promise<Recording> {
  const { onProgress = () => {} } = options;
  requireWritable(path);
  const before = existsSync(path) ? readScenarioFile(path) : undefined;
  const earlier = before?.recorded?.scenarios?.filter((name) => Object.hasOwn(before.scenarios, name)) ?? [];
  const isTheirs = (name: string): boolean => Object.hasOwn(before?.scenarios ?? {}, name) && !earlier.includes(name);
  const free = (name: string): string => (isTheirs(name) ? free(`${name} again`) : name);

  let text = "";
  const recording = await withServer(resolved, options, async (context, redact): Promise<Recording> => {
    const { settings, server } = context;
    const exploration = new Exploration(context);
    const drafts = await exploration.drafts(onProgress);
    for (const [index, draft] of drafts.entries()) draft.name = free(`recorded ${index + 1}`);
    const roots = settings.url ? undefined : await rootsDraft(context).catch(caught(ServerFault, Skip));
    if (roots && !(roots instanceof Error)) drafts.push({ ...roots, name: free("recorded with roots") });
    const leftOut = await makeRepeat(drafts, path, context, redact, onProgress);

    const kept = drafts.filter((draft) => requestsOf(draft).length > 0);
    const sandbox = settings.sandbox !== undefined;
    const changes = new Map<string, Step[] | undefined>(earlier.map((name) => [name, undefined]));
    for (const { name, steps } of kept) changes.set(name, steps);
    const recorded = { sandbox, seed: settings.seed, scenarios: kept.map(({ name }) => name) };
    text = withScenarios(before && readTextFile(path), changes, recorded);

    const steps = kept.flatMap(requestsOf);
    const tools = server.catalog.tools.map(({ name }) => name);
    const absent = tools.filter((name) => !steps.some(({ call }) => call === name));
    const reasons = new Map([
      ...absent.map((name): [string, string] => [name, whyAbsent(name, exploration, context)]),
      ...leftOut,
      ...exploration.troubles,
    ]);
    return {
      formatVersion: 1,
      file: path,
      written: kept.length > 0,
      sandbox,
      seed: settings.seed,
      scenarios: kept.length,
      steps: steps.length,
      bytes: kept.length > 0 ? Buffer.byteLength(text) : 0,
      tools: { listed: tools.length, recorded: tools.length - absent.length },
      leftOut: redact([...reasons].map(([subject, reason]) => ({ subject, reason }))),
    };
  });
  if (recording.written) writeWhole(path, text);
  return recording;
}

function whyAbsent(tool: string, exploration: Exploration, { settings }: Context): string {
  if (exploration.hasCalled(tool))
    return "its calls were too large for the file, or came after steps that were left out; add a sample";
  if (settings.isDenied(tool)) return "--deny-tool forbids it";
  return settings.sandbox ? "no valid call could be made up; add a sample" : "it needs --sandbox or a sample";
}

/** Gives each step its expectation, and returns why steps were left out. */
async function makeRepeat(
  drafts: Draft[],
  path: string,
  context: Context,
  redact: Redact,
  onProgress: (text: string) => void,
): Promise<[subject: string, reason: string][]> {
  const settling = new Settling(context);
  const masks = masksFor(context, drafts);
  const expect = (): void => {
    for (const [step, expectation] of expectationsOf(drafts, masks))
      Object.assign(step, withoutSecrets(expectation, redact));
  };
  const retake = async (some: Draft[]): Promise<void> => {
    const each = (): Promise<void> => settling.each(some, (draft) => settling.retake(draft));
    const searches = await projectSearches(some, path, context, redact, each);
    for (const draft of some) settling.remove(draft, (step) => searches.has(step));
  };
  onProgress("replaying, to see what differs");
  dropUnanswered(drafts);
  for (const draft of drafts) {
    const ofProject = projectReads(draft, path, context);
    settling.remove(draft, (step) => ofProject.includes(step));
  }
  await retake(drafts);
  for (const draft of drafts) {
    inlineSteady(draft, masks);
    settling.remove(draft, ({ args, read }) => holdsSecret([args, read], redact));
  }
  expect();
  trim(drafts, context);

  let unverified = drafts;
  for (let round = 1; unverified.length > 0; round++) {
    if (round > MOST_VERIFICATIONS)
      throw new UsageError("the server's answers do not repeat; give it fresh state with --sandbox or ${scratch}");
    onProgress("verifying");
    const failing: Draft[] = [];
    await settling.each(unverified, async (draft) => {
      dropUnusedSaves(draft);
      const take = await replay(context, draft);
      const failed = requestsOf(draft).filter((step) => take.wrong.has(step) || !take.answers.has(step));
      if (failed.length === 0) return;
      failing.push(draft);
      if (round > 1) return settling.leaveOut(draft, failed);
      // A step that was trimmed away may have had an effect, so the earlier takes no longer count.
      draft.takes = [take];
    });
    const startsOver = round === 1 && failing.length > 0;
    if (startsOver) {
      await retake(failing);
      expect();
    }
    unverified = startsOver ? drafts : failing;
  }
  dropUnanswered(drafts);
  drafts.forEach(numberSaves);
  return [...settling.leftOut].map(([subject, count]) => [subject, `${counted(count, "step")} would not repeat`]);
}

/** A refusal says something only beside a success: a tool that lacks its back end here may have it elsewhere. */
function dropUnanswered(drafts: Draft[]): void {
  const isRefused = (step: RequestStep, { takes }: Draft): boolean => takes[0]?.answers.get(step)?.refused === true;
  const answered = new Set(
    drafts.flatMap((draft) =>
      requestsOf(draft)
        .filter((step) => !isRefused(step, draft))
        .map(placeOf),
    ),
  );
  for (const draft of drafts) removeSteps(draft, (step) => !answered.has(placeOf(step)));
}
