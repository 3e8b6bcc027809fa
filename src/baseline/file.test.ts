import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inProject } from "../../fixtures/test-support/gate.js";
import { scratchFolder } from "../../fixtures/test-support/scratch.js";
import { readBaseline, writeBaseline } from "./file.js";

const sampleOf = (version) => inProject(`src/baseline/samples/version-${version}.json`);

test.each([1, 2])("the sample of version %i opens whole", (version) => {
  expect(readBaseline(sampleOf(version), false)).toEqual(JSON.parse(readFileSync(sampleOf(version), "utf8")));
});

test("the sample of version 3 opens whole", () => {
  const { shared, ...stored } = JSON.parse(readFileSync(sampleOf(3), "utf8"));
  const [inputSchema] = Object.values(shared);
  const tools = ["delete_note", "get_note"].map((name) => ({ name, inputSchema }));
  expect(readBaseline(sampleOf(3), false)).toEqual({ ...stored, formatVersion: 2, catalog: { tools, prompts: [] } });
});

/** Over 1 MB when it is written plainly. */
function largeBaseline(ofFirstTool = {}) {
  const fields = (prefix) =>
    Object.fromEntries(Array.from({ length: 100 }, (_, index) => [prefix + index, { type: ["string", "null"] }]));
  const common = { type: "object", properties: { ...fields("common"), inner: { properties: fields("inner") } } };
  const tools = Array.from({ length: 40 }, (_, index) => ({
    name: `tool${index}`,
    description: 'Returns "$shared": true',
    inputSchema: { properties: { [`own${index}`]: { const: null }, common, ...(index === 0 && ofFirstTool) } },
    outputSchema: { properties: fields("inner") },
  }));
  return { ...readBaseline(sampleOf(2), false), catalog: { tools, prompts: [] } };
}

function written(baseline) {
  const path = join(scratchFolder(), "baseline.json");
  writeBaseline(path, baseline);
  expect(readBaseline(path, false)).toEqual(baseline);
  return readFileSync(path, "utf8");
}

test("a small baseline is written as plain JSON of version 2", () => {
  const baseline = readBaseline(sampleOf(2), false);
  expect(written(baseline)).toBe(`${JSON.stringify(baseline, null, 2)}\n`);
});

test("a large one holds each repeated part once, and a change to one tool changes one line", () => {
  const before = written(largeBaseline());
  expect(JSON.parse(before).formatVersion).toBe(3);
  expect(before.length).toBeLessThan(30_000);
  const lines = new Set(before.split("\n"));
  const after = written(largeBaseline({ added: { type: "number" } })).split("\n");
  expect(after.filter((line) => !lines.has(line))).toEqual([expect.stringContaining('"added"')]);
});

test("a server's own $shared key is kept", () => {
  expect(JSON.parse(written(largeBaseline({ odd: { $shared: "name" } }))).formatVersion).toBe(2);
});

test.each([
  ["is missing", (text) => text.replace(/"\w+": \{"properties"/, '"other": {"properties"')],
  ["holds itself", (text) => text.replace(/"(\w+)": \{"properties".*/, '"$1": [{"$$shared":"$1"}]')],
])("a file whose shared part %s is refused", (problem, damage) => {
  const baseline = join(scratchFolder(), "baseline.json");
  writeFileSync(baseline, damage(readFileSync(sampleOf(3), "utf8")));
  expect(() => readBaseline(baseline, true)).toThrow(new RegExp(`is damaged.*${problem}`));
});

test.each([
  ["cut short", (text) => text.slice(0, 200), /line \d+: not JSON.*Restore it/],
  [
    "left in a merge conflict",
    (text) => text.replace('  "seed"', '<<<<<<< HEAD\n  "seed"'),
    /line 3: not JSON.*<<<<<<</,
  ],
  ["missing a part", (text) => text.replace('"passed"', '"past"'), /is damaged.*passed.*--update-baseline/],
  ["some other file", () => '{ "name": "my-package" }', /is no baseline/],
  ["newer", (text) => text.replace('"formatVersion": 1', '"formatVersion": 4'), /newer.*Upgrade/],
  ["saved as UTF-16", (text) => Buffer.from(`\uFEFF${text}`, "utf16le"), /save it as UTF-8/],
])("a file that is %s is refused, even by an update", (_, damage, advice) => {
  const baseline = join(scratchFolder(), "baseline.json");
  const content = Buffer.from(damage(readFileSync(sampleOf(1), "utf8")));
  writeFileSync(baseline, content);
  for (const updateBaseline of [false, true]) expect(() => readBaseline(baseline, updateBaseline)).toThrow(advice);
  expect(readFileSync(baseline)).toEqual(content);
});
