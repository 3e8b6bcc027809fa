// The one interface over all containers. Each container's folder has a `layout.ts` and a `tables.ts` that fill it in.
import type { ByteSource, Container } from "./byte-source.js";
import type { Encoding } from "./fields.js";

/** Bytes of the file, and the address that they are loaded at. */
export interface Region {
  readonly address: bigint;
  /** From the start of the whole file, even in a universal one. */
  readonly offset: number;
  readonly size: number;
}

export interface Mapping extends Region {
  readonly writable: boolean;
  readonly executable: boolean;
}

/** Its `size` is that in memory. */
export interface Section extends Mapping {
  readonly name: string;
  /** Mach-O names a section by both. */
  readonly segment?: string;
  /** How much of it the file holds, without padding. */
  readonly fileSize: number;
  readonly loaded: boolean;
  readonly compressed?: boolean;
  /** What sound tools give in place of the fields above. */
  readonly variants: { names?: string[]; sizes?: number[]; offsets?: number[] };
  /** Some sound tools do not list it. */
  readonly optional?: boolean;
}

/** What the headers say. */
export interface Layout extends Encoding {
  readonly source: ByteSource;
  readonly container: Container;
  /** "x86-64", "i386", "aarch64", "arm" and so on, or "machine-N". */
  readonly machine: string;
  /** An object file, whose sections have no addresses yet. */
  readonly relocatable: boolean;
  /** Some tools give addresses that count from here. It is 0 outside PE. */
  readonly imageBase: bigint;
  /** The address at which it starts to run, if it has one. */
  readonly entry?: bigint;
  /** It is one slice of a universal file. */
  readonly isSlice?: boolean;
  readonly sections: readonly Section[];
  readonly mappings: readonly Mapping[];
}

export interface Import {
  /** Null for an import by ordinal. */
  readonly name: string | null;
  readonly library?: string;
  readonly version?: string;
  readonly ordinal?: number;
  readonly delayed?: true;
  /** For Mach-O, where only one of the two tables has it. */
  readonly onlyIn?: "symbols" | "bindings";
  /** Some sound tools do not list it. */
  readonly optional?: boolean;
  /** Some tools call it an import, and strictly it is none. */
  readonly doubtful?: true;
}

export interface Export {
  /** Null for an export by ordinal. */
  readonly name: string | null;
  /** Null where another library provides it. */
  readonly address: bigint | null;
  readonly size?: number;
  readonly version?: string;
  readonly ordinal?: number;
  readonly forwarder?: string;
  /** Where the forwarder's text lies, which some tools give as the address. */
  readonly forwarderAddress?: bigint;
  /** Some sound tools do not list it. */
  readonly optional?: boolean;
  /** Some tools call it an export, and strictly it is none. */
  readonly doubtful?: true;
}

/** A name that the file gives to what may be code. */
export interface CodeSymbol {
  readonly name: string;
  readonly address: bigint;
  /** As stored, where that differs: with the Thumb bit, or a ppc64 descriptor's address. */
  readonly value?: bigint;
  /** Only for a symbol that is a function of a stated size. */
  readonly size?: number;
}

/** Read on each call. */
export interface Tables {
  /** The libraries that the file asks the loader for. */
  libraries(): string[];
  imports(): Import[];
  exports(): Export[];
  /** The global symbols of the table that only linkers and debuggers read. Some tools call them exports too. */
  globals(): Export[];
  codeSymbols(): CodeSymbol[];
}

export interface Binary extends Layout, Tables {}

export function regionHolding<Found extends Region>(regions: readonly Found[], address: bigint): Found | undefined {
  return regions.find((region) => address >= region.address && address - region.address < region.size);
}

/** Up to `length` bytes at an address: fewer where its mapping ends, and none where the file holds none. */
export function bytesAt({ source, mappings }: Layout, address: bigint, length: number): Buffer {
  const mapping = regionHolding(mappings, address);
  if (!mapping) return Buffer.alloc(0);
  const distance = Number(address - mapping.address);
  return source.read(mapping.offset + distance, Math.min(length, mapping.size - distance), "a range");
}

export function codeHolding({ sections, mappings }: Layout, address: bigint): Mapping | undefined {
  const code = (sections.length > 0 ? sections : mappings).filter(({ executable }) => executable);
  return regionHolding(code, address);
}

/** Undefined for an address that has no byte in the file. */
export function offsetAt({ mappings }: Layout, address: bigint): number | undefined {
  const mapping = regionHolding(mappings, address);
  return mapping && mapping.offset + Number(address - mapping.address);
}

/** The sections that the loader fills with zeros. ELF's `.tbss` is none: its addresses are those of other sections. */
export function zeroFilled({ sections, mappings }: Layout): Section[] {
  return sections.filter(
    (section) =>
      section.loaded &&
      section.fileSize === 0 &&
      section.size > 0 &&
      section.writable &&
      section.name !== ".tbss" &&
      !regionHolding(mappings, section.address + BigInt(section.size >> 1)),
  );
}
