import type { ModelTool } from "../../../contracts/core/host.js";
import { at, isObject, type JsonObject, pathOf } from "../../../contracts/core/json.js";
import type { Named } from "../../../contracts/core/session.js";
import { eachSubschema } from "../../../engine/schema/walk.js";

const words = (text: string): string[] => text.split(" ");
const BOUNDS = words(
  "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength pattern format minItems maxItems uniqueItems minProperties maxProperties default",
);
const STRUCTURE = words(
  "enum const properties required items prefixItems additionalProperties patternProperties propertyNames dependentRequired anyOf oneOf allOf not if $ref",
);

/** One keyword for each thing in a tool's description and input schema that the model is not told. */
export function lossesOf(tool: Named, offered: ModelTool): string[] {
  const text = squeezed(offered.description);
  const losses = text.includes(squeezed(tool.description)) ? [] : ["description"];
  if (!isObject(tool.inputSchema)) return losses;
  const source = JSON.stringify(tool.inputSchema);
  eachSubschema(tool.inputSchema, (schema, pointer) => {
    const path = pathOf(pointer());
    const isUnused = /^(\$defs|definitions)$/.test(path[0] ?? "") && !source.includes(`#/${path[0]}/${path[1]}`);
    if (isUnused) return;
    const keywords = ["description", ...BOUNDS, ...STRUCTURE].filter((keyword) =>
      saysSomething(keyword, schema[keyword]),
    );
    const kept = at(offered.inputSchema, ...path);
    const isLost = (keyword: string): boolean =>
      offered.inputSchema ? !inSchema(keyword, schema, kept) : !inSignature(keyword, schema, text);
    losses.push(...keywords.filter(isLost));
  });
  return losses;
}

/** Schema generators write these out whether or not the author meant anything by them. */
function saysSomething(keyword: string, value: unknown): boolean {
  if (value === undefined || value === "" || ["{}", "[]"].includes(JSON.stringify(value))) return false;
  if (keyword === "propertyNames") return JSON.stringify(value) !== '{"type":"string"}';
  if (keyword === "default") return value !== null;
  if (keyword === "additionalProperties") return value !== true;
  return typeof value !== "number" || Math.abs(value) < Number.MAX_SAFE_INTEGER;
}

function inSchema(keyword: string, schema: JsonObject, kept: unknown): boolean {
  const value = at(kept, keyword) ?? (keyword === "const" ? at(kept, "enum") : undefined);
  if (keyword === "description") return squeezed(value).includes(squeezed(schema.description));
  return value !== undefined;
}

/** A TypeScript signature shows structure in a way of its own, so only the names in it can be missed. */
function inSignature(keyword: string, schema: JsonObject, signature: string): boolean {
  if (keyword === "description") return signature.includes(squeezed(schema.description));
  if (keyword === "properties")
    return Object.keys(schema.properties as JsonObject).every((name) => signature.includes(squeezed(name)));
  return !BOUNDS.includes(keyword) || signature.includes(keyword);
}

/** Without the white space and comment marks that a host may change. */
function squeezed(text: unknown): string {
  return typeof text === "string" ? text.replace(/[\s/]+/g, "") : "";
}
