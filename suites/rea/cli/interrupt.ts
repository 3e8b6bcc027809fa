import { basename, dirname, join } from "node:path";
import { type Finding, judged, type Outcome, ServerFault, Skip } from "../../../contracts/core/outcome.js";
import type { CommandRun, ProcessInfo } from "../../../contracts/core/process.js";
import { LATE, within } from "../../../contracts/core/time.js";
import { defineReaCheck, upstream } from "../../../contracts/rea/check.js";
import type { CliQuestion } from "../../../contracts/rea/types/cli.js";
import { kilobyteLine, type NativeTool, numberedLines, PRINTS, REACHED, speakingMi, standIn } from "../stand-ins.js";
import { inTheCli, onceEnded } from "./faults.js";
import {
  answerOf,
  type CliContext,
  commandFor,
  finished,
  judgeCommands,
  leftRunning,
  type Ran,
  startCli,
  wrongRefusal,
} from "./running.js";
import { onlyRecordIn } from "./whole-bundle.js";

const EXIT_CODES = { SIGINT: 130, SIGTERM: 143 };
/** A sound command may first give its native tool some seconds to end. */
const ENDING_MS = 20_000;
const HANGS = `${REACHED}; exec sleep 600`;
/** Enough that saving it takes long enough to be interrupted. */
const OUTPUT_KIB = 2048;
const ARCHITECTURES: CliQuestion = { producer: "objdump", operation: "architectures" };

const MOMENTS: Record<string, (context: CliContext<"evidence">, subject: string) => Promise<Outcome>> = {
  "objdump · SIGINT": (context, subject) => whileToolRuns(context, "objdump", "SIGINT", subject),
  "gdb · SIGTERM": (context, subject) => whileToolRuns(context, "gdb", "SIGTERM", subject),
  "objdump · SIGINT while saving": whileSaving,
};

export const interrupt = defineReaCheck({
  id: "cli.interrupt",
  claim: "An interrupted command leaves a whole bundle or none, and no process.",
  source: upstream("src/cli/reverseEngineeringCommands.ts", "src/application/JsonFiles.ts"),
  needs: ["cli", "evidence", "processes"],
  counts: "interrupts",
  run: (context) =>
    judgeCommands(
      Object.entries(MOMENTS),
      ([name]) => `cli ${name}`,
      ([, judge], subject) => judge(context, subject),
    ),
  controls: [
    inTheCli("dies-without-its-tool", async ({ request, start, fired }) => {
      const run = await start(request);
      if (request.producer !== "objdump") return run;
      fired("process-leaked");
      return { ...run, interrupt: () => run.interrupt("SIGKILL") };
    }),
    onceEnded("half-a-bundle", (_, { request: { destination = "" }, ports: { files } }) => {
      const whole = files.read(destination) ?? Buffer.from('{"records":[]}');
      files.write(destination, whole.subarray(0, whole.length / 2));
      return "bundle-not-json";
    }),
    onceEnded("staging-file-left", (_, { request: { destination = "" }, ports: { files } }) => {
      files.write(join(dirname(destination), ".staged"), "");
      return "file-left";
    }),
    onceEnded("exits-as-a-success", (result) => {
      const wasCancelled = result.exit.code === EXIT_CODES.SIGTERM;
      if (wasCancelled) result.exit = { code: 0, signal: null };
      return wasCancelled;
    }),
  ],
});

async function whileToolRuns(
  context: CliContext<"evidence">,
  tool: NativeTool,
  signal: keyof typeof EXIT_CODES,
  subject: string,
): Promise<Outcome> {
  commandFor(context, tool);
  const hanging = standIn(context, tool, tool === "gdb" ? speakingMi({ forever: HANGS }) : HANGS);
  const question: CliQuestion =
    tool === "gdb"
      ? { producer: tool, command: "echo forever", terminal: (await context.terminal()).path }
      : ARCHITECTURES;
  const destination = context.scratchPath("bundle.json");
  const run = await startCli(context, { ...question, destination }, hanging.env);
  const isTheTool = ({ pid, ownPid = pid }: ProcessInfo): boolean => hanging.launches().includes(ownPid);
  const reached = await whileRunning(context, run, hanging.reached, 10);
  hanging.requireLaunch();
  if (!reached) {
    answerOf(await finished(run));
    throw new ServerFault(subject, `the command answered without waiting for ${tool}`, undefined, "answered-early");
  }
  if (!run.child.processTree().some(isTheTool))
    throw new Skip(`${tool} does not run among the command's own processes`);
  const ran = await interrupted(context, run, signal).catch(async (error: unknown) => {
    // REA does not end a GDB whose state it does not know, and some builds then wait for it.
    if (tool !== "gdb" || !(error instanceof ServerFault)) throw error;
    for (const member of run.child.processTree()) if (isTheTool(member)) run.child.signal("SIGKILL", member);
    const late = await finished(run, context.settings.graceMs).catch(() => undefined);
    if (!late || !admitsLeak(context, late)) throw error;
    return late;
  });
  if (tool === "gdb" && admitsLeak(context, ran)) {
    const message = "the command says that its clean-up is incomplete, and does not end GDB";
    const leak: Finding = { code: "cleanup-incomplete", subject, message, severity: "warn", exchange: ran.exchange };
    return judged(1, leak, leftOnDisk(context, destination, subject));
  }
  return judged(
    1,
    wrongRefusal(context.binding.cli, ran, { code: EXIT_CODES[signal], cause: "cancelled" }, subject),
    await leftRunning(context, ran, subject),
    leftOnDisk(context, destination, subject),
  );
}

function admitsLeak({ binding }: CliContext, { exit, printed }: Ran): boolean {
  return exit.code !== 0 && binding.cli.refusalIn(printed)?.cause === "cleanup-incomplete";
}

/** The signal may come too late here, so any exit will do. */
async function whileSaving(context: CliContext<"evidence">, subject: string): Promise<Outcome> {
  commandFor(context, "objdump");
  const { files } = context.ports;
  const verbose = standIn(context, "objdump", PRINTS, numberedLines(OUTPUT_KIB, kilobyteLine));
  const destination = context.scratchPath("bundle.json");
  const run = await startCli(context, { ...ARCHITECTURES, destination }, verbose.env);
  const saving = await whileRunning(context, run, () => files.list(dirname(destination)).length > 0, 1);
  const ran = saving ? await interrupted(context, run, "SIGINT") : await finished(run);
  verbose.requireLaunch();
  if (!saving) answerOf(ran);
  if (ran.exit.code === 0 && files.size(destination) === undefined)
    throw new ServerFault(subject, "the command succeeded and wrote no bundle", ran.exchange, "no-bundle");
  return judged(1, await leftRunning(context, ran, subject), leftOnDisk(context, destination, subject));
}

/** False if the command ends first. */
async function whileRunning(
  context: CliContext<"evidence">,
  run: CommandRun,
  holds: () => boolean,
  stepMs: number,
): Promise<boolean> {
  const deadline = performance.now() + context.settings.timeoutMs;
  while (!holds()) {
    if ((await within(stepMs, run.child.exited)) !== LATE) return holds();
    if (performance.now() > deadline)
      throw new ServerFault("cli", "the command hung before it could be interrupted", undefined, "hang");
  }
  return true;
}

function interrupted(context: CliContext<"evidence">, run: CommandRun, signal: NodeJS.Signals): Promise<Ran> {
  run.interrupt(signal);
  return finished(run, Math.min(ENDING_MS, context.settings.timeoutMs)).catch((error: unknown) => {
    throw error instanceof ServerFault
      ? new ServerFault("cli", `after ${signal}, ${error.message}`, undefined, error.code)
      : error;
  });
}

function leftOnDisk(
  { ports: { files }, binding }: CliContext<"evidence">,
  destination: string,
  subject: string,
): Finding[] {
  const others = files.list(dirname(destination)).filter((name) => name !== basename(destination));
  const message = `the interrupted command left behind: ${others.join(", ")}`;
  const findings: Finding[] = others.length > 0 ? [{ code: "file-left", subject: `${subject} · folder`, message }] : [];
  const content = files.read(destination);
  try {
    if (content) onlyRecordIn(content, binding.evidence);
  } catch (error) {
    if (!(error instanceof ServerFault)) throw error;
    findings.push({
      code: error.code,
      subject: `${subject} · bundle`,
      message: `after the interrupt, ${error.message}`,
    });
  }
  return findings;
}
