import { expect, test } from "vitest";
import { bounded } from "../../contracts/core/bounded.js";
import { Skip } from "../../contracts/core/outcome.js";
import { LATE } from "../../contracts/core/time.js";
import { dialectOf } from "./dialects.js";
import { validatorFor } from "./validator.js";

const DRAFT_7 = "http://json-schema.org/draft-07/schema#";
const LATEST = "https://json-schema.org/draft/2020-12/schema";
const text = { type: "string" };

test.each([
  [undefined, "2020-12"],
  [LATEST, "2020-12"],
  ["https://json-schema.org/draft/2019-09/schema", "2019-09"],
  [DRAFT_7, "draft-07"],
  ["http://json-schema.org/draft-06/schema", "draft-07"],
  ["http://json-schema.org/draft-04/schema#", undefined],
  [`${LATEST}/mine`, undefined],
  [`mine:${LATEST}`, undefined],
])("%s is the dialect %s", ($schema, expected) => {
  expect(dialectOf({ $schema })).toBe(expected);
});

test.each([
  ["a tuple of the latest dialect", { prefixItems: [text] }, ["a"], [1], "/0"],
  ["a tuple of draft-07", { $schema: DRAFT_7, items: [text] }, ["a"], [1], "/0"],
  ["a tuple of draft-07 that does not say so", { items: [text] }, ["a"], [1], "/0"],
  ["a schema whose validator would be a promise", { $async: true, ...text }, "a", 1, ""],
  ["a schema with unknown keywords", { id: "old", mine: 1, ...text }, "a", 1, ""],
  ["a schema with an $id", { $id: "urn:test:same", ...text }, "a", 1, ""],
  ["another schema with that $id", { $id: "urn:test:same", type: "number" }, 1, "a", ""],
  ["a schema that holds itself", { type: "array", items: { $ref: "#" } }, [[]], [[1]], "/0/0"],
  ["a schema with an $id that holds itself", { $id: "tree", type: "array", items: { $ref: "#" } }, [[]], [1], "/0"],
  ["a reference to an anchor", { items: { $ref: "#a" }, $defs: { a: { $anchor: "a", ...text } } }, ["a"], [1], "/0"],
  ["a key that every object inherits", { required: ["toString"] }, { toString: 1 }, {}, ""],
  ["a fractional multipleOf", { multipleOf: 0.01 }, 123456789.07, 0.015, ""],
  ["a pattern that the u flag refuses", { pattern: "^a\\-\\_$" }, "a-_", "b", ""],
  ["a pattern that needs the u flag", { pattern: "^\\p{L}$" }, "é", "p{L}", ""],
  ["a union, at its deepest error,", { anyOf: [text, { items: { items: text } }] }, [["a"]], [[1]], "/0/0"],
])("%s is enforced", (_, schema, valid, invalid, pointer) => {
  const validate = validatorFor(schema, "s");
  expect([validate(valid), validate(invalid)?.pointer]).toEqual([undefined, pointer]);
});

test("a validator keeps its own schema once another has been compiled", () => {
  const [lists, objects] = ["array", "object"].map((type) => validatorFor({ type, items: { $ref: "#" } }, "s"));
  expect([lists([[]]), objects({}), lists([{}])?.pointer]).toEqual([undefined, undefined, "/0"]);
});

test("a key that is not allowed is named", () => {
  expect(validatorFor({ additionalProperties: false }, "s")({ extra: 1 }).message).toMatch(/\(extra\)$/);
});

test.each([
  ["an invalid schema", { minLength: -1 }],
  ["a schema that is invalid in the dialect that it names", { $schema: LATEST, items: [text] }],
  ["an unknown dialect", { $schema: "mine" }],
  ["a dangling $ref", { $ref: "#/$defs/gone" }],
  ["a $ref to itself", { $ref: "#" }],
])("%s is a skip, and accepts nothing", (_, schema) => {
  expect(() => validatorFor(schema, "s")(1)).toThrow(Skip);
});

test("bounded work gives its result or its own error, and is stopped if it never ends", () => {
  expect(bounded(1000, () => 7)).toBe(7);
  expect(() => bounded(1000, () => JSON.parse("{"))).toThrow(SyntaxError);
  expect(bounded(20, () => /^(a+)+$/.test(`${"a".repeat(60)}!`))).toBe(LATE);
});

test.each([
  [3, 9, undefined],
  [3, 10, "must be multiple of 3"],
  [0.01, 19.99, undefined],
])("with multipleOf %d, %d has the problem %s", (multipleOf, value, message) => {
  expect(validatorFor({ multipleOf }, "s")(value)?.message).toBe(message);
});
