import { defineReaCheck, upstream } from "../../../contracts/rea/check.js";
import { judgeListings } from "../../binary/ask/listings.js";
import { tampered } from "../../kit/faults/tamper.js";

export const summaryBytes = defineReaCheck({
  id: "elf.summary-bytes",
  claim: "The listing in a summary shows the file's bytes and addresses too.",
  source: upstream("src/domain/analysisView/commandObservationView.ts"),
  needs: ["disassemblers", "views"],
  counts: "bytes",
  run(context) {
    const { views, disassemblers } = context.binding;
    const summarisers = Object.entries(views.disassemblers).filter(([name]) => name in disassemblers);
    // `elf.disassembly-bytes` judges the disassemblers themselves.
    return judgeListings(context, summarisers, "views");
  },
  controls: [tampered("flipped-byte-in-summary")],
});
