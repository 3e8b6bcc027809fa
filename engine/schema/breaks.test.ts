import { expect, test } from "vitest";
import { breaksOf } from "./breaks.js";

const object = (properties, rest = {}) => ({ type: "object", properties, ...rest });
const breaks = (root, sample?) => [
  ...breaksOf(root, { root, path: [], inLocator: false, seed: 1, texts: new Map() }, sample),
];
const inWords = ({ path, constraint, lax }, value) =>
  `${lax ? "lax " : ""}${path.join("/")} ${constraint} ${JSON.stringify(value)}`;
const ofArgument = (name, schema) => breaks(object({ [name]: schema })).map((one) => inWords(one, one.broken[name]));
const WRONG = '{"unexpected":true}';

test.each([
  [{ type: "boolean" }, [`x type ${WRONG}`, "lax x type 1"]],
  [{ type: "null" }, []],
  [{ const: "a" }, ['x enum "not-in-the-enum"']],
  [{ enum: [1, 5, "a"] }, ["x enum 6"]],
  [{ type: "string", enum: ["a"] }, [`x type ${WRONG}`, 'x enum "not-in-the-enum"']],
  [
    { type: "string", minLength: 1, maxLength: 2 },
    [`x type ${WRONG}`, 'x minLength ""', 'x maxLength "xxx"', "lax x type 1"],
  ],
  [{ type: "string", minLength: 0, maxLength: 1e9 }, [`x type ${WRONG}`, "lax x type 1"]],
  [
    { type: "integer", minimum: 2, maximum: 5 },
    [`x type ${WRONG}`, "x minimum 1", "x maximum 6", 'lax x type "2"', "lax x integer 2.5"],
  ],
  [
    { type: "number", exclusiveMinimum: 0, exclusiveMaximum: 4, maximum: 1e300 },
    [`x type ${WRONG}`, "x exclusiveMinimum 0", "x exclusiveMaximum 4", 'lax x type "1"'],
  ],
  [{ type: "number", maximum: Number.MAX_SAFE_INTEGER }, [`x type ${WRONG}`, `x maximum ${2 ** 53}`, 'lax x type "1"']],
  [
    { type: "array", items: { enum: [1] }, minItems: 2, maxItems: 2 },
    [`x type ${WRONG}`, "x minItems [1]", "x maxItems [1,1,1]", 'lax x type "[1,1]"', "x/0 enum [2,1]"],
  ],
  [{ anyOf: [{ const: 1 }, { const: "a" }] }, ["x enum 2", 'x enum "not-in-the-enum"']],
  [{ type: "object", additionalProperties: false }, ["x type 7", 'x additionalProperties {"unknown_key":1}']],
  [
    { properties: { a: {}, b: { default: "b" } }, required: ["a", "b"] },
    ['x/a required {"b":"test"}', 'lax x/b required {"a":"test"}'],
  ],
])("%j is broken in each way, and no other", (schema, expected) => {
  expect(ofArgument("x", schema)).toEqual(expected);
});

test.each([
  ["offset", {}, true],
  ["skip", { default: 0 }, true],
  ["startIndex", { minimum: 0 }, true],
  ["max_results", { minimum: 1 }, true],
  ["row_limit", {}, true],
  ["page", {}, true],
  ["limit", { default: -1 }, false],
  ["limit", { minimum: -1 }, false],
  ["retry_count", {}, false],
  ["count_step", {}, false],
  ["skip_weight", {}, false],
  ["days_to_skip", {}, false],
])("whether %s with %j is tried at -1: %s", (name, rest, expected) => {
  expect(ofArgument(name, { type: "integer", ...rest }).includes(`${name} negative -1`)).toBe(expected);
});

test("a twin differs in the broken value alone, and a sample gives the others", () => {
  const rows = { type: "array", items: object({ kind: { enum: ["a", "b"] } }) };
  const sample = { path: "given", rows: [{ kind: "b" }, { kind: "a" }] };
  const all = breaks(object({ path: { type: "string" }, rows }, { required: ["path"] }), sample);
  expect(all.find(({ constraint }) => constraint === "enum")).toEqual({
    path: ["rows", 0, "kind"],
    constraint: "enum",
    broken: { path: "given", rows: [{ kind: "not-in-the-enum" }, { kind: "a" }] },
    mended: sample,
  });
});

test("without a sample, a required path is left out or mistyped, never made up, and has no twin", () => {
  const properties = { path: { type: "string", minLength: 2 }, on: { type: "boolean" } };
  const all = breaks(object(properties, { required: ["on", "path"], additionalProperties: false }));
  expect(all.map((one) => [inWords(one, one.broken), one.mended])).toEqual([
    ['path required {"on":false}', undefined],
    [`path type {"on":false,"path":${WRONG}}`, undefined],
  ]);
  const inList = breaks(object({ paths: { type: "array", items: { type: "string" }, maxItems: 1 } }));
  expect(inList.map((one) => [inWords(one, one.broken.paths), one.mended])).toEqual([
    [`paths type ${WRONG}`, { paths: [] }],
    ['lax paths type "[]"', { paths: [] }],
    [`paths/0 type [${WRONG}]`, undefined],
  ]);
});

test("a schema that holds itself is broken at each level down to a limit", () => {
  expect(breaks(object({ next: { $ref: "#" } })).map(({ path }) => path.length)).toEqual([1, 2, 3, 4, 5, 6, 7]);
});

test("a member is broken only in an object of its own branch, whichever branch the sample has", () => {
  const branch = (key) => object({ [key]: { type: "number" } }, { required: [key] });
  const all = breaks(object({ at: { anyOf: [branch("position"), branch("line")] } }), { at: { position: 3 } });
  const ofLine = all.filter(({ path }) => path.join() === "at,line");
  expect(new Set(ofLine.flatMap(({ broken }) => Object.keys(broken.at)))).toEqual(new Set(["line"]));
});
