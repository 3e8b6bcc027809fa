import { isObject, type JsonObject } from "../../../contracts/core/json.js";
import { type Finding, judged } from "../../../contracts/core/outcome.js";
import type { Named } from "../../../contracts/core/session.js";
import { defineReaCheck, type ReaControl, upstream } from "../../../contracts/rea/check.js";
import type { Profiles } from "../../../contracts/rea/types/profiles.js";
import { eachSubschema } from "../../../engine/schema/walk.js";
import { withProperty } from "../../kit/faults/in-the-catalog.js";
import { onlyWhere } from "../faults/in-a-profile.js";
import { COMPACT, catalogOf, offeredProfiles, valuesOf } from "./profiles.js";

const nested = (levels: number): JsonObject => ({ type: "array", items: levels > 0 ? nested(levels - 1) : {} });
const inCompact = (name: string, property: JsonObject): ReaControl =>
  onlyWhere("input", "compact", withProperty(name, property));

export const compactLimits = defineReaCheck({
  id: "profile.compact-limits",
  claim:
    "A compact input schema keeps the contract's size and depth, and has no $ref. A compact output schema keeps its size.",
  source: upstream("src/contracts/compactInputSchema.ts"),
  needs: ["profiles", "launch"],
  counts: "schemas",
  async run(context) {
    await offeredProfiles(context);
    const { tools } = await catalogOf(context, COMPACT);
    const { compactLimits: limits, compactOutputBytes } = context.binding.profiles;
    const outputLimit = (await valuesOf(context, COMPACT)).output === "compact" && compactOutputBytes;
    const schemas = tools.flatMap(({ name, inputSchema }) => (isObject(inputSchema) ? [{ name, inputSchema }] : []));
    return judged(
      schemas.length,
      schemas.flatMap(({ name, inputSchema }) => limitsPassed(`${name} inputSchema`, inputSchema, limits)),
      outputLimit ? tools.flatMap((tool) => outputTooLarge(tool, outputLimit)) : [],
    );
  },
  controls: [
    inCompact("compact-too-large", { type: "string", description: "x".repeat(14_000) }),
    inCompact("compact-too-deep", nested(10)),
    inCompact("compact-has-ref", { $ref: "#" }),
  ],
});

export function limitsPassed(subject: string, schema: JsonObject, limits: Profiles["compactLimits"]): Finding[] {
  const measured = { bytes: Buffer.byteLength(JSON.stringify(schema)), depth: depthOf(schema) };
  const findings: Finding[] = (["bytes", "depth"] as const)
    .filter((measure) => measured[measure] > limits[measure])
    .map((measure) => ({
      code: "over-limit",
      subject: `${subject} ${measure}`,
      message: `its ${measure === "bytes" ? "size in bytes" : "depth"} is ${measured[measure]}, over the limit of ${limits[measure]}`,
    }));
  eachSubschema(schema, (part, pointer) => {
    if ("$ref" in part)
      findings.push({
        code: "ref-in-compact",
        subject: `${subject} $ref`,
        message: `it has a $ref at ${pointer() || "its root"}`,
      });
  });
  return findings;
}

function outputTooLarge({ name, outputSchema = {} }: Named, limit: number): Finding[] {
  const bytes = Buffer.byteLength(JSON.stringify(outputSchema));
  const message = `its size in bytes is ${bytes}, over the limit of ${limit}`;
  return bytes > limit ? [{ code: "over-limit", subject: `${name} outputSchema bytes`, message }] : [];
}

/** The steps from the root to the deepest value. */
function depthOf(value: unknown): number {
  const inner = typeof value === "object" && value !== null ? Object.values(value) : [];
  return inner.reduce((deepest: number, part) => Math.max(deepest, 1 + depthOf(part)), 0);
}
