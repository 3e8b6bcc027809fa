import type { Source } from "../../../contracts/binary/binding.js";
import type { BinaryContext } from "../../../contracts/binary/check.js";
import { Declined } from "../../../contracts/core/declined.js";
import { MIB } from "../../../contracts/core/limits.js";
import { Skip } from "../../../contracts/core/outcome.js";
import type { Files } from "../../../contracts/core/ports.js";
import type { ElfFile } from "../../../oracles/elf/index.js";
import { type BinaryInput, LARGE_FUNCTION_BYTES, type OpenedInput, type RustInput } from "./inputs.js";

// The causes that the gate can confirm for itself. Only these turn a server's refusal into a skip.

const PACKAGES = { gdb: "gdb", objdump: "binutils" };
const HOST_MACHINES: Record<string, string[]> = {
  x64: ["x86-64", "i386"],
  ia32: ["i386"],
  arm64: ["aarch64"],
  arm: ["arm"],
  ppc64: ["ppc64"],
  riscv64: ["riscv"],
  s390x: ["s390"],
};

/** Throws a `Skip` if a capability is named after a program that the server cannot find. */
export function requireProgram(
  { settings, binding, ports }: Pick<BinaryContext, "settings" | "binding" | "ports">,
  capability: string,
): void {
  if (capability !== "gdb" && capability !== "objdump" && capability !== "rizin") return;
  const variable = binding.programVariables?.[capability];
  const program = (variable && settings.env[settings.names.variable(variable)]) || capability;
  if (ports.files.which(program)) return;
  // No common registry has Rizin, so --strict does not ask for it.
  if (capability === "rizin") throw new Skip("rizin is not installed");
  throw new Skip(`${program} is missing: install the ${PACKAGES[capability]} package`, { missing: true });
}

/** Asks, and turns a refusal into a `Skip` if there is a reason for one. */
export async function skipIfDeclined<Result>(reason: string | undefined, ask: () => Promise<Result>): Promise<Result> {
  try {
    return await ask();
  } catch (error) {
    throw reason && error instanceof Declined ? new Skip(`the server declined, and ${reason}`) : error;
  }
}

export function whyNotDisassembled(elf: ElfFile): string | undefined {
  if (!HOST_MACHINES[process.arch]?.includes(elf.machine))
    return `its code is for ${elf.machine}, which this machine's disassemblers do not read`;
  return undefined;
}

const selectableNames = new WeakMap<ElfFile, Set<string>>();

/** Given an alias, a version or an object, objdump and GDB may print nothing, or another function. */
export function whyNotSelectable(elf: ElfFile, symbol: string): string | undefined {
  const names = selectableNames.get(elf) ?? new Set(elf.selectableFunctions().map(({ name }) => name));
  selectableNames.set(elf, names);
  return names.has(symbol) ? undefined : `binutils cannot always select ${symbol} by that name`;
}

export const NO_FUNCTION_NAMES = "many disassemblers find no function by name outside ELF";
export const NO_SECTION_TABLE = "the file has no section headers";

export function whyDeclineFile({ path, slices }: OpenedInput, files: Pick<Files, "size">): string | undefined {
  const [{ container, sections, isSlice }] = slices;
  if (container === "elf" && sections.length === 0) return NO_SECTION_TABLE;
  if (isSlice) return "the file is universal, and no slice was chosen";
  return (files.size(path) ?? 0) > 256 * MIB ? "the file is over 256 MiB" : undefined;
}

export function whyDeclineCode(
  { elf }: BinaryInput,
  symbol: string,
  { takes }: Pick<Source, "takes"> = {},
): string | undefined {
  const isByName = !takes || takes.includes("symbol");
  if (!elf) return isByName ? NO_FUNCTION_NAMES : undefined;
  const isLarge = elf.lookUp(symbol).candidates.some(({ size }) => size > LARGE_FUNCTION_BYTES);
  if (isLarge) return `the function is over ${LARGE_FUNCTION_BYTES / 1024} KiB`;
  return whyNotDisassembled(elf) ?? (isByName ? whyNotSelectable(elf, symbol) : undefined);
}

export function whyDeclineInventory(input: RustInput, files: Pick<Files, "size">): string | undefined {
  const { size = 0, uncompressedSize = 0 } = input.inventory?.section ?? {};
  if (size > MIB) return "the inventory's section is over 1 MiB";
  if (uncompressedSize > 64 * size) return "the inventory inflates more than 64 times";
  return input.inventory?.irregularities[0]?.message ?? whyDeclineFile(input, files);
}
