import { type Answer, jsonIn } from "../../contracts/core/answer.js";
import { objectsIn } from "../../contracts/core/json.js";
import type { ToolCall } from "../../contracts/core/session.js";
import { guessCause } from "../guess/cause.js";
import { isLikely } from "../guess/guess.js";
import { guessError } from "../guess/reply.js";
import { withoutTimes } from "../guess/times.js";

// Quick comparisons of answers, which only steer the choice of steps. What a recording expects is measured later.

const LONGEST_TEXT = 20_000;

/** What a recording would hold of an answer: neither times, nor the layout of JSON, nor the wording of a refusal. */
export function comparableText(answer: Answer, call: ToolCall): string {
  if (isLikely(guessError(answer, call), true))
    return `refused ${answer.refused ? "" : "in a success"} ${isLikely(guessCause(answer.text), "bug") ? "by a bug" : ""}`;
  const { value, text, result, content } = answer;
  const others = [result?.content, result?.contents, result?.messages]
    .flatMap(objectsIn)
    .map((block) => ({ ...block, text: undefined }));
  const whole = JSON.stringify([
    others,
    result?.structuredContent && (jsonIn(text) ?? text),
    value,
    ...(content === undefined ? [] : [jsonIn(content) ?? content]),
  ]);
  // A copy, since a slice of a string keeps the whole string alive.
  return withoutTimes(structuredClone(whole.slice(0, LONGEST_TEXT)), "");
}

/** Without anything that may be a random id, and so without numbers. */
export function outlineOf(text: string): string {
  return text.replace(/[\w-]+/g, (word) => (word.length >= 16 || /\d|[a-z][A-Z]/.test(word) ? "0" : word));
}

/** Whether a text differs from two others in a place where those agree. */
export function differsFromBoth(text: string, first: string, second: string): boolean {
  if (text === first || text === second) return false;
  if (first === second) return true;
  const [words = [], ones = [], others = []] = [text, first, second].map((one) => one.split(/([^\w-]+)/));
  if (ones.length !== others.length) return text.startsWith("refused");
  return words.length !== ones.length || ones.some((word, index) => word === others[index] && word !== words[index]);
}
