import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { libraryFile } from "../../../fixtures/test-support/binary-servers.js";
import { folderWith } from "../../../fixtures/test-support/files.js";
import { crosscheck, idsWith, inProject, row } from "../../../fixtures/test-support/gate.js";
import { installed } from "../../../fixtures/test-support/programs.js";
import { smallServer } from "../../../fixtures/test-support/servers.js";
import { STARTER } from "../../../src/cli/starter.js";
import { runControls, runGate } from "../../../src/index.js";

const config = inProject("docs/examples/binutils.config.mjs");
const command = [process.execPath, inProject("docs/examples/binutils-server.mjs")];

describe.runIf(installed("objdump", "binutils") && installed("bwrap", "bubblewrap"))("in the sandbox", () => {
  test("the manual's server is judged and proven alike with no binding", async () => {
    const given = { only: ["binary", "elf", "ownership"], binary: [libraryFile()], symbols: ["routine_9"] };
    const unbound = { command, sandbox: true, cwd: inProject("."), ...given };
    const [written, inferred] = [await runGate({ config, ...given }), await runGate(unbound)];
    const counts = (report) =>
      idsWith(report, "pass")
        .filter((id) => !/no-throw|second-file/.test(id))
        .map((id) => [id, row(report, id).compared.count]);
    expect(counts(inferred)).toEqual(counts(written));
    expect([inferred.verdict, idsWith(inferred, "warn")]).toEqual(["pass", []]);

    const only = ["binary.sections", "binary.imports", "binary.calls", "elf.disassembly-bytes"];
    const { controls } = await runControls({ ...unbound, only });
    expect(controls.map(({ verdict }) => verdict)).toEqual(Array(8).fill("caught"));
  });

  const OPENING_SERVER = `
    import { execFileSync, spawn } from "node:child_process";
    let listing;
    const writing = { annotations: {}, description: "Opens a binary.", inputSchema: { type: "object", properties: { path: { type: "string" } }, required: ["path"] } };
    serve({ tools: {
      open_binary: tool({}, ({ path }) => {
        listing = execFileSync("nm", ["-D", "--defined-only", path], { encoding: "utf8", stdio: "pipe" });
        if (process.env.WORKER) spawn("sleep", ["30"], { detached: true, stdio: "ignore" }).unref();
        return text("opened");
      }, writing),
      list_exports: tool({}, () => (listing ? text(listing.replace(process.env.WRONG ?? "none", "1$&")) : refusal("no file is open"))),
    } });`;

  test("a worker that outlives the server is seen once a file was opened", async () => {
    const only = ["lifecycle.no-leak-after-eof"];
    const report = await runGate(
      { command: smallServer(OPENING_SERVER), env: { WORKER: "1" }, sandbox: true, only },
      { graceMs: 1000 },
    );
    expect(report.checks[0].findings).toMatchObject([{ code: "process-leaked", signature: "sleep" }]);
  });

  test("init writes the binding, and a recording that holds its own binaries", async () => {
    const cwd = folderWith({
      "small-server.mjs": readFileSync(inProject("fixtures/test-support/small-server.mjs")),
      "server.mjs": `import { refusal, serve, text, tool } from "./small-server.mjs";${OPENING_SERVER}`,
    });
    const file = libraryFile();
    const only = ["--only", "elf.exports", "--only", "scenario"];
    const init = await crosscheck(["init", ...only, "--binary", file, "--", process.execPath, "server.mjs"], { cwd });
    expect(init).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("which tools answer symbols") });
    const read = (path) => readFileSync(join(cwd, path), "utf8");
    expect(JSON.parse(read(STARTER.config)).binding).toMatchObject({
      open: { tool: "open_binary", args: { path: "{path}" } },
      symbols: { tool: "list_exports", line: "{address} {} {name}", hex: ["address"] },
    });
    expect(read(STARTER.scenarios)).toMatch(/program\.elf[\s\S]*calling_function/);
    expect(read(STARTER.scenarios)).not.toContain("library.so");

    const wrong = await crosscheck(["--config", STARTER.config, "--env", "WRONG=000000"], { cwd });
    expect(wrong).toMatchObject({
      exitCode: 1,
      stdout: expect.stringMatching(/✗ elf\.exports[\s\S]*✗ scenario|✗ scenario[\s\S]*✗ elf\.exports/),
    });
  });
});
