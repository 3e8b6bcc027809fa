import { combined, judged } from "../../../contracts/core/outcome.js";
import { defineReaCheck, upstream } from "../../../contracts/rea/check.js";
import { validatorFor } from "../../../engine/schema/validator.js";
import { tamperedFile } from "../faults/in-the-records.js";
import { staleDigest } from "../records/bundle.js";
import { recordDifference } from "../records/record-difference.js";
import { judgeRecords, sampleRecords } from "./samples.js";

export const bundleHoldsParents = defineReaCheck({
  id: "evidence.bundle-holds-parents",
  claim: "The exported bundle holds every record as it was answered, and the complete parent of every view.",
  source: upstream("src/domain/evidenceBundle.ts"),
  needs: ["evidence"],
  counts: "records",
  async run(context) {
    const { evidence } = context.binding;
    const held = await judgeRecords(context, ({ record }, { bundle }) => {
      const [copy, parent] = [record.id, record.parentId].map((wanted) =>
        bundle.records.find(({ id }) => id === wanted),
      );
      if (!copy) return { code: "record-missing", message: "the bundle lacks it" };
      if (record.parentId && !parent) return { code: "parent-missing", message: "the bundle lacks its parent" };
      if (parent && staleDigest(evidence, parent))
        return { code: "stale-digest", message: "as exported, its parent's content does not give its parent's id" };
      return recordDifference(record, copy, "as exported");
    });
    const { json, path, receipt, records } = (await context.observe(sampleRecords)).bundle;
    const violation = validatorFor((await evidence.schemas()).bundle, "bundle")(json);
    const written = { bytes: context.ports.files.size(path), records: records.length };
    const file = judged(
      0,
      violation && {
        code: "wrong-shape",
        subject: "bundle",
        signature: violation.pointer,
        message: `${violation.pointer || "it"} ${violation.message}`,
      },
      new Set(records.map(({ id }) => id)).size < records.length && {
        code: "record-twice",
        subject: "bundle",
        message: "it holds a record twice",
      },
      (receipt.bytes !== written.bytes || receipt.records !== written.records) && {
        code: "wrong-receipt",
        subject: "receipt",
        message: "the export's reply does not describe the file that it wrote",
        expected: written,
        actual: receipt,
      },
    );
    return combined([held, file]);
  },
  controls: [tamperedFile("bundle-loses-parents"), tamperedFile("cut-output-in-bundle")],
});
