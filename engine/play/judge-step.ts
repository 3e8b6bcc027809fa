import { type Answer, jsonIn, valueOfText } from "../../contracts/core/answer.js";
import { parseKeepingDigits } from "../../contracts/core/exact-json.js";
import {
  at,
  excerpt,
  firstDifference,
  isObject,
  type JsonObject,
  objectsIn,
  pathOf,
} from "../../contracts/core/json.js";
import type { RequestStep, Save } from "../../contracts/core/scenario.js";
import type { Reply } from "../../contracts/core/session.js";
import { wrongRefusal } from "./judge-refusal.js";
import { linesOf } from "./lines.js";
import { mismatch } from "./match.js";
import { SlowPattern, search } from "./patterns.js";
import { filled, filledText, type Variables } from "./variables.js";
import type { Wrong } from "./wrong.js";

export interface Comparison {
  part: string;
  expected: unknown;
  actual: unknown;
}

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
