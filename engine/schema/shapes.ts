import { isObject, type JsonObject, objectsIn } from "../../contracts/core/json.js";
import { resolveLocal } from "./walk.js";

const MOST_SHAPES = 8;
const DEEPEST_REFERENCE = 16;

/** A schema with its references followed, `allOf` merged, and one branch of each union and one type chosen. */
export type Shape = JsonObject & { type?: string };

/** The merge is approximate, so whatever is built from a shape must still be validated against the real schema. */
export function shapesOf(schema: unknown, root: JsonObject, depth = 0): Shape[] {
  if (schema === false || depth > DEEPEST_REFERENCE) return [];
  const { $ref, allOf, anyOf, oneOf, ...own } = isObject(schema) ? schema : ({} as JsonObject);
  const inner = (part: unknown): JsonObject[] => shapesOf(part, root, depth + 1);
  const choices = [
    ...(typeof $ref === "string" && $ref.startsWith("#") ? [inner(resolveLocal($ref, root))] : []),
    ...objectsIn(allOf).map(inner),
    ...[anyOf, oneOf].filter(Array.isArray).map((branches) => branches.flatMap(inner)),
    ...(Array.isArray(own.type) ? [own.type.map((type) => ({ type }))] : []),
  ];
  const merged = choices.reduce(
    (shapes, options) => shapes.flatMap((shape) => options.map((option) => merge(shape, option))).slice(0, MOST_SHAPES),
    [own],
  );
  // Null says nothing about a tool, so it is the last choice.
  return (merged as Shape[]).toSorted(
    (first, second) => Number(first.type === "null") - Number(second.type === "null"),
  );
}

function merge(first: JsonObject, second: JsonObject): JsonObject {
  const merged = { ...first, ...second };
  if (first.properties && second.properties) {
    const [mine, theirs] = [propertiesOf(first), propertiesOf(second)];
    const shared = Object.keys(theirs).filter((key) => Object.hasOwn(mine, key));
    merged.properties = {
      ...mine,
      ...theirs,
      ...Object.fromEntries(shared.map((key) => [key, { allOf: [mine[key], theirs[key]] }])),
    };
  }
  if (first.required && second.required) merged.required = [...new Set([...requiredOf(first), ...requiredOf(second)])];
  if (first.description) merged.description = first.description;
  return merged;
}

export function propertiesOf(shape: JsonObject): JsonObject {
  return isObject(shape.properties) ? shape.properties : {};
}

export function requiredOf(shape: JsonObject): string[] {
  return Array.isArray(shape.required) ? shape.required.map(String) : [];
}

export function numberAt(shape: JsonObject, keyword: string): number | undefined {
  const value = shape[keyword];
  return typeof value === "number" ? value : undefined;
}

export function isNumeric({ type }: Shape): boolean {
  return type === "integer" || type === "number";
}

/** The schema of the item at an index, in either spelling of a tuple. */
export function itemSchema({ prefixItems, items }: Shape, index: number): unknown {
  const tuple = [prefixItems, items].find(Array.isArray);
  return tuple?.[index] ?? (Array.isArray(items) ? undefined : items);
}
