import { type BinaryCheck, defineBinaryCheck } from "../../../contracts/binary/check.js";
import { POLICY } from "../../../contracts/core/check.js";
import { judgeListings } from "../ask/listings.js";
import { judgeLists } from "../ask/lists.js";
import * as faults from "../faults/in-the-answers.js";
import { elfInputs, withoutSectionTable } from "../inputs/questions.js";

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
    return judgeLists(context, ["symbols", context.binding.symbols], inputs);
  },
  controls: [faults.wrongExportSize, faults.roundedAddress, faults.droppedExport],
});

export const elfChecks: BinaryCheck[] = [disassemblyBytes, exportedSymbols];
