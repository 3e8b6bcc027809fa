import type { Asker } from "../../../contracts/binary/binding.js";
import type { BinaryContext } from "../../../contracts/binary/check.js";
import { judged, type Outcome, Skip } from "../../../contracts/core/outcome.js";
import { compareList, type ListQuestion } from "../compare/lists.js";
import { emptyWithoutSectionTable, findingsOf } from "../compare/rows.js";
import type { BinaryInput } from "../inputs/inputs.js";
import { NO_SECTION_TABLE } from "../inputs/skip-reasons.js";
import { judgeAnswer, judgeFiles, requireRows } from "./asking.js";

/** Asks a question whose answer is a list, of each file. */
export function judgeLists<Row extends object>(
  context: BinaryContext,
  [question, ask]: [ListQuestion, Asker<Row[]>],
  inputs: BinaryInput[],
): Promise<Outcome> {
  return judgeFiles(context, [question, ask], inputs, (input, subject, source) => {
    const lacksSections = input.elf?.hasSectionHeaders === false;
    if (lacksSections && (question === "sections" || question === "functions")) throw new Skip(NO_SECTION_TABLE);
    const mayDecline =
      question === "imports" && input.slices[0].relocatable ? "an object file imports nothing yet" : undefined;
    return judgeAnswer(context, { question, input, source, mayDecline }, (answer, held) => {
      const rows = requireRows(question, answer);
      const { compared, mistakes } = compareList(question, input, rows, held);
      const outcome = judged(compared, findingsOf(subject, mistakes));
      return lacksSections && rows.length === 0 ? emptyWithoutSectionTable(subject, outcome) : outcome;
    });
  });
}
