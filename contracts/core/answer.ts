import { at, excerpt, isObject, type JsonObject, objectsIn, parseJson } from "./json.js";
import type { Reply } from "./session.js";

/** What a tool, a resource, a prompt or a completion said, without the envelope. */
export interface Answer {
  refused: boolean;
  /** The structured content, or else the text parsed as JSON, or else the text. */
  value: unknown;
  text: string;
  result?: JsonObject;
}

const ERROR_PROSE =
  /^\W*(error|failed|invalid|unknown|cannot|could not|there is no|no such)\b|: error\b|not[ _]found|does not exist|already exists/i;

export function answerOf({ result, error }: Pick<Reply, "result" | "error">): Answer {
  const text = result ? textsIn(result).join("\n") : excerpt(error?.message, Number.POSITIVE_INFINITY);
  const value = result?.structuredContent ?? at(result, "completion", "values") ?? valueOfText(text);
  return { refused: !result || result.isError === true, value, text, result };
}

export function valueOfText(text: string): unknown {
  const parsed = parseJson(text);
  return parsed === undefined ? text : parsed;
}

/** The object or list that a text spells, if it does. */
export function jsonIn(text: string): unknown {
  return /^\s*[[{]/.test(text) ? parseJson(text) : undefined;
}

/** Many servers say no in a successful reply. This guess only steers which calls are made next. */
export function soundsRefused({ refused, value, text }: Answer): boolean {
  if (refused) return true;
  if (!isObject(value) || jsonIn(text) === undefined) return ERROR_PROSE.test(text.split("\n", 1)[0] ?? "");
  const { error, success, ok, status } = value;
  return Boolean(error) || success === false || ok === false || ERROR_PROSE.test(String(status));
}

export function isEmpty({ value, text }: Answer): boolean {
  const lists = (isObject(value) ? Object.values(value) : [value]).filter(Array.isArray);
  return lists.length > 0
    ? lists.every(({ length }) => length === 0)
    : /^\s*$|^\W*(no \w+|nothing|none|empty|(found )?0 [a-z])/i.test(text);
}

function textsIn(result: JsonObject): string[] {
  const blocks = [...objectsIn(result.content), ...objectsIn(result.contents)];
  const inMessages = objectsIn(result.messages).map(({ content }) => content);
  return [...blocks, ...inMessages].map((block) => at(block, "text")).filter((text) => typeof text === "string");
}
