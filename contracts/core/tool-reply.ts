import { hasLongInteger, parseExactJson, withLongIntegersQuoted } from "./exact-json.js";
import { at, excerpt, isObject, objectsIn } from "./json.js";
import type { Reply, ToolReply } from "./session.js";

export function textBlocks(result: unknown): string[] {
  return objectsIn(at(result, "content")).flatMap((block) =>
    block.type === "text" && typeof block.text === "string" ? [block.text] : [],
  );
}

export function toToolReply(reply: Reply): ToolReply {
  const { result, error } = reply;
  return {
    ...reply,
    isError: result === undefined || result.isError === true,
    text: result ? textBlocks(result).join("\n") : excerpt(error?.message, Number.POSITIVE_INFINITY),
    structured: result?.structuredContent,
  };
}

/** A reply's result, read again with `parse` if its line has an integer that may have been rounded. */
export function exactResult({ result, exchange }: Partial<Reply>, parse: (line: string) => unknown): Reply["result"] {
  const { received = "" } = exchange ?? {};
  if (!result || !hasLongInteger(received)) return result;
  const sent = at(parse(received), "result");
  // The last line of a task has the result inside it.
  const exact = at(sent, "taskId") === undefined ? sent : at(sent, "result");
  return isObject(exact) ? { ...result, ...exact } : result;
}

/** Keeps integers above 2^53 exact: as bigints in the structured value, and in quotes in text that is JSON. */
export function withExactIntegers(reply: ToolReply): ToolReply {
  const result = exactResult(reply, parseExactJson);
  if (!result || result === reply.result) return reply;
  const text = textBlocks(result).map(withLongIntegersQuoted).join("\n");
  return { ...reply, result, text, structured: result.structuredContent };
}
