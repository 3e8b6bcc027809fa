import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { row } from "../../fixtures/test-support/gate.js";
import { installed } from "../../fixtures/test-support/programs.js";
import { inSandbox } from "../../fixtures/test-support/sandbox.js";
import { scratchFolder } from "../../fixtures/test-support/scratch.js";
import { smallServer } from "../../fixtures/test-support/servers.js";
import { runGate } from "../index.js";

const PLACES = installed("bwrap", "bubblewrap") ? [false, true] : [false];

/** A service that counts its requests in a file, and answers with its own id and the count. */
const COUNTER = `
  const file = process.argv[2] + "/count", id = crypto.randomUUID();
  fs.writeFileSync(file, "", { flag: "wx" });
  http.createServer((_, reply) => {
    fs.appendFileSync(file, "x");
    reply.end(id + " " + fs.readFileSync(file).length);
  }).listen(process.argv[1]);`;
const counter = (folder = "${scratch}") => ({ command: [process.execPath, "-e", COUNTER, "${port}", folder] });
const RESET = ["sh", "-c", ": > ${scratch}/count"];

/** A launch that asks the service once for each line that it is sent. */
async function client(start) {
  const child = await start(["sh", "-c", "while read _; do curl -s localhost:${port:counter}; echo; done"], {
    ownServices: true,
  });
  const waiting = [];
  child.onLine((line) => waiting.shift()(line.split(" ")));
  const ask = () => new Promise<string[]>((done) => waiting.push(done) && child.write("\n"));
  return { child, ask };
}

describe.runIf(installed("curl", "curl")).each(PLACES)("with sandbox: %s", (sandbox) => {
  test.each([
    ["starting again", undefined],
    ["reset", RESET],
  ])("each launch has services of its own at one port, made fresh by %s", (_, reset) =>
    inSandbox({ sandbox, services: { counter: { ...counter(), reset } } }, async ({ start, ports }) => {
      const [one, other] = [await client(start), await client(start)];
      const restore = ports.snapshot(one.child.launch, []);
      const [[id, first], [, second], [otherId, others]] = [await one.ask(), await one.ask(), await other.ask()];
      expect([first, second, others, id === otherId]).toEqual(["1", "2", "1", false]);
      expect(one.child.launch.placeholders["port:counter"]).toBe(other.child.launch.placeholders["port:counter"]);

      await expect.poll(restore, { timeout: 60_000 }).toBe(true);
      const [restoredId, restored] = await one.ask();
      expect([restored, restoredId === id]).toEqual(["1", reset !== undefined]);

      await other.child.stop();
      const [nextId, next] = await (await client(start)).ask();
      expect([next, nextId === otherId]).toEqual(["1", reset !== undefined]);
    }),
  );
});

test("scenarios take turns with a service of which no second copy starts, and each finds it fresh", async () => {
  const folder = scratchFolder();
  const command = smallServer(`const count = async () => (await (await fetch(process.argv[2])).text()).split(" ")[1];
    serve({ tools: { count: tool({}, async () => text(await count())) } });`);
  const steps = [1, 2].map((count) => ({ call: "count", expect: count }));
  const report = await runGate({
    command: [...command, "http://localhost:${port:counter}", "${scratch}"],
    services: { counter: { ...counter(folder), reset: ["sh", "-c", `: > ${folder}/count`] } },
    scenarios: { a: steps, b: steps, c: steps },
    only: ["scenario.answers"],
  });
  expect(row(report, "scenario.answers")).toMatchObject({ status: "pass", findings: [] });
  expect(report.server.singleCopy).toBe(true);
});

test("a baseline holds a service's port as its placeholder, in a text or as a number", async () => {
  const command = smallServer(`const port = Number(process.argv[2]);
    serve({ tools: { ask: tool({ port: { type: "integer", default: port } }, () => text("ok"), { description: "On localhost:" + port }) } });`);
  const baseline = join(scratchFolder(), "baseline.json");
  const config = {
    command: [...command, "${port:counter}"],
    services: { counter: counter() },
    baseline,
    only: ["baseline.catalog"],
  };
  await runGate({ ...config, updateBaseline: true });
  expect(readFileSync(baseline, "utf8").match(/\$\{port:counter\}/g)).toHaveLength(2);
  expect(row(await runGate(config), "baseline.catalog")).toMatchObject({ status: "pass", findings: [] });
});
