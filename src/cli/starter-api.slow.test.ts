import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { installed } from "../../fixtures/test-support/programs.js";
import { scratchFolder } from "../../fixtures/test-support/scratch.js";
import { smallServer } from "../../fixtures/test-support/servers.js";
import { resolveConfig } from "../config/resolve.js";
import { orMadeUpKey } from "./gate-options.js";
import { withMadeUpKeys } from "./starter-api.js";

const env = { API_KEY: "0a1b2c3d4e5f6g7h" };

describe.runIf(installed("bwrap", "bubblewrap"))("init", () => {
  test("gives a route to a server that tries its key as it starts", async () => {
    const command = smallServer(`
      const teams = await fetch("http://api.example.test/teams", { headers: { key: process.env.API_KEY } });
      (await teams.json()).map(String);
      serve();`);
    expect(await withMadeUpKeys(undefined, { command, env }, [])).toEqual({
      command,
      env: { API_KEY: "made-up-00010000" },
      api: { routes: [{ method: "GET", url: "http://api.example.test/teams", body: [] }] },
    });
  });

  test("keeps a key that goes to no API, since the server may need the real one", async () => {
    const flags = { command: smallServer("serve();"), env };
    expect(await withMadeUpKeys(undefined, flags, [])).toBe(flags);
  });
});

test("a key that is named and not set is made up, and no other variable is", () => {
  expect(["UNSET_API_KEY", "UNSET_REGION", "API_KEY=a"].map(orMadeUpKey)).toEqual([
    "UNSET_API_KEY=made-up-0000-unset_api_key",
    "UNSET_REGION",
    "API_KEY=a",
  ]);
});

test.each([
  ["getaddrinfo ENOTFOUND api.example.test", false],
  ["fetch failed", true],
])("with a version 1 recording that holds %j, the stand-in is on: %s", async (said, isOn) => {
  const path = join(scratchFolder(), "scenarios.json");
  const recorded = { sandbox: true, seed: 1, scenarios: ["recorded 1"] };
  writeFileSync(
    path,
    JSON.stringify({ formatVersion: 1, recorded, scenarios: { "recorded 1": [{ call: "a", expect: said }] } }),
  );
  const { settings } = await resolveConfig({ command: ["true"], scenarios: [path] });
  expect(settings.api !== undefined).toBe(isOn);
});
