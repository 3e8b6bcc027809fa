import { Command, CommanderError, Option } from "commander";
import { RELEASE } from "../release.js";
import { annotation, plainText } from "../report/plain-text.js";
import { UsageError } from "../usage-error.js";
import { type CompareFlags, withCompareOptions } from "./compare-options.js";
import { type GateFlags, JSON_OPTION, orMadeUpKey, toInvocation, withGateOptions } from "./gate-options.js";
import type { InitChoices } from "./init-command.js";
import { addOracleCommands } from "./oracle-program.js";
import { exitOnSignals } from "./signals.js";

type JsonFlag = { json?: string };

const NO_SANDBOX_OPTION = [
  "--no-sandbox",
  "run the server on your real files and network, and call only the tools that are safe to call",
] as const;

// Everything after "--" is the server's, even a word that is one of our commands.
const words = process.argv.slice(2);
const dashes = words[0] === "oracle" ? -1 : words.indexOf("--");
const serverCommand = dashes === -1 ? undefined : words.slice(dashes + 1);

const program = new Command("mcp-crosscheck")
  .description(
    "Judges an MCP server: are its replies true, and does it leave anything behind?\nWith no target, it judges the reference server.",
  )
  .version(RELEASE)
  .enablePositionalOptions()
  .showSuggestionAfterError()
  .exitOverride();

// Each command is imported when it runs, so that the quick ones stay quick.
program
  .command("list")
  .description("show the checks, their claims and their controls")
  .argument("[glob]", "a check or a family", "*")
  .option(...JSON_OPTION)
  .action(async (glob: string, { json }: JsonFlag) => {
    process.exitCode = (await import("./list-command.js")).listCommand(glob, json);
  });

withGateOptions(program.command("controls"))
  .description("plant each check's faults, and see whether it turns red")
  .optionsGroup("Run:")
  .option("--fault <name>", "plant only this fault, and print the report that it causes")
  .addOption(
    new Option("--mutants <n>", "plant this many changes in the server's own code, in place of the faults").conflicts(
      "fault",
    ),
  )
  .action(async ({ fault, mutants, ...flags }: GateFlags & { fault?: string; mutants?: string }) => {
    const { controlsCommand, mutantsCommand } = await import("./controls-command.js");
    const invocation = toInvocation(flags, serverCommand);
    process.exitCode = await (mutants === undefined
      ? controlsCommand(invocation, fault)
      : mutantsCommand(invocation, mutants));
  });

withGateOptions(program.command("record"), ["lcov"])
  .description("explore a server, and write its answers as scenarios for you to commit")
  .optionsGroup("Tools:")
  .option(...NO_SANDBOX_OPTION)
  .optionsGroup("Stored answers:")
  .option("--fresh", "start over; otherwise it keeps what is there, and adds the tools that are missing")
  .option("--tool <glob>", "record only these tools (may repeat)", (glob, earlier: string[] = []) => [...earlier, glob])
  .action(async ({ fresh, ...flags }: GateFlags & { fresh?: boolean }) => {
    const { recordCommand } = await import("./record-command.js");
    process.exitCode = await recordCommand(toInvocation(flags, serverCommand), fresh);
  });

withGateOptions(program.command("init"), ["html", "lcov"], { env: orMadeUpKey })
  .description("record a server, and write a config, a baseline and a GitHub workflow for it")
  .optionsGroup("Tools:")
  .option(...NO_SANDBOX_OPTION)
  .optionsGroup("Stored answers:")
  .option("--no-record", "record no answers: a gate for the protocol and the catalog only")
  .option("--record-in-ci", "where there is no sandbox: write a workflow that records on GitHub's runner")
  .action(async ({ record, recordInCi, ...flags }: GateFlags & InitChoices) => {
    const { initCommand } = await import("./init-command.js");
    process.exitCode = await initCommand(toInvocation(flags, serverCommand), { record, recordInCi });
  });

withCompareOptions(program.command("compare"))
  .description("run paired trials of two builds: is the later one faster, and still right?")
  .action(async (flags: CompareFlags) => {
    process.exitCode = await (await import("./compare-command.js")).compareCommand(flags, serverCommand);
  });

addOracleCommands(program);

withGateOptions(program, "all")
  .allowExcessArguments()
  .hook("preSubcommand", (_, command) => {
    // They would be ignored, and a target among them would leave the reference server to be judged.
    if (Object.keys(program.opts()).length > 0) throw new UsageError(`options go after "${command.name()}"`);
  })
  .action(async (flags: GateFlags) => {
    const [stray] = program.args;
    if (stray) throw new UsageError(`"${stray}" is no command of ours; a server's command goes after "--"`);
    process.exitCode = await (await import("./gate-command.js")).gateCommand(toInvocation(flags, serverCommand));
  });

exitOnSignals();
// A reader such as `head` may leave early.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

function giveUp(error: unknown): void {
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
  if (error instanceof CommanderError) return;
  const more =
    error instanceof UsageError ? [...error.stderr.map((line) => `    stderr: ${line}`), ...error.advice] : [];
  const lines = [`mcp-crosscheck: ${error instanceof Error ? error.message : error}`, ...more];
  process.stderr.write(`${lines.map(plainText).join("\n")}\n`);
  if (process.env.GITHUB_ACTIONS) process.stderr.write(annotation("error", "no verdict", lines));
}

// Node's own exit code for a crash is 1, which here would mean that the server failed.
process.on("uncaughtException", (error) => {
  giveUp(error);
  process.exit();
});
await program.parseAsync(dashes === -1 ? words : words.slice(0, dashes), { from: "user" }).catch(giveUp);
