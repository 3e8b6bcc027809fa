import type { Context } from "../../../contracts/core/context.js";
import { runScenarios, type ScenarioRun } from "../../../engine/play/run-scenarios.js";

/** An observation: how each scenario went. */
export function scenarioRuns(context: Context): Promise<ScenarioRun[]> {
  return runScenarios(context, context.settings.scenarios, { retries: true });
}
