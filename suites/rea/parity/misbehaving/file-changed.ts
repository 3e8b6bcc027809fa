import type { Finding } from "../../../../contracts/core/outcome.js";
import { sha256 } from "../../../../contracts/core/sha256.js";
import type { ReaContext } from "../../../../contracts/rea/check.js";
import { defineReaCheck, upstream } from "../../../../contracts/rea/check.js";
import type { Account } from "../../../../contracts/rea/types/mishaps.js";
import { sameLengthQuestions } from "../../../../fixtures/artifacts/index.js";
import { written } from "../../../binary/inputs/questions.js";
import { tampered } from "../../../kit/faults/tamper.js";
import { withRecords } from "../../tasks/whole-tasks.js";
import { judgeMisbehaviour, type Misbehaviour } from "./misbehaviour.js";

/** The new bytes have the old size, time and inode, so that only reading them shows the change. */
const REWRITES_ITS_FILE = `for file; do :; done
touch -c -r "$file" "$file.next" && cp -p "$file.next" "$file"
echo "file format elf64-little"`;

export const fileChanged = defineReaCheck({
  id: "parity.file-changed",
  claim: "When the file changes while objdump reads it, the complete record and its summary say so, with both digests.",
  source: upstream("src/application/reverse/ReverseEngineeringService.ts"),
  needs: ["disassemblers", "evidence", "launch"],
  counts: "records",
  run: (context) => judgeMisbehaviour(context, changingFile(context)),
  controls: [tampered("hidden-change"), tampered("hidden-change-in-summary"), tampered("wrong-subject")],
});

function changingFile(context: ReaContext): Misbehaviour {
  const [before, after] = sameLengthQuestions();
  const digests = { before: sha256(before.bytes), after: sha256(after.bytes) };
  return {
    tool: "objdump",
    script: REWRITES_ITS_FILE,
    ask(server, records, detail) {
      const { path } = written(context, before);
      context.ports.files.write(`${path}.next`, after.bytes);
      return records.objdump(server, { operation: "file_headers", path }, detail);
    },
    concealment: (account, parent) =>
      concealedChange(account, withRecords(context.binding).records.subjectOf(parent), digests),
  };
}

export function concealedChange(
  { fileAfter }: Pick<Account, "fileAfter">,
  subjectDigest: string | null,
  expected: { before: string; after: string },
): Omit<Finding, "subject"> | undefined {
  if (!fileAfter?.changed)
    return { code: "change-concealed", message: "the file changed during the call, and the record does not say so" };
  const actual = { before: subjectDigest, after: fileAfter.sha256 };
  if (actual.before === expected.before && actual.after === expected.after) return undefined;
  return {
    code: "wrong-subject",
    message: "the record's digests are not the file's before and after the call",
    expected,
    actual,
  };
}
