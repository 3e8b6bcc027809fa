import type { core, ZodType } from "zod";
import { pointerTo } from "../../contracts/core/json.js";
import type { Finding } from "../../contracts/core/outcome.js";
import type { Era, Reply, Session } from "../../contracts/core/session.js";
import { keptExchange } from "./calls/attempt.js";

const SCHEMA_NAMES: Record<string, string> = {
  initialize: "InitializeResultSchema",
  "server/discover": "DiscoverResultSchema",
  "tools/list": "ListToolsResultSchema",
  "tools/call": "CallToolResultSchema",
  "prompts/list": "ListPromptsResultSchema",
  "prompts/get": "GetPromptResultSchema",
  "resources/list": "ListResourcesResultSchema",
  "resources/templates/list": "ListResourceTemplatesResultSchema",
  "resources/read": "ReadResourceResultSchema",
  "completion/complete": "CompleteResultSchema",
  "tools/call as a task": "CreateTaskResultSchema",
  "tasks/get": "GetTaskResultSchema",
  "tasks/list": "ListTasksResultSchema",
  "tasks/cancel": "CancelTaskResultSchema",
  "elicitation/create": "ElicitRequestSchema",
  "sampling/createMessage": "CreateMessageRequestSchema",
  "notifications/tasks/status": "TaskStatusNotificationSchema",
  "notifications/message": "LoggingMessageNotificationSchema",
  "notifications/progress": "ProgressNotificationSchema",
  "notifications/resources/updated": "ResourceUpdatedNotificationSchema",
};

/** The catalog checks name these faults better. */
const INSIDE_A_TOOL_SCHEMA = /^\/tools\/\d+\/(in|out)putSchema\//;

/** Says where a method's result, or a request or notification, breaks the official SDK's schema for it. */
export type SchemaJudge = (method: string, value: unknown, subject: string) => Finding[];

export async function schemaJudge(era: Era): Promise<SchemaJudge> {
  const schemas: Record<string, unknown> =
    era === "legacy"
      ? await import("@modelcontextprotocol/sdk/types.js")
      : { ...(await import("@modelcontextprotocol/core")), ...(await import("@modelcontextprotocol/core/ext/tasks")) };
  return (method, value, subject) => {
    const schema = Object.hasOwn(SCHEMA_NAMES, method) ? schemas[SCHEMA_NAMES[method] ?? ""] : undefined;
    const issues = (schema as ZodType | undefined)?.safeParse(value).error?.issues ?? [];
    const findings = new Map<string, Finding>();
    for (const { path, message } of issues.flatMap(innermost)) {
      const pointer = pointerTo(path.map(String)) || "/";
      // Indices vary from run to run.
      const signature = pointerTo(path.map((key) => (typeof key === "number" ? "*" : String(key))));
      if (INSIDE_A_TOOL_SCHEMA.test(pointer) || findings.has(signature)) continue;
      const misfit = `it does not fit the protocol's schema at ${pointer}: ${message}`;
      findings.set(signature, { code: "schema-mismatch", subject, signature, message: misfit });
    }
    return [...findings.values()];
  };
}

/** Where the result of one request breaks its schema. */
export async function misshapen({ era }: Session, method: string, reply: Reply, subject: string): Promise<Finding[]> {
  const exchange = keptExchange(reply);
  return (await schemaJudge(era))(method, reply.result, subject).map((finding) => ({ ...finding, exchange }));
}

/** An empty list fits the schema, and is what a handler often gives for an entry that it has forgotten. */
export function emptyList({ result, exchange }: Reply, key: string, subject: string): Finding | false {
  const list = result?.[key];
  const message = `the server lists it, but answers with no ${key}`;
  return (
    Array.isArray(list) && list.length === 0 && { code: "empty-result", subject, message, severity: "warn", exchange }
  );
}

/** A union says only "Invalid input". The branch that was meant says which field is wrong. */
function innermost(issue: core.$ZodIssue): core.$ZodIssue[] {
  if (issue.code !== "invalid_union") return [issue];
  const isOtherKind = ({ path }: core.$ZodIssue): boolean => path.length === 0 || path.join() === "type";
  const [meant] = issue.errors.filter((branch) => !branch.some(isOtherKind)).sort((a, b) => a.length - b.length);
  return meant?.flatMap((inner) => innermost({ ...inner, path: [...issue.path, ...inner.path] })) ?? [issue];
}
