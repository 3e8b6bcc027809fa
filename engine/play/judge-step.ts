import { type Answer, jsonIn, valueOfText } from "../../contracts/core/answer.js";
import { at, type Difference, excerpt, isObject, pathOf } from "../../contracts/core/json.js";
import type { RequestStep, Save } from "../../contracts/core/scenario.js";
import type { Reply } from "../../contracts/core/session.js";
import { mismatch } from "./match.js";
import { filled, filledText, type Variables } from "./variables.js";

export interface Wrong {
  code: string;
  problem: string;
  difference?: Difference;
  /** The expectation and the value in which the difference lies. */
  whole?: { expected: unknown; actual: unknown };
}

export function judgeStep(step: RequestStep, reply: Reply, answer: Answer, variables: Variables): Wrong | undefined {
  if (answer.refused && !step.refused)
    return { code: "step-refused", problem: `was refused: ${excerpt(answer.text, 300)}` };
  if (step.refused && !answer.refused)
    return { code: "step-not-refused", problem: `must be refused, but it succeeded: ${excerpt(answer.text, 300)}` };
  if (step.elicit && !reply.asked?.some(({ method }) => method === "elicitation/create"))
    return { code: "user-not-asked", problem: "did not ask the user, as it must" };
  const expect = filled(step.expect, variables);
  return (
    (expect === undefined ? undefined : wrongAnswer("value", expect, valueFor(expect, answer))) ??
    (step.result === undefined ? undefined : wrongAnswer("result", filled(step.result, variables), answer.result))
  );
}

function wrongAnswer(part: string, expected: unknown, actual: unknown): Wrong | undefined {
  const difference = mismatch(expected, actual);
  if (!difference) return undefined;
  const problem = `gave another ${part}${difference.pointer ? ` at ${difference.pointer}` : ""}`;
  return { code: "wrong-answer", problem, difference, whole: { expected, actual } };
}

/** What only a text or a list can match is matched against the text, so a tool may gain structured content. */
function valueFor(expected: unknown, { value, text }: Answer): unknown {
  const isPart = typeof at(expected, "$contains") === "string" && !Array.isArray(value);
  // Now and then a random id is all digits.
  const isDigits = at(expected, "$any") === "string" && typeof value === "number";
  const isText =
    typeof expected === "string" ||
    isPart ||
    isDigits ||
    ["$matches", "$lines", "$sha256"].some((key) => at(expected, key));
  if (isText) return typeof value === "string" ? value : text || JSON.stringify(value);
  const isListOrScalar = !isObject(expected) || "$unordered" in expected;
  return isListOrScalar && isObject(value) ? valueOfText(text) : value;
}

/** Undefined if the reply does not have it. A pointer leads on into JSON text. */
export function savedFrom(save: Save, { value, text }: Answer, variables: Variables): unknown {
  if (typeof save === "string")
    return pathOf(filledText(save, variables)).reduce(
      (part, key) => at(typeof part === "string" ? jsonIn(part) : part, key),
      value,
    );
  const found = new RegExp(filledText(save.match, variables, true)).exec(text);
  return found?.[found.length > 1 ? 1 : 0];
}
