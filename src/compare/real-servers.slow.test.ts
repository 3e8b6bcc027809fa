import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Builds, ONE_PAIR } from "../../fixtures/test-support/compare.js";
import { inProject, REFERENCE_COMMAND } from "../../fixtures/test-support/gate.js";
import { withHosts } from "../../fixtures/test-support/hosts.js";
import { installed } from "../../fixtures/test-support/programs.js";

const SMALL = ["--pairs", "1", "--cache", "cold", "--symbol", "execute_command"];

function reference(before, after) {
  const builds = new Builds();
  const base = { command: REFERENCE_COMMAND, runtime: [inProject("dist/fixtures/reference-server")] };
  builds.configure("before", { ...base, ...before });
  builds.configure("after", { ...base, ...after });
  return builds;
}

test("the Rust task gives equal answers in both eras", async () => {
  const builds = reference({}, { era: "modern" });
  const { exitCode, report } = await builds.compare(
    ...SMALL,
    "--profile",
    "compact",
    "--task",
    "rust",
    "--no-repeat",
    "--identical",
  );
  expect([exitCode, report.before.era, report.after.era]).toEqual([0, "legacy", "modern"]);
  // Only the legacy catalog says which tools can run as tasks, and that is no difference.
  expect(report.conditions).toMatchObject([
    { answersEqual: true, answersCompared: 1, catalogsEqual: true, evidenceIdsEqual: true },
  ]);
});

test("the Rust task, deferred against eager, under each profile", async () => {
  const builds = reference({}, { env: { HOPPER_TARGET_PATH: "/bin/sh" } });
  const { exitCode, report } = await builds.compare(
    ...SMALL.slice(0, 4),
    "--task",
    "rust",
    "--no-repeat",
    "--identical",
  );
  expect(exitCode).toBe(0);
  const agreed = { answersEqual: true, answersCompared: 1, catalogsEqual: true, evidenceIdsEqual: true };
  expect(report.conditions).toMatchObject([
    { profile: "compact", ...agreed },
    { profile: "full", ...agreed },
  ]);
  const [compact, full] = report.conditions.map(({ metrics }) => metrics.catalogTokens.before.median);
  expect(compact).toBeLessThan(full);
});

describe.runIf(installed("gdb", "gdb") && installed("objdump", "binutils"))("with GDB and objdump", () => {
  test("a summary gives equal answers in fewer bytes, at the price of a larger bundle", async () => {
    const flags = [...SMALL, "--profile", "compact", "--task", "gdb*bash", "--task", "objdump*repeated"];
    const { exitCode, report } = await reference({}, { detail: "summary" }).compare(...flags);
    expect(exitCode).toBe(0);
    expect(report.conditions).toMatchObject([
      { task: "gdb · execute_command · bash", evidenceIdsEqual: null, metrics: { repeatMs: { after: null } } },
      { task: "objdump · execute_command · bash · repeated", evidenceIdsEqual: false },
    ]);
    for (const { answersEqual, metrics } of report.conditions) {
      expect(answersEqual).toBe(true);
      expect(metrics.replyBytes.ratio).toBeLessThan(0.8);
      expect(metrics.taskTokens.ratio).toBeLessThan(0.9);
      expect(metrics.bundleBytes.ratio).toBeGreaterThan(1.1);
    }
    expect(report.conditions[1].metrics.repeatMs.after.min).toBeGreaterThan(0);
  });

  test("two builds that agree on a wrong byte both fail, and a missing program is left out", async () => {
    const env = { REA_GDB_COMMAND: "no-gdb", REA_MCP_INPUT_SCHEMA_PROFILE: "full" };
    const builds = reference({}, {});
    const lying = builds.path("lying-objdump");
    writeFileSync(lying, `#!/bin/sh\nobjdump "$@" | sed -E 's/^( +[0-9a-f]+:\\t)[0-9a-f]{2}/\\1ee/'\n`, {
      mode: 0o755,
    });
    for (const side of ["before", "after"])
      builds.configure(side, {
        command: REFERENCE_COMMAND,
        runtime: [lying],
        env: { ...env, REA_OBJDUMP_COMMAND: lying },
      });
    const { exitCode, report } = await builds.compare(...SMALL, "--no-repeat", "--task", "[go]*");
    expect(exitCode).toBe(1);
    expect(report.conditions).toMatchObject([{ profile: null, answersEqual: false, pairs: 0 }]);
    expect(report.conditions[0].failures).toMatchObject([
      { side: "before", kind: "wrong", message: expect.stringContaining("the server printed") },
      { side: "after", kind: "wrong" },
    ]);
    expect(report.notes.join()).toContain("Left out the gdb task: for before, no-gdb is missing");
  });
});

test("server-filesystem's search changed from substring to glob, which only its answers show", async () => {
  const builds = new Builds();
  const files = builds.path("files");
  mkdirSync(files);
  writeFileSync(`${files}/notes.txt`, "hello");
  const samples = { read_file: [{ path: `${files}/notes.txt` }], search_files: [{ path: files, pattern: "notes" }] };
  const packages = { before: "server-filesystem-2025", after: "@modelcontextprotocol/server-filesystem" };
  for (const [side, name] of Object.entries(packages))
    builds.configure(side, {
      command: [process.execPath, inProject(`node_modules/${name}/dist/index.js`), files],
      samples,
    });
  const { exitCode, report } = await builds.compare(...ONE_PAIR);
  expect(exitCode).toBe(1);
  expect(report.conditions[0]).toMatchObject({ answersCompared: 2, failures: [] });
  expect(report.conditions[0].differences).toEqual([
    { subject: "search_files, sample 1", before: `${files}/notes.txt`, after: "No matches found" },
  ]);
});

describe.runIf(process.platform === "linux" && installed("bwrap", "bubblewrap"))("in namespaces", () => {
  test("in the sandbox and on one core, each trial of a write starts afresh, and the receipts say so", async () => {
    const builds = new Builds();
    const server = `import { appendFileSync, readFileSync } from "node:fs";
      import { availableParallelism } from "node:os";
      import { serve, text, tool } from "./small-server.mjs";
      const write = () => {
        appendFileSync("marks", "x");
        return text(readFileSync("marks") + " on " + availableParallelism());
      };
      serve({ tools: { write: tool({}, write) } });`;
    writeFileSync(builds.path("writer.mjs"), server);
    copyFileSync(inProject("fixtures/test-support/small-server.mjs"), builds.path("small-server.mjs"));
    for (const side of ["before", "after"])
      builds.configure(side, {
        command: [process.execPath, "writer.mjs"],
        runtime: ["writer.mjs"],
        samples: { write: [{}] },
      });
    const { exitCode, report, text } = await builds.compare(...ONE_PAIR, "--sandbox", "--cpus", "1");
    expect(text).toContain("in the sandbox · on 1 core");
    expect([exitCode, report.sandbox, report.cpus, existsSync(builds.path("marks"))]).toEqual([0, true, 1, false]);
    expect(report.conditions[0].metrics.cpuMs.after.min).toBeGreaterThan(0);
    const receipt = JSON.parse(readFileSync(builds.path("receipts/trial-01-pair1-after.json"), "utf8"));
    expect(receipt).toMatchObject({ sandbox: true, cpus: 1, answers: [{ text: "x on 1" }] });
    expect((await builds.compare("--cpus", "2")).text).toContain("began with another --cpus");
  });

  test.runIf(installed("gdb", "gdb"))(
    "through Codex, a long complete record costs a compaction that its summary does not",
    async () => {
      const builds = reference({}, { detail: "summary" });
      const task = ["--task", "gdb", "--no-repeat", "--symbol", "execute_command_internal", "--profile", "compact"];
      const sides = ["--before", "before.json", "--after", "after.json", "--receipts", "receipts"];
      const flags = ["compare", ...sides, ...task, ...SMALL.slice(0, 4), "--tool-output-tokens", "350000"];
      const { exitCode, report } = await withHosts(["codex"], flags, builds.folder);
      const { hostTokens, hostRequests, hostCompactions } = report.conditions[0].metrics;
      expect([exitCode, hostRequests.pairs, hostCompactions.pairs]).toEqual([
        0,
        [{ before: 10, after: 9 }],
        [{ before: 1, after: 0 }],
      ]);
      expect(hostTokens.ratio).toBeLessThan(0.9);
      expect(report.notes.join()).toMatch(/ran through Codex 0\.177\.3.*not what a model would bill/);
    },
  );
});
