import { expect, test } from "vitest";
import { matcher } from "./globs.js";

test.each([
  ["*", ["", ".", "..", "a\nb", "a/../b", "a\\b"], []],
  ["del*", ["del", "del\r\nall", "del\u2028all", "del/.."], ["", "undel"]],
  ["a?b", ["a/b", "a\nb", "a.b"], ["ab"]],
  ["a/*", ["a/", "a/b/c"], ["a", "a\nb", "a_b"]],
  ['say"*', ['say"so"'], ["say"]],
  ["{get,list}_*", ["get_a", "list_b"], ["set_a"]],
])("%j matches %j and not %j", (glob, matched, others) => {
  expect([...matched, ...others].filter(matcher([glob]))).toEqual(matched);
});

test("a long name is matched, and one on which a glob would never end is refused", () => {
  expect(matcher(["*_all"])(`${"a".repeat(500)}_all`)).toBe(true);
  expect(() => matcher(["*a*a*a*a*a*b"])("a".repeat(5000))).toThrow("takes too long");
});
