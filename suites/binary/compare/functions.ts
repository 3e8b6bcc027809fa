import type { ReportedFunction } from "../../../contracts/binary/answers.js";
import { excerpt } from "../../../contracts/core/json.js";
import { groupBy } from "../../../contracts/core/lists.js";
import { isMadeUpFunctionName } from "../../../engine/guess/binary-replies.js";
import { type Binary, bytesAt, type CodeSymbol, codeHolding, regionHolding } from "../../../oracles/binary.js";
import { hex } from "../../../oracles/fields.js";
import { canDecode, decode, type Instruction } from "../../../oracles/instructions/decode.js";
import type { Comparison } from "./match-rows.js";
import { type Reading, spellingsOf } from "./readings.js";
import { extentOf, integerIn, type Mistake } from "./rows.js";

export type Sized = CodeSymbol & { size: number };

/** Any other may be demangled past knowing. */
const C_NAME = /^(?!_*[ZR])[\w.]+$/;

const IN_PADDING = "function-in-padding";
const [FEW, FEW_SHARE] = [3, 0.02];
/** The x86 `nop` of several bytes, in hex. */
const LONG_NOP = /^(66|2e)*(0f1f|90)/;

export function sizedFunctions(binary: Binary, symbols = binary.codeSymbols()): Sized[] {
  return symbols.filter((symbol): symbol is Sized => symbol.size !== undefined);
}

export function functionAround(functions: Sized[], place: bigint): Sized | undefined {
  return functions.find(({ address, size }) => place >= address && place - address < size);
}

export function compareFunctions(reading: Reading, reported: ReportedFunction[]): Comparison {
  const { binary, addressOf } = reading;
  const symbols = binary.codeSymbols();
  const functions = sizedFunctions(binary, symbols);
  const byName = groupBy(
    symbols.flatMap((symbol) => spellingsOf(binary, symbol.name).map((key) => ({ key, symbol }))),
    ({ key }) => key,
  );
  // Each section of an object file counts from 0, so there an address alone tells nothing.
  const placeOf = ({ name, address }: CodeSymbol): string => (binary.relocatable ? `${address} ${name}` : `${address}`);
  const byPlace = groupBy(functions, placeOf);
  const listed = new Set<string>();
  const factsOf = (row: Omit<ReportedFunction, "name">): string => extentOf(row, "a function");
  const withAddresses = reported.some(({ address }) => address !== undefined);
  const imported = new Set(binary.imports().map(({ name }) => name));

  function mistakeIn(row: ReportedFunction): Mistake | undefined {
    const given = `${row.name ?? ""}`;
    const name = byName.has(given) ? given : given.replace(/^(sym|dbg)\./, "").replace(/@@?(?!plt$)[\w.-]+$/, "");
    const address = addressOf(row.address);
    const named = byName.get(name)?.map(({ symbol }) => symbol) ?? [];
    const startsThere = (symbol: CodeSymbol): boolean =>
      !withAddresses || address === symbol.address || address === (symbol.value ?? -1n);
    const there = named.length > 0 ? named.filter(startsThere) : (byPlace.get(`${address}`) ?? []);
    const mistake = (code: string, truth: string): Mistake => ({
      code,
      signature: name || factsOf(row),
      message: `the server reports ${excerpt(name || "a function")} (${factsOf(row)}), and ${truth}`,
    });
    // A symbol at a wrong address is one mistake, and not a missing function as well.
    for (const symbol of there.length > 0 ? there : named) listed.add(placeOf(symbol));
    if (there[0]) {
      const hasSize = ({ size }: CodeSymbol): boolean =>
        size === undefined || integerIn(row.size ?? size) === BigInt(size);
      if (!there.some(hasSize)) return mistake("wrong-function", `the file has ${factsOf(there[0])}`);
      const isMisnamed =
        named.length === 0 && !isMadeUpFunctionName(name) && there.every((symbol) => cannotBeCalled(symbol, name));
      return isMisnamed ? mistake("wrong-function", `the file calls that function ${there[0].name}`) : undefined;
    }
    if (named[0]) return mistake("wrong-function", `the file has it at ${hex(named[0].address)}`);
    const stubOf = /^(?:sym\.)?imp\.(.+)$|^(.+)@plt$/.exec(given)?.slice(1).join("");
    if (stubOf && !byName.has(stubOf) && !mayBeImported(stubOf, imported))
      return mistake("invented-function", "the file imports no such function");
    if (!withAddresses) return undefined;
    const doubt = address === undefined ? "that is no address" : whyNoFunction(binary, functions, name, address);
    if (doubt === undefined) return undefined;
    const isStray = address !== undefined && isMadeUpFunctionName(name) && isPadding(binary, functions, address);
    return isStray ? mistake(IN_PADDING, "the file has padding there") : mistake("invented-function", doubt);
  }

  const isImport = ({ name, address }: ReportedFunction): boolean =>
    integerIn(address) === 0n && imported.has(`${name}`.replace(/@.*/, ""));
  const rows = reported.filter((row) => !isImport(row));
  const mistakes = rows.flatMap((row) => mistakeIn(row) ?? []);
  // An engine's analysis takes some padding for code. Where much is, the addresses are wrong.
  const areFew = mistakes.filter(({ code }) => code === IN_PADDING).length <= FEW + rows.length * FEW_SHARE;
  const wrong = mistakes.map(
    (one): Mistake => (one.code === IN_PADDING && areFew ? { ...one, severity: "warn" } : one),
  );
  const missing = [...byPlace].flatMap(([place, [symbol]]): Mistake | [] => {
    if (!symbol || listed.has(place)) return [];
    const isAliasListed =
      binary.relocatable &&
      functions.some(
        (other) => other.address === symbol.address && other.size === symbol.size && listed.has(placeOf(other)),
      );
    const message = `the file has ${excerpt(symbol.name)} (${factsOf(symbol)}), and the server leaves it out`;
    return isAliasListed ? [] : { code: "missing-function", signature: symbol.name, message };
  });
  return { compared: rows.length + missing.length, mistakes: [...wrong, ...missing] };
}

/** Tools put a library's name before an import's, take off its `_`, demangle it, and know names for ordinals. */
function mayBeImported(name: string, imported: Set<string | null>): boolean {
  if (imported.has(name) || imported.has(null) || !/^[\w.-]+$/.test(name)) return true;
  return [...imported].some((own) => !C_NAME.test(`${own}`) || name.includes(`${own}`.replace(/^_+/, "")));
}

/** Debug information and tools add prefixes to a name, and drop a clone's suffix. */
function cannotBeCalled(symbol: CodeSymbol, name: string): boolean {
  const [stem = ""] = symbol.name.replace(/^_+/, "").split(".");
  return C_NAME.test(symbol.name) && !name.includes(stem) && !/^_*GI_/.test(name);
}

/** For a function that the file has no symbol for, and that analysis may have found. */
function whyNoFunction(binary: Binary, functions: Sized[], name: string, address: bigint): string | undefined {
  if (binary.relocatable) return undefined;
  if (!codeHolding(binary, address)) return "the file has no code there";
  const around = functionAround(functions, address);
  if (!around || binary.machine === "arm") return undefined;
  if (!isMadeUpFunctionName(name)) return `that address is inside ${around.name}`;
  const isInside = instructionsOf(binary, around).some(
    (one) => address > one.address && address - one.address < one.length,
  );
  return isInside ? `that address is inside an instruction of ${around.name}` : undefined;
}

/** Whether an address is between two sections of code, or inside a `nop` that aligns a function's code. */
function isPadding(binary: Binary, functions: Sized[], address: bigint): boolean {
  const around = functionAround(functions, address);
  if (!around) {
    const loaded = binary.sections.filter((section) => section.loaded);
    const followsCode = loaded.some((section) => section.executable && section.address <= address);
    const isInCode = binary.mappings.some((mapping) => mapping.executable && regionHolding([mapping], address));
    return isInCode && followsCode && !regionHolding(loaded, address);
  }
  const instructions = instructionsOf(binary, around);
  const holder = instructions.findLast((instruction) => instruction.address <= address);
  return holder !== undefined && LONG_NOP.test(bytesAt(binary, holder.address, holder.length).toString("hex"));
}

export function instructionsOf(binary: Binary, { address, size }: Pick<Sized, "address" | "size">): Instruction[] {
  return canDecode(binary.machine) ? decode(binary.machine, bytesAt(binary, address, size), address) : [];
}
