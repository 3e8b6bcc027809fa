import type { Layout, Mapping, Section } from "../binary.js";
import type { ByteSource } from "../byte-source.js";

export interface PeLayout extends Layout {
  /** The data directories, by index. */
  readonly directories: readonly { rva: number; size: number }[];
  /** The COFF symbol table, which the long names follow. */
  readonly symbolTable: { offset: number; count: number };
}

const MACHINES: Record<number, string> = { 332: "i386", 448: "arm", 452: "arm", 34404: "x86-64", 43620: "aarch64" };
const BITS_BY_MAGIC: Record<number, 32 | 64> = { 267: 32, 523: 64 };
const FLAG = { executable: 0x2000_0000, writable: 0x8000_0000 } as const;
const [DOS_HEADER_SIZE, COFF_HEADER_SIZE, SECTION_SIZE] = [64, 24, 40];
export const SYMBOL_SIZE = 18;
const LONGEST_SECTION_NAME = 1024;

export function readLayouts(source: ByteSource): PeLayout[] {
  const start = source.read(0, DOS_HEADER_SIZE, "the DOS header").readUInt32LE(60);
  const coff = source.read(start, COFF_HEADER_SIZE, "the PE header");
  if (coff.toString("latin1", 0, 4) !== "PE\0\0")
    throw source.error("unsupported-container", "is a DOS program with no PE header, an unsupported container");
  const optional = source.read(start + COFF_HEADER_SIZE, coff.readUInt16LE(20), "the optional header");
  const table = source.read(
    start + COFF_HEADER_SIZE + optional.length,
    coff.readUInt16LE(6) * SECTION_SIZE,
    "the section table",
  );
  const symbolTable = { offset: coff.readUInt32LE(12), count: coff.readUInt32LE(16) };
  return source.parsing("the optional header", () => {
    const bits = BITS_BY_MAGIC[optional.readUInt16LE(0)];
    if (!bits) throw source.malformed("its optional header is neither PE32 nor PE32+");
    const imageBase = bits === 64 ? optional.readBigUInt64LE(24) : BigInt(optional.readUInt32LE(28));
    const directoriesAt = bits === 64 ? 112 : 96;
    const directories = Array.from({ length: Math.min(16, optional.readUInt32LE(directoriesAt - 4)) }, (_, index) => ({
      rva: optional.readUInt32LE(directoriesAt + index * 8),
      size: optional.readUInt32LE(directoriesAt + index * 8 + 4),
    }));
    const image = { source, imageBase, symbolTable, alignment: optional.readUInt32LE(32) || 1 };
    const sections = Array.from({ length: table.length / SECTION_SIZE }, (_, index) =>
      readSection(image, table.subarray(index * SECTION_SIZE), index),
    );
    const headerSize = Math.min(optional.readUInt32LE(60), source.size);
    const mappings: Mapping[] = [
      ...sections.map((section) => ({ ...section, size: section.fileSize })),
      { address: imageBase, offset: 0, size: headerSize, writable: false, executable: false },
    ];
    const machine = MACHINES[coff.readUInt16LE(4)] ?? `machine-${coff.readUInt16LE(4)}`;
    const identity = { source, container: "pe", machine, bits, byteOrder: "little", relocatable: false } as const;
    const entry = optional.readUInt32LE(16) ? imageBase + BigInt(optional.readUInt32LE(16)) : undefined;
    return [{ ...identity, entry, imageBase, sections, mappings, directories, symbolTable }];
  });
}

type Image = Pick<PeLayout, "source" | "imageBase" | "symbolTable"> & { alignment: number };

function readSection(image: Image, header: Buffer, index: number): Section {
  const [storedName = ""] = header.toString("utf8", 0, 8).split("\0");
  const [rawSize, offset, flags] = [header.readUInt32LE(16), header.readUInt32LE(20), header.readUInt32LE(36)];
  // objcopy leaves the virtual size 0. Otherwise what the file holds beyond it is padding.
  const size = header.readUInt32LE(8) || rawSize;
  const fileSize = offset === 0 ? 0 : Math.min(size, rawSize);
  if (fileSize > 0) image.source.requireRange(offset, fileSize, `section ${index + 1}`);
  return {
    name:
      /^\/\d+$/.test(storedName) && image.symbolTable.offset
        ? longName(image, Number(storedName.slice(1)))
        : storedName,
    address: image.imageBase + BigInt(header.readUInt32LE(12)),
    ...{ size, offset, fileSize, loaded: true },
    writable: Boolean(flags & FLAG.writable),
    executable: Boolean(flags & FLAG.executable),
    variants: { names: [storedName], sizes: [rawSize, Math.ceil(size / image.alignment) * image.alignment] },
  };
}

function longName({ source, symbolTable }: Image, position: number): string {
  const offset = symbolTable.offset + symbolTable.count * SYMBOL_SIZE + position;
  const bytes = source.read(
    offset,
    Math.max(1, Math.min(LONGEST_SECTION_NAME, source.size - offset)),
    "a section's name",
  );
  if (!bytes.includes(0)) throw source.malformed("a section's name has no end");
  return bytes.toString("utf8", 0, bytes.indexOf(0));
}
