import type { ReportedSymbol } from "../../../contracts/binary/answers.js";
import type { Export } from "../../../oracles/binary.js";
import { type ElfExport, hex } from "../../../oracles/elf/index.js";
import { type Comparison, type Expected, matchRows } from "./match-rows.js";
import { integerIn, type Mistake, spelled } from "./rows.js";

type Exported = Pick<ElfExport, "name" | "nameIsUtf8" | "value" | "size" | "binding" | "version" | "optional">;

const NOT_UTF8 = "a name that is not UTF-8";

/** Compares in any order. A name that has several versions must be listed for each. The `globals` may be listed too. */
export function compareElfExports(truth: Exported[], reported: ReportedSymbol[], globals: Export[]): Comparison {
  const [withAddresses, withSizes] = (["address", "size"] as const).map((field) =>
    reported.some((row) => row[field] !== undefined),
  );
  const factsOf = ({ address, size }: Omit<ReportedSymbol, "name">): string =>
    [address !== undefined && spelled(address, hex), withSizes && `${spelled(size, String)} bytes`]
      .filter(Boolean)
      .join(", ") || "an export";
  const expect = (name: string, address: bigint | null, size: bigint, optional: boolean): Expected<ReportedSymbol> => ({
    name,
    keys: [name],
    facts: factsOf({ address, size }),
    fits: (row) =>
      (!withAddresses || integerIn(row.address) === address) && (!withSizes || integerIn(row.size) === size),
    optional,
  });

  const keyOf = ({ name }: ReportedSymbol): string => (name === null ? NOT_UTF8 : `${name}`);
  const nameOf = ({ name, nameIsUtf8 }: Exported): string => (nameIsUtf8 ? name : NOT_UTF8);
  const names = new Set(reported.map(keyOf));
  // Rizin lists no weak symbol. A variable that is copied from a library is really an import.
  const unlisted = (rows: Exported[]): Exported[] =>
    reported.length === 0 || rows.some((row) => names.has(nameOf(row))) ? [] : rows;
  const weak = unlisted(truth.filter(({ binding, optional }) => binding === "weak" && !optional));
  const leftOut = new Set([...weak, ...unlisted(truth.filter(({ version }) => version?.needed))]);
  // With no address, the versions of a name cannot be told apart.
  const isMerged = (row: Exported): boolean => !withAddresses && names.has(nameOf(row));
  const expected = [
    ...truth.map((row) =>
      expect(nameOf(row), row.value, row.size, row.optional ?? (leftOut.has(row) || isMerged(row))),
    ),
    ...globals.map(({ name, address, size = 0 }) => expect(`${name}`, address, BigInt(size), true)),
  ];
  const { compared, mistakes } = matchRows({ noun: "export", expected, keyOf, factsOf, mayRepeat: true }, reported);
  const message = `the server lists no weak symbol, and the file exports ${weak.length}`;
  const warnings: Mistake[] = weak.length > 0 ? [{ code: "no-weak-exports", message, severity: "warn" }] : [];
  return { compared: compared + warnings.length, mistakes: [...mistakes, ...warnings] };
}
