import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../../fixtures/test-support/files.js";
import { row } from "../../fixtures/test-support/gate.js";
import { installed } from "../../fixtures/test-support/programs.js";
import { git, repository } from "../../fixtures/test-support/sandbox.js";
import { scratchFolder } from "../../fixtures/test-support/scratch.js";
import { gateOn } from "../../fixtures/test-support/servers.js";
import { validateScenarios } from "../config/scenario-schema.js";
import { projectFilesOf } from "./project-files.js";
import { readUnder, writeUnder } from "./under-root.js";

const inSandbox = test.runIf(installed("git", "git") && installed("bwrap", "bubblewrap"));

inSandbox("the list has no hidden file, link or package, and says what is committed", () => {
  const project = repository({ "src/a.js": "a", "hidden.csv": "b", "node_modules/x/c.js": "c" });
  git(project, "add", "src");
  writeFileSync(join(project, "new.js"), "d");
  symlinkSync(join(project, "hidden.csv"), join(project, "link.csv"));
  const fixture = { path: folderWith({ "in/e.csv": "e" }), hidden: [] };
  const plan = { fixture, layers: [{ hidden: [join(project, "hidden.csv")] }] };
  expect(projectFilesOf(plan, project).map(({ path, origin }) => [path, origin])).toEqual([
    ["/scratch/in/e.csv", "fixture"],
    [join(project, "new.js"), "uncommitted"],
    [join(project, "src/a.js"), "committed"],
  ]);
});

test("writing follows no link and no .. out of the root", () => {
  const [root, outside] = [scratchFolder(), scratchFolder()];
  symlinkSync(outside, join(root, "folder"));
  symlinkSync(join(outside, "target"), join(root, "file"));
  expect(() => writeUnder(root, "/folder/a", Buffer.from("a"))).toThrow();
  writeUnder(root, "/file", Buffer.from("a"));
  writeUnder(root, "/../../deep/er", Buffer.from("a"));
  expect([readdirSync(outside), existsSync(join(root, "deep/er"))]).toEqual([[], true]);
});

test("reading follows no link, and waits for no pipe", () => {
  const [root, outside] = [folderWith({ "in/a.txt": "é", big: "x".repeat(2 ** 20 + 1) }), folderWith({ private: "b" })];
  symlinkSync(outside, join(root, "folder"));
  symlinkSync(join(outside, "private"), join(root, "file"));
  execFileSync("mkfifo", [join(root, "pipe")]);
  expect(readUnder(root, "/../in/a.txt")).toBe("é");
  for (const path of ["/folder/private", "/file", "/pipe", "/in", "/big", "/absent/a"])
    expect(readUnder(root, path), path).toBeUndefined();
});

const WRITER = `
  import { writeFileSync } from "node:fs";
  serve({ tools: { save: tool({ path: { type: "string" } }, ({ path }) => (writeFileSync(path, "total: 7"), text("Saved"))) } });`;

inSandbox.each([
  ["${scratch}/a.txt", "total: 7", undefined],
  ["${scratch}/a.txt", "total: 8", "step 1, save, gave another file content"],
  ["${scratch}/b.txt", undefined, "step 1, save, left no text file of at most 1 MiB at ${scratch}/b.txt"],
])("a step holds the file %s to %s", async (file, content, message) => {
  const scenarios = { given: [{ call: "save", args: { path: "${scratch}/a.txt" }, file, content }] };
  const report = await gateOn(WRITER, ["scenario.*"], { sandbox: true, scenarios });
  const { compared, findings } = row(report, "scenario.answers");
  expect([compared.count, findings[0]?.message]).toEqual([1, message]);
});

const READER = `
  import { readFileSync } from "node:fs";
  serve({ tools: { read: tool({ path: { type: "string" } }, ({ path }) => text(readFileSync(path, "latin1"))) } });`;
const STEPS = [
  { files: { "${project}/src/new/a.txt": "costs ${price}", "${scratch}/b.bin": { base64: "/w==" } } },
  { call: "read", args: { path: "${project}/src/new/a.txt" }, expect: "costs $${price}" },
  { call: "read", args: { path: "${scratch}/b.bin" }, expect: "ÿ" },
];

inSandbox("a files step writes where the server sees it, and never into the real project", async () => {
  const cwd = folderWith({ "src/main.js": "" });
  const report = await gateOn(READER, ["scenario.*"], { cwd, sandbox: true, scenarios: { given: STEPS } });
  expect([row(report, "scenario.answers").status, readdirSync(join(cwd, "src"))]).toEqual(["pass", ["main.js"]]);
});

test("outside the sandbox it is refused, and writes nothing", async () => {
  const cwd = folderWith({ "src/main.js": "" });
  await expect(gateOn(READER, ["scenario.*"], { cwd, scenarios: { given: STEPS } })).rejects.toThrow("with --sandbox");
  expect(readdirSync(join(cwd, "src"))).toEqual(["main.js"]);
});

test.each(["/etc/passwd", "a.txt", "${project}/../a.txt", "${project}"])("the path %s is refused", (path) => {
  expect(() => validateScenarios({ scenarios: { one: [{ files: { [path]: "" } }] } }, "f")).toThrow(
    "must be a path under",
  );
});
