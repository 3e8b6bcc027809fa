import { expect, test } from "vitest";
import { needsShortPaths } from "./short-paths.js";

const properties = { table: { type: "string", maxLength: 64 }, file: { type: "string", maxLength: 255 } };
const tool = { name: "describe", inputSchema: { type: "object", properties } };

test.each([
  [{ table: "/srv/shop/a.db" }, true],
  [{ file: "/srv/shop/a.db" }, false],
  [{ table: "/srv/shops" }, false],
  [{ table: "/scratch/a.db" }, false],
])("whether %j would be too long in another checkout is %s", (args, expected) => {
  expect(needsShortPaths(tool, args, new Map([["project", "/srv/shop"]]))).toBe(expected);
});
