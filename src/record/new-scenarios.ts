import type { Context } from "../../contracts/core/context.js";
import { groupBy } from "../../contracts/core/lists.js";
import { caught, ServerFault, Skip } from "../../contracts/core/outcome.js";
import type { Scenario } from "../../contracts/core/scenario.js";
import { counted, firstFew } from "../../contracts/core/wording.js";
import { exploreWithApi } from "../../engine/api/sequences.js";
import type { Explored, ExploreOptions } from "../../engine/explore/explore.js";
import { smallPrograms } from "../../fixtures/artifacts/index.js";
import type { Redact } from "../report/redact.js";
import { type LeftOut, requestsOf } from "./candidate.js";
import { type LearntScenarios, learnScenarios } from "./learn-scenarios.js";
import { abortedAt } from "./replay-plan.js";
import { rootsSequence } from "./roots.js";

/** The shares of --max-seconds by which exploring and replaying end. The rest is for writing the file. */
const EXPLORING_SHARE = 0.5;
const REPLAYING_SHARE = 0.9;

export interface NewScenariosOptions {
  /** The file that they are for. */
  path: string;
  redact: Redact;
  /** The tools, prompts and resources that they are to be about. */
  isWanted(subject: string): boolean;
  /** The scenarios that stay in the file. */
  kept: Scenario[];
  /** `began` is by `performance.now()`. */
  limit?: { began: number; maxSeconds: number; seconds: number };
  onProgress?(text: string): void;
}

export interface NewScenarios {
  scenarios: Scenario[];
  /** What is in no recorded scenario or lost some of its steps, and why. */
  leftOut: LeftOut[];
  /** Set if the time limit ended it early. It then has what had been replayed by then. */
  stopped?: string;
  /** The replays ran on other dates too, so a date that is counted from today is known to vary. */
  clockWasMoved: boolean;
}

/** Explores the server, and makes scenarios that repeat. */
export async function newScenarios(context: Context, options: NewScenariosOptions): Promise<NewScenarios> {
  const {
    path,
    redact,
    isWanted,
    kept,
    limit: { began = 0, maxSeconds, seconds = Infinity } = {},
    onProgress,
  } = options;
  const after = (share: number): number => began + share * seconds * 1000;
  const byName = new Map(kept.map((scenario) => [scenario.name, scenario]));
  const free = (name: string): string => (byName.get(name)?.recorded === false ? free(`${name} again`) : name);

  const stop = abortedAt(after(EXPLORING_SHARE));
  const explored = await explore(context, { tools: isWanted, stop, onProgress });
  const wasCutShort = stop.aborted;
  const unlearnt = explored.sequences
    .filter(({ subject }) => isWanted(subject))
    .map(({ subject, shows, steps }) => ({
      name: free(redact(`${subject}: ${shows}`)),
      about: redact(subject),
      recorded: true,
      steps,
    }))
    // A name says what a scenario shows, so one that is taken would add nothing.
    .filter(({ name }) => !byName.has(name));
  const deadline = after(REPLAYING_SHARE);
  const learnt = await learnScenarios(context, unlearnt, {
    path,
    redact,
    deadline,
    onlyAnswered: true,
    writesNeedLaunch: explored.writesNeedLaunch,
    onProgress,
  });

  const { scenarios, clockWasMoved } = learnt;
  const absent = toolsWithoutAnswer([...kept.filter(({ recorded }) => recorded), ...scenarios], context);
  const stopped = wasCutShort || learnt.unreached.length > 0 ? `it reached --max-seconds ${maxSeconds}` : undefined;
  const reasons = new Map([
    ...absent.map((name): [string, string] => [name, whyAbsent(name, explored, stopped, context)]),
    ...stepsLeftOut(learnt.leftOut),
    ...explored.troubles,
  ]);
  const leftOut = [...reasons, ...partsLeftOut(learnt)]
    .filter(([subject]) => isWanted(subject))
    .map(([subject, reason]) => ({ subject, reason }));
  return { scenarios, leftOut: redact(leftOut), stopped, clockWasMoved };
}

/** The listed tools of which these scenarios hold no real answer. */
export function toolsWithoutAnswer(scenarios: Scenario[], { server }: Context): string[] {
  const answered = new Set(scenarios.flatMap(requestsOf).map(({ call, refused }) => !refused && call));
  return server.catalog.tools.map(({ name }) => name).filter((name) => !answered.has(name));
}

/** The tools and prompts that a recording still lacks. */
export function missingSubjects(scenarios: Scenario[], context: Context): string[] {
  const asked = new Set(scenarios.flatMap(requestsOf).map(({ prompt }) => prompt));
  return [
    ...toolsWithoutAnswer(scenarios, context).filter((name) => !context.settings.isDenied(name)),
    ...context.server.catalog.prompts.map(({ name }) => name).filter((name) => !asked.has(name)),
  ];
}

async function explore(context: Context, options: ExploreOptions): Promise<Explored> {
  const { openServerCode } = await import("../coverage/open.js");
  const code = await openServerCode(context);
  const withCode = { ...options, programs: smallPrograms, code: "reason" in code ? undefined : code };
  const explored = await exploreWithApi(context, withCode);
  if (context.settings.url || options.stop?.aborted) return explored;
  const withRoots = await rootsSequence(context).catch(caught(ServerFault, Skip));
  return withRoots && !(withRoots instanceof Error)
    ? { ...explored, sequences: [...explored.sequences, withRoots] }
    : explored;
}

/** For each subject, how many of its steps went, and why. */
export function stepsLeftOut(leftOut: LeftOut[]): [subject: string, reason: string][] {
  return [...groupBy(leftOut, ({ subject }) => subject)].map(([subject, same]) => [
    subject,
    [...groupBy(same, ({ reason }) => reason)]
      .map(([reason, { length }]) => `${counted(length, "step")}, because ${reason}`)
      .join("; "),
  ]);
}

/** For each subject, what its remaining steps do not hold. */
export function partsLeftOut({ erratic, withoutFile }: LearntScenarios): [subject: string, reason: string][] {
  return [
    ...erratic.map((name): [string, string] => [name, "each text that varies, since no replay foretold the next"]),
    ...withoutFile.map((name): [string, string] => [
      name,
      "the text of a file that it does not always write, or that shows your project",
    ]),
  ];
}

function whyAbsent(tool: string, { called }: Explored, stopped: string | undefined, { settings }: Context): string {
  if (settings.isDenied(tool)) return "--deny-tool forbids it";
  if (stopped) return `${stopped} first`;
  if (called.has(tool)) return "its calls came after steps that were left out; add a sample";
  return settings.sandbox ? "no valid call could be made up; add a sample" : "it needs --allow-tool or a sample";
}

export function leftOutLines(leftOut: LeftOut[]): string[] {
  return [...groupBy(leftOut, ({ reason }) => reason)].map(([reason, same]) => {
    const subjects = same.map(({ subject }) => subject);
    return `  Left out ${firstFew(subjects, 8)}: ${reason}`;
  });
}
