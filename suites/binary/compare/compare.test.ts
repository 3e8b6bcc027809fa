import { describe, expect, test } from "vitest";
import { writeElf } from "../../../fixtures/artifacts/elf-writer.js";
import { goQuestions, programQuestions } from "../../../fixtures/artifacts/index.js";
import { X86_64 } from "../../../fixtures/artifacts/machine-code.js";
import { writeMacho, writeUniversal } from "../../../fixtures/artifacts/macho-writer.js";
import { bytesAt } from "../../../oracles/binary.js";
import { openBinaries } from "../../../oracles/open.js";
import { requireRows } from "../ask/asking.js";
import { compareGoBuild } from "../go/build-truth.js";
import { rangesToRead } from "../inputs/places.js";
import { judgeBytes } from "./bytes.js";
import { compareCalls } from "./calls.js";
import { compareFunctions } from "./functions.js";
import { judgeListedInstructions } from "./instructions.js";
import { compareExports, compareImports } from "./linkage.js";
import { judgeReadings } from "./readings.js";
import { compareSections } from "./sections.js";
import { compareStrings } from "./strings.js";

const questions = [...programQuestions(), ...goQuestions()];
const opened = (name) => openBinaries(questions.find((question) => question.name === name).bytes);
const [elf, pe, macho, wasm] = ["program.elf", "program.dll", "program.dylib", "program.wasm"].map(opened);

/** The findings, each as its code and signature. */
const judging = (compare) => (slices, answer) =>
  judgeReadings("s", slices, (reading) => compare(reading, answer))
    .findings.map(({ severity, code, signature }) => [severity, code, signature].filter(Boolean).join(" "))
    .join(", ");
const editing = (rows, name, changes) => rows.map((row) => (row.name === name ? { ...row, ...changes } : row));
const lacking = (rows, ...names) => rows.filter(({ name }) => !names.includes(name));
const asRvas = (rows) => rows.map((row) => ({ ...row, address: row.address && row.address - pe[0].imageBase }));

describe("sections", () => {
  const judge = judging(compareSections);
  const rowsOf = ([{ sections }]) =>
    sections.map(({ name, address, size, offset }) => ({ name, address, size, offset }));
  const [inElf, inPe, inMacho, inWasm] = [elf, pe, macho, wasm].map(rowsOf);

  test.each([
    ["objdump's, with no symbol or string table", elf, lacking(inElf, "", ".symtab", ".strtab", ".shstrtab"), ""],
    [
      "Rizin's, with -1 for no address",
      elf,
      inElf.map((row) => ({ ...row, address: row.address || Number(2n ** 64n - 1n) })),
      "",
    ],
    ["a signed -1 for no address", elf, editing(inElf, ".symtab", { address: -1 }), ""],
    ["the same as a string", elf, editing(inElf, ".symtab", { address: "-1" }), ""],
    [
      "newer LLVM's, with a wasm section at its offset",
      wasm,
      inWasm.map((row) => ({ ...row, address: row.offset })),
      "",
    ],
    ["a wasm section at another address", wasm, editing(inWasm, "notes", { address: 1 }), "wrong-section notes"],
    ["Rizin's, with an empty .bss", pe, editing(inPe, ".bss", { size: 0 }), ""],
    [
      "Rizin's Mach-O names",
      macho,
      macho[0].sections.map((row, index) => ({ ...row, name: `${index}.${row.segment}.${row.name}` })),
      "",
    ],
    ["RVAs and a raw size", pe, asRvas(editing(inPe, ".text", { size: 512 })), ""],
    ["an RVA among whole addresses", pe, editing(inPe, ".text", { address: 0x1000 }), "wrong-section .text"],
    ["an offset as the address", elf, editing(inElf, ".text", { address: inElf[5].offset }), "wrong-section .text"],
    [
      "no address for a loaded section",
      elf,
      editing(inElf, ".text", { address: 2n ** 64n - 1n }),
      "wrong-section .text",
    ],
    ["null for what is left out", elf, requireRows("", editing(inElf, ".data", { size: null, offset: null })), ""],
    ["a wrong size", elf, editing(inElf, ".data", { size: 0 }), "wrong-section .data"],
    ["a wrong offset", pe, editing(inPe, ".data", { offset: 0 }), "wrong-section .data"],
    ["a lost one", elf, lacking(inElf, ".rodata"), "missing-section .rodata"],
    ["one of two with one name", macho, inMacho.toSpliced(3, 1), "missing-section __DATA,__const"],
    ["a repeated one", pe, [...inPe, inPe[0]], "invented-section .text"],
  ])("%s", (_, slices, rows, findings) => expect(judge(slices, rows)).toBe(findings));

  test("a universal file may be answered for one slice or for all, but not for a mixture", () => {
    const slices = openBinaries(
      writeUniversal([0n, 0x10000n].map((baseAddress) => writeMacho({ bits: 64, baseAddress }))),
    );
    const [first, second] = slices.map((slice) => rowsOf([slice]));
    expect([first, second, [...first, ...second]].map((rows) => judge(slices, rows))).toEqual(["", "", ""]);
    expect(judge(slices, second.with(0, first[0]))).toBe("wrong-section __TEXT,__text");
  });
});

describe("imports and exports", () => {
  const [imports, exports] = [compareImports, compareExports].map(judging);
  const [inElf, inPe, inMacho] = [elf, pe, macho].map(([binary]) =>
    binary.imports().map(({ name, library, ordinal }) => ({ name, library, ordinal })),
  );
  const withOrdinalsAs = (spell) =>
    inPe.map(({ name, library, ordinal }) => ({ name: name ?? spell(ordinal), library }));

  test.each([
    ["versions and repeats", elf, [...inElf, { name: "open_thing@V1", library: "libthing.so.1" }], ""],
    [
      "no delay import, and DLLs in another case",
      pe,
      lacking(inPe, "LateStart", "LateStop").map((row) => ({ ...row, library: row.library.toUpperCase() })),
      "",
    ],
    ["Rizin's ordinals", pe, withOrdinalsAs((ordinal) => `Ordinal_${ordinal}`), ""],
    ["objdump's ordinals", pe, withOrdinalsAs(() => "<none>"), ""],
    ["ordinals that a tool knows by name", pe, withOrdinalsAs((ordinal) => `Known${ordinal}A`), ""],
    ["Mach-O names with no _", macho, inMacho.map(({ name }) => ({ name: name.slice(1) })), ""],
    ["no ordinal", pe, lacking(inPe, null), "warn no-import-by-ordinal"],
    [
      "a wrong ordinal",
      pe,
      withOrdinalsAs((ordinal) => `#${ordinal === 7 ? 8 : ordinal}`),
      "invented-import ordinal 8, missing-import ordinal 7 of widget.dll",
    ],
    ["one delay import of two", pe, lacking(inPe, "LateStop"), "missing-import LateStop"],
    ["a lost one", elf, inElf.slice(1), "missing-import open_thing"],
    ["an export", elf, [...inElf, { name: "first_function" }], "invented-import first_function"],
    ["an invented one beside ordinals", pe, [...inPe, { name: "Ghost" }], "invented-import Ghost"],
    ["another DLL's", pe, editing(inPe, "OpenThing", { library: "widget.dll" }), "wrong-import OpenThing"],
    [
      "a library that is not needed",
      elf,
      editing(inElf, "open_thing", { library: "libc.so.6" }),
      "wrong-import open_thing",
    ],
  ])("imports: %s", (_, slices, rows, findings) => expect(imports(slices, rows)).toBe(findings));

  const exported = pe[0].exports().map(({ name, address }) => ({ name, address }));
  test.each([
    ["RVAs and an unused slot", [...asRvas(exported), { name: "", address: 0 }], ""],
    ["names alone", exported.map(({ name }) => ({ name })), ""],
    ["each twice, as from the COFF symbols too", [...exported, ...pe[0].globals()], ""],
    [
      "a static function",
      [...exported, { name: "local_function", address: 0x18000101fn }],
      "invented-export local_function",
    ],
    ["no forwarder", exported.filter(({ address }) => address), ""],
    [
      "a forwarder into the code",
      editing(exported, "moved_function", { address: exported[0].address }),
      "wrong-export moved_function",
    ],
    [
      "another slot's address",
      editing(exported, "last_function", { address: exported[0].address }),
      "wrong-export last_function",
    ],
    ["a lost one", exported.slice(1), "missing-export first_function"],
  ])("PE exports: %s", (_, rows, findings) => expect(exports(pe, rows)).toBe(findings));
});

// A call, a return, a call that nothing leads to, a tail call, and then code with no symbol.
const code = (name, digits, binding) => ({ name, type: "function", binding, bytes: Buffer.from(digits, "hex") });
const symbols = [
  code("leaf", "4889e5c3", "local"),
  code("f", "e8f7ffffffc3e8f1ffffffebef"),
  code("g", "e8eaffffffc3"),
  code("", "90c3", "local"),
];
const small = openBinaries(writeElf({ ...X86_64, baseAddress: 0x400000n, symbols }));
const functions = small[0].codeSymbols().map(({ name, address, size }) => ({ name, address, size }));
const at = (name, past = 0) => functions.find((row) => row.name === name).address + BigInt(past);

test.each([
  [
    "Rizin's names, and what analysis found",
    [...functions.map((row) => ({ ...row, name: `sym.${row.name}` })), { name: "main", address: at("g", 6) }],
    "",
  ],
  [
    "a made-up name, and a function split at an instruction",
    [...editing(functions, "leaf", { name: "entry0" }), { name: "sub_1", address: at("f", 6) }],
    "",
  ],
  ["a lost static one", lacking(functions, "leaf"), "missing-function leaf"],
  ["a wrong address", editing(functions, "f", { address: at("f", 1) }), "wrong-function f"],
  ["a wrong size", editing(functions, "f", { size: 12 }), "wrong-function f"],
  ["a wrong name", editing(functions, "leaf", { name: "root" }), "wrong-function root"],
  ["one inside another", [...functions, { name: "ghost", address: at("f", 6) }], "invented-function ghost"],
  ["one inside an instruction", [...functions, { name: "sub_1", address: at("f", 2) }], "invented-function sub_1"],
  ["one outside the code", [...functions, { name: "sub_1", address: 0x400000 }], "invented-function sub_1"],
])("functions: %s", (_, rows, findings) => expect(judging(compareFunctions)(small, rows)).toBe(findings));

test("a few functions that analysis found in padding warn, and many fail", () => {
  const padded = openBinaries(writeElf({ ...X86_64, symbols: [code("f", "660f1f840000000000c3")] }));
  const [f] = padded[0].codeSymbols();
  const stray = (past) => ({ name: `fcn.${past}`, address: f.address + BigInt(past) });
  const judge = (...rows) => judging(compareFunctions)(padded, [f, ...rows]);
  expect(judge(stray(2))).toBe("warn function-in-padding fcn.2");
  expect(judge(...[1, 2, 3, 4].map(stray))).not.toContain("warn");
  expect(judge({ ...stray(2), name: "ghost" })).toBe("invented-function ghost");
  // Between two sections of one segment.
  const inPadding = { name: "sub_1", address: 0x100000859n };
  expect(judging(compareFunctions)(macho, [inPadding])).toBe("warn function-in-padding sub_1");
});

test("where no symbol has a size, no function has to be listed, and a listed one has to be right", () => {
  const judge = judging(compareFunctions);
  expect([judge(pe, []), judge(macho, [{ name: "first_function", address: 0x100000801n }])]).toEqual([
    "",
    "wrong-function first_function",
  ]);
});

const call = (past, to = at("leaf")) => ({ from: at("f", past), to });
test.each([
  ["all, with the tail call", [call(0), call(6), call(11)], ""],
  ["only what direct flow reaches", [call(0)], "warn missing-call +6"],
  ["a lost one", [call(6)], "missing-call +0"],
  ["a wrong target", [call(0, at("g")), call(6)], "wrong-call +0"],
  ["a return address as the place", [call(0), call(6), call(5)], "invented-call +5"],
  ["one inside an instruction", [call(0), call(6), call(1)], "invented-call +1"],
  ["another function's", [call(0), call(6), call(13)], "invented-call +13"],
])("calls: %s", (_, rows, findings) => {
  expect(judging((reading) => compareCalls(reading, "f", rows))(small)).toBe(findings);
});

/** `f` is the given code, and its calls are given by how far into it they lie. Unnamed code with a call follows it. */
test.each([
  ["a jump inside the function", "7400c3", [0], "invented-call +0"],
  ["a call past the end", "c3", [1], "warn call-outside +1"],
  ["a call in what may be the cold part", "7401c3", [3], ""],
  ["a handler after a call that never returns", "7401c3e800000000e800000000", [3], "warn missing-call +8"],
  ["half of a case in a jump table", "ffe0e800000000e800000000c3", [2], "missing-call +7"],
  ["the last call of a function that never returns", "e800000000e800000000", [0], "missing-call +5"],
])("calls: %s", (_, digits, places, findings) => {
  const slices = openBinaries(writeElf({ ...X86_64, symbols: [code("f", digits), code("", "e800000000", "local")] }));
  const [{ address }] = slices[0].codeSymbols();
  const lengthAt = (place) => (digits.startsWith("74", 2 * place) ? 2 : 5);
  const rows = places.map((place) => ({
    from: address + BigInt(place),
    to: address + BigInt(place + lengthAt(place)),
  }));
  expect(judging((reading) => compareCalls(reading, "f", rows))(slices)).toBe(findings);
});

describe("where no symbol has a size", () => {
  const start = pe[0].codeSymbols().find(({ name }) => name === "calling_function").address;

  test("the first call that a function makes must be listed", () => {
    const judge = judging((reading, rows) => compareCalls(reading, "calling_function", rows));
    const [first, second] = [
      { from: start + 4n, to: start - 42n },
      { from: start + 13n, to: start - 11n },
    ];
    expect([[first, second], [first], [second]].map((rows) => judge(pe, rows))).toEqual(["", "", "missing-call +4"]);
  });

  test("a slice that lacks the function excuses no wrong call in the slice that has it", () => {
    const holding = (name) => writeMacho({ bits: 64, baseAddress: 0n, functions: [code(name, "e800000000c3")] });
    const slices = openBinaries(writeUniversal([holding("_other"), holding("_f")]));
    const judge = (to) => judging((reading) => compareCalls(reading, "_f", [{ from: 0x800, to }]))(slices);
    expect([judge(0x805), judge(0x806)]).toEqual(["", "wrong-call +0"]);
  });

  test("a listing may leave out only what nothing runs into", () => {
    const whole = [0, 1, 4, 9, 11, 13, 18, 20, 21].map((place, index, places) => ({
      address: start + BigInt(place),
      bytes: bytesAt(pe[0], start + BigInt(place), (places[index + 1] ?? 22) - place).toString("hex"),
      text: "",
    }));
    const judge = (rows) =>
      judgeListedInstructions("s", { slices: pe }, "calling_function", rows).findings.map(({ code }) => code);
    expect([whole, whole.toSpliced(7, 1), whole.toSpliced(2, 1)].map(judge)).toEqual([[], [], ["listing-gap"]]);
  });
});

describe("strings and bytes", () => {
  const constants = Buffer.concat([
    Buffer.from("\0first one\0  indented\0two\nlines\0héllo\0"),
    Buffer.from("wide\0", "utf16le"),
  ]);
  const file = writeElf({ ...X86_64, baseAddress: 0x400000n, constants });
  const slices = openBinaries(file);
  const row = (text, stored = text, shift = 0) => ({ text, offset: file.indexOf(stored) + shift });
  const whole = ["first one", "  indented", "lines"];

  test.each([
    ["none", [], ""],
    [
      "trimmed, escaped, wide and UTF-8 ones",
      [row("indented", "  ind"), row("two\\nlines", "two"), row("wide", "w\0i"), row("héllo")],
      "",
    ],
    ["by address", [{ text: "first one", address: 0x400000 + file.indexOf("first") }], ""],
    ["an offset as the address", [{ text: "first one", address: file.indexOf("first") }], "wrong-string first one"],
    ["an address that is not the offset's", [{ ...row("first one"), address: 0x400000 }], "wrong-string first one"],
    ["one byte early", [row("first one", "first", -1)], "wrong-string first one"],
    ["one byte late", [row("first one", "first", 1)], "wrong-string first one"],
    ["past the end", [{ text: "first one", offset: 2 ** 40 }], "wrong-string first one"],
    ["all without their last character", whole.map((text) => row(text.slice(0, -1))), "strings-cut last"],
    [
      "nearly all without their last character",
      [...whole, ...whole].map((text) => row(text.slice(0, -1))).concat(row("héllo")),
      "strings-cut last",
    ],
    ["a null address beside the offset", [{ ...row("first one"), address: null }], ""],
    ["all without their first", whole.map((text) => row(text.slice(1), text, 1)), "strings-cut first"],
  ])("strings: %s", (_, rows, findings) => expect(judging(compareStrings)(slices, rows)).toBe(findings));

  test("bytes are asked of code, constants, data and zero-filled memory, and must all be there", () => {
    const ranges = rangesToRead({ slices: pe, isGenerated: true });
    expect(ranges.map(({ name }) => name)).toEqual(["code", "constants", "data", "zeros"]);
    expect(rangesToRead({ slices: pe })).toHaveLength(3);
    const range = { name: "code", address: 0x180001000n, length: 3 };
    const codes = (answer) =>
      judgeBytes("s", pe, range, answer)
        .findings.map(({ code }) => code)
        .join();
    expect(["48b811", "0x48 0xB8 0x11", "b81102", "48b8", "48b81102", "no"].map(codes)).toEqual([
      "",
      "",
      "wrong-bytes",
      ...Array(3).fill("wrong-length"),
    ]);
  });
});

describe("Go", () => {
  const judge = judging(({ binary }, answer) => compareGoBuild(binary, answer));
  const [forked, local, plain] = [
    ["forked", "v1.2.0"],
    ["local", "v0.0.0"],
    ["plain/v2", "v2.10.0"],
  ].map(([name, version]) => ({ path: `example.com/${name}`, version }));
  const build = (dependencies, goVersion = "go1.22.3") => ({ goVersion, dependencies });

  test.each([
    ["modules as they were required", build([plain, local, forked], "1.22.3"), ""],
    ["a module as it was replaced", build([forked, { path: "../local", version: "(devel)" }, plain]), ""],
    [
      "a replacement denied",
      build([{ ...forked, replacement: null }, local, plain]),
      "wrong-module example.com/forked",
    ],
    ["a wrong version", build([forked, local, { ...plain, version: "v2.1.0" }]), "wrong-module example.com/plain/v2"],
    ["a lost module", build([forked, plain]), "missing-module example.com/local"],
    ["another toolchain", build([forked, local, plain], "go1.22"), "wrong-go-version"],
    ["nothing", null, "missing-build-info"],
  ])("%s", (_, answer, findings) => expect(judge(opened("go.elf"), answer)).toBe(findings));

  test("a file with no header may be said to have none, or the modules of its marked text", () => {
    const file = Buffer.from(goQuestions()[0].bytes);
    const slices = openBinaries(file.fill(0, file.indexOf("Go buildinf"), file.indexOf("Go buildinf") + 2));
    const answers = [null, build([forked, local, plain], "unknown"), build([forked, local])];
    expect(answers.map((answer) => judge(slices, answer))).toEqual(["", "", "missing-module example.com/plain/v2"]);
    expect(judge(elf, build([]))).toBe("invented-build-info");
  });
});
