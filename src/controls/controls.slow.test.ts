import { describe, expect, test } from "vitest";
import { installed } from "../../fixtures/test-support/programs.js";
import { npmServer } from "../../fixtures/test-support/servers.js";
import { CHECKS } from "../../suites/index.js";
import { runControls } from "../index.js";

const LONG = { timeout: 1_800_000 };
const hasTools = installed("gdb", "gdb") && installed("objdump", "binutils");
// The faults that need --sandbox or --host are planted in those checks' own tests.
const checks = CHECKS.filter(({ needs }) => !needs.includes("sandbox") && !needs.includes("host"));
const families = [...new Set(checks.map(({ id }) => id.split(".")[0]))];

describe("on the reference server", () => {
  test.for(families)("every fault of %s is caught", LONG, async (family, { skip }) => {
    const only = checks.map(({ id }) => id).filter((id) => id.startsWith(`${family}.`));
    const { controls } = await runControls({ only });
    const missed = controls.filter(({ verdict }) => verdict !== "caught");
    skip(!hasTools && missed.length > 0 && missed.every(({ verdict }) => verdict === "not-applicable"));
    expect(missed).toEqual([]);
    expect(new Set(controls.map(({ check }) => check))).toEqual(new Set(only));
  });
});

test.skipIf(!installed("bwrap", "bubblewrap"))("a lost write is caught on the reference server", LONG, async () => {
  const { controls } = await runControls({ sandbox: true, only: ["behaviour.concurrent-writes"] });
  expect(controls.map(({ verdict }) => verdict)).toEqual(["caught"]);
});

test("a read that leaves a trace is caught among the many reads of server-everything", LONG, async () => {
  const command = npmServer("@modelcontextprotocol/server-everything");
  const only = ["behaviour.reads-change-nothing"];
  const { controls } = await runControls({ command, only, denyTools: ["trigger-long-running-operation"] });
  expect(controls.map(({ verdict }) => verdict)).toEqual(["caught"]);
});

test("on server-everything, with no config, many faults are caught and none survives", LONG, async () => {
  const command = npmServer("@modelcontextprotocol/server-everything");
  const { controls, verdict } = await runControls({ command, only: ["catalog.*", "input.*", "output.*"] });
  expect([verdict, controls.filter((control) => control.verdict === "survived")]).toEqual(["pass", []]);
  expect(controls.filter((control) => control.verdict === "caught").length).toBeGreaterThanOrEqual(12);
});
