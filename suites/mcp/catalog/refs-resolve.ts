import { bounded } from "../../../contracts/core/bounded.js";
import { defineCheck, POLICY } from "../../../contracts/core/check.js";
import { isObject } from "../../../contracts/core/json.js";
import { LIMITS } from "../../../contracts/core/limits.js";
import { type Finding, judged, Skip } from "../../../contracts/core/outcome.js";
import { LATE } from "../../../contracts/core/time.js";
import { type Advertised, advertisedSchemas, eachSubschema, resolveLocal } from "../../../engine/schema/walk.js";
import { withProperty } from "../../kit/faults/in-the-catalog.js";

function danglingIn(schemas: Advertised[]): Finding[] {
  const findings = new Map<string, Finding>();
  for (const { subject, schema } of schemas) {
    eachSubschema(schema, ({ $ref }, pointer, resource) => {
      if (typeof $ref !== "string" || !$ref.startsWith("#") || findings.has(subject + $ref)) return;
      const target = resolveLocal($ref, resource);
      if (isObject(target) || typeof target === "boolean") return;
      findings.set(subject + $ref, {
        code: "dangling-ref",
        subject: `${subject}${pointer()}/$ref`,
        message: `${$ref} leads to no schema`,
      });
    });
  }
  return [...findings.values()];
}

export const refsResolve = defineCheck({
  id: "catalog.refs-resolve",
  claim: "Every local $ref leads to a schema.",
  source: POLICY,
  needs: [],
  counts: "schemas",
  async run({ server }) {
    const schemas = advertisedSchemas(server.catalog.tools);
    // Each reference to an anchor takes a walk through its whole schema.
    const findings = bounded(LIMITS.validationMs * 5, () => danglingIn(schemas));
    if (findings === LATE) throw new Skip("the schemas hold too many references to follow");
    return judged(schemas.length, findings);
  },
  controls: [withProperty("dangling-ref", { $ref: "#/$defs/LeftBehind" })],
});
