import { expect, test } from "vitest";
import { ProjectReads } from "./project-reads.js";

const tool = { name: "search", inputSchema: { type: "object", properties: { path: { type: "string" } } } };

test("once a read with no path has listed the project, every such read is about it", () => {
  const reads = new ProjectReads(() => ["package.json", "README.md", "src", "docs"]);
  const isAboutIt = (args, text) => reads.has(tool, { tool: tool.name, args }, { text });
  isAboutIt({}, "Edit package.json, as README.md says");
  expect(isAboutIt({}, "No match")).toBe(false);
  expect(isAboutIt({ path: "." }, "README.md\npackage.json\nsrc")).toBe(true);
  expect([isAboutIt({}, "No match"), isAboutIt({ path: "notes" }, "No match")]).toEqual([true, false]);
});

test("a project with a single file is told by that one", () => {
  const reads = new ProjectReads(() => ["server.py"]);
  const isAboutIt = (args, text) => reads.has(tool, { tool: tool.name, args }, { text });
  expect([isAboutIt({ path: "notes" }, "server.py"), isAboutIt({ path: "." }, "server.py")]).toEqual([false, true]);
});
