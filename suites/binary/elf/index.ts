import { type BinaryCheck, defineBinaryCheck } from "../../../contracts/binary/check.js";
import { POLICY } from "../../../contracts/core/check.js";
import { judgeAnswer, judgeFiles, requireRows } from "../asking.js";
import * as faults from "../faults/in-the-answers.js";
import { elfInputs, withoutSectionTable } from "../inputs/questions.js";
import { emptyWithoutSectionTable } from "../rows.js";
import { compareExports } from "./compare-exports.js";
import { judgeListings } from "./listings.js";

const disassemblyBytes = defineBinaryCheck({
  id: "elf.disassembly-bytes",
  claim: "A function's listing shows the file's bytes, at contiguous addresses from its first byte to its last.",
  source: POLICY,
  needs: ["disassemblers"],
  counts: "bytes",
  run: (context) => judgeListings(context, Object.entries(context.binding.disassemblers)),
  controls: [faults.flippedByte, faults.droppedLine],
});

const exportedSymbols = defineBinaryCheck({
  id: "elf.exports",
  claim: "The server lists exactly the symbols that a file exports, each with its address and size.",
  source: POLICY,
  needs: ["symbols"],
  counts: "symbols",
  async run(context) {
    const inputs = [...(await context.observe(elfInputs)), ...withoutSectionTable(context)];
    return judgeFiles(context, "symbols", inputs, (input, subject) =>
      judgeAnswer(context, { question: "symbols", input, ask: context.binding.symbols }, (answer) => {
        const outcome = compareExports(
          subject,
          input.elf.exports(),
          requireRows("symbols", answer),
          input.elf.globals(),
        );
        return answer.length > 0 || input.elf.hasSectionHeaders ? outcome : emptyWithoutSectionTable(subject, outcome);
      }),
    );
  },
  controls: [faults.wrongExportSize, faults.roundedAddress, faults.droppedExport],
});

export const elfChecks: BinaryCheck[] = [disassemblyBytes, exportedSymbols];
