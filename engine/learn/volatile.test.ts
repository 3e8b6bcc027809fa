import { expect, test } from "vitest";
import { differenceBetween } from "./volatile.js";

const now = new Date();
test.each([
  [
    [
      { id: "a1", n: 1 },
      { id: "b2", n: 1 },
    ],
    { id: "c3", n: 1, more: 0 },
    undefined,
  ],
  [
    [
      { id: "a1", n: 1 },
      { id: "b2", n: 1 },
    ],
    { id: "c3", n: 2 },
    "/n",
  ],
  [["job 8f3a91bc77 is done", "job 11aa22bb33 is done"], "job 99zz is lost", ""],
  [
    [
      ["a", "b"],
      ["b", "a"],
    ],
    ["b", "c"],
    "",
  ],
  [
    [
      [
        { id: "x9", n: "a" },
        { id: "y8", n: "b" },
      ],
      [
        { id: "p7", n: "b" },
        { id: "q6", n: "a" },
      ],
    ],
    [
      { id: "z", n: "b" },
      { id: "w", n: "a" },
    ],
    undefined,
  ],
  [[{ at: now.toISOString() }], { at: "2031-01-01T00:00:00Z" }, undefined],
  [[{ text: "cost: $${x} ${y}" }], { text: "cost: $${x} ${y}" }, undefined],
  [[{ $ref: 1 }], { $ref: 1 }, undefined],
])("after %j, %j differs at %j", (befores, after, pointer) => {
  expect(differenceBetween(befores, after)?.pointer).toBe(pointer);
});

test("an exact comparison sees a new key", () => {
  expect(differenceBetween([{ a: 1 }], { a: 1, b: 2 }, { exact: true })).toBeDefined();
});

test("an exact comparison sees the first key of an empty object", () => {
  expect(differenceBetween([{}], { $a: 1 }, { exact: true })).toBeDefined();
});

test.each([
  [{ elapsed: 3 }, { elapsed: 4 }, undefined],
  [{ at: now.getTime() }, { at: now.getTime() + 1 }, undefined],
  [{ count: 3 }, { count: 4 }, "/count"],
])("after the number in %j, %j differs at %j", (before, after, pointer) => {
  expect(differenceBetween([before], after)?.pointer).toBe(pointer);
});
