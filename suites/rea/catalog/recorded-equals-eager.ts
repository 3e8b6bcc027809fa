import { judged, judgeEach, Skip } from "../../../contracts/core/outcome.js";
import { defineReaCheck, upstream } from "../../../contracts/rea/check.js";
import { catalogChanges, countEntries } from "../../kit/catalog-changes.js";
import { driftingDescription } from "../../kit/faults/in-the-catalog.js";
import { onlyWhere } from "../faults/in-a-profile.js";
import {
  areEqual,
  COMPACT,
  COMPACT_OFF,
  catalogOf,
  FULL,
  FULL_OFF,
  isOffered,
  valuesOf,
  withoutField,
} from "../profile/profiles.js";

export const recordedEqualsEager = defineReaCheck({
  id: "catalog.recorded-equals-eager",
  claim: "The catalog that the build recorded is the one that an eager start makes, but for its output schemas.",
  source: upstream("src/main.ts", "src/server/DeferredEvidenceMcpServer.ts"),
  needs: ["profiles", "launch"],
  counts: "entries",
  run: (context) =>
    judgeEach(
      [[COMPACT, COMPACT_OFF] as const, [FULL, FULL_OFF] as const],
      ([{ input }]) => `${input} recording`,
      async ([on, off]) => {
        if (!(await isOffered(context, on))) return judged(0);
        // A build records its default output profile, and starts eagerly in the other. Later builds default to "off".
        const [deferred, other] = (await valuesOf(context, on)).output === "full" ? [on, off] : [off, on];
        const [recorded, eager] = [await catalogOf(context, deferred), await catalogOf(context, other)];
        if (areEqual(recorded, eager))
          throw new Skip("turning output schemas off changes nothing, so no start is known to be eager");
        const changes = catalogChanges(
          withoutField(eager, "outputSchema"),
          withoutField(recorded, "outputSchema"),
          `in the ${deferred.input} recording; it may be stale`,
        );
        // A recording may well be stored with its keys sorted.
        return judged(
          countEntries(eager),
          changes.filter(({ severity }) => !severity),
        );
      },
    ),
  controls: [
    onlyWhere(
      "output",
      "full",
      driftingDescription("stale-recording", () => true),
    ),
  ],
});
