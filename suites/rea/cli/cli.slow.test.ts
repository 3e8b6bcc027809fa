import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { idsWith, REFERENCE_COMMAND, row } from "../../../fixtures/test-support/gate.js";
import { installed } from "../../../fixtures/test-support/programs.js";
import { scratchFolder } from "../../../fixtures/test-support/scratch.js";
import { subjects } from "../../../fixtures/test-support/servers.js";
import { runGate } from "../../../src/index.js";

const REFERENCE_CLI = REFERENCE_COMMAND.slice(0, -1);
const hasTools = installed("objdump", "binutils") && installed("gdb", "gdb") && installed("script", "bsdutils");
const REFUSAL_CHECKS = ["cli.bad-destination", "cli.missing-destination", "cli.one-gdb-command"];

/** Shell code in which `"$@"` is the reference command line with the gate's arguments. */
const wrapped = (script: string) => ["/bin/sh", "-c", script, "sh", ...REFERENCE_CLI];
const gateOn = (cli: string[], only: string[], more = {}) => runGate({ cli, only, era: "legacy", ...more });

test("a command that streams its bundle to the destination is caught in the middle", async () => {
  const path = join(scratchFolder(), "cli.mjs");
  writeFileSync(
    path,
    `import { execFile } from "node:child_process";
     import { appendFileSync } from "node:fs";
     // First, because the signal comes as soon as the tool runs.
     process.on("SIGINT", () => {
       tool.kill("SIGKILL");
       console.log('{"code":"cancelled"}');
       process.exit(130);
     });
     const tool = execFile(process.env.REA_OBJDUMP_COMMAND, ["-i"], { maxBuffer: 2 ** 30 }, (error, stdout) => {
       if (error) return;
       const destination = process.argv[process.argv.indexOf("--evidence_output") + 1];
       appendFileSync(destination, '{"records":[');
       setInterval(() => appendFileSync(destination, JSON.stringify(stdout.slice(0, 100)) + ","), 50);
     });`,
  );
  const result = row(await gateOn([process.execPath, path], ["cli.interrupt"], { without: ["gdb"] }), "cli.interrupt");
  expect(subjects(result)).toEqual(["fail cli objdump · SIGINT while saving · bundle"]);
  expect(result.skipped).toMatchObject([{ subject: "cli gdb · SIGTERM", reason: "the server has no gdb" }]);
});

test("a command that succeeds without saving its bundle is caught", async () => {
  const cli = wrapped('"$REA_OBJDUMP_COMMAND" -i > /dev/null; echo {}');
  const { findings } = row(await gateOn(cli, ["cli.interrupt"], { without: ["gdb"] }), "cli.interrupt");
  expect(findings).toContainEqual(expect.objectContaining({ message: "the command succeeded and wrote no bundle" }));
});

test.runIf(hasTools)("a command that refuses everything, in the right words, earns no refusal", async () => {
  const error = { code: "invalid_request", details: { reason: "exists", issues: [{ path: ["evidence_output"] }] } };
  const report = await gateOn(wrapped(`echo '${JSON.stringify(error)}'; exit 1`), ["cli.*"]);
  expect(idsWith(report, "fail")).toEqual(["cli.same-record", "cli.bundle-holds-parent", "cli.terminal-survives"]);
  expect(idsWith(report, "skip")).toEqual([...REFUSAL_CHECKS, "cli.interrupt"]);
  expect(report.contract.capabilities).toContainEqual({ name: "cli", status: "failing" });
});

test.runIf(hasTools)("a program that ignores its arguments is not said to have accepted them", async () => {
  const report = await gateOn(["true"], ["cli.same-record", ...REFUSAL_CHECKS]);
  expect([idsWith(report, "fail"), idsWith(report, "skip")]).toEqual([["cli.same-record"], REFUSAL_CHECKS]);
});

test.runIf(hasTools)("a command that leaves the caller's terminal raw is caught", async () => {
  const script = '"$@"; while [ "$1" != --inferior-tty ]; do shift; done; stty -F "$2" raw';
  const report = await gateOn(wrapped(script), ["cli.terminal-survives"]);
  expect(subjects(row(report, "cli.terminal-survives"))).toEqual(["fail cli gdb · terminal"]);
});

test("a fork's stand-ins need its variable's name, and work behind a launcher that passes on no signal", async () => {
  const fork = wrapped(`REA_OBJDUMP_COMMAND=\${FORK_OBJDUMP:-true} "$@"; exit $?`);
  const only = ["cli.missing-destination", "cli.interrupt"];
  const unnamed = await gateOn(fork, only, { without: ["gdb"] });
  expect(idsWith(unnamed, "skip")).toEqual(only);
  expect(row(unnamed, "cli.missing-destination").skipped[0].reason).toContain("rename.env");

  const rename = { env: { REA_OBJDUMP_COMMAND: "FORK_OBJDUMP" } };
  expect(idsWith(await gateOn(fork, only, { without: ["gdb"], rename }), "pass")).toEqual(only);
});

test.each([
  [{ without: ["cli"] }, "the config drops cli"],
  [{ denyTools: ["gdb_console", "inspect_with_objdump"] }, "--deny-tool forbids"],
  [{ cli: undefined, command: ["/bin/sh", "-c", '"$@" mcp', "sh", ...REFERENCE_CLI] }, 'name it with "cli"'],
])("with %j no command is run", async (config, reason) => {
  const report = await gateOn(["false"], ["cli.*"], config);
  for (const check of report.checks) {
    expect(check.status).toBe("skip");
    expect(check.skipped?.[0].reason ?? check.reason).toContain(reason);
  }
});

test.runIf(hasTools)("an interrupted command that admits to leaving GDB alive, and waits for it, warns", async () => {
  const env = { REFERENCE_GENERATION: "leaves-gdb" };
  const report = await gateOn(REFERENCE_CLI, ["cli.interrupt"], { env, without: ["objdump"], timeout: 12 });
  expect(row(report, "cli.interrupt")).toMatchObject({ status: "warn", findings: [{ code: "cleanup-incomplete" }] });
});

test.runIf(hasTools)("an interrupted command that admits to leaving GDB alive, and exits, warns", async () => {
  const path = join(scratchFolder(), "cli.mjs");
  writeFileSync(
    path,
    `import { spawn } from "node:child_process";
     process.on("SIGTERM", () => {
       console.log('{"code":"cleanup_incomplete","details":{"execution_failure":"cancelled"}}');
       process.exitCode = 1;
       gdb.unref();
       for (const stream of gdb.stdio) stream.unref();
     });
     const gdb = spawn(process.env.REA_GDB_COMMAND);
     gdb.stdout.resume();
     gdb.stdin.write('1-interpreter-exec console "echo forever"\\n');`,
  );
  const report = await gateOn([process.execPath, path], ["cli.interrupt"], { without: ["objdump"], timeout: 8 });
  expect(row(report, "cli.interrupt")).toMatchObject({ status: "warn", findings: [{ code: "cleanup-incomplete" }] });
});
