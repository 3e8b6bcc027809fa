import { expect, test } from "vitest";
import { edgeValuesOf } from "./edge-values.js";

const edgesOf = (root) => [...edgeValuesOf(root, { root, texts: new Map() })];

test.each([
  [{ enum: ["a", "b"] }, ["a", "b"]],
  [{ type: "integer", minimum: 3, maximum: 9 }, [3, 9]],
  [{ type: "string", minLength: 2, maxLength: 3 }, ["xx", "xxx"]],
  [{ type: "array", items: { const: 1 }, maxItems: 2 }, [[], [1], [1, 1]]],
  [{ properties: { a: { enum: [1, 2] }, b: { const: 3 } }, required: ["b"] }, [{ b: 3 }, { a: 2, b: 3 }]],
])("%j has the edges %j", (schema, edges) => expect(edgesOf(schema)).toEqual(expect.arrayContaining(edges)));

test("a value of one type has no edges of another, and null comes last", () => {
  expect(edgesOf({ type: ["null", "boolean"] }).map((value) => typeof value)).toEqual(["boolean", "boolean", "object"]);
});
