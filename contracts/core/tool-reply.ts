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

/** Keeps integers above 2^53 exact: as bigints in the structured value, and in quotes in text that is JSON. */
export function withExactIntegers(reply: ToolReply): ToolReply {
  const { received = "" } = reply.exchange;
  if (!reply.result || !hasLongInteger(received)) return reply;
  const exact = at(parseExactJson(received), "result");
  const result = isObject(exact) ? exact : reply.result;
  const text = textBlocks(result).map(withLongIntegersQuoted).join("\n");
  return { ...reply, result, text, structured: result.structuredContent };
}
