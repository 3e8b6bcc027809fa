import { expect, test } from "vitest";
import { namesSeveral, repositoryKeyOf } from "./folders.js";

test.each([
  ["repo_path", "Where the files are", "repo_path"],
  ["path", "Path to the repository", "path"],
  ["path", "Path to the Git repository (absolute or relative to the working directory)", "path"],
  ["path", "Any directory inside the repository", "path"],
  ["path", "Path to the file in the repository", undefined],
  ["path", "Directory within the repository to list", undefined],
  ["path", "Path to a repository file, relative to the root", undefined],
  ["path", "Path to the report", undefined],
  ["path", "File path relative to the repository root", undefined],
])("a git tool's %s that says %j", (key, description, expected) => {
  const inputSchema = { type: "object", properties: { [key]: { type: "string", description } } };
  expect(repositoryKeyOf({ name: "git_blame", inputSchema })).toBe(expected);
});

test.each([
  ["See .env.example and .github/workflows", false],
  ['[".env", ".git"]', true],
  ["It holds .git and .env.", true],
])("whether %j lists a folder", (text, expected) => {
  expect(namesSeveral([".env", ".env.example", ".git"], text, "")).toBe(expected);
});
