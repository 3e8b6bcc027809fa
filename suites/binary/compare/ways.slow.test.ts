import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  goQuestions,
  inventoryQuestions,
  noSectionTableQuestion,
  otherInventoryQuestions,
  programQuestions,
  symbolQuestions,
} from "../../../fixtures/artifacts/index.js";
import { hostLibc, run } from "../../../fixtures/test-support/binutils.js";
import { WAYS } from "../../../fixtures/test-support/binutils-ways.js";
import { cachedPackage } from "../../../fixtures/test-support/cache.js";
import { installed } from "../../../fixtures/test-support/programs.js";
import { scratchFolder } from "../../../fixtures/test-support/scratch.js";
import { openBinaries } from "../../../oracles/open.js";
import { compareFunctions } from "./functions.js";
import { compareExports, compareImports } from "./linkage.js";
import { judgeReadings } from "./readings.js";
import { compareSections } from "./sections.js";
import { compareStrings } from "./strings.js";

const COMPARE = {
  sections: compareSections,
  imports: compareImports,
  exports: compareExports,
  functions: compareFunctions,
  strings: compareStrings,
};

const fromDebian = (path, debianPackage) => [path, () => installed(path, debianPackage) && path];
const fromNpm = (pinned, file) => [`${pinned} ${file}`, () => join(cachedPackage(pinned), file)];
function saved(bytes) {
  const path = join(scratchFolder(), "file");
  writeFileSync(path, bytes);
  return path;
}

describe.runIf(installed("objdump", "binutils") && installed("llvm-readobj", "llvm"))("real tools", () => {
  test.for([
    ...programQuestions().map(({ name, bytes }) => [name, () => saved(bytes)]),
    fromDebian("/bin/bash", "bash"),
    fromDebian(hostLibc, "libc6"),
    fromDebian("/usr/arm-linux-gnueabihf/lib/libm.so.6", "libc6-armhf-cross"),
    fromDebian("/usr/x86_64-w64-mingw32/lib/zlib1.dll", "libz-mingw-w64"),
    fromDebian("/usr/i686-w64-mingw32/lib/zlib1.dll", "libz-mingw-w64"),
    fromNpm("bufferutil@4.1.0", "prebuilds/win32-x64/bufferutil.node"),
    fromNpm("bufferutil@4.1.0", "prebuilds/win32-ia32/bufferutil.node"),
    fromNpm("bufferutil@4.1.0", "prebuilds/darwin-arm64/bufferutil.node"),
    fromNpm("node-pty@1.1.0", "prebuilds/win32-x64/conpty/OpenConsole.exe"),
    fromNpm("@lmdb/lmdb-darwin-arm64@3.5.6", "node.napi.node"),
    fromNpm("fsevents@2.3.3", "fsevents.node"),
    fromNpm("@esbuild/darwin-arm64@0.25.0", "bin/esbuild"),
    fromNpm("@esbuild/win32-x64@0.25.0", "esbuild.exe"),
  ])("agree with the oracles on %s, and an invented row does not", ([, find], { skip }) => {
    const path = find() || skip();
    const slices = openBinaries(path);
    let compared = 0;
    for (const [tool, way] of Object.entries(WAYS[slices[0].container])) {
      for (const [question, answer] of Object.entries(way)) {
        const judge = (rows) =>
          judgeReadings(`${tool} ${question}`, slices, (reading) => COMPARE[question](reading, rows));
        const rows = answer(path);
        const outcome = judge(rows);
        expect(outcome.findings.slice(0, 3)).toEqual([]);
        compared += outcome.compared;
        const invented = { name: "invented", text: "invented", library: "none", address: 1, offset: 1, size: 1 };
        expect(judge([...rows.slice(0, question === "strings" ? 9 : undefined), invented]).findings).toHaveLength(1);
      }
    }
    expect(compared).toBeGreaterThan(1);
  });
});

test.runIf(installed("llvm-nm", "llvm"))("the weak symbols that a Mach-O file defines itself are no imports", () => {
  const path = join(cachedPackage("@lmdb/lmdb-darwin-arm64@3.5.6"), "node.napi.node");
  const imports = openBinaries(path)[0]
    .imports()
    .filter(({ doubtful }) => !doubtful);
  expect(imports.map(({ name }) => name).sort()).toEqual(run("llvm-nm", ["-u", path]).trim().split("\n").sort());
});

const READERS = {
  elf: [
    ["readelf", "-aW"],
    ["objdump", "-p"],
    ["llvm-readobj", "--all"],
  ],
  pe: [["llvm-readobj", "--all", "--coff-imports", "--coff-exports"]],
  macho: [["llvm-objdump", "--macho", "--private-headers", "--bind", "--exports-trie", "--indirect-symbols", "--syms"]],
  wasm: [["llvm-objdump", "-h"]],
};

describe.runIf(installed("objdump", "binutils") && installed("llvm-readobj", "llvm"))("generated files", () => {
  test.each([
    ...[programQuestions(), symbolQuestions(), goQuestions(), inventoryQuestions(), otherInventoryQuestions()].flat(),
    noSectionTableQuestion(),
  ])("real readers complain of nothing in $name", ({ bytes }) => {
    const path = saved(bytes);
    for (const [program, ...flags] of READERS[openBinaries(path)[0].container])
      expect(spawnSync(program, [...flags, path], { encoding: "utf8" })).toMatchObject({ status: 0, stderr: "" });
  });

  test("the indirect symbol table, which radare2 and Rizin read, names each Mach-O import", () => {
    const path = saved(programQuestions().find(({ name }) => name === "program.dylib").bytes);
    const table = run("llvm-objdump", ["--macho", "--indirect-symbols", path]);
    expect(table.match(/(?<= )_\w+$/gm)).toEqual(
      openBinaries(path)[0]
        .imports()
        .map(({ name }) => name),
    );
  });
});
