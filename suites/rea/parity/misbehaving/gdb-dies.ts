import type { BoundServer } from "../../../../contracts/core/binding.js";
import { Declined } from "../../../../contracts/core/declined.js";
import { excerpt } from "../../../../contracts/core/json.js";
import {
  caught,
  combined,
  type Finding,
  judged,
  judgePart,
  type Outcome,
  ServerFault,
  Skip,
} from "../../../../contracts/core/outcome.js";
import type { Session, ToolReply } from "../../../../contracts/core/session.js";
import { defineReaCheck, type ReaContext, upstream } from "../../../../contracts/rea/check.js";
import type { Account } from "../../../../contracts/rea/types/mishaps.js";
import type { EvidenceRecord, Records } from "../../../../contracts/rea/types/records.js";
import { aboutCapability } from "../../../binary/ask/capability.js";
import { requireProgram } from "../../../binary/inputs/skip-reasons.js";
import { tampered } from "../../../kit/faults/tamper.js";
import { tamperedFile } from "../../faults/in-the-records.js";
import { mishapsOf } from "../../records/attempt.js";
import { currentBundle } from "../../records/bundle.js";
import { onStandIns } from "../../stand-in-server.js";
import { speakingMi } from "../../stand-ins.js";
import { withRecords } from "../../tasks/whole-tasks.js";
import { compareSummary } from "../compare-summary.js";

const LAST_WORDS = '~"the first half"';
const EXIT_CODE = 7;

export const gdbDies = defineReaCheck({
  id: "parity.gdb-dies",
  claim:
    "When GDB ends in mid-command, the record and its summary keep its output and say that the command did not end.",
  source: upstream("src/gdb/GdbSessionManager.ts", "src/server/registerGdbTools.ts"),
  needs: ["disassemblers", "evidence", "launch"],
  counts: "records",
  async run(context) {
    const outcome = await judgePart("gdb", async () => {
      if (!context.binding.disassemblers.gdb) throw new Skip("the server has no gdb");
      const died = await judgeDeath(context);
      return died.findings.length > 0 || died.compared === 0
        ? died
        : combined([died, await judgePart("gdb · quit", () => judgeQuit(context))]);
    });
    return aboutCapability("gdb", outcome);
  },
  controls: [
    {
      name: "hidden-death",
      // The record is in the reply or in the bundle, depending on the build.
      plant: (ports, ...rest) =>
        tampered("hidden-death").plant(tamperedFile("hidden-death-in-bundle").plant(ports, ...rest), ...rest),
    },
    tampered("hidden-death-in-summary"),
  ],
});

function judgeDeath(context: ReaContext): Promise<Outcome> {
  return onStandIns(context, async ({ session, script }) => {
    const dying = script("gdb", speakingMi({ fatal: `echo '${LAST_WORDS}'; exit ${EXIT_CODE}` }));
    const subject = "gdb · complete";
    return judgePart(subject, async () => {
      const record = await lastRecord(context, session, "echo fatal").finally(dying.requireLaunch);
      const finding = concealedDeath(mishapsOf(context.binding).accountIn("gdb", record));
      if (finding) return judged(1, { subject, ...finding });
      return combined([judged(1), await judgeSummary(context, session, record, "gdb · summary")]);
    });
  });
}

/** Some versions of GDB answer `quit` before they leave, so its record may rightly be complete. */
async function judgeQuit(context: ReaContext): Promise<Outcome> {
  requireProgram(context, "gdb");
  const session = await context.session();
  return combined([
    judged(1),
    await judgeSummary(context, session, await lastRecord(context, session, "quit"), "gdb · quit"),
  ]);
}

export function concealedDeath({ output, finished, exit }: Account): Omit<Finding, "subject"> | undefined {
  if (finished)
    return { code: "death-concealed", message: "GDB died in mid-command, and the record calls the command complete" };
  if (!output.split("\n").includes(LAST_WORDS))
    return { code: "output-lost", message: "the record lacks what GDB printed before it died" };
  // A server may answer when GDB's output ends, before it has seen the exit.
  if (!exit || exit.code === EXIT_CODE) return undefined;
  const message = "the record gives GDB another exit code than it had";
  return { code: "wrong-exit-code", message, expected: EXIT_CODE, actual: exit.code };
}

/**
 * Early builds answer with the record. Later ones answer with an error that holds it or names it, and then refuse all
 * GDB work for good, so no other check may get this session.
 */
function lastRecord(context: ReaContext, session: Session, command: string): Promise<EvidenceRecord> {
  const { records, evidence } = withRecords(context.binding);
  session.retire();
  return context.through(session, async (server) => {
    const { record, reply } = await lastAnswer(server, records, command);
    const partial = record ?? mishapsOf(context.binding).partialIn?.(reply);
    const kept =
      typeof partial === "string"
        ? (await currentBundle(server, evidence)).records.find(({ id }) => id === partial)
        : partial;
    if (kept) return kept;
    const message = partial
      ? "the bundle lacks the record that the error names"
      : `the error neither holds nor names a record: ${excerpt(reply.text)}`;
    throw new ServerFault("gdb", message, reply.exchange, "record-lost");
  });
}

type LastAnswer = { reply: ToolReply; record?: EvidenceRecord };

async function lastAnswer(server: BoundServer, records: Records, command: string): Promise<LastAnswer> {
  const replies: ToolReply[] = [];
  const call: BoundServer["call"] = async (tool, args) => {
    const reply = await server.call(tool, args);
    replies.push(reply);
    return reply;
  };
  let answer: LastAnswer | undefined;
  const closing = await records
    .gdb({ ...server, call }, async (console) => {
      const given = await console(command, "complete").catch(caught(Declined));
      answer = given instanceof Declined ? { reply: replies.at(-1) as ToolReply } : given;
    })
    .catch(caught(Declined));
  // Once GDB is lost, its close may be refused.
  if (!answer) throw closing;
  return answer;
}

function judgeSummary(
  context: ReaContext,
  session: Session,
  parent: EvidenceRecord,
  subject: string,
): Promise<Outcome> {
  return judgePart(subject, async () => {
    const { views } = context.binding;
    if (!views) throw new Skip("the server has no views");
    const { record: summary } = await context.through(session, (server) => views.summary(server, parent.id));
    return aboutCapability("views", compareSummary(views, "gdb", { parent, summary }, subject));
  });
}
