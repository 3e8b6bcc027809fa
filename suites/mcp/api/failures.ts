import type { ApiRequest } from "../../../contracts/core/api.js";
import type { Context } from "../../../contracts/core/context.js";
import { excerpt, leavesOf } from "../../../contracts/core/json.js";
import { listedTool } from "../../../engine/explore/tool-access.js";
import { checksHealth } from "../../../engine/guess/api.js";
import { isLikely } from "../../../engine/guess/guess.js";
import { isEmpty, isRealAnswer } from "../../../engine/guess/reply.js";
import { guessIntent } from "../../../engine/guess/tool.js";
import { secretsIn } from "../behaviour/secrets.js";
import { isToNamedHost } from "./escapes.js";
import { type ApiTrial, DROPPED, FAILURE_TEXT, hasRetried, NOT_JSON } from "./trials.js";

/** A shorter value could be in an answer by chance. */
const SHORTEST_VALUE = 4;

export interface Mishandling {
  code: "failure-as-success" | "failure-hidden" | "failure-crashes" | "failure-hangs";
  /** What the server did. */
  did: string;
}

/** What is wrong with how a call took a failure of its API, given how the same call goes when the API works. */
export function mishandling(
  failure: string,
  trial: ApiTrial,
  ordinary: ApiTrial,
  context: Context,
): Mishandling | undefined {
  const { answer, call, fault, requests } = trial;
  if (requests.length === 0) return undefined;
  if (fault && fault.code !== "timeout") return { code: "failure-crashes", did: fault.message };
  // It may be right to wait long before the next try.
  if (fault)
    return hasRetried(trial) || failure === "a 429" ? undefined : { code: "failure-hangs", did: fault.message };
  if (!answer || answer.refused || checksHealth(call.tool)) return undefined;
  // A tool that fetches a page may answer with whatever the page said.
  if (failure !== DROPPED && requests.some((one) => isToNamedHost(one, call))) return undefined;

  const did = `it answered "${excerpt(answer.text.replace(/\s+/g, " "), 100)}"`;
  const [success, hidden] = (["failure-as-success", "failure-hidden"] as const).map((code) => ({ code, did }));
  if (!isRealAnswer(answer, call)) return success;
  if (!ordinary.answer || !isRealAnswer(ordinary.answer, call)) return undefined;
  const showsFailure = JSON.stringify(answer.result).includes(FAILURE_TEXT);
  const isAsUsual = answer.text === ordinary.answer.text;
  if (failure === NOT_JSON) {
    // An API may answer in text, so a tool that passes the body on is at fault only if it asked for JSON.
    if (showsFailure) return requests.every(({ headers }) => headers.accept?.includes("json")) ? hidden : undefined;
    return showsResponse(ordinary) && !isAsUsual ? (isEmpty(answer) ? success : hidden) : undefined;
  }
  // A request with no key may be telemetry, and a read may have something to fall back on. A write has no excuse.
  const holders = secretsIn(context.settings);
  const isSigned = ({ url, headers }: ApiRequest): boolean => holders(JSON.stringify([url, headers])).length > 0;
  const intent = guessIntent(listedTool(call.tool, context) ?? { name: call.tool });
  const isWrite =
    requests.some((one) => one.method !== "GET" && isSigned(one)) && isLikely(intent, "create", "change", "remove");
  if (isWrite) return success;
  if (!showsResponse(ordinary) || isAsUsual) return showsFailure ? hidden : undefined;
  return showsFailure || isEmpty(answer) ? success : hidden;
}

/** Whether the answer holds a value that the API gave. */
function showsResponse({ answer, exchanges, call }: ApiTrial): boolean {
  const [shown, asked] = [JSON.stringify(answer?.result), JSON.stringify(call.args)];
  const isShown = leavesOf(exchanges.map(({ response }) => response?.body))
    .map(String)
    .some((text) => text.length >= SHORTEST_VALUE && /\d/.test(text) && shown.includes(text) && !asked.includes(text));
  return isShown || exchanges.some(({ isProvided, response }) => isProvided && !response);
}
