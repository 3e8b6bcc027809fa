import { expect, test } from "vitest";
import { sha256 } from "../../contracts/core/sha256.js";
import { digestOf } from "./digest.js";
import { matches, mismatch } from "./match.js";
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
  [{ $like: "at <time>, <any>" }, "at Mon, 4 Jan 2027, ", undefined],
  [{ $like: "<time>!" }, "Sat Jan 02 2027 08:00:00 GMT-0500 (Turks & Caicos Time)!", undefined],
  [{ $like: "<time>" }, "NaN-NaN-NaN 0:0", ""],
  [{ $like: "at <time>" }, "at Invalid Date", ""],
  [{ $like: "usage: x <number>" }, "usage: x <number>", undefined],
  [{ $like: `${"<any>a".repeat(30)}b` }, "a".repeat(5000), ""],
  [{ $containsAll: [{ $any: "number" }, 1] }, [1, "x", 2], undefined],
  [{ $containsAll: [1, 1] }, [1, 2, 3], ""],
  [{ $values: [1, 2] }, { a: 1, b: 2 }, undefined],
  [{ $unordered: [{ $any: "number" }, 3] }, [1, 2], ""],
  [{ $sha256: sha256("a") }, 7, ""],
  [{ $values: [1] }, [1], ""],
  [{ $sha256: sha256("a") }, "a", undefined],
  [{ $sha256: sha256("a") }, "b", ""],
  [{ $$ref: "x" }, { $ref: "y" }, "/$ref"],
])("expectation %# differs where it should", (expected, actual, pointer) => {
  expect(mismatch(expected, actual)?.pointer).toBe(pointer);
});

test("a whole reference keeps its type, one in a pattern is no pattern, and $${ is text", () => {
  const variables = new Map(Object.entries({ id: 7, name: "a.b" }));
  const written = { id: "${id}", uri: "x/${id}", $matches: "^${name}$", text: "$${id}" };
  expect(filled(written, variables)).toEqual({ id: 7, uri: "x/7", $matches: "^a\\.b$", text: "${id}" });
});

test("a stored digest holds whether it is of a long integer's digits or of its rounded value", () => {
  const digests = ["9007199254740993", 9007199254740992, "9007199254740995"].map((id) => digestOf({ id }, {}).sha256);
  const sent = '{"id": 9007199254740993}';
  expect(digests.map((sha256) => matches({ $digest: { sha256 } }, sent))).toEqual([true, true, false]);
});
