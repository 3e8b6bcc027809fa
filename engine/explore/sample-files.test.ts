import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { installed } from "../../fixtures/test-support/programs.js";
import { scratchFolder } from "../../fixtures/test-support/scratch.js";
import { fileTypeOf } from "../guess/file-types.js";
import { SAMPLE_FILES } from "./sample-files.js";

test("each sample is named as its type", () => {
  expect(Object.values(SAMPLE_FILES).map(([name]) => fileTypeOf(name))).toEqual(Object.keys(SAMPLE_FILES));
});

const PARSE_EACH_PART = `import sys, zipfile, xml.dom.minidom
with zipfile.ZipFile(sys.argv[1]) as archive:
    print(len([xml.dom.minidom.parseString(archive.read(name)) for name in archive.namelist()]))`;

test.runIf(installed("python3", "python3")).each([
  ["spreadsheet", "5"],
  ["document", "3"],
] as const)("another reader opens the %s, and parses its %s parts", (type, parts) => {
  const [name = "", content = ""] = SAMPLE_FILES[type] ?? [];
  const path = join(scratchFolder(), name);
  writeFileSync(path, content);
  expect(execFileSync("python3", ["-c", PARSE_EACH_PART, path], { encoding: "utf8" }).trim()).toBe(parts);
});
