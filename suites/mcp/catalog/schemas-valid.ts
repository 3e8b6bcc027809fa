import { defineCheck, spec } from "../../../contracts/core/check.js";
import { judged, judgeEach, Skip } from "../../../contracts/core/outcome.js";
import { dialectOf, metaViolation } from "../../../engine/schema/dialects.js";
import { advertisedSchemas } from "../../../engine/schema/walk.js";
import { withProperty } from "../../kit/faults/in-the-catalog.js";

const FIRST_REVISION_WITH_A_DEFAULT = "2025-11-25";

export const schemasValid = defineCheck({
  id: "catalog.schemas-valid",
  claim: "Every input and output schema is valid in its dialect.",
  source: spec("2025-11-25", "basic#json-schema-usage"),
  needs: [],
  counts: "schemas",
  run: ({ server }) =>
    judgeEach(
      advertisedSchemas(server.catalog.tools),
      ({ subject }) => subject,
      ({ schema }, subject) => {
        const dialect = dialectOf(schema);
        if (!dialect) throw new Skip(`we cannot judge the dialect ${schema.$schema}`);
        const violation = metaViolation(schema, dialect);
        if (!violation) return judged(1);
        const mayBeDraft7 =
          !schema.$schema && server.revision < FIRST_REVISION_WITH_A_DEFAULT && !metaViolation(schema, "draft-07");
        return judged(1, {
          code: "schema-invalid",
          subject: subject + violation.pointer,
          message: `not valid JSON Schema ${dialect}: it ${violation.message}`,
          severity: mayBeDraft7 ? "warn" : undefined,
        });
      },
    ),
  controls: [withProperty("illegal-keyword-value", { type: "string", minLength: -1 })],
});
