import * as fastCheck from "fast-check";
import { isObject, type JsonObject } from "../../../contracts/core/json.js";
import { itemSchema, numberAt, propertiesOf, requiredOf, shapesOf } from "../../../engine/schema/shapes.js";
import { DEEPEST_ARGUMENT, valueOfShape } from "../../../engine/schema/valid-value.js";

const MOST_ITEMS = 100;
const ADDRESSES: Record<string, string> = {
  uri: "https://example.invalid/",
  url: "https://example.invalid/",
  email: "user@example.invalid",
  hostname: "example.invalid",
  ipv4: "127.0.0.1",
  ipv6: "::1",
};

/** Arguments that a host's own validation should accept. They never reach a server, so they may make up paths and URLs. */
export function argumentsForRouting(root: JsonObject = {}): JsonObject {
  const place = { root, path: [], inLocator: false, seed: 0, fastCheck, texts: new Map() };
  const valueFor = (schema: unknown, depth: number): unknown => {
    const [shape] = shapesOf(schema, root);
    if (!shape || depth > DEEPEST_ARGUMENT) return null;
    if ("const" in shape || shape.enum) return valueOfShape(shape, place);
    if (shape.type === "object" || shape.properties)
      return Object.fromEntries(requiredOf(shape).map((key) => [key, valueFor(propertiesOf(shape)[key], depth + 1)]));
    if (shape.type !== "array") return ADDRESSES[String(shape.format)] ?? valueOfShape(shape, place) ?? null;
    const length = Math.min(numberAt(shape, "minItems") ?? 0, MOST_ITEMS);
    return Array.from({ length }, (_, index) => valueFor(itemSchema(shape, index), depth + 1));
  };
  const args = valueFor(root, 0);
  return isObject(args) ? args : {};
}
