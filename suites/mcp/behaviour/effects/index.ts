import { type Check, defineCheck, spec } from "../../../../contracts/core/check.js";
import type { Context } from "../../../../contracts/core/context.js";
import { type Finding, judged, type Outcome, Skip } from "../../../../contracts/core/outcome.js";
import { CLOSED_PORT, type Effect, shortPlace, withoutNumbers } from "./effects.js";
import { callLooksUpAHost, readWritesAFile } from "./faults.js";
import { rulesOut, watchedCalls } from "./watch.js";

const SOURCE = spec("2026-07-28", "schema#toolannotations");
const MOST_PLACES = 3;
const VERBS = { made: "made", grew: "added to", changed: "changed", deleted: "deleted" };

const readOnlyKeepsFiles = defineCheck({
  id: "behaviour.read-only-keeps-files",
  claim: "A tool that is marked read-only changes no file.",
  source: SOURCE,
  needs: ["sandbox"],
  counts: "tools",
  advisory: true,
  phase: "alone",
  run: (context) =>
    judgeEffects(context, "file", "readOnlyHint: true", ({ change = "changed" }, place) => ({
      code: "read-only-writes",
      message: `it is marked read-only, but a call ${VERBS[change]} ${place}`,
      advice: "Hosts run a read-only tool without asking the user. Remove the write, or the hint.",
    })),
  controls: [readWritesAFile],
});

const closedWorldStaysLocal = defineCheck({
  id: "behaviour.closed-world-stays-local",
  claim: "A tool that is marked as not open-world does not try the network.",
  source: SOURCE,
  needs: ["sandbox"],
  counts: "tools",
  advisory: true,
  // All launches share one network, so we can tell who tried to connect only while a single launch runs.
  phase: "alone",
  run: (context) =>
    judgeEffects(context, "network", "openWorldHint: false", (_, place) => ({
      code: "closed-world-connects",
      message: `it is marked openWorldHint: false, but a call tried to reach ${place}`,
      advice:
        place === CLOSED_PORT
          ? 'If that is a back end of its own, start a mock of it under "services".'
          : "Hosts trust this hint when they decide whether to ask the user. Set openWorldHint to true.",
    })),
  controls: [callLooksUpAHost],
});

export const effectChecks: Check[] = [readOnlyKeepsFiles, closedWorldStaysLocal];

async function judgeEffects(
  context: Context,
  kind: Effect["kind"],
  annotation: string,
  describe: (effect: Effect, place: string) => Pick<Finding, "code" | "message" | "advice">,
): Promise<Outcome> {
  const { steps, breaches } = await context.observe(watchedCalls);
  const findings = breaches.flatMap(({ call, reply, effects }) =>
    effects
      .filter((effect) => effect.kind === kind)
      .slice(0, MOST_PLACES)
      .map((effect): Finding => {
        const place = shortPlace(effect, context.settings.cwd ?? process.cwd());
        const signature = kind === "file" ? withoutNumbers(place) : place;
        return { ...describe(effect, place), subject: call.tool, signature, exchange: reply?.exchange };
      }),
  );
  // A tool that refused all its calls may not have run the code that has effects.
  const worked = steps.filter(({ call, reply }) => reply && !reply.isError && rulesOut(kind, call.tool, context));
  const tools = new Set([...worked.map(({ call }) => call.tool), ...findings.map(({ subject }) => subject)]);
  if (tools.size === 0) throw new Skip(`no tool with ${annotation} answered a call`);
  return judged(tools.size, findings);
}
