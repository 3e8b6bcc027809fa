import { judged } from "../../../contracts/core/outcome.js";
import { defineReaCheck, upstream } from "../../../contracts/rea/check.js";
import { catalogChanges, countEntries } from "../../kit/catalog-changes.js";
import { driftingDescription } from "../../kit/faults/in-the-catalog.js";
import { onlyWhere } from "../faults/in-a-profile.js";
import { compactAndFull, withoutField } from "./profiles.js";

export const sameTools = defineReaCheck({
  id: "profile.same-tools",
  claim: "Compact and full differ only in their input schemas: names, descriptions and output schemas are the same.",
  source: upstream("src/contracts/compactInputSchema.ts"),
  needs: ["profiles", "launch"],
  counts: "entries",
  async run(context) {
    const [compact, full] = await compactAndFull(context);
    const when = "in the compact profile";
    return judged(
      countEntries(full),
      catalogChanges(withoutField(full, "inputSchema"), withoutField(compact, "inputSchema"), when),
    );
  },
  controls: [
    onlyWhere(
      "input",
      "compact",
      driftingDescription("compact-description-differs", () => true),
    ),
  ],
});
