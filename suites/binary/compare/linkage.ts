// Imports in any container, and exports outside ELF.
import type { ReportedImport, ReportedSymbol } from "../../../contracts/binary/answers.js";
import { excerpt } from "../../../contracts/core/json.js";
import { groupBy } from "../../../contracts/core/lists.js";
import { counted } from "../../../contracts/core/wording.js";
import { isUnknownLibrary } from "../../../engine/guess/binary-replies.js";
import type { Export, Import } from "../../../oracles/binary.js";
import { hex } from "../../../oracles/fields.js";
import { type Comparison, type Expected, matchRows } from "./match-rows.js";
import { type Reading, spellingsOf } from "./readings.js";
import { integerIn, type Mistake, spelled } from "./rows.js";

const NO_NAME = /^(|<none>|\[noname\])$/i;
const ORDINAL_AS_NAME = /^(?:.*ord(?:inal)?[\W_]*|\W*)(\d+)\W*$/i;
const SOME_ORDINAL = "an ordinal";

/** The name, unless it is one of the ways in which tools write that there is only an ordinal. */
function keyOf(known: Set<string | null>, { name, ordinal }: Pick<ReportedImport, "name" | "ordinal">): string {
  const text = `${name ?? ""}`;
  if (known.has(text)) return text;
  const number = NO_NAME.test(text) ? (integerIn(ordinal) ?? "") : ORDINAL_AS_NAME.exec(text)?.[1];
  if (number === undefined) return text;
  return number === "" ? SOME_ORDINAL : `ordinal ${Number(number)}`;
}

/** Tools give a library's path, its file name, or that without its endings. Windows ignores case. */
function isLibrary(reported: string, library: string): boolean {
  const file = library.slice(library.lastIndexOf("/") + 1);
  return [library, file, file.split(".")[0], file.replace(/\.\w+$/, "")].some(
    (name) => name?.toLowerCase() === reported.toLowerCase(),
  );
}

export function compareImports({ binary }: Reading, reported: ReportedImport[]): Comparison {
  const imports = binary.imports();
  const libraries = binary.libraries();
  const isFrom = ({ library }: Import, row: ReportedImport): boolean => {
    // Where an ELF file does not say, it may be any library that the file needs.
    const possible = library ? [library] : binary.container === "elf" ? libraries : [];
    return (
      isUnknownLibrary(`${row.library ?? ""}`) ||
      possible.length === 0 ||
      possible.some((one) => isLibrary(`${row.library}`, one))
    );
  };
  const factsOf = ({ library }: Pick<ReportedImport, "library">): string =>
    library ? `an import from ${library}` : "an import";
  const expected = imports.map((truth): Expected<ReportedImport> => {
    const { name, ordinal, library } = truth;
    const fits = (row: ReportedImport): boolean => isFrom(truth, row);
    return {
      name: name ?? `ordinal ${ordinal} of ${library}`,
      keys: name === null ? [`ordinal ${ordinal}`, SOME_ORDINAL] : spellingsOf(binary, name),
      facts:
        library || binary.container !== "elf"
          ? factsOf(truth)
          : `an import from ${libraries.join(" or ") || "any library"}`,
      fits,
      // Some tools know the names behind the ordinals of Windows' own libraries.
      mayBe: name === null ? (row) => fits(row) && keyOf(new Set(), row) === row.name : undefined,
      optional: truth.optional || truth.doubtful,
      kinds: [truth.delayed && "delayed", name === null && "nameless"],
    };
  });
  const known = new Set(imports.map(({ name }) => name));
  const bare = (row: ReportedImport): ReportedImport =>
    binary.container === "elf" && !known.has(row.name) ? { ...row, name: `${row.name}`.replace(/@.*/, "") } : row;
  const table = {
    noun: "import",
    expected,
    keyOf: (row: ReportedImport) => keyOf(known, row),
    factsOf,
    mayRepeat: true,
  };
  const { compared, mistakes } = matchRows(table, reported.map(bare));
  return { compared, mistakes: [...mistakes, ...repeatsFromNowhere(reported.map(bare))] };
}

/** A model would count each of these twice, and look for a library that does not exist. */
function repeatsFromNowhere(rows: ReportedImport[]): Mistake[] {
  const isFromNowhere = ({ library }: ReportedImport): boolean => Boolean(library) && isUnknownLibrary(`${library}`);
  const repeats = [...groupBy(rows, ({ name }) => `${name}`).values()].filter((same) => same.length > 1);
  const [example, ...others] = repeats.flatMap((same) => same.find(isFromNowhere) ?? []);
  if (!example) return [];
  const message = `the server lists ${counted(others.length + 1, "import")} again under the library "${example.library}", such as ${excerpt(`${example.name}`)}`;
  return [{ code: "import-repeated-without-library", message, severity: "warn" }];
}

export function compareExports({ binary, addressOf }: Reading, reported: ReportedSymbol[]): Comparison {
  const exports: Export[] = [...binary.exports(), ...binary.globals().map((row) => ({ ...row, optional: true }))];
  const withAddresses = reported.some(({ address }) => address !== undefined);
  const factsOf = ({ address }: Pick<ReportedSymbol, "address">): string =>
    address === undefined ? "an export" : address === null ? "no address" : spelled(address, hex);
  const expected = exports.map(
    ({ name, ordinal, address, forwarder, forwarderAddress, optional, doubtful }): Expected<ReportedSymbol> => {
      const fits = (row: ReportedSymbol): boolean =>
        address === null
          ? !integerIn(row.address) || addressOf(row.address) === forwarderAddress
          : !withAddresses || addressOf(row.address) === address;
      return {
        name: name ?? `ordinal ${ordinal}`,
        keys: name === null ? [`ordinal ${ordinal}`, SOME_ORDINAL] : spellingsOf(binary, name),
        facts: forwarder ? `a forwarder to ${forwarder}` : factsOf({ address }),
        fits,
        optional: optional || doubtful,
        kinds: [forwarder !== undefined && "forwarded", name === null && "nameless"],
      };
    },
  );
  const known = new Set(exports.map(({ name }) => name));
  // llvm-readobj also lists the slots that hold nothing.
  const isEmptySlot = (row: ReportedSymbol): boolean =>
    keyOf(known, row) !== row.name && [0n, binary.imageBase].includes(integerIn(row.address) ?? -1n);
  const table = {
    noun: "export",
    expected,
    keyOf: (row: ReportedSymbol) => keyOf(known, row),
    factsOf,
    mayRepeat: true,
  };
  return matchRows(
    table,
    reported.filter((row) => !isEmptySlot(row)),
  );
}
