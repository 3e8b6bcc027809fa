import type { Binding } from "./binding.js";
import type { Context, TrafficReader } from "./context.js";
import { at, excerpt, isObject, type JsonObject, parseJson } from "./json.js";
import { combined, type Finding, type Outcome } from "./outcome.js";
import type { Exchange, Heard, SentRequest } from "./session.js";

/** More than a report shows of one line. */
const KEPT_LENGTH = 4000;

/** Undefined for a line that is no JSON object. */
export function messageOf({ line }: Heard): JsonObject | undefined {
  const message = parseJson(line);
  return isObject(message) ? message : undefined;
}

export function isJsonRpc(message: JsonObject | undefined): message is JsonObject {
  return message?.jsonrpc === "2.0";
}

/** Whether a message wants a reply. A notification that has an id by mistake does not. */
export function isRequest({ id, method }: JsonObject): boolean {
  return id !== undefined && method !== undefined && !String(method).startsWith("notifications/");
}

/** As in `tools/call search`. */
export function subjectOf({ method, params }: Pick<SentRequest, "method" | "params">): string {
  return [method, at(params, "name")].filter((word) => typeof word === "string").join(" ");
}

export function exchangeOf({ request, line }: Heard): Exchange {
  return { sent: request && excerpt(request.line, KEPT_LENGTH), received: excerpt(line, KEPT_LENGTH) };
}

/** A finding about a recorded line, with the trace and the check that brought it about. */
export function foundIn(heard: Heard, finding: Finding): Finding {
  return { ...finding, exchange: exchangeOf(heard), shownBy: heard.shownBy() };
}

/** All that a reader has found so far, as one outcome. */
export function judgedTraffic<Bound extends Binding>(
  context: Context<Bound>,
  reader: TrafficReader<Outcome, Bound>,
): Outcome {
  // Which check a line belongs to is settled only once all that share an observation have asked for it.
  const outcomes = context.read(reader).map(({ value, shownBy }) => ({
    ...value,
    findings: value.findings.map((finding) => ({ ...finding, shownBy })),
  }));
  return combined(outcomes);
}
