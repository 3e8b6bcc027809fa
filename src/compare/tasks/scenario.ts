import { excerpt } from "../../../contracts/core/json.js";
import { ServerFault } from "../../../contracts/core/outcome.js";
import { type Scenario, targetOf } from "../../../contracts/core/scenario.js";
import { Marker, VARIABLE } from "../../../engine/play/marks.js";
import type { Played } from "../../../engine/play/player.js";
import { describeFailure, runScenario } from "../../../engine/play/run-scenarios.js";
import type { Variables } from "../../../engine/play/variables.js";
import { digestOf, sortedJson } from "../receipts/digest.js";
import type { Judgement, Task } from "./task.js";

/** Each build must meet the steps' expectations, and what those leave open is held to the other build. */
export function scenarioTask(scenario: Scenario): Task {
  const { name, steps, recorded } = scenario;
  return {
    kind: "scenario",
    name: `scenario · ${name}`,
    repeats: false,
    inputs: async () => digestOf("inputs", steps),
    async perform({ session, scratchPath }, { settings, ports, facts }) {
      const taken: Played[][] = [];
      let answeredAt = 0;
      const context = { settings, ports, server: facts, session, scratchPath };
      const afterStep = (played: Played[]): void => {
        if (played.length > 0) answeredAt ||= performance.now();
        taken.push(played);
      };
      const { failures, variables, fault, skipped } = await runScenario(context, scenario, undefined, { afterStep });
      const [failure] = failures;
      if (fault || (skipped && !failure)) throw fault ?? skipped;
      if (failure && !failure.answer) throw new ServerFault(name, describeFailure(failure), undefined, "no-answer");
      const judge = async (): Promise<Judgement> => ({
        wrong: failure && `${describeFailure(failure)}; it answered ${excerpt(failure.answer?.value, 300)}`,
        answers: taken.flatMap((played, index) =>
          played.map((one, part) => ({
            subject: `step ${index + 1}${played.length > 1 ? `.${part + 1}` : ""}, ${targetOf(one.step)}`,
            // A recording already says all that repeats of an answer, and calls sent at once may be served in any order.
            text: recorded || played.length > 1 ? "as expected" : textOf(one, variables),
          })),
        ),
        evidenceIds: null,
        bundleBytes: null,
      });
      return { answeredAt, judge };
    },
  };
}

/** With each saved id and each folder of the launch under its name. How a refusal is worded is not compared. */
function textOf({ answer }: Played, variables: Variables): string {
  if (!answer || answer.refused) return "refused";
  const text = typeof answer.value === "string" ? answer.value : sortedJson(answer.value);
  return new Marker(variables).marked(text).replace(VARIABLE, "<$1>");
}
