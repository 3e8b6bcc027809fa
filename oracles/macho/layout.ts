import type { Layout, Mapping, Section } from "../binary.js";
import type { ByteSource } from "../byte-source.js";
import { type Encoding, Fields } from "../fields.js";

export interface Command {
  readonly type: number;
  readonly bytes: Buffer;
  readonly fields: Fields;
}

export interface MachoLayout extends Layout {
  /** Where the slice starts. Its own offsets count from here. */
  readonly start: number;
  readonly commands: readonly Command[];
  /** The address of the header, which the export trie counts from. */
  readonly headerAddress: bigint;
}

const ENCODINGS: Record<string, Encoding> = {
  feedface: { bits: 32, byteOrder: "big" },
  feedfacf: { bits: 64, byteOrder: "big" },
  cefaedfe: { bits: 32, byteOrder: "little" },
  cffaedfe: { bits: 64, byteOrder: "little" },
};
const MACHINES: Record<number, string> = {
  7: "i386",
  12: "arm",
  18: "ppc",
  16777223: "x86-64",
  16777228: "aarch64",
  16777234: "ppc64",
};
const SEGMENT_COMMAND = { 32: 0x1, 64: 0x19 } as const;
const MAIN_COMMAND = 0x8000_0028;
const ZEROFILL_TYPES = [0x1, 0xc, 0x12];
const HOLDS_INSTRUCTIONS = 0x8000_0400;
const PROTECTION = { write: 2, execute: 4 } as const;
const OBJECT_FILE = 1;
// A Java class has the same magic number, and then its version, which is at least 45.
const MAX_SLICES = 44;

export function readLayouts(source: ByteSource): MachoLayout[] {
  const header = source.read(0, 8, "the Mach-O header");
  if (header[0] !== 0xca) return [readSlice(source, 0)];
  const count = header.readUInt32BE(4);
  if (count > MAX_SLICES) throw source.error("unsupported-container", "is a Java class, an unsupported container");
  if (count === 0) throw source.malformed("it is universal, and has no slice");
  const entrySize = header[3] === 0xbf ? 32 : 20;
  const encoding: Encoding = { bits: entrySize === 32 ? 64 : 32, byteOrder: "big" };
  const table = new Fields(source.read(8, count * entrySize, "the table of slices"), encoding);
  return Array.from({ length: count }, (_, index) => {
    const start = Number(table.word(index * entrySize + 8));
    source.requireRange(start, Number(table.word(index * entrySize + 8 + table.wordSize)), `slice ${index}`);
    return { ...readSlice(source, start), isSlice: true };
  });
}

function readSlice(source: ByteSource, start: number): MachoLayout {
  const bytes = source.read(start, 28, "the Mach-O header");
  const encoding = ENCODINGS[bytes.toString("hex", 0, 4)];
  if (!encoding && bytes.toString("latin1", 0, 7) === "!<arch>")
    throw source.error("unsupported-container", "is a universal archive, an unsupported container");
  if (!encoding) throw source.malformed("a slice does not start with a Mach-O header");
  const header = new Fields(bytes, encoding);
  const table = source.read(start + (encoding.bits === 64 ? 32 : 28), header.u32(20), "the table of load commands");
  return source.parsing("a load command", () => {
    const commands = readCommands(source, table, header.u32(16), encoding);
    const segments = commands
      .filter(({ type }) => type === SEGMENT_COMMAND[encoding.bits])
      .map((command) => readSegment(source, start, command));
    const mappings = segments.map(({ mapping }) => mapping).filter(({ size }) => size > 0);
    const headerAddress = mappings.find(({ offset }) => offset === start)?.address ?? 0n;
    const main = commands.find(({ type }) => type === MAIN_COMMAND)?.fields;
    return {
      ...{ source, container: "macho", ...encoding, imageBase: 0n, start, commands, mappings },
      machine: MACHINES[header.u32(4)] ?? `machine-${header.u32(4)}`,
      relocatable: header.u32(12) === OBJECT_FILE,
      sections: segments.flatMap(({ sections }) => sections).map(withNameVariants),
      headerAddress,
      entry: main && encoding.bits === 64 ? headerAddress + main.word(8) : undefined,
    };
  });
}

function readCommands(source: ByteSource, table: Buffer, count: number, encoding: Encoding): Command[] {
  const all = new Fields(table, encoding);
  const commands: Command[] = [];
  for (let at = 0; commands.length < count; at += all.u32(at + 4)) {
    const size = all.u32(at + 4);
    if (size < 8 || at + size > table.length)
      throw source.malformed(`load command ${commands.length} has a size of ${size}`);
    const bytes = table.subarray(at, at + size);
    commands.push({ type: all.u32(at), bytes, fields: new Fields(bytes, encoding) });
  }
  return commands;
}

function readSegment(
  source: ByteSource,
  start: number,
  { bytes, fields }: Command,
): { mapping: Mapping; sections: Section[] } {
  const { wordSize } = fields;
  const nameAt = (at: number): string => bytes.toString("utf8", at, at + 16).split("\0")[0] as string;
  const protection = fields.u32(28 + 4 * wordSize);
  const mapping = {
    address: fields.word(24),
    offset: start + Number(fields.word(24 + 2 * wordSize)),
    size: Number(fields.word(24 + 3 * wordSize)),
    writable: Boolean(protection & PROTECTION.write),
    executable: Boolean(protection & PROTECTION.execute),
  };
  if (mapping.size > 0) source.requireRange(mapping.offset, mapping.size, "a segment");
  const sections: Section[] = [];
  for (let at = 40 + 4 * wordSize; sections.length < fields.u32(32 + 4 * wordSize); at += 56 + 3 * wordSize) {
    const size = Number(fields.word(at + 32 + wordSize));
    const [stored, flags] = [fields.u32(at + 32 + 2 * wordSize), fields.u32(at + 48 + 2 * wordSize)];
    // A separate debug file keeps the headers of sections whose bytes it leaves out.
    const fileSize = stored === 0 || ZEROFILL_TYPES.includes(flags & 0xff) ? 0 : size;
    if (fileSize > 0) source.requireRange(start + stored, fileSize, "a section");
    sections.push({
      ...{ name: nameAt(at), segment: nameAt(at + 16), address: fields.word(at + 32), size, fileSize },
      ...{ offset: start + stored, loaded: true, writable: mapping.writable, variants: { offsets: [stored] } },
      executable: Boolean(flags & HOLDS_INSTRUCTIONS),
    });
  }
  return { mapping, sections };
}

function withNameVariants(section: Section, index: number): Section {
  const { segment, name, variants } = section;
  const names = [`${segment},${name}`, `${segment}.${name}`, `${index}.${segment}.${name}`];
  return { ...section, variants: { ...variants, names } };
}
