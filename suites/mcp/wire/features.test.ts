import { expect, test } from "vitest";
import { idsWith, row } from "../../../fixtures/test-support/gate.js";
import { checkInMemory, codes, gateInMemory, refusal, text, tool } from "../../../fixtures/test-support/servers.js";

const MODERN = "2026-07-28";

async function verdictOn(id, server, more) {
  const result = await checkInMemory(server, `wire.${id}`, more);
  return result.findings.length > 0 ? codes(result).join(", ") : result.status;
}

test("a client with roots is given a folder with a space, and a crash that only it meets fails", async () => {
  const uris = [];
  const hello = tool({}, async (_, { ask, exit }) => {
    const { result } = await ask("roots/list");
    uris.push(...(result?.roots ?? []).map(({ uri }) => uri));
    return result ? exit(1) : text("no roots");
  });
  expect(await verdictOn("full-client", { tools: { hello } })).toBe("fail crash tools/call hello");
  expect(uris).toContainEqual(expect.stringMatching(/^file:.*%20/));
  expect(await verdictOn("full-client", { tools: { hello: tool({}, (_, { exit }) => exit(1)), other: tool() } })).toBe(
    "pass",
  );
});

test("a form that a client cannot show is found in the traffic of the full client", async () => {
  let mayAsk = false;
  const requestedSchema = { type: "object", properties: { user: { type: "object" } } };
  const server = () => ({
    methods: {
      initialize({ capabilities }) {
        mayAsk ||= Boolean(capabilities.elicitation);
        return { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "a", version: "1" } };
      },
    },
    tools: {
      hello: tool({}, async (_, { ask, params }) => {
        if (params._meta?.progressToken) await ask("elicitation/create", { message: "Who?", requestedSchema });
        return text("ok");
      }),
    },
  });
  const report = await gateInMemory(server, ["wire.full-client", "wire.message-shape"]);
  expect([mayAsk, codes(row(report, "wire.message-shape"))]).toEqual([
    true,
    ["fail schema-mismatch legacy elicitation/create"],
  ]);
});

const reporting = (steps, tokenOf = (token) => token, isLate = false) =>
  tool({}, (_, { params, send, id }) => {
    const progressToken = tokenOf(params._meta?.progressToken);
    if (isLate) send({ id, result: text("ok") });
    for (const progress of progressToken ? steps : [])
      send({ method: "notifications/progress", params: { progressToken, progress } });
    return isLate ? undefined : text("ok");
  });

test.each([
  [reporting([0, 0.5, 1]), "pass"],
  [reporting([]), "skip"],
  [reporting([1, 1]), "fail progress-not-increasing tools/call hello"],
  [reporting([1], () => "mine"), "fail unknown-token legacy era"],
  [reporting([1], undefined, true), "fail progress-after-reply legacy era"],
])("progress, case %#", async (hello, verdict) => {
  expect(await verdictOn("progress", { tools: { hello } })).toBe(verdict);
});

function logger({ keepsToLevel, setLevel }) {
  let current = "debug";
  const hello = tool({}, (_, { send }) => {
    if (current === "debug" || !keepsToLevel)
      send({ method: "notifications/message", params: { level: "info", data: "hi" } });
    return text("ok");
  });
  const strict = ({ level }) => {
    if (level === "loud") throw new Error("no such level");
    current = level;
    return {};
  };
  return {
    capabilities: { logging: {} },
    tools: { hello },
    methods: { "logging/setLevel": setLevel === undefined ? strict : setLevel },
  };
}

test.each([
  [{ keepsToLevel: true }, "pass"],
  [{}, "warn level-ignored legacy era"],
  [{ setLevel: () => ({}) }, "warn invalid-accepted legacy era, warn level-ignored legacy era"],
  [{ setLevel: null }, "fail not-implemented logging/setLevel"],
])("logging, case %#", async (options, verdict) => {
  expect(await verdictOn("logging", () => logger(options))).toBe(verdict);
});

const acknowledging =
  (change) =>
  (params, id, { send }) => {
    const sound = { notifications: params.notifications, _meta: { "io.modelcontextprotocol/subscriptionId": id } };
    send({ method: "notifications/subscriptions/acknowledged", params: { ...sound, ...change } });
  };

test.each([
  [acknowledging({}), "pass"],
  [acknowledging({ _meta: {} }), "fail wrong-subscription-id subscriptions/listen"],
  [acknowledging({ notifications: { promptsListChanged: true } }), "fail more-than-asked subscriptions/listen"],
  [() => ({}), "fail not-acknowledged subscriptions/listen"],
  [undefined, "fail subscription-refused subscriptions/listen"],
])("subscriptions, case %#", async (listen, verdict) => {
  const server = {
    revision: MODERN,
    capabilities: { tools: { listChanged: true } },
    methods: { "subscriptions/listen": listen },
  };
  expect(await verdictOn("subscriptions", server)).toBe(verdict);
});

function withTasks(changes) {
  const task = { taskId: "t", status: "completed" };
  const refuse = () => Promise.reject(new Error("no"));
  const slow = tool({}, (_, { params }) => (params.task ? { task } : refusal()), {
    execution: { taskSupport: "required" },
  });
  const methods = {
    "tasks/get": ({ taskId }) => (taskId === "t" ? task : refuse()),
    "tasks/list": () => ({ tasks: [task] }),
    "tasks/cancel": refuse,
    "tasks/result": () => ({ ...text("ok"), _meta: { "io.modelcontextprotocol/related-task": { taskId: "t" } } }),
    ...changes,
  };
  return {
    capabilities: { tasks: { list: {}, cancel: {}, requests: { tools: { call: {} } } } },
    tools: { slow },
    methods,
  };
}

test.each([
  [{}, "pass"],
  [{ "tools/call": () => text("ok") }, "fail no-task slow"],
  [{ "tasks/get": () => ({ taskId: "t", status: "completed" }) }, "fail unknown-accepted tasks/get"],
  [{ "tasks/list": () => ({ tasks: [] }) }, "fail task-not-listed slow"],
  [{ "tasks/result": () => text("ok") }, "fail result-not-related slow"],
  [{ "tasks/cancel": () => ({}) }, "fail ended-task-cancelled slow"],
])("tasks, case %#", async (changes, verdict) => {
  expect(await verdictOn("tasks", withTasks(changes))).toBe(verdict);
});

test.each([
  [(params) => params === undefined, "fail", "no params"],
  [
    (params) => params?.name === "hello" && typeof params.arguments === "string",
    "fail",
    "a listed tool's arguments is a string",
  ],
  [Array.isArray, "warn", "params is a list"],
])("a crash on malformed params, case %#", async (crashesOn, severity, signature) => {
  const methods = { "tools/call": (params, _, { exit }) => (crashesOn(params) ? exit(1) : refusal()) };
  const { findings } = await checkInMemory({ methods }, "wire.malformed-params");
  expect(findings).toMatchObject([{ code: "crash", subject: "malformed params", severity, signature }]);
});

test("an unknown tool needs no working one, and gets the arguments only of tools that may be called", async () => {
  const inputSchema = { type: "object", properties: { word: { type: "string" } }, required: ["word"] };
  const methods = { "tools/call": ({ arguments: { word } }) => (word ? text(word) : refusal()) };
  const server = { tools: { echo: tool({}, undefined, { inputSchema, annotations: {} }) }, methods };
  expect(await verdictOn("unknown-tool", server)).toBe("pass");
  expect(await verdictOn("unknown-tool", server, { allowTools: ["echo"] })).toBe("fail unknown-accepted legacy era");
});

test("a reply under an id that was turned into a string is found without a timeout", async () => {
  const methods = { ping: (_, id, { send }) => void send({ id: id === 0 ? "0" : id, result: {} }) };
  expect(await verdictOn("request-ids", { methods })).toBe("fail id-changed the id 0 in the legacy era");
});

test("a list in pages should refuse a bad cursor, and its pages must agree on their cache scope", async () => {
  const list = ({ cursor }) => (cursor ? { tools: [], cacheScope: "public" } : { tools: [], nextCursor: "2" });
  const report = await gateInMemory({ revision: MODERN, methods: { "tools/list": list } }, [
    "wire.bad-cursor",
    "wire.message-shape",
  ]);
  expect(report.checks.flatMap(codes)).toEqual([
    "warn invalid-accepted tools/list",
    "fail cache-scopes-differ modern tools/list",
  ]);
  expect(idsWith(await gateInMemory({}, ["wire.bad-cursor"]), "skip")).toEqual(["wire.bad-cursor"]);
});

test("a server that every progress token brings down fails, however many tools it has", async () => {
  const fragile = tool({}, (_, { params, exit }) => (params._meta?.progressToken ? exit(1) : text("ok")));
  const result = await checkInMemory({ tools: { a: fragile, b: fragile, c: fragile, d: fragile } }, "wire.full-client");
  expect(result.status).toBe("fail");
});

test.each([
  [() => Promise.reject(new Error("no such task")), "pass"],
  [() => ({ status: "working" }), "fail unknown-accepted tasks/get"],
  [undefined, "fail not-implemented tasks/get"],
])("an unknown task in the modern era, case %#", async (get, verdict) => {
  const capabilities = { extensions: { "io.modelcontextprotocol/tasks": {} } };
  expect(await verdictOn("tasks", { revision: MODERN, capabilities, methods: { "tasks/get": get } })).toBe(verdict);
});
