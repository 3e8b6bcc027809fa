import { expect, test } from "vitest";
import { row } from "../../fixtures/test-support/gate.js";
import { gateInMemory, json, text, tool } from "../../fixtures/test-support/servers.js";

const MODERN = "2026-07-28";
const writer = tool({}, () => text("done"), { annotations: {} });
const destroy = { ...writer, annotations: { readOnlyHint: true, destructiveHint: true } };

/** Runs `use` as a custom check, and gives what it returned, with the check's row. */
async function asCheck(server, use, more = {}) {
  let value: unknown;
  const run = async (context) => {
    value = await use(context);
    return { compared: 1, findings: [] };
  };
  const checks = [{ id: "my.check", claim: "It holds.", source: "me", needs: [], counts: "things", run }];
  const report = await gateInMemory(server, ["my.check"], { checks, ...more });
  return { value, result: row(report, "my.check") };
}

test.each([
  ["read", {}, true],
  ["write", {}, false],
  ["write", { byBinding: true }, true],
  ["destroy", {}, false],
  ["unlisted", {}, true],
])("after a call to %s with %j, the session is lent again: %s", async (name, options, isLent) => {
  const { value } = await asCheck({ tools: { read: tool(), write: writer, destroy } }, async ({ session }) => {
    const first = await session();
    await first.call(name, {}, options);
    first.release();
    return [!first.written, (await session()) === first];
  });
  expect(value).toEqual([isLent, isLent]);
});

test("a session that is not recorded stays out of the traffic", async () => {
  const options = { recorded: false };
  const { value } = await asCheck({}, async ({ session, traffic }) => {
    const provoked = await session(options);
    await provoked.call("hello", {});
    provoked.release();
    const calls = [provoked.heard, traffic().heard].map((heard) => heard.filter(({ tool }) => tool).length);
    return [...calls, (await session()) === provoked, (await session(options)) === provoked];
  });
  expect(value).toEqual([1, 0, false, true]);
});

const ASKED = ["roots/list", "sampling/createMessage", "elicitation/create"];
const asksInTurn = tool({}, async (_, { ask }) => {
  const answers = {};
  for (const method of ASKED) answers[method] = (await ask(method, {})).result;
  return json(answers);
});
const asksByRetry = tool({}, (_, { params: { inputResponses, requestState } }) =>
  requestState === "kept"
    ? json(inputResponses)
    : {
        resultType: "input_required",
        requestState: "kept",
        inputRequests: Object.fromEntries(ASKED.map((method) => [method, { method, params: {} }])),
      },
);

test.each([
  ["2025-11-25", asksInTurn],
  [MODERN, asksByRetry],
])("in %s a client with capabilities answers, and each call has its own elicited answer", async (revision, asks) => {
  const elicit = { action: "accept", content: { sure: true } };
  const { value } = await asCheck({ revision, tools: { asks } }, async (context) => {
    const session = await context.session({ client: { roots: ["/a b"], sampling: true, elicitation: true } });
    return [await session.call("asks", {}, { elicit }), await session.call("asks", {})];
  });
  expect(value[0].structured).toMatchObject({
    "roots/list": { roots: [{ uri: "file:///a%20b", name: "a b" }] },
    "sampling/createMessage": { role: "assistant" },
    "elicitation/create": elicit,
  });
  expect(value[0].asked.map(({ method }) => method)).toEqual(ASKED);
  expect(value[1].structured["elicitation/create"]).toEqual({ action: "decline" });
});

test("a request for input that never ends is given up", async () => {
  const asks = tool({}, () => ({ resultType: "input_required", inputRequests: { a: { method: "roots/list" } } }));
  const { result } = await asCheck({ revision: MODERN, tools: { asks } }, async ({ session }) =>
    (await session({ client: { roots: [] } })).call("asks", {}),
  );
  expect([result.status, result.reason]).toEqual(["skip", "the server still asks for input after 10 retries"]);
});

test("a task-only tool is called as a task, and its result is the tool's", async () => {
  const slow = tool({}, (_, { params }) => params.task && { task: { taskId: "t1" } }, {
    execution: { taskSupport: "required" },
  });
  const server = {
    capabilities: { tasks: { requests: { tools: { call: {} } } } },
    tools: { slow },
    methods: { "tasks/result": ({ taskId }) => text(`result of ${taskId}`) },
  };
  const { value } = await asCheck(server, async (context) => {
    const session = await context.session();
    const reply = await session.call("slow", {});
    return [reply.text, session.heard.filter(({ tool }) => tool).map(({ request }) => request.method)];
  });
  expect(value).toEqual(["result of t1", ["tasks/result"]]);
});

test.each([
  ["crash", (_, { exit }) => exit(1)],
  ["timeout", () => undefined],
])("a call that ends in a %s has that code", async (code, call) => {
  const use = async ({ session }) =>
    (await session()).call("hello", {}, { timeoutMs: code === "timeout" ? 1 : 60_000 });
  const { result } = await asCheck({ tools: { hello: tool({}, call) } }, use);
  expect(result.findings).toMatchObject([{ code, subject: "tools/call hello" }]);
});

test.each([
  '{"level":"info","id":ID}',
  '{"level":"error","id":ID,"error":{"message":"slow"}}',
  '{"id":ID,"result":"cached"}',
])("the log line %s is not taken for the reply", async (line) => {
  const hello = tool({}, (_, { print, id }) => print(line.replace("ID", id)) ?? text("real"));
  const { value } = await asCheck({ tools: { hello } }, async ({ session }) => (await session()).call("hello", {}));
  expect(value.text).toBe("real");
});

const TASKS = "io.modelcontextprotocol/tasks";
const needs = (requiredCapabilities) =>
  Promise.reject(Object.assign(new Error("more is needed"), { code: -32021, data: { requiredCapabilities } }));
const asksForRoots = { status: "input_required", inputRequests: { a: { method: "roots/list" } } };

test.each([
  [[{ status: "working" }, { status: "completed", result: text("done") }], "done", "get get"],
  [[{ status: "failed", error: { code: 1, message: "no luck" } }], "no luck", "get"],
  [[asksForRoots, asksForRoots, { status: "completed", result: text("done") }], "done", "get update get get"],
  [[{ status: "completed" }], "task-without-outcome", "get"],
  [[], "task-not-found", "get"],
])("a modern call that needs a task follows it through %j", async (states, outcome, requests) => {
  const sent = [];
  const declares = ({ _meta }) => _meta["io.modelcontextprotocol/clientCapabilities"].extensions?.[TASKS];
  const ifDeclared = (answer) => (params) => (declares(params) ? answer() : needs({ extensions: { [TASKS]: {} } }));
  const next = () => states[sent.filter((one) => one === "get").length - 1] ?? Promise.reject(new Error("gone"));
  const methods = {
    "tools/call": ifDeclared(() => ({ resultType: "task", taskId: "t" })),
    "tasks/get": ifDeclared(() => sent.push("get") && next()),
    "tasks/update": ifDeclared(() => sent.push("update") && {}),
  };
  const { value, result } = await asCheck({ revision: MODERN, methods }, async ({ session }) =>
    (await session({ client: { roots: [] } })).call("hello", {}),
  );
  expect([value?.text ?? result.findings[0].code, sent.join(" ")]).toEqual([outcome, requests]);
});

test("a modern task that does not end is cancelled, and is a timeout", async () => {
  const cancelled = [];
  const methods = {
    "tools/call": () => ({ resultType: "task", taskId: "t" }),
    "tasks/get": () => ({ status: "working", pollIntervalMs: 1e9 }),
    "tasks/cancel": ({ taskId }) => cancelled.push(taskId) && {},
  };
  const use = async ({ session }) => (await session()).call("hello", {}, { timeoutMs: 1000 });
  const { result } = await asCheck({ revision: MODERN, methods }, use);
  expect([result.findings[0].code, cancelled]).toEqual(["timeout", ["t"]]);
});

test("a call that needs a capability which we did not declare is skipped, and is no refusal", async () => {
  const server = { revision: MODERN, tools: { hello: tool({}, () => needs({ elicitation: {} })) } };
  const report = await gateInMemory(server, ["output.samples-succeed"], { samples: { hello: [{}] } });
  expect(report.checks).toMatchObject([{ status: "skip", reason: expect.stringContaining("elicitation") }]);
});
