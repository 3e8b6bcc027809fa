import { isObject, parseJson } from "../../contracts/core/json.js";
import type { ToolReply } from "../../contracts/core/session.js";

/** No error is longer, and no pattern should have to read megabytes. */
const LONGEST_ERROR = 4000;
const STARTS_AS_ERROR =
  /^\W{0,4}(\w*(Error|Exception)(:| executing | calling )|ERROR:|error:|An error occurred|Failed to |Traceback \()/;

/** What a runtime says when a handler trips over a value that nothing has checked. */
export const TRIPPED =
  /is not (a function|defined|iterable|subscriptable)|cannot (read propert|destructure|convert undefined)|has no attribute|nil pointer/i;

/** A call got as far as the network, which the sandbox does not have. */
export const NO_NETWORK =
  /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|fetch failed|network (error|is unreachable)|connection (error|refused)|(failed|unable) to connect|name resolution|dial tcp|getaddrinfo/i;

/** Whether a success's value is nothing but an error. A report on a failed job or request has more fields than that. */
export function isPlainlyAnError(value: unknown): boolean {
  if (typeof value === "string") return STARTS_AS_ERROR.test(value);
  if (!isObject(value)) return false;
  const keys = Object.keys(value);
  if (keys.length === 1 && ["result", "content", "text"].includes(keys[0] ?? "")) {
    const inner = Object.values(value)[0];
    return isPlainlyAnError(typeof inner === "string" ? (parseJson(inner) ?? inner) : inner);
  }
  const isOfAnError = (key: string): boolean =>
    /^(error|message|msg|code|status|ok|success|object|type|detail|reason|hint|request_?id|documentation_url|suggestion|stack)/i.test(
      key,
    );
  const { error, message, status, statusCode = status, object, type } = value;
  const hasError =
    typeof error === "string" ? error !== "" : error === true || (isObject(error) && Object.keys(error).length > 0);
  const hasBadStatus = Number(statusCode) >= 400 && Number(statusCode) < 600 && typeof message === "string";
  return keys.every(isOfAnError) && (hasError || hasBadStatus || [status, object, type].includes("error"));
}

/** Many servers say no in a success, so the laws take that for a refusal too. */
export function saysNo({ isError, structured, text }: Pick<ToolReply, "isError" | "structured" | "text">): boolean {
  return isError || (text.length <= LONGEST_ERROR && isPlainlyAnError(structured ?? parseJson(text) ?? text));
}
