import { judged, Skip } from "../../../contracts/core/outcome.js";
import { defineReaCheck, type ReaControl, upstream } from "../../../contracts/rea/check.js";
import { areEqual, COMPACT, COMPACT_OFF, catalogOf, FULL, NO_PROFILES, ONLY_COMPACT } from "./profiles.js";
import { hasFullInput } from "./traits.js";

/** Without `--contract` a server may have no profiles, so there this is no fault. */
function ignoresVariable(half: "input" | "output"): ReaControl {
  return {
    name: `ignores-${half}-profile`,
    plant: (ports, fired, { binding, settings }) => ({
      ...ports,
      start(launch) {
        const { [settings.names.variable(binding.profiles?.variables[half] ?? "")]: value, ...env } = launch.env;
        if (!value || !settings.contract) return ports.start(launch);
        fired(half);
        return ports.start({ ...launch, env });
      },
    }),
  };
}

export const selectable = defineReaCheck({
  id: "profile.selectable",
  claim: "One variable selects compact or full input schemas, and another turns output schemas off.",
  source: upstream("src/config/mcpInputSchemaProfile.ts", "src/config/mcpOutputSchemaProfile.ts"),
  needs: ["profiles", "launch"],
  counts: "variables",
  async run(context) {
    const [compact, full, off] = [
      await catalogOf(context, COMPACT),
      (await context.observe(hasFullInput)) && (await catalogOf(context, FULL)),
      await catalogOf(context, COMPACT_OFF),
    ];
    const hasOutputSchemas = [compact, off].map(({ tools }) => tools.some(({ outputSchema }) => outputSchema));
    const [code, advice] = ["profile-ignored", 'Map a new variable with "rename", or declare "without": ["profiles"].'];
    const outcome = judged(
      full ? 2 : 1,
      full && areEqual(compact, full) && { code, subject: "input", message: NO_PROFILES, advice },
      (!hasOutputSchemas[0] || hasOutputSchemas[1]) && {
        code,
        subject: "output",
        message: `output schemas are ${hasOutputSchemas[0] ? "listed when they are turned off" : "missing when they are turned on"}`,
        advice,
      },
    );
    const [first] = outcome.findings;
    if (first && !context.settings.contract)
      throw new Skip(first.subject === "input" ? NO_PROFILES : "the server has no output profiles");
    return full ? outcome : { ...outcome, notes: [ONLY_COMPACT] };
  },
  controls: [ignoresVariable("input"), ignoresVariable("output")],
});
