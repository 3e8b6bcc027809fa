import { at, excerpt, isObject, pointerTo } from "../../contracts/core/json.js";
import { firstFew } from "../../contracts/core/wording.js";
import { type Digest, digestOf } from "./digest.js";
import { comparisonsOf } from "./judge-step.js";
import { opened } from "./lines.js";
import { dataKey, isMatcherKey, matches } from "./match.js";
import type { Played } from "./player.js";
import { filled, type Variables } from "./variables.js";
import type { Wrong } from "./wrong.js";

/** What has changed in an answer that still passes. A field can be new only to a step that names them all. */
export function warningsOf({ step, answer, wrong }: Played, variables: Variables, namesAllFields: boolean): Wrong[] {
  if (!answer || wrong) return [];
  if (step.says !== undefined) {
    const whole = { expected: filled(step.says, variables), actual: answer.text };
    const hasSameCode = step.code === answer.errorCode;
    const isSentAlike = answer.refused === (step.refused === true) && hasSameCode;
    if (isSentAlike && matches(whole.expected, whole.actual)) return [];
    const how = isSentAlike ? "in other words" : `as ${formOfRefusal(answer.refused, answer.errorCode)}`;
    return [{ code: "refusal-changed", problem: `is now refused ${how}: ${excerpt(answer.text, 200)}`, whole }];
  }
  if (!namesAllFields) return [];
  // The result's own keys are the protocol's.
  const compared = comparisonsOf(step, answer, variables).filter(({ part }) => part !== "result");
  const pointers = [...new Set(compared.flatMap(({ expected, actual }) => newFields(expected, actual, [])))];
  const problem = `has ${pointers.length > 1 ? "new fields" : "a new field"}: ${firstFew(pointers, 6)}`;
  return pointers.length > 0 ? [{ code: "new-field", problem }] : [];
}

/** A field that a recorded request did not have changes what the API does, so unlike one in an answer it fails. */
export function newInRequests({ step, requests }: Played, variables: Variables): Wrong | undefined {
  for (const { request: actual, stub = -1 } of requests ?? []) {
    const expected = filled(step.http?.[stub]?.request, variables);
    const pointers = newFields(expected, actual, []);
    if (pointers.length > 0)
      return {
        code: "request-changed",
        problem: `sent a request with more in it: ${firstFew(pointers, 6)}`,
        whole: { expected, actual },
      };
  }
  return undefined;
}

function formOfRefusal(isRefused: boolean, errorCode: unknown): string {
  if (!isRefused) return "a success";
  return errorCode === undefined ? "a result with isError" : `JSON-RPC error ${errorCode}`;
}

/** Pointers to the keys that a matching value has and its expectation does not name, with `*` for an index. */
function newFields(expected: unknown, actual: unknown, path: string[]): string[] {
  if (Array.isArray(expected))
    return expected.flatMap((item, index) => newFields(item, at(actual, index), [...path, "*"]));
  if (!isObject(expected)) return [];
  if (expected.$digest)
    return [...digestOf(actual, expected.$digest as Digest).otherFields].map((pointer) => pointerTo(path) + pointer);
  const inText = expected.$json ?? expected.$lines;
  if (inText !== undefined) return newFields(inText, opened(actual), path);
  const items = expected.$unordered ?? expected.$containsAll;
  if (Array.isArray(items) && Array.isArray(actual)) return actual.flatMap((item) => newInItem(items, item, path));
  if (!isObject(actual) || "$any" in expected) return [];
  const named = new Map(Object.keys(expected).flatMap((key) => (isMatcherKey(key) ? [] : [[dataKey(key), key]])));
  return Object.entries(actual).flatMap(([key, value]) => {
    const written = named.get(key);
    if (written !== undefined) return newFields(expected[written], value, [...path, key]);
    return expected.$moreKeys ? [] : [pointerTo([...path, key])];
  });
}

/** Several expectations may fit an item, and it has no new field if one of them names all that it has. */
function newInItem(items: unknown[], item: unknown, path: string[]): string[] {
  if (typeof opened(item) !== "object") return [];
  const found = items.filter((one) => matches(one, item)).map((one) => newFields(one, item, [...path, "*"]));
  return found.sort((one, other) => one.length - other.length)[0] ?? [];
}
