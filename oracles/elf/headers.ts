// The one adapter over elfy. It takes counts, offsets, sizes and links from elfy's entry decoders, and checks
// their bounds. It reads addresses (elfy rounds them), type codes and flags (elfy renames or loses them) again.
import type { Region } from "../binary.js";
import { type ByteSource, CONTAINER_NAMES } from "../byte-source.js";
import { type Encoding, Fields } from "../fields.js";
import { SECTION_INDEX, SECTION_TYPE, SEGMENT_TYPE } from "./constants.js";
import { StringTable } from "./string-table.js";

type Numbers<Key extends string> = Record<Key, number>;
type ElfyHeader = { class: "32" | "64"; endian: "lsb" | "msb" } & Numbers<
  "flags" | "phoff" | "phnum" | "phentsize" | "shoff" | "shnum" | "shentsize" | "shstrndx"
>;
export interface EntryParser {
  parseHeader(bytes: Buffer): ElfyHeader;
  parseProgram(entry: Buffer, header: ElfyHeader, file: Buffer): Numbers<"offset" | "filesz">;
  parseSection(entry: Buffer, header: ElfyHeader, file: Buffer): Numbers<"name" | "off" | "size" | "link" | "info">;
}

function elfyParser(): EntryParser {
  const { Parser } = process.getBuiltinModule("node:module").createRequire(import.meta.url)("elfy");
  return new Parser();
}

/** Its `size` is the part that the file holds. */
export interface Segment extends Region {
  readonly type: number;
  readonly flags: number;
}

export interface Section extends Region {
  readonly name: string;
  readonly type: number;
  readonly flags: number;
  readonly link: number;
  readonly info: number;
}

export interface Headers extends Encoding {
  readonly type: "relocatable" | "executable" | "shared" | "core" | "other";
  readonly machine: number;
  readonly flags: number;
  readonly entry: bigint;
  readonly segments: readonly Segment[];
  readonly sections: readonly Section[];
}

const FILE_TYPES = ["other", "relocatable", "executable", "shared", "core"] as const;
const MAX_HEADERS = 2_000_000;
const EXTENDED_SEGMENT_COUNT = 0xffff;
// elfy cuts each entry's `data` from the whole file, which we neither hold nor trust it with.
const NO_FILE = Buffer.alloc(0);

export function readHeaders(source: ByteSource, parser: EntryParser = elfyParser()): Headers {
  const bytes = readHeaderBytes(source);
  const header = parser.parseHeader(bytes);
  const wide = header.class === "64";
  const encoding: Encoding = { bits: wide ? 64 : 32, byteOrder: header.endian === "lsb" ? "little" : "big" };

  function readSections(count: number): (Omit<Section, "name"> & { name: number })[] {
    const table = { offset: header.shoff, count, entrySize: header.shentsize, minimum: wide ? 64 : 40 };
    return readEntries(source, table, "the section header table").map((entry) => {
      const { name, off: offset, size, link, info } = parser.parseSection(entry, header, NO_FILE);
      const fields = new Fields(entry, encoding);
      const address = fields.word(wide ? 16 : 12);
      return { name, type: fields.u32(4), flags: fields.lowBits(8), address, offset, size, link, info };
    });
  }

  function readSegments(count: number): Segment[] {
    const table = { offset: header.phoff, count, entrySize: header.phentsize, minimum: wide ? 56 : 32 };
    return readEntries(source, table, "the program header table").map((entry) => {
      const { offset, filesz: size } = parser.parseProgram(entry, header, NO_FILE);
      const fields = new Fields(entry, encoding);
      return {
        type: fields.u32(0),
        flags: fields.u32(wide ? 4 : 24),
        address: fields.word(wide ? 16 : 8),
        offset,
        size,
      };
    });
  }

  // Numbers too large for the file header are kept in section 0.
  const listed = readSections(header.shnum || 1);
  const first = listed[0];
  const unnamed = header.shnum === 0 && first ? readSections(first.size) : listed;
  const namesIndex = header.shstrndx === SECTION_INDEX.extended && first ? first.link : header.shstrndx;
  const segments = readSegments(header.phnum === EXTENDED_SEGMENT_COUNT && first ? first.info : header.phnum);

  let nameAt = (_offset: number): string => "";
  if (unnamed.length > 0 && namesIndex !== SECTION_INDEX.undefined) {
    const names = unnamed[namesIndex];
    if (names?.type !== SECTION_TYPE.strtab) throw source.malformed(`section ${namesIndex} holds no section names`);
    nameAt = new StringTable(source, names, "the section name table").decoder(unnamed.length);
  }
  // Section 0 stands for none, whatever it holds. A tool that adds a segment to a Go program may write over it.
  const sections = unnamed.map((section, index) =>
    index === 0
      ? { ...section, name: "", type: SECTION_TYPE.null, flags: 0 }
      : { ...section, name: nameAt(section.name) },
  );
  requireContents(source, sections, segments);

  const fields = new Fields(bytes, encoding);
  const type = FILE_TYPES[fields.u16(16)] ?? "other";
  return {
    ...encoding,
    type,
    machine: fields.u16(18),
    flags: header.flags,
    entry: fields.word(24),
    segments,
    sections,
  };
}

function readHeaderBytes(source: ByteSource): Buffer {
  const container = source.container();
  if (container !== "elf")
    throw source.error(
      "unsupported-container",
      `is a ${CONTAINER_NAMES[container]} file, an unsupported container here: this reads only ELF`,
    );
  const start = source.read(0, Math.min(source.size, 64), "the ELF header");
  source.requireRange(0, start[4] === 1 ? 52 : 64, "the ELF header");
  if (start[4] !== 1 && start[4] !== 2) throw source.malformed(`its class is ${start[4]}, neither 32-bit nor 64-bit`);
  if (start[5] !== 1 && start[5] !== 2) throw source.malformed(`its byte order is ${start[5]}, neither little nor big`);
  return start;
}

function readEntries(
  source: ByteSource,
  { offset, count, entrySize, minimum }: Numbers<"offset" | "count" | "entrySize" | "minimum">,
  what: string,
): Buffer[] {
  if (offset === 0 || count === 0) return [];
  if (entrySize < minimum) throw source.malformed(`${what} has entries of ${entrySize} bytes, not ${minimum}`);
  source.requireRange(offset, count * entrySize, what);
  if (count > MAX_HEADERS)
    throw source.error("over-limit", `is over the limit: ${what} has over ${MAX_HEADERS} entries`);
  const table = source.read(offset, count * entrySize, what);
  return Array.from({ length: count }, (_, index) => table.subarray(index * entrySize, (index + 1) * entrySize));
}

function requireContents(source: ByteSource, sections: readonly Section[], segments: readonly Segment[]): void {
  for (const [index, section] of sections.entries()) {
    if (hasContents(section)) source.requireRange(section.offset, section.size, `section ${index}`);
  }
  // A separate debug file may keep the segments of its executable, so they count only when they are all there is.
  if (sections.length > 0) return;
  for (const [index, { type, offset, size }] of segments.entries()) {
    if (type === SEGMENT_TYPE.load && size > 0) source.requireRange(offset, size, `segment ${index}`);
  }
}

export function hasContents({ type, size }: Section): boolean {
  return type !== SECTION_TYPE.null && type !== SECTION_TYPE.nobits && size > 0;
}
