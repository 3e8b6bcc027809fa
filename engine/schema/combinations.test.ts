import { expect, test } from "vitest";
import { combinationsOf, innerOptionsOf, isCombinationIn } from "./combinations.js";

const spelt = (schema) =>
  combinationsOf(schema).map(({ values, gives }) => [...Object.values(values), gives ?? []].flat().join(" "));

test("they hold each value, each optional argument, each pair, and each option of each action", () => {
  const properties = {
    action: { $ref: "#/$defs/action" },
    force: { type: ["boolean", "null"] },
    note: { type: "string" },
    id: { type: "string" },
  };
  const $defs = { action: { anyOf: [{ const: "add" }, { const: "drop" }] } };
  expect(spelt({ properties, required: ["action", "id"], $defs })).toEqual([
    ...["add", "drop", "false", "true", "note"],
    ...["add false", "drop false", "add true", "drop true"],
    ...["add note", "drop note"],
  ]);
});

test("a schema with thousands of choices gives few", () => {
  const properties = Object.fromEntries(Array.from({ length: 3000 }, (_, index) => [index, { type: "boolean" }]));
  expect(spelt({ properties })).toHaveLength(150);
});

test("inner options are the optional members and the choices of the objects and lists inside", () => {
  const change = {
    properties: { state: { enum: ["open", "done"] }, title: { type: "string" }, parent: { $ref: "#/$defs/change" } },
  };
  const item = { properties: { id: { type: "string" }, set: { $ref: "#/$defs/change" } }, required: ["id"] };
  const properties = { items: { type: "array", items: item }, kinds: { type: "array", items: { enum: ["a", "b"] } } };
  const options = innerOptionsOf({ properties, $defs: { change } });
  expect(options.slice(0, 7).map(({ keys, value }) => [keys.join("."), value ?? []].flat().join(" "))).toEqual([
    ...["kinds a", "kinds b", "items.set"],
    ...["items.set.state open", "items.set.state done", "items.set.title", "items.set.parent"],
  ]);
  const args = { items: [{ id: "1" }, { id: "2", set: { state: "done" } }], kinds: ["b"] };
  expect(options.filter((inner) => isCombinationIn(args, { values: {}, inner }))).toEqual([
    { keys: ["kinds"], value: "b" },
    { keys: ["items", "set"] },
    { keys: ["items", "set", "state"], value: "done" },
  ]);
});
