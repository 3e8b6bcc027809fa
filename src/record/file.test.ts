import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { diffLines } from "diff";
import fc from "fast-check";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { scenariosIn } from "../../contracts/core/scenario.js";
import { scratchFolder } from "../../fixtures/test-support/scratch.js";
import { withScenarios } from "./file.js";
import { stepText } from "./step-text.js";

const about = (tool, answer = "ok") => ({
  name: `${tool}: plain`,
  about: tool,
  recorded: true,
  shared: true,
  steps: [
    { id: 0, expect: answer, call: tool },
    { call: tool, args: { n: 1 }, refused: true },
  ],
});
const withAll = (text, ...scenarios) =>
  withScenarios(text, new Map(scenarios.map((one) => [one.name, one])), { sandbox: true, seed: 1 });
const base = withAll(undefined, about("get_m"), about("get_c"));

test("a new file is plain JSON, in order of the tools", () => {
  expect(base).toBe(`{
  "formatVersion": 2,
  "recorded": { "sandbox": true, "seed": 1 },
  "scenarios": {
    "get_c: plain": { "about": "get_c", "recorded": true, "shared": true, "steps": [
      { "call": "get_c",
        "expect": "ok" },
      { "call": "get_c", "args": { "n": 1 },
        "refused": true }
    ] },
    "get_m: plain": { "about": "get_m", "recorded": true, "shared": true, "steps": [
      { "call": "get_m",
        "expect": "ok" },
      { "call": "get_m", "args": { "n": 1 },
        "refused": true }
    ] }
  }
}
`);
});

test.each(["get_a", "get_f", "get_z"])("adding %s adds lines and changes none", (tool) => {
  const grown = withAll(base, about(tool));
  expect(diffLines(base, grown).filter(({ removed }) => removed)).toEqual([]);
  expect(scenariosIn(JSON.parse(grown)).map((one) => one.about)).toEqual(["get_c", "get_m", tool].sort());
});

test("two branches that change different tools merge in git", () => {
  const [ours, theirs] = [
    [about("get_c", "new"), about("get_a")],
    [about("get_m", "other"), about("get_z")],
  ];
  const folder = scratchFolder();
  const files = { ours: withAll(base, ...ours), base, theirs: withAll(base, ...theirs) };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const { status, stdout } = spawnSync("git", ["merge-file", "-p", ...Object.keys(files)], {
    cwd: folder,
    encoding: "utf8",
  });
  expect([status, stdout]).toEqual([0, withAll(base, ...ours, ...theirs)]);
});

test("comments, line ends and the layout of an unchanged step stay as they were typed", () => {
  const typed = base.replace(
    '{ "call": "get_c", "args": { "n": 1 },\n        "refused": true }',
    '// Why, and so on\n{"refused":true,\n"args":{"n":1},"call":"get_c"},',
  );
  expect(typed).toContain("// Why");
  const crlf = `// Ours\n${typed}`.replaceAll("\n", "\r\n");
  expect(withAll(crlf, about("get_c", "new"))).toBe(crlf.replace('"expect": "ok"', '"expect": "new"'));
});

test("a file of version 1 lists its scenarios for as long as it has any", () => {
  const old =
    '{ "formatVersion": 1, "recorded": { "sandbox": true, "seed": 1, "scenarios": ["a", "b"] }, "scenarios": { "a": [{ "call": "x" }], "mine": [{ "call": "y" }], "b": [{ "call": "z" }] } }';
  const recordedIn = (text) => scenariosIn(parse(text)).map(({ name, recorded }) => `${name} ${recorded}`);
  const grown = withAll(withScenarios(old, new Map([["a", undefined]])), about("get_c"));
  expect(recordedIn(grown)).toEqual(["mine false", "b true", "get_c: plain true"]);
  expect(JSON.parse(withScenarios(grown, new Map([["b", undefined]]))).recorded).toEqual({ sandbox: true, seed: 1 });
});

test("a step reads back as it was, however it is laid out", () => {
  const readsBack = (value) =>
    JSON.stringify(JSON.parse(stepText({ expect: value }))) === JSON.stringify({ expect: value });
  fc.assert(fc.property(fc.jsonValue({ maxDepth: 4, depthSize: "large" }), readsBack), { seed: 1, numRuns: 50 });
});
