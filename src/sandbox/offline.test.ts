import { afterEach, expect, test, vi } from "vitest";
import { folderWith } from "../../fixtures/test-support/files.js";
import { offlineVariables } from "./offline.js";

afterEach(() => vi.unstubAllEnvs());

test.each([
  ["https://packages.invalid/@team/", "https://packages.invalid/@team/"],
  ["https://me:p@ss@packages.invalid/npm/", "https://packages.invalid/npm/"],
])("the server learns the registry %s without a login", (written, given) => {
  for (const name of ["npm_config_registry", "NPM_CONFIG_REGISTRY"]) vi.stubEnv(name, undefined);
  vi.stubEnv("HOME", folderWith({ ".npmrc": `registry=${written}\n` }));
  expect(offlineVariables().npm_config_registry).toBe(given);
});
