import { at, isObject, type JsonObject } from "../../../contracts/core/json.js";
import {
  HEADER_MISMATCH,
  type Heard,
  META,
  MISSING_CAPABILITY,
  TASKS,
  UNSUPPORTED_VERSION,
} from "../../../contracts/core/session.js";
import { isRequest } from "../../../contracts/core/traffic.js";
import { CONTENT_RULES } from "./content-rules.js";
import { INPUT_RULES, isInputRequired } from "./input-rules.js";
import type { Rule } from "./rule.js";

const CACHEABLE = /^(server\/discover|resources\/read|.*\/list)$/;
const DEFINED_CODES = [HEADER_MISMATCH, MISSING_CAPABILITY, UNSUPPORTED_VERSION];
/** Each change notice, with the key by which a subscription asks for it. */
const CHANGES: Record<string, string> = {
  "notifications/tools/list_changed": "toolsListChanged",
  "notifications/prompts/list_changed": "promptsListChanged",
  "notifications/resources/list_changed": "resourcesListChanged",
  "notifications/resources/updated": "resourceSubscriptions",
};

function subscription(id: unknown, { running = [] }: Heard): unknown {
  return running.find((request) => request.method === "subscriptions/listen" && request.id === id)?.params;
}

const EVERY_ERA: Rule[] = [
  {
    code: "result-or-error",
    message: "a reply needs either a result object or an error object",
    isBroken: ({ result, error }, { request }) =>
      Boolean(request) && !(result === undefined ? isObject(error) : isObject(result) && error === undefined),
  },
  {
    code: "malformed-error",
    message: "an error needs an integer code and a message",
    isBroken: ({ error }) => isObject(error) && !(Number.isInteger(error.code) && typeof error.message === "string"),
  },
  {
    code: "notification-with-id",
    message: "a notification must have no id, not even null",
    isBroken: ({ id, method }) => id !== undefined && String(method).startsWith("notifications/"),
  },
  {
    code: "no-content",
    message: "a tool result needs a content list",
    isBroken: ({ result }, { tool }) => tool !== undefined && isObject(result) && !result.content,
  },
  {
    code: "undeclared-logging",
    message: "the server logs without declaring the logging capability",
    warns: () => true,
    isBroken: ({ method }, { session }) =>
      method === "notifications/message" && !at(session.greeting, "capabilities", "logging"),
  },
];

const MODERN: Rule[] = [
  { code: "server-request", message: "a server sends no requests in this revision", isBroken: isRequest },
  {
    code: "no-result-type",
    message: 'a result needs a resultType of "complete" or "input_required"',
    isBroken: ({ result }) =>
      isObject(result) && !["complete", "input_required", "task"].includes(String(result.resultType)),
  },
  {
    code: "unrequested-task",
    message: `a task answers only a tools/call that declares the extension ${TASKS}`,
    isBroken: ({ result }, { request }) =>
      at(result, "resultType") === "task" &&
      !(request?.method === "tools/call" && at(request.params, "_meta", META.capabilities, "extensions", TASKS)),
  },
  {
    code: "no-cache-hints",
    message: 'this result needs a ttlMs that is a whole number of 0 or more, and a cacheScope of "public" or "private"',
    isBroken({ result }, { request }) {
      if (!isObject(result) || isInputRequired(result) || !CACHEABLE.test(request?.method ?? "")) return false;
      if (!Number.isInteger(result.ttlMs) || Number(result.ttlMs) < 0) return "ttlMs";
      return result.cacheScope !== "public" && result.cacheScope !== "private" && "cacheScope";
    },
  },
  {
    code: "reserved-error-code",
    message: "this revision retires or reserves that error code",
    isBroken({ error }) {
      const code = Number(at(error, "code"));
      return code === -32002 || (code <= -32020 && code >= -32099 && !DEFINED_CODES.includes(code));
    },
  },
  {
    code: "capabilities-not-named",
    message: `the error ${MISSING_CAPABILITY} needs data.requiredCapabilities`,
    isBroken: ({ error }) =>
      at(error, "code") === MISSING_CAPABILITY && !isObject(at(error, "data", "requiredCapabilities")),
  },
  {
    code: "error-without-400",
    message: "over HTTP this error needs the status 400",
    isBroken({ error }, { status = 400 }) {
      const code = Number(at(error, "code"));
      return status !== 400 && DEFINED_CODES.includes(code) && String(code);
    },
  },
  {
    code: "unrequested-log",
    message: "the server logs although no running request set a log level",
    isBroken: ({ method }, { running = [] }) =>
      method === "notifications/message" && !running.some(({ params }) => at(params, "_meta", META.logLevel)),
  },
  {
    code: "unrequested-change",
    message: `a change is announced only to a subscription that asked for it, with its id in ${META.subscriptionId}`,
    isBroken({ method, params }, heard) {
      const kind = at(CHANGES, String(method));
      const asked = subscription(at(params, "_meta", META.subscriptionId), heard);
      return typeof kind === "string" && !at(asked, "notifications", kind);
    },
  },
  {
    code: "server-cancels",
    message: "a server cancels nothing but a subscription in this revision",
    isBroken: ({ method, params }, heard) =>
      method === "notifications/cancelled" && !subscription(at(params, "requestId"), heard),
  },
  {
    code: "no-server-info",
    message: "a result should name its server in _meta",
    warns: () => true,
    isBroken: ({ result }) => isObject(result) && !at(result, "_meta", META.serverInfo),
  },
];

export interface BrokenRule {
  code: string;
  signature?: string;
  message: string;
  severity?: "warn";
}

export function brokenRules(message: JsonObject, heard: Heard): BrokenRule[] {
  const rules = [...EVERY_ERA, ...CONTENT_RULES, ...INPUT_RULES, ...(heard.session.era === "modern" ? MODERN : [])];
  return rules.flatMap((rule) => {
    const broken = rule.isBroken(message, heard);
    if (!broken) return [];
    const signature = broken === true ? undefined : broken;
    const severity = rule.warns?.(heard) ? "warn" : undefined;
    return [{ code: rule.code, signature, message: rule.message + (signature ? ` (${signature})` : ""), severity }];
  });
}
