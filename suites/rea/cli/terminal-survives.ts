import { excerpt } from "../../../contracts/core/json.js";
import { type Finding, judged, judgePart, Skip } from "../../../contracts/core/outcome.js";
import type { Terminal } from "../../../contracts/core/process.js";
import { defineReaCheck, upstream } from "../../../contracts/rea/check.js";
import { requireProgram } from "../../binary/inputs/skip-reasons.js";
import { leaksChild } from "../../kit/faults/in-the-process.js";
import { misreads, onceEnded } from "./faults.js";
import { answerOf, commandFor, leftRunning, runCli } from "./running.js";

const SUBJECT = "cli gdb";

export const terminalSurvives = defineReaCheck({
  id: "cli.terminal-survives",
  claim: "GDB is given the caller's PTY, which still works, with the same settings, once GDB has gone.",
  source: upstream("src/cli/reverseEngineeringCommands.ts", "src/gdb/GdbSessionManager.ts"),
  needs: ["cli"],
  counts: "terminals",
  async run(context) {
    commandFor(context, "gdb");
    requireProgram(context, "gdb");
    const { records } = context.binding;
    if (!records) throw new Skip("the server gives no records");
    const terminal = await context.terminal();
    return judgePart(SUBJECT, async () => {
      const ran = await runCli(context, { producer: "gdb", command: "show inferior-tty", terminal: terminal.path });
      const shown = records.outputIn("gdb", context.binding.cli.recordIn(answerOf(ran)));
      const message = `GDB does not have the caller's terminal, and says: ${excerpt(shown)}`;
      return judged(
        1,
        !names(shown, terminal.path) && { code: "wrong-terminal", subject: SUBJECT, message, exchange: ran.exchange },
        await leftRunning(context, ran, SUBJECT),
        await damageTo(terminal),
      );
    });
  },
  controls: [
    misreads("another-terminal", (request) => request.producer === "gdb" && { ...request, terminal: "/dev/null" }),
    onceEnded("echo-left-off", async (_, { request, ports }) => {
      if (request.producer !== "gdb" || !request.terminal) return false;
      const stty = ports.start({ command: ["stty", "-F", request.terminal, "-echo"], env: {} });
      const { code } = await stty.exited;
      await stty.stop();
      return code === 0 && "terminal-changed";
    }),
    {
      name: "hangs-up",
      plant(ports, ...rest) {
        let lent: Terminal | undefined;
        const terminal = async (): Promise<Terminal> => (lent = await ports.terminal());
        const hangUp = onceEnded("", () => lent?.child.stop().then(() => "terminal-dead"));
        return hangUp.plant({ ...ports, terminal }, ...rest);
      },
    },
    leaksChild,
  ],
});

/** `/dev/pts/1` is not `/dev/pts/12`. */
function names(text: string, path: string): boolean {
  return text.match(/\/dev\/[\w/]+/g)?.includes(path) ?? false;
}

async function damageTo(terminal: Terminal): Promise<Finding | undefined> {
  const subject = `${SUBJECT} · terminal`;
  const actual = await terminal.roundTrip();
  if (actual === undefined)
    return { code: "terminal-dead", subject, message: "the shell on the terminal no longer answers a typed line" };
  if (actual === terminal.settings) return undefined;
  return {
    code: "terminal-changed",
    subject,
    message: "the terminal's settings (stty -g) were left changed",
    expected: terminal.settings,
    actual,
  };
}
