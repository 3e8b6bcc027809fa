import { GDB_PRECAUTIONS } from "../../../contracts/binary/gdb-commands.js";
import type { BoundServer } from "../../../contracts/core/binding.js";
import {
  combined,
  type Finding,
  judged,
  judgeEach,
  type Outcome,
  Skip,
  type SkippedPart,
  skipping,
} from "../../../contracts/core/outcome.js";
import { sha256Of } from "../../../contracts/core/sha256.js";
import type { ReaContext } from "../../../contracts/rea/check.js";
import { UnknownFormat } from "../../../contracts/rea/formats.js";
import type { Answer, Detail, Producer } from "../../../contracts/rea/types/records.js";
import { smallFile } from "../../binary/inputs/questions.js";
import { requireProgram } from "../../binary/inputs/skip-reasons.js";
import { askOnce } from "../../kit/calls/ask.js";
import { AWKWARD_TEXT_COMMANDS } from "../parity/awkward-commands.js";
import { type Bundle, currentBundle } from "../records/bundle.js";
import { type TaskBinding, withRecords } from "../tasks/whole-tasks.js";

export interface SampleRecord extends Answer {
  producer: Producer;
  /** Such as `objdump` or `gdb · invalid UTF-8`. */
  question: string;
  asked: Detail | "default" | "page";
  /** The digest of the file that was asked about. */
  sha256: string | null;
}

export interface SampleRecords {
  answers: SampleRecord[];
  /** Exported after the last answer. */
  bundle: Bundle;
  skipped: SkippedPart[];
}

type Asked = Pick<SampleRecord, "question" | "asked"> & Answer;
type Ask = (server: BoundServer, binding: TaskBinding, path: string) => Promise<Asked[]>;

/** The summary goes first, so that it must retain its parent itself. */
async function inEachDetail(
  { views }: TaskBinding,
  question: string,
  ask: (detail?: Detail) => Promise<Answer>,
): Promise<Asked[]> {
  const answers: Asked[] = [];
  for (const detail of views ? (["summary", undefined, "complete"] as const) : [undefined])
    answers.push({ question, asked: detail ?? "default", ...(await ask(detail)) });
  return answers;
}

const QUESTIONS: Record<Producer, Ask> = {
  objdump: (server, binding, path) =>
    inEachDetail(binding, "objdump", (detail) =>
      binding.records.objdump(server, { operation: "file_headers", path }, detail),
    ),
  // Text that is not ASCII is where two ways to hash JSON part.
  gdb: (server, binding) =>
    binding.records.gdb(server, async (console) => {
      for (const command of GDB_PRECAUTIONS) await console(command);
      const answers: Asked[] = [];
      for (const [name, command] of Object.entries(AWKWARD_TEXT_COMMANDS))
        answers.push(...(await inEachDetail(binding, `gdb · ${name}`, (detail) => console(command, detail))));
      return answers;
    }),
  async inventory(server, binding, path) {
    const { records, views } = binding;
    const answers = await inEachDetail(binding, "inventory", (detail) => records.inventory(server, { path }, detail));
    if (!views) return answers;
    const reply = await views.select(server, { path }, { collection: "packages" });
    return [...answers, { question: "inventory", asked: "page", reply, record: views.pageIn(reply).record }];
  },
  symbols: async (server, { records }, path) => [
    { question: "symbols", asked: "default", ...(await records.symbols(server, { path })) },
  ],
};

/** An observation: a small record from each producer in each detail, and the bundle that then holds them. */
export async function sampleRecords(context: ReaContext): Promise<SampleRecords> {
  const binding = withRecords(context.binding);
  const { path } = smallFile(context);
  const has = { ...binding, ...binding.disassemblers };
  const skipped: SkippedPart[] = [];
  return askOnce(context, async (server) => {
    const answers: SampleRecord[] = [];
    for (const producer of (Object.keys(QUESTIONS) as Producer[]).filter((name) => name in has)) {
      const sha256 = producer === "gdb" ? null : sha256Of(path, context.ports.files);
      try {
        requireProgram(context, producer);
        const asked = await QUESTIONS[producer](server, binding, path);
        answers.push(...asked.map((answer) => ({ ...answer, producer, sha256 })));
      } catch (error) {
        if (!(error instanceof Skip) || error instanceof UnknownFormat) throw error;
        skipped.push({ ...error.toPart(producer), capability: producer });
      }
    }
    if (answers.length + skipped.length === 0) throw new Skip("the server has none of the tools that make records");
    return { answers, skipped, bundle: await currentBundle(server, binding.evidence) };
  });
}

/** Judges each observed record. A fault of the whole server shows in all, so a producer has just two subjects. */
export async function judgeRecords(
  context: ReaContext,
  judge: (answer: SampleRecord, all: SampleRecords) => Omit<Finding, "subject"> | false | undefined,
  applies: (answer: SampleRecord) => boolean = () => true,
): Promise<Outcome> {
  const all = await context.observe(sampleRecords);
  const outcome = await judgeEach(
    all.answers.filter(applies),
    ({ producer, record }) => `${record.parentId ? "view" : "record"} of ${producer}`,
    (answer, subject) => {
      const finding = judge(answer, all);
      return judged(1, finding && { subject, exchange: answer.reply.exchange, ...finding });
    },
  );
  return combined([outcome, skipping(...all.skipped)]);
}
