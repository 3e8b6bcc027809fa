import { expect, test } from "vitest";
import { toToolReply } from "../../contracts/core/tool-reply.js";
import { isCalledWhole, readPages } from "./calls.js";

const replyWith = (structuredContent, text = "some rows") =>
  toToolReply({ result: { content: [{ type: "text", text }], structuredContent }, exchange: {} });
const ROWS = ["a", "b", "c", "d", "e"];
const from = (start = 0) => ROWS.slice(start, start + 2);

test.each([
  ["an offset", { skip: "{skip}" }, ({ skip }) => ({ rows: from(skip) }), "abcde", false],
  ["a page from 1", { page: "{page}" }, ({ page }) => ({ rows: from(2 * page - 2) }), "abcde", false],
  ["a page from 0", { page: "{pageIndex}" }, ({ page }) => ({ rows: from(2 * page) }), "abcde", false],
  [
    "a cursor",
    { at: "{cursor}" },
    ({ at = 0 }) => ({ rows: from(at), next_cursor: at < 4 ? at + 2 : null }),
    "abcde",
    false,
  ],
  [
    "a last page that comes again",
    { skip: "{skip}" },
    ({ skip }) => ({ rows: from(Math.min(skip, 4)) }),
    "abcde",
    false,
  ],
  [
    "a flag on the last page",
    { skip: "{skip}" },
    ({ skip }) => ({ rows: from(skip), has_more: skip < 2 }),
    "abcd",
    false,
  ],
  [
    "a refusal past the end",
    { skip: "{skip}" },
    ({ skip }) => (skip < 4 ? { rows: from(skip) } : { error: "no such page" }),
    "abcd",
    false,
  ],
  ["no way to the rest", {}, () => ({ rows: from(), truncated: true }), "ab", true],
  ["a larger total", {}, () => ({ rows: from(), total: 3 }), "ab", true],
  ["the same total", {}, () => ({ rows: from(), total: 2 }), "ab", false],
])("a list with %s", async (_, args, answer, rows, isCut) => {
  const server = { call: async (_tool, given) => replyWith(answer(given)) };
  const pages = await readPages(server, { tool: "list", args }, {}, ({ structured }) => structured.rows.length);
  expect([pages.replies.flatMap(({ structured }) => structured.rows).join(""), pages.isCut]).toEqual([rows, isCut]);
});

test.each([
  [{}, false],
  [{ has_more: false }, true],
  [{ complete: true }, true],
  [{ next_cursor: null }, true],
  [{ has_more: false, truncated: true }, false],
  [{ complete: true, next_offset: 2 }, false],
])("a list beside %j is called whole: %s", (fields, isWhole) => {
  expect(isCalledWhole(replyWith({ rows: from(), ...fields }))).toBe(isWhole);
});
