import { judged } from "../../../contracts/core/outcome.js";
import { defineReaCheck, upstream } from "../../../contracts/rea/check.js";
import { catalogChanges, countEntries } from "../../kit/catalog-changes.js";
import { driftingDescription } from "../../kit/faults/in-the-catalog.js";
import { onlyWhere } from "../faults/in-a-profile.js";
import { areEqual, catalogOf, nameOf, offeredProfiles, valuesOf } from "./profiles.js";

export const defaultIsExplicit = defineReaCheck({
  id: "profile.default-is-explicit",
  claim: "With neither variable set, the catalog is that of one explicit profile.",
  source: upstream("src/config/mcpInputSchemaProfile.ts", "src/config/mcpOutputSchemaProfile.ts"),
  needs: ["profiles", "launch"],
  counts: "entries",
  async run(context) {
    const profiles = await offeredProfiles(context);
    const usual = await catalogOf(context);
    const candidates = [];
    for (const profile of profiles) {
      const catalog = await catalogOf(context, profile);
      if (areEqual(catalog, usual)) {
        const notes = [`the default profile is ${await nameOf(context, profile)}`];
        return {
          ...judged(countEntries(usual)),
          notes,
          measurements: { defaultProfile: await valuesOf(context, profile) },
        };
      }
      const distance = Math.abs(JSON.stringify(catalog.tools).length - JSON.stringify(usual.tools).length);
      candidates.push({
        distance,
        changes: catalogChanges(
          catalog,
          usual,
          `by default than with ${await nameOf(context, profile)}, the nearest profile`,
        ),
      });
    }
    return judged(countEntries(usual), candidates.sort((left, right) => left.distance - right.distance)[0]?.changes);
  },
  controls: [
    onlyWhere(
      "input",
      undefined,
      driftingDescription("default-differs", () => true),
    ),
  ],
});
