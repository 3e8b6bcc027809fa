import { expect, onTestFinished, test, vi } from "vitest";
import { checkInMemory, codes, json, tool } from "../../fixtures/test-support/servers.js";

const withOutput = (word, value) =>
  tool({}, () => json({ word: value }), { outputSchema: { type: "object", properties: { word } } });

test("an output pattern that backtracks for ever ends as a finding", async () => {
  const hello = withOutput({ type: "string", pattern: "^(\\w+\\s?)*$" }, `${"a".repeat(60)}!`);
  const { findings } = await checkInMemory({ tools: { hello } }, "wire.sdk-client");
  expect(findings).toMatchObject([{ code: "cannot-call", message: expect.stringContaining("backtracks") }]);
});

test.each([
  ["2025-11-25", []],
  ["2026-07-28", ["fail tool-dropped modern era dropped"]],
])("the client of %s prints nothing, and a tool that it drops fails", async (revision, findings) => {
  const spies = ["warn", "debug", "log", "error"].map((method) => vi.spyOn(console, method));
  onTestFinished(() => void vi.restoreAllMocks());
  const tools = {
    hello: withOutput({ type: "string", format: "\n::warning::planted" }, "a"),
    dropped: tool({ a: { type: "string", "x-mcp-header": "\n::warning::planted" } }, undefined, { annotations: {} }),
  };
  const result = await checkInMemory({ revision, tools }, "wire.sdk-client");
  expect([codes(result), spies.flatMap((spy) => spy.mock.calls)]).toEqual([findings, []]);
});

test.each([
  ["fails", false, "fail", "cannot-call"],
  ["only warns where such errors are known, since it is met by chance", true, "warn", "error-rejected"],
])("an error that the client rejects %s", async (_, isKnown, status, code) => {
  const server = () => {
    const refused = { isError: true, content: [], structuredContent: { error: "busy" } };
    const options = { outputSchema: { type: "object", required: ["word"] }, annotations: {} };
    const launch = launches++;
    const add = tool({}, () => (launch < 2 ? json({ word: "a" }) : refused), options);
    return { tools: { add, ...(isKnown && { remove: tool({}, () => refused, options) }) } };
  };
  let launches = 0;
  const result = await checkInMemory(server, "wire.sdk-client", { allowTools: ["add", "remove"] });
  expect([result.status, codes(result)]).toEqual([status, [`${status} ${code} legacy era add`]]);
});
