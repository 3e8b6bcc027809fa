import { expect, test } from "vitest";
import type { JsonObject } from "../../contracts/core/json.js";
import { guessError, isEmpty, isRealResult } from "./reply.js";

/** `doubtful` is no real answer, but too unsure for a finding. */
type Verdict = "error" | "doubtful" | "answer";

const TABLE: [Verdict, value: unknown, tool?: string, args?: JsonObject][] = [
  ["error", { error: "fetch failed" }],
  ["error", '{"error":"no such note"}'],
  ["error", { ok: false, error: "invalid_auth" }],
  ["error", { success: false, error: { code: 5 }, data: null, results: [], count: 0 }],
  ["error", { error: "timed out", query: "tea" }, "search", { query: "tea" }],
  ["error", { result: "Error: no connection" }],
  ["error", { message: "Bad credentials", documentation_url: "https://example.com", status: "401" }],
  ["error", { status: "failed", message: "The disk is full" }],
  ["error", { isError: true, content: [{ type: "text", text: "no" }] }],
  ["error", [{ error: "no token" }]],
  ["error", "TypeError: x is not a function"],
  ["error", "Error searching libraries: TypeError: fetch failed"],
  ["error", "Failed to open the database"],
  ["error", "❌ **Error:** no project is open"],
  ["error", "### Error\nThe page was closed"],
  ["error", "Weather API error: 429"],
  ["error", "MCP error -32602: bad arguments"],
  ["error", "An unexpected error occurred. Please try again."],
  ["error", "Search failed: getaddrinfo EAI_AGAIN api.example.com"],
  ["error", "Request failed with status code 401"],
  ["error", "ENOENT: no such file or directory, open 'a.txt'"],
  ["error", "Unauthorized"],
  ["error", `Error: boom\n${"    at run (/app/a.js:1:2)\n".repeat(300)}`],
  ["error", { error: "fetch failed" }, "get_logs"],
  ["doubtful", "Note not found"],
  ["doubtful", "a.md: Error - ENOENT\n---\nb.md: Error - denied", "read_notes", { paths: ["a.md", "b.md"] }],
  ["answer", "a.md: Error - ENOENT\n---\nb.md:\ntea", "read_notes", { paths: ["a.md", "b.md"] }],
  ["doubtful", "Could not retrieve the forecast for Oslo"],
  ["doubtful", "Session 7 not found or already closed."],
  ["doubtful", "参数格式错误，请重试"],
  ["doubtful", "## 錯誤\n\n找不到任務"],
  ["doubtful", "Fehler: keine Verbindung"],
  ["doubtful", "# Deletion result\n\n## System Error\n\nNo task has that id"],
  ["doubtful", "Error: project not found", "check_project"],
  ["doubtful", "Invalid date"],
  ["doubtful", "WEATHER_KEY is not set."],
  ["doubtful", "No active session. Connect first."],
  ["doubtful", "Upload failed: quota"],
  ["doubtful", "Forecast for Oslo:\n\nError: fetch failed"],
  ["doubtful", "# Results\n\nError: fetch failed\n\nTips:\n- Check the name\n- Try again"],
  ["doubtful", { success: false, message: "Nothing was saved" }],
  ["doubtful", { success: false, error: "no key", provider: "acme" }],
  ["doubtful", { errors: [{ message: "Bad token" }], data: null }],
  ["doubtful", "Error: fetch failed", "read_logs"],
  ["doubtful", "Error fetching the logs: no project", "read_logs"],
  ["answer", ""],
  ["answer", []],
  ["answer", "No results found"],
  ["answer", "No matches found for 'error'"],
  ["answer", "No active sessions"],
  ["answer", "错误处理指南\n第一章"],
  ["answer", "No error"],
  ["answer", "Errors: 0"],
  ["answer", "2 tests failed"],
  ["answer", "Build failed: 3 errors"],
  ["answer", "Error handling in Go\n\nFunctions return an error."],
  ["answer", "Issue 7: the login page says not found when the session ends\nOpen\nBy Alpha\nTwo comments\nNo labels"],
  ["answer", "ERROR: disk full\nINFO: retrying\nINFO: done"],
  ["answer", "2020-01-15 09:30:00 ERROR connect ECONNREFUSED"],
  ["answer", "ERROR: connection refused", "tail_log"],
  ["answer", "TypeError: x is not a function\n    at run (/app/a.js:1:2)", "get_console_messages"],
  ["answer", "error: expected `;`\n --> src/main.rs:2:5"],
  ["answer", "error: missing semicolon", "lint_file"],
  ["answer", "Invalid JSON: unexpected end", "validate_json"],
  ["answer", "Error: as asked", "echo", { message: "Error: as asked" }],
  ["answer", { error: null, code: 0 }],
  ["answer", { error: 0.25 }],
  ["answer", { status: 404 }],
  ["answer", { errors: [], warnings: [] }],
  ["answer", { valid: false, error: "unexpected end" }],
  ["answer", { ok: false, errors: [{ line: 3, message: "missing semicolon" }] }],
  ["answer", { success: false, exitCode: 1, stdout: "1 failed" }],
  ["answer", { job: 7, status: "error", error: "out of memory" }, "get_job", { job: 7 }],
  ["answer", [{ error: "disk full" }, { error: "timeout" }]],
  ["answer", [{ level: "error", error: "disk full" }]],
];

test.each(TABLE)("%s: %j from %s", (verdict, value, tool, args) => {
  const guess = guessError({ refused: false, value }, { tool, args });
  expect(guess.value ? (guess.sure === "unsure" ? "doubtful" : "error") : "answer").toBe(verdict);
});

test("nothing in return for an empty list is no answer, but an empty search is", () => {
  const result = { content: [{ type: "text", text: "[]" }] };
  expect([{ paths: [] }, { query: "tea" }].map((args) => isRealResult(result, { args }))).toEqual([false, true]);
});

test("a refusal is certainly an error, whatever it says", () => {
  expect(guessError({ refused: true, value: "All is well" })).toEqual({ value: true, sure: "certain" });
});

test.each([
  [{ rows: [] }, true],
  [{ rows: [], tags: ["work"] }, false],
  ["No notes yet", true],
  ["Found 0 notes", true],
  ["Found 10 notes", false],
])("whether %j is empty: %s", (value, expected) => {
  expect(isEmpty({ value, text: typeof value === "string" ? value : JSON.stringify(value) })).toBe(expected);
});
