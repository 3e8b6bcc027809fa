import { at, isObject, type JsonObject } from "../../contracts/core/json.js";
import { guessNumberForm } from "../guess/forms.js";
import { itemSchema, numberAt, propertiesOf, requiredOf, type Shape, shapesOf } from "./shapes.js";

const MOST_OPTIONS = 24;
/** A longer enum is a list of things, such as languages, and seldom a switch that works together with another. */
const MOST_PAIRED_OPTIONS = 10;
const MOST_COMBINATIONS = 150;
const INNER = { most: 80, deepest: 4, mostPlaces: 400 };

/** What one call has in its arguments. */
export interface Combination {
  /** Values for one or two enums and booleans. */
  values: JsonObject;
  /** An optional argument that it gives, with any value. */
  gives?: string;
  inner?: InnerOption;
}

/** An optional member, or one value of a choice, in an object or a list inside the arguments. */
export interface InnerOption {
  /** The way to it. A list on the way has no key of its own. */
  keys: string[];
  /** Absent if any will do. */
  value?: unknown;
}

/** The values of each enum, boolean and short range of whole numbers among a tool's arguments. */
export function choicesOf(inputSchema: unknown): Map<string, unknown[]> {
  const root = isObject(inputSchema) ? inputSchema : {};
  const choices = variableProperties(shapesOf(root, root)[0] ?? {}).map(([key, schema]) => {
    const options = shapesOf(schema, root).flatMap(optionsOf);
    return [key, options.filter((option) => option !== null).slice(0, MOST_OPTIONS)] as const;
  });
  return new Map(choices.filter(([, options]) => options.length > 1));
}

function optionsOf(shape: Shape): unknown[] {
  if ("const" in shape) return [shape.const];
  if (Array.isArray(shape.enum)) return shape.enum;
  if (shape.type === "boolean") return [false, true];
  const [least = Number.NaN, most = Number.NaN] = [numberAt(shape, "minimum"), numberAt(shape, "maximum")];
  const length = most - least + 1;
  const isShortRange = shape.type === "integer" && length <= MOST_PAIRED_OPTIONS;
  return isShortRange ? Array.from({ length }, (_, index) => least + index) : [];
}

/** A long wait would only be slow, and a short deadline would make the answer depend on the machine's speed. */
function variableProperties(shape: Shape): [string, unknown][] {
  const isTime = (key: string): boolean => ["wait", "deadline"].includes(guessNumberForm(key).value ?? "");
  return Object.entries(propertiesOf(shape)).filter(([key]) => !isTime(key));
}

/** Each value of each choice, each optional argument, each pair of values, and each optional argument with each enum value. */
export function combinationsOf(inputSchema: unknown): Combination[] {
  const root = isObject(inputSchema) ? inputSchema : {};
  const [shape = {}] = shapesOf(root, root);
  const choices = [...choicesOf(root)];
  const optional = variableProperties(shape)
    .map(([key]) => key)
    .filter((key) => !requiredOf(shape).includes(key) && !choices.some(([other]) => other === key));
  const valuesOf = ([key, options]: [string, unknown[]]): JsonObject[] => options.map((option) => ({ [key]: option }));
  const paired = choices.filter(([, options]) => options.length <= MOST_PAIRED_OPTIONS).slice(0, MOST_OPTIONS);
  const pairs = paired.flatMap((one, index) =>
    paired
      .slice(index + 1)
      .flatMap(valuesOf)
      .flatMap((second) => valuesOf(one).map((first) => ({ ...first, ...second }))),
  );
  // A required enum says what the tool is to do, and each of those things reads its own optional arguments.
  const actions = paired.filter(([key]) => requiredOf(shape).includes(key)).flatMap(valuesOf);
  return [
    ...choices.flatMap(valuesOf).map((values) => ({ values })),
    ...optional.map((gives) => ({ values: {}, gives })),
    ...pairs.map((values) => ({ values })),
    ...actions.flatMap((values) => optional.map((gives) => ({ values, gives }))),
  ].slice(0, MOST_COMBINATIONS);
}

/** The shallowest come first. */
export function innerOptionsOf(inputSchema: unknown): InnerOption[] {
  const root = isObject(inputSchema) ? inputSchema : {};
  const found = new Map<string, InnerOption>();
  const note = (option: InnerOption): unknown => found.set(JSON.stringify(option), option);
  const places = [{ keys: [] as string[], schema: root as unknown, isItem: false, isOptional: false }];
  for (let index = 0; index < Math.min(places.length, INNER.mostPlaces); index++) {
    const { keys, schema, isItem, isOptional } = places[index] as (typeof places)[0];
    const shapes = shapesOf(schema, root);
    const options = shapes.flatMap(optionsOf).filter((option) => option !== null);
    if (keys.length > 1 || isItem) {
      for (const value of options.slice(0, MOST_PAIRED_OPTIONS)) note({ keys, value });
      if (isOptional && options.length === 0) note({ keys });
    }
    for (const shape of keys.length < INNER.deepest ? shapes : []) {
      if (shape.type === "array") places.push({ keys, schema: itemSchema(shape, 0), isItem: true, isOptional: false });
      for (const [key, inner] of variableProperties(shape))
        places.push({
          keys: [...keys, key],
          schema: inner,
          isItem: false,
          isOptional: !requiredOf(shape).includes(key),
        });
    }
  }
  return [...found.values()].slice(0, INNER.most);
}

/** Whether a value of this shape can have the option, as far as its own members tell. */
export function mayHold(shape: Shape, { keys: [key, ...rest], value }: InnerOption, root: JsonObject): boolean {
  if (shape.type === "array") return true;
  if (key === undefined) return value === undefined ? shape.type !== "null" : optionsOf(shape).includes(value);
  const member = at(propertiesOf(shape), key);
  return member !== undefined && shapesOf(member, root).some((one) => mayHold(one, { keys: rest, value }, root));
}

function holds(given: unknown, option: InnerOption): boolean {
  const [key, ...rest] = option.keys;
  const { value } = option;
  if (key === undefined && value === undefined) return given !== undefined;
  if (Array.isArray(given)) return given.some((item) => holds(item, option));
  return key === undefined ? given === value : holds(at(given, key), { keys: rest, value });
}

export function isCombinationIn(args: JsonObject, { values, gives, inner }: Combination): boolean {
  if (inner) return holds(args, inner);
  const hasValues = Object.entries(values).every(([key, value]) => args[key] === value);
  return hasValues && (gives === undefined || Object.hasOwn(args, gives));
}
