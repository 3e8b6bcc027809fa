import { at, excerpt } from "../../contracts/core/json.js";
import { sum } from "../../contracts/core/lists.js";
import type { Files } from "../../contracts/core/ports.js";
import { steadyTree } from "../../engine/learn/volatile.js";
import { catalogCost, type Measure, resultAsModelSees } from "../../engine/tokens.js";
import { type Cleaning, describeCatalog } from "./cohort.js";
import type { HostCost } from "./measure/through-host.js";
import type { Replied } from "./measure/transcript.js";
import type { Measured } from "./measure/trial.js";
import type { Figures } from "./metrics.js";
import { changesBetween } from "./receipts/changes.js";
import { digestOf } from "./receipts/digest.js";
import type { CatalogRecord, Receipt } from "./receipts/format.js";
import type { Judgement, Performed, Task } from "./tasks/task.js";

/** Of each answer, a receipt keeps this much to show a difference with. Its digest covers all of it. */
const ANSWER_CHARACTERS_KEPT = 65_536;

const ASKING_METHODS = ["tools/call", "resources/read", "prompts/get", "completion/complete"];

export type Assessment = Pick<Receipt, "failure" | "metrics" | "answers" | "evidenceIds" | "notes">;

export interface Assessor extends Cleaning {
  measure: Measure;
  files: Files;
}

/** What a trial was meant to do. */
interface Brief {
  task: Task;
  catalog: Omit<CatalogRecord, "profile">;
  inHost?(calls: Replied[]): Promise<HostCost | Error>;
}

const NO_JUDGEMENT: Judgement = { answers: [], evidenceIds: null, bundleBytes: null };

/** Everything that happens after the timed span: the oracles, the sizes and the masking. */
export async function assess(
  measured: Measured<Performed>,
  { task, catalog, inHost }: Brief,
  assessor: Assessor,
): Promise<Assessment> {
  const { redact } = assessor;
  const failed = (kind: "wrong" | "unfinished", message: string): Assessment => ({
    failure: { kind, message: redact(message), stderr: redact(measured.stderr) },
    ...{ metrics: {}, answers: [], evidenceIds: null, notes: [] },
  });
  if (measured.unfinished) return failed("unfinished", measured.unfinished);
  const listed = describeCatalog(measured.transcript.catalog(), assessor);
  if (task.kind !== "scenario" && listed.digest !== catalog.digest) {
    const changes = changesBetween(catalog.entries, listed.entries) || "the order is another";
    return failed("wrong", `the catalog is not the one that this build listed at first: ${changes}`);
  }
  const judgement = (await measured.result?.judge(assessor.files)) ?? NO_JUDGEMENT;
  if (judgement.wrong) return failed("wrong", judgement.wrong);
  const host = await inHost?.(measured.transcript.calls());
  if (host instanceof Error) return failed("unfinished", host.message);
  return {
    failure: null,
    metrics: { ...figuresOf(measured, task, judgement, assessor.measure), ...host?.figures },
    answers: judgement.answers.map((answer) => kept(answer, judgement, assessor)),
    evidenceIds: redact(judgement.evidenceIds),
    notes: [...measured.notes, ...redact(host?.notes ?? [])],
  };
}

function kept(
  { subject, text }: Judgement["answers"][number],
  { isExact }: Judgement,
  { redact, portable }: Cleaning,
): Receipt["answers"][number] {
  const [whole, shown] = [portable(text), excerpt(redact(text), ANSWER_CHARACTERS_KEPT)];
  const answer = { subject: redact(subject), digest: digestOf("answer", whole), text: shown };
  if (isExact) return answer;
  return { ...answer, steadyDigest: digestOf("answer", steadyTree(whole)), isWhole: shown === whole };
}

function figuresOf(
  measured: Measured<Performed>,
  task: Task,
  judgement: Judgement,
  measure: Measure,
): Partial<Figures> {
  const { transcript, client, launchedAt, result } = measured;
  const between = (start: number | undefined, end: number | undefined): number | null =>
    start === undefined || end === undefined ? null : Math.round((end - start) * 10) / 10;
  const repeated = task.repeats ? client.calls.find(({ sentAt }) => result && sentAt >= result.answeredAt) : undefined;
  const calls = transcript.calls();
  const replies = transcript.replies(...(task.perform ? ASKING_METHODS : ["tools/list", "prompts/list"]));
  const catalogTokens = catalogCost(transcript.catalog().tools, measure).tokens;
  return {
    wallMs: between(0, measured.wallMs),
    catalogMs: between(launchedAt, client.listedAt),
    firstAnswerMs: between(launchedAt, result?.answeredAt),
    repeatMs: between(repeated?.sentAt, repeated?.answeredAt),
    cpuMs: measured.cpuMs,
    peakMemoryBytes: measured.peakMemoryBytes,
    replyBytes: sum(replies.map(({ bytes }) => bytes)),
    bundleBytes: judgement.bundleBytes,
    catalogTokens,
    taskTokens: catalogTokens + sum(calls.map((call) => measure(exchangeText(call)).tokens)),
  };
}

/** The call that a model writes, and what it reads back. */
function exchangeText({ params, result, error }: Replied): string {
  const call = JSON.stringify({ name: at(params, "name"), arguments: at(params, "arguments") });
  return call + (error ? JSON.stringify(error) : resultAsModelSees(result));
}
