import { isObject, type JsonObject } from "../../contracts/core/json.js";
import { EXPECTATION_KEYS, type Scenario, targetOf } from "../../contracts/core/scenario.js";
import type { Catalog } from "../../contracts/core/session.js";
import type { Failure, ScenarioRun } from "../../engine/play/run-scenarios.js";
import { filled, namesIn, savedBy } from "../../engine/play/variables.js";
import { isValid } from "../../engine/schema/validator.js";
import { type Candidate, mapRequests, type NumberedStep, replayOf, requestsOf, without } from "./candidate.js";

const TAKEN_OVER = [...EXPECTATION_KEYS, "file", "elicit", "http"] as const;

export interface Acceptance {
  /** The run that showed the changes. Its scenario has numbered steps. */
  run: ScenarioRun;
  /** The ids of the steps whose changes are accepted. */
  ids: ReadonlySet<number>;
  /** The same scenario with today's expectations. It lacks the steps that could not be learnt. */
  today?: Scenario;
  whyNotLearnt(step: NumberedStep): string;
}

/** The scenario with today's expectations in the accepted steps. Every other step stays as it is, unless it needs one that went. */
export function withAcceptedSteps({ run, ids, today, whyNotLearnt }: Acceptance, catalog: Catalog): Candidate {
  const learnt = new Map(requestsOf(today ?? { steps: [] }).map((step) => [step.id, step]));
  const accepted = requestsOf(run.scenario).filter(({ id }) => ids.has(id));
  const unsaved = new Set(accepted.flatMap(savedBy).filter((name) => !run.variables.has(name)));
  const updated = mapRequests(run.scenario, (step) => {
    const source = ids.has(step.id) ? learnt.get(step.id) : undefined;
    if (!source) return step;
    const saves = Object.entries(step.save ?? {}).filter(([name]) => !unsaved.has(name));
    const expectation = Object.fromEntries(TAKEN_OVER.map((key) => [key, source[key]]));
    return { ...step, ...expectation, save: saves.length > 0 ? Object.fromEntries(saves) : undefined };
  });
  return without({ ...updated, replays: [replayOf(run)], leftOut: [] }, catalog, (step) => {
    if (namesIn(step).some((name) => unsaved.has(name))) return "no reply has the value that it needs any more";
    return ids.has(step.id) && !learnt.has(step.id) ? whyNotLearnt(step) : undefined;
  });
}

/** Why today's answer to this step would be worth nothing, so that its scenario has to be recorded anew. */
export function whyOutdated(
  { step, answer, requests = [] }: Failure,
  { variables }: ScenarioRun,
  { tools }: Catalog,
): string | undefined {
  if (step.http && requests.some(({ stub, isProvided }) => stub === undefined && !isProvided))
    return `${targetOf(step)} sends a request that has no recorded response`;
  const schema = tools.find(({ name }) => name === step.call)?.inputSchema;
  if (step.refused || !answer?.refused || !isObject(schema)) return undefined;
  const fits = isValid(schema, String(step.call), filled(step.args ?? {}, variables) as JsonObject);
  return fits ? undefined : `the recorded arguments no longer fit the schema of ${step.call}`;
}
