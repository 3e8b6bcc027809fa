import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { isRed, learn, string, writer } from "../../fixtures/test-support/recording.js";
import { inMemory, json, text, tool } from "../../fixtures/test-support/servers.js";

const fresh = { env: { DATA: "${scratch}" } };
const add = (name) => ({ call: "add_row", args: { name } });
const list = { call: "list_rows" };
const SCENARIOS = { a: [add("a"), list], empty: [list], b: [add("b"), list], again: [list], c: [add("c"), list] };
const sharedIn = ({ scenarios }) => scenarios.filter(({ shared }) => shared).map(({ name }) => name);
const rowsIn = ({ scenarios }) => scenarios.map(({ steps }) => steps.at(-1).expect.join());

test("what a server finishes just after its reply is not held as if it never did", async () => {
  const server = () => {
    let savedAt = Infinity;
    const save = () => {
      savedAt = performance.now() + 20;
      return text("Saving");
    };
    const status = () => json({ name: "notes", isSaved: performance.now() > savedAt });
    return { tools: { save_all: writer({}, save), get_status: tool({}, status) } };
  };
  const { byName } = await learn({ saved: [{ call: "save_all" }, { call: "get_status" }] }, fresh, inMemory(server));
  expect(byName.saved.steps[1].expect).not.toMatchObject({ isSaved: false });
  expect(byName.saved.steps[1].expect).toMatchObject({ name: "notes" });
});

describe("scenarios share a process", () => {
  const store = (put, rows) => ({
    tools: {
      add_row: writer({ name: string }, ({ name }) => text(put(name) ?? "added")),
      list_rows: tool({}, () => json(rows())),
    },
  });
  const inFiles = ({ placeholders: { scratch } }) =>
    store(
      (name) => writeFileSync(join(scratch, name), ""),
      () => readdirSync(scratch),
    );
  const inVariable = () => {
    const rows = [];
    return store(
      (name) => void rows.push(name),
      () => rows,
    );
  };

  test("if the server keeps its state in files", async () => {
    const learnt = await learn(SCENARIOS, fresh, inMemory(inFiles));
    expect([sharedIn(learnt), rowsIn(learnt)]).toEqual([Object.keys(SCENARIOS), ["a", "", "b", "", "c"]]);
  });

  test("only if they change nothing, where it keeps its state in memory", async () => {
    const learnt = await learn(SCENARIOS, fresh, inMemory(inVariable));
    expect([sharedIn(learnt), rowsIn(learnt)]).toEqual([
      ["empty", "again"],
      ["a", "", "b", "", "c"],
    ]);
  });

  test("but for one that a counter tells from the others, whose count is still held", async () => {
    const server = () => {
      let tickets = 0;
      return { tools: { get_ticket: tool({}, () => json([++tickets])), list_rows: tool({}, () => json([])) } };
    };
    const ticket = [{ call: "get_ticket" }];
    const learnt = await learn({ a: [list], one: ticket, b: [list], two: ticket }, fresh, inMemory(server));
    expect([sharedIn(learnt), rowsIn(learnt)]).toEqual([
      ["a", "b"],
      ["", "1", "", "1"],
    ]);
  });
});

test("a coin that falls alike in the first replays is not held", async () => {
  let launches = 0;
  const server = () => {
    const launch = launches++;
    // The second coin shows tails only after the usual replays.
    const toss = tool({ n: { type: "integer" } }, ({ n }) =>
      json({ sides: 2, heads: launch % 2 === 0 || (n === 2 && launch < 5) }),
    );
    return { tools: { toss } };
  };
  const tossing = (n) => [{ call: "toss", args: { n } }];
  const { scenarios, path } = await learn({ one: tossing(1), two: tossing(2) }, fresh, inMemory(server));
  expect(scenarios.map(({ steps }) => steps[0].expect)).toEqual(
    Array(2).fill({ sides: 2, heads: { $any: "boolean" } }),
  );
  expect(await isRed(server, path, fresh)).toBe(false);
});

test("a secret is a gap however it is spelt, and the text around it is held", async () => {
  const secret = "sk/0123456789+abcdef";
  const server = {
    tools: { where: tool({}, () => text(`*** https://x.test/?key=${encodeURIComponent(secret)}&day=3`)) },
  };
  const { byName } = await learn({ one: [{ call: "where" }] }, { env: { API_KEY: secret } }, inMemory(server));
  expect(byName.one.steps[0].expect).toEqual({ $like: "*** https://x.test/?key=<any>&day=3" });
});

test("past the deadline nothing is played, and the scenarios are named as not reached", async () => {
  const { scenarios, unreached } = await learn(SCENARIOS, fresh, inMemory({ tools: {} }), 0);
  expect([scenarios.length, unreached.length]).toEqual([0, 5]);
});

test("JSON in a text that is nested thousands of levels deep is held as a text", async () => {
  const deep = `${'{"children":['.repeat(2000)}${"]}".repeat(2000)}`;
  const tools = { get_tree: tool({}, () => ({ content: [{ type: "text", text: deep }] })) };
  const { byName } = await learn({ one: [{ call: "get_tree" }] }, {}, inMemory({ tools }));
  expect(JSON.stringify(byName.one.steps[0].expect)).toContain("sha256");
});
