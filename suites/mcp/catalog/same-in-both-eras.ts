import { defineCheck, POLICY } from "../../../contracts/core/check.js";
import { judged } from "../../../contracts/core/outcome.js";
import type { Catalog, Named } from "../../../contracts/core/session.js";
import { catalogChanges, countEntries } from "../../kit/catalog-changes.js";
import { driftingDescription, hasSent } from "../../kit/faults/in-the-catalog.js";

/** The rest may differ for good reasons: each era has fields, and roots of output schemas, that the other lacks. */
function shared({ tools }: Catalog): Catalog {
  const essentials = ({ name, description, inputSchema, annotations }: Named): Named => ({
    name,
    description,
    inputSchema,
    annotations,
  });
  return { tools: tools.map(essentials), prompts: [] };
}

export const sameInBothEras = defineCheck({
  id: "catalog.same-in-both-eras",
  claim: "A server that speaks both eras advertises the same tools in each.",
  source: POLICY,
  needs: ["legacy", "modern"],
  counts: "tools",
  async run({ server, session }) {
    const modern = await (await session({ era: "modern" })).firstCatalog();
    const legacy = shared(server.catalog);
    // No host sees both eras, so no prompt cache minds the order of keys.
    const changes = catalogChanges(legacy, shared(modern), "in the modern era").filter(
      ({ code }) => code !== "key-order-differs",
    );
    return judged(countEntries(legacy), changes);
  },
  controls: [driftingDescription("differs-by-era", (wire) => !hasSent(wire, "initialize"))],
});
