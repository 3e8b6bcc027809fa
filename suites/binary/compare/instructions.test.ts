import { expect, test } from "vitest";
import { Skip } from "../../../contracts/core/outcome.js";
import { writeElf } from "../../../fixtures/artifacts/elf-writer.js";
import { HOST_TARGET, X86_64 } from "../../../fixtures/artifacts/machine-code.js";
import { writePe } from "../../../fixtures/artifacts/pe-writer.js";
import { openElf } from "../../../oracles/elf/index.js";
import { openBinaries } from "../../../oracles/open.js";
import { judgeListedInstructions } from "./instructions.js";

/** `f` is the code in `digits`. Rows are `place bytes text`, parted by bars. */
function judge(write, digits, listing) {
  const file = write({ name: "f", type: "function", bytes: Buffer.from(digits, "hex") });
  const slices = openBinaries(file);
  const input = { slices, elf: slices[0].container === "elf" ? openElf(file) : undefined };
  const [{ address }] = slices[0].codeSymbols();
  const rows = [...listing.matchAll(/(\d+) (\w+) ?([^|]*)/g)].map(([, place, bytes, text]) => ({
    address: address + BigInt(place),
    bytes,
    text,
  }));
  try {
    const { compared, findings } = judgeListedInstructions("s", input, "f", rows);
    return findings.map(({ code, signature }) => [code, signature].join(" ").trim()).join() || compared;
  } catch (error) {
    if (error instanceof Skip) return "skip";
    throw error;
  }
}

const pe = (code) => writePe({ bits: 64, baseAddress: 0n, functions: [code] });
function armPe(code) {
  const file = pe(code);
  file.writeUInt16LE(452, file.readUInt32LE(60) + 4);
  return file;
}

test.each([
  ["a true listing", pe, "5590c3", "0 55 push|1 90 nop|2 c3 ret", 3],
  ["an empty one", pe, "5590c3", "", "skip"],
  ["one that starts late", pe, "5590c3", "1 90 nop|2 c3 ret", "listing-misplaced"],
  ["a wrong byte", pe, "5590c3", "0 55 push|1 91 xchg", "listing-wrong-bytes +1"],
  ["a wrong flow", pe, "5590c3", "0 55 push|1 90 nop|2 c3 nop", "wrong-flow +2"],
  ["a gap", pe, "5590c3", "0 55 push|2 c3 ret", "listing-gap +1"],
  ["a gap of zeros", pe, "550000c3", "0 55 push|3 c3 ret", 2],
  ["a gap after what is no instruction", pe, "550690c3", "0 55 push|1 06 (bad)|3 c3 ret", 2],
  ["code that the gate cannot decode", armPe, "00bf7047", "0 00bf nop|2 7047 bx lr", "skip"],
])("outside ELF: %s", (_, write, digits, listing, result) => expect(judge(write, digits, listing)).toBe(result));

const elf = (target) => (code) => writeElf({ ...target, symbols: [code, { ...code, name: "next" }] });
const AARCH64 = { ...X86_64, machine: "aarch64" };
const FOREIGN = HOST_TARGET.machine === "aarch64" ? X86_64 : AARCH64;

test.each([
  ["a true listing", X86_64, "55c3", "0 55 push|1 c3 ret", 2],
  ["a wrong flow in one that runs past the end", X86_64, "55c3", "0 55 ret|1 c3 ret|2 55 push", "wrong-flow +0"],
  ["nothing but data", AARCH64, "c0035fd6", "0 c0035fd6 .word 0xd65f03c0", "skip"],
  ["wrong bytes, which another check reports", HOST_TARGET, "c0035fd6", "0 c1035fd6 ret", "skip"],
  [
    "wrong bytes of another machine",
    FOREIGN,
    "c0035fd6",
    "0 c1035fd6 ret",
    expect.stringMatching(/^listing-wrong-bytes/),
  ],
  ["no listing for another machine", FOREIGN, "c0035fd6", "", "skip"],
])("ELF: %s", (_, target, digits, listing, result) => expect(judge(elf(target), digits, listing)).toEqual(result));
