import { join } from "node:path";
import { expect, test } from "vitest";
import { idsWith, row } from "../../../fixtures/test-support/gate.js";
import { scratchFolder } from "../../../fixtures/test-support/scratch.js";
import {
  checkInMemory,
  checkOn,
  codes,
  gateInMemory,
  gateOn,
  subjects,
  tool,
} from "../../../fixtures/test-support/servers.js";
import { portable } from "./portable.js";
import { sameInBothEras } from "./same-in-both-eras.js";

const listing = (schemas: object, more = "") =>
  `serve({ ${more} tools: Object.fromEntries(Object.entries(${JSON.stringify(schemas)}).map(([name, schema]) => [name, { inputSchema: { type: "object", ...schema } }])) });`;
const DRAFT_7 = "http://json-schema.org/draft-07/schema#";
const tuple = { properties: { pair: { type: "array", items: [{}, {}] } } };

test("a schema is judged in its own dialect, and named by tool and pointer", async () => {
  const schemas = {
    declared: { $schema: DRAFT_7, ...tuple },
    undeclared: tuple,
    empty: { properties: { none: { prefixItems: [] } } },
  };
  const [latest, older] = await Promise.all(
    ["", 'revision: "2025-06-18",'].map((revision) => checkOn(listing(schemas, revision), "catalog.schemas-valid")),
  );
  expect(subjects(latest)).toEqual([
    "fail undeclared inputSchema/properties/pair/items",
    "fail empty inputSchema/properties/none/prefixItems",
  ]);
  expect(older.status).toBe("warn");
});

test("references are followed through escapes and anchors, and data that looks like one is left alone", async () => {
  const $defs = { "a/b c": { $anchor: "here" } };
  const properties = {
    one: { $ref: "#/$defs/a~1b%20c" },
    two: { $ref: "#here" },
    $ref: { default: { $ref: "#/nowhere" } },
  };
  const result = await checkOn(
    listing({
      sound: { $defs, properties },
      dangling: { properties: { list: { items: { anyOf: [{ $ref: "#/$defs/gone" }] } } } },
    }),
    "catalog.refs-resolve",
  );
  expect(subjects(result)).toEqual(["fail dangling inputSchema/properties/list/items/anyOf/0/$ref"]);
});

test("each form that hosts refuse is named, and its portable twin is not", async () => {
  const findings = async (...tools) => {
    const outcome = await portable.run({ server: { catalog: { tools } } });
    for (const { message, advice } of outcome.findings)
      expect([message, advice]).toEqual([
        expect.stringMatching(/Codex|Claude|Gemini|opencode|VS Code/),
        expect.any(String),
      ]);
    return outcome.findings.map(({ subject }) => subject);
  };
  const taking = (inputSchema) => ({ name: "a.b-c_1", inputSchema });
  const holding = (a) => taking({ properties: { a, b: {} } });
  for (const [form, tool] of [
    ["a name", { name: "a b" }],
    ["a name", { name: "a".repeat(129) }],
    ["a list of schemas", holding({ type: "array", items: [{}] })],
    ["a dialect", { name: "a", outputSchema: { $schema: DRAFT_7 } }],
    ["an array without items", holding({ type: ["array", "null"] })],
    ["a union at the root", taking({ oneOf: [{}] })],
    ["true or false", holding(true)],
    ["another document", holding({ $ref: "other.json#" })],
  ])
    expect(await findings(tool)).toEqual([expect.stringContaining(form)]);
  const twins = [{ type: "array", items: {} }, { oneOf: [{}] }, { properties: { a: true } }, { $ref: "#/$defs/a" }];
  expect(await findings({ name: "a.b" }, { name: "a_b" }, { name: "a-b" })).toEqual([
    expect.stringContaining("punctuation"),
  ]);
  expect(
    await findings(...twins.map(holding), taking({ $schema: DRAFT_7 }), { name: "a", outputSchema: { type: "array" } }),
  ).toEqual([]);
});

test("every page is read, and a name that two pages share fails", async () => {
  const report = await gateOn(
    `serve({ methods: { "tools/list": ({ cursor = 0 } = {}) =>
       ({ tools: [{ name: "tool" + (cursor % 3), ...tool() }], nextCursor: cursor < 3 ? String(+cursor + 1) : undefined }) } });`,
    ["catalog.lists-complete", "catalog.unique-names"],
  );
  expect(row(report, "catalog.lists-complete")).toMatchObject({ status: "pass", compared: { count: 4 } });
  expect(subjects(row(report, "catalog.unique-names"))).toEqual(["fail tools/list tool0"]);
});

test.each([
  ["", "fail"],
  ['send({ method: "notifications/tools/list_changed" });', "warn"],
])("a tool that the first call registers (%s) gives %s", async (announce, status) => {
  const source = `const tools = { hello: tool({}, () => { tools.late = tool(); ${announce} return text("ok"); }) }; serve({ tools });`;
  expect((await checkOn(source, "catalog.stable-after-call")).status).toBe(status);
});

test("a tool that is registered on `initialized` is part of the first catalog", async () => {
  const source = `const tools = { hello: tool() }; serve({ tools, methods: { "notifications/initialized": () => void (tools.late = tool()) } });`;
  const report = await gateOn(source, ["catalog.*"]);
  expect([idsWith(report, "warn", "fail", "error"), report.coverage.listed]).toEqual([[], 2]);
});

test("a server of which only one copy can run gets no false red", async () => {
  const lock = JSON.stringify(join(scratchFolder(), "lock"));
  const report = await gateOn(
    `import { mkdirSync, rmdirSync } from "node:fs";
     mkdirSync(${lock});
     process.on("exit", () => rmdirSync(${lock})).on("SIGTERM", () => process.exit());
     serve();`,
    ["*"],
  );
  expect([report.server.singleCopy, idsWith(report, "fail", "error")]).toEqual([true, []]);
  expect(idsWith(report, "pass")).toEqual(
    expect.arrayContaining(["catalog.same-in-second-process", "wire.sdk-client"]),
  );
});

test("an x-mcp-header that a client would drop the tool for fails, and its sound twin passes", async () => {
  const header = (type, name) => ({ type, "x-mcp-header": name });
  const tools = { sound: tool({ a: header("string", "Region") }), number: tool({ a: header("number", "Region") }) };
  const result = await checkInMemory({ tools }, "catalog.header-parameters");
  expect(codes(result)).toEqual(["fail header-type-invalid number inputSchema/properties/a"]);
});

test("keys in another order are no difference between eras", async () => {
  const sessionWith = (inputSchema) => async () => ({
    firstCatalog: async () => ({ tools: [{ name: "a", inputSchema }] }),
  });
  const server = { catalog: { tools: [{ name: "a", inputSchema: { type: "object", title: "A" } }] } };
  const findings = async (modern) =>
    (await sameInBothEras.run({ server, session: sessionWith(modern) })).findings.length;
  expect([await findings({ title: "A", type: "object" }), await findings({ title: "B", type: "object" })]).toEqual([
    0, 1,
  ]);
});

test.each([
  ["2026-07-28", "stays", []],
  ["2026-07-28", "grows with each listing", []],
  ["2026-07-28", "grows with a read", ["catalog.stable-after-call"]],
  ["2026-07-28", "names its launch", ["catalog.same-in-second-process"]],
  ["2025-11-25", "names its launch", []],
])("under %s, a list of resources that %s fails %j", async (revision, how, failing) => {
  let launches = 0;
  const server = () => {
    const uris = [`test://${how === "names its launch" ? ++launches : "a"}`];
    const grow = (when) => how.endsWith(when) && uris.push(`test://${uris.length}`);
    const methods = {
      "resources/list"() {
        grow("each listing");
        return { resources: uris.map((uri) => ({ uri, name: "a" })) };
      },
      "resources/templates/list": () => ({ resourceTemplates: [] }),
      "resources/read"() {
        grow("a read");
        return { contents: [] };
      },
    };
    return { revision, methods, capabilities: { tools: {}, resources: {} } };
  };
  const only = [
    how === "grows with a read" ? "catalog.stable-after-call" : "catalog.{stable-after-call,same-in-second-process}",
  ];
  expect(idsWith(await gateInMemory(server, only), "fail", "warn", "error")).toEqual(failing);
});

test.each([
  [{ anyOf: [{ required: ["a"] }] }, "fail"],
  [{ oneOf: [{}] }, "fail"],
  [{ allOf: [{}] }, "fail"],
  [{ properties: { a: true } }, "fail"],
  [{ properties: { a: { type: "array" } } }, "warn"],
  [{ properties: { a: { anyOf: [{ type: "string" }, { type: "null" }] } } }, "pass"],
])("an input schema with %j is a %s, by whether a host loses every tool", async (keywords, status) => {
  const tools = { a: tool({}, undefined, { inputSchema: { type: "object", ...keywords } }) };
  expect((await checkInMemory({ tools }, "catalog.portable")).status).toBe(status);
});
