import { defineCheck, spec } from "../../../contracts/core/check.js";
import type { Context } from "../../../contracts/core/context.js";
import { at, excerpt, isObject, objectsIn } from "../../../contracts/core/json.js";
import { combined, type Finding, judged, judgeEach, type Outcome, Skip } from "../../../contracts/core/outcome.js";
import {
  META,
  METHOD_NOT_FOUND,
  type Reply,
  type Session,
  TASKS,
  type ToolCall,
} from "../../../contracts/core/session.js";
import { listedTool, listedTools } from "../../../engine/explore/tool-access.js";
import { inTurn, isTimeout } from "../../kit/calls/caller.js";
import { inEachEra } from "../../kit/each-era.js";
import { declares } from "../../kit/each-listed.js";
import { rewriteResult } from "../../kit/faults/on-the-wire.js";
import { afterValidCalls, callsTo } from "./safe-calls.js";

const RELATED_TASK = "io.modelcontextprotocol/related-task";
const NO_TASK = "crosscheck-no-such-task";
const MOST_TASKS = 3;
const ENDED = ["completed", "failed", "cancelled"];

const supportOf = (tool: unknown): unknown => at(tool, "execution", "taskSupport");

async function unknownTask(session: Session): Promise<Outcome> {
  const meta = session.era === "modern" ? { [META.capabilities]: { extensions: { [TASKS]: {} } } } : undefined;
  const { result, error, exchange } = await session.request("tasks/get", { taskId: NO_TASK }, { meta, invalid: true });
  const subject = "tasks/get";
  if (result)
    return judged(1, { code: "unknown-accepted", subject, message: "a task that does not exist is found", exchange });
  const message = "the server declares tasks, but has no method to serve them";
  return judged(1, error?.code === METHOD_NOT_FOUND && { code: "not-implemented", subject, message, exchange });
}

async function judgeTask(context: Context, session: Session, { tool, args }: ToolCall): Promise<Outcome> {
  const findings: Finding[] = [];
  const expect = (holds: unknown, { exchange }: Reply, code: string, message: string, severity?: "warn"): void => {
    if (!holds) findings.push({ code, subject: tool, message, severity, exchange });
  };
  const call = { name: tool, arguments: args };
  const created = await session.request("tools/call", { ...call, task: {} }, { raw: true, mayWait: true });
  if (created.error ?? created.result?.isError)
    throw new Skip(`the call is refused: ${excerpt(created.error ?? created.result)}`);
  const taskId = at(created.result, "task", "taskId");
  expect(typeof taskId === "string", created, "no-task", "a call that asks to be a task must get one, with a taskId");
  if (typeof taskId !== "string") return judged(1, findings);

  const running = await session.request("tasks/get", { taskId });
  expect(running.result?.taskId === taskId, running, "task-not-found", "tasks/get does not give the new task");
  if (declares(context, "tasks", "list")) {
    const listed = await session.request("tasks/list");
    const isListed = objectsIn(listed.result?.tasks).some((task) => task.taskId === taskId);
    expect(
      isListed || listed.result?.nextCursor,
      listed,
      "task-not-listed",
      "tasks/list leaves out a task that tasks/get finds",
    );
  }
  const outcome = await session.request("tasks/result", { taskId }, { mayWait: true }).catch((error: unknown) => {
    throw isTimeout(error) ? new Skip("its task does not end within the timeout") : error;
  });
  const isRelated = !outcome.result || at(outcome.result, "_meta", RELATED_TASK, "taskId") === taskId;
  expect(isRelated, outcome, "result-not-related", `the result of a task needs its taskId in ${RELATED_TASK}`);
  const ended = await session.request("tasks/get", { taskId });
  // A task may be forgotten once it has ended.
  if (!ended.result) return judged(1, findings);
  const { status } = ended.result;
  expect(
    ENDED.includes(String(status)),
    ended,
    "result-before-end",
    `tasks/result has answered, and the task is still ${status}`,
  );
  const hasFailed = !outcome.result || outcome.result.isError === true;
  expect(
    status !== (hasFailed ? "completed" : "failed"),
    ended,
    "wrong-status",
    `the call ${hasFailed ? "failed" : "succeeded"}, and its task is ${status}`,
    "warn",
  );
  if (declares(context, "tasks", "cancel") && ENDED.includes(String(status))) {
    const cancelled = await session.request("tasks/cancel", { taskId });
    expect(cancelled.error, cancelled, "ended-task-cancelled", "cancelling a task that has ended must be refused");
  }
  if (supportOf(listedTool(tool, context)) === "required") {
    const plain = await session.request("tools/call", call, { raw: true, mayWait: true });
    expect(
      plain.error ?? plain.result?.isError,
      plain,
      "plain-call-accepted",
      "it runs only as a task, yet takes a plain call",
      "warn",
    );
  }
  return judged(1, findings);
}

async function legacyTasks(context: Context): Promise<Outcome> {
  if (!declares(context, "tasks", "requests", "tools", "call")) return judged(0);
  const tools = listedTools(context).filter((tool) => ["optional", "required"].includes(String(supportOf(tool))));
  const calls = await callsTo(tools, context, MOST_TASKS);
  for (const call of calls) await afterValidCalls(context, call);
  const session = await context.session({ era: "legacy" });
  const unknown = await unknownTask(session);
  const ran = await judgeEach(
    calls,
    ({ tool }) => tool,
    (call) => inTurn(context, call.tool, () => judgeTask(context, session, call)),
  );
  const notes =
    calls.length === 0 ? ["No tool that runs as a task may be called; --allow-tool or samples would unlock one."] : [];
  return combined([unknown, { ...ran, notes }]);
}

/** Here the server decides which calls become tasks, so every check follows them, and `wire.full-client` invites them. */
async function modernTasks(context: Context): Promise<Outcome> {
  const session = await context.session({ era: "modern" });
  return at(session.greeting, "capabilities", "extensions", TASKS) ? unknownTask(session) : judged(0);
}

export const tasks = defineCheck({
  id: "wire.tasks",
  claim: "A call that is made as a task can be followed to its result, and an unknown task is refused.",
  source: spec("2025-11-25", "basic/utilities/tasks"),
  needs: [],
  counts: "tasks",
  shares: [
    {
      rank: "protocol",
      calls: ({ listed }) =>
        ["optional", "required"].includes(String(at(listed, "execution", "taskSupport"))) ? 2 : 0,
    },
  ],
  async run(context) {
    const outcome = await inEachEra(context, (era) => (era === "legacy" ? legacyTasks : modernTasks)(context));
    if (outcome.compared + outcome.findings.length + Number(outcome.skipped?.length) > 0) return outcome;
    throw new Skip("the server declares no tasks");
  },
  controls: [
    rewriteResult("task-never-ends", "tasks/get", (result) => {
      result.status = "working";
      return "result-before-end";
    }),
    rewriteResult(
      "result-without-its-task",
      "tasks/result",
      ({ _meta }) => isObject(_meta) && delete _meta[RELATED_TASK],
    ),
  ],
});
