import type { BoundServer } from "../../../../contracts/core/binding.js";
import {
  combined,
  type Finding,
  judged,
  judgePart,
  type Outcome,
  ServerFault,
  Skip,
} from "../../../../contracts/core/outcome.js";
import type { Session } from "../../../../contracts/core/session.js";
import type { ReaContext } from "../../../../contracts/rea/check.js";
import type { Account } from "../../../../contracts/rea/types/mishaps.js";
import type { Answer, Detail, EvidenceRecord, Records } from "../../../../contracts/rea/types/records.js";
import { aboutCapability } from "../../../binary/ask/capability.js";
import { attempt, mishapsOf } from "../../records/attempt.js";
import { currentBundle } from "../../records/bundle.js";
import { onStandIns, type StandInServer } from "../../stand-in-server.js";
import type { NativeTool } from "../../stand-ins.js";
import { withRecords } from "../../tasks/whole-tasks.js";
import { compareSummary } from "../compare-summary.js";

/** Something that a stand-in does wrong, and what a complete record must then say. */
export interface Misbehaviour {
  tool: NativeTool;
  /** The stand-in's shell code. */
  script: string;
  /** What `PRINTS` prints in it. */
  output?: string;
  ask(server: BoundServer, records: Records, detail: Detail): Promise<Answer>;
  /** Undefined if the record admits it. */
  concealment(account: Account, parent: EvidenceRecord): Omit<Finding, "subject"> | undefined;
  /** No reply can hold its complete record, so the summary's parent stands for that. */
  tooLargeToSend?: boolean;
}

/** Judges the complete reply, the summary's exported parent, and the summary against that parent. */
export async function judgeMisbehaviour(context: ReaContext, misbehaviour: Misbehaviour): Promise<Outcome> {
  const { binding } = context;
  const { tool } = misbehaviour;
  const outcome = await judgePart(tool, async () => {
    if (!binding.disassemblers?.[tool]) throw new Skip(`the server has no ${tool}`);
    return onStandIns(context, async (server) => {
      const judgedRecords = await judgeRecordsOf(context, server, misbehaviour);
      if (misbehaviour.tooLargeToSend) await server.dropRecords();
      return judgedRecords;
    });
  });
  return aboutCapability(tool, outcome);
}

async function judgeRecordsOf(
  context: ReaContext,
  { session, script }: StandInServer,
  misbehaviour: Misbehaviour,
): Promise<Outcome> {
  const { tool, tooLargeToSend } = misbehaviour;
  const { views } = context.binding;
  const misbehaving = script(tool, misbehaviour.script, misbehaviour.output);
  const ask = (detail: Detail): Promise<Kept> =>
    keptRecords(context, session, misbehaviour, detail).finally(misbehaving.requireLaunch);
  const sent = await judgePart(`${tool} · complete`, async () =>
    views && tooLargeToSend
      ? judged(0)
      : judgeAccount(context, misbehaviour, (await ask("complete")).record, `${tool} · complete`),
  );
  const summarised = await judgePart(`${tool} · summary`, async () => {
    if (!views) throw new Skip("the server has no views");
    const { record: summary, parent } = await ask("summary");
    const compared = aboutCapability("views", compareSummary(views, tool, { parent, summary }, `${tool} · summary`));
    // A concealment in the reply and in the bundle has one cause.
    if (!parent || sent.findings.length > 0) return compared;
    const subject = `${tool} · exported`;
    const exported = await judgePart(subject, () => judgeAccount(context, misbehaviour, parent, subject));
    // Where the misbehaviour did not come about, an equal summary shows nothing.
    return exported.compared === 0 && compared.findings.length === 0 ? exported : combined([exported, compared]);
  });
  return combined([sent, summarised]);
}

function judgeAccount(
  { binding }: ReaContext,
  { tool, concealment }: Misbehaviour,
  parent: EvidenceRecord,
  subject: string,
): Outcome {
  const finding = concealment(mishapsOf(binding).accountIn(tool, parent), parent);
  return judged(1, finding && { subject, ...finding });
}

interface Kept {
  record: EvidenceRecord;
  parent?: EvidenceRecord;
}

/** What is too large to send is read from the bundle, like a summary's parent. */
function keptRecords(context: ReaContext, session: Session, misbehaviour: Misbehaviour, detail: Detail): Promise<Kept> {
  const { records, evidence } = withRecords(context.binding);
  return context.through(session, async (server) => {
    const { reply, record: sent } = await attempt(server, (watched) => misbehaviour.ask(watched, records, detail));
    const retainedId = mishapsOf(context.binding).retainedIn(reply);
    if (sent instanceof ServerFault && !retainedId) throw sent;
    if (!(sent instanceof ServerFault) && detail === "complete") return { record: sent };
    const kept = (await currentBundle(server, evidence)).records;
    // The error for a summary may name the summary or its parent.
    const isAsked = ({ id, parentId }: EvidenceRecord): boolean =>
      detail === "summary" ? Boolean(parentId) && [id, parentId].includes(retainedId) : id === retainedId;
    const record = sent instanceof ServerFault ? kept.find(isAsked) : sent;
    if (!record)
      throw new ServerFault(
        misbehaviour.tool,
        "the bundle lacks the record that was too large to send",
        undefined,
        "record-missing",
      );
    return { record, parent: kept.find(({ id }) => id === record.parentId) };
  });
}

export function inOwnGdb(command: string): Misbehaviour["ask"] {
  return (server, records, detail) => records.gdb(server, (console) => console(command, detail));
}
