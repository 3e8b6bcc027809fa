import { bounded } from "../../contracts/core/bounded.js";
import { at, excerpt, type JsonObject } from "../../contracts/core/json.js";
import { LIMITS } from "../../contracts/core/limits.js";
import { ServerFault } from "../../contracts/core/outcome.js";
import { LATE } from "../../contracts/core/time.js";
import { isLocator } from "../guess/field.js";
import { buildShape, buildValue, type Strategy } from "./build-value.js";
import { textsMatching } from "./pattern-texts.js";
import { isNumeric, itemSchema, numberAt, propertiesOf, requiredOf, type Shape } from "./shapes.js";

export const LONGEST_VALUE = 5000;

const FORMATS = new Map(
  Object.entries({
    "date-time": "2020-01-01T00:00:00Z",
    date: "2020-01-01",
    time: "00:00:00Z",
    duration: "PT1S",
    uuid: "00000000-0000-4000-8000-000000000000",
  }),
);

/** A place in a tool's arguments. */
export interface Place {
  root: JsonObject;
  path: (string | number)[];
  /** A list or object above it is described as holding paths, hosts or URLs. */
  inLocator: boolean;
  seed: number;
  /** The texts found for patterns so far. */
  texts: Map<string, string | undefined>;
}

export function nameAt({ path }: Place): string {
  return path.findLast((key) => typeof key === "string") ?? "";
}

export function holdsLocator(shape: Shape, place: Place): boolean {
  return (place.inLocator && !isNumeric(shape)) || (place.path.length > 0 && isLocator(nameAt(place), shape));
}

export function placeOf(key: string | number, parent: Shape, place: Place): Place {
  return { ...place, path: [...place.path, key], inLocator: holdsLocator(parent, place) };
}

/** The first branch that has a value, only the required properties, and the shortest lists. */
export const SMALLEST: Strategy<Place> = {
  branches: (shapes) => shapes,
  option: (options, shape) => (options.includes(shape.default) ? shape.default : options[0]),
  scalar(shape, place) {
    if (shape.type === "boolean") return shape.default === true;
    if (holdsLocator(shape, place)) return undefined;
    return isNumeric(shape) ? validNumber(shape) : validText(shape, place);
  },
  items(shape, place) {
    const length = numberAt(shape, "minItems") ?? 0;
    return length > LONGEST_VALUE ? [] : Array.from({ length }, (_, index) => placeOf(index, shape, place));
  },
  members: (shape, place) =>
    requiredOf(shape).map((key) => ({ key, schema: at(propertiesOf(shape), key), place: placeOf(key, shape, place) })),
};

/** The smallest ordinary value for a schema. Undefined if it would take a path, a host or a URL, or we find none. */
export function validValue(schema: unknown, place: Place): unknown {
  return buildValue(schema, place, SMALLEST, place.path.length);
}

export function valueOfShape(shape: Shape, place: Place): unknown {
  return buildShape(shape, place, SMALLEST, place.path.length);
}

export function validList(shape: Shape, place: Place, length: number): unknown[] | undefined {
  if (length > LONGEST_VALUE) return undefined;
  const items = Array.from({ length }, (_, index) =>
    validValue(itemSchema(shape, index), placeOf(index, shape, place)),
  );
  return items.includes(undefined) ? undefined : items;
}

/** 1 where that is allowed: 0 often means "no limit", and a large number a long wait. */
function validNumber(shape: Shape): number {
  const [above, below] = [
    numberAt(shape, "exclusiveMinimum") ?? -Infinity,
    numberAt(shape, "exclusiveMaximum") ?? Infinity,
  ];
  const step = Math.min(
    1,
    (Math.min(below, numberAt(shape, "maximum") ?? Infinity) -
      Math.max(above, numberAt(shape, "minimum") ?? -Infinity)) /
      2,
  );
  const low = Math.max(numberAt(shape, "minimum") ?? -Infinity, above + step);
  const high = Math.min(numberAt(shape, "maximum") ?? Infinity, below - step);
  const value = Math.max(low, Math.min(high, 1));
  const unit = numberAt(shape, "multipleOf") ?? (shape.type === "integer" ? 1 : undefined);
  if (!unit) return value;
  const multiple = (value > high - unit ? Math.floor : Math.ceil)(value / unit) * unit;
  return Number.isInteger(multiple) ? multiple : Number(multiple.toPrecision(15));
}

function validText(shape: Shape, place: Place): string | undefined {
  const [shortest, longest] = [numberAt(shape, "minLength") ?? 0, numberAt(shape, "maxLength") ?? Infinity];
  if (shortest > LONGEST_VALUE) return undefined;
  const plain = FORMATS.get(String(shape.format)) ?? "test".padEnd(shortest, "x").slice(0, longest);
  if (typeof shape.pattern !== "string") return plain;
  // A large schema repeats a few patterns thousands of times.
  const key = JSON.stringify([shape.pattern, plain, shortest]);
  if (!place.texts.has(key)) place.texts.set(key, textMatching(shape.pattern, plain, shortest, place));
  return place.texts.get(key);
}

function textMatching(source: string, plain: string, shortest: number, { seed }: Place): string | undefined {
  try {
    const pattern = new RegExp(source);
    const fits = bounded(LIMITS.validationMs, () => pattern.test(plain));
    if (fits === LATE)
      throw new ServerFault(
        "pattern",
        `the pattern ${excerpt(source)} backtracks for ever, which would freeze a host too`,
        undefined,
        "pattern-backtracks",
      );
    if (fits) return plain;
    const matches = textsMatching(source, seed);
    return matches.sort((first, second) => first.length - second.length).find(({ length }) => length >= shortest);
  } catch (error) {
    if (error instanceof ServerFault) throw error;
    // The pattern is not valid in JavaScript.
    return undefined;
  }
}
