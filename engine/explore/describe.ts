import { isObject, type JsonObject } from "../../contracts/core/json.js";
import { groupBy } from "../../contracts/core/lists.js";
import { propertiesOf, requiredOf } from "../schema/shapes.js";
import { optionsIn } from "../schema/walk.js";
import type { StepGroup } from "./choose.js";
import { type ExploredStep, stepsOf } from "./episode.js";
import { kindsOfText } from "./features.js";
import type { Operation } from "./operations.js";
import type { Sequence } from "./sequence.js";

const MOST_NAMED = 3;
const LONGEST_OPTION = 24;

/** Says in a few words what each group shows. They are ordered by subject, the shortest first. */
export function sequencesOf(groups: StepGroup[], operations: ReadonlyMap<string, Operation>): Sequence[] {
  return [...groupBy(groups, ({ subject }) => subject)].flatMap(([subject, same]) => {
    const taken = new Set<string>();
    return same
      .toSorted((one, other) => one.steps.length - other.steps.length)
      .map((group) => {
        const targets = group.targets.filter((target) => target.subject === subject);
        const schema = Object(operations.get(targets[0]?.call.tool ?? "")?.tool.inputSchema);
        const [brief, detailed] = [describe(group, targets, schema, false), describe(group, targets, schema, true)];
        let shows = taken.has(brief) ? detailed : brief;
        for (let number = 2; taken.has(shows); number++) shows = `${detailed}, case ${number}`;
        taken.add(shows);
        return { subject, shows, steps: stepsOf(group.steps) };
      });
  });
}

function describe({ steps }: StepGroup, targets: ExploredStep[], schema: JsonObject, isDetailed: boolean): string {
  const [first] = targets;
  const setup = steps
    .slice(
      0,
      steps.findLastIndex((step) => targets.includes(step)),
    )
    .filter(({ changesState }) => changesState);
  const after = [...new Set(setup.map(({ subject }) => subject).toReversed())].slice(0, MOST_NAMED).toReversed();
  const sound = targets.filter(({ flaw }) => !flaw);
  const given = sound.flatMap((target) => [
    ...(isDetailed ? unusualValuesOf(target) : []),
    ...optionsOf(target, schema),
  ]);
  // One remark about each argument is enough.
  const remarks = [...groupBy(given, ({ key }) => key).values()].map(([one]) => one?.words ?? "");
  const flaws = [...new Set(targets.flatMap(({ flaw }) => flaw ?? []))];
  const isAlways = (outcome: ExploredStep["outcome"]): boolean => targets.every((one) => one.outcome === outcome);
  const reason = first?.reason;
  const parts = [
    first?.step.argument !== undefined && `completing ${first.step.argument}`,
    after.length > 0 && `after ${listed(after)}`,
    given.length > 0 && !isAlways("refused") && `with ${listed(remarks.slice(0, MOST_NAMED))}`,
    flaws.length > 0 && `refused ${flaws.slice(0, 2).join(", or ")}`,
    flaws.length === 0 && isAlways("refused") && (reason ? `refused ("${reason}")` : "refused"),
    isAlways("empty") && "finding nothing",
  ];
  return parts.filter(Boolean).join(", ") || "on a fresh server";
}

/** A few words about one argument. */
interface Remark {
  key: string;
  words: string;
}

/** The optional arguments that it gives, and its choice wherever the schema offers a few. */
function optionsOf({ call, step }: ExploredStep, schema: JsonObject): Remark[] {
  const remarks = Object.entries(call.args).flatMap(([key, value]) => {
    const isChoice = typeof value === "string" && value.length <= LONGEST_OPTION && optionsIn(schema).has(value);
    if (isChoice || value === false) return { key, words: `${key} ${value}` };
    return Object.hasOwn(propertiesOf(schema), key) && !requiredOf(schema).includes(key) ? { key, words: key } : [];
  });
  return step.elicit?.action === "decline" ? [{ key: "", words: "the form declined" }, ...remarks] : remarks;
}

/** No text is quoted, since it may have come from a reply. */
function unusualValuesOf({ step }: ExploredStep): Remark[] {
  const remarksOn = (key: string, value: unknown): Remark[] => {
    if (typeof value === "string") return kindsOfText(value).map((kind) => ({ key, words: `${kind} in ${key}` }));
    if (typeof value === "number") return [{ key, words: `${key} ${value}` }];
    if (!Array.isArray(value))
      return Object.entries(isObject(value) ? value : {}).flatMap(([name, inner]) => remarksOn(name, inner));
    const onLength = value.length === 1 ? [] : [{ key, words: `${value.length === 0 ? "no" : value.length} ${key}` }];
    return [...value.flatMap((item) => remarksOn(key, item)), ...onLength];
  };
  return remarksOn("", step.args ?? {});
}

function listed(words: string[]): string {
  return words.length > 1 ? `${words.slice(0, -1).join(", ")} and ${words.at(-1)}` : words.join("");
}
