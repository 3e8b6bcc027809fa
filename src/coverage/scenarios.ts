import type { BlockId, ServerCode } from "../../contracts/core/code.js";
import { type RequestStep, requestsIn, type Scenario, targetOf } from "../../contracts/core/scenario.js";
import type { PlayContext } from "../../engine/play/fresh-state.js";
import { runScenarios, type ScenarioRun } from "../../engine/play/run-scenarios.js";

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
  // Once everything has been asked and none of the code has run, the tools are elsewhere.
  const pointless = new AbortController();
  const unasked = new Set(
    scenarios.flatMap(({ steps }) =>
      steps
        .flatMap(requestsIn)
        .filter(({ refused }) => !refused)
        .map(targetOf),
    ),
  );
  const runs = await runScenarios(code.measured(context), scenarios, {
    signal: pointless.signal,
    async afterStep([played], { session }) {
      if (!played) return;
      for (const block of (await code.ran(session)).keys()) {
        const found = scenariosOf.get(block) ?? new Set();
        for (const scenario of holders.get(played.step) ?? scenarios) found.add(scenario);
        scenariosOf.set(block, found);
      }
      if (!played.step.refused) unasked.delete(targetOf(played.step));
      if (unasked.size === 0 && scenariosOf.size === 0) pointless.abort();
    },
  });
  return { runs, scenariosOf: pointless.signal.aborted ? new Map() : scenariosOf };
}
