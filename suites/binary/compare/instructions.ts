import type { FunctionPlace, Source } from "../../../contracts/binary/binding.js";
import { judged, type Outcome, Skip } from "../../../contracts/core/outcome.js";
import { type Binary, bytesAt } from "../../../oracles/binary.js";
import { hex } from "../../../oracles/fields.js";
import { canDecode, decode, type Instruction } from "../../../oracles/instructions/decode.js";
import { judgeInstructions, type Line } from "../../../oracles/instructions/judge.js";
import { runsOn } from "../../../oracles/instructions/reachable.js";
import { type ListingSource, linesOf } from "../../../oracles/listing/index.js";
import { byteCount, spaced } from "../../../oracles/listing/verdict.js";
import type { BinaryInput } from "../inputs/inputs.js";
import { functionPlace } from "../inputs/places.js";
import { NO_FUNCTION_NAMES, whyNotDisassembled } from "../inputs/skip-reasons.js";
import { distance } from "./calls.js";
import { judgeDisassembly } from "./listing-truth.js";
import type { Comparison } from "./match-rows.js";
import { kindest } from "./readings.js";
import { findingsOf, type Mistake } from "./rows.js";
import { heldTo } from "./strictness.js";

type How = Omit<Source, "ask">;

const LONGEST_INSTRUCTION = 15;

/** A line with no bytes has an empty buffer. Every machine that can be decoded keeps its code little-endian. */
export function linesIn({ slices: [{ byteOrder }], elf }: BinaryInput, listing: ListingSource): Line[] {
  if (typeof listing === "string") return linesOf(listing, elf ?? { byteOrder, codeByteOrder: "little" });
  return listing.map((row) => ({ ...row, bytes: Buffer.from(row.bytes, "hex") }));
}

export function hasBytes(lines: Line[]): boolean {
  return lines.filter(({ bytes }) => bytes.length > 0).length >= lines.length / 2;
}

/** Whether a listing is judged as binutils' are: it shows the whole of an ELF function with its bytes, and no more. */
function isOfWholeFunction({ elf }: BinaryInput, lines: Line[], { takes, missing = "fail" }: How): boolean {
  const isByName = !takes || takes.includes("symbol");
  return elf !== undefined && isByName && missing === "fail" && lines.every(({ bytes }) => bytes.length > 0);
}

/** Judges the addresses and bytes of an ELF function's listing. */
export function judgeListedBytes(
  subject: string,
  input: BinaryInput,
  symbol: string,
  listing: ListingSource,
  how: How,
): Outcome {
  const lines = linesIn(input, listing);
  if (!hasBytes(lines)) throw new Skip("the listing has no bytes, so only binary.instructions judges it");
  if (input.elf && isOfWholeFunction(input, lines, how)) return judgeDisassembly(subject, listing, input.elf, symbol);
  const { compared, mistakes } = compareRange(input, symbol, lines, how, "bytes");
  return judged(compared, findingsOf(subject, mistakes));
}

export function judgeListedInstructions(
  subject: string,
  input: BinaryInput,
  symbol: string,
  listing: ListingSource,
  how: How = {},
): Outcome {
  const outcome = judgeLines(subject, input, symbol, listing, how);
  if (outcome.compared + outcome.findings.length > 0) return outcome;
  throw new Skip("the listing has no instruction that both the server and the gate can decode");
}

function judgeLines(subject: string, input: BinaryInput, symbol: string, listing: ListingSource, how: How): Outcome {
  const { elf } = input;
  const lines = linesIn(input, listing);
  const foreign = elf ? whyNotDisassembled(elf) : NO_FUNCTION_NAMES;
  if (lines.length === 0 && foreign) throw new Skip(`the listing is empty, and ${foreign}`);
  if (elf && hasBytes(lines)) {
    const bytes = judgeListedBytes(subject, input, symbol, listing, how);
    if (bytes.findings.some(({ severity }) => severity !== "warn")) {
      if (foreign) return bytes;
      throw new Skip("the listing does not show the file's bytes (see elf.disassembly-bytes)");
    }
  }
  const { compared, mistakes } =
    elf && isOfWholeFunction(input, lines, how)
      ? compareLines(elf.machine, lines)
      : compareRange(input, symbol, lines, how, elf && hasBytes(lines) ? "instructions" : "both");
  return judged(compared, findingsOf(subject, mistakes));
}

function compareLines(machine: string, lines: Line[]): Comparison {
  const { compared, mistakes } = judgeInstructions(machine, lines);
  const [start = { address: 0n }] = lines;
  return {
    compared,
    mistakes: mistakes.map(({ kind, address, message }) => ({
      code: `wrong-${kind}`,
      signature: distance(start, address),
      message,
    })),
  };
}

/** Judges a listing for as far as it goes: one that has no bytes, was asked for by address, or is outside ELF. */
export function compareRange(
  input: BinaryInput,
  symbol: string,
  lines: Line[],
  how: How,
  part: "bytes" | "instructions" | "both",
): Comparison {
  return kindest(input.slices, (binary) => {
    const place = functionPlace({ slices: [binary], elf: input.elf }, symbol);
    const range = listedRange(binary, place, lines, how, input.elf !== undefined);
    if (!range) {
      const starts = lines[0] ? `starts at ${hex(lines[0].address)}` : "has no instruction";
      const message = `the listing ${starts}, and ${symbol} is at ${place.address ?? "no address in this slice"}`;
      if (binary.relocatable) throw new Skip("the code of an object file has no addresses yet");
      return heldTo(how, {
        compared: 0,
        mistakes: [{ code: lines[0] ? "listing-misplaced" : "listing-empty", message }],
      });
    }
    const wrong = wrongBytes(range);
    if (wrong) return { compared: 0, mistakes: [wrong] };
    const placed = part === "instructions" ? [] : [...gapsIn(range, symbol), ...shortOf(range, place, how)];
    const { compared, mistakes } =
      part === "bytes" || !canDecode(binary.machine)
        ? {
            compared: part === "bytes" ? range.lines.reduce((total, { bytes }) => total + bytes.length, 0) : 0,
            mistakes: [],
          }
        : compareLines(binary.machine, range.lines);
    return heldTo(how, { compared, mistakes: [...mistakes, ...placed] });
  });
}

interface ListedRange {
  binary: Binary;
  /** With the file's bytes where the listing has none. */
  lines: [Line, ...Line[]];
  /** What the file's addresses are more than the listing's. */
  shift: bigint;
  /** In the listing's addresses, where the function is known to end. */
  end?: bigint;
}

/** Undefined if the function's first instruction is not in the listing. */
function listedRange(
  binary: Binary,
  place: FunctionPlace,
  all: Line[],
  { takes, loadAddress }: How,
  isSized: boolean,
): ListedRange | undefined {
  if (place.address === undefined) return undefined;
  const start = BigInt(place.address);
  // A tool that is given an offset may count from the file's start, from the section's, or from 0.
  const offsets = (["offset", "sectionOffset"] as const).flatMap((name) =>
    takes?.includes(name) ? [BigInt(place[name] ?? 0), 0n] : [],
  );
  const firsts = [start, start - binary.imageBase, start + (loadAddress ?? 0n), ...offsets];
  const first =
    firsts.find((one) => one === all[0]?.address) ??
    (takes && firsts.find((one) => all.some(({ address }) => address === one)));
  if (first === undefined) return undefined;
  const [shift, end] = [start - first, first + BigInt(place.length ?? 0)];
  // A function's binding returns just the function. A described tool may go on into padding and data.
  const isInside = ({ address }: Line): boolean => address >= first && address < end;
  const inside = takes ? all.filter(isInside).sort((one, other) => Number(one.address - other.address)) : all;
  const lines = inside.map((line, index): Line => {
    if (line.bytes.length > 0) return line;
    const own = instructionAt(binary, line.address, shift)?.length ?? 0;
    const room = Number((inside[index + 1]?.address ?? line.address) - line.address);
    return { ...line, bytes: bytesAt(binary, line.address + shift, room > 0 && room < own ? room : own) };
  });
  return lines[0] && { binary, lines: lines as ListedRange["lines"], shift, end: isSized || takes ? end : undefined };
}

function instructionAt(binary: Binary, address: bigint, shift: bigint): Instruction | undefined {
  if (!canDecode(binary.machine)) return undefined;
  return decode(binary.machine, bytesAt(binary, address + shift, LONGEST_INSTRUCTION), address)[0];
}

function wrongBytes({ binary, lines, shift }: ListedRange): Mistake | undefined {
  const inFile = ({ address, bytes }: Line): Buffer => bytesAt(binary, address + shift, bytes.length);
  const wrong = lines.find((line) => !inFile(line).equals(line.bytes));
  if (!wrong) return undefined;
  const message = `at ${hex(wrong.address)} the file has ${spaced(inFile(wrong)) || "no bytes"} and the server printed ${spaced(wrong.bytes)}`;
  return { code: "listing-wrong-bytes", signature: distance(lines[0], wrong.address), message };
}

/** A tool may leave out padding and data, and objdump a run of zeros, but not what an instruction runs into. */
function runsInto({ binary, shift }: ListedRange, { address, bytes }: Line): boolean {
  const [last] = canDecode(binary.machine) ? decode(binary.machine, bytes, address) : [];
  return last !== undefined && runsOn(last) && bytesAt(binary, address + BigInt(bytes.length) + shift, 2).some(Boolean);
}

function gapsIn(range: ListedRange, name: string): Mistake[] {
  const { lines } = range;
  return lines.slice(1).flatMap((line, index): Mistake | [] => {
    const before = lines[index] as Line;
    const end = before.address + BigInt(before.bytes.length);
    if (line.address <= end || !runsInto(range, before)) return [];
    const message = `the listing of ${name} jumps from ${hex(end)} to ${hex(line.address)}`;
    return { code: "listing-gap", signature: distance(lines[0], end), message };
  });
}

/** A tool that was told how much to show must show it all. Any other may end where the code does not run on. */
function shortOf(range: ListedRange, { symbol }: FunctionPlace, { takes = [] }: How): Mistake[] {
  const last = range.lines.at(-1) as Line;
  const reached = last.address + BigInt(last.bytes.length);
  const wasTold = takes.some((name) => name === "length" || name === "end" || name === "instructions");
  if (range.end === undefined || reached >= range.end || !(wasTold || runsInto(range, last))) return [];
  const message = `the listing of ${symbol} stops at ${hex(reached)}, ${byteCount(range.end - reached)} before its end`;
  return [{ code: "listing-short", message }];
}
