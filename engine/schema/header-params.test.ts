import { expect, test } from "vitest";
import { headerParams, headerValue } from "./header-params.js";

const marked = (name, type = "string") => ({ type, "x-mcp-header": name });

test.each([
  [{ a: marked("A"), b: { properties: { c: marked("C", "integer") } } }, [undefined, undefined]],
  [{ "x-mcp-header": { type: "string", default: marked("") } }, []],
  [{ a: marked(""), b: marked("two words"), c: marked(7) }, Array(3).fill("header-name-invalid")],
  [{ a: marked("Id"), b: marked("ID") }, [undefined, "header-name-repeated"]],
  [{ a: marked("A", "number"), b: marked("B", ["string", "null"]) }, Array(2).fill("header-type-invalid")],
  [{ a: { items: marked("A") }, b: { anyOf: [marked("B")] } }, Array(2).fill("header-out-of-reach")],
])("the properties %j have the problems %j", (properties, problems) => {
  expect(headerParams({ properties }).map(({ problem }) => problem?.code)).toEqual(problems);
});

test.each([
  ["us-west1", true],
  ["two words", true],
  ["世界", false],
  [" padded", false],
  ["a\nb", false],
  ["", false],
  ["=?base64?literal?=", false],
])("%j travels as it is: %s", (text, isPlain) => {
  expect(headerValue(text)).toBe(isPlain ? text : `=?base64?${Buffer.from(text).toString("base64")}?=`);
});

test("a header's argument is found by its path", () => {
  expect(headerParams({ properties: { a: { properties: { b: marked("B") } } } })).toMatchObject([{ path: ["a", "b"] }]);
});
