import { isObject } from "../../contracts/core/json.js";
import { groupBy } from "../../contracts/core/lists.js";
import { type RequestStep, type Scenario, targetOf } from "../../contracts/core/scenario.js";
import { counted } from "../../contracts/core/wording.js";
import { isMatcherKey } from "../../engine/play/match.js";
import { namesIn } from "../../engine/play/variables.js";
import { readTextFile } from "../config/json-file.js";
import type { Resolved } from "../config/resolve.js";
import { readScenarioFile } from "../config/scenarios.js";
import { requireWritable, writeWhole } from "../files/write.js";
import type { SetupOptions } from "../gate/setup.js";
import { UsageError } from "../usage-error.js";
import { type Draft, replay, requestsOf } from "./draft.js";
import { expectationsOf, withoutSecrets } from "./expectations.js";
import { withScenarios } from "./file.js";
import { masksFor } from "./machine.js";
import { Settling } from "./settle.js";
import { withServer } from "./with-server.js";

export interface UpdateOptions extends SetupOptions {
  /** Gets one line for each file, and one for each tool that lost steps. */
  onUpdate?(line: string): void;
}

/** Takes today's answers into the recorded scenarios, keeping their calls. Returns the run with the new scenarios. */
export async function updateScenarios(resolved: Resolved, options: UpdateOptions = {}): Promise<Resolved> {
  const { scenarios } = resolved.settings;
  const drafts = scenarios
    .filter(({ recorded }) => recorded)
    .map(
      (scenario) =>
        ({ scenario, name: scenario.name, steps: structuredClone([...scenario.steps]), takes: [] }) as Draft & {
          scenario: Scenario;
        },
    );
  if (drafts.length === 0)
    throw new UsageError('--update-scenarios changes only what "record" wrote, and --scenarios names no such file');
  for (const { scenario } of drafts) requireWritable(scenario.file);
  const changed = new Set<RequestStep>();

  const leftOut = await withServer(resolved, options, async (context, redact) => {
    const settling = new Settling(context);
    const denied = drafts.flatMap(requestsOf).find(({ call }) => call && context.settings.isDenied(call));
    if (denied) throw new UsageError(`--update-scenarios must call ${denied.call}, which --deny-tool forbids`);
    await settling.each(drafts, async (draft) => {
      const take = await replay(context, draft);
      const unanswered = requestsOf(draft).find(
        (step) => !take.answers.has(step) && take.wrong.get(step) !== "not-listed",
      );
      if (unanswered)
        throw new UsageError(`"${draft.name}" was not updated: the server crashed or hung on ${targetOf(unanswered)}`);
      // What can no longer be saved is of no use to later steps. They go, if they send it.
      const lost = new Set(
        requestsOf(draft).flatMap(({ save = {} }) => Object.keys(save).filter((name) => !take.variables.has(name))),
      );
      for (const step of requestsOf(draft)) {
        const saves = Object.entries(step.save ?? {}).filter(([name]) => !lost.has(name));
        Object.assign(step, { save: saves.length > 0 ? Object.fromEntries(saves) : undefined });
      }
      const sending = requestsOf(draft).find(({ args, read }) => namesIn([args, read]).some((name) => lost.has(name)));
      if (sending)
        throw new UsageError(
          `"${draft.name}" was not updated: no reply has the value that ${targetOf(sending)} is sent any more; record anew`,
        );
      draft.takes = [take];
      await settling.retake(draft);
      const listed = context.server.catalog.tools.map(({ name }) => name);
      settling.remove(
        draft,
        (step) => step.call !== undefined && !listed.includes(step.call) && take.answers.get(step)?.refused === true,
      );
    });
    for (const [step, today] of expectationsOf(drafts, masksFor(context, drafts))) {
      const hasFailed = drafts.some(({ takes }) => takes.some(({ wrong }) => wrong.has(step)));
      const had = keysIn(step.expect);
      if (!hasFailed && [...keysIn(today.expect)].every((key) => had.has(key))) continue;
      const wasNotAsked = drafts.some(({ takes }) => takes.some(({ wrong }) => wrong.get(step) === "user-not-asked"));
      Object.assign(step, withoutSecrets(today, redact), wasNotAsked && { elicit: undefined });
      changed.add(step);
    }
    return settling.leftOut;
  });

  for (const [path, inFile] of groupBy(drafts, ({ scenario }) => scenario.file ?? "")) {
    const { recorded, scenarios: written } = readScenarioFile(path);
    // Loading may have added to a name that two files share.
    const names = Object.keys(written).filter((name) => recorded?.scenarios?.includes(name));
    const changes = inFile.flatMap((draft, index) => {
      const isSame =
        draft.steps.length === draft.scenario.steps.length && !requestsOf(draft).some((step) => changed.has(step));
      return isSame ? [] : [[names[index] ?? draft.name, draft.steps.length > 0 ? draft.steps : undefined] as const];
    });
    if (changes.length > 0) writeWhole(path, withScenarios(readTextFile(path), new Map(changes)));
    options.onUpdate?.(
      `Updated ${counted(inFile.flatMap(requestsOf).filter((step) => changed.has(step)).length, "step")} in ${path}.`,
    );
  }
  for (const [subject, count] of leftOut)
    options.onUpdate?.(`Removed ${counted(count, "step")} of ${subject}, which is gone or does not repeat.`);
  const updated = scenarios.map((scenario) => ({
    ...scenario,
    steps: drafts.find((draft) => draft.scenario === scenario)?.steps ?? scenario.steps,
  }));
  return { ...resolved, settings: { ...resolved.settings, scenarios: updated } };
}

/** The names of the fields that an expectation holds, at any depth. */
function keysIn(expected: unknown): Set<string> {
  if (typeof expected !== "object" || expected === null) return new Set();
  const own = isObject(expected) ? Object.keys(expected).filter((key) => !isMatcherKey(key)) : [];
  return new Set([...own, ...Object.values(expected).flatMap((inner) => [...keysIn(inner)])]);
}
