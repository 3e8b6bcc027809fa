import { type Answer, jsonIn } from "../../contracts/core/answer.js";
import { at, excerpt, isObject, leavesOf } from "../../contracts/core/json.js";
import type { RequestStep } from "../../contracts/core/scenario.js";
import { firstFew } from "../../contracts/core/wording.js";
import { guessCause, hasStackTrace, isErrorCode, listsErrors, mayBeReworded, showsLostValue } from "../guess/cause.js";
import { isLikely } from "../guess/guess.js";
import { isRealAnswer } from "../guess/reply.js";
import { HOLE, Marker, SHORTEST_VARIABLE } from "./marks.js";
import { dataKey, isMatcherKey, matches } from "./match.js";
import { filled, type Variables } from "./variables.js";
import type { Wrong } from "./wrong.js";

const INTERNAL_ERROR = -32603;
const MOST_ERRORS = 100;
/** Each list inside another multiplies the work of matching. */
const DEEPEST_LIST = 2;
/** What a server shows in the place of a value that it hides on purpose. */
const MASKS = [
  /(?<![\w./-])(hidden|redacted|masked|filtered|omitted|removed|scrubbed|sensitive)(?![\w/-])/i,
  /[[<]\w{0,20}(key|token|secret|password|credentials?|path|email)[\]>]/i,
  /\[[A-Z_]{2,40}\]|\*{3}/,
];
const LONE_NUMBER = /^["'([]?-?\d{1,9}["')\].,;:]{0,2}$/;

/** Other words alone are no fault, but a lost or changed fact is. */
export function wrongRefusal(step: RequestStep, answer: Answer, variables: Variables): Wrong | undefined {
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
  const [recorded, today] = [at(wording, "$json"), jsonIn(answer.text)];
  const lost = fieldsLost(recorded, today);
  if (lost.length > 0)
    return wrong("wrong-answer", `is still refused, but without the JSON field ${firstFew(lost, 4)}`);
  const codes = codesChanged(recorded, today);
  if (codes.length === 0) return undefined;
  return wrong("wrong-answer", `is still refused, but has changed or lost the JSON field ${firstFew(codes, 4)}`);
}

/** The fields of a refusal in JSON by which a program tells one error from another, where they have changed or gone. */
function codesChanged(was: unknown, is: unknown, path = ""): string[] {
  const list = at(was, "$unordered") ?? was;
  if (Array.isArray(list)) {
    const isJudged = path.split("*.").length <= DEEPEST_LIST && listsErrors(path, list);
    return isJudged ? codesChangedInList(list, is, `${path}*.`) : [];
  }
  if (!isObject(was)) return [];
  return Object.entries(was).flatMap(([written, before]) => {
    if (isMatcherKey(written)) return [];
    const key = dataKey(written);
    const now = at(is, key);
    if (!isErrorCode(key, before)) return codesChanged(before, now, `${path}${key}.`);
    return now === before || mayBeReworded(key, before, now) ? [] : path + key;
  });
}

/** Errors may come in any order. If more or fewer of them are shown, one of the earlier ones must still be there. */
function codesChangedInList(was: unknown[], is: unknown, path: string): string[] {
  const codesIn = (item: unknown): number => codesChanged(item, undefined, path).length;
  // One with few codes matches more, so it chooses last.
  const coded = was
    .slice(0, MOST_ERRORS)
    .filter(codesIn)
    .sort((one, other) => codesIn(other) - codesIn(one));
  const unmatched = Array.isArray(is) ? is.slice(0, MOST_ERRORS) : [];
  const gone = coded.filter((item) => {
    const index = unmatched.findIndex((one) => codesChanged(item, one, path).length === 0);
    if (index >= 0) unmatched.splice(index, 1);
    return index === -1;
  });
  const isAsLong = Array.isArray(is) && is.length === was.length && was.length <= MOST_ERRORS;
  if (!isAsLong && gone.length < coded.length) return [];
  return [...new Set(gone.flatMap((item) => codesChanged(item, unmatched[0], path)))];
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
