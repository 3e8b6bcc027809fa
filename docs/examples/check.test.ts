import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { crosscheck, inProject, REFERENCE_COMMAND } from "../../fixtures/test-support/gate.js";
import { smallServer } from "../../fixtures/test-support/servers.js";

const config = inProject("docs/examples/described.config.mjs");
const calling = inProject("docs/examples/starts-empty.config.mjs");
const options = ["--config", config, "--only", "house", "--"];

test("the page shows the example as it is", () => {
  expect(readFileSync(inProject("docs/library.md"), "utf8")).toContain(readFileSync(calling, "utf8"));
});

test("the example passes, fails where it should, and catches its fault", async () => {
  expect(await crosscheck([...options, ...REFERENCE_COMMAND])).toMatchObject({ exitCode: 0 });
  expect(await crosscheck([...options, ...smallServer("serve();")])).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining("it has no description"),
  });
  expect((await crosscheck(["controls", ...options, ...REFERENCE_COMMAND])).stdout).toMatch(/description-lost +caught/);
});

test("the example that calls a tool passes, and catches its fault with an assertion", async () => {
  const args = ["controls", "--config", calling, "--only", "house", "--json", "-", "--", ...REFERENCE_COMMAND];
  expect(JSON.parse((await crosscheck(args)).stdout).controls).toMatchObject([
    { fault: "stray-item", verdict: "caught" },
  ]);
});
