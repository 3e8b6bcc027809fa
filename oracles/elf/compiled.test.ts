import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { build, readelfSections, readelfSymbols } from "../../fixtures/test-support/binutils.js";
import { installed } from "../../fixtures/test-support/programs.js";
import { fullName, hex, openElf } from "./index.js";

// Each symbol holds bytes that name it, so a range is proven by what it reads, whatever the layout.
const marked = (name, text, directive = ".globl") =>
  `${directive} ${name}\n.type ${name},%function\n${name}: .ascii "${text}"\n.size ${name},.-${name}\n`;

const SOURCES = {
  "data.c": `
    #include <stdio.h>
    char inited[] = "initial data";
    char zeroed[64];
    int common_one;
    __thread char tls_first[] = "first tls";
    __thread char tls_second[] = "second tls";
    __thread char tls_zeroed[32];
    static int chosen(void) { return 1; }
    static void *resolver(void) { return chosen; }
    int pick(void) __attribute__((ifunc("resolver")));
    int main(void) { return fputs(inited, stdout); }`,
  "one.s": `.text\n${marked("fa", "code of fa..")}${marked("helper", "1st.", ".local")}${marked("alone", "code of lone")}
    .globl fa_alias\n.type fa_alias,%function\n.set fa_alias,fa\n.size fa_alias,12
    .globl absval\n.set absval,0x1040\n.size absval,4
    .globl outer\n.type outer,%function\nouter: .ascii "out."\n${marked("inner", "in..")}.size outer,.-outer
    .globl nosize\n.type nosize,%function\nnosize: .ascii "none"
    .section .text.other,"ax"\n${marked("elsewhere", "other section...")}`,
  "two.s": `.text\n${marked("helper", "the 2nd.", ".local")}`,
  "versions.s": `.text\n${marked("old", "old api.")}${marked("new", "the new api.")}${marked("plain", "same")}
    .symver old,api@V1,remove\n.symver new,api@@V2,remove`,
  "versions.map": "V1 { global: api; plain; local: *; }; V2 { global: api; } V1;",
  "many.s": Array.from({ length: 66_000 }, (_, n) => `.section .text.f${n},"ax"\n${marked(`f${n}`, `#${n}`)}`).join(""),
};

describe.runIf(installed("gcc", "gcc") && installed("readelf", "binutils"))("compiled programs", () => {
  const folder = mkdtempSync(join(tmpdir(), "crosscheck-test-"));
  const open = (name) => openElf(join(folder, name));
  const only = (elf, name) => {
    const { candidates, ambiguity } = elf.lookUp(name);
    expect({ name, count: candidates.length, ambiguity }).toEqual({ name, count: 1, ambiguity: null });
    return candidates[0];
  };
  const textOf = (elf, name) => elf.bytesOf(only(elf, name)).toString().replace(/\0$/, "");

  beforeAll(() => {
    const inputs = "data.c one.s two.s -z noexecstack -fcommon -rdynamic";
    build(folder, SOURCES, [
      `gcc -pie -fPIE -g ${inputs} -o pie`,
      `gcc -no-pie -fno-PIE ${inputs} -o nopie`,
      "gcc -c -fcommon data.c one.s many.s",
      "gcc -shared -nostdlib versions.s -Wl,--version-script=versions.map,--hash-style=gnu -o versions.so",
      "strip versions.so -o stripped.so",
      "objcopy --only-keep-debug pie pie.debug",
      "objcopy --change-section-address .text=0x5000 one.o moved.o",
      "ld one.o -e fa -Ttext=0xffffffff81000124 -o high",
    ]);
  });
  afterAll(() => rmSync(folder, { recursive: true }));

  test.each(["pie", "nopie"])("%s: code, data and thread-local data map to their own bytes", (name) => {
    const elf = open(name);
    expect(["fa", "inited", "tls_first", "tls_second"].map((symbol) => textOf(elf, symbol))).toEqual([
      "code of fa..",
      "initial data",
      "first tls",
      "second tls",
    ]);
    const inited = only(elf, "inited");
    expect(inited.address).toBe(readelfSymbols(join(folder, name)).find((row) => row.name === "inited").value);
    expect(BigInt(inited.fileOffset)).not.toBe(inited.address);
    expect(elf.bytesAt(inited.address + 8n, 4).toString()).toBe("data");
    expect(elf.bytesAt(only(elf, "zeroed").address, 4)).toHaveLength(0);
    expect(elf.type).toBe(name === "pie" ? "shared" : "executable");
  });

  test("a relocatable file counts from the start of each section", () => {
    const elf = open("one.o");
    const [fa, elsewhere] = [only(elf, "fa"), only(elf, "elsewhere")];
    expect([fa.address, elsewhere.address]).toEqual([0n, 0n]);
    expect([textOf(elf, "fa"), textOf(elf, "elsewhere")]).toEqual(["code of fa..", "other section..."]);
    expect(elf.bytesAt(6n, 100, elsewhere).toString()).toBe("section...");
    expect(elf.aliasesOf(fa)).toEqual(["fa_alias"]);
    expect(textOf(open("data.o"), "tls_second")).toBe("second tls");
    expect(elf.bytesAt(0n, 4)).toHaveLength(0);
    expect([only(open("moved.o"), "fa").address, textOf(open("moved.o"), "fa")]).toEqual([0x5000n, "code of fa.."]);
  });

  test.each([
    ["pie", "zeroed", /NOBITS/],
    ["pie", "tls_zeroed", /NOBITS/],
    ...(process.arch === "x64" ? [["nopie", "stdout", /NOBITS/]] : []),
    ["pie", "absval", /absolute/],
    ["pie", "fputs", /undefined/],
    ["pie", "nosize", /size is 0/],
    ["pie", "_end", /size is 0/],
    ["data.o", "common_one", /common/],
    ["pie.debug", "fa", /separate debug file/],
    ["versions.so", "V1", /absolute/],
  ])("%s: %s has no bytes, and says why", (file, name, reason) => {
    expect(only(open(file), name)).toMatchObject({ fileOffset: null, reason: expect.stringMatching(reason) });
  });

  test("with no section headers, the segments place data and refuse what is not in the file", () => {
    const elf = openElf(readFileSync(join(folder, "nopie")).fill(0, 40, 48).fill(0, 60, 64));
    expect(["fa", "inited", "tls_second"].map((name) => textOf(elf, name))).toEqual([
      "code of fa..",
      "initial data",
      "second tls",
    ]);
    expect(["zeroed", "tls_zeroed", "absval"].map((name) => only(elf, name).fileOffset)).toEqual([null, null, null]);
    expect(only(elf, "tls_zeroed").reason).toMatch(/\.tbss/);
  });

  test.each(["versions.so", "stripped.so"])("%s: a name gives each version once, the default first", (file) => {
    const elf = open(file);
    const { candidates, ambiguity } = elf.lookUp("api");
    expect(candidates.map(fullName)).toEqual(["api@@V2", "api@V1"]);
    expect(ambiguity).toMatch(/several versions: api@@V2 at 0x\w+, api@V1 at 0x/);
    expect(["api@V1", "api@V2", "api@@V2"].map((name) => textOf(elf, name))).toEqual([
      "old api.",
      "the new api.",
      "the new api.",
    ]);
    expect(elf.lookUp("api@@V1").candidates).toEqual([]);
    expect(fullName(only(elf, "plain"))).toBe("plain@@V1");
    expect(
      elf
        .exports()
        .filter(({ name }) => name === "api")
        .map(({ version }) => version),
    ).toEqual(
      expect.arrayContaining([
        { index: 2, name: "V1", hidden: true, needed: false },
        { index: 3, name: "V2", hidden: false, needed: false },
      ]),
    );
  });

  test("an export of the local version is optional", () => {
    const path = join(folder, "versions.so");
    const { index } = openElf(path)
      .exports()
      .find(({ name }) => name === "plain");
    const at = readelfSections(path).find(({ name }) => name === ".gnu.version").offset + 2 * index;
    const exports = openElf(readFileSync(path).fill(0, at, at + 2)).exports();
    expect(exports.filter(({ optional }) => optional)).toMatchObject([{ name: "plain", version: null }]);
  });

  test("same-named locals are ambiguous, and an address tells them apart", () => {
    const elf = open("pie");
    const { candidates, ambiguity } = elf.lookUp("helper");
    expect(ambiguity).toMatch(/local symbols share the name/);
    expect(candidates.map(({ address }) => textOf(elf, hex(address)))).toEqual(["1st.", "the 2nd."]);
  });

  test("an alias is no ambiguity, an IFUNC has its resolver's range, and a prefix is not a name", () => {
    const elf = open("pie");
    expect(textOf(elf, "fa_alias")).toBe("code of fa..");
    const { address, size } = only(elf, "resolver");
    expect(only(elf, "pick")).toMatchObject({ type: "ifunc", address, size });
    expect(elf.lookUp("fa_al").candidates).toEqual([]);
  });

  test("only functions with one name and one range are selectable", () => {
    const names = open("pie")
      .selectableFunctions()
      .map(({ name }) => name);
    expect(names).toEqual(expect.arrayContaining(["alone", "main", "chosen"]));
    const avoided = ["fa", "fa_alias", "helper", "pick", "resolver", "nosize", "outer", "inner", "inited", "fputs"];
    expect(names.filter((name) => avoided.includes(name))).toEqual([]);
    expect(
      open("versions.so")
        .selectableFunctions()
        .map(({ name }) => name),
    ).toEqual(["plain"]);
    expect(open("pie.debug").selectableFunctions()).toEqual([]);
  });

  test("an address above 2^53 stays exact", () => {
    const elf = open("high");
    expect(only(elf, "fa").address).toBe(0xffffffff81000124n);
    expect(textOf(elf, "fa")).toBe("code of fa..");
  });

  test("66,000 sections, among them those whose numbers mean ABS and COMMON, each hold their function", () => {
    const elf = open("many.o");
    const bytes = readFileSync(join(folder, "many.o"));
    const functions = [...elf.symbols()].filter(({ type }) => type === "function");
    expect(functions).toHaveLength(66_000);
    const holdsOwnName = ({ name, fileOffset, size }) =>
      bytes.toString("utf8", fileOffset, fileOffset + size) === `#${name.slice(1)}`;
    expect(functions.filter((symbol) => !holdsOwnName(symbol)).slice(0, 3)).toEqual([]);
  });
});
