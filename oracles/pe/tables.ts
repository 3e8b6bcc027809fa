import { type Binary, type CodeSymbol, codeHolding, type Export, type Import, type Region } from "../binary.js";
import type { ByteSource } from "../byte-source.js";
import { Names } from "../names.js";
import { type PeLayout, readLayouts, SYMBOL_SIZE } from "./layout.js";

const DIRECTORY = { exports: 0, imports: 1, delayImports: 13 } as const;
const PAGE = 2 ** 16;
const EXTERNAL_CLASS = 2;

type CoffSymbol = CodeSymbol & { isExternal: boolean };

export function readBinaries(source: ByteSource): Binary[] {
  return readLayouts(source).map((layout) => {
    const imports = (): Import[] => source.parsing("an import table", () => readImports(layout));
    const exports = (): Export[] => source.parsing("the export table", () => readExports(layout));
    const symbols = (): CoffSymbol[] => source.parsing("the symbol table", () => readSymbols(layout));
    return {
      ...layout,
      libraries: () => [...new Set(imports().flatMap(({ library }) => library ?? []))],
      imports,
      exports,
      globals: () => symbols().flatMap(({ name, address, isExternal }) => (isExternal ? { name, address } : [])),
      codeSymbols: () =>
        [...exports(), ...symbols()].flatMap(({ name, address }) =>
          name !== null && address !== null && codeHolding(layout, address) ? { name, address } : [],
        ),
    };
  });
}

/** Reads by RVA. Tables point at one another in small steps, so it keeps the pages that it has read. */
class Memory {
  readonly names: Names;
  readonly #layout: PeLayout;
  readonly #regions: (Region & { rva: number })[];
  readonly #pages = new Map<number, { rva: number; bytes: Buffer }>();
  readonly #table: string;

  constructor(layout: PeLayout, table: string) {
    this.names = new Names(layout.source, table);
    this.#layout = layout;
    this.#table = table;
    this.#regions = layout.mappings.map((mapping) => ({ ...mapping, rva: Number(mapping.address - layout.imageBase) }));
  }

  array(rva: number, length: number): Buffer {
    if (length === 0) return Buffer.alloc(0);
    const region = this.#regionAt(rva);
    const distance = rva - region.rva;
    return this.#layout.source.read(region.offset + distance, Math.min(length, region.size - distance), this.#table);
  }

  u32(rva: number): number {
    const page = this.#pageAt(rva);
    return page.bytes.readUInt32LE(rva - page.rva);
  }

  text(rva: number): string {
    const page = this.#pageAt(rva);
    return this.names.read(page.bytes, rva - page.rva);
  }

  /** Each page is read with the next, so a name of up to one page's length is whole. */
  #pageAt(rva: number): { rva: number; bytes: Buffer } {
    const start = Math.max(this.#regionAt(rva).rva, rva - (rva % PAGE));
    const page = this.#pages.get(start) ?? { rva: start, bytes: this.array(start, 2 * PAGE) };
    this.#pages.set(start, page);
    return page;
  }

  #regionAt(rva: number): Region & { rva: number } {
    for (const region of this.#regions) if (rva >= region.rva && rva - region.rva < region.size) return region;
    throw this.#layout.source.malformed(`${this.#table} points outside the file's sections`);
  }
}

function readImports(layout: PeLayout): Import[] {
  const memory = new Memory(layout, "an import table");
  const imports: Import[] = [];
  const wordSize = layout.bits / 8;

  function readThunks(library: string, first: number, base: number, delayed?: true): void {
    for (let at = first; ; at += wordSize) {
      const [low, top] = [memory.u32(at), memory.u32(at + wordSize - 4)];
      if (low === 0 && top === 0) return;
      if (top >>> 31) {
        memory.names.count();
        imports.push({ name: null, library, ordinal: low & 0xffff, delayed });
      } else imports.push({ name: memory.text(low - base + 2), library, delayed });
    }
  }

  for (let at = layout.directories[DIRECTORY.imports]?.rva; at && memory.u32(at + 12); at += 20) {
    // Some linkers write no lookup table, and leave the names in the address table.
    readThunks(memory.text(memory.u32(at + 12)), memory.u32(at) || memory.u32(at + 16), 0);
  }
  for (let at = layout.directories[DIRECTORY.delayImports]?.rva; at && memory.u32(at + 4); at += 32) {
    // Without its first flag, a 32-bit descriptor holds whole addresses.
    const base = memory.u32(at) & 1 || layout.bits === 64 ? 0 : Number(layout.imageBase);
    readThunks(memory.text(memory.u32(at + 4) - base), memory.u32(at + 16) - base, base, true);
  }
  return imports;
}

function readExports(layout: PeLayout): Export[] {
  const directory = layout.directories[DIRECTORY.exports];
  if (!directory?.rva) return [];
  const memory = new Memory(layout, "the export table");
  const field = (at: number): number => memory.u32(directory.rva + at);
  const [base, slotCount, nameCount] = [field(16), field(20), field(24)];
  const slots = memory.array(field(28), slotCount * 4);
  const [nameRvas, nameSlots] = [memory.array(field(32), nameCount * 4), memory.array(field(36), nameCount * 2)];
  const namesBySlot: (string[] | undefined)[] = [];
  for (let index = 0; index < nameCount; index++) {
    const slot = nameSlots.readUInt16LE(index * 2);
    namesBySlot[slot] ??= [];
    namesBySlot[slot].push(memory.text(nameRvas.readUInt32LE(index * 4)));
  }
  const exports: Export[] = [];
  for (let slot = 0; slot < slotCount; slot++) {
    const rva = slots.readUInt32LE(slot * 4);
    if (rva === 0) continue;
    const [address, ordinal] = [layout.imageBase + BigInt(rva), base + slot];
    const forwarder = rva >= directory.rva && rva - directory.rva < directory.size ? memory.text(rva) : undefined;
    const names = namesBySlot[slot] ?? [null];
    for (const name of names) {
      if (name === null) memory.names.count();
      // llvm-readobj gives one name for each slot.
      const optional = name !== names[0];
      if (forwarder) exports.push({ name, address: null, ordinal, forwarder, forwarderAddress: address, optional });
      else exports.push({ name, address, ordinal, optional });
    }
  }
  return exports;
}

function readSymbols({ source, symbolTable: { offset, count }, sections }: PeLayout): CoffSymbol[] {
  if (offset === 0 || count === 0) return [];
  const rows = source.read(offset, count * SYMBOL_SIZE + 4, "the symbol table");
  const strings = source.read(
    offset + count * SYMBOL_SIZE,
    rows.readUInt32LE(count * SYMBOL_SIZE),
    "the symbols' names",
  );
  const names = new Names(source, "the symbol table");
  const symbols: CoffSymbol[] = [];
  for (let at = 0; at < count * SYMBOL_SIZE; at += SYMBOL_SIZE * (1 + rows.readUInt8(at + 17))) {
    const section = sections[rows.readInt16LE(at + 12) - 1];
    if (!section) continue;
    const [short = ""] = rows.toString("utf8", at, at + 8).split("\0");
    const name = short || names.read(strings, rows.readUInt32LE(at + 4));
    symbols.push({
      name,
      address: section.address + BigInt(rows.readUInt32LE(at + 8)),
      isExternal: rows.readUInt8(at + 16) === EXTERNAL_CLASS,
    });
  }
  return symbols;
}
