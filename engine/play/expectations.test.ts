import { expect, test } from "vitest";
import { withoutTimes } from "../guess/times.js";
import { differenceBetween } from "../learn/volatile.js";
import { mismatch } from "./match.js";
import { filled } from "./variables.js";

test.each([
  [{ a: 1 }, { a: 1, b: 2 }, undefined],
  [{ a: null }, {}, "/a"],
  [{}, [], ""],
  [[1, 2], [1, 2, 3], ""],
  [[{ a: 1 }, { a: 2 }], [{ a: 2 }, { a: 1 }], "/0/a"],
  [1, "1", ""],
  [{ $any: "integer" }, 1.5, ""],
  [{ $any: ["string", "null"] }, null, undefined],
  [{ a: { $any: true } }, {}, "/a"],
  [{ $contains: "low" }, "Slow", undefined],
  [{ $contains: { id: 2 } }, [{ id: 1 }, { id: 2 }], undefined],
  [{ $contains: "a" }, ["ab"], ""],
  [{ $matches: "^a+$" }, "aab", ""],
  [{ $length: 2 }, "é😀", undefined],
  [{ $length: 0 }, null, ""],
  [{ $length: 1, $contains: 2 }, [1], ""],
  [{ $unordered: [{ $any: "number" }, 1] }, [1, 2], undefined],
  [{ $unordered: [1, 1] }, [1, 2], ""],
  [{ a: 1, $absent: ["b"] }, { a: 1, b: null }, ""],
  [{ $json: { a: 1 } }, '{\n "a": 2 }', "/a"],
  [{ $lines: ["Made: ", { a: 1 }, "end"] }, 'Made: {\n  "a": 1,\n  "b": "}"\n}\nend', undefined],
  [{ $like: "took <number> ms, id <word>." }, "took 1.5 ms, id a.b.", undefined],
  [{ $like: "took <number> ms" }, "took NaN ms", ""],
  [{ $like: "id <word>." }, "id .", ""],
  [{ $like: "at <time>, <any>" }, "at Mon, 4 Jan, ", undefined],
  [{ $like: "at <time>" }, "at Invalid Date", ""],
  [{ $like: "usage: x <number>" }, "usage: x <number>", undefined],
  [{ $like: `${"<any>a".repeat(30)}b` }, "a".repeat(5000), ""],
  [{ $containsAll: [{ $any: "number" }, 1] }, [1, "x", 2], undefined],
  [{ $containsAll: [1, 1] }, [1, 2, 3], ""],
  [{ $$ref: "x" }, { $ref: "y" }, "/$ref"],
])("expectation %# differs where it should", (expected, actual, pointer) => {
  expect(mismatch(expected, actual)?.pointer).toBe(pointer);
});

test("a whole reference keeps its type, one in a pattern is no pattern, and $${ is text", () => {
  const variables = new Map(Object.entries({ id: 7, name: "a.b" }));
  const written = { id: "${id}", uri: "x/${id}", $matches: "^${name}$", text: "$${id}" };
  expect(filled(written, variables)).toEqual({ id: 7, uri: "x/7", $matches: "^a\\.b$", text: "${id}" });
});

const now = new Date();
test.each([
  now.toISOString(),
  now.toISOString().slice(0, 10),
  now.toISOString().replace(/[:.]/g, "-"),
  now.toString(),
  now.toUTCString(),
  now.toDateString(),
  now.toLocaleString("en-US"),
  now.toLocaleString("de-DE"),
  now.toLocaleDateString("en-US", { dateStyle: "long" }),
  String(now.getTime()),
  "3 seconds ago",
  "12.5 ms",
])("%s is a time", (time) => {
  expect(withoutTimes(`at ${time}.`, "T")).toBe("at T.");
});

test.each(["2020-01-15T09:30:00Z", "Jan 15, 2020", "1234567890", "version 1.2.3", "5 items"])("%s is data", (text) => {
  expect(withoutTimes(text, "T")).toBe(text);
});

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
