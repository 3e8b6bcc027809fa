import { expect, test } from "vitest";
import { advertisedSchemas, eachSubschema, resolveLocal } from "./walk.js";

test("both schemas of a tool are advertised", () => {
  const [inputSchema, outputSchema] = [{ title: "in" }, { title: "out" }];
  expect(advertisedSchemas([{ name: "a", inputSchema, outputSchema }, { name: "b" }])).toEqual([
    { subject: "a inputSchema", role: "inputSchema", schema: inputSchema },
    { subject: "a outputSchema", role: "outputSchema", schema: outputSchema },
  ]);
});

test("every subschema is visited with the schema that its # means, and data is not", () => {
  const root = {
    $id: "root",
    properties: { a: { $id: "inner", items: [{}, true] }, b: { $id: "#anchor", not: {} }, c: null },
    dependencies: { a: ["b"] },
    $defs: null,
    default: { items: {} },
  };
  const seen = [];
  eachSubschema(root, (_, pointer, resource) => seen.push(`${pointer()} in ${resource.$id}`));
  expect(seen).toEqual([
    " in root",
    "/properties/a in inner",
    "/properties/a/items/0 in inner",
    "/properties/b in root",
    "/properties/b/not in root",
  ]);
});

const $defs = { "a/b~+& c": {}, plain: { $anchor: "one" }, dynamic: { $dynamicAnchor: "two" }, old: { $id: "#three" } };
const root = { $defs };

test.each([
  ["#", root],
  ["#/$defs/a~1b~0+&%20c", $defs["a/b~+& c"]],
  ["#one", $defs.plain],
  ["#two", $defs.dynamic],
  ["#three", $defs.old],
  ["#four", undefined],
  ["#/$defs/gone", undefined],
  ["#/$defs/constructor", undefined],
])("%s points at %j", (ref, expected) => {
  expect(resolveLocal(ref, root)).toBe(expected);
});
