import { expect, test } from "vitest";
import { savedFrom } from "./judge-step.js";
import { linesOf } from "./lines.js";
import { saveFromProse } from "./save-from-prose.js";

test.each([
  ["a1", "Made note a1.", "Made note b22.", "b22"],
  ["c3", "id: a1\nid: b2\nid: c3", "id: x\nid: y\nid: z", "z"],
  ["/data/a.txt", "Wrote '/data/a.txt' today", "Wrote '/other/b.txt' today", "/other/b.txt"],
])("%s is found in %j by a pattern that also reads %j", (value, text, later, found) => {
  expect(savedFrom(saveFromProse(value, text), { text: later }, new Map())).toBe(found);
});

// Each of these took minutes while a pattern could backtrack.
test("long and repetitive texts are read to the end", () => {
  expect(saveFromProse("z9", `${"- node: abc\n".repeat(3000)}- node: z9`)).toBeUndefined();
  expect(saveFromProse("z9", `${"=".repeat(40_000)} z9`)).toBeDefined();
  expect(linesOf(`{"${'\\"'.repeat(500_000)}`)).toHaveLength(1);
  expect(linesOf("{\n".repeat(200_000))).toHaveLength(200_001);
});
