import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { diffLines } from "diff";
import { describe, expect, test } from "vitest";
import { row } from "../../fixtures/test-support/gate.js";
import { record } from "../../fixtures/test-support/recording.js";
import { scratchFolder } from "../../fixtures/test-support/scratch.js";
import { codes, gateInMemory, json, refusal, text, tool } from "../../fixtures/test-support/servers.js";
import { withScenarios } from "./file.js";

const FILE = `{
  "formatVersion": 2,
  "recorded": { "sandbox": false, "seed": 1 },
  "scenarios": {
    "label: first": { "about": "label", "recorded": true, "steps": [
      {"call":"label","expect":"Item"}
    ] },
    "price: after label": { "about": "price", "recorded": true, "steps": [
      // As typed.
      {"call":"label","expect":"Item"},
      {"call":"price","expect":{"price":2}}
    ] }
  }
}
`;
const shop = (changed = {}) => ({
  tools: Object.fromEntries(
    Object.entries({ label: text("Item"), price: json({ price: 2 }), ...changed })
      .filter(([, reply]) => reply)
      .map(([name, reply]) => [name, tool({}, typeof reply === "function" ? reply : () => reply)]),
  ),
});

function stored(content = FILE) {
  const path = join(scratchFolder(), "scenarios.json");
  writeFileSync(path, content);
  const gate = (server, more = {}) => gateInMemory(server, ["scenario"], { scenarios: [path], ...more });
  const read = () => readFileSync(path, "utf8");
  const lines = (side) =>
    diffLines(content, read()).flatMap((part) => (part[side] ? part.value.trim().split(/\n */) : []));
  return {
    path,
    read,
    gate: async (server) => codes(row(await gate(server), "scenario.answers")),
    update: (server, onlyTools = undefined) => gate(server, { updateScenarios: true, onlyTools }),
    removed: () => lines("removed"),
    added: () => lines("added"),
  };
}

const summaryOf = (report) =>
  row(report, "scenario.answers").answerChanges.map(({ tool, changed, accepted = false }) => [tool, changed, accepted]);

describe("--update-scenarios", () => {
  test("rewrites the step that changed, and no other byte", async () => {
    const file = stored();
    const report = await file.update(shop({ price: json({ price: 3 }) }));
    expect([report.verdict, summaryOf(report)]).toEqual(["pass", [["price", 1, true]]]);
    expect(file.removed()).toEqual(['{"call":"price","expect":{"price":2}}']);
    expect(file.added()).toEqual([expect.stringContaining('"call": "price"'), expect.stringContaining('"price": 3')]);
  });

  test("with --tool, accepts that tool in every scenario and leaves the rest red", async () => {
    const file = stored();
    const report = await file.update(shop({ label: text("Thing"), price: json({ price: 3 }) }), ["lab*"]);
    expect(summaryOf(report)).toEqual([
      ["label", 2, true],
      ["price", 1, false],
    ]);
    expect([report.verdict, await file.gate(shop({ label: text("Thing") }))]).toEqual(["fail", []]);
    await expect(file.update(shop(), ["lable"])).rejects.toThrow("no tool has such a name");
  });

  test.each([refusal("down"), text("Error: fetch failed")])(
    "stores %j for a success only if the tool is named",
    async (price) => {
      const file = stored();
      const server = shop({ label: text("Thing"), price });
      await expect(file.update(server)).rejects.toThrow("calls that worked now fail: price");
      expect(file.read()).toBe(FILE);
      expect((await file.update(server, ["label"])).verdict).toBe("fail");
      expect((await file.update(server, ["price"])).verdict).toBe("pass");
    },
  );

  test("on two branches that change different tools of one scenario gives files that git merges", async () => {
    const steps = [
      { call: "label", expect: "Item" },
      { call: "price", expect: { price: 2 } },
    ];
    const base = withScenarios(undefined, new Map([["both", { name: "both", about: "price", recorded: true, steps }]]));
    const [label, price] = [text("Thing"), json({ price: 3 })];
    const [ours, theirs] = [stored(base), stored(base)];
    await ours.update(shop({ label }));
    await theirs.update(shop({ price }));
    execFileSync("git", ["merge-file", ours.path, stored(base).path, theirs.path]);
    expect(await ours.gate(shop({ label, price }))).toEqual([]);
  });

  test("never stores a crash", async () => {
    const file = stored();
    await expect(file.update(shop({ price: (_, { exit }) => exit(1) }), ["price"])).rejects.toThrow("got no answer");
    expect(file.read()).toBe(FILE);
  });

  test("takes in a new field, which is then held", async () => {
    const file = stored();
    const withTax = (tax) => shop({ price: json({ price: 2, tax }) });
    await file.update(withTax(1));
    expect([await file.gate(withTax(1)), await file.gate(withTax(9))]).toEqual([
      [],
      ["fail wrong-answer price: after label"],
    ]);
  });

  test("removes the scenarios of a tool that is gone, and says so", async () => {
    const file = stored();
    const { verdict, scenarioUpdate } = await file.update(shop({ price: undefined }));
    expect([verdict, scenarioUpdate[1]]).toEqual(["pass", expect.stringMatching(/^Removed from price: 1 step/)]);
    expect([file.read().includes("price"), file.read().includes("label: first")]).toEqual([false, true]);
    await expect(file.update({ tools: {} })).rejects.toThrow("would leave no recorded scenario");
  });

  describe("after an argument is renamed", () => {
    const renamed = (changed) => {
      const server = shop(changed);
      const label = tool({}, ({ item }) => (item === undefined ? refusal("item is required") : text("Item")));
      label.inputSchema = { type: "object", properties: { item: { type: "integer" } }, required: ["item"] };
      return { tools: { ...server.tools, label } };
    };

    test("records its scenarios anew, and stores no refusal of the old call", async () => {
      const file = stored();
      const { verdict, scenarioUpdate } = await file.update(renamed(), ["label"]);
      expect([verdict, scenarioUpdate[1]]).toEqual(["pass", expect.stringMatching(/^Removed 2 scenarios.*of label/)]);
      expect(file.read()).not.toContain("As typed");
      expect(file.read()).toContain('"item":');
      expect(await file.gate(renamed({ price: json({ price: 3 }) }))).not.toEqual([]);
    });

    test("does not record anew over the change of a tool that was not named", async () => {
      const file = stored();
      const { verdict, scenarioUpdate } = await file.update(renamed({ price: json({ price: 3 }) }), ["label"]);
      expect([verdict, scenarioUpdate.join()]).toEqual(["fail", expect.stringContaining("Left 1 scenario red")]);
      expect(file.read()).toContain('{"call":"price","expect":{"price":2}}');
    });
  });

  test("records a tool anew whose scenario needs a value that no reply has any more", async () => {
    const file = stored(
      FILE.replace('"Item"},', '"Item","save":{"n":{"match":"(Item)"}}},').replace(
        '"price","expect',
        '"price","args":{"n":"${n}"},"expect',
      ),
    );
    const { verdict, scenarioUpdate } = await file.update(shop({ label: text("Thing") }));
    expect([verdict, scenarioUpdate.join()]).toEqual([
      "pass",
      expect.stringMatching(/Removed from price.*Added .* for price/),
    ]);
    expect(await file.gate(shop({ label: text("Thing"), price: json({ price: 3 }) }))).not.toEqual([]);
  });
});

describe("a new tool", () => {
  const grown = (stock = 7) => shop({ pack: json({ stock }) });

  test.each([
    ["--update-scenarios", (file) => file.update(grown())],
    ["record", (file) => record(grown(), {}, file.path)],
  ])("warns, until %s adds lines for it and changes none", async (_, add) => {
    const file = stored();
    expect(await file.gate(grown())).toEqual(["warn in-no-scenario pack"]);
    await add(file);
    expect([file.removed(), await file.gate(grown())]).toEqual([[], []]);
    expect(await file.gate(grown(8))).toEqual([expect.stringContaining("fail wrong-answer pack")]);
    const once = file.read();
    await add(file);
    expect(file.read()).toBe(once);
  });
});

describe("record", () => {
  const changed = shop({ label: text("Thing"), price: json({ price: 3 }) });

  test("accepts no changed answer, unless --fresh starts over for that tool", async () => {
    const file = stored();
    expect(await record(changed, {}, file.path)).toMatchObject({ written: false, kept: 2, text: FILE });
    await record(changed, { onlyTools: ["price"] }, file.path, true);
    expect(await file.gate(changed)).toEqual(["fail wrong-answer label: first"]);
    await record(changed, {}, file.path, true);
    expect(await file.gate(changed)).toEqual([]);
  });

  test("does not turn a recording from the sandbox into one that replays on real data", async () => {
    const file = stored(FILE.replace('"sandbox": false', '"sandbox": true'));
    await expect(record(shop({ pack: text("7") }), { sandbox: false }, file.path)).rejects.toThrow(
      "recorded in the sandbox",
    );
  });
});
