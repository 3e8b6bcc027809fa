import { POLICY } from "../../../contracts/core/check.js";
import type { HostSession } from "../../../contracts/core/host.js";
import { judged, judgeEach, type Outcome, ServerFault } from "../../../contracts/core/outcome.js";
import type { Session } from "../../../contracts/core/session.js";
import { figure } from "../../../contracts/core/wording.js";
import { defineReaCheck, type ReaContext } from "../../../contracts/rea/check.js";
import type { Answer } from "../../../contracts/rea/types/records.js";
import { callThrough, hostChoices, inHost, labelOf } from "../../../engine/host-turns.js";
import { requireProgram } from "../../binary/inputs/skip-reasons.js";
import { tampered } from "../../kit/faults/tamper.js";
import { jsonIn } from "../../mcp/host/delivery.js";
import { inTheHost } from "../../mcp/host/faults.js";
import { judgeTask } from "../tasks/judge-task.js";
import { runTask, type WholeTask, wholeTasks } from "../tasks/whole-tasks.js";

type WithViews = ReaContext<"records" | "views" | "evidence">;

export const summaryArrives = defineReaCheck({
  id: "host.summary-arrives",
  claim: "Where a real host cuts a complete record, the summary arrives whole, and its facts are right by the oracle.",
  source: POLICY,
  needs: ["host", "records", "views", "evidence"],
  counts: "facts",
  phase: "alone",
  run: (context) =>
    judgeEach(
      hostChoices(context),
      ({ host }) => host,
      (choice) =>
        inHost(context, choice, (session) =>
          judgeEach(
            wholeTasks(context.settings, context.binding),
            ({ name }) => `${choice.host} ${name}`,
            (task, subject) => judgeThrough(session, { task, subject, label: labelOf(choice.host, session) }, context),
          ),
        ),
    ),
  controls: [
    tampered("guessed-kind-in-page"),
    inTheHost("every-reply-cut", (session, fired) => ({
      async call(...call) {
        fired("summary-cut");
        return { ...(await session.call(...call)), cut: true };
      },
    })),
  ],
});

async function judgeThrough(
  host: HostSession,
  { task, subject, label }: { task: WholeTask; subject: string; label: string },
  context: WithViews,
): Promise<Outcome> {
  const { binding, ports } = context;
  requireProgram(context, task.kind);
  let cuts: { tool: string; bytes: number }[] = [];
  // The task goes on with what the model got. Past a cut it takes the server's own reply, so that it can close what it opened.
  const asModel: Pick<Session, "call"> = {
    async call(tool, args) {
      const { reply, delivery } = await callThrough(host, { tool, args });
      if (delivery.cut) cuts.push({ tool, bytes: Buffer.byteLength(delivery.text) });
      if (delivery.cut || reply.isError) return reply;
      const structured = jsonIn(delivery.text);
      if (structured) return { ...reply, structured, text: JSON.stringify(structured) };
      throw new ServerFault(subject, `in ${label}, the model gets no JSON from ${tool}`, reply.exchange, "no-json");
    },
  };

  await context.through(asModel, async (server) => {
    if (task.kind === "rust") await binding.records.inventory(server, { path: task.input.path }, "complete");
    else await runTask(server, binding, task, { detail: "complete" });
  });
  if (cuts.length === 0) return { ...judged(0), notes: [`${label}, ${task.name}: the complete record arrives whole`] };

  cuts = [];
  const run = await context.through(asModel, (server) => runTask(server, binding, task, { detail: "summary" }));
  const [cut] = cuts;
  if (!cut) {
    const verdict = await judgeTask(binding, task, run, ports.files);
    const findings = verdict.findings.map((finding) => ({
      ...finding,
      subject: finding.subject.replace(task.name, subject),
    }));
    const note = `${label}, ${task.name}: the complete record is cut, and the summary arrives whole`;
    return { ...judged(verdict.compared, findings), skipped: verdict.skipped, notes: [note] };
  }
  const message = `${label} cuts the complete record, and the summary from ${cut.tool} too, to ${figure(cut.bytes)} bytes`;
  const listing = task.kind === "rust" ? "" : binding.records.outputIn(task.kind, (run.answers[0] as Answer).record);
  // A summary keeps the whole listing, and it was not the server that chose this function.
  if (JSON.stringify(listing).length > cut.bytes / 2)
    return { ...judged(0), notes: [`${task.name}: ${message}; the listing alone is ${figure(listing.length)}`] };
  return judged(1, { code: "summary-cut", subject, capability: "views", message });
}
