import { expect, test } from "vitest";
import type { JsonObject } from "../../contracts/core/json.js";
import { guessKind, isLocator } from "./field.js";
import { guessFileRole } from "./file-role.js";
import { guessPageField, guessPagingRole } from "./paging.js";
import { guessSecretName } from "./secret.js";
import { guessIntent, guessReadStyle, type SeenEffects, thingOf } from "./tool.js";

test.each<[name: string, intent: string, sure: string, readOnlyHint?: boolean, seen?: SeenEffects]>([
  ["list_issues", "read", "likely"],
  ["getUpdate", "read", "likely"],
  ["github-create-issue", "create", "likely"],
  ["modify_status", "change", "likely"],
  ["send_status", "change", "likely"],
  ["move_file", "change", "likely"],
  ["get_or_create_user", "create", "likely"],
  ["find_and_replace", "change", "likely"],
  ["delete_entities", "remove", "likely"],
  ["job_status", "read", "unsure"],
  ["query", "read", "unsure"],
  ["frobnicate", "change", "unsure"],
  ["run_report", "read", "certain", true],
  ["get_ticket", "change", "likely", false],
  ["get_ticket", "change", "certain", true, { changedState: true }],
  ["get_ticket", "create", "certain", undefined, { changedState: true, gaveNewIds: true }],
  ["delete_note", "remove", "certain", undefined, { changedState: true }],
  ["frobnicate", "create", "likely", undefined, { gaveNewIds: true }],
  ["frobnicate", "read", "likely", undefined, { gaveSameData: true }],
  ["frobnicate", "change", "unsure", false, { gaveSameData: true }],
  ["set_title", "change", "likely", undefined, { gaveSameData: true }],
])("%s is a %s, %s, with the hint %s and having seen %j", (name, value, sure, readOnlyHint, seen) => {
  expect(guessIntent({ name, annotations: { readOnlyHint } }, seen)).toEqual({ value, sure });
});

test.each([
  ["list_my_issues", "list", "likely", "issue"],
  ["get_issue_by_id", "get", "likely", "issue"],
  ["get_issue_details", "get", "likely", "issue"],
  ["get_branches", "get", "unsure", "branch"],
  ["recent_entries", "list", "unsure", "entry"],
  ["create_list", undefined, "likely", ""],
])("%s reads as a %s, %s, of %j", (name, value, sure, thing) => {
  expect([guessReadStyle(name), thingOf(name)]).toEqual([{ value, sure }, thing]);
});

test.each<[key: string, kind: string, sure: string, schema?: JsonObject]>([
  ["paginationToken", "cursor", "likely"],
  ["nextCursor", "cursor", "likely"],
  ["after", "cursor", "unsure"],
  ["after", "date", "likely", { description: "Only those made after this date" }],
  ["created_after", "date", "likely"],
  ["sessionToken", "id", "likely"],
  ["filePaths", "path", "likely"],
  ["rootDir", "folder", "likely"],
  ["target", "path", "unsure", { description: "The path to lint" }],
  ["target", "id", "unsure", { description: "The element reference from the snapshot" }],
  ["query", "query", "likely"],
  ["query", "sql", "likely", { description: "A SELECT statement" }],
  ["name", "url", "certain", { format: "uri" }],
  ["city", "name", "unsure"],
  ["depends_on", "id", "unsure", { description: "Array of ticket IDs that come first" }],
  ["assignee", "id", "unsure", { description: "The id of a user" }],
  ["parent", "id", "unsure", { description: "Optional parent page UUID" }],
  ["who", "name", "unsure", { description: "Name or id of a user" }],
])("the field %s is a %s, %s, with %j", (key, value, sure, schema) => {
  expect(guessKind(key, schema)).toEqual({ value, sure });
});

test("a word that only looks like sha or file is a name", () => {
  const keys = ["shape", "shard", "profile", "sha256", "logfile"];
  expect(keys.map((key) => guessKind(key).value)).toEqual(["name", "name", "name", "id", "path"]);
});

test.each<[string, JsonObject, boolean]>([
  ["webhook", {}, true],
  ["where", { description: "A folder to search" }, true],
  ["port", { type: "integer" }, true],
  ["process_id", { type: "integer" }, true],
  ["pids", { type: "integer" }, true],
  ["pid", { type: "string" }, true],
  ["file_id", {}, true],
  ["id", { description: "The id of a file" }, false],
  ["profile", {}, false],
])("whether %s with %j names a place: %s", (key, schema, expected) => {
  expect(isLocator(key, schema)).toBe(expected);
});

test.each([
  ["paginationToken", "cursor", "likely"],
  ["after", "cursor", "unsure"],
  ["skip", "offset", "likely"],
  ["per_page", "limit", "likely"],
  ["top_k", "limit", "unsure"],
  ["pageNumber", "page", "likely"],
  ["byteOffset", "bound", "likely"],
  ["maxDepth", "bound", "unsure"],
  ["title", undefined, "likely"],
])("in paging, %s is a %s, %s", (name, value, sure) => {
  expect(guessPagingRole(name)).toEqual({ value, sure });
});

test.each([
  ["nextPageToken", "next", "likely"],
  ["cursor", "next", "unsure"],
  ["has_more", "more", "likely"],
  ["isLastPage", "last", "likely"],
  ["truncated", "cut", "likely"],
  ["complete", "whole", "likely"],
  ["coverage status", "coverage", "likely"],
  ["status", undefined, "likely"],
  ["totalCount", "total", "likely"],
  ["total_books", "total", "likely"],
  ["total_price", undefined, "likely"],
])("beside a list of books, %s means %s, %s", (name, value, sure) => {
  expect(guessPageField(name, "books")).toEqual({ value, sure });
});

test.each([
  ["API_KEY", true, "certain"],
  ["PGPASSWORD", true, "certain"],
  ["--client-secret", true, "certain"],
  ["githubToken", true, "likely"],
  ["Authorization", true, "likely"],
  ["GITHUB_PAT", true, "likely"],
  ["STRIPE_KEY", true, "likely"],
  ["TOKEN_URL", true, "unsure"],
  ["KEY_FILE", true, "unsure"],
  ["MAX_TOKENS", true, "unsure"],
  ["PUBLIC_KEY", true, "unsure"],
  ["paginationToken", true, "unsure"],
  ["CONFIG_PATH", false, "likely"],
  ["MAPPING", false, "likely"],
  ["PASSENGERS", false, "likely"],
])("whether %s is a secret's name: %s, %s", (name, value, sure) => {
  expect(guessSecretName(name)).toEqual({ value, sure });
});

test.each([
  ["/app/__pycache__/a.pyc", "runtime", "likely"],
  ["/data/notes.db-shm", "runtime", "likely"],
  ["/data/server.log.1", "log", "likely"],
  ["/data/audit/today.json", "log", "unsure"],
  ["/data/catalog.json", "data", "unsure"],
])("the file %s is %s, %s", (path, value, sure) => {
  expect(guessFileRole(path)).toEqual({ value, sure });
});
