import { groupBy } from "../../contracts/core/lists.js";
import { type Scenario, scenariosIn } from "../../contracts/core/scenario.js";
import { counted } from "../../contracts/core/wording.js";
import { describeFailure, runScenarios } from "../../engine/play/run-scenarios.js";
import { readTextFile } from "../config/json-file.js";
import type { Resolved } from "../config/resolve.js";
import { readScenarioFile } from "../config/scenarios.js";
import { requireWritable, writeWhole } from "../files/write.js";
import type { SetupOptions } from "../gate/setup.js";
import { UsageError } from "../usage-error.js";
import { requestsOf } from "./candidate.js";
import { withScenarios } from "./file.js";
import { learnScenarios } from "./learn-scenarios.js";
import { stepsLeftOut } from "./record.js";
import { withServer } from "./with-server.js";

export interface UpdateOptions extends SetupOptions {
  /** Gets one line for each file, and one for each tool that lost steps. */
  onUpdate?(line: string): void;
}

/** Takes today's answers into the recorded scenarios, keeping their calls. Returns the run with the new scenarios. */
export async function updateScenarios(resolved: Resolved, options: UpdateOptions = {}): Promise<Resolved> {
  const { scenarios } = resolved.settings;
  const recorded = scenarios.filter((scenario) => scenario.recorded);
  if (recorded.length === 0)
    throw new UsageError('--update-scenarios changes only what "record" wrote, and --scenarios names no such file');
  for (const { file } of recorded) requireWritable(file);

  const { differing, learnt } = await withServer(resolved, options, async (context, redact) => {
    const denied = recorded.flatMap(requestsOf).find(({ call }) => call && context.settings.isDenied(call));
    if (denied) throw new UsageError(`--update-scenarios must call ${denied.call}, which --deny-tool forbids`);
    const runs = await runScenarios(context, recorded);
    for (const { scenario, failures, fault } of runs) {
      if (fault) throw fault;
      const crash = failures.find(({ answer, wrong }) => !answer && wrong.code !== "not-listed");
      if (crash) throw new UsageError(`"${scenario.name}" was not updated: ${describeFailure(crash)}`);
    }
    const changed = runs.filter(({ failures, warnings }) => failures.length + warnings.length > 0);
    const some = changed.map(({ scenario }) => scenario);
    return {
      differing: changed,
      learnt: await learnScenarios(context, some, { path: recorded[0]?.file ?? "", redact }),
    };
  });

  const today = (scenario: Scenario): Scenario | undefined =>
    differing.some((run) => run.scenario === scenario)
      ? learnt.scenarios.find(({ name }) => name === scenario.name)
      : scenario;
  for (const [path, inFile] of groupBy(recorded, ({ file = "" }) => file)) {
    // Loading may have added to a name that two files share.
    const names = scenariosIn(readScenarioFile(path)).flatMap((one) => (one.recorded ? one.name : []));
    const changes = inFile.flatMap((one, index) =>
      today(one) === one ? [] : [[names[index] ?? one.name, today(one)] as const],
    );
    if (changes.length > 0) writeWhole(path, withScenarios(readTextFile(path), new Map(changes)));
    options.onUpdate?.(`Updated ${counted(changes.length, "scenario")} in ${path}.`);
  }
  for (const [subject, reason] of stepsLeftOut(learnt)) options.onUpdate?.(`Removed from ${subject}: ${reason}.`);
  return { ...resolved, settings: { ...resolved.settings, scenarios: scenarios.flatMap((one) => today(one) ?? []) } };
}
