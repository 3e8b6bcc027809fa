import { at, isObject, type JsonObject } from "../../contracts/core/json.js";
import { isPagingName } from "../guess/paging.js";
import { DEEPEST_ARGUMENT } from "./build-value.js";
import { isNumeric, itemSchema, numberAt, propertiesOf, requiredOf, type Shape, shapesOf } from "./shapes.js";
import {
  holdsLocator,
  LONGEST_VALUE,
  nameAt,
  type Place,
  placeOf,
  validList,
  validValue,
  valueOfShape,
} from "./valid-value.js";

/** A value with one constraint broken, beside the same value mended. */
export interface Break {
  path: (string | number)[];
  constraint: string;
  broken: unknown;
  /** Undefined where a valid value would need a path, a host or a URL. */
  mended: unknown;
  /** A lax parser converts it, or a default fills it in, so its acceptance only warns. */
  lax?: boolean;
}

export const NEGATIVE = "negative";
/** No parser turns these into the wanted type. */
const NOT_A_SCALAR = { unexpected: true };
const NOT_AN_OBJECT = 7;

/** Candidates only: a union may accept what one of its branches refuses. `sample` is a working value at this place. */
export function* breaksOf(schema: unknown, place: Place, sample?: unknown): Generator<Break> {
  if (place.path.length >= DEEPEST_ARGUMENT) return;
  for (const shape of shapesOf(schema, place.root)) {
    // On an object of another branch, a broken member would be a mere unknown key.
    const isOfAnotherBranch = isObject(sample) && requiredOf(shape).some((key) => !Object.hasOwn(sample, key));
    const given = isOfAnotherBranch ? undefined : sample;
    const mended = given ?? valueOfShape(shape, place);
    for (const [constraint, broken, lax] of ownBreaks(shape, place, mended)) {
      if (broken !== undefined && place.path.length > 0) yield { path: place.path, constraint, broken, mended, lax };
    }
    if (shape.type === "object" || shape.properties) yield* objectBreaks(shape, place, mended, given);
    if (shape.type === "array" && Array.isArray(mended)) yield* itemBreaks(shape, place, mended, given);
  }
}

type OwnBreak = [constraint: string, broken: unknown, lax?: boolean];

function* ownBreaks(shape: Shape, place: Place, valid: unknown): Generator<OwnBreak> {
  if (shape.type && shape.type !== "null") yield ["type", shape.type === "object" ? NOT_AN_OBJECT : NOT_A_SCALAR];
  const choices = "const" in shape ? [shape.const] : Array.isArray(shape.enum) ? shape.enum : undefined;
  if (shape.type === "array") {
    yield* sizeBreaks(shape, "Items", (length) => validList(shape, place, length));
    if (valid !== undefined) yield ["type", JSON.stringify(valid), true];
  }
  if (shape.type === "boolean") yield ["type", 1, true];
  // From here on a broken value would itself be a made-up path or host.
  if (holdsLocator(shape, place)) return;
  if (choices)
    yield ["enum", typeof valid === "number" ? Math.max(...choices.filter(Number.isFinite)) + 1 : "not-in-the-enum"];
  if (isNumeric(shape)) yield* numberBreaks(shape, place, Number(valid));
  if (shape.type === "string" && !choices) {
    yield* sizeBreaks(shape, "Length", (length) => "x".repeat(length));
    yield ["type", 1, true];
  }
}

function* numberBreaks(shape: Shape, place: Place, valid: number): Generator<OwnBreak> {
  if (isPagingName(nameAt(place)) && (numberAt(shape, "default") ?? 0) >= 0 && numberAt(shape, "minimum") !== -1)
    yield [NEGATIVE, -1];
  for (const [keyword, step] of [
    ["minimum", -1],
    ["maximum", 1],
    ["exclusiveMinimum", 0],
    ["exclusiveMaximum", 0],
  ] as const) {
    const bound = numberAt(shape, keyword);
    if (bound !== undefined && Math.abs(bound) <= Number.MAX_SAFE_INTEGER) yield [keyword, bound + step];
  }
  yield ["type", String(valid), true];
  if (shape.type === "integer") yield ["integer", valid + 0.5, true];
}

function* sizeBreaks(shape: Shape, unit: "Items" | "Length", ofSize: (size: number) => unknown): Generator<OwnBreak> {
  for (const [keyword, step] of [
    [`min${unit}`, -1],
    [`max${unit}`, 1],
  ] as const) {
    const size = (numberAt(shape, keyword) ?? Number.NaN) + step;
    if (size >= 0 && size <= LONGEST_VALUE) yield [keyword, ofSize(size)];
  }
}

function* objectBreaks(shape: Shape, place: Place, valid: unknown, given: unknown): Generator<Break> {
  const properties = propertiesOf(shape);
  const built = (key: string): [string, unknown] => [key, validValue(at(properties, key), placeOf(key, shape, place))];
  const base: JsonObject = isObject(valid) ? valid : Object.fromEntries(requiredOf(shape).map(built));
  const unbuilt = Object.keys(base).filter((key) => base[key] === undefined);
  for (const key of unbuilt.length > 0 ? unbuilt.slice(0, 1) : requiredOf(shape)) {
    const lax = at(properties, key, "default") !== undefined;
    yield {
      path: [...place.path, key],
      constraint: "required",
      broken: { ...base, [key]: undefined },
      mended: valid,
      lax,
    };
  }
  if (shape.additionalProperties === false && unbuilt.length === 0) {
    yield { path: place.path, constraint: "additionalProperties", broken: { ...base, unknown_key: 1 }, mended: valid };
  }
  for (const [key, schema] of Object.entries(properties)) {
    // With another required value missing, two constraints would be broken at once.
    if (unbuilt.some((other) => other !== key)) continue;
    for (const inner of breaksOf(schema, placeOf(key, shape, place), at(given, key))) {
      const mended = inner.mended === undefined ? undefined : { ...base, [key]: inner.mended };
      yield { ...inner, broken: { ...base, [key]: inner.broken }, mended };
    }
  }
}

function* itemBreaks(shape: Shape, place: Place, valid: unknown[], given: unknown): Generator<Break> {
  for (const inner of breaksOf(itemSchema(shape, 0), placeOf(0, shape, place), at(given, 0))) {
    const mended = inner.mended === undefined ? undefined : [inner.mended, ...valid.slice(1)];
    yield { ...inner, broken: [inner.broken, ...valid.slice(1)], mended };
  }
}
