import type { SourceHint } from "../../contracts/core/code.js";
import { at, isObject, type JsonObject } from "../../contracts/core/json.js";
import type { Named } from "../../contracts/core/session.js";
import { changesTo, partsOf, withPart } from "../explore/vary.js";
import { combinationsOf } from "../schema/combinations.js";
import { propertiesOf, shapesOf } from "../schema/shapes.js";
import type { ArgumentPlan } from "./arguments.js";
import type { ArgumentSource } from "./learner.js";

const MOST_CHOICES = 8;

/** These are kept even if they run no new code, since they show where each argument goes. */
export const TELLING_PLANS: ArgumentPlan[] = [
  { optional: [], choice: 0 },
  { optional: "all", choice: 0 },
  { optional: "all", choice: 1, isAwkward: true },
];

/** Each branch of the schema's unions and enums, and each combination of the arguments at its top. */
export function plannedArguments({ inputSchema }: Named): ArgumentSource[] {
  const root = isObject(inputSchema) ? inputSchema : {};
  const choices = Array.from({ length: Math.min(choicesIn(root, root), MOST_CHOICES) }, (_, choice) => choice).slice(1);
  const plans: ArgumentPlan[] = [
    { optional: "all", choice: 0, usesExamples: true },
    ...choices.map((choice) => ({ optional: "all" as const, choice })),
    ...combinationsOf(root).map(({ values, gives }) => ({ optional: gives ? [gives] : [], choice: 0, given: values })),
    ...choices.map((choice) => ({ optional: [], choice })),
  ];
  return plans.map((plan) => ({ plan }));
}

/** The fewest arguments, with one optional member of an object inside them. */
export function withInnerOptions(least: JsonObject, most: JsonObject): ArgumentSource[] {
  const isInnerOption = ({ path }: { path: (string | number)[] }): boolean =>
    path.length > 1 && isObject(at(least, ...path.slice(0, -1))) && at(least, ...path) === undefined;
  return partsOf(most)
    .filter(isInnerOption)
    .map(({ path, value }) => ({ args: withPart(least, path, value) }));
}

/** Calls that worked, with one value changed to one that the source tests for, or to an edge such as an empty list. */
export function* changedArguments(
  [least, most]: [JsonObject, JsonObject],
  hints: SourceHint[],
): Iterable<ArgumentSource> {
  for (const { path, value } of changesTo(most, hints)) {
    // Beside the fewest other arguments, since one of those may override it.
    const [key = ""] = path;
    yield { args: withPart({ ...least, [key]: most[key] }, path, value) };
  }
}

/** The most values of an enum, or branches of a union, in the arguments or just inside them. */
function choicesIn(schema: unknown, root: JsonObject, depth = 0): number {
  const shapes = shapesOf(schema, root);
  const inner =
    depth > 2 ? [] : shapes.flatMap((shape) => [shape.items ?? [], Object.values(propertiesOf(shape))].flat());
  return Math.max(
    2,
    shapes.length,
    ...shapes.map((shape) => (Array.isArray(shape.enum) ? shape.enum.length : 0)),
    ...inner.map((one) => choicesIn(one, root, depth + 1)),
  );
}
