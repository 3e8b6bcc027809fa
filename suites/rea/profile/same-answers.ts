import type { BoundServer } from "../../../contracts/core/binding.js";
import { judged, judgeEach } from "../../../contracts/core/outcome.js";
import { defineReaCheck, upstream } from "../../../contracts/rea/check.js";
import type { EvidenceRecord } from "../../../contracts/rea/types/records.js";
import { smallFile } from "../../binary/inputs/questions.js";
import { requireProgram } from "../../binary/inputs/skip-reasons.js";
import { askOnce } from "../../kit/calls/ask.js";
import { tampered } from "../../kit/faults/tamper.js";
import { onlyInCompact } from "../faults/in-a-profile.js";
import { recordDifference } from "../records/record-difference.js";
import { inProfile, nameOf, twoProfiles } from "./profiles.js";

type Question = (server: BoundServer) => Promise<{ record: EvidenceRecord }>;

export const sameAnswers = defineReaCheck({
  id: "profile.same-answers",
  claim: "Two profiles give the same answers, with the same ids and parent ids.",
  source: upstream("src/server/DeferredEvidenceMcpServer.ts"),
  needs: ["profiles", "launch"],
  counts: "records",
  async run(context) {
    const [compact, other] = await twoProfiles(context);
    const { records, views, inventory, symbols, disassemblers } = context.binding;
    const { path } = smallFile(context);
    // GDB is left out: no two of its records are equal.
    const questions: Record<string, Question | undefined> = {
      inventory: records && inventory && ((server) => records.inventory(server, { path })),
      selection:
        inventory &&
        views &&
        (async (server) => views.pageIn(await views.select(server, { path }, { collection: "packages", limit: 2 }))),
      symbols: records && symbols && ((server) => records.symbols(server, { path })),
      objdump:
        records && disassemblers?.objdump && ((server) => records.objdump(server, { operation: "file_headers", path })),
    };
    return judgeEach(
      Object.entries(questions).filter((entry): entry is [string, Question] => entry[1] !== undefined),
      ([name]) => `answer of ${name}`,
      async ([name, ask], subject) => {
        requireProgram(context, name);
        const expected = await askOnce(context, ask, await inProfile(context, other));
        const actual = await askOnce(context, ask, await inProfile(context, compact));
        const when = `between "${await nameOf(context, other)}" and "${await nameOf(context, compact)}"`;
        const difference = recordDifference(expected.record, actual.record, when);
        return judged(1, difference && { subject, ...difference });
      },
    );
  },
  controls: [onlyInCompact(tampered("guessed-kind-in-page"))],
});
