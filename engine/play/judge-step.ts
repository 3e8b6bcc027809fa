import { type Answer, jsonIn, valueOfText } from "../../contracts/core/answer.js";
import { parseKeepingDigits } from "../../contracts/core/exact-json.js";
import {
  at,
  type Difference,
  excerpt,
  firstDifference,
  isObject,
  type JsonObject,
  leavesOf,
  objectsIn,
  pathOf,
} from "../../contracts/core/json.js";
import type { RequestStep, Save } from "../../contracts/core/scenario.js";
import type { Reply } from "../../contracts/core/session.js";
import { firstFew } from "../../contracts/core/wording.js";
import { guessCause, hasStackTrace, showsLostValue } from "../guess/cause.js";
import { isLikely } from "../guess/guess.js";
import { isRealAnswer } from "../guess/reply.js";
import { linesOf } from "./lines.js";
import { HOLE, Marker, SHORTEST_VARIABLE } from "./marks.js";
import { dataKey, isMatcherKey, matches, mismatch } from "./match.js";
import { SlowPattern, search } from "./patterns.js";
import { filled, filledText, type Variables } from "./variables.js";

export interface Wrong {
  code: string;
  problem: string;
  difference?: Difference;
  /** The expectation and the value in which the difference lies. */
  whole?: { expected: unknown; actual: unknown };
}

export interface Comparison {
  part: string;
  expected: unknown;
  actual: unknown;
}

const INTERNAL_ERROR = -32603;
/** What a server shows in the place of a value that it hides on purpose. */
const MASKS = [
  /(?<![\w./-])(hidden|redacted|masked|filtered|omitted|removed|scrubbed|sensitive)(?![\w/-])/i,
  /[[<]\w{0,20}(key|token|secret|password|credentials?|path|email)[\]>]/i,
  /\[[A-Z_]{2,40}\]|\*{3}/,
];
const LONE_NUMBER = /^["'([]?-?\d{1,9}["')\].,;:]{0,2}$/;

export function judgeStep(
  step: RequestStep,
  { asked }: Pick<Reply, "asked">,
  answer: Answer,
  variables: Variables,
): Wrong | undefined {
  const wrong = step.refused ? wrongRefusal(step, answer, variables) : wrongSuccess(answer);
  if (wrong) return wrong;
  // A step holds its blocks only where they are more than plain text.
  if (step.result === undefined && objectsIn(answer.result?.content).some(isMistypedText))
    return { code: "wrong-answer", problem: 'gave its text in a block whose type is not "text"' };
  if (step.elicit && !asked?.some(({ method }) => method === "elicitation/create"))
    return { code: "user-not-asked", problem: "did not ask the user, as it must" };
  if (step.file !== undefined && answer.content === undefined)
    return { code: "file-lost", problem: `left no text file of at most 1 MiB at ${step.file}` };
  for (const { part, expected, actual } of comparisonsOf(step, answer, variables)) {
    const difference = wrongAnswer(part, expected, actual);
    if (difference) return difference;
  }
  return step.textIs === undefined ? undefined : wrongRepetition(filledText(step.textIs, variables), answer);
}

/** Each expectation of a step, filled in, with the part of the answer that it is matched against. */
export function comparisonsOf(step: RequestStep, answer: Answer, variables: Variables): Comparison[] {
  const [expect, text, result, content] = [step.expect, step.text, step.result, step.content].map((one) =>
    filled(one, variables),
  );
  return [
    { part: "value", expected: expect, actual: expect === undefined ? undefined : valueFor(expect, answer) },
    { part: "text", expected: text, actual: answer.text },
    { part: "result", expected: result, actual: answer.result },
    { part: "file content", expected: content, actual: answer.content },
  ].filter(({ expected }) => expected !== undefined);
}

function isMistypedText({ type, text }: JsonObject): boolean {
  return typeof text === "string" && type !== "text";
}

function wrongSuccess({ refused, text }: Answer): Wrong | undefined {
  return refused ? { code: "step-refused", problem: `was refused: ${excerpt(text, 300)}` } : undefined;
}

function wrongRefusal(step: RequestStep, answer: Answer, variables: Variables): Wrong | undefined {
  const { refused, says, code } = step;
  const said = excerpt(answer.text, 300);
  const wording = filled(says, variables);
  const isAsBefore = says !== undefined && matches(wording, answer.text);
  const isAnError = answer.refused || (refused === "as-success" && (isAsBefore || !isRealAnswer(answer)));
  if (!isAnError) return { code: "step-not-refused", problem: `must be refused, but it succeeded: ${said}` };
  if (says === undefined) return undefined;
  const whole = { expected: wording, actual: answer.text };
  if (isAsBefore) return undefined;
  const wrong = (code: string, problem: string): Wrong => ({ code, problem, whole });
  if (answer.text.trim() === "") return wrong("reason-lost", "is still refused, but no longer says why");
  // This comes before other changes, which a plain update accepts.
  const isNowInternal = answer.errorCode === INTERNAL_ERROR && code !== INTERNAL_ERROR;
  if (isNowInternal || (showsBug(answer.text) && !showsBug(JSON.stringify(wording))))
    return wrong("internal-error", `had a clean refusal, and now has an internal error: ${said}`);
  const given = filled([step.args, step.http?.map(({ response }) => response)], variables);
  if (namesOtherValues(wording, answer.text, given))
    return wrong("wrong-answer", `is refused in the same words, but about another value: ${said}`);
  const lost = fieldsLost(at(wording, "$json"), jsonIn(answer.text));
  if (lost.length === 0) return undefined;
  return wrong("wrong-answer", `is still refused, but without the JSON field ${firstFew(lost, 4)}`);
}

/**
 * Whether two refusals differ only in a number, or in what stands where they named one of the `given` values. That is a
 * wrong fact, and no rewording.
 */
function namesOtherValues(before: unknown, now: string, given: unknown): boolean {
  if (typeof before !== "string" || hasStackTrace(before)) return false;
  const values = leavesOf(given)
    .filter((leaf) => typeof leaf === "string")
    .filter(({ length }) => length >= SHORTEST_VARIABLE);
  const marker = new Marker([], values);
  const [old = [], words = []] = [before, now].map((text) => marker.marked(text).split(/\s+/));
  if (old.length !== words.length) return false;
  const changes = old.flatMap((word, index) => (word === words[index] ? [] : [[word, words[index] ?? ""] as const]));
  const isOfNumber = (pair: readonly string[]): boolean => pair.every((word) => LONE_NUMBER.test(word));
  const isOfValue = ([was, is]: readonly [string, string]): boolean =>
    was.includes(HOLE) && !MASKS.some((mask) => mask.test(is));
  if (!changes.every((pair) => isOfValue(pair) || isOfNumber(pair))) return false;
  // A list of values or numbers may come in any order.
  const numbersOn = (side: 0 | 1): string =>
    String(
      changes
        .filter(isOfNumber)
        .map((pair) => pair[side].replace(/[^\d-]/g, ""))
        .sort(),
    );
  return numbersOn(0) !== numbersOn(1) || values.some((value) => before.includes(value) !== now.includes(value));
}

/** Of a refusal in JSON, if the fields that remain are as before. A program may read the lost ones. */
function fieldsLost(expected: unknown, actual: unknown): string[] {
  const lost: string[] = [];
  const withoutLost = (was: unknown, is: unknown, path = ""): unknown => {
    if (!isObject(was) || !isObject(is)) return was;
    const isLost = (key: string): boolean => !isMatcherKey(key) && !Object.hasOwn(is, dataKey(key));
    lost.push(
      ...Object.keys(was)
        .filter(isLost)
        .map((key) => path + dataKey(key)),
    );
    const kept = Object.entries(was).filter(([key]) => !isLost(key));
    return Object.fromEntries(
      kept.map(([key, inner]) => [
        key,
        isMatcherKey(key) ? inner : withoutLost(inner, is[dataKey(key)], `${path}${dataKey(key)}.`),
      ]),
    );
  };
  const rest = withoutLost(expected, actual);
  return lost.length > 0 && matches(rest, actual) ? lost : [];
}

function showsBug(error: string): boolean {
  return isLikely(guessCause(error), "bug", "output") || hasStackTrace(error) || showsLostValue(error);
}

/**
 * Whether a text says the same as a value: it is that text, or that value as JSON in any layout. A list may also come as
 * one block for each item, which is how the Python SDK sends it.
 */
export function repeats(text: string, value: unknown): boolean {
  if (value === undefined) return false;
  if (text === value || !firstDifference(value, parseKeepingDigits(text))) return true;
  if (!Array.isArray(value)) return false;
  return value.every((item) => typeof item !== "object")
    ? text === value.join("\n")
    : !firstDifference(value, linesOf(text));
}

function wrongRepetition(pointer: string, { value, text }: Answer): Wrong | undefined {
  const expected = at(value, ...pathOf(pointer));
  if (repeats(text, expected)) return undefined;
  const whole = { expected, actual: typeof expected === "string" ? text : valueOfText(text) };
  const problem = "gave a text that no longer repeats its structured content";
  return { code: "wrong-answer", problem, difference: { pointer: "", ...whole }, whole };
}

function wrongAnswer(part: string, expected: unknown, actual: unknown): Wrong | undefined {
  const difference = mismatch(expected, actual);
  if (!difference) return undefined;
  const problem = `gave another ${part}${difference.pointer ? ` at ${difference.pointer}` : ""}`;
  return { code: "wrong-answer", problem, difference, whole: { expected, actual } };
}

/** What only a text or a list can match is matched against the text, so a tool may gain structured content. */
function valueFor(expected: unknown, { value, text, result }: Answer): unknown {
  if (expected === "" && objectsIn(result?.content).length > 0) return text;
  const isPart = typeof at(expected, "$contains") === "string" && !Array.isArray(value);
  // Now and then a random id is all digits.
  const isDigits = at(expected, "$any") === "string" && typeof value === "number";
  const isText =
    typeof expected === "string" ||
    isPart ||
    isDigits ||
    ["$matches", "$like", "$json", "$lines", "$sha256"].some((key) => at(expected, key));
  if (isText) return typeof value === "string" ? value : text || JSON.stringify(value);
  const isListOrScalar = !isObject(expected) || "$unordered" in expected || "$containsAll" in expected;
  return isListOrScalar && isObject(value) ? valueOfText(text) : value;
}

/** Undefined if the reply does not have it. A pointer leads on into JSON text. */
export function savedFrom(save: Save, { value, text }: Answer, variables: Variables): unknown {
  if (typeof save === "string")
    return pathOf(filledText(save, variables)).reduce(
      (part, key) => at(typeof part === "string" ? jsonIn(part) : part, key),
      value,
    );
  const found = search(filledText(save.match, variables, true), text, save.nth);
  return found?.[found.length > 1 ? 1 : 0];
}

export function unlessTooSlow(judge: () => Wrong | undefined): Wrong | undefined {
  try {
    return judge();
  } catch (error) {
    if (!(error instanceof SlowPattern)) throw error;
    return { code: "pattern-too-slow", problem: `cannot be judged: ${error.message}; simplify it, or use "$like"` };
  }
}
