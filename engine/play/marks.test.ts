import { expect, test } from "vitest";
import { HOLE, Marker } from "./marks.js";

const marker = new Marker([], ["/home/kim/shop", "kim"]);

test.each([
  ["a colour code", "\u001b[35m"],
  ["a code that clears the line", "\u001b[01;31m\u001b[K"],
  ["an escaped line break", "a\\n"],
  ["a compiler's flag", "cc -I"],
])("a path or a name of this machine is found after %s", (_, before) => {
  expect(marker.marked(`${before}/home/kim/shop/a`)).toBe(`${before}${HOLE}/a`);
  expect(marker.marked(`${before}kim`)).toBe(before + HOLE);
});

test("neither is found inside a longer one", () => {
  expect(new Marker([], ["/home"]).marked("/srv/home")).toBe("/srv/home");
  expect(marker.marked("skim")).toBe("skim");
});

test.each([
  "/vault",
  "`/vault",
  "/My Vault",
  "vscode://file",
  "file:///vault",
  "http://localhost:5173/@fs",
  "--- a",
  "http://localhost:3000?file=",
])("a path of several names is found after %s", (before) => {
  expect(marker.marked(`${before}/home/kim/shop/a.md`)).toBe(`${before}${HOLE}/a.md`);
});

test("a site's path is not this machine's", () => {
  expect(marker.marked("See https://a.example/home/kim/shop")).toBe(`See https://a.example/home/${HOLE}/shop`);
});
