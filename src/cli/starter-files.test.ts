import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../../fixtures/test-support/files.js";
import { StarterFiles } from "./starter-files.js";

test("undoing removes new files and folders, restores a completed file, and spares what someone else wrote", () => {
  const folder = folderWith({ completed: "mine" });
  const at = (name) => join(folder, name);
  const files = new StarterFiles();
  for (const name of ["a/b/new", "edited", "appeared"]) files.reserve(at(name));
  files.adopt(at("completed"));
  for (const name of ["a/b/new", "edited", "completed"]) files.write(at(name), "ours");
  for (const name of ["edited", "appeared"]) writeFileSync(at(name), "mine");

  for (const name of ["edited", "appeared"]) expect(() => files.write(at(name), "ours")).toThrow("overwrites nothing");
  files.undo();
  const left = readdirSync(folder).map((name) => `${name}: ${readFileSync(at(name), "utf8")}`);
  expect(left).toEqual(["appeared: mine", "completed: mine", "edited: mine"]);
});
