import { defineCheck, POLICY } from "../../../contracts/core/check.js";
import { excerpt, isObject, type JsonObject, objectsIn } from "../../../contracts/core/json.js";
import { groupBy } from "../../../contracts/core/lists.js";
import { type Finding, judged } from "../../../contracts/core/outcome.js";
import type { Named } from "../../../contracts/core/session.js";
import { firstFew } from "../../../contracts/core/wording.js";
import { dialectOf } from "../../../engine/schema/dialects.js";
import { type Advertised, advertisedSchemas, eachSubschema } from "../../../engine/schema/walk.js";
import { rewriteResult } from "../../kit/faults/on-the-wire.js";

interface Form {
  /** Who refuses it. What is said of Codex, Gemini CLI and opencode is tested against them; the rest is from public bug reports. */
  effect: string;
  advice: string;
  /** A major host then loses every tool of the server, so it fails. The other forms cost one tool, and warn. */
  losesAllTools?: boolean;
  placesIn(tools: Named[]): string[];
}

function subschemas(
  role: Advertised["role"],
  appears: (schema: JsonObject, isRoot: boolean) => boolean,
): Form["placesIn"] {
  return (tools) => {
    const places: string[] = [];
    for (const { subject, schema } of advertisedSchemas(tools).filter((one) => one.role === role))
      eachSubschema(schema, (inner, pointer) => appears(inner, inner === schema) && places.push(subject + pointer()));
    return places;
  };
}

/** Legal forms, by the subject of their finding. */
const FORMS: Record<string, Form> = {
  "a name that is not 1 to 128 letters, digits, _, - or .": {
    effect: "Claude Desktop refuses such a name",
    advice: "Use at most 64 letters, digits, _ and -.",
    placesIn: (tools) => tools.map(({ name }) => name).filter((name) => !/^[\w.-]{1,128}$/.test(name)),
  },
  "names that differ only in punctuation": {
    effect: "opencode gives them one name, and keeps only the last",
    advice: "Rename one of them.",
    placesIn: (tools) =>
      [...groupBy([...new Set(tools.map(({ name }) => name))], (name) => name.replace(/[^\w-]/g, "_")).values()]
        .filter(({ length }) => length > 1)
        .flat(),
  },
  "a dialect other than 2020-12": {
    effect: "Claude Desktop has refused to call a tool whose output schema declares one",
    advice: 'Leave "$schema" out of output schemas, or write them in 2020-12.',
    placesIn: subschemas("outputSchema", (schema, isRoot) => isRoot && dialectOf(schema) !== "2020-12"),
  },
  "an array without items": {
    effect: "VS Code refuses the tool, and Codex tells its model that the items are strings",
    advice: 'Add "items", if only as {}.',
    placesIn: subschemas("inputSchema", (schema) => [schema.type].flat().includes("array") && !("items" in schema)),
  },
  "a list of schemas as items": {
    effect: "Codex drops the tool without a word",
    advice: 'Give "items" one schema, and the length in "minItems" and "maxItems".',
    placesIn: subschemas("inputSchema", ({ items }) => Array.isArray(items)),
  },
  "a union at the root": {
    effect: "Claude's API refuses every request that lists the tool, so Claude Code cannot work with the server",
    losesAllTools: true,
    advice: "List every property at the root, or move the union into one property.",
    placesIn: subschemas(
      "inputSchema",
      (schema, isRoot) => isRoot && ["anyOf", "oneOf", "allOf"].some((keyword) => keyword in schema),
    ),
  },
  "true or false as a property's schema": {
    effect: "Gemini CLI and opencode lose every tool of the server",
    losesAllTools: true,
    advice: "Write {} for a value that may be anything.",
    placesIn: subschemas(
      "inputSchema",
      ({ properties }, isRoot) =>
        isRoot && isObject(properties) && Object.values(properties).some((one) => typeof one === "boolean"),
    ),
  },
  "a $ref to another document": {
    effect: "Codex passes it on unresolved, so its model never learns what the argument is",
    advice: 'Copy the schema into "$defs".',
    placesIn: subschemas("inputSchema", ({ $ref }) => typeof $ref === "string" && !$ref.startsWith("#")),
  },
};

export const portable = defineCheck({
  id: "catalog.portable",
  claim: "The catalog avoids the legal forms that real hosts refuse.",
  source: POLICY,
  needs: [],
  counts: "tools",
  async run({ server: { catalog } }) {
    const findings = Object.entries(FORMS).map(
      ([subject, { effect, advice, losesAllTools, placesIn }]): Finding | false => {
        const places = placesIn(catalog.tools).map((place) => excerpt(place, 100));
        return (
          places.length > 0 && {
            code: "not-portable",
            subject,
            message: `${effect}; it appears in ${firstFew(places, 3)}`,
            advice,
            severity: losesAllTools ? undefined : "warn",
          }
        );
      },
    );
    return judged(catalog.tools.length, ...findings);
  },
  controls: [
    rewriteResult("union-at-the-root", "tools/list", (result) => {
      const schema = objectsIn(result.tools)[0]?.inputSchema;
      if (!isObject(schema)) return false;
      schema.anyOf = [{}];
      return "a union at the root";
    }),
  ],
});
