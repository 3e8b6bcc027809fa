import { expect, test } from "vitest";
import { Random } from "./random.js";
import { SoleValues } from "./sole-values.js";
import { neighboursOf, Variations } from "./vary.js";

/** Every value that many variations give to one argument. */
function valuesOf(key, vary) {
  const variations = new Variations(new Random(1));
  return [...new Set(Array.from({ length: 100 }, () => vary(variations)[key]))];
}

const withHint = (args, hint) => (variations) => variations.withHint("tool", args, [hint], () => false);

test.each([
  [
    "a literal that it is compared with",
    { status: "new" },
    { kind: "equals", value: "draft", name: "status" },
    ["draft"],
  ],
  ["each side of a bound", { limit: 1 }, { kind: "bound", value: 50, name: "limit" }, [49, 50, 51]],
  [
    "each side of a bound on its length",
    { title: "A" },
    { kind: "bound", value: 4, ofLength: true },
    ["A a", "A an", "A and"],
  ],
  ["the prefix that it is searched for", { query: "tea" }, { kind: "text", value: "tag:" }, ["tag:tea"]],
  [
    "syntax that is parsed out of it",
    { body: "See" },
    { kind: "pattern", value: "\\[\\[a\\]\\]" },
    [expect.stringMatching(/^See .*\[\[a\]\]/)],
  ],
])("an argument gets %s", (_, args, hint, expected) => {
  expect(valuesOf(Object.keys(args)[0], withHint(args, hint))).toEqual(expect.arrayContaining(expected));
});

test.each([
  ["host", "internal.test"],
  ["command", "shutdown"],
  ["target", "http://internal.test"],
  ["name", "../up"],
])("%s never gets %s from the source", (name, value) => {
  expect(valuesOf(name, withHint({ [name]: "as it was" }, { kind: "equals", value, name }))).toEqual(["as it was"]);
});

test("a value from a reply is never changed in part, since a replay could not make it again", () => {
  const args = { id: "xkqzw", title: "Tea" };
  const vary = (variations) => variations.nearby(args, args, (value) => value === "xkqzw");
  expect([valuesOf("id", vary), valuesOf("title", vary).includes("TEA")]).toEqual([["xkqzw"], true]);
});

test("a text of an earlier call is tried under another name, beside what the two calls share", () => {
  const vary = (variations) =>
    variations.withBorrowed({ vault: "main", target: "x" }, [{ vault: "main", filename: "a.md" }]);
  expect([valuesOf("vault", vary), valuesOf("target", vary)]).toEqual([["main"], ["a.md"]]);
});

test("the one value that a server accepts is offered until a second one works", () => {
  const sole = new SoleValues([]);
  const offered = () => sole.among({ vault: "other" }, new Random(1));
  sole.note({ vault: "main" });
  expect(offered()).toEqual({});
  for (const vault of ["alpha", "beta"]) sole.note({ vault }, `Unknown vault: ${vault}`);
  expect(offered()).toEqual({ vault: "main" });
  sole.note({ vault: "second" });
  expect(offered()).toEqual({});
});

test("a text that quotes a path is not sent in another case or cut short, which would hide whose path it is", () => {
  expect(neighboursOf("Not found in '/srv/shop/notes'")).toEqual(["", " "]);
  expect(neighboursOf("tea and/or cake")).toContain("TEA AND/OR CAKE");
});
