import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { crosscheck } from "../../fixtures/test-support/gate.js";
import { record } from "../../fixtures/test-support/recording.js";
import { scratchFolder } from "../../fixtures/test-support/scratch.js";
import { npmServer, text, tool } from "../../fixtures/test-support/servers.js";

const A_YEAR_AHEAD = `const Real = Date, ahead = () => Real.now() + 365 * 86_400_000;
globalThis.Date = class extends Real {
  constructor(...given) { super(...(given.length > 0 ? given : [ahead()])); }
  static now() { return ahead(); }
};`;

test.each([
  ["server-memory", 9, []],
  ["server-filesystem", 14, ["data"]],
])("a recording of %s replays in another folder, time zone and year", async (name, tools, args) => {
  const server = npmServer(`@modelcontextprotocol/${name}`, ...args);
  const [here, there] = [scratchFolder(), scratchFolder()];
  for (const folder of [here, there]) mkdirSync(join(folder, "data"));
  const flags = ["--sandbox", "--scenarios", "scenarios.json"];
  const recorded = await crosscheck(["record", ...flags, "--json", "-", "--", ...server], { cwd: here });
  expect(JSON.parse(recorded.stdout)).toMatchObject({ tools: { listed: tools, recorded: tools } });
  expect(readFileSync(join(here, "scenarios.json"), "utf8").split("\n").length).toBeLessThan(3500);

  writeFileSync(join(there, "scenarios.json"), readFileSync(join(here, "scenarios.json")));
  writeFileSync(join(there, "clock.cjs"), A_YEAR_AHEAD);
  const later = ["--env", "TZ=Asia/Kathmandu", "--env", `NODE_OPTIONS=--require=${join(there, "clock.cjs")}`];
  const replayed = await crosscheck(["--only", "scenario", ...flags, ...later, "--", ...server], { cwd: there });
  expect(replayed.exitCode, replayed.stdout).toBe(0);
  expect(Number(/launches: (\d+)/.exec(replayed.stdout)?.[1])).toBeLessThan(7);
});

test("at --max-seconds a recording keeps what it has", async () => {
  // Each is given up on after 5 s, so these outlast the limit on any machine.
  const hanging = [..."abcdef"].map((name) => [`wait_${name}`, tool({}, () => new Promise(() => {}))]);
  const server = { tools: { greet: tool({}, () => text("hello")), ...Object.fromEntries(hanging) } };
  const { stopped, tools, text: written } = await record(server, { maxSeconds: 30 });
  expect([stopped, tools.recorded, written.includes("hello")]).toEqual(["it reached --max-seconds 30", 1, true]);
});
