import { expect, test } from "vitest";
import { guessFileField, guessList, isStatusLine } from "./binary-replies.js";
import { guessArgumentRole, guessToolRole, isForOtherFiles, speaksOfBinaries } from "./binary-tools.js";
import { isLikely } from "./guess.js";

const tools = (...names) => names.map((name) => ({ name }));
const others = (count) => tools(...Array(count).fill("list_notes"));

test.each([
  ["a disassembler among many tools", [...tools("disassemble"), ...others(20)], true],
  ["one mention among few tools", [{ name: "info", description: "Reads an ELF file." }, ...others(9)], true],
  ["one mention among many tools", [{ name: "info", description: "Reads an ELF file." }, ...others(10)], false],
  ["imports beside sections", tools("list_imports", "list_sections"), true],
  ["imports of a binary file", [{ name: "list_imports", description: "Of some binary file" }], true],
  ["imports of source code", tools("list_imports", "list_exports"), false],
])("a catalog with %s is about binaries: %s", (_, catalog, isAbout) => {
  expect(speaksOfBinaries(catalog)).toBe(isAbout);
});

test.each([
  ["open_binary", "open"],
  ["close_file", "close"],
  ["open_issue", "ask"],
  ["analyze", "analyse"],
  ["list_imports", "ask"],
  ["rename_function", undefined],
  ["run_binary", undefined],
])("%s has the role %s", (name, role) => expect(guessToolRole({ name }).value).toBe(role));

test.each([
  ["pe_imports", true],
  ["apk_info", true],
  ["elf_imports", false],
  ["list_imports", false],
])("%s is for other files than ELF: %s", (name, isOther) => expect(isForOtherFiles({ name }, "elf")).toBe(isOther));

test.each([
  ["file_path", "", true, "path"],
  ["binary", "", false, "path"],
  ["binary", "", true, "handle"],
  ["binary", "The path to it", true, "path"],
  ["offset", "", true, "skip"],
  ["note", "A path is no help here", true, undefined],
])("%s, %j, with an opener: %s, is a %s", (key, description, hasOpener, role) => {
  expect(guessArgumentRole(key, { type: "string", description }, { isRanged: false, hasOpener }).value).toBe(role);
});

test.each([
  ["fileSize", "size", true],
  ["length", "size", false],
  ["type", "format", false],
  ["SHA-256", "sha256", true],
])("the key %s is a file's %s, likely: %s", (key, field, isSure) => {
  expect([guessFileField(key).value, isLikely(guessFileField(key), field)]).toEqual([field, isSure]);
});

test.each([
  [["list_exports"], "symbols"],
  [["analyze", "strings"], "strings"],
  [["list_imports", "functions"], "imports"],
  [["imports_and_exports"], undefined],
])("%j is a list of %s", (names, list) => expect(guessList(names).value).toBe(list));

test.each([
  ["Found 12 matches", true],
  ["and 30 more", true],
  ["Hello, world", false],
])("%j speaks about its list: %s", (line, isStatus) => expect(isStatusLine(line)).toBe(isStatus));
