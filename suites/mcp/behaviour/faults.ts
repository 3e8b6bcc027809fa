import type { Control } from "../../../contracts/core/check.js";
import { isObject, type JsonObject, objectsIn, parseJson } from "../../../contracts/core/json.js";
import { callIn, type ToolCall } from "../../../contracts/core/session.js";
import { textBlocks } from "../../../contracts/core/tool-reply.js";
import { isReadOnly } from "../../../engine/explore/tool-access.js";
import { rewriteToolResult, type Wire } from "../../kit/faults/on-the-wire.js";

/** Changes the JSON value of each success in place, in its text and its structured content alike. */
export function inValue(name: string, change: (value: unknown, call: ToolCall, wire: Wire) => boolean): Control {
  return rewriteToolResult(name, (result, call, wire) => {
    const value = result.structuredContent ?? parseJson(textBlocks(result)[0] ?? "");
    if (result.isError || !change(value, call, wire)) return false;
    result.content = [{ type: "text", text: JSON.stringify(value) }];
    return call.tool;
  });
}

/** Turns the successes of some calls into refusals with this text. */
export function refusing(
  name: string,
  text: string,
  matches: (call: ToolCall, wire: Wire) => boolean = () => true,
): Control {
  return rewriteToolResult(name, (result, call, wire) => {
    if (result.isError || !matches(call, wire)) return false;
    Object.assign(result, { isError: true, content: [{ type: "text", text }], structuredContent: undefined });
    return call.tool;
  });
}

export function callsOn({ sent }: Wire): ToolCall[] {
  return sent.filter(({ method }) => method === "tools/call").map(callIn);
}

/**
 * A fault: each read-only tool adds to its answer how many calls the other tools of some kind have had. The count is
 * there from the first answer on and only grows, as that of a real server would.
 */
export function countsCallsTo(name: string, isCounted: (tool: string, wire: Wire) => boolean): Control {
  return rewriteToolResult(name, (result, { tool }, wire) => {
    if (result.isError || !isReadOnly(tool, wire)) return false;
    const counted = callsOn(wire).filter((call) => call.tool !== tool && isCounted(call.tool, wire));
    const value: JsonObject = isObject(result.structuredContent)
      ? result.structuredContent
      : { content: objectsIn(result.content) };
    result.structuredContent = { ...value, visits: counted.length };
    return counted.at(-1)?.tool ?? false;
  });
}
