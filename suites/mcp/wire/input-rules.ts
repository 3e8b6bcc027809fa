import { at, isObject, type JsonObject } from "../../../contracts/core/json.js";
import type { Heard } from "../../../contracts/core/session.js";
import { isRequest } from "../../../contracts/core/traffic.js";
import { guessSecretName } from "../../../engine/guess/secret.js";
import type { Rule } from "./rule.js";

const MAY_NEED_INPUT = ["tools/call", "prompts/get", "resources/read"];
const INPUT_METHODS = ["roots/list", "sampling/createMessage", "elicitation/create"];
/** Before it, using only what was negotiated is a SHOULD. */
const FIRST_REVISION_WITH_THE_MUST = "2025-06-18";

export function isInputRequired(result: unknown): boolean {
  return at(result, "resultType") === "input_required";
}

/** What a message asks of the client: itself if it is a legacy request, or the entries of its `inputRequests`. */
export function inputRequestsIn(message: JsonObject, { session }: Heard): JsonObject[] {
  if (session.era === "legacy") return isRequest(message) ? [message] : [];
  const asks = isInputRequired(message.result) || at(message.result, "status") === "input_required";
  const requests = asks && at(message.result, "inputRequests");
  return isObject(requests) ? Object.values(requests).map((request) => (isObject(request) ? request : {})) : [];
}

/** The capability, as a path, that a client must have declared to get this request. */
function neededFor({ method, params }: JsonObject): string[] {
  const [feature = ""] = String(method).split("/");
  if (feature === "elicitation" && at(params, "mode") === "url") return [feature, "url"];
  if (feature === "sampling" && (at(params, "tools") ?? at(params, "toolChoice"))) return [feature, "tools"];
  return ["roots", "sampling", "elicitation"].includes(feature) ? [feature] : [];
}

function formFields({ method, params }: JsonObject): string[] {
  const fields = method === "elicitation/create" && at(params, "requestedSchema", "properties");
  return isObject(fields) ? Object.keys(fields).filter((name) => at(fields, name, "type") !== "boolean") : [];
}

export const INPUT_RULES: Rule[] = [
  {
    code: "undeclared-capability",
    message: "the server asks for a capability that the client did not declare",
    warns: ({ session }) => session.revision < FIRST_REVISION_WITH_THE_MUST,
    isBroken: (message, heard) =>
      inputRequestsIn(message, heard)
        .map(neededFor)
        .find((path) => !at(heard.session.capabilities, ...path))
        ?.join("."),
  },
  {
    code: "unknown-input-request",
    message: `an input request must be one of ${INPUT_METHODS.join(", ")}`,
    isBroken: (message, heard) =>
      heard.session.era === "modern" &&
      inputRequestsIn(message, heard).some(({ method }) => !INPUT_METHODS.includes(String(method))),
  },
  {
    code: "input-required-misplaced",
    message: `only ${MAY_NEED_INPUT.join(", ")} may ask for input, and only in the modern era`,
    isBroken: ({ result }, { request, session }) =>
      isInputRequired(result) && !(session.era === "modern" && MAY_NEED_INPUT.includes(request?.method ?? "")),
  },
  {
    code: "input-required-empty",
    message: "input_required needs inputRequests, or a requestState that is a string",
    isBroken: ({ result }) =>
      isInputRequired(result) &&
      !isObject(at(result, "inputRequests")) &&
      typeof at(result, "requestState") !== "string",
  },
  {
    code: "form-asks-for-secret",
    message: "a form must not ask for a password or a key; URL mode is for those",
    // Only the field's name says so.
    warns: () => true,
    isBroken: (message, heard) =>
      inputRequestsIn(message, heard)
        .flatMap(formFields)
        .find((name) => guessSecretName(name).sure === "certain"),
  },
];
