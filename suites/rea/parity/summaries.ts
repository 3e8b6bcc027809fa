import { combined, judged, judgeEach, type Outcome, skipping } from "../../../contracts/core/outcome.js";
import { defineReaCheck, type ReaContext, upstream } from "../../../contracts/rea/check.js";
import { tampered } from "../../kit/faults/tamper.js";
import { recordDifference } from "../records/record-difference.js";
import { compareSummary } from "./compare-summary.js";
import { type Pair, type PairProducer, parityPairs } from "./pairs.js";

export const objdumpSummary = defineReaCheck({
  id: "parity.objdump-summary",
  claim: "An objdump summary is the whole result of its exported parent, with the same limitations.",
  source: upstream("src/domain/analysisView/commandObservationView.ts"),
  needs: ["views"],
  counts: "summaries",
  run: (context) => judgeSummaries(context, "objdump"),
  controls: [tampered("dropped-stderr"), tampered("flipped-byte-in-summary")],
});

export const gdbSummary = defineReaCheck({
  id: "parity.gdb-summary",
  claim:
    "A GDB summary is its exported parent's result with every record in order, and the three groupings' sizes in UTF-16 units.",
  source: upstream("src/domain/analysisView/commandObservationView.ts"),
  needs: ["views"],
  counts: "summaries",
  run: (context) => judgeSummaries(context, "gdb"),
  controls: [tampered("dropped-record"), tampered("size-in-code-points"), tampered("hidden-invalid-utf8")],
});

export const rustSummary = defineReaCheck({
  id: "parity.rust-summary",
  claim: "A Rust summary keeps the scalars, the counts and the limitations of its exported parent.",
  source: upstream("src/domain/analysisView/rustBinaryView.ts"),
  needs: ["views"],
  counts: "summaries",
  run: (context) => judgeSummaries(context, "inventory"),
  controls: [tampered("wrong-count"), tampered("dropped-limitation")],
});

export const subjectless = defineReaCheck({
  id: "parity.subjectless",
  claim: "A parent that is about no file has a summary that is about no file.",
  source: upstream("src/application/analysisView/AnalysisViewService.ts"),
  needs: ["views"],
  counts: "summaries",
  run: (context) =>
    judgePairs(context, ["objdump", "gdb"], ({ parent, summary }, subject) => {
      const { records } = context.binding;
      if (!parent || records?.subjectOf(parent) !== null) return judged(0);
      const actual = records.subjectOf(summary.record);
      const message = "its parent is about no file, and it names one";
      return judged(
        1,
        actual !== null && {
          code: "wrong-subject",
          subject,
          message,
          expected: null,
          actual,
          exchange: summary.reply.exchange,
        },
      );
    }),
  controls: [tampered("invented-subject")],
});

export const sameLater = defineReaCheck({
  id: "parity.same-later",
  claim: "A retained record's summary reads the same when it is asked for by id, also after GDB is closed.",
  source: upstream("src/application/analysisView/AnalysisViewService.ts"),
  needs: ["views"],
  counts: "summaries",
  run: (context) =>
    judgePairs(context, undefined, ({ summary, later }, subject) => {
      if (!later) return judged(0);
      const difference = recordDifference(summary.record, later.record, "read later by id");
      return judged(1, difference && { subject, ...difference, exchange: later.reply.exchange });
    }),
  controls: [tampered("later-summary-differs")],
});

async function judgePairs(
  context: ReaContext,
  producers: PairProducer[] | undefined,
  judge: (pair: Pair, subject: string) => Outcome,
): Promise<Outcome> {
  const { pairs, skipped } = await parityPairs(context, producers);
  return combined([await judgeEach(pairs, ({ name }) => `summary of ${name}`, judge), skipping(...skipped)]);
}

function judgeSummaries(context: ReaContext<"views">, producer: PairProducer): Promise<Outcome> {
  return judgePairs(context, [producer], ({ parent, summary }, subject) =>
    compareSummary(context.binding.views, producer, { parent, summary: summary.record }, subject),
  );
}
