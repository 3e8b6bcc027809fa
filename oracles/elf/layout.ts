import type { Layout, Mapping, Section } from "../binary.js";
import type { ByteSource } from "../byte-source.js";
import { Fields } from "../fields.js";
import { MACHINE_NAMES, SECTION_FLAG, SECTION_TYPE, SEGMENT_FLAG, SEGMENT_TYPE } from "./constants.js";
import { type EntryParser, type Headers, hasContents, readHeaders } from "./headers.js";

/** objdump lists none of these unless they are loaded. */
const BOOKKEEPING: number[] = [
  SECTION_TYPE.null,
  SECTION_TYPE.symtab,
  SECTION_TYPE.strtab,
  SECTION_TYPE.rela,
  SECTION_TYPE.rel,
  SECTION_TYPE.symtabShndx,
];

function fieldsOf(bytes: Buffer, header: { class: string; endian: string }): Fields {
  return new Fields(bytes, {
    bits: header.class === "64" ? 64 : 32,
    byteOrder: header.endian === "lsb" ? "little" : "big",
  });
}

/** Stands in for elfy where only the layout is wanted: loading elfy would take a quarter of `oracle rust`'s time. */
const QUICK_PARSER: EntryParser = {
  parseHeader(bytes) {
    const encoding = { class: bytes[4] === 2 ? "64" : "32", endian: bytes[5] === 1 ? "lsb" : "msb" } as const;
    const fields = fieldsOf(bytes, encoding);
    const end = 24 + 3 * fields.wordSize;
    return {
      ...{
        ...encoding,
        phoff: Number(fields.word(24 + fields.wordSize)),
        shoff: Number(fields.word(end - fields.wordSize)),
      },
      ...{ flags: fields.u32(end), phentsize: fields.u16(end + 6), phnum: fields.u16(end + 8) },
      ...{ shentsize: fields.u16(end + 10), shnum: fields.u16(end + 12), shstrndx: fields.u16(end + 14) },
    };
  },
  parseProgram(entry, header) {
    const fields = fieldsOf(entry, header);
    return { offset: Number(fields.word(fields.wordSize)), filesz: Number(fields.word(4 * fields.wordSize)) };
  },
  parseSection(entry, header) {
    const fields = fieldsOf(entry, header);
    const at = 8 + 2 * fields.wordSize;
    const end = at + 2 * fields.wordSize;
    const [off, size] = [Number(fields.word(at)), Number(fields.word(at + fields.wordSize))];
    return { name: fields.u32(0), off, size, link: fields.u32(end), info: fields.u32(end + 4) };
  },
};

export function readLayouts(source: ByteSource, headers: Headers = readHeaders(source, QUICK_PARSER)): Layout[] {
  const { bits, byteOrder, machine, type } = headers;
  const sections = headers.sections.map((section): Section => {
    const { name, address, offset, size, flags } = section;
    const loaded = Boolean(flags & SECTION_FLAG.alloc);
    const fileSize = hasContents(section) ? size : 0;
    return {
      ...{ name, address, offset, size, fileSize, loaded },
      writable: Boolean(flags & SECTION_FLAG.write),
      executable: Boolean(flags & SECTION_FLAG.executable),
      compressed: Boolean(flags & SECTION_FLAG.compressed),
      variants: {},
      optional: !loaded && BOOKKEEPING.includes(section.type),
    };
  });
  const mappings = headers.segments
    .filter((segment) => segment.type === SEGMENT_TYPE.load && segment.offset + segment.size <= source.size)
    .map(
      ({ address, offset, size, flags }): Mapping => ({
        ...{ address, offset, size },
        writable: Boolean(flags & SEGMENT_FLAG.write),
        executable: Boolean(flags & SEGMENT_FLAG.executable),
      }),
    );
  const identity = { source, bits, byteOrder, machine: MACHINE_NAMES[machine] ?? `machine-${machine}` };
  const entry = headers.entry || undefined;
  return [
    { ...identity, entry, container: "elf", relocatable: type === "relocatable", imageBase: 0n, sections, mappings },
  ];
}
