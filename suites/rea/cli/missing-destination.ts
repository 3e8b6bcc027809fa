import { judged, type Outcome } from "../../../contracts/core/outcome.js";
import { defineReaCheck, upstream } from "../../../contracts/rea/check.js";
import type { CliQuestion } from "../../../contracts/rea/types/cli.js";
import { type NativeTool, speakingMi, standIn } from "../stand-ins.js";
import { inTheCli, misreads } from "./faults.js";
import {
  answeredAnyway,
  answerOf,
  type CliContext,
  commandFor,
  judgeCommands,
  leftRunning,
  requireTwin,
  runCli,
  wrongRefusal,
} from "./running.js";
import { GDB_COMMAND } from "./topics.js";

export const missingDestination = defineReaCheck({
  id: "cli.missing-destination",
  claim: "A summary with nowhere to save its parent is refused before the native tool starts.",
  source: upstream("src/cli/analysisEvidenceDelivery.ts"),
  needs: ["cli", "views"],
  counts: "refusals",
  run: (context) =>
    judgeCommands(
      ["objdump", "gdb"] as const,
      (tool) => `cli ${tool}`,
      (tool, subject) => judgeTool(context, tool, subject),
    ),
  controls: [
    inTheCli("runs-the-tool-first", async ({ request, start, fired }) => {
      if (!request.destination) {
        await (await start({ ...request, detail: undefined })).finish();
        fired("refused-late");
      }
      return start(request);
    }),
    misreads("falls-back-to-complete", (request) => !request.destination && { ...request, detail: undefined }),
  ],
});

async function judgeTool(context: CliContext, tool: NativeTool, subject: string): Promise<Outcome> {
  commandFor(context, tool);
  const question: CliQuestion =
    tool === "gdb"
      ? { producer: tool, command: GDB_COMMAND, terminal: (await context.terminal()).path }
      : { producer: tool, operation: "architectures" };
  const recorder = standIn(context, tool, tool === "gdb" ? speakingMi() : "echo elf64-little");
  const request = { ...question, detail: "summary" as const };
  const ran = await runCli(context, request, recorder.env);
  const { exchange } = ran;
  // This also waits for a tool that was started and has yet to record its launch.
  const wrong = judged(1, answeredAnyway(ran, subject) ?? (await leftRunning(context, ran, subject)));
  if (wrong.findings.some(({ severity }) => !severity)) return wrong;
  if (recorder.launches().length > 0)
    return judged(1, {
      code: "refused-late",
      subject,
      message: `the command refused only after it had started ${tool}`,
      exchange,
    });

  // No launch proves something only if the mended command does launch this stand-in.
  const twin = await runCli(context, { ...request, destination: context.scratchPath("bundle.json") }, recorder.env);
  recorder.requireLaunch();
  await requireTwin(Promise.resolve(twin).then(answerOf));
  return judged(
    1,
    wrongRefusal(context.binding.cli, ran, { code: 1, cause: "no-destination" }, subject),
    wrong.findings,
  );
}
