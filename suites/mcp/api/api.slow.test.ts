import { describe, expect, test } from "vitest";
import { idsWith, inProject } from "../../../fixtures/test-support/gate.js";
import { installed } from "../../../fixtures/test-support/programs.js";
import { runControls, runGate } from "../../../src/index.js";

const config = (...modes) => ({
  command: [process.execPath, inProject("fixtures/test-support/api-wrapper.mjs"), ...modes],
  env: { API_KEY: "made-up-key-1234" },
  sandbox: true,
  only: ["api"],
});

async function found(...modes) {
  const { checks } = await runGate(config(...modes));
  return checks.flatMap(({ findings }) =>
    findings.map(({ severity, code, signature = "" }) => `${severity} ${code} ${signature}`.trim()),
  );
}

describe.runIf(installed("bwrap", "bubblewrap"))("the api family", () => {
  test("a sound wrapper passes and all its tools answer, with telemetry too", async () => {
    const report = await runGate(config("telemetry"));
    expect(idsWith(report, "pass")).toHaveLength(5);
    expect(report.coverage).toMatchObject({ listed: 5, answered: 5 });
  });

  test("a write that ignores the status, dots that are only encoded, and a key in an error", async () => {
    expect(await found("status-ignored", "dots", "key-in-reply")).toEqual([
      "fail failure-as-success create_repository delete_issue",
      "fail dots-not-refused delete_issue get_issue",
      "fail key-in-reply create_repository delete_issue get_issue list_issues read_page",
    ]);
  });

  test("a crash on a failure", async () => {
    expect(await found("crash")).toEqual([expect.stringMatching(/^fail failure-crashes .*get_issue/)]);
  });

  // It checks only the types of its required arguments, and with "token" it logs in before it sends a request.
  test.each([[[]], [["token", "telemetry"]]])(
    "with %j, an invalid value that goes on to the API is accepted",
    async (modes) => {
      const { checks } = await runGate({ ...config(...modes), only: ["input.invalid-refused"] });
      const failed = checks[0].findings.filter(({ severity }) => severity === "fail");
      expect([...new Set(failed.map(({ subject }) => subject.split(" ")[0]))].sort()).toEqual([
        "create_repository",
        "list_issues",
      ]);
    },
  );

  test("the refusals of a tool that needs its API count, and a planted fault in them is caught", async () => {
    const sound = { ...config(), only: ["input.invalid-refused"], denyTools: ["create_*", "list_*"] };
    const { controls } = await runControls(sound);
    expect(controls.find(({ fault }) => fault === "type-not-enforced").verdict).toBe("caught");
  });

  test("the planted faults are caught", async () => {
    const { controls } = await runControls(config());
    expect(controls.map(({ verdict }) => verdict)).toEqual(Array(5).fill("caught"));
  });
});
