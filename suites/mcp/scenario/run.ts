import { closest, distance } from "fastest-levenshtein";
import pLimit from "p-limit";
import type { Context } from "../../../contracts/core/context.js";
import { ConfigError, judged, judgeEach, judgeTogether, type Outcome, Skip } from "../../../contracts/core/outcome.js";
import { startsFresh } from "../../../contracts/core/placeholders.js";
import { type RequestStep, requestsIn, type Scenario, targetOf } from "../../../contracts/core/scenario.js";
import type { Named } from "../../../contracts/core/session.js";
import { type Failure, type Played, Player, type Stage } from "../../../engine/play/player.js";
import { namesIn, type Variables } from "../../../engine/play/variables.js";

const MOST_AT_ONCE = 4;
const MOST_FAILURES = 200;

export interface ScenarioResult {
  /** The requests that were judged. */
  compared: number;
  failure?: Failure;
}

export interface ScenarioRuns {
  /** Has what was skipped, and the launches that failed. */
  outcome: Outcome;
  failed: { scenario: Scenario; failure: Failure }[];
}

/** An observation: every scenario, run once. */
export async function scenarioRuns(context: Context): Promise<ScenarioRuns> {
  const { settings, server } = context;
  const failed: ScenarioRuns["failed"] = [];
  // Launches that share their data must take turns.
  const judgeAll = startsFresh(settings) && !server.singleCopy ? judgeTogether<Scenario> : judgeEach<Scenario>;
  const inTurn = pLimit(MOST_AT_ONCE);
  const outcome = await judgeAll(
    settings.scenarios,
    ({ name }) => name,
    async (scenario) => {
      const { compared, failure } = await inTurn(() => runScenario(context, scenario));
      if (failure) failed.push({ scenario, failure });
      return judged(compared);
    },
  );
  const place = ({ scenario }: { scenario: Scenario }): number => settings.scenarios.indexOf(scenario);
  return { outcome, failed: failed.sort((one, other) => place(one) - place(other)) };
}

/** Runs a scenario from a fresh state. After a failure only a recording in the sandbox goes on, where it is safe. */
export async function runScenario(
  context: Stage,
  scenario: Scenario,
  onPlayed?: (played: Played[], index: number, variables: Variables) => void,
): Promise<ScenarioResult> {
  const requests = scenario.steps.flatMap(requestsIn);
  const denied = requests.find(({ call }) => call && context.settings.isDenied(call));
  if (denied) throw new Skip(`--deny-tool forbids ${denied.call}`);
  const isSandboxed = scenario.recorded && context.settings.sandbox !== undefined;
  const player = await Player.open(context, scenario.steps);
  try {
    requireVariables(scenario, requests, player.variables);
    let compared = 0;
    const failures: Failure[] = [];
    for (const [index, step] of scenario.steps.entries()) {
      const where = `${scenario.file ?? "scenarios"}: "${scenario.name}", step ${index + 1}`;
      const unlisted = await Promise.all(
        requestsIn(step).map((request) => ifUnlisted(request, scenario, where, player, context)),
      );
      const played = unlisted.flat().length > 0 ? unlisted.flat() : await player.play(step);
      compared += played.length;
      onPlayed?.(played, index, player.variables);
      for (const { wrong, ...rest } of played)
        if (wrong) failures.push({ ...rest, wrong, index, variables: player.variables });
      const goesOn = ({ wrong, answer }: Played): boolean => !wrong || (isSandboxed && answer !== undefined);
      if (!played.every(goesOn) || failures.length >= MOST_FAILURES) break;
    }
    const [first, ...later] = failures;
    return { compared, failure: first && { ...first, later } };
  } finally {
    player.session.release();
  }
}

export function describeFailure({ index, step, wrong }: Failure): string {
  return `step ${index + 1}, ${targetOf(step)}, ${wrong.problem}`;
}

/** Loading has checked each name, but only a launch shows which placeholders this target has. */
function requireVariables({ name, file = "scenarios" }: Scenario, requests: RequestStep[], given: Variables): void {
  const saved = new Set(requests.flatMap(({ save = {} }) => Object.keys(save)));
  const absent = namesIn(requests).find((variable) => !saved.has(variable) && !given.has(variable));
  if (absent) throw new ConfigError(`${file}: "${name}" uses \${${absent}}, which this target does not have`);
}

/** A name that is nearly a listed one is a person's slip. Any other has been taken from the server. */
async function ifUnlisted(
  step: RequestStep,
  scenario: Scenario,
  where: string,
  player: Player,
  context: Stage,
): Promise<Played[]> {
  const [kind, list, name] =
    step.call === undefined ? (["prompt", "prompts", step.prompt] as const) : (["tool", "tools", step.call] as const);
  const has = (items: Named[]): boolean => items.some((item) => item.name === name);
  if (name === undefined || has(context.server.catalog[list]) || has((await player.session.firstCatalog())[list]))
    return [];
  // Earlier steps may have unlocked it.
  const listed = (await player.session.catalog())[list];
  if (has(listed)) return [];
  const nearest = closest(name, ["", ...listed.map((item) => item.name)]);
  if (!scenario.recorded && nearest && distance(name, nearest) <= Math.max(2, name.length / 3))
    throw new ConfigError(`${where}: the server has no ${kind} "${name}"; did you mean "${nearest}"?`);
  const wrong = { code: "not-listed", problem: `names a ${kind} that the server does not list` };
  return step.refused && !scenario.recorded ? [] : [{ step, wrong }];
}
