import { afterEach, expect, test, vi } from "vitest";
import { idsWith } from "../../fixtures/test-support/gate.js";
import { smallServer } from "../../fixtures/test-support/servers.js";
import { defineCheck, judged, runGate } from "../index.js";

vi.mock("node:os", async (original) => ({ ...(await original()), availableParallelism: () => 2 }));
afterEach(() => vi.restoreAllMocks());

const LARGE_HELPER = `const { spawn } = await import("node:child_process");
  const script = "globalThis.held = Buffer.alloc(2 ** 28, 1); console.log(); process.stdin.resume()";
  await new Promise((go) => spawn(process.execPath, ["-e", script]).stdout.once("data", go));`;

function gateOf({ freeBytes, start = "" }, ...runs) {
  vi.spyOn(process, "availableMemory").mockReturnValue(freeBytes);
  const checks = runs.map((run, index) =>
    defineCheck({ id: `mine.check${index}`, claim: "A claim.", source: "a test", needs: [], counts: "things", run }),
  );
  return runGate({ command: smallServer(`${start} serve({ tools: { one: tool() } });`), checks, only: ["mine"] });
}

test.each([
  ["is ended when memory is short", { freeBytes: 1 }, 1],
  ["is ended when its helpers fill the memory", { freeBytes: 2 ** 30, start: LARGE_HELPER }, 1],
  ["is kept otherwise", { freeBytes: 2 ** 30 }, 2],
])("a second idle server of one kind %s", async (_, machine, expected) => {
  let running = 0;
  await gateOf(machine, async (context) => {
    const alike = [await context.session({ fresh: true }), await context.session({ fresh: true })];
    for (const session of alike) await session.roundTrip();
    for (const session of alike) session.release();
    await context.session({ env: { OTHER: "kind" } });
    running = alike.filter(({ child }) => !child.isStopped).length;
    return judged(1);
  });
  expect(running).toBe(expected);
});

test("checks that each need several servers at once get them, however short memory is", async () => {
  const holdsThree = async (context) => {
    const held = new Set();
    while (held.size < 3) held.add(await context.session({ fresh: true }));
    await Promise.all([...held].map((session) => session.roundTrip()));
    return judged(held.size);
  };
  expect(idsWith(await gateOf({ freeBytes: 1 }, holdsThree, holdsThree), "pass")).toEqual([
    "mine.check0",
    "mine.check1",
  ]);
});
