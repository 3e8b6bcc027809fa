import { defineCheck, POLICY } from "../../../contracts/core/check.js";
import type { Context } from "../../../contracts/core/context.js";
import { excerpt, isObject } from "../../../contracts/core/json.js";
import { type Finding, Skip } from "../../../contracts/core/outcome.js";
import { startsFresh } from "../../../contracts/core/placeholders.js";
import { type RequestStep, requestsIn, type Scenario, targetOf } from "../../../contracts/core/scenario.js";
import { sha256 } from "../../../contracts/core/sha256.js";
import { counted, firstFew } from "../../../contracts/core/wording.js";
import { isReadOnly } from "../../../engine/explore/tool-access.js";
import { oneLine } from "../../../engine/play/compact-json.js";
import { asSeenBy, diffOf } from "../../../engine/play/diff.js";
import type { Failure } from "../../../engine/play/player.js";
import { shrink } from "../../../engine/play/shrink.js";
import { steadyForm } from "../../../engine/play/symptom.js";
import { rewriteReply, rewriteToolResult, turnIntoSuccess } from "../../kit/faults/on-the-wire.js";
import { describeFailure, scenarioRuns } from "./run.js";

/** A scenario of this length is read faster than it is shrunk. */
const FEW_STEPS = 3;
const STEPS_SHOWN = 15;

export const answers = defineCheck({
  id: "scenario.answers",
  claim: "Every step of every scenario gets the answer that it expects.",
  source: POLICY,
  needs: [],
  counts: "steps",
  async run(context) {
    const { scenarios } = context.settings;
    if (scenarios.length === 0) throw new Skip('there are no scenarios; "mcp-crosscheck record" writes some');
    const { outcome, failed } = await context.observe(scenarioRuns);
    // One cause often fails several recorded scenarios, and shrinking costs launches.
    const [shortest] = failed
      .filter(({ scenario }) => scenario.recorded)
      .sort((one, other) => one.failure.index - other.failure.index);
    const shortestFirst = failed.toSorted((one, other) => Number(other === shortest) - Number(one === shortest));
    const findings = await Promise.all(
      shortestFirst.map((one) => findingOf(context, one.scenario, one.failure, one === shortest)),
    );
    const unused = toolsInNoScenario(context);
    return {
      ...outcome,
      findings: [...findings, ...outcome.findings],
      cases: scenarios.map(({ name }) => name),
      notes: unused.length > 0 ? [`${counted(unused.length, "tool")} in no scenario: ${firstFew(unused, 12)}`] : [],
      measurements: { toolsInNoScenario: unused },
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

function toolsInNoScenario({ settings, server }: Context): string[] {
  const called = new Set(settings.scenarios.flatMap(({ steps }) => steps.flatMap(requestsIn).map(({ call }) => call)));
  return server.catalog.tools.map(({ name }) => name).filter((name) => !called.has(name) && !settings.isDenied(name));
}

async function findingOf(context: Context, scenario: Scenario, failure: Failure, shrinks: boolean): Promise<Finding> {
  const { index, step, exchange, variables, wrong } = failure;
  const { code, difference, whole } = wrong;
  const diff = whole ? await diffOf(whole.expected, whole.actual) : [];
  const shown = [failure, ...(failure.later ?? [])].map((one) => [
    one.index,
    one.wrong.code,
    steadyForm(one.wrong.whole && asSeenBy(one.wrong.whole.expected, one.wrong.whole.actual), variables),
  ]);
  return {
    code,
    subject: scenario.name,
    signature: `step ${index + 1} ${targetOf(step)} ${sha256(JSON.stringify(shown)).slice(0, 8)}`,
    message: describeFailure(failure),
    expected: difference?.expected,
    actual: difference?.actual,
    details: [...diff, ...(shrinks ? await stepsToRepeat(context, scenario, failure) : [])],
    advice: scenario.recorded ? "If the change is intended, accept it with --update-scenarios." : undefined,
    exchange,
  };
}

async function stepsToRepeat(context: Context, scenario: Scenario, failure: Failure): Promise<string[]> {
  const { steps } = scenario;
  const upToFailure = steps.slice(0, failure.index + 1);
  const isHarmless = upToFailure.flatMap(requestsIn).every(({ call }) => !call || isReadOnly(call, context));
  const isWorthIt = upToFailure.length > FEW_STEPS && !["timeout", "not-listed"].includes(failure.wrong.code);
  const mayShrink = isWorthIt && !context.settings.url && (isHarmless || startsFresh(context.settings));
  const indices = mayShrink ? await shrink(context, scenario, failure) : [...upToFailure.keys()];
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
