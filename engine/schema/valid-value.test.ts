import { expect, test } from "vitest";
import { validValue } from "./valid-value.js";

// With no valid value there is no twin, and a tool's probes are skipped while the check passes on the other tools.

function valueFor(schema, name = "x") {
  const root = { type: "object", properties: { [name]: schema }, required: [name], $defs: { two: { const: 2 } } };
  return validValue(root, { root, path: [], inLocator: false, seed: 1, texts: new Map() })?.[name];
}
const text = { type: "string" };
const requiring = (properties) => ({ properties, required: Object.keys(properties) });

test.each([
  [{ enum: ["a", "b"] }, "a"],
  [{ enum: ["a", "b"], default: "b" }, "b"],
  [{ type: "boolean" }, false],
  [{ type: "boolean", default: true }, true],
  [{ type: "null" }, null],
  [{ type: "object" }, {}],
  [{ type: ["null", "integer"] }, 1],
  [{ type: "integer", minimum: 3 }, 3],
  [{ type: "integer", maximum: -2.5 }, -3],
  [{ type: "integer", minimum: 1.5, maximum: 9 }, 2],
  [{ type: "integer", exclusiveMinimum: 4 }, 5],
  [{ type: "integer", exclusiveMaximum: 1 }, 0],
  [{ type: "integer", multipleOf: 5 }, 5],
  [{ type: "number", exclusiveMinimum: 2, exclusiveMaximum: 3 }, 2.5],
  [{ type: "number", exclusiveMinimum: 2, maximum: 3 }, 2.5],
  [{ type: "number", minimum: -1, exclusiveMaximum: 0 }, -0.5],
  [{ ...text, minLength: 6 }, "testxx"],
  [{ ...text, maxLength: 2 }, "te"],
  [{ ...text, format: "date" }, "2020-01-01"],
  [{ ...text, pattern: "^[a-z]+$" }, "test"],
  [{ ...text, pattern: "^A{1,3}$", minLength: 2 }, "AA"],
  [requiring({ a: { ...text, pattern: "^A$" }, b: { ...text, pattern: "^B$" } }), { a: "A", b: "B" }],
  [{ type: "array", items: text }, []],
  [{ type: "array", prefixItems: [{ const: 1 }], items: { const: 2 }, minItems: 2 }, [1, 2]],
  [{ type: "array", items: [{ const: 1 }], minItems: 2 }, [1, "test"]],
  [{ $ref: "#/$defs/two" }, 2],
  [{ oneOf: [false, { ...text, format: "uri" }, { const: 3 }] }, 3],
  [
    { allOf: [requiring({ a: { type: "integer" }, b: { const: 1 } }), requiring({ a: { minimum: 4 }, c: text })] },
    { a: 4, b: 1, c: "test" },
  ],
  [{ required: ["a"], allOf: [{ properties: { a: { const: 1 } } }] }, { a: 1 }],
])("%j gets %j", (schema, expected) => {
  expect(valueFor(schema)).toEqual(expected);
});

test.each([
  ["a schema that requires itself", { $ref: "#" }],
  ["a reference to itself", { $ref: "#/properties/x" }],
  ["a huge string", { ...text, minLength: 1e6 }],
  ["a huge list", { type: "array", minItems: 1e6 }],
  ["a pattern with a look-ahead", { ...text, pattern: "^(?=A)" }],
])("%s gets no value", (_, schema) => {
  expect(valueFor(schema)).toBeUndefined();
});

test("a pattern that backtracks for ever is the server's fault", () => {
  expect(() => valueFor({ ...text, minLength: 60, pattern: "^(\\w+)+!$" })).toThrow(/backtracks/);
});

test.each([
  ["outputDir", text],
  ["s3Url", text],
  ["port", { type: "integer" }],
  ["port", { type: "number" }],
  ["pid", { type: "integer" }],
  ["x", { ...text, description: "The folder to read" }],
  ["x", { ...text, title: "Host" }],
  ["x", { ...text, format: "ipv4" }],
  ["x", { description: "A URL", allOf: [{ ...text, description: "Some text" }] }],
  ["files", { type: "array", items: text, minItems: 1 }],
  ["server", requiring({ name: text })],
])("%s with %j would be a made-up path or host, and gets no value", (name, schema) => {
  expect(valueFor(schema, name)).toBeUndefined();
});

test.each([
  ["profile", text, "test"],
  ["outputId", { ...text, description: "The id of the packed file" }, "test"],
  ["max_files", { type: "integer" }, 1],
  ["file", requiring({ weight: { type: "number" } }), { weight: 1 }],
  ["x", { type: "number", description: "The size of the file" }, 1],
  ["source", { enum: ["a"] }, "a"],
])("%s with %j only sounds like one", (name, schema, expected) => {
  expect(valueFor(schema, name)).toEqual(expected);
});
