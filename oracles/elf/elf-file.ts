import type { Export, Import } from "../binary.js";
import { ByteSource } from "../byte-source.js";
import { explainAmbiguity } from "./ambiguity.js";
import { MACHINE, MACHINE_NAMES } from "./constants.js";
import { type ElfExport, listExports, listGlobals, listImports } from "./exports.js";
import { type Headers, readHeaders } from "./headers.js";
import { placeSymbol } from "./placement.js";
import { offsetIn, regionAt } from "./regions.js";
import type { SeenSymbols } from "./seen-symbols.js";
import { selectFunctions } from "./selectable.js";
import {
  type ElfSymbol,
  fullName,
  isMappingSymbol,
  type PlacedSymbol,
  splitVersion,
  toSymbol,
  versionedName,
} from "./symbol.js";
import { type SymbolEntry, SymbolTable } from "./symbol-table.js";
import { locateLibraries, locateTables } from "./table-locations.js";

export interface SymbolLookup {
  /** Every symbol that the name can mean, the default version first. None when there is no such symbol. */
  readonly candidates: readonly ElfSymbol[];
  /** A sentence that says why the name means more than one range, or null. */
  readonly ambiguity: string | null;
}

const ARM_BE8_FLAG = 0x0080_0000;
const ADDRESS = /^0x[0-9a-f]{1,16}$/i;

/**
 * Reads the headers of an ELF file, from a path or from bytes; tables are read on first use. There is nothing to
 * close. Whatever is wrong with the file is thrown as an `OracleError`, here or by the method that meets it.
 */
export function openElf(input: string | Uint8Array): ElfFile {
  return new ElfFile(new ByteSource(input));
}

export class ElfFile {
  readonly bits: 32 | 64;
  readonly byteOrder: "little" | "big";
  /** Differs from `byteOrder` on big-endian targets whose instructions stay little-endian. */
  readonly codeByteOrder: "little" | "big";
  /** "x86-64", "i386", "aarch64", "arm", "riscv", "ppc64", "s390", "mips" and so on, or "machine-N". */
  readonly machine: string;
  readonly type: Headers["type"];
  readonly hasSectionHeaders: boolean;
  readonly #source: ByteSource;
  readonly #headers: Headers;
  #loadedTables: SymbolTable[] | undefined;

  constructor(source: ByteSource, headers: Headers = readHeaders(source)) {
    const { machine, flags } = headers;
    const littleCode =
      machine === MACHINE.aarch64 || machine === MACHINE.riscv || (machine === MACHINE.arm && flags & ARM_BE8_FLAG);
    this.#source = source;
    this.#headers = headers;
    this.bits = headers.bits;
    this.byteOrder = headers.byteOrder;
    this.codeByteOrder = littleCode ? "little" : headers.byteOrder;
    this.machine = MACHINE_NAMES[machine] ?? `machine-${machine}`;
    this.type = headers.type;
    this.hasSectionHeaders = headers.sections.length > 0;
  }

  /** Every named symbol but those of sections and source files, in table order. One that both tables list comes once. */
  symbols(): Generator<ElfSymbol> {
    return this.#merged((table, seen) => table.all(seen));
  }

  /** Takes `name`, `name@VERSION`, `name@@VERSION`, or a `0x` value to tell same-named symbols apart. */
  lookUp(query: string): SymbolLookup {
    const wanted = splitVersion(query);
    const isWanted = (symbol: ElfSymbol): boolean =>
      symbol.name === query ||
      (symbol.name === wanted.name && symbol.version === wanted.version && (symbol.isDefault || !wanted.isDefault));
    const named = [...this.#merged((table, seen) => table.withStem(wanted.name, seen))].filter(isWanted);
    const found = named.length === 0 && ADDRESS.test(query) ? this.#startingAt(BigInt(query)) : named;
    const defined = found.filter((symbol) => symbol.defined);
    const candidates = (defined.length > 0 ? defined : found).sort((a, b) => Number(b.isDefault) - Number(a.isDefault));
    return { candidates, ambiguity: explainAmbiguity(query, candidates) };
  }

  /** The other names of the place where a symbol starts. */
  aliasesOf(symbol: ElfSymbol): string[] {
    if (symbol.section === null && symbol.fileOffset === null) return [];
    return this.#startingAt(symbol.value)
      .filter((other) => other.section === symbol.section && (other.type === "tls") === (symbol.type === "tls"))
      .filter((other) => other.name !== symbol.name)
      .map(fullName);
  }

  bytesOf(symbol: PlacedSymbol): Buffer {
    return this.#source.read(symbol.fileOffset, symbol.size, "a symbol");
  }

  /**
   * Up to `length` bytes at an address: fewer where its section ends, and none where the file holds none.
   * Each section of a relocatable file counts from 0, so there `beside` must name a symbol of the one that is meant.
   */
  bytesAt(address: bigint, length: number, beside?: PlacedSymbol): Buffer {
    const region = beside?.section ?? regionAt(this.#headers, address);
    const offset = region ? offsetIn(region, address, 1) : null;
    if (!region || offset === null) return Buffer.alloc(0);
    return this.#source.read(offset, Math.min(length, region.offset + region.size - offset), "a range");
  }

  /** The defined, visible, non-local rows of `.dynsym`, in its order. */
  exports(): ElfExport[] {
    return this.#tables.filter(({ name }) => name === ".dynsym").flatMap(listExports);
  }

  globals(): Export[] {
    return this.#tables.filter(({ name }) => name === ".symtab").flatMap(listGlobals);
  }

  imports(): Import[] {
    return listImports(this.#tables);
  }

  libraries(): string[] {
    const table = this.#tables.find(({ name }) => name === ".dynsym");
    return table ? locateLibraries(this.#source, this.#headers).map((offset) => table.stringAt(offset)) : [];
  }

  /** The functions that both objdump and GDB can select by `name`, in file order. */
  selectableFunctions(): PlacedSymbol[] {
    // objdump reads `.symtab` alone when there is one, and there a version is part of the name.
    const table = this.#tables.find(({ name }) => name === ".symtab");
    const spelled = table && new Set(Array.from(table.all(), ({ name }) => name));
    return selectFunctions([...this.symbols()], (name) => spelled?.has(name) ?? true);
  }

  get #tables(): SymbolTable[] {
    this.#loadedTables ??= locateTables(this.#source, this.#headers).map(
      (location) => new SymbolTable(this.#source, this.#headers, location),
    );
    return this.#loadedTables;
  }

  #startingAt(address: bigint): ElfSymbol[] {
    return [...this.#merged((table, seen) => table.nearValues([address, address | 1n], seen))].filter(
      (symbol) =>
        symbol.defined && !isMappingSymbol(symbol) && (symbol.address === address || symbol.value === address),
    );
  }

  *#merged(rowsOf: (table: SymbolTable, seen?: SeenSymbols) => Iterable<SymbolEntry>): Generator<ElfSymbol> {
    const [first, second] = this.#tables;
    const seen = second && first?.newSeenSymbols();
    for (const table of this.#tables) {
      for (const entry of rowsOf(table, seen)) {
        if (entry.name === "") continue;
        yield toSymbol(entry, versionedName(entry), placeSymbol(this.#source, this.#headers, entry));
      }
    }
  }
}
