import { combined, judged, judgeEach, type Outcome } from "../../../contracts/core/outcome.js";
import { defineReaCheck, type ReaContext } from "../../../contracts/rea/check.js";
import { catalogCost, loadMeasure, type Measure } from "../../../engine/tokens.js";
import { catalog, figuresOf, heaviestText } from "../../mcp/budget/catalog.js";
import { costText } from "../../mcp/budget/wording.js";
import { COMPACT, catalogOf, FULL, isOffered } from "../profile/profiles.js";

export const catalogInEachProfile = defineReaCheck({
  ...catalog,
  needs: [],
  run: async (context) => combined([await catalog.run(context), await profileCosts(context, await loadMeasure())]),
});

/** For choosing between them: only the profile that the server is launched with is held to the limit. */
async function profileCosts(context: ReaContext, measure: Measure): Promise<Outcome> {
  if (!context.binding.profiles || context.server.catalog.tools.length === 0) return judged(0);
  const profiles: Record<string, unknown> = {};
  const outcome = await judgeEach(
    [COMPACT, FULL],
    ({ input }) => `profiles ${input}`,
    async (profile) => {
      if (!(await isOffered(context, profile))) return judged(0);
      const { input } = profile;
      const cost = catalogCost((await catalogOf(context, profile)).tools, measure);
      profiles[input] = figuresOf(cost);
      return { ...judged(0), notes: [`${input} profile: ${costText(cost)}; ${heaviestText(cost)}`] };
    },
  );
  return { ...outcome, measurements: { profiles } };
}
