import { isObject, type JsonObject } from "../../contracts/core/json.js";
import { groupBy } from "../../contracts/core/lists.js";
import { propertiesOf, requiredOf } from "../schema/shapes.js";
import { optionsIn } from "../schema/walk.js";
import type { Selection } from "./choose.js";
import { type ExploredStep, stepsOf } from "./episode.js";
import { kindsOfText } from "./features.js";
import type { Operation } from "./operations.js";
import type { Sequence } from "./sequence.js";

const MOST_NAMED = 3;
const LONGEST_OPTION = 24;

/** Says in a few words what each selection shows. They are ordered by subject, the shortest first. */
export function sequencesOf(selections: Selection[], operations: ReadonlyMap<string, Operation>): Sequence[] {
  return [...groupBy(selections, ({ subject }) => subject)].flatMap(([subject, same]) => {
    const taken = new Set<string>();
    return same
      .toSorted((one, other) => one.steps.length - other.steps.length)
      .map((selection) => {
        const targets = selection.targets.filter((target) => target.subject === subject);
        const schema = Object(operations.get(targets[0]?.call.tool ?? "")?.tool.inputSchema);
        const [brief, detailed] = [
          describe(selection, targets, schema, false),
          describe(selection, targets, schema, true),
        ];
        let shows = taken.has(brief) ? detailed : brief;
        for (let number = 2; taken.has(shows); number++) shows = `${detailed}, case ${number}`;
        taken.add(shows);
        return { subject, shows, steps: stepsOf(selection.steps) };
      });
  });
}

function describe({ steps }: Selection, targets: ExploredStep[], schema: JsonObject, isDetailed: boolean): string {
  const [first] = targets;
  const setup = steps.slice(0, first && steps.indexOf(first)).filter(({ changesState }) => changesState);
  const after = [...new Set(setup.map(({ subject }) => subject).toReversed())].slice(0, MOST_NAMED).toReversed();
  const sound = targets.filter(({ flaw }) => !flaw);
  const given = sound.flatMap((target) => [
    ...optionsOf(target, schema),
    ...(isDetailed ? unusualValuesOf(target) : []),
  ]);
  const flaws = [...new Set(targets.flatMap(({ flaw }) => flaw ?? []))];
  const isAlways = (outcome: ExploredStep["outcome"]): boolean => targets.every((one) => one.outcome === outcome);
  const parts = [
    first?.step.argument !== undefined && `completing ${first.step.argument}`,
    after.length > 0 ? `after ${listed(after)}` : "on a fresh server",
    given.length > 0 && `with ${listed([...new Set(given)].slice(0, MOST_NAMED + Number(isDetailed)))}`,
    flaws.length > 0 && `refused ${listed(flaws.slice(0, 2))}`,
    flaws.length === 0 && isAlways("refused") && "refused",
    isAlways("empty") && "finding nothing",
  ];
  return parts.filter(Boolean).join(", ");
}

/** The optional arguments that it gives, and its choice wherever the schema offers a few. */
function optionsOf({ call, step }: ExploredStep, schema: JsonObject): string[] {
  const named = Object.entries(call.args).flatMap(([key, value]) => {
    const isChoice = typeof value === "string" && value.length <= LONGEST_OPTION && optionsIn(schema).has(value);
    if (isChoice || value === false) return `${key} ${value}`;
    return Object.hasOwn(propertiesOf(schema), key) && !requiredOf(schema).includes(key) ? key : [];
  });
  return step.elicit && step.elicit.action !== "accept" ? ["the form declined", ...named] : named;
}

/** No value is quoted, since it may have come from a reply. */
function unusualValuesOf({ step }: ExploredStep): string[] {
  const describeValue = (key: string, value: unknown): string[] => {
    if (typeof value === "string")
      return kindsOfText(value)
        .slice(0, 1)
        .map((kind) => `${kind} in ${key}`);
    if (typeof value === "number") return [`${key} ${value}`];
    if (Array.isArray(value))
      return [`${value.length} in ${key}`, ...value.flatMap((item) => describeValue(key, item))];
    return isObject(value) ? Object.entries(value).flatMap(([name, inner]) => describeValue(name, inner)) : [];
  };
  return describeValue("", step.args ?? {});
}

function listed(words: string[]): string {
  return words.length > 1 ? `${words.slice(0, -1).join(", ")} and ${words.at(-1)}` : words.join("");
}
