import { expect, test } from "vitest";
import { repositoryKeyOf } from "./folders.js";

test.each([
  ["repo_path", "Where the files are", "repo_path"],
  ["path", "Path to the repository", "path"],
  ["path", "File path relative to the repository root", undefined],
])("a git tool's %s that says %j", (key, description, expected) => {
  const inputSchema = { type: "object", properties: { [key]: { type: "string", description } } };
  expect(repositoryKeyOf({ name: "git_blame", inputSchema })).toBe(expected);
});
