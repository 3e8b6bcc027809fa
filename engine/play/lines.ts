import { jsonIn } from "../../contracts/core/answer.js";
import { parseKeepingDigits } from "../../contracts/core/exact-json.js";

const LONGEST_JSON_IN_LINES = 2000;
/** A text can be full of brackets that never close. The search for JSON ends once it has read the text this often. */
const MOST_READINGS = 50;

/** The lines of a text. JSON that runs to the end of a line counts as one item, its value, however it is laid out. */
export function linesOf(text: string): unknown[] {
  const lines = text.split("\n");
  const items: unknown[] = [];
  let unread = MOST_READINGS * text.length;
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] as string;
    const start = unread > 0 ? line.search(/(?<!\S)(\{("|$)|\[([{"]|$))/) : -1;
    const span = start === -1 ? [] : linesUntilClosed(lines, index, start);
    const json = span.join("\n");
    unread -= json.length;
    const value = start === -1 ? undefined : parseKeepingDigits(json);
    if (value === undefined) items.push(line);
    else {
      items.push(...(start > 0 ? [line.slice(0, start)] : []), value);
      index += span.length - 1;
    }
  }
  return items;
}

/** A text as the JSON that it spells, or as its lines if it has several. Any other value stays as it is. */
export function opened(value: unknown): unknown {
  if (typeof value !== "string") return value;
  const json = jsonIn(value);
  if (json !== undefined) return json;
  const lines = linesOf(value);
  return lines.length > 1 ? lines : value;
}

/** From a bracket to the end of the line on which it closes. */
function linesUntilClosed(lines: string[], first: number, start: number): string[] {
  const span: string[] = [];
  let depth = 0;
  do {
    const line = lines[first + span.length]?.slice(span.length === 0 ? start : 0);
    if (line === undefined) break;
    span.push(line);
    depth += bracketsOpenedBy(line);
  } while (depth > 0 && span.length < LONGEST_JSON_IN_LINES);
  return span;
}

function bracketsOpenedBy(line: string): number {
  let depth = 0;
  let isInString = false;
  for (let index = 0; index < line.length; index++) {
    const character = line[index];
    if (character === '"') isInString = !isInString;
    else if (isInString) index += character === "\\" ? 1 : 0;
    else if (character === "{" || character === "[") depth++;
    else if (character === "}" || character === "]") depth--;
  }
  return depth;
}
