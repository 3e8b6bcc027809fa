import { isObject, type JsonObject } from "../../contracts/core/json.js";
import { DEEPEST_ARGUMENT } from "./build-value.js";
import { isNumeric, itemSchema, numberAt, propertiesOf, requiredOf, type Shape, shapesOf } from "./shapes.js";
import { LONGEST_VALUE, type Place, valueOfShape } from "./valid-value.js";

const ONE_OF_EACH_TYPE = ["test", 1, 0.5, true, null, [], {}];
const MOST_ITEMS = 300;

type Source = Pick<Place, "root" | "texts">;

/**
 * Values at the edges of what a schema accepts: each branch, choice, bound and optional property, the plainest first.
 * They are candidates, to be validated. None is ever sent to a server.
 */
export function* edgeValuesOf(schema: unknown, source: Source, depth = 0): Generator<unknown> {
  if (depth > DEEPEST_ARGUMENT) return;
  for (const shape of shapesOf(schema, source.root)) {
    if ("const" in shape) yield shape.const;
    else if (Array.isArray(shape.enum)) yield* shape.enum;
    else if (shape.type === "object" || shape.properties) yield* objects(shape, source, depth + 1);
    else if (shape.type === "array") yield* lists(shape, source, depth + 1);
    else yield* scalars(shape, source);
  }
}

function plainest(schema: unknown, source: Source, depth: number): unknown {
  return edgeValuesOf(schema, source, depth).next().value;
}

function* objects(shape: Shape, source: Source, depth: number): Generator<JsonObject> {
  const properties = propertiesOf(shape);
  const withKeys = (keys: string[]): JsonObject =>
    Object.fromEntries(keys.map((key) => [key, plainest(properties[key], source, depth)]));
  const base = withKeys(requiredOf(shape));
  yield base;
  const { additionalProperties: others } = shape;
  for (const [key, schema] of [
    ...Object.entries(properties),
    ["other_key", isObject(others) ? others : others !== false],
  ])
    for (const value of edgeValuesOf(schema, source, depth)) yield { ...base, [String(key)]: value };
  yield withKeys(Object.keys(properties));
}

function* lists(shape: Shape, source: Source, depth: number): Generator<unknown[]> {
  const ofLength = (length: number): unknown[] =>
    Array.from({ length: Math.min(length, MOST_ITEMS) }, (_, index) =>
      plainest(itemSchema(shape, index), source, depth),
    );
  const shortest = ofLength(numberAt(shape, "minItems") ?? 0);
  yield shortest;
  for (const item of edgeValuesOf(itemSchema(shape, 0), source, depth)) yield [item, ...shortest.slice(1)];
  yield ofLength(numberAt(shape, "maxItems") ?? MOST_ITEMS);
}

/** A string for a pattern takes milliseconds to make, and a catalog repeats its patterns thousands of times. */
const plainValues = new Map<string, unknown>();

function plainValue(shape: Shape, source: Source): unknown {
  const key = JSON.stringify({ ...shape, description: undefined });
  if (!plainValues.has(key))
    plainValues.set(key, valueOfShape(shape, { ...source, path: [], inLocator: false, seed: 1 }));
  return plainValues.get(key);
}

function* scalars(shape: Shape, source: Source): Generator<unknown> {
  if (!shape.type) return yield* ONE_OF_EACH_TYPE;
  const plain = plainValue(shape, source);
  if (plain !== undefined) yield plain;
  if (shape.type === "boolean") yield !plain;
  if (isNumeric(shape)) {
    const largest = Number.MAX_SAFE_INTEGER;
    yield* [numberAt(shape, "minimum") ?? -largest, numberAt(shape, "maximum") ?? largest, 0, Number(plain) + 0.5];
  }
  if (shape.type === "string") {
    const lengths = [numberAt(shape, "minLength") ?? 0, numberAt(shape, "maxLength") ?? LONGEST_VALUE];
    yield* [...lengths.map((length) => "x".repeat(Math.min(length, LONGEST_VALUE))), "/A b/é.1"];
  }
}
