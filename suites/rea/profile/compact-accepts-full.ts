import { firstDifference, isObject, type JsonObject } from "../../../contracts/core/json.js";
import { judged, judgeEach, type Outcome, Skip } from "../../../contracts/core/outcome.js";
import { pause } from "../../../contracts/core/time.js";
import { defineReaCheck, upstream } from "../../../contracts/rea/check.js";
import { edgeValuesOf } from "../../../engine/schema/edge-values.js";
import { validatorFor } from "../../../engine/schema/validator.js";
import { eachSubschema } from "../../../engine/schema/walk.js";
import { inFirstSchema } from "../../kit/faults/in-the-catalog.js";
import { onlyWhere } from "../faults/in-a-profile.js";
import { compactAndFull } from "./profiles.js";

const MOST_VALUES = 2000;

export const compactAcceptsFull = defineReaCheck({
  id: "profile.compact-accepts-full",
  claim: "A compact schema accepts whatever the full one accepts.",
  source: upstream("src/contracts/compactInputSchema.ts"),
  needs: ["profiles", "launch"],
  counts: "schemas",
  async run(context) {
    const [compact, full] = await compactAndFull(context);
    return judgeEach(
      full.tools,
      ({ name }) => `${name} inputSchema`,
      async ({ name, inputSchema }, subject) => {
        // A large catalog takes seconds, while other checks wait for replies.
        await pause(0);
        const smaller = compact.tools.find((tool) => tool.name === name)?.inputSchema;
        return isObject(inputSchema) && isObject(smaller) ? acceptsAll(subject, smaller, inputSchema) : judged(0);
      },
    );
  },
  controls: [
    onlyWhere(
      "input",
      "compact",
      inFirstSchema("compact-requires-more", (schema) => Object.assign(schema, { required: ["planted"] })),
    ),
  ],
});

/** A finding comes with a value that proves it. */
export async function acceptsAll(subject: string, compact: JsonObject, full: JsonObject): Promise<Outcome> {
  // Most schemas only lose their prose, and compiling hundreds takes seconds.
  if (!firstDifference(withoutProse(compact), withoutProse(full))) return judged(1);
  const [byCompact, byFull] = [validatorFor(compact, subject), validatorFor(full, subject)];
  let tried = 0;
  let anyIsValid = false;
  for (const candidate of edgeValuesOf(full, { root: full, texts: new Map() })) {
    if (++tried > MOST_VALUES) break;
    const value = JSON.parse(JSON.stringify(candidate));
    anyIsValid ||= !byFull(value);
    const violation = byCompact(value);
    if (!violation || byFull(value)) continue;
    const message = `the compact schema refuses arguments that the full one accepts: ${violation.pointer || "they"} ${violation.message}`;
    return judged(1, { code: "compact-refuses-valid", subject, signature: violation.pointer, message, actual: value });
  }
  if (!anyIsValid) throw new Skip("we found no arguments that its full schema accepts");
  return judged(1);
}

function withoutProse(schema: JsonObject): JsonObject {
  const copy = structuredClone(schema);
  eachSubschema(copy, (part) => {
    for (const keyword of ["description", "examples", "default", "title"]) delete part[keyword];
  });
  return copy;
}
