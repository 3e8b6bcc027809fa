import { expect, test } from "vitest";
import type { JsonObject } from "../../contracts/core/json.js";
import { guessPathSpelling } from "./field.js";
import { guessFileTypes, holdsSecret, worthAsExample } from "./file-types.js";
import { guessForms, guessNumberForm, jsonExamplesIn, thingsListedIn, unquotedExamplesIn } from "./forms.js";
import { guessFirstNumber, guessPositionPart, positionsIn } from "./positions.js";
import { tokensIn } from "./prose.js";
import { variedRows } from "./rows.js";
import { guessArgumentSets, guessMakers } from "./together.js";

test.each([
  ["target_branch", "The URL of its page is shown afterwards", ["branch"], "likely"],
  ["base", "The branch to merge into", ["branch"], "likely"],
  ["base", "", [], "unsure"],
  ["owner", "", ["slug"], "likely"],
  ["tableName", "", ["identifier"], "likely"],
  ["language", "Such as en", ["language"], "likely"],
  ["language", "The programming language", ["programmingLanguage"], "likely"],
  ["code", "The Python code to run", ["program"], "likely"],
  ["code", "The currency", ["code"], "unsure"],
  ["project", "Its id or URL-encoded path", [], "unsure"],
  ["day", "As YYYY-MM-DD", ["date"], "unsure"],
])("%s, described as %j, looks like %j, %s", (key, description, value, sure) => {
  expect(guessForms(key, description)).toEqual({ value, sure });
});

test.each([
  ["processId", "process"],
  ["timeout_ms", "deadline"],
  ["lng", "longitude"],
  ["issue_number", "ordinal"],
  ["amount", undefined],
])("the number %s is a %s", (key, form) => {
  expect(guessNumberForm(key).value).toBe(form);
});

test.each([
  ["read_pdf", ["pdf"], "likely"],
  ["Only .py and .rs files are supported", ["python", "rust"], "likely"],
  ["Reads an image or audio file", ["image", "audio"], "likely"],
  ["Lints TypeScript", ["typescript"], "likely"],
  ["Finds the definition of a symbol", ["code"], "unsure"],
  ["Reads a file, and returns JSON. Go on with the next", [], "unsure"],
])("%j asks for %j, %s", (prose, value, sure) => {
  expect(guessFileTypes(prose)).toEqual({ value, sure });
});

test.each([
  ["fileAbsolutePath", "", "absolute"],
  ["path", "Must be relative to the vault", "relative"],
  ["filename", "Just the name, without any path separators", "bare"],
  ["uri", "Such as file:///a.ts", "uri"],
  ["path", "Absolute or relative", undefined],
])("the path %s, described as %j, is written %s", (key, prose, spelling) => {
  expect(guessPathSpelling(key, prose).value).toBe(spelling);
});

test.each([
  ["The city, e.g. New York, Oslo or San José. It must exist.", ["New York", "Oslo", "San José"]],
  ["A schedule (for example: */5 * * * *)", ["*/5 * * * *"]],
  ["Example: 12.5 kg", ["12.5 kg"]],
  ["地址，例如：北京 朝阳、上海。", ["北京 朝阳", "上海"]],
  ["Ein Ort, z. B. Bad Tölz", ["Bad Tölz"]],
  ['A city, e.g. "New York"', []],
  ["Whether to show examples in the reply", []],
])("the unquoted examples in %j are %j", (prose, examples) => {
  expect(unquotedExamplesIn(prose)).toEqual(examples);
});

test("an example of JSON, and the things that a refusal lists, are read from prose", () => {
  expect(jsonExamplesIn('As JSON, such as [{ "name": "a]" }] or [].')).toEqual(['[{"name":"a]"}]']);
  expect(thingsListedIn("Unknown vault: x. Available vaults: 'home', work.")).toEqual({
    kind: "vaults",
    names: ["home", "work"],
  });
});

test("a file that may be private, or is not the project's own work, is no example", () => {
  const names = ["src/a.ts", "src/a.test.ts", ".env.json", "credentials.json", "package-lock.json", "a.min.js"];
  expect(names.map(worthAsExample)).toEqual([1, 0.1, 0, 0, 0, 0]);
  const codes = ['const apiKey = "sk-12345678";', 'connect("db://me:pw@host")', "const apiKey = process.env.KEY;"];
  expect(codes.map(holdsSecret)).toEqual([true, true, false]);
});

test.each<[string, JsonObject, string | undefined, number]>([
  ["line", { type: "integer", description: "1-indexed" }, "line", 1],
  ["startLine", { type: "integer", description: "zero-based" }, "line", 0],
  ["character", { type: "number", minimum: 0 }, "column", 0],
  ["column", { type: "string" }, undefined, 1],
  ["symbol_name", { type: "string" }, "name", 1],
  ["query", { type: "string", description: "The symbol to look for" }, "name", 1],
  ["query", { type: "string" }, undefined, 1],
])("%s with %j is the %s of a position", (key, schema, part, first) => {
  expect([guessPositionPart(key, schema).value, guessFirstNumber(schema).value]).toEqual([part, first]);
});

test("positions are those of declared names, outside comments and strings", () => {
  expect(positionsIn('// area\nconst unit = "area";\nfunction area() {}\narea();')).toEqual([
    { name: "area", line: 2, column: 9 },
    { name: "area", line: 3, column: 0 },
    { name: "unit", line: 1, column: 6 },
  ]);
});

test.each([
  ["Provide either owner with repo, or url", [[["owner", "repo"], ["url"]]]],
  ["Either 'file_path' or both 'owner' and 'repo' must be given.", [[["filePath"], ["owner", "repo"]]]],
  ["Exactly one of url, path, repo is required", [[["path"], ["url"], ["repo"]]]],
  ["path and url are mutually exclusive", [[["path"], ["url"]]]],
  ["url Required unless path is given", [[["path"], ["url"]]]],
  ["owner requires repo", [[["owner", "repo"]]]],
  ["Missing required argument: repo", [[["repo"]]]],
  ["Shows the path or url of a page", []],
])("%j gives the sets %j", (prose, sets) => {
  const rules = guessArgumentSets(prose, ["path", "filePath", "url", "owner", "repo"]);
  expect(rules.map(({ value }) => value)).toEqual(sets);
});

const taking = (name: string, key?: string, description?: string) => ({
  name,
  inputSchema: key ? { required: [key], properties: { [key]: { type: "string", description } } } : {},
});
const TOOLS = ["connect", "list_connections", "open_project", "start_process", "new_tab", "page_snapshot"].map((name) =>
  taking(name),
);

test.each([
  [taking("find", "connectionId"), "", ["connect"], "unsure"],
  [taking("read_output", "pid"), "", ["start_process"], "unsure"],
  [taking("click", "target_id", "As returned by new_tab"), "", ["new_tab"], "likely"],
  [taking("click", "target", "The reference from the page snapshot"), "", ["page_snapshot"], "unsure"],
  [taking("build"), "Call open_project first", ["open_project"], "likely"],
  [taking("build"), "No active project", ["open_project"], "unsure"],
  [taking("find"), "Not connected", ["connect"], "unsure"],
  [taking("find"), "Could not connect to the host", [], "unsure"],
])("%j, refused with %j, needs %j, %s", (tool, refusal, value, sure) => {
  expect(guessMakers(tool, TOOLS, refusal)).toEqual({ value, sure });
});

test.each([
  ['- button "Send" [ref=e7]', "ref", "e7"],
  ['Your connectionId is "main".', "connectionId", "main"],
  ["Created task T-12", "id", "T-12"],
  ["Saved to /data/a.md.", "path", "/data/a.md"],
])("%j shows the %s %s", (line, key, value) => {
  expect(tokensIn(line)).toContainEqual(expect.objectContaining({ key, value }));
});

test.each([
  [
    { id: 1, type: "file" },
    { id: 2, type: "link" },
  ],
  [
    { id: 1, archived: false },
    { id: 2, archived: true },
  ],
  [{ id: 1 }, { id: 2, parent: 1 }],
  ["[FILE] a b", "[DIR] docs"],
  ["a.md", "b.png"],
])("after many like %j, %j is still chosen", (common, rare) => {
  expect(variedRows([...Array(100).fill(common), rare], 3)).toEqual([common, common, rare]);
});
