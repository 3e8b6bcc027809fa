import type { ReportedSection } from "../../../contracts/binary/answers.js";
import type { Section } from "../../../oracles/binary.js";
import { hex } from "../../../oracles/fields.js";
import { type Comparison, type Expected, matchRows } from "./match-rows.js";
import type { Reading } from "./readings.js";
import { extentOf, integerIn, spelled } from "./rows.js";

/** The oracle reads only the custom sections of a wasm file. */
const STANDARD_WASM = /^(type|import|function|table|memory|global|export|start|elem(ent)?|code|data(_?count)?|tag)$/i;
/** Rizin's address for a section that is not loaded: -1 in 32 and 64 bits, and as a double rounds it and JavaScript prints that. */
const NO_ADDRESS = [2n ** 32n - 1n, 2n ** 64n - 1n, 2n ** 64n, 18446744073709552000n];

export function compareSections(reading: Reading, reported: ReportedSection[]): Comparison {
  const { container, sections } = reading.binary;
  const isJudged = ({ name }: ReportedSection): boolean =>
    container !== "wasm" || !STANDARD_WASM.test(name) || sections.some((section) => section.name === name);
  const hasOffsets = reported.some(({ offset }) => offset !== undefined);
  const factsOf = ({ address, size, offset }: ReportedSection): string =>
    extentOf({ address, size }, "a section") + (hasOffsets ? `, offset ${spelled(offset, hex)}` : "");
  const expected = sections.map(
    (section): Expected<ReportedSection> => ({
      name: section.segment ? `${section.segment},${section.name}` : section.name,
      keys: [section.name, ...(section.variants.names ?? [])],
      facts: factsOf(section),
      fits: (row) => fits(reading, section, row),
      optional: section.optional,
    }),
  );
  return matchRows(
    { noun: "section", expected, keyOf: ({ name }) => `${name ?? ""}`, factsOf },
    reported.filter(isJudged),
  );
}

function fits({ binary, addressOf }: Reading, section: Section, { address, size, offset }: ReportedSection): boolean {
  const { variants, fileSize, loaded } = section;
  const isAmong = (value: unknown, truths: number[]): boolean =>
    value === undefined || truths.some((truth) => BigInt(truth) === integerIn(value));
  const offsets = [section.offset, ...(variants.offsets ?? [])];
  const isUnplaced =
    !loaded && (address === null || `${address}` === "-1" || NO_ADDRESS.includes(integerIn(address) ?? 0n));
  // Newer LLVM gives a wasm section's offset as its address.
  const isAtOffset = binary.container === "wasm" && isAmong(address, offsets);
  return (
    (address === undefined || addressOf(address) === section.address || isUnplaced || isAtOffset) &&
    // A tool may give the size of a compressed section as it would be inflated.
    (section.compressed || isAmong(size, [section.size, fileSize, ...(variants.sizes ?? [])])) &&
    isAmong(offset, [...offsets, ...(fileSize === 0 ? [0] : [])])
  );
}
