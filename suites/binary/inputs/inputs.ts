import { createHash } from "node:crypto";
import { basename } from "node:path";
import type { Container } from "../../../contracts/binary/binding.js";
import type { Settings } from "../../../contracts/core/settings.js";
import { uvSamplePath } from "../../../fixtures/artifacts/index.js";
import type { Binary } from "../../../oracles/binary.js";
import { type ElfFile, isPlaced, OracleError, openElf } from "../../../oracles/elf/index.js";
import { openBinaries } from "../../../oracles/open.js";
import { type Inventory, inventoryIn } from "../../../oracles/rust/index.js";

/** A file to ask about. */
export interface Input {
  /** The same in every run, for a finding's subject. */
  name: string;
  path: string;
}

export interface OpenedInput extends Input {
  container: Container;
  /** One, unless the file is universal. */
  slices: [Binary, ...Binary[]];
  /** The user named it. */
  isNamed?: boolean;
  isFirstNamed?: boolean;
  elf?: ElfFile;
  isGenerated?: boolean;
}

export interface BinaryInput extends OpenedInput {
  /** The functions to disassemble. */
  symbols: string[];
}

export interface ElfInput extends BinaryInput {
  elf: ElfFile;
}

export interface RustInput extends OpenedInput {
  /** Null where the file has none. */
  inventory: Inventory | null;
  /** That of each slice. */
  inventories: (Inventory | null)[];
}

/** A file or symbol that the user named, and that no oracle can judge by. */
export class UnusableInput extends Error {}

type FileSettings = Pick<Settings, "elf" | "symbols" | "seed"> & Partial<Pick<Settings, "binary">>;

const SYSTEM_FILES = ["/usr/bin/bash", "/bin/bash", process.execPath];
const BASH_FUNCTIONS = ["execute_command", "execute_command_internal"];
const SAMPLE_SIZE = 3;
/** The listing of a larger function may pass a sound server's limits. */
export const LARGE_FUNCTION_BYTES = 16 * 1024;

export function namesFiles({ elf, binary = [] }: FileSettings): boolean {
  return elf.length + binary.length > 0;
}

/**
 * The `--elf` and `--binary` files, or else one of the system's if it has any.
 * Throws an `OracleError` or an `UnusableInput`.
 */
export function realInputs(settings: FileSettings): BinaryInput[] {
  const { elf, binary = [] } = settings;
  const files = namesFiles(settings)
    ? named([...elf, ...binary]).map((file, index) => ({
        ...opened(file, elf.includes(file.path)),
        isNamed: true,
        isFirstNamed: index === 0,
      }))
    : systemFile();
  for (const symbol of settings.symbols) requireSymbol(symbol, files, settings);
  return files.map((file) => ({ ...file, symbols: symbolsFor(file, settings) }));
}

/** Those with a function to ask about, and those that the user named and must be told have none. */
export function withFunctions<File extends BinaryInput>(files: File[], settings: Pick<Settings, "symbols">): File[] {
  return files.filter(({ symbols, isNamed }) => symbols.length > 0 || (isNamed && settings.symbols.length === 0));
}

export function isElf(input: BinaryInput): input is ElfInput {
  return input.elf !== undefined;
}

export function realElfInputs(settings: FileSettings): ElfInput[] {
  return realInputs(settings).filter(isElf);
}

/** The `--rust` files, or else uv's inventory. Throws an `OracleError` or an `UnusableInput`. */
export function realRustInputs({ rust }: Pick<Settings, "rust">): RustInput[] {
  return named(rust.length > 0 ? rust : [uvSamplePath]).map((file) => ({
    ...withInventory(file),
    isNamed: rust.length > 0,
  }));
}

export function withInventory(file: Input): RustInput {
  const slices = openBinaries(file.path);
  const inventories = slices.map(inventoryIn).map((result) => {
    if (result.status === "found") return result.inventory;
    if (result.status === "none") return null;
    throw new UnusableInput(result.message);
  });
  return { ...file, container: slices[0].container, slices, inventory: inventories.find(Boolean) ?? null, inventories };
}

function named(given: string[]): Input[] {
  const paths = [...new Set(given)];
  const isUnique = (name: string): boolean => paths.filter((path) => basename(path) === name).length === 1;
  return paths.map((path, index) => {
    const name = basename(path);
    return { path, name: isUnique(name) ? name : `${name} #${index + 1}` };
  });
}

export function opened(file: Input, mustBeElf = false): Omit<BinaryInput, "symbols"> {
  const elf = mustBeElf ? openElf(file.path) : undefined;
  const slices = openBinaries(file.path);
  const { container } = slices[0];
  return { ...file, container, slices, elf: elf ?? (container === "elf" ? openElf(file.path) : undefined) };
}

function systemFile(): Omit<BinaryInput, "symbols">[] {
  for (const path of SYSTEM_FILES) {
    try {
      const file = opened({ name: basename(path), path });
      if (file.elf?.selectableFunctions().length) return [file];
    } catch (error) {
      if (!(error instanceof OracleError)) throw error;
    }
  }
  return [];
}

/** Outside ELF, the names of code. */
function codeNames({ container, slices }: OpenedInput): string[] {
  return container === "wasm"
    ? []
    : [...new Set(slices.flatMap((slice) => slice.codeSymbols().map(({ name }) => name)))];
}

function hasSymbol(file: Omit<BinaryInput, "symbols">, symbol: string): boolean {
  return file.elf ? file.elf.lookUp(symbol).candidates.some(isPlaced) : codeNames(file).includes(symbol);
}

function requireSymbol(symbol: string, files: Omit<BinaryInput, "symbols">[], settings: FileSettings): void {
  if (files.some((file) => hasSymbol(file, symbol))) return;
  const [candidate] = files.flatMap(({ elf }) => elf?.lookUp(symbol).candidates ?? []);
  if (candidate) throw new UnusableInput(`--symbol ${symbol} has no bytes to compare: ${candidate.reason}`);
  const where = files.map(({ path }) => path).join(" or ") || "any file";
  const isPrefixed = files.some((file) => file.container === "macho" && hasSymbol(file, `_${symbol}`));
  const hint = isPrefixed ? `; Mach-O calls it _${symbol}` : namesFiles(settings) ? "" : "; name its file with --elf";
  throw new UnusableInput(`there is no symbol ${symbol} in ${where}${hint}`);
}

function symbolsFor(file: Omit<BinaryInput, "symbols">, { symbols, seed }: FileSettings): string[] {
  if (symbols.length > 0) return [...new Set(symbols)].filter((name) => hasSymbol(file, name));
  if (!file.elf)
    return sampled(
      codeNames(file).filter((name) => /^(?!__mh_)\w+$/.test(name)),
      seed,
    );
  const names = file.elf
    .selectableFunctions()
    .filter(({ size, name }) => size <= LARGE_FUNCTION_BYTES || BASH_FUNCTIONS.includes(name))
    .map(({ name }) => name);
  return BASH_FUNCTIONS.every((name) => names.includes(name)) ? BASH_FUNCTIONS : sampled(names, seed);
}

function sampled(names: string[], seed: number): string[] {
  const left = [...names];
  return Array.from({ length: Math.min(SAMPLE_SIZE, left.length) }).flatMap((_, draw) =>
    left.splice(createHash("sha256").update(`${seed} ${draw}`).digest().readUInt32BE() % left.length, 1),
  );
}
