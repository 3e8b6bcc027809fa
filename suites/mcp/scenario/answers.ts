import { defineCheck, POLICY } from "../../../contracts/core/check.js";
import type { Context } from "../../../contracts/core/context.js";
import { excerpt, isObject } from "../../../contracts/core/json.js";
import { groupBy, sum } from "../../../contracts/core/lists.js";
import { type Finding, Skip } from "../../../contracts/core/outcome.js";
import { startsFresh } from "../../../contracts/core/placeholders.js";
import { type RequestStep, requestsIn, type Scenario, targetOf } from "../../../contracts/core/scenario.js";
import { counted, firstFew } from "../../../contracts/core/wording.js";
import { isReadOnly } from "../../../engine/explore/tool-access.js";
import { summariseChanges } from "../../../engine/play/changes.js";
import { oneLine } from "../../../engine/play/compact-json.js";
import { diffOf } from "../../../engine/play/diff.js";
import {
  describeFailure,
  type Failure,
  type ScenarioRun,
  toolsInNoScenario,
} from "../../../engine/play/run-scenarios.js";
import { shrink } from "../../../engine/play/shrink.js";
import { rewriteReply, rewriteToolResult, turnIntoSuccess } from "../../kit/faults/on-the-wire.js";
import { scenarioRuns } from "./run.js";

/** A scenario of this length is read faster than it is shrunk. */
const FEW_STEPS = 3;
const STEPS_SHOWN = 15;
const ACCEPT = "If the change is intended, accept it with --update-scenarios.";
const ACCEPT_REFUSAL = "If the refusal is intended, accept it with --update-scenarios --tool NAME.";
/** The ways in which a scenario can differ at first and then pass. */
const EXCUSES = [
  {
    key: "onlyWhenShared",
    code: "differs-after-other-calls",
    says: "is right on a new launch, but after other scenarios",
    advice:
      'The server now keeps something in memory, or the answer varies. If that is intended, run "record --fresh".',
  },
  {
    key: "flake",
    code: "differs-now-and-then",
    says: "is right on one launch, but on another",
    advice: 'Look for a race. If the value may vary, put "$any" in its place in the scenario.',
  },
] as const;

export const answers = defineCheck({
  id: "scenario.answers",
  claim: "Every step of every scenario gets the answer that it expects.",
  source: POLICY,
  needs: [],
  counts: "steps",
  async run(context) {
    const { scenarios } = context.settings;
    if (scenarios.length === 0) throw new Skip('there are no scenarios; "mcp-crosscheck record" writes some');
    const runs = await context.observe(scenarioRuns);
    const failed = runs.filter(({ failures }) => failures.length > 0);
    // One cause often fails several recorded scenarios, and shrinking costs launches.
    const stepsUntilFailure = ({ failures }: ScenarioRun): number => failures[0]?.index ?? 0;
    const [shortest] = failed
      .filter(({ scenario }) => scenario.recorded)
      .sort((one, other) => stepsUntilFailure(one) - stepsUntilFailure(other));
    const shortestFirst = failed.toSorted((one, other) => Number(other === shortest) - Number(one === shortest));
    const findings = await Promise.all(shortestFirst.map((run) => findingOf(context, run, run === shortest)));
    const unused = toolsInNoScenario(scenarios, context);
    // Whoever writes every scenario by hand has chosen which tools to cover.
    const hasRecording = scenarios.some(({ recorded }) => recorded);
    return {
      compared: sum(runs.map(({ played }) => played.length)),
      findings: [
        ...findings,
        ...runs.flatMap(({ scenario, fault }) => (fault ? { ...fault.toFinding(), subject: scenario.name } : [])),
        ...warningsIn(runs),
        ...EXCUSES.flatMap((excuse) => passedAtLast(runs, excuse)),
        ...(hasRecording ? unused.map(inNoScenario) : []),
      ],
      skipped: runs.flatMap(({ scenario, skipped }) => skipped?.toPart(scenario.name) ?? []),
      cases: scenarios.map(({ name }) => name),
      notes:
        unused.length > 0 && !hasRecording
          ? [`${counted(unused.length, "tool")} in no scenario: ${firstFew(unused, 12)}`]
          : [],
      measurements: { toolsInNoScenario: unused },
      answerChanges: summariseChanges(runs, context.server.catalog),
    };
  },
  controls: [
    rewriteToolResult("answer-emptied", (result, { tool }, { settings }) => {
      const expecting = scenarioWith(settings.scenarios, ({ call, expect }) => call === tool && expect !== undefined);
      if (!expecting || result.isError) return false;
      Object.assign(result, { content: [], structuredContent: isObject(result.structuredContent) ? {} : undefined });
      return expecting;
    }),
    rewriteReply("refusal-lifted", "tools/call", (reply, _, { settings }) => {
      const refusing = scenarioWith(settings.scenarios, ({ call, refused }) => call !== undefined && refused === true);
      return refusing !== undefined && turnIntoSuccess(reply) && refusing;
    }),
  ],
});

function scenarioWith(scenarios: Scenario[], suits: (step: RequestStep) => boolean): string | undefined {
  return scenarios.find(({ steps }) => steps.flatMap(requestsIn).some(suits))?.name;
}

function inNoScenario(tool: string): Finding {
  return {
    code: "in-no-scenario",
    subject: tool,
    severity: "warn",
    message: "no scenario calls it, so a changed answer would go unnoticed",
    advice: "--update-scenarios records it, or says why it cannot. To leave it out on purpose, use --deny-tool.",
  };
}

/** One for each tool and kind of change, with its first example. */
function warningsIn(runs: ScenarioRun[]): Finding[] {
  const all = runs.flatMap(({ scenario, warnings }) => warnings.map((warning) => ({ scenario, ...warning })));
  const groups = groupBy(all, ({ step, wrong }) => `${wrong.code} ${targetOf(step)}`);
  return [...groups.values()].flatMap(([first, ...more]): Finding[] => {
    if (!first) return [];
    const { scenario, step, wrong, exchange } = first;
    const others = more.length > 0 ? ` (and ${counted(more.length, "more step")})` : "";
    const details = wrong.whole && diffOf(wrong.whole.expected, wrong.whole.actual);
    const message = `${wrong.problem}${others}`;
    const advice = scenario.recorded ? ACCEPT : undefined;
    return [{ code: wrong.code, subject: targetOf(step), severity: "warn", message, details, advice, exchange }];
  });
}

function passedAtLast(runs: ScenarioRun[], { key, code, says, advice }: (typeof EXCUSES)[number]): Finding[] {
  const all = runs.flatMap(({ scenario, [key]: failure }) => (failure ? { scenario, failure } : []));
  return [...groupBy(all, ({ failure }) => targetOf(failure.step))].map(([subject, same]) => {
    const { wrong, exchange } = same.map(({ failure }) => failure)[0] as Failure;
    const names = same.map(({ scenario }) => `"${scenario.name}"`);
    return {
      code,
      subject,
      severity: "warn",
      intermittent: true,
      message: `${says} it ${wrong.problem} (${firstFew(names, 2)})`,
      details: wrong.whole && diffOf(wrong.whole.expected, wrong.whole.actual),
      advice,
      exchange,
    };
  });
}

async function findingOf(context: Context, run: ScenarioRun, shrinks: boolean): Promise<Finding> {
  const { scenario, failures } = run;
  const failure = failures[0] as Failure;
  const { index, step, exchange, wrong } = failure;
  const { code, difference, whole } = wrong;
  const diff = whole ? diffOf(whole.expected, whole.actual) : [];
  const accept = failure.answer?.refused && !step.refused ? ACCEPT_REFUSAL : ACCEPT;
  return {
    code,
    subject: scenario.name,
    signature: `step ${index + 1} ${targetOf(step)}`,
    message: describeFailure(failure),
    expected: difference?.expected,
    actual: difference?.actual,
    details: [...diff, ...(shrinks ? await stepsToRepeat(context, run, failure) : [])],
    advice: scenario.recorded ? accept : undefined,
    summarised: (scenario.recorded && !shrinks) || undefined,
    exchange,
  };
}

async function stepsToRepeat(
  context: Context,
  { scenario, variables }: ScenarioRun,
  failure: Failure,
): Promise<string[]> {
  const { steps } = scenario;
  const upToFailure = steps.slice(0, failure.index + 1);
  const isHarmless = upToFailure.flatMap(requestsIn).every(({ call }) => !call || isReadOnly(call, context));
  const isWorthIt = upToFailure.length > FEW_STEPS && !["timeout", "not-listed"].includes(failure.wrong.code);
  const mayShrink = isWorthIt && !context.settings.url && (isHarmless || startsFresh(context.settings));
  const indices = mayShrink ? await shrink(context, steps, failure, variables) : [...upToFailure.keys()];
  const lines = indices
    .slice(-STEPS_SHOWN)
    .flatMap((index) =>
      requestsIn(steps[index] ?? {}).map(
        (step) => `  step ${index + 1}: ${targetOf(step)} ${excerpt(oneLine(step.args ?? {}), 200)}`,
      ),
    );
  const cut = indices.length > STEPS_SHOWN ? `, of which these are the last ${STEPS_SHOWN}` : "";
  return [`It takes ${counted(indices.length, "step")}${cut}:`, ...lines];
}
