import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { installed } from "../../../fixtures/test-support/programs.js";
import { scratchFolder } from "../../../fixtures/test-support/scratch.js";
import { checkInMemory, codes, inMemory, json, refusal, text, tool } from "../../../fixtures/test-support/servers.js";
import { runControls } from "../../../src/index.js";

const ID = "scenario.answers";

test("the planted faults are caught", async () => {
  const tools = { get: tool({}, ({ id }) => (id ? json({ id }) : refusal("no id"))) };
  const scenarios = {
    one: [{ call: "get", args: { id: 1 }, expect: { id: 1 } }],
    other: [{ call: "get", refused: true }],
  };
  const { controls } = await runControls({ command: ["in-memory"], only: [ID], scenarios }, inMemory({ tools }));
  expect(controls.map(({ verdict }) => verdict)).toEqual(["caught", "caught"]);
});

test("each tool whose refusal is reworded has one warning", async () => {
  const tools = { a: tool({}, () => refusal("new")), b: tool({}, () => refusal("new")) };
  const scenarios = { one: [..."aab"].map((call) => ({ call, refused: true, says: "old" })) };
  expect(codes(await checkInMemory({ tools }, ID, { scenarios }))).toEqual([
    "warn refusal-changed a",
    "warn refusal-changed b",
  ]);
});

test("on real data, scenarios that write take turns", async () => {
  let [running, most] = [0, 0];
  const write = async () => {
    most = Math.max(most, ++running);
    await new Promise((done) => setTimeout(done, 20));
    return text(--running);
  };
  const steps = [{ call: "add" }];
  const tools = { add: tool({}, write, { annotations: {} }) };
  const { status } = await checkInMemory({ tools }, ID, { scenarios: { a: steps, b: steps, c: steps } });
  expect([status, most]).toEqual(["pass", 1]);
});

test("a read that is wrong just after the roots were offered is tried again", async () => {
  let reads = 0;
  const tools = { roots: tool({}, () => text(++reads < 2 ? "none" : "one")) };
  const scenarios = { one: [{ roots: ["a"] }, { call: "roots", expect: "one" }] };
  expect((await checkInMemory({ tools }, ID, { scenarios })).status).toBe("pass");
});

test("scenarios that fail alike in a shared process are believed only if each that is tried alone fails too", async () => {
  const server = () => {
    let calls = 0;
    return { tools: { ask: tool({}, ({ isBroken }) => text(isBroken || calls++ > 0 ? "wrong" : "right")) } };
  };
  const asking = (args) => ({
    about: "ask",
    recorded: true,
    shared: true,
    steps: [{ call: "ask", args, expect: "right" }],
  });
  const scenarios = { a: asking({}), b: asking({ isBroken: true }), c: asking({}), d: asking({}) };
  const path = join(scratchFolder(), "scenarios.json");
  writeFileSync(path, JSON.stringify({ formatVersion: 2, scenarios }));
  const result = await checkInMemory(server, ID, { scenarios: [path] });
  expect(codes(result)).toEqual(["fail wrong-answer b", "warn differs-after-other-calls ask"]);
});

test.runIf(installed("bwrap", "bubblewrap")).for([
  ["differs once", 1, 1, { sandbox: true }, "warn differs-now-and-then ask"],
  ["differs twice", 1, 2, { sandbox: true }, "warn differs-now-and-then ask"],
  ["differs three times", 1, 3, { sandbox: true }, "fail wrong-answer s0"],
  ["differs once, as four others do", 5, 5, { sandbox: true }, "fail wrong-answer s0"],
  ["differs once on real data", 1, 1, {}, "fail wrong-answer s0"],
  ["differs once, and was written by hand", 1, 1, { sandbox: true, recorded: false }, "fail wrong-answer s0"],
] as const)("a scenario that %s", async ([, count, wrongAnswers, options, expected]) => {
  const { sandbox, recorded = true } = options as { sandbox?: boolean; recorded?: boolean };
  let calls = 0;
  const tools = { ask: tool({}, () => text(++calls > wrongAnswers ? "right" : "wrong")) };
  const scenario = { about: "ask", recorded, steps: [{ call: "ask", expect: "right" }] };
  const scenarios = Object.fromEntries(Array.from({ length: count }, (_, index) => [`s${index}`, scenario]));
  const path = join(scratchFolder(), "scenarios.json");
  writeFileSync(path, JSON.stringify({ formatVersion: 2, scenarios }));
  expect(codes(await checkInMemory({ tools }, ID, { scenarios: [path], sandbox }))[0]).toBe(expected);
});

test.runIf(installed("bwrap", "bubblewrap")).for([0, 1])(
  "a crash on launch %i is not excused by a later pass",
  async (crashing) => {
    const folder = scratchFolder();
    const path = join(folder, "scenarios.json");
    const scenarios = { one: { about: "ask", recorded: true, steps: [{ call: "ask", expect: "right" }] } };
    writeFileSync(path, JSON.stringify({ formatVersion: 2, scenarios }));
    let calls = 0;
    const ask = (_, { exit }) => {
      const call = calls++;
      return call === crashing ? exit(1) : text(call < crashing ? "wrong" : "right");
    };
    const { status } = await checkInMemory({ tools: { ask: tool({}, ask) } }, ID, { scenarios: [path], sandbox: true });
    expect(status).toBe("fail");
  },
);
