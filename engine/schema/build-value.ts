import type { JsonObject } from "../../contracts/core/json.js";
import { itemSchema, numberAt, requiredOf, type Shape, shapesOf } from "./shapes.js";

export const DEEPEST_ARGUMENT = 8;

/** A property to give a value to. */
export interface Member<Place> {
  key: string;
  schema: unknown;
  place: Place;
  /** A value to use as it is. */
  given?: unknown;
}

/** The decisions that turn a schema into one value. `Place` is what the strategy knows about where it stands. */
export interface Strategy<Place> {
  /** The branches of a union to try, in order. */
  branches(shapes: Shape[], place: Place): Shape[];
  /** One value of an `enum`. */
  option(options: unknown[], shape: Shape, place: Place): unknown;
  /** A boolean, a number or a text. Undefined if there is none. */
  scalar(shape: Shape, place: Place): unknown;
  /** One place for each item of a list. */
  items(shape: Shape, place: Place): Place[];
  /** `built` holds the values of the members so far, so a generator may let later members depend on them. */
  members(shape: Shape, place: Place, built: Readonly<JsonObject>): Iterable<Member<Place>>;
}

/** The one walk over a schema that makes a value. Undefined if the strategy has none for a part that is required. */
export function buildValue<Place extends { root: JsonObject }>(
  schema: unknown,
  place: Place,
  strategy: Strategy<Place>,
  depth = 0,
): unknown {
  for (const shape of strategy.branches(shapesOf(schema, place.root), place)) {
    const value = buildShape(shape, place, strategy, depth);
    if (value !== undefined) return value;
  }
  return undefined;
}

export function buildShape<Place extends { root: JsonObject }>(
  shape: Shape,
  place: Place,
  strategy: Strategy<Place>,
  depth = 0,
): unknown {
  if (depth > DEEPEST_ARGUMENT) return undefined;
  if ("const" in shape) return shape.const;
  if (Array.isArray(shape.enum)) return strategy.option(shape.enum, shape, place);
  if (shape.type === "null") return null;
  if (shape.type === "array") {
    const places = strategy.items(shape, place);
    const items = places
      .map((inner, index) => buildValue(itemSchema(shape, index), inner, strategy, depth + 1))
      .filter((item) => item !== undefined);
    const fewest = Math.max(numberAt(shape, "minItems") ?? 0, Math.min(places.length, 1));
    return items.length < fewest ? undefined : items;
  }
  if (shape.type !== "object" && !shape.properties) return strategy.scalar(shape, place);
  // With no prototype, a property named `__proto__` is like any other.
  const built: JsonObject = Object.create(null);
  for (const { key, schema, place: inner, given } of strategy.members(shape, place, built)) {
    const value = given ?? buildValue(schema, inner, strategy, depth + 1);
    if (value !== undefined) built[key] = value;
    else if (requiredOf(shape).includes(key)) return undefined;
  }
  return { ...built };
}
