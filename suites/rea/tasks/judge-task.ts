import { parseJson } from "../../../contracts/core/json.js";
import { combined, judged, judgePart, type Outcome, ServerFault } from "../../../contracts/core/outcome.js";
import type { Files } from "../../../contracts/core/ports.js";
import { sha256, sha256Of } from "../../../contracts/core/sha256.js";
import type { ReaBinding } from "../../../contracts/rea/binding.js";
import type { EvidenceRecord, Views } from "../../../contracts/rea/types/records.js";
import { judgeDisassembly } from "../../binary/compare/listing-truth.js";
import { judgeInventory, listMistake, rowsOf } from "../../binary/rust/inventory-truth.js";
import {
  type ListingTask,
  type RustTask,
  type TaskAnswers,
  type TaskBinding,
  type WholeTask,
  withRecords,
} from "./whole-tasks.js";

export interface TaskVerdict extends Outcome {
  /** A digest of what the agent learned: the same for complete and summary, and for any path or session. */
  answerSha256?: string;
  /** What that digest is of, to show where two builds part. */
  learned?: unknown;
}

interface Case<Task> {
  binding: TaskBinding;
  task: Task;
  run: TaskAnswers;
  /** For each answer, the complete record behind it, as exported. */
  parents: EvidenceRecord[];
  files: Pick<Files, "read">;
}

const DEFAULT_PAGE_ROWS = 64;

/** Judges a task's answers and its bundle by the oracles. It is right if `compared` is above 0 and nothing fails. */
export function judgeTask(
  given: ReaBinding,
  task: WholeTask,
  run: TaskAnswers,
  files: Pick<Files, "read" | "size">,
): Promise<TaskVerdict> {
  return judgePart(task.name, (): TaskVerdict => {
    const binding = withRecords(given);
    const parts = { binding, run, files, parents: exportedParents(binding, run, files) };
    const [outcome, learned] = task.kind === "rust" ? judgeRust({ ...parts, task }) : judgeListings({ ...parts, task });
    return { ...outcome, learned, answerSha256: sha256(JSON.stringify(learned)) };
  });
}

function exportedParents(
  { evidence }: TaskBinding,
  { answers, bundle: { path, receipt } }: TaskAnswers,
  files: Pick<Files, "read" | "size">,
): EvidenceRecord[] {
  const size = files.size(path);
  if (size !== receipt.bytes)
    throw new ServerFault(
      "export",
      `the server says that it exported ${receipt.bytes} bytes, and wrote ${size ?? 0}`,
      undefined,
      "wrong-receipt",
    );
  const exported = evidence.recordsIn(parseJson(String(files.read(path))));
  return answers.map(({ record }) => {
    const parent = exported.find(({ id }) => id === (record.parentId ?? record.id));
    if (!parent)
      throw new ServerFault(
        "export",
        "the bundle lacks the complete record behind an answer",
        undefined,
        "parent-missing",
      );
    return parent;
  });
}

function judgeListings({ binding, task, run, parents }: Case<ListingTask>): [Outcome, unknown] {
  const { kind, name, input, symbol } = task;
  const textOf = (record: EvidenceRecord): string => binding.records.outputIn(kind, record);
  const listings = run.answers.map(({ record }) => textOf(record));
  const outcome = combined([
    ...listings.map((text) => judgeDisassembly(name, text, input.elf, symbol)),
    ...parents.map((parent) => judgeDisassembly(`${name} · as exported`, textOf(parent), input.elf, symbol)),
  ]);
  // objdump's heading holds the path, and a GDB summary holds more than the console's records.
  const lines = (listings[0] ?? "").split("\n");
  return [outcome, lines.filter((line) => (kind === "gdb" ? line.startsWith("~") : !line.includes(input.path)))];
}

function judgeRust({ binding, task, run, parents, files }: Case<RustTask>): [Outcome, unknown] {
  const { name: subject, input, selection } = task;
  const { inventory } = input;
  const fileDigest = sha256Of(input.path, files);
  const matching = (inventory ? rowsOf(inventory, "packages", selection.fields) : [])
    .filter(({ name }) => selection.names.includes(String(name)))
    .slice(0, DEFAULT_PAGE_ROWS);
  const pages = run.answers.map(({ reply }) => (binding.views as Views).pageIn(reply).page.rows);
  const mistake = pages.map((rows) => listMistake("matching row", matching, rows)).find(Boolean);
  const named = run.answers
    .map(({ record }) => binding.records.subjectOf(record))
    .find((digest) => digest !== fileDigest);
  const reported = binding.records.inventoryIn(parents[0] as EvidenceRecord);
  const replies = judged(
    matching.length * pages.length,
    mistake && { subject: `${subject} · selection`, ...mistake, code: "wrong-rows" },
    named !== undefined && {
      code: "wrong-subject",
      subject: `${subject} · digest`,
      message: "an answer names another file than the one that was asked about",
      expected: fileDigest,
      actual: named,
    },
    new Set(parents.map(({ id }) => id)).size > 1 && {
      code: "parent-differs",
      subject: `${subject} · parent`,
      message: "the same selection of the same file named different parents",
    },
    !run.refusal?.isError && {
      code: "invalid-accepted",
      subject: `${subject} · offset`,
      message: "an offset of -1 was accepted",
      exchange: run.refusal?.exchange,
    },
  );
  const exported = judgeInventory(`${subject} · as exported`, { inventory, sha256: fileDigest }, reported);
  return [combined([replies, exported]), [pages[0], reported?.packages, reported?.edges]];
}
