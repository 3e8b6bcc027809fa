import { expect, test } from "vitest";
import { combinationsOf } from "./combinations.js";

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
