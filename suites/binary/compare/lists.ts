// The questions whose answer is a list of a file's rows.
import type { ReportedSymbol } from "../../../contracts/binary/answers.js";
import type { Source } from "../../../contracts/binary/binding.js";
import { isDemangled, isMadeUpSectionName, isMangled } from "../../../engine/guess/binary-replies.js";
import type { BinaryInput } from "../inputs/inputs.js";
import { compareElfExports } from "./elf-exports.js";
import { compareFunctions } from "./functions.js";
import { compareExports, compareImports } from "./linkage.js";
import type { Comparison } from "./match-rows.js";
import { kindest, type Reading, readingsOf } from "./readings.js";
import { compareSections } from "./sections.js";
import { heldTo, isMissing, withGuessedFields } from "./strictness.js";
import { compareStrings } from "./strings.js";

export const LIST_QUESTIONS = ["sections", "imports", "symbols", "functions", "strings"] as const;
export type ListQuestion = (typeof LIST_QUESTIONS)[number];

type Listed = Pick<BinaryInput, "slices" | "elf">;
type Compare = (reading: Reading, rows: never[]) => Comparison;

function comparisonFor(question: ListQuestion, { elf }: Listed): Compare {
  if (question === "symbols" && elf)
    return (_, rows: ReportedSymbol[]) => compareElfExports(elf.exports(), rows, elf.globals());
  const comparisons = {
    sections: compareSections,
    imports: compareImports,
    symbols: compareExports,
    functions: compareFunctions,
    strings: compareStrings,
  };
  return comparisons[question];
}

/** Compares a list with the file, under the kindest reading, and as strictly as its source is held. */
export function compareList(
  question: ListQuestion,
  input: Listed,
  given: { name?: unknown }[],
  source: Omit<Source, "ask"> = {},
): Comparison {
  const compare = comparisonFor(question, input);
  // A binding's function leaves out what is no row of the file's. A description cannot.
  const rows = source.tool ? given.filter((row) => isComparable(question, `${row.name}`, input)) : given;
  const demangles = rows.length < given.length && question !== "sections";
  const comparison = withGuessedFields(source, rows, (some) =>
    kindest(readingsOf(input.slices), (reading) => compare(reading, some as never[])),
  );
  const isTold = (mistake: Comparison["mistakes"][number]): boolean =>
    demangles && isMissing(mistake) && isMangled(mistake.signature ?? "");
  const mistakes = comparison.mistakes.filter((mistake) => !isTold(mistake));
  return heldTo(source, { compared: comparison.compared - (comparison.mistakes.length - mistakes.length), mistakes });
}

function isComparable(question: ListQuestion, name: string, { slices }: Listed): boolean {
  if (question === "imports" || question === "symbols") return !isDemangled(name);
  const isOwn = (): boolean => slices.some(({ sections }) => sections.some((section) => section.name === name));
  return question !== "sections" || !isMadeUpSectionName(name) || isOwn();
}
