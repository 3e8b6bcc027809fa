import { spawnSync } from "node:child_process";
import { chmodSync, closeSync, mkdirSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { folderWith } from "../../fixtures/test-support/files.js";
import { crosscheck, idsWith, inProject, row } from "../../fixtures/test-support/gate.js";
import { installed } from "../../fixtures/test-support/programs.js";
import { inSandbox } from "../../fixtures/test-support/sandbox.js";
import { scratchFolder } from "../../fixtures/test-support/scratch.js";
import { npmServer, smallServer } from "../../fixtures/test-support/servers.js";
import { runGate } from "../index.js";

const SAMPLES = "output.samples-succeed";
const NOBODY = 65_534;

async function checksum(...folders: string[]): Promise<string> {
  return (await execa("find", [...folders, "-type", "f", "-exec", "sha256sum", "{}", "+", "-o", "-print"])).stdout;
}

/** The gate's arguments for a server whose one sample runs this code. */
function running(code: string, cwd?: string): string[] {
  const command = smallServer(
    `import fs from "node:fs"; serve({ tools: { run: tool({}, () => { ${code}; return text("ok"); }) } });`,
  );
  const config = join(scratchFolder(), "config.json");
  writeFileSync(
    config,
    JSON.stringify({
      command,
      cwd,
      samples: { run: [{}] },
      only: [SAMPLES],
      sandbox: { paths: [inProject("fixtures")] },
    }),
  );
  return [inProject("dist/src/cli/main.js"), "--config", config, "--json", "-"];
}

describe.runIf(installed("bwrap", "bubblewrap"))("in the sandbox", () => {
  test.each([
    ["@modelcontextprotocol/server-memory", 9],
    ["@modelcontextprotocol/server-filesystem", 13],
  ])("%s answers with at least %i tools, and changes nothing", async (name, tools) => {
    const data = scratchFolder();
    writeFileSync(join(data, "note.txt"), "a note");
    const before = await checksum(data, inProject(`node_modules/${name}/`));
    const { coverage } = await runGate({ command: npmServer(name, data), sandbox: true, only: ["output"] });
    expect(coverage.answered).toBeGreaterThanOrEqual(tools);
    expect(await checksum(data, inProject(`node_modules/${name}/`))).toBe(before);
  });

  test("the reference server passes the checks that watch processes and files, as a user who is not root", async () => {
    const cwd = scratchFolder();
    chmodSync(cwd, 0o755);
    const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
    const only =
      "lifecycle ownership cli startup.sweep http.drains-on-signal behaviour.*-files behaviour.*-local".split(" ");
    const flags = ["--sandbox", "--require", "*", "--json", "-", ...only.flatMap((glob) => ["--only", glob])];
    const { stdout, stderr } = await crosscheck(flags, { ...user, cwd, env: { HOME: cwd } });
    expect(stdout, stderr).not.toBe("");
    expect(idsWith(JSON.parse(stdout), "fail", "skip", "error")).toEqual([]);
  });

  test("a launch with too many processes is ended, and says so", () =>
    inSandbox({}, async ({ start }) => {
      const child = await start(["sh", "-c", "for n in $(seq 600); do sleep 600 & done; wait"]);
      expect(await child.silent).toContain("over 512 processes");
    }));

  test("a set-up that hangs is given up, with the step and the cures", async () => {
    const folder = folderWith({ bwrap: "#!/bin/sh\nexec sleep 600" });
    chmodSync(join(folder, "bwrap"), 0o755);
    const env = { PATH: `${folder}:${process.env.PATH}` };
    const { exitCode, stderr } = await crosscheck(["--sandbox", "--", "true"], { env });
    expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/starting bubblewrap did not finish.*Ubuntu/s)]);
  });

  test("a descriptor that the gate inherited does not reach the server", async () => {
    const file = join(scratchFolder(), "open");
    const descriptor = openSync(file, "w");
    const stdio = [...Array(40).fill("ignore"), descriptor].with(1, "pipe");
    const gate = spawnSync(process.execPath, running('try { fs.writeSync(40, "escaped") } catch {}'), { stdio });
    closeSync(descriptor);
    expect([row(JSON.parse(gate.stdout), SAMPLES).status, readFileSync(file, "utf8")]).toEqual(["pass", ""]);
  });

  test("a project with a mount inside it is shown whole, and stays as it was", async () => {
    const cwd = scratchFolder();
    mkdirSync(join(cwd, "a volume"));
    writeFileSync(join(cwd, "top"), "top");
    const gate = running(
      'for (const path of ["top", "a volume/inner"]) fs.writeFileSync(path, fs.readFileSync(path) + " changed")',
      cwd,
    );
    const line = 'mount -t tmpfs tmpfs "a volume"; printf inner > "a volume/inner"; "$@"; cat top "a volume/inner" >&2';
    const { stdout, stderr } = await execa("unshare", ["-rm", "sh", "-c", line, "sh", process.execPath, ...gate], {
      cwd,
    });
    expect([row(JSON.parse(stdout), SAMPLES).status, stderr.split("\n").at(-1)]).toEqual(["pass", "topinner"]);
  });
});
