import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { idsWith, inProject, row } from "../../fixtures/test-support/gate.js";
import { installed } from "../../fixtures/test-support/programs.js";
import { scratchFolder } from "../../fixtures/test-support/scratch.js";
import { runControls } from "../../src/controls/run-controls.js";
import { runGate } from "../../src/gate/gate.js";
import example from "./binutils.config.mjs";

const config = inProject("docs/examples/binutils.config.mjs");
const hasBinutils = installed("objdump", "binutils");
const { file } = example.binding.resources;
const FACTS = ["elf.disassembly-bytes", "elf.exports"];

test.runIf(hasBinutils)("the example's binding judges its server", async () => {
  const report = await runGate({ config, only: ["elf", "ownership"] });
  expect((await runGate({ config, only: ["binary"], require: ["binary.[!e]*"] })).verdict).toBe("pass");
  expect(report.verdict).toBe("pass");
  expect(idsWith(report, "pass")).toEqual([
    ...FACTS,
    ...["use-after-close", "second-close", "concurrent-close", "eof-while-open", "sigterm-while-open"].map(
      (claim) => `ownership.${claim}`,
    ),
  ]);
});

test.runIf(hasBinutils && process.arch === "x64")("every fault is planted and caught without a tamper", async () => {
  const { controls } = await runControls({ config, only: [...FACTS, "binary", "ownership.use-after-close"] });
  expect(controls.length).toBeGreaterThan(20);
  expect(controls.filter(({ verdict }) => verdict !== "caught")).toEqual([]);
});

/** Each program in turn is replaced on the server's PATH, by a script that runs the real one as `$real`. */
test.runIf(hasBinutils && process.arch === "x64").each([
  ["wrong section addresses", "sections", "objdump", `$real "$@" | sed '/ .text /s/  0000/  0001/'`, /0x1000/],
  ["a lost import", "imports", "readelf", `$real "$@" | grep -v read_thing`, /read_thing/],
  ["lost static functions", "functions", "readelf", `$real "$@" | grep -v LOCAL`, /local_function .* at 0x/],
  ["strings off by one", "strings", "strings", `$real "$@" | awk '{ sub(/[0-9]+/, $1 + 1); print }'`, /at offset 0x/],
  [
    "bytes off by one",
    "bytes",
    "objdump",
    `$real $1 --start-address=$((\${2#*=} + 1)) --stop-address=$((\${3#*=} + 1)) $4`,
    /at 0x/,
  ],
  ["wrong call targets", "calls", "objdump", `$real "$@" | sed 's/call   /call   1/'`, /at 0x/],
  [
    "the wrong architecture",
    "instructions",
    "objdump",
    `$real -m i386 -M i386 "$@"`,
    /at 0x.* an instruction of 3 bytes/,
  ],
  [
    "nothing but nop",
    "instructions",
    "objdump",
    `$real "$@" | sed -E 's/^([^\\t]*\\t[^\\t]*\\t).*/\\1nop/'`,
    /at 0x.*"nop"/,
  ],
])("it catches %s", async (_, claim, program, script, message) => {
  const folder = scratchFolder();
  const real = execFileSync("sh", ["-c", `command -v ${program}`], { encoding: "utf8" }).trim();
  writeFileSync(join(folder, program), `#!/bin/sh\nreal=${real}\n${script}\n`, { mode: 0o755 });
  const id = `binary.${claim}`;
  const report = await runGate({ config, only: [id], env: { PATH: `${folder}:${process.env.PATH}` } });
  expect(row(report, id).status).toBe("fail");
  expect(row(report, id).findings).toContainEqual(expect.objectContaining({ message: expect.stringMatching(message) }));
});

const ARM = "aarch64-linux-gnu";
const armLibc = `/usr/${ARM}/lib/libc.so.6`;
test.runIf(installed(`${ARM}-objdump`, `binutils-${ARM}`) && installed(armLibc, "libc6-arm64-cross"))(
  "AArch64 code is judged on any machine, if the server reads it",
  async () => {
    const statuses = async (filter) => {
      const folder = scratchFolder();
      writeFileSync(join(folder, "objdump"), `#!/bin/sh\n${ARM}-objdump "$@" | ${filter}\n`, { mode: 0o755 });
      const [env, only] = [{ PATH: `${folder}:${process.env.PATH}` }, ["binary.calls", "binary.instructions"]];
      const { checks } = await runGate({ config, only, env, elf: [armLibc], symbols: ["getenv"] });
      return checks.map(({ status }) => status);
    };
    expect(await statuses("cat")).toEqual(["pass", "pass"]);
    expect(await statuses("sed 's/\\tbl\\t/&1/'")).toEqual(["fail", "fail"]);
    expect(await statuses("head -1")).toEqual(["skip", "skip"]);
  },
);

test("a binding that throws, never calls the server or returns the wrong thing errs", async () => {
  const ping = (server) => server.call("open_file", { file: process.execPath });
  const binding = {
    disassemblers: { own: (server) => ping(server).then(() => Promise.reject(new Error("a typo"))) },
    symbols: async () => [],
    inventory: (server) => ping(server).then(() => undefined),
    resources: { file: { ...file, use: (server, id) => file.use(server, id).then(({ text }) => text) } },
  };
  const report = await runGate({ config, binding, only: [...FACTS, "rust.no-inventory", "ownership.second-close"] });
  expect(Object.fromEntries(report.checks.map(({ id, status, reason }) => [id, `${status}: ${reason}`]))).toEqual({
    "elf.disassembly-bytes": "error: own · execute_command · bash: the binding threw: a typo",
    "elf.exports": "error: symbols · bash: the binding answered without calling the server",
    "rust.no-inventory": expect.stringMatching(/^error: .*"inventory" must return/),
    "ownership.second-close": expect.stringMatching(/^error: .*"use" must return the server's reply/),
  });
  expect(report.verdict).toBe("none");
});

test("an accepted use after close warns and a second close may succeed, unless the binding promises otherwise", async () => {
  const lenient = { ...file, close: file.use };
  const statuses = async (promises) => {
    const ids = ["ownership.use-after-close", "ownership.second-close", "ownership.concurrent-close"];
    const report = await runGate({ config, binding: { resources: { lenient }, promises }, only: ids });
    return ids.map((id) => row(report, id).status);
  };
  expect(await statuses(undefined)).toEqual(["warn", "pass", "pass"]);
  expect(await statuses({ closedIsRefused: true })).toEqual(["fail", "fail", "fail"]);
});
