import type { Answer } from "../../contracts/core/answer.js";
import { isObject, type JsonObject, objectsIn, pointerTo } from "../../contracts/core/json.js";
import { remembering } from "../../contracts/core/remembering.js";
import { type Expectation, type RequestStep, targetOf } from "../../contracts/core/scenario.js";
import { isLikely } from "../guess/guess.js";
import { isCursorName, isLimitName, isPagingName } from "../guess/paging.js";
import { guessError } from "../guess/reply.js";
import { repeats } from "../play/judge-step.js";
import { written } from "../play/marks.js";
import { Generaliser, type Observed } from "./generalise.js";
import { withDigests } from "./large.js";
import type { LocalTimes } from "./local-times.js";
import { type Masks, TreeMaker } from "./tree.js";

/** Other wording of a refusal only warns, so a long one is not worth its lines. */
const LONGEST_REFUSAL = 400;
/** The keys of a result that are the protocol's, or that the value already covers. */
const USUAL_KEYS = ["content", "contents", "messages", "completion", "structuredContent", "isError", "_meta"];
const PROTOCOL_KEYS = ["resultType", "ttlMs", "cacheScope"];

/** One step, with what each run answered to it and the variables that were known by then. */
export interface StepAnswers {
  step: RequestStep;
  runs: { answer: Answer; variables: [string, unknown][] }[];
  /** See `Observed`. */
  isErratic?: boolean;
}

export interface Learnt {
  expectation: Expectation;
  /** Something with few outcomes varied, so a few runs may agree on it in another step of this tool. */
  needsMoreRuns: boolean;
}

type Part = "says" | "expect" | "text" | "result" | "content";

/** What each step can be held to. The steps are studied together, because one can show what varies in another. */
export function learnExpectations(steps: StepAnswers[], masks: Masks, localTimes?: LocalTimes): Learnt[] {
  const makerFor = remembering((variables: string) => new TreeMaker(masks, JSON.parse(variables)));
  const studied = steps.map(({ step, runs, isErratic }) => {
    const makers = runs.map(({ answer, variables }) => {
      const spelt = (JSON.stringify(answer.result) ?? answer.text) + JSON.stringify(answer.content ?? "");
      return makerFor(JSON.stringify(variables.filter(([, value]) => spelt.includes(inJson(value)))));
    });
    const { fixed, parts } = partsOf(
      step,
      runs.map(({ answer }) => answer),
    );
    if (step.file !== undefined) parts.push(["content", runs.map(({ answer }) => answer.content)]);
    const observed = parts.map(([part, values]): [Part, Observed, unknown] => {
      const trees = values.map((value, run) => makers[run]?.tree(value));
      const place = `${placeOf(step)} ${part}`;
      // A refusal's words are what tells it from a success, and other words only warn.
      return [part, { trees, place, pageSize: pageSizeOf(step), isErratic: isErratic && part !== "says" }, values[0]];
    });
    return { fixed, observed };
  });
  const all = studied.flatMap(({ observed }) => observed.map(([, one]) => one));
  const generaliser = new Generaliser(all, { localTimes });
  return studied.map(({ fixed, observed }) => {
    const learnt = observed.map(([part, one, first]) => {
      const { expected, needsMoreRuns } = generaliser.expectation(one);
      return {
        part,
        expected: withDigests(expected, first, part === "says" ? LONGEST_REFUSAL : undefined),
        needsMoreRuns,
      };
    });
    return {
      expectation: {
        ...fixed,
        ...Object.fromEntries(learnt.map(({ part, expected }) => [part, expected])),
      },
      needsMoreRuns: learnt.some(({ needsMoreRuns }) => needsMoreRuns),
    };
  });
}

/** The tool or prompt, or what the URIs of one template have in common. */
export function placeOf(step: RequestStep): string {
  const slash = step.read?.lastIndexOf("/") ?? -1;
  return slash > 0 && step.read?.[slash - 1] !== "/" ? (step.read ?? "").slice(0, slash + 1) : targetOf(step);
}

function inJson(value: unknown): string {
  // JSON inside a text is escaped twice, and the start of the value is enough to tell.
  return String(value).split(/["\\\n]/, 1)[0] ?? "";
}

/** Splits the answers into the parts that a step holds, so that each thing is said once. */
function partsOf(step: RequestStep, answers: Answer[]): { fixed: Expectation; parts: [Part, unknown[]][] } {
  const first = answers[0] as Answer;
  const texts = answers.map(({ text }) => text);
  const isError = (answer: Answer): boolean =>
    step.call !== undefined && isLikely(guessError(answer, { tool: step.call, args: step.args }), true);
  if (first.refused || answers.every(isError)) {
    const code = typeof first.errorCode === "number" ? { code: first.errorCode } : {};
    return { fixed: { refused: first.refused || "as-success", ...code }, parts: [["says", texts]] };
  }
  const rests = answers.map(restOf);
  const result: [Part, unknown[]][] = rests.some((rest) => Object.keys(rest).length > 0) ? [["result", rests]] : [];
  const values = answers.map(({ value }) => value);
  if (first.result?.structuredContent === undefined) {
    // "1.50" says more than the number that it spells.
    const isText = answers.some(
      ({ value, text }) => typeof value === "string" || (typeof value === "number" && String(value) !== text),
    );
    return { fixed: {}, parts: [["expect", isText ? answers.map(asText) : values], ...result] };
  }
  const keys = isObject(first.value) ? Object.keys(first.value) : [];
  const repeated = [[], ...keys.map((key) => [key])].find(([key]) =>
    answers.every(({ text, value }) =>
      repeats(text, key === undefined ? value : (value as JsonObject | undefined)?.[key]),
    ),
  );
  const text: [Part, unknown[]][] = repeated || texts.every((one) => one === "") ? [] : [["text", texts]];
  const fixed = repeated ? { textIs: written(pointerTo(repeated)) } : {};
  // How many blocks the repetition takes follows from the value.
  const isOnlyBlocks = rests.every(
    ({ content, ...rest }) => Object.keys(rest).length === 0 && objectsIn(content).every(isPlainText),
  );
  return { fixed, parts: [["expect", values], ...text, ...(repeated && isOnlyBlocks ? [] : result)] };
}

/** A text that is sent as a JSON string is matched without its quotes. */
function asText({ value, text }: Answer): string {
  return typeof value === "string" ? value : text;
}

/** The length from which a list in the reply may be only a part: its limit, or any length past the first page. */
function pageSizeOf({ args = {} }: RequestStep): number {
  const sizes = Object.entries(args).map(([key, value]) => {
    if (isLimitName(key)) return Number(value) || Infinity;
    return isPagingName(key) || isCursorName(key) ? 0 : Infinity;
  });
  return Math.min(...sizes);
}

/** What a result holds beside its value and its text. */
function restOf({ result = {} }: Answer): JsonObject {
  const { content, contents, messages, completion, _meta } = result;
  const bare = (block: unknown): unknown => (isObject(block) ? without(block, (key) => key === "text") : block);
  const blocks = objectsIn(content).map(bare);
  const isOneText = blocks.length <= 1 && blocks.every(isPlainText);
  const meta = without(isObject(_meta) ? _meta : {}, (key) => key.startsWith("io.modelcontextprotocol/"));
  const counts = without(isObject(completion) ? completion : {}, (key) => key === "values");
  return {
    ...(!isOneText && { content: blocks }),
    ...(contents !== undefined && { contents: objectsIn(contents).map(bare) }),
    ...(messages !== undefined && {
      messages: objectsIn(messages).map((message) => ({ ...message, content: bare(message.content) })),
    }),
    ...(Object.keys(counts).length > 0 && { completion: counts }),
    ...(Object.keys(meta).length > 0 && { _meta: meta }),
    ...without(result, (key) => USUAL_KEYS.includes(key) || PROTOCOL_KEYS.includes(key)),
  };
}

/** Of a block without its text. */
function isPlainText(block: unknown): boolean {
  return JSON.stringify(block) === '{"type":"text"}';
}

function without(object: JsonObject, isUnwanted: (key: string) => boolean): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !isUnwanted(key)));
}
