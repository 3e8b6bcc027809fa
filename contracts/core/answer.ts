import { parseKeepingDigits } from "./exact-json.js";
import { at, excerpt, type JsonObject, objectsIn } from "./json.js";
import type { Reply } from "./session.js";
import { exactResult } from "./tool-reply.js";

/** What a tool, a resource, a prompt or a completion said, without the envelope. */
export interface Answer {
  refused: boolean;
  /** The structured content, or else the text parsed as JSON, or else the text. */
  value: unknown;
  text: string;
  result?: JsonObject;
  /** The code of a JSON-RPC error. */
  errorCode?: unknown;
  /** The text of the file that the step names, if that is there. */
  content?: string;
}

/** An integer above 2^53 is in the answer as its digits, since a number would round it. */
export function answerOf(reply: Pick<Reply, "result" | "error"> & Partial<Reply>): Answer {
  const { error } = reply;
  const result = exactResult(reply, parseKeepingDigits);
  const text = result ? textsIn(result).join("\n") : excerpt(error?.message, Number.POSITIVE_INFINITY);
  const value = result?.structuredContent ?? at(result, "completion", "values") ?? valueOfText(text);
  return { refused: !result || result.isError === true, value, text, result, ...(error && { errorCode: error.code }) };
}

export function valueOfText(text: string): unknown {
  const parsed = parseKeepingDigits(text);
  return parsed === undefined ? text : parsed;
}

/** The object or list that a text spells, if it does. */
export function jsonIn(text: string): unknown {
  return /^\s*[[{]/.test(text) ? parseKeepingDigits(text) : undefined;
}

function textsIn(result: JsonObject): string[] {
  const blocks = [...objectsIn(result.content), ...objectsIn(result.contents)];
  const inMessages = objectsIn(result.messages).map(({ content }) => content);
  return [...blocks, ...inMessages].map((block) => at(block, "text")).filter((text) => typeof text === "string");
}
