import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import type { JsonObject } from "../../contracts/core/json.js";
import {
  type ClientFeatures,
  type Era,
  type InputRequest,
  type RequestOptions,
  TASKS,
} from "../../contracts/core/session.js";

const SAMPLED = { role: "assistant", content: { type: "text", text: "test" }, model: "none", stopReason: "endTurn" };

export function capabilitiesOf({ roots, sampling, elicitation, tasks }: ClientFeatures, era: Era): JsonObject {
  return {
    ...(roots && { roots: era === "legacy" ? { listChanged: true } : {} }),
    ...(sampling && { sampling: {} }),
    ...(elicitation && { elicitation: { form: {} } }),
    ...(tasks && { extensions: { [TASKS]: {} } }),
  };
}

/** Undefined for what a client with these features does not offer. */
export function answerTo(
  { method, params }: InputRequest,
  { roots, sampling, elicitation }: ClientFeatures,
  elicit: RequestOptions["elicit"] = { action: "decline" },
): JsonObject | undefined {
  if (method === "ping") return {};
  if (method === "roots/list" && roots) {
    return { roots: roots.map((path) => ({ uri: pathToFileURL(path).href, name: basename(path) })) };
  }
  if (method === "sampling/createMessage" && sampling) return SAMPLED;
  if (method === "elicitation/create" && elicitation) {
    return { ...(typeof elicit === "function" ? elicit(params) : elicit) };
  }
  return undefined;
}
