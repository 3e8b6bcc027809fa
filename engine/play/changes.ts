import type { AnswerChange, ToolChanges } from "../../contracts/core/answer-changes.js";
import { at, excerpt, type JsonObject } from "../../contracts/core/json.js";
import { groupBy } from "../../contracts/core/lists.js";
import { type RequestStep, targetOf } from "../../contracts/core/scenario.js";
import type { Catalog } from "../../contracts/core/session.js";
import { isEmpty, isRealAnswer } from "../guess/reply.js";
import { fitsTemplate } from "../schema/uri-template.js";
import { oneLine } from "./compact-json.js";
import { type DifferenceKind, differencesOf } from "./differences.js";
import { comparisonsOf } from "./judge-step.js";
import type { Failure, ScenarioRun } from "./run-scenarios.js";
import { filled } from "./variables.js";
import { warningsOf } from "./warnings.js";

const LONGEST_EXAMPLE = 4000;
/** How many rewordings of one place can be told apart from its other changes. */
const MOST_REWORDINGS = 3;

const DIFFERENCE_WORDS: Record<DifferenceKind, string> = {
  "other-value": "another value",
  "other-text": "other text",
  "other-type": "another type",
  "other-digest": "a change in a value that is held by its digest",
  "field-lost": "nothing",
  "fewer-items": "fewer items",
  "more-items": "more items",
  "fewer-lines": "fewer lines",
  "more-lines": "more lines",
  reordered: "another order",
};

/** One way in which one step changed. */
interface Way extends Pick<AnswerChange, "code" | "how"> {
  before?: unknown;
  after?: unknown;
  severity?: "warn";
}

interface StepChange extends Way {
  run: ScenarioRun;
  failure: Failure;
}

/** All that differs in the recorded scenarios, by the tool that gave the answer. */
export function summariseChanges(runs: ScenarioRun[], catalog: Catalog): ToolChanges[] {
  const recorded = runs.filter(({ scenario }) => scenario.recorded);
  const played = groupBy(
    recorded.flatMap((run) => run.played),
    ({ step }) => subjectOf(step, catalog),
  );
  const changes = recorded.flatMap((run) => [
    ...run.failures.flatMap((failure) => failingWays(failure, run).map((way) => ({ ...way, run, failure }))),
    ...run.warnings.map((failure) => ({ ...warningWay(failure), run, failure })),
  ]);
  return [...groupBy(changes, ({ failure }) => subjectOf(failure.step, catalog))]
    .sort(([one], [other]) => (one < other ? -1 : 1))
    .map(([tool, ofTool]) => ({
      tool,
      played: played.get(tool)?.length ?? 0,
      changed: stepCount(ofTool),
      ways: [...groupBy(ofTool, ({ how }) => how).values()]
        .flatMap(byRewording)
        .map(summarised)
        .sort((one, other) => one.severity.localeCompare(other.severity) || other.count - one.count),
    }));
}

/** What a step's changes are listed and accepted under. The reads of one template go together. */
export function subjectOf(step: RequestStep, { resourceTemplates = [] }: Catalog): string {
  const { read } = step;
  const templates = resourceTemplates.map(({ uriTemplate }) => String(uriTemplate));
  return (read !== undefined && templates.find((template) => fitsTemplate(read, template))) || targetOf(step);
}

function failingWays(failure: Failure, { variables, scenario }: ScenarioRun): Way[] {
  const { step, answer, wrong } = failure;
  if (!answer) return [{ code: wrong.code, how: wrong.code === "not-listed" ? "no longer listed" : wrong.problem }];
  // A wrong request is the cause of whatever is wrong with the answer.
  const ofRequest = { before: wrong.difference?.expected, after: wrong.difference?.actual };
  if (wrong.code.startsWith("request-")) return [{ code: wrong.code, how: wrong.problem, ...ofRequest }];
  if (wrong.code === "file-lost" && !answer.refused) return [{ code: wrong.code, how: "no longer writes its file" }];
  const before = filled(step.says ?? step.text ?? step.expect, variables);
  const whole = { before, after: answer.text };
  const call = { tool: targetOf(step), args: filled(step.args ?? {}, variables) as JsonObject };
  if (!step.refused && (answer.refused || !isRealAnswer(answer, call)))
    return [{ code: "now-refused", how: "now refused", ...whole }];
  if (wrong.code === "step-not-refused") return [{ code: "no-longer-refused", how: "no longer refused", ...whole }];
  if (wrong.code === "internal-error") return [{ code: wrong.code, how: "now an internal error", ...whole }];
  const wasEmpty = isEmpty({ value: before, text: excerpt(before) });
  if (wrong.code === "wrong-answer" && !wasEmpty && isEmpty(answer))
    return [{ code: "now-empty", how: "now empty", ...whole }];

  const inParts = comparisonsOf(step, answer, variables).flatMap(({ part, expected, actual }) =>
    differencesOf(expected, actual).map(({ kind, pointer, ...values }): Way => {
      const place = `${pointer && ` at ${pointer}`}${part === "value" ? "" : ` in the ${part}`}`;
      return { code: kind, how: DIFFERENCE_WORDS[kind] + place, ...values };
    }),
  );
  const isExplained = wrong.code === "wrong-answer" && inParts.length > 0;
  const { expected, actual } = wrong.difference ?? {};
  const other = isExplained ? [] : [{ code: wrong.code, how: wrong.problem, before: expected, after: actual }];
  // An update would take in a new field with the rest, so it must be seen too.
  const warnings = warningsOf({ ...failure, wrong: undefined }, variables, scenario.about !== undefined);
  return [...inParts, ...other, ...warnings.map((warning) => warningWay({ ...failure, wrong: warning }))];
}

function warningWay({ wrong: { code, problem, whole } }: Failure): Way {
  const how = code === "refusal-changed" ? "refused in another way" : problem.replace(/^has /, "");
  return { code, how, severity: "warn", before: whole?.expected, after: whole?.actual };
}

/** An edit that many steps share is a way of its own, so that a rewording cannot hide a wrong answer beside it. */
function byRewording(changes: StepChange[]): StepChange[][] {
  if (changes[0]?.code !== "other-text") return [changes];
  const rewordings = [...groupBy(changes, editOf)]
    .filter(([edit, same]) => edit !== "" && stepCount(same) >= Math.max(2, stepCount(changes) / 5))
    .map(([, same]) => same)
    .sort((one, other) => other.length - one.length)
    .slice(0, MOST_REWORDINGS);
  const shared = new Set(rewordings.flat());
  const rest = changes.filter((change) => !shared.has(change));
  return rest.length > 0 ? [...rewordings, rest] : rewordings;
}

/** The words that went and the words that came, whatever stands around them. Empty for what is not text. */
function editOf({ before, after }: Way): string {
  if (typeof before !== "string" || typeof after !== "string") return "";
  const [one, other] = [wordsIn(before), wordsIn(after)];
  const only = (words: Set<string>, without: Set<string>): string[] => [...words].filter((word) => !without.has(word));
  return JSON.stringify([only(one, other), only(other, one)]);
}

function wordsIn(text: string): Set<string> {
  return new Set(text.slice(0, LONGEST_EXAMPLE).match(/[\p{L}\d]+|\S/gu));
}

function summarised(changes: StepChange[]): AnswerChange {
  const length = ({ failure }: StepChange): number => JSON.stringify(failure.step).length;
  const simplest = changes.reduce((best, one) => (length(one) < length(best) ? one : best));
  const { code, how, severity = "fail", before, after, run, failure } = simplest;
  const { args } = failure.step;
  return {
    code,
    how,
    severity,
    count: stepCount(changes),
    example: {
      scenario: run.scenario.name,
      step: failure.index + 1,
      args: args && Object.keys(args).length > 0 ? spelt(filled(args, run.variables)) : undefined,
      before: spelt(before),
      after: spelt(after),
    },
  };
}

function stepCount(changes: StepChange[]): number {
  return new Set(changes.map(({ failure }) => failure.step)).size;
}

/** A value or an expectation as a reader wants it, without the matchers that only say how a text is stored. */
function spelt(value: unknown): string | undefined {
  if (value === undefined) return undefined;
  const lines = at(value, "$lines", "$unordered") ?? at(value, "$lines");
  if (Array.isArray(lines)) return excerpt(lines.map(spelt).join("\n"), LONGEST_EXAMPLE);
  const inner = at(value, "$like") ?? at(value, "$json");
  if (inner !== undefined) return spelt(inner);
  return excerpt(typeof value === "string" && value !== "" ? value : oneLine(value), LONGEST_EXAMPLE);
}
