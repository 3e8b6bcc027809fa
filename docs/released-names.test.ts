// Names that the manual has shown, and that users' programs rely on. More may come, but none of these may go.
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { uvSamplePath } from "../fixtures/artifacts/index.js";
import { crosscheck, inProject } from "../fixtures/test-support/gate.js";
import { CONFIG_KEYS } from "../src/config/schema.js";
import * as library from "../src/index.js";
import { CHECKS } from "../suites/index.js";
import released from "./released-names.json";

const lost = (words, present) => words.split(" ").filter((word) => word && !present.includes(word));

test("every check id and export", () => {
  expect(
    lost(
      released.checks,
      CHECKS.map(({ id }) => id),
    ),
  ).toEqual([]);
  expect(lost(released.exports, Object.keys(library))).toEqual([]);
});

test("the manual still shows every export, config key and flag", () => {
  const pages = readdirSync(inProject("docs")).filter((name) => name.endsWith(".md"));
  const words = pages.flatMap((name) => readFileSync(inProject(`docs/${name}`), "utf8").match(/[\w-]+/g));
  const names = [released.exports, released.configKeys, ...Object.values(released.flags)].join(" ");
  expect(lost(names, words)).toEqual([]);
});

test.each(Object.entries(released.flags))("every flag of %j", async (command, flags) => {
  const { stdout } = await crosscheck([...command.split(" ").filter(Boolean), "--help"]);
  expect(lost(flags, stdout.match(/(?<=^ {2}(-\w, )?)--[\w-]+/gm))).toEqual([]);
});

test("every config key, and every input of the action", () => {
  expect(lost(released.configKeys, CONFIG_KEYS)).toEqual([]);
  const { inputs } = parse(readFileSync(inProject("action.yml"), "utf8"));
  expect(lost(released.actionInputs, Object.keys(inputs))).toEqual([]);
});

test.each(Object.entries(released.fields))("every JSON field of %s", async (command, fields) => {
  const pathsIn = (value, path) => {
    if (Array.isArray(value) && value.length > 0) return value.flatMap((item) => pathsIn(item, path));
    const entries = typeof value === "object" ? Object.entries(value ?? {}) : [];
    return [path.join("."), ...entries.flatMap(([key, inner]) => pathsIn(inner, [...path, key]))];
  };
  // The C library has versioned symbols, and some that have no bytes.
  const elf = process.report.getReport().sharedObjects.find((path) => /\/libc\.so/.test(path));
  const file = { list: [], "oracle elf": [elf], "oracle rust": [uvSamplePath] }[command];
  const { stdout } = await crosscheck([...command.split(" "), ...file, "--json", "-"]);
  expect(lost(fields, pathsIn(JSON.parse(stdout), []))).toEqual([]);
});
