import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { crosscheck } from "../../fixtures/test-support/gate.js";
import { installed } from "../../fixtures/test-support/programs.js";
import { SHOP, shopProject } from "../../fixtures/test-support/shop.js";
import { resolveConfig } from "../config/resolve.js";
import { openServerCode } from "../coverage/open.js";
import { runGate } from "../index.js";
import { withServer } from "../run/with-server.js";

const COUNTER = `const { serve, text, tool } = require("small-server");
function countTo(end) {
  let count = 0;
  while (count < end) count++;
  return count;
}
serve({ tools: { count: tool({}, () => text(countTo(3))) } });
require("./package.json");
`;

async function mutants(cwd: string, ...flags: string[]) {
  const { exitCode, stdout, stderr } = await crosscheck(["controls", "--json", "-", "--mutants", ...flags], { cwd });
  return { exitCode, said: stderr, ...(stdout && JSON.parse(stdout)) };
}

function counterProject(): string {
  const scenarios = { count: [{ call: "count", expect: 3 }] };
  return shopProject({ command: [process.execPath, "server.cjs"], scenarios, timeout: 600 }, { "server.cjs": COUNTER });
}

describe.runIf(installed("bwrap", "bubblewrap"))("controls --mutants", () => {
  test("gives the verdicts that editing the file gives, and never writes it", async () => {
    const cwd = shopProject();
    const path = join(cwd, "src/server.js");
    const { mtimeMs } = statSync(path);
    const report = await mutants(cwd, "100");
    expect([report.exitCode, statSync(path).mtimeMs]).toEqual([0, mtimeMs]);
    const at = (line: number) => report.mutants.filter((one) => one.file === "src/server.js" && one.line === line);
    expect(at(6).map(({ from, to, verdict }) => `${from} to ${to}: ${verdict}`)).toEqual([
      "count > LIMIT to false: survived",
      "count > LIMIT to true: caught",
      "> to >=: survived",
    ]);
    expect(new Set([...at(7), ...at(13)].map(({ verdict }) => verdict))).toEqual(new Set(["not-run"]));
    expect([...at(18), ...at(19)]).toEqual([]);
    expect(report.said).toContain("src/server.js:6  if (count «> → >=» LIMIT) {");

    for (const { before, from, to, after, verdict } of [...at(6), ...at(9)]) {
      writeFileSync(path, SHOP.replace(before + from + after, before + to + after));
      const gate = await runGate({ config: join(cwd, "crosscheck.config.json"), cwd, only: ["scenario"] });
      expect(gate.verdict, `${from} to ${to}`).toBe(verdict === "caught" ? "fail" : "pass");
    }
  });

  test("catches a mutant that never ends, without waiting for --timeout, and --strict fails on a survivor", async () => {
    const { exitCode, mutants: found } = await mutants(counterProject(), "100", "--strict");
    expect(found.find(({ to }) => to === "--")).toMatchObject({
      verdict: "caught",
      reason: expect.stringContaining("SIGKILL"),
    });
    expect([exitCode, found.filter(({ verdict }) => verdict === "survived")]).toMatchObject([
      1,
      [{ from: "0", to: "1" }],
    ]);
  });

  test.for([
    ["0", {}, "whole number above 0"],
    ["5", { scenarios: undefined }, "needs scenarios"],
    ["5", { scenarios: { wrong: [{ call: "price", args: { count: 1 }, expect: 0 }] } }, '"wrong" fails at step 1'],
  ] as const)("refuses %s mutants with %j", async ([count, config, words]) => {
    expect(await mutants(shopProject(config), count)).toMatchObject({
      exitCode: 2,
      said: expect.stringContaining(words),
    });
  });

  test("a mutant can be switched on and off in a running server, and an endless loop does not end it", async () => {
    const cwd = counterProject();
    const resolved = await resolveConfig({ config: join(cwd, "crosscheck.config.json"), cwd, sandbox: true });
    await withServer(resolved, {}, async (context) => {
      const code = await openServerCode(context);
      const session = await code.switchable(context).session();
      const answerWith = async (to?: string) => {
        await code.switchTo(session, to && code.mutants(1).find((mutant) => mutant.to === to));
        return (await session.call("count", {})).text;
      };
      expect([await answerWith("<="), await answerWith("--"), await answerWith()]).toEqual(["4", "endless loop", "3"]);
    });
  });
});
