import { expect, test } from "vitest";
import { isMadeUp, madeUpLike } from "./made-up.js";

test.each([
  ["TOKEN", "xoxb-1234-abcdefghijklmnop", "xoxb-made-up-0001000000000"],
  ["AUTH", "Bearer abcdefgh", "Bearer made-up-0001"],
  ["KEY", "0123abcd-89ab-4def-8123-456789abcdef", "00000000-0000-0000-0000-000000000001"],
  ["PASSWORD", "horse-battery-staple-correct", "made-up-00010000000000000000"],
  [
    "HEADERS",
    '{"Authorization":"Bearer abcdefghij","Version":"2022"}',
    '{"Authorization":"Bearer made-up-0001","Version":"2022"}',
  ],
  ["LOGIN", '{"user":"ann","password":"hunter2"}', '{"user":"ann","password":"made-up-0001"}'],
  ["HOOK", "https://hooks.example.test/T1/secret", "https://made-up-0001.example.com"],
])("%s=%s becomes %s", (name, value, madeUp) => {
  expect([madeUpLike(name, value, 1), isMadeUp(madeUp), isMadeUp(value)]).toEqual([madeUp, true, false]);
});

test.each(["/home/a/key.json", "postgres://a:b@db/c", "line\nline"])("%j cannot be made up", (value) => {
  expect(madeUpLike("KEY", value, 1)).toBeUndefined();
});
