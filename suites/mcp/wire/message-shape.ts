import { defineCheck, spec } from "../../../contracts/core/check.js";
import type { TrafficReader } from "../../../contracts/core/context.js";
import { isObject, type JsonObject } from "../../../contracts/core/json.js";
import { type Finding, judged, type Outcome } from "../../../contracts/core/outcome.js";
import type { Era, Heard } from "../../../contracts/core/session.js";
import { foundIn, isJsonRpc } from "../../../contracts/core/traffic.js";
import { NOT_UTF8, wasUtf8 } from "../../../contracts/core/transport.js";
import { onTheWire, rewriteResult, rewriteToolResult } from "../../kit/faults/on-the-wire.js";
import { type SchemaJudge, schemaJudge } from "../../kit/message-schemas.js";
import { inputRequestsIn, isInputRequired } from "./input-rules.js";
import { brokenRules } from "./message-rules.js";
import { scopeWatcher } from "./watchers.js";
import { judgeWholeTraffic } from "./whole-traffic.js";

/** The resources and prompts checks judge these results, and can say which entry is at fault. */
const JUDGED_ELSEWHERE = ["resources/read", "prompts/get", "completion/complete"];

/** The parts of a message that have a schema, each with the method that names it. */
function schemaParts(message: JsonObject, heard: Heard): [method: string, value: unknown][] {
  const { request, tool } = heard;
  const { result } = message;
  if (!request) return [[String(message.method), message]];
  if (isInputRequired(result)) return inputRequestsIn(message, heard).map((one) => [String(one.method), one]);
  if (!isObject(result) || JUDGED_ELSEWHERE.includes(request.method)) return [];
  if (tool !== undefined) return [["tools/call", result]];
  const isTask = request.method === "tools/call" && request.tool !== undefined;
  return [[isTask ? "tools/call as a task" : request.method, result]];
}

function misfits(message: JsonObject, heard: Heard, bySchema: SchemaJudge | undefined): Finding[] {
  const { request, session, line } = heard;
  const method = request?.method ?? (typeof message.method === "string" ? message.method : "a stray message");
  const subject = `${session.era} ${method}`;
  // A rule is the SDK's or the framework's doing, but a result's content is one tool's.
  const ofTool = request?.tool === undefined ? subject : `${subject} ${request.tool}`;
  const notUtf8 = { code: "not-utf8", subject: ofTool, message: "it holds bytes that are not UTF-8" };
  return [
    ...schemaParts(message, heard).flatMap(([name, value]) => bySchema?.(name, value, ofTool) ?? []),
    ...brokenRules(message, heard).map((rule) => ({ ...rule, subject })),
    ...(wasUtf8(line) ? [] : [notUtf8]),
  ];
}

const shapes: TrafficReader<Outcome> = async ({ server }) => {
  const judges: Partial<Record<Era, SchemaJudge>> = {};
  for (const era of server.eras) judges[era] = await schemaJudge(era);
  const changedScope = scopeWatcher();
  return (arrival) => {
    const { message, session } = arrival;
    if (!isJsonRpc(message)) return undefined;
    const findings = [...misfits(message, arrival, judges[session.era]), ...changedScope(message, arrival)];
    return judged(1, ...findings.map((finding) => foundIn(arrival, finding)));
  };
};

export const messageShape = defineCheck({
  id: "wire.message-shape",
  claim: "Every message is UTF-8, and fits the revision that its session speaks.",
  source: spec("2025-11-25", "schema"),
  needs: [],
  counts: "messages",
  phase: "traffic",
  preload: () => schemaJudge("legacy"),
  reads: [shapes],
  run: (context) => judgeWholeTraffic(context, shapes),
  controls: [
    rewriteToolResult("bare-string-content", (result, { tool }) => {
      result.content = ["done"];
      return tool;
    }),
    rewriteResult(
      "list-without-ttl",
      "tools/list",
      (result) => "resultType" in result && delete result.ttlMs && "ttlMs",
    ),
    onTheWire("latin-1-in-a-list", ({ emit, fired }) => ({
      reply(reply, { method }) {
        if (method !== "tools/list" || !isObject(reply.result)) return undefined;
        fired("not-utf8");
        emit(JSON.stringify(reply).replace('"result":{', `"result":{"note":"caf${NOT_UTF8}",`));
        return "drop";
      },
    })),
  ],
});
