import { expect, test } from "vitest";
import { inProject } from "../../../fixtures/test-support/gate.js";
import { installed } from "../../../fixtures/test-support/programs.js";
import { runGate } from "../../../src/index.js";

test.runIf(installed("bwrap", "bubblewrap"))("each cause is one finding, which names its tools", async () => {
  const modes = ["as-success", "not-encoded", "key-on-stderr", "key-to-any-host", "read-writes"];
  const { checks } = await runGate({
    command: [process.execPath, inProject("fixtures/test-support/api-wrapper.mjs"), ...modes],
    env: { API_KEY: "made-up-key-1234" },
    sandbox: true,
    only: ["api"],
  });
  const findings = checks.flatMap((check) => check.findings);
  expect(findings.map(({ severity, code, signature = "" }) => `${severity} ${code} ${signature}`.trim())).toEqual([
    "fail failure-as-success create_repository delete_issue get_issue list_issues read_page",
    "fail path-not-encoded delete_issue get_issue",
    "fail key-on-stderr",
    "fail key-sent-elsewhere read_page",
    "warn read-only-writes get_issue",
  ]);
});
