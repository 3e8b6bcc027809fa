import { isObject } from "../../contracts/core/json.js";
import { REQUEST_KINDS } from "../../contracts/core/scenario.js";
import { oneLine } from "../../engine/play/compact-json.js";

const WIDTH = 140;
const STEP_INDENT = 6;
const QUESTION_KEYS: string[] = [...REQUEST_KINDS, "argument", "args", "file"];

/**
 * A step in few lines: an object's members share lines, and a list that is too long has a line for each item. The
 * question has a line of its own, which no update changes, because git cannot merge changes to neighbouring lines.
 */
export function stepText(step: object): string {
  const part = (isQuestion: boolean): object =>
    Object.fromEntries(Object.entries(step).filter(([key]) => QUESTION_KEYS.includes(key) === isQuestion));
  const [question, answer] = [true, false].map((side) => laidOut(part(side), STEP_INDENT, STEP_INDENT)) as [
    string,
    string,
  ];
  if (question === "{}" || answer === "{}") return laidOut(step, STEP_INDENT, STEP_INDENT);
  return `${question.slice(0, -2)},\n${" ".repeat(STEP_INDENT + 1)}${answer.slice(1)}`;
}

/** `column` is where the value starts, and `indent` that of the line on which it does. */
function laidOut(value: unknown, indent: number, column: number): string {
  if (fits(value, column) || (!Array.isArray(value) && !isObject(value))) return oneLine(value);
  const newLine = `\n${" ".repeat(indent + 2)}`;
  if (Array.isArray(value)) {
    const items = value.map((item) => laidOut(item ?? null, indent + 2, indent + 2));
    return `[${items.map((item) => newLine + item).join(",")}]`;
  }
  let text = "{";
  let end = column + 1;
  for (const [key, inner] of Object.entries(value).filter(([, part]) => part !== undefined)) {
    const label = `${JSON.stringify(key)}: `;
    const isFirst = text === "{";
    const staysOnLine = isFirst || fits(inner, end + 2 + label.length);
    const start = staysOnLine ? end + (isFirst ? 1 : 2) : indent + 2;
    const member = label + laidOut(inner, staysOnLine ? indent : indent + 2, start + label.length);
    text += `${isFirst ? "" : ","}${staysOnLine ? " " : newLine}${member}`;
    // What follows a member of several lines starts a line of its own.
    end = member.includes("\n") ? WIDTH : start + member.length;
  }
  return `${text} }`;
}

function fits(value: unknown, column: number): boolean {
  // Spaces only add to the plain form, which is much quicker to make.
  const { length } = JSON.stringify(value);
  return (length <= 2 && column < WIDTH) || (column + length < WIDTH && column + oneLine(value).length < WIDTH);
}
