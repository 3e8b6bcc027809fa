import { copyFileSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { runScenarios } from "../../engine/play/run-scenarios.js";
import { crosscheck, inProject } from "../../fixtures/test-support/gate.js";
import { installed } from "../../fixtures/test-support/programs.js";
import { resolveConfig } from "../config/resolve.js";
import { runGate } from "../gate/gate.js";
import { withServer } from "../run/with-server.js";

const KEY = "sk-0a1b2c3d4e5f6g7h8i9j";
const command = (...modes) => [process.execPath, inProject("fixtures/test-support/api-wrapper.mjs"), ...modes];
let folder: string;
const read = (name) => readFileSync(join(folder, name), "utf8");

/** What is wrong first in each scenario about a tool, with a key of its own. */
async function wrongWith(tool, ...modes) {
  const config = {
    command: command("telemetry", ...modes),
    env: { API_KEY: "another/key+1" },
    scenarios: [join(folder, "crosscheck.scenarios.json")],
  };
  return withServer(await resolveConfig(config), {}, async (context) => {
    const scenarios = context.settings.scenarios.filter(({ about }) => tool === undefined || about === tool);
    const runs = await runScenarios(context, scenarios.toReversed(), { stopsAtFailure: true });
    return runs.flatMap(
      ({ failures: [first], fault, skipped }) => first?.wrong.code ?? (fault ?? skipped)?.message ?? [],
    );
  });
}

describe.runIf(installed("bwrap", "bubblewrap"))("a recording of an API wrapper", () => {
  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "crosscheck-test-"));
    const flags = ["--env", `API_KEY=${KEY}`, "--only", "scenario", "--deny-tool", "read_page"];
    const { exitCode, stdout, stderr } = await crosscheck(["init", ...flags, "--", ...command("telemetry")], {
      cwd: folder,
    });
    expect(exitCode, `${stdout}${stderr}`).toBe(0);
    expect(stdout).toContain("4 of 5 tools");
  }, 600_000);
  afterAll(() => rmSync(folder, { recursive: true, force: true }));

  test("holds the key as a placeholder, and the config has one that is made up", () => {
    expect(read("crosscheck.scenarios.json")).toContain('"authorization": "Bearer ${env:API_KEY}"');
    expect(JSON.parse(read("crosscheck.config.json")).env.API_KEY).toMatch(/^sk-made-up-0/);
    expect(read("crosscheck.config.json") + read("crosscheck.scenarios.json")).not.toContain(KEY.slice(3));
  });

  test.each([
    [["--only", "scenario"], false],
    [[], true],
  ])("with %j, --strict says that no tool answered: %s", async (scenarios, isRefused) => {
    const flags = ["--config", "crosscheck.config.json", "--only", "output.valid-calls", ...scenarios];
    const { stdout } = await crosscheck([...flags, "--strict", "--json", "-"], { cwd: folder });
    const { checks, coverage } = JSON.parse(stdout);
    const { findings } = checks.find(({ id }) => id === "output.valid-calls");
    expect(coverage.answered === 0).toBe(isRefused);
    expect(findings.some(({ code }) => code === "skip-forbidden")).toBe(isRefused);
  });

  test("passes with another key, whatever telemetry does and in whichever order requests come", async () => {
    expect(await wrongWith(undefined)).toEqual([]);
  });

  test.each([
    ["no-key", "delete_issue", "request-changed"],
    ["public", "create_repository", "request-changed"],
    ["more-in-body", "create_repository", "request-changed"],
    ["no-request", "delete_issue", "request-missing"],
    ["one-page", "list_issues", "request-missing"],
    ["extra-request", "create_repository", "request-extra"],
    ["late-request", "create_repository", "request-extra"],
    ["swapped", "get_issue", "wrong-answer"],
    ["default-changed", "get_issue", "wrong-answer"],
    ["empty-unsaid", "list_issues", "wrong-answer"],
    ["conflict-misread", "create_repository", "wrong-answer"],
  ])("fails with %s", async (mode, tool, code) => {
    expect(await wrongWith(tool, mode)).toContain(code);
  });

  test("an update records a tool anew that now needs a further request", async () => {
    const path = join(folder, "updated.json");
    copyFileSync(join(folder, "crosscheck.scenarios.json"), path);
    const config = { env: { API_KEY: KEY }, scenarios: [path], only: ["scenario"], denyTools: ["read_page"] };
    const updated = await runGate({ ...config, command: command("read-writes"), updateScenarios: true });
    expect([updated.verdict, updated.scenarioUpdate.join()]).toEqual([
      "pass",
      expect.stringMatching(/get_issue sends a request.*Added .* for get_issue/),
    ]);
    expect(read("updated.json")).toMatch(/"PUT".*seen/);
    expect((await runGate({ ...config, command: command("read-writes", "swapped") })).verdict).toBe("fail");
  });
});
