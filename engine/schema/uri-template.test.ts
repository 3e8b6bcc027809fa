import { expect, test } from "vitest";
import { expand, variablesOf } from "./uri-template.js";

test.each([
  ["x://{a}/{b}", "x://1/p%20q%2Fr"],
  ["x://{+b}{#a}", "x://p%20q/r#1"],
  ["x://h{/a,a}{.a}", "x://h/1/1.1"],
  ["x://h{;a}{?none,a,b}{&a*}", "x://h;a=1?a=1&b=p%20q%2Fr&a=1"],
  ["x://{b:1}{?none}", "x://p"],
  ["x://h{?constructor}", "x://h"],
])("%s expands to %s", (template, uri) => {
  expect(expand(template, { a: "1", b: "p q/r" })).toBe(uri);
});

test.each(["x://{a", "x://a}", "x://{}", "x://{a b}", "x://{{a}}", "x://{=a}"])("%s is no template", (template) => {
  expect(variablesOf(template)).toBeUndefined();
});

test("a template's variables say which are optional, and which may hold slashes", () => {
  expect(variablesOf("x://{+a}{?b*}")).toEqual([
    { name: "a", isOptional: false, isPath: true },
    { name: "b", isOptional: true, isPath: false },
  ]);
});
