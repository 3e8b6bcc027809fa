import type { FunctionPlace, Place } from "../../../contracts/binary/binding.js";
import {
  type Binary,
  bytesAt,
  codeHolding,
  type Mapping,
  offsetAt,
  regionHolding,
  zeroFilled,
} from "../../../oracles/binary.js";
import { hex } from "../../../oracles/fields.js";
import { canDecode, decode } from "../../../oracles/instructions/decode.js";
import type { BinaryInput } from "./inputs.js";

export interface Range {
  name: "code" | "constants" | "data" | "zeros";
  address: bigint;
  length: number;
}

export const LONGEST_RANGE = 37;
/** How much of a function is asked for where the file gives no size. */
const OPENING_BYTES = 256;

export function placeOf(binary: Binary, { address, length }: Omit<Range, "name">): Place {
  const offset = offsetAt(binary, address);
  const section = regionHolding(
    binary.sections.filter(({ loaded }) => loaded),
    address,
  );
  return {
    address: hex(address),
    length,
    end: hex(address + BigInt(length)),
    rva: hex(address - binary.imageBase),
    offset: offset === undefined ? undefined : hex(offset),
    section: section?.name,
    sectionOffset: section && hex(address - section.address),
  };
}

/** Where a function lies. One with no size is taken to end at the next symbol. An object file has no addresses yet. */
export function functionPlace({ slices, elf }: Pick<BinaryInput, "slices" | "elf">, symbol: string): FunctionPlace {
  const [binary] = slices;
  const inElf = elf?.lookUp(symbol).candidates[0];
  const symbols = elf || binary.container === "wasm" ? [] : binary.codeSymbols();
  const address = inElf?.address ?? symbols.find(({ name }) => name === symbol)?.address;
  const code = address === undefined ? undefined : codeHolding(binary, address);
  if (address === undefined || !code || binary.relocatable) return { symbol };
  const ends = [code.address + BigInt(code.size), ...symbols.map((other) => other.address)];
  const room = ends.reduce(
    (least, end) => (end > address ? Math.min(least, Number(end - address)) : least),
    OPENING_BYTES,
  );
  const size = inElf?.size ?? room;
  if (!canDecode(binary.machine)) return { symbol, ...placeOf(binary, { address, length: size }) };
  const instructions = decode(binary.machine, bytesAt(binary, address, size), address);
  const length = inElf?.size ?? instructions.reduce((total, one) => total + one.length, 0);
  return { symbol, instructions: instructions.length, ...placeOf(binary, { address, length }) };
}

/**
 * An unaligned range in the largest section of code, one in that of constants, and one in zero-filled memory. A tool may
 * apply relocations to writable data, so that is read only in a file of ours, which has none.
 */
export function rangesToRead({ slices: [binary], isGenerated }: Pick<BinaryInput, "slices" | "isGenerated">): Range[] {
  const loaded = binary.sections
    .filter(({ loaded }) => loaded)
    .map((section) => ({ ...section, size: section.fileSize }));
  const regions: Mapping[] = binary.sections.length > 0 ? loaded : [...binary.mappings];
  const kinds: [Range["name"], (region: Mapping) => boolean | undefined][] = [
    ["code", ({ executable }) => executable],
    ["constants", ({ executable, writable }) => !executable && !writable],
    ["data", ({ writable }) => writable && isGenerated],
  ];
  const stored = kinds.flatMap(([name, isOfKind]) => {
    const [largest] = regions.filter(isOfKind).sort((one, other) => other.size - one.size);
    if (!largest || largest.size < 8) return [];
    const ranges = [1, 2, 3, 0].map((quarter): Range => {
      const start = Math.floor((largest.size * quarter) / 4) | 1;
      const length = Math.min(LONGEST_RANGE, largest.size - start - 1);
      return { name, address: largest.address + BigInt(start), length };
    });
    // In a run of equal bytes, a read from the wrong place would pass.
    return ranges.find(({ address, length }) => new Set(bytesAt(binary, address, length)).size > 2) ?? [];
  });
  return [...stored, ...zeroRange(binary)];
}

/** Near the end of the section, since the variables that the loader copies from libraries lie at its start. */
function zeroRange(binary: Binary): Range[] {
  const [largest] = zeroFilled(binary).sort((one, other) => other.size - one.size);
  if (!largest || largest.size < 4 * LONGEST_RANGE) return [];
  return [
    { name: "zeros", address: largest.address + BigInt(largest.size - LONGEST_RANGE - 2), length: LONGEST_RANGE },
  ];
}
