import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { scratchFolder } from "../../../fixtures/test-support/scratch.js";
import { checkInMemory, codes, json, refusal, text, tool } from "../../../fixtures/test-support/servers.js";

function store() {
  const rows = new Map();
  const id = { type: "integer" };
  const tools = {
    add_row: tool({}, ({ name }) => text(`Added #${rows.set(rows.size + 1, { name, tags: ["a", "b"] }).size}`)),
    get_row: tool({ id }, (args) =>
      rows.has(args.id) ? json({ id: args.id, ...rows.get(args.id) }) : refusal("no such row"),
    ),
    confirm: tool({}, async (_, { ask }) => json((await ask("elicitation/create", {})).result)),
    crash: tool({}, (_, { exit }) => exit(3)),
  };
  const methods = {
    "resources/list": () => ({ resources: [] }),
    "resources/templates/list": () => ({ resourceTemplates: [] }),
    "resources/read": ({ uri }) => ({ contents: [{ uri, text: JSON.stringify(rows.get(Number(uri.at(-1)))) }] }),
    "prompts/list": () => ({ prompts: [{ name: "review" }] }),
    "prompts/get": (params) => ({
      messages: [{ role: "user", content: { type: "text", text: `Review ${typeof params.arguments.id}` } }],
    }),
    "completion/complete": ({ argument }) => ({ completion: { values: [`${argument.value}1`] } }),
  };
  return { tools, methods, capabilities: { resources: {}, prompts: {}, completions: {} } };
}

const run = (scenarios, more = {}) => checkInMemory(store, "scenario.answers", { scenarios, ...more });
const add = { call: "add_row", args: { name: "x" }, save: { id: { match: "#(\\d+)" } } };
const get = { call: "get_row", args: { id: "${id}" } };

test("every kind of step runs, each scenario from a fresh state, and unused tools are named", async () => {
  const result = await run({
    whole: [
      add,
      { ...get, expect: { id: 1, tags: { $unordered: ["b", "a"] } }, save: { number: "/id" } },
      { parallel: [get, { read: "rows://${id}", expect: { name: "x" } }] },
      { prompt: "review", args: { id: "${number}" }, expect: { $contains: "Review string" } },
      { complete: "review", argument: "id", args: { id: "4" }, expect: ["41"] },
      { call: "confirm", elicit: { action: "accept", content: { sure: true } }, expect: { content: { sure: true } } },
    ],
    fresh: [{ call: "get_row", args: { id: 1 }, refused: true, expect: { $contains: "no such" } }],
  });
  expect(result).toMatchObject({ status: "pass", compared: { count: 8 }, cases: ["whole", "fresh"] });
  expect(result.notes).toEqual(["1 tool in no scenario: crash"]);
});

test("each way to fail names its scenario and step, and costs no other scenario", async () => {
  const result = await run({
    value: [add, { ...get, expect: { name: "y", id: 1 } }],
    refused: [{ call: "get_row", args: { id: 9 } }],
    accepted: [{ ...add, refused: true }],
    unsaved: [{ call: "add_row", save: { id: "/id" } }],
    unasked: [{ ...add, elicit: { action: "decline" } }],
    gone: [{ call: "export_everything" }],
    crashed: [{ call: "crash" }],
    sound: [add],
  });
  expect(codes(result)).toEqual([
    "fail wrong-answer value",
    "fail step-refused refused",
    "fail step-not-refused accepted",
    "fail nothing-to-save unsaved",
    "fail user-not-asked unasked",
    "fail not-listed gone",
    "fail crash crashed",
  ]);
  expect(result.findings[0]).toMatchObject({
    message: "step 2, get_row, gave another value at /name",
    details: ['- { "name": "y", "id": 1 }', '+ { "name": "x", "id": 1 }'],
  });
});

describe("--deny-tool", () => {
  const denying = (tool, steps, more = {}) => run({ one: steps }, { denyTools: [tool], ...more });

  test("leaves out the tool's steps and those that use what they save, and judges the rest", async () => {
    const saving = { ...get, save: { name: "/name" } };
    const steps = [add, saving, { call: "add_row", args: { name: "${name}" } }, { ...add, expect: "Added #7" }];
    const result = await denying("get_row", steps);
    expect(result).toMatchObject({ compared: { count: 2 }, skipped: [{ reason: "--deny-tool forbids get_row" }] });
    expect(result.findings[0].message).toBe("step 4, add_row, gave another value");
  });

  test("leaves out what follows a denied write, and makes no write on real data that would then stay", async () => {
    const write = (call) => tool({}, call, { annotations: {} });
    const server = { tools: { add_row: write(() => text("added")), delete_row: write(() => text("gone")) } };
    const scenarios = { one: [{ call: "add_row" }, { call: "delete_row" }, { call: "add_row", expect: "other" }] };
    const under = (more) =>
      checkInMemory(server, "scenario.answers", { scenarios, denyTools: ["delete_row"], ...more });
    expect(await under({ env: { DATA: "${scratch}" } })).toMatchObject({ status: "pass", compared: { count: 1 } });
    expect(await under({})).toMatchObject({ status: "skip", reason: "--deny-tool forbids delete_row" });
  });
});

describe("a recording of version 2", () => {
  const replay = async (server, scenarios) => {
    const path = join(scratchFolder(), "scenarios.json");
    const stored = Object.entries(scenarios).map(([name, steps]) => [
      name,
      { about: "ask", recorded: true, shared: true, steps },
    ]);
    writeFileSync(path, JSON.stringify({ formatVersion: 2, scenarios: Object.fromEntries(stored) }));
    return checkInMemory(server, "scenario.answers", { scenarios: [path], env: { DATA: "${scratch}" } });
  };
  const structured = (words, structuredContent) => ({ ...text(words), structuredContent });

  test.each([
    [{ refused: true, says: "no user" }, refusal("no user"), []],
    [{ refused: true, says: "no user" }, refusal("unknown user"), ["warn refusal-changed ask"]],
    [{ refused: true, says: "no user" }, refusal("Cannot read properties of undefined"), ["fail internal-error one"]],
    [{ refused: true, says: "a is not a function" }, refusal("b is not a function"), ["warn refusal-changed ask"]],
    [{ refused: true, says: "no user" }, refusal("Error: undefined"), ["fail internal-error one"]],
    [{ refused: true, says: "no user" }, refusal("no user [object Object]"), ["fail internal-error one"]],
    [{ refused: true, says: "no user" }, refusal("Invalid tools/call result"), ["fail internal-error one"]],
    [{ refused: true, says: "no" }, refusal('{"e":"no\\n    at f (/a.js:1:2)\\n"}'), ["fail internal-error one"]],
    [
      { refused: true, says: "id: Required" },
      refusal("id: expected text, got: undefined"),
      ["warn refusal-changed ask"],
    ],
    [{ refused: true, says: "no user" }, refusal("Error: undefined variable x"), ["warn refusal-changed ask"]],
    [
      { args: { a: ["work", "idea"] }, refused: true, says: "no work, idea" },
      refusal("no idea, work"),
      ["warn refusal-changed ask"],
    ],
    [{ refused: true, says: "no user" }, { isError: true, content: [] }, ["fail reason-lost one"]],
    [
      { args: { a: "emile", b: "oslo" }, refused: true, says: "no emile" },
      refusal("no oslo"),
      ["fail wrong-answer one"],
    ],
    [{ args: { a: "emile" }, refused: true, says: "no emile" }, refusal("no such user"), ["warn refusal-changed ask"]],
    [{ refused: "as-success", says: "Error: no user" }, text("Error: no user"), []],
    [{ refused: "as-success", says: "Error: no user" }, refusal("no user"), ["warn refusal-changed ask"]],
    [{ refused: "as-success", says: "Error: no user" }, text("Ada"), ["fail step-not-refused one"]],
    [{ expect: { rows: [{ a: 1 }] } }, json({ rows: [{ a: 1, passwordHash: "x" }] }), ["warn new-field ask"]],
    [{ expect: { $unordered: [{ a: 1 }, { a: 2 }] } }, json([{ a: 2, b: 0 }, { a: 1 }]), ["warn new-field ask"]],
    [{ expect: { a: 1, $moreKeys: true } }, json({ a: 1, b: 2 }), []],
    [{ expect: { $json: { a: 1 } } }, json({ a: 1 }), []],
    [{ expect: "hi" }, { content: [{ type: "", text: "hi" }] }, ["fail wrong-answer one"]],
    [{ expect: "" }, structured("", { content: "" }), []],
    [{ expect: "" }, { content: [], structuredContent: { rows: [1] } }, ["fail wrong-answer one"]],
    [{ expect: { n: 7 }, text: "Total: 7" }, structured("Total: NaN", { n: 7 }), ["fail wrong-answer one"]],
    [{ expect: { n: 7 }, textIs: "" }, structured('{\n"n": 7}', { n: 7 }), []],
    [{ expect: { n: "7" }, textIs: "/n" }, structured("8", { n: "7" }), ["fail wrong-answer one"]],
  ])("%j on %j gives %j", async (expectation, reply, found) => {
    const result = await replay({ tools: { ask: tool({}, () => reply) } }, { one: [{ call: "ask", ...expectation }] });
    expect(codes(result)).toEqual(found);
  });

  test("shares one process, whose files are restored, and confirms a failure on a launch of its own", async () => {
    let launches = 0;
    const server = ({ placeholders: { scratch } }) => {
      let calls = 0;
      const ask = tool({}, () => {
        launches += calls === 0 ? 1 : 0;
        const files = readdirSync(scratch).length;
        writeFileSync(join(scratch, `${++calls}`), "");
        return json({ files, calls });
      });
      return { tools: { ask } };
    };
    const asking = (expected) => [{ call: "ask", expect: { $moreKeys: true, ...expected } }];
    const clean = asking({ files: 0 });
    // A busy machine gets up to four processes, so only five scenarios are sure to share one.
    const five = (steps) => Object.fromEntries([..."abcde"].map((name) => [name, steps]));
    expect(codes(await replay(server, five(clean)))).toEqual([]);
    expect(launches).toBeLessThan(5);
    const result = await replay(server, { ...five(asking({ calls: 1 })), wrong: asking({ files: 1 }) });
    expect(codes(result)).toEqual(["fail wrong-answer wrong", "warn differs-after-other-calls ask"]);
  });

  test("reports every scenario that one cause fails, for the price of a few launches", async () => {
    const launches = new Set();
    const server = (launch) => ({ tools: { ask: tool({}, () => launches.add(launch) && text("new")) } });
    const scenarios = Object.fromEntries([..."abcdefghijkl"].map((name) => [name, [{ call: "ask", expect: "old" }]]));
    expect(codes(await replay(server, scenarios))).toHaveLength(12);
    expect(launches.size).toBeLessThan(7);
  });
});

test("a pattern that never ends fails its step, and says so", async () => {
  const server = { tools: { ask: tool({}, () => text(`${"a".repeat(60)}!`)) } };
  const scenarios = { one: [{ call: "ask", expect: { $matches: "^(a+)+$" } }] };
  expect(codes(await checkInMemory(server, "scenario.answers", { scenarios }))).toEqual(["fail pattern-too-slow one"]);
}, 60_000);

test.each([
  [[{ call: "get_rwo", refused: true }], 'step 1: the server has no tool "get_rwo"; did you mean "get_row"?'],
  [[{ prompt: "reveiw" }], 'did you mean "review"?'],
  [[{ call: "get_row", expcet: 1 }], 'unknown key "expcet"; did you mean "expect"?'],
  [[{ tool: "get_row" }], 'did you mean "call"?'],
  [[{ paralel: [add] }], 'did you mean "parallel"?'],
  [[{ ...add, expect: { a: { $lenght: 1 } } }], 'unknown matcher "$lenght"; did you mean "$length"?'],
  [[{ ...add, expect: { $any: "strnig" } }], 'did you mean "string"?'],
  [[{ ...add, expect: { $matches: "(" } }], "it is not a regular expression"],
  [[add, { call: "get_row", args: { id: "${idd}" } }], "step 2: no earlier step saves ${idd}; did you mean ${id}?"],
  [[{ parallel: [add, get] }], "no earlier step saves ${id}"],
  [[{ ...add, save: { id: "id" } }], "expected a JSON pointer"],
  [[{ ...add, read: "x://" }], "exactly one of"],
  [[add, { roots: ["a"] }], "must be the first step"],
  [[], "it has no steps"],
])("%j is a config error", async (steps, message) => {
  await expect(run({ one: steps })).rejects.toThrow(message);
});

test.each([
  ['{ "scenarios": { "a": [{ "call": "add_row" }], "a": [{ "call": "add_row" }] } }', '"a" is given twice'],
  ['{ "formatVersion": 3, "scenarios": {} }', "reads only versions 1 and 2"],
  ['{ "scenarios": {} }', "has no scenarios"],
  ['{ "scenario": {} }', 'did you mean "scenarios"?'],
])("the file %s is refused", async (content, message) => {
  const path = join(scratchFolder(), "scenarios.json");
  writeFileSync(path, content);
  await expect(run([path])).rejects.toThrow(message);
});

test("a wrong order is shrunk to the steps that made two items that changed places", async () => {
  const newestFirst = () => {
    const rows = [];
    const add_row = tool({}, ({ name }) => text(rows.unshift({ id: rows.length + 1, name })), { annotations: {} });
    return { tools: { add_row, list_rows: tool({}, () => json({ rows })) } };
  };
  const names = ["ash", "birch", "cedar", "elm", "fir", "oak"];
  const list = { call: "list_rows", expect: { rows: names.map((name) => ({ name })) } };
  const scenarios = { one: [...names.map((name) => ({ call: "add_row", args: { name } })), list] };
  const path = join(scratchFolder(), "scenarios.json");
  writeFileSync(path, JSON.stringify({ recorded: { sandbox: false, seed: 1, scenarios: ["one"] }, scenarios }));
  const more = { scenarios: [path], env: { DATA: "${scratch}" } };
  const { findings } = await checkInMemory(newestFirst, "scenario.answers", more);
  expect(findings[0].details.slice(-4)).toEqual([
    "It takes 3 steps:",
    '  step 1: add_row { "name": "ash" }',
    '  step 6: add_row { "name": "oak" }',
    "  step 7: list_rows {}",
  ]);
});

test("a lost item with a counted id is not shrunk to steps that never make it", async () => {
  const dropsLaterRowsToo = () => {
    let [rows, next] = [[], 1];
    const write = (call) => tool({}, call, { annotations: {} });
    const add_row = write(({ name }) => json(rows[rows.push({ id: next++, name }) - 1]));
    const delete_row = write(({ id }) => {
      rows = rows.filter((row) => row.id < id);
      return text("gone");
    });
    return { tools: { add_row, delete_row, list_rows: tool({}, () => json({ rows })) } };
  };
  const rows = ["ash", "birch", "cedar"].map((name, index) => ({ id: index + 1, name }));
  const one = [
    ...rows.map((row) => ({ call: "add_row", args: { name: row.name }, expect: row })),
    { call: "list_rows" },
    { call: "delete_row", args: { id: 2 } },
    { call: "list_rows", expect: { rows: [rows[0], rows[2]] } },
  ];
  const path = join(scratchFolder(), "scenarios.json");
  writeFileSync(
    path,
    JSON.stringify({ recorded: { sandbox: false, seed: 1, scenarios: ["one"] }, scenarios: { one } }),
  );
  const more = { scenarios: [path], env: { DATA: "${scratch}" } };
  const { findings } = await checkInMemory(dropsLaterRowsToo, "scenario.answers", more);
  expect(findings[0].details).toContain("It takes 5 steps:");
});

test.each([
  ["9007199254740993", false, "pass"],
  ["9007199254740992", false, "fail"],
  // An earlier release recorded the rounded number.
  ["9007199254740992", true, "pass"],
])("the expectation %s, recorded: %s, is a %s for 9007199254740993", async (id, recorded, status) => {
  const file = join(scratchFolder(), "scenarios.json");
  const header = recorded ? '"recorded": { "sandbox": false, "seed": 1, "scenarios": ["a"] },' : "";
  writeFileSync(file, `{ ${header} "scenarios": { "a": [{ "call": "get", "expect": { "id": ${id} } }] } }`);
  const server = { tools: { get: tool({}, () => text('{"id": 9007199254740993}')) } };
  expect(await checkInMemory(server, "scenario.answers", { scenarios: file })).toMatchObject({ status });
});
