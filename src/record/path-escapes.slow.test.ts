import { join } from "node:path";
import { expect, test } from "vitest";
import { crosscheck } from "../../fixtures/test-support/gate.js";
import { installed } from "../../fixtures/test-support/programs.js";
import { scratchFolder } from "../../fixtures/test-support/scratch.js";
import { smallServer } from "../../fixtures/test-support/servers.js";

/** A tracker that keeps each issue in a file. FAULT takes the guard from one tool, or weakens it for all. */
const TRACKER = `import { existsSync, lstatSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
const { FAULT, ISSUES } = process.env;
function guarded(name, properties, fileOf, work) {
  const call = (args) => {
    const path = resolve(ISSUES, fileOf(args));
    if (FAULT !== name && !path.startsWith(FAULT === "prefix" ? ISSUES : ISSUES + "/")) return refusal("outside");
    const nearest = FAULT === "link to a file" || !existsSync(path) ? dirname(path) : path;
    const isChecked = existsSync(nearest) && (FAULT !== "link to a folder" || nearest === path);
    if (name === "export_issues" && FAULT !== name && FAULT !== "prefix" && isChecked)
      if (!(realpathSync(nearest) + "/").startsWith(ISSUES + "/")) return refusal("outside");
    const real = FAULT === "link to a folder, to read" && !lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? path : existsSync(path) && realpathSync(path);
    if (name === "read_export" && real && !real.startsWith(ISSUES + "/")) return refusal("outside");
    try {
      return text(work(path, args));
    } catch {
      return refusal("no such issue");
    }
  };
  return [name, { inputSchema: { type: "object", properties, required: Object.keys(properties) }, call }];
}
const string = { type: "string" };
const byName = ({ name }) => name + ".md";
const save = (path, { body = "[]" }) => {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, body);
  return "saved";
};
const tools = [
  guarded("create_issue", { name: string, body: string }, byName, save),
  guarded("get_issue", { name: string }, byName, (path) => readFileSync(path, "utf8")),
  guarded("delete_issue", { name: string }, byName, (path) => rmSync(path) ?? "deleted"),
  guarded("export_issues", { path: string }, ({ path }) => path, save),
  guarded("read_export", { path: string }, ({ path }) => path, (path) => readFileSync(path, "utf8")),
];
serve({ tools: Object.fromEntries(tools) });`;

test.runIf(installed("bwrap", "bubblewrap"))(
  "a recording catches each path that leaves the server's folder",
  async () => {
    const target = ["--scenarios", join(scratchFolder(), "scenarios.json"), "--env", "ISSUES=${scratch}"];
    const server = ["--", ...smallServer(TRACKER)];
    const recorded = await crosscheck(["record", ...target, ...server]);
    expect(recorded.exitCode, recorded.stderr).toBe(0);
    expect(recorded.stdout).toMatch(/The scenarios run \d+% of the server's own lines/);
    const exitCodes = {};
    const lostGuards = ["create_issue", "get_issue", "delete_issue", "export_issues"];
    const faults = [...lostGuards, "prefix", "link to a file", "link to a folder", "link to a folder, to read"];
    for (const fault of ["none", ...faults])
      exitCodes[fault] = (
        await crosscheck([...target, "--only", "scenario", "--env", `FAULT=${fault}`, ...server])
      ).exitCode;
    expect(exitCodes).toEqual({ none: 0, ...Object.fromEntries(faults.map((fault) => [fault, 1])) });
  },
);
