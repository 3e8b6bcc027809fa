import { join } from "shlex";
import { excerpt, parseJson } from "../../../contracts/core/json.js";
import { type Finding, judgeEach, type Outcome, ServerFault, Skip } from "../../../contracts/core/outcome.js";
import type { Child, CommandResult, CommandRun, Exit } from "../../../contracts/core/process.js";
import type { Exchange } from "../../../contracts/core/session.js";
import type { ReaBinding } from "../../../contracts/rea/binding.js";
import type { ReaContext } from "../../../contracts/rea/check.js";
import type { Cli, CliRequest, RefusalCause } from "../../../contracts/rea/types/cli.js";
import { aboutCapability } from "../../binary/ask/capability.js";
import { requireSharedFiles } from "../../binary/inputs/questions.js";
import { graceFor, leftoverFindings, leftoversOf } from "../../kit/processes/ending.js";

/** A command that has ended. */
export interface Ran extends CommandResult {
  /** Undefined unless stdout is one JSON value. */
  printed: unknown;
  child: Child;
  exchange: Exchange;
}

export type CliContext<Needs extends keyof ReaBinding = never> = ReaContext<"cli" | Needs>;

/** Judges the parts in turn. What goes wrong on the command line is no fault of the tools behind it. */
export async function judgeCommands<Part>(...parts: Parameters<typeof judgeEach<Part>>): Promise<Outcome> {
  return aboutCapability("cli", await judgeEach(...parts));
}

/** Throws a `Skip` unless the command line can be asked to run this native tool. Returns its command. */
export function commandFor(context: CliContext, producer: CliRequest["producer"]): string[] {
  const { settings, binding } = context;
  const command = settings.cli ?? (settings.command && context.binding.cli.command(settings.command));
  if (!command) throw new Skip('the command line cannot be told from this target; name it with "cli" in a config');
  requireSharedFiles({ settings: { ...settings, url: undefined, command } });
  if (!binding.disassemblers?.[producer]) throw new Skip(`the server has no ${producer}`);
  const tools = binding.tools?.[producer] ?? [];
  const denied = tools.find((tool) => settings.isDenied(tool));
  if (denied) throw new Skip(`--deny-tool forbids ${denied}`);
  return command;
}

export function startCli(context: CliContext, request: CliRequest, env?: Record<string, string>): Promise<CommandRun> {
  const command = commandFor(context, request.producer);
  return context.ports.commandLine(request, (asked) =>
    context.start({ command: [...command, ...context.binding.cli.arguments(asked)], env }),
  );
}

export async function finished(run: CommandRun, patienceMs?: number): Promise<Ran> {
  const { child } = run;
  const { exit, stdout } = await run.finish(patienceMs);
  const exchange = { sent: join(child.launch.command), received: excerpt(stdout, 2000) };
  return { exit, stdout, printed: parseJson(stdout), child, exchange };
}

export async function runCli(context: CliContext, request: CliRequest, env?: Record<string, string>): Promise<Ran> {
  return finished(await startCli(context, request, env));
}

function endingText({ code, signal }: Exit): string {
  return signal ? `was killed by ${signal}` : `exited with code ${code}`;
}

/** The JSON of a command that had to succeed. */
export function answerOf({ exit, stdout, printed, child, exchange }: Ran): unknown {
  if (exit.code !== 0) {
    const said = excerpt(stdout || (child.lastStderr().at(-1) ?? "it printed nothing"), 300);
    throw new ServerFault("cli", `a valid command ${endingText(exit)}: ${said}`, exchange, "valid-call-refused");
  }
  if (printed === undefined)
    throw new ServerFault(
      "cli",
      `stdout is not one JSON value: ${excerpt(stdout || "it is empty")}`,
      exchange,
      "stdout-not-json",
    );
  return printed;
}

/** A command that prints nothing has not answered, whatever its exit code: it may be no command line at all. */
export function answeredAnyway({ exit, printed, exchange }: Ran, subject: string): Finding | undefined {
  if (exit.code !== 0 || printed === undefined) return undefined;
  return { code: "invalid-accepted", subject, message: "the command did not refuse", exchange };
}

/** A refusal counts only if the mended command succeeds. */
export async function requireTwin(twin: Promise<unknown>): Promise<void> {
  await twin.catch((error: unknown) => {
    throw error instanceof ServerFault ? new Skip(`the mended command fails too: ${error.message}`) : error;
  });
}

/** Undefined for a refusal as it was promised: this exit code, and a typed error that gives this cause. */
export function wrongRefusal(
  cli: Cli,
  { exit, stdout, printed, exchange }: Ran,
  promised: { code: number; cause: RefusalCause },
  subject: string,
): Finding | undefined {
  if (exit.code !== promised.code)
    return {
      code: "wrong-exit-code",
      subject,
      message: `the command ${endingText(exit)}, and the contract says ${promised.code}`,
      exchange,
    };
  if (cli.refusalIn(printed)?.cause === promised.cause) return undefined;
  const message = `stdout is not the typed error for ${promised.cause}: ${excerpt(stdout || "it is empty")}`;
  return { code: "untyped-error", subject, message, exchange };
}

export async function leftRunning(context: CliContext, { child, exchange }: Ran, subject: string): Promise<Finding[]> {
  const leftovers = await leftoversOf(() => child.processTree(), graceFor(context));
  const findings = leftoverFindings(leftovers, `${subject} · processes`, "the command ended and");
  return findings.map((finding) => ({ ...finding, exchange }));
}
