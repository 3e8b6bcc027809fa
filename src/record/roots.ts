import { answerOf } from "../../contracts/core/answer.js";
import type { Context } from "../../contracts/core/context.js";
import { at, isObject } from "../../contracts/core/json.js";
import { caught, ServerFault, Skip } from "../../contracts/core/outcome.js";
import type { RequestStep, Step } from "../../contracts/core/scenario.js";
import { pause } from "../../contracts/core/time.js";
import { operationsOf } from "../../engine/explore/operations.js";
import type { Sequence } from "../../engine/explore/sequence.js";
import { mayShowFolders } from "../../engine/guess/folders.js";
import { guessIntent } from "../../engine/guess/tool.js";
import { newLaunch } from "../../engine/play/fresh-state.js";
import { propertiesOf, requiredOf } from "../../engine/schema/shapes.js";
import { ROOTS_WAIT_MS } from "./replayer.js";

const PATIENCE_MS = 5000;
/** The second has to be decoded from its URI. */
const ROOTS: Step = { roots: ["plain", "with space"] };

/** The reads that show the roots that a client offers, if the server has any. */
export async function rootsSequence(context: Context): Promise<Sequence | undefined> {
  const player = await newLaunch(context, { recorded: false })([ROOTS]);
  const { session, variables } = player;
  try {
    await pause(ROOTS_WAIT_MS);
    const steps: RequestStep[] = [];
    for (const { tool, stepFor } of operationsOf(context, (await session.firstCatalog()).tools)) {
      const schema = at(tool, "inputSchema");
      const step = stepFor({});
      if (!step.call || guessIntent(tool).value !== "read" || (isObject(schema) && requiredOf(schema).length > 0))
        continue;
      const takesNothing = !isObject(schema) || Object.keys(propertiesOf(schema)).length === 0;
      if (!takesNothing && !mayShowFolders(tool)) continue;
      const reply = await player.send(step, { timeoutMs: PATIENCE_MS, mayWait: true }).catch(caught(ServerFault, Skip));
      if (!(reply instanceof Error) && answerOf(reply).text.includes(String(variables.get("outside"))))
        steps.push(step);
    }
    const subject = steps[0]?.call;
    return subject ? { subject, shows: "with roots", steps: [ROOTS, ...steps] } : undefined;
  } finally {
    player.release();
  }
}
