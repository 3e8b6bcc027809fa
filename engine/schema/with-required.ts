import { at, isObject, type JsonObject } from "../../contracts/core/json.js";
import { propertiesOf, requiredOf, shapesOf } from "./shapes.js";

/**
 * The schema with one more required member, for a server whose code asks for more than it advertises. `*` in the path is
 * any item of a list. `fallback` describes the member if the schema does not. Undefined if the schema forbids it.
 */
export function withRequired(root: JsonObject, path: string[], fallback: JsonObject): JsonObject | undefined {
  const amended = (schema: unknown, [key, ...rest]: string[]): JsonObject | undefined => {
    if (key === undefined) return isObject(schema) && Object.keys(schema).length > 0 ? schema : fallback;
    const [shape] = shapesOf(schema, root);
    if (!shape) return undefined;
    const known = key === "*" ? shape.items : at(propertiesOf(shape), key);
    const inner = known === undefined && shape.additionalProperties === false ? undefined : amended(known, rest);
    if (!inner) return undefined;
    if (key === "*") return { ...shape, type: "array", items: inner };
    const required = [...new Set([...requiredOf(shape), key])];
    return { ...shape, type: "object", properties: { ...propertiesOf(shape), [key]: inner }, required };
  };
  return amended(root, path);
}
