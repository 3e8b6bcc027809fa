import type { BlockId, ServerCode } from "../../contracts/core/code.js";
import { type RequestStep, requestsIn, type Scenario } from "../../contracts/core/scenario.js";
import type { PlayContext } from "../../engine/play/fresh-state.js";
import { runScenarios, type ScenarioRun } from "../../engine/play/run-scenarios.js";

/** If this many answers run none of the code, it is not where the tools are. */
const ANSWERS_TO_SEE_CODE = 10;

export interface MeasuredScenarios {
  runs: ScenarioRun[];
  /** For each block that ran, the scenarios that ran it. */
  scenariosOf: Map<BlockId, Set<Scenario>>;
}

/** Replays the scenarios as the gate does, and notes what each one runs. */
export async function measureScenarios(context: PlayContext, code: ServerCode): Promise<MeasuredScenarios> {
  const { scenarios } = context.settings;
  // In a JavaScript config, several scenarios may hold the very same step.
  const holders = new Map<RequestStep | undefined, Scenario[]>();
  for (const scenario of scenarios)
    for (const step of scenario.steps.flatMap(requestsIn)) holders.set(step, [...(holders.get(step) ?? []), scenario]);
  const scenariosOf = new Map<BlockId, Set<Scenario>>();
  const pointless = new AbortController();
  let answers = 0;
  const runs = await runScenarios(code.measured(context), scenarios, {
    signal: pointless.signal,
    async afterStep([played], { session }) {
      if (!played) return;
      for (const block of (await code.ran(session)).keys()) {
        const found = scenariosOf.get(block) ?? new Set();
        for (const scenario of holders.get(played.step) ?? scenarios) found.add(scenario);
        scenariosOf.set(block, found);
      }
      if (played.answer?.refused === false && ++answers >= ANSWERS_TO_SEE_CODE && scenariosOf.size === 0)
        pointless.abort();
    },
  });
  return { runs, scenariosOf };
}
