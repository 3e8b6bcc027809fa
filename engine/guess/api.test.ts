import { expect, test } from "vitest";
import { checksHealth, complaintsIn, guessFieldRole, guessFieldType, guessPlaceInUrl } from "./api.js";

test.each([
  ['Bad: [{"code":"invalid_type","expected":"number","path":["items",0,"id"]}]', "items.*.id", { type: "number" }],
  ['[{"code":"invalid_enum_value","options":["a","b"],"path":["kind"]}]', "kind", { values: ["a", "b"] }],
  ["Invalid: user.age: Expected number, received string", "user.age", { type: "number" }],
  ["1 validation error for Page\nrows.0.at\n  Input should be a valid datetime", "rows.*.at", { format: "datetime" }],
  ["1 validation error for User\nname\n  Field required [type=missing]", "name", {}],
  ["json: cannot unmarshal string into Go struct field Repo.owner.id of type int64", "owner.id", { type: "number" }],
  ["json: cannot unmarshal object into Go value of type []*api.Repo", "", { type: "array" }],
  [
    "json: cannot unmarshal string into Go struct field Repo.owner of type struct { ID int }",
    "owner",
    { type: "object" },
  ],
  ["error decoding response body: missing field `total` at line 1 column 2", "total", {}],
  ["Error executing tool forecast: 'periods'", "periods", {}],
])("%j asks for %s", (error, path, wanted) => {
  const [first] = complaintsIn(error);
  expect([first?.path.join("."), first?.wanted]).toMatchObject([path, wanted]);
});

test("the words of a validator's message are no field", () => {
  expect(complaintsIn("Invalid input: expected array, received undefined")).toEqual([]);
});

test.each([
  ["error_message", "error", "string"],
  ["nextPageToken", "paging", "string"],
  ["has_more", "paging", "boolean"],
  ["ok", "success", "boolean"],
  ["status", "status", "string"],
  ["total_count", "data", "number"],
  ["is_private", "data", "boolean"],
])("the field %s is %s, and a %s", (key, role, type) => {
  expect([guessFieldRole(key).value, guessFieldType(key).value.type]).toEqual([role, type]);
});

test.each([
  ["block_id", "", "one segment"],
  ["repo", "As owner/name", "segments"],
  ["file_path", "", "segments"],
  ["path", "The API path to request", "anywhere"],
])("the argument %s (%j) is %s of a URL", (name, description, place) => {
  expect(guessPlaceInUrl(name, description).value).toBe(place);
});

test("a tool that checks the connection is told by its name", () => {
  expect(["health_check", "test_connection", "get_order_status"].map(checksHealth)).toEqual([true, true, false]);
});
