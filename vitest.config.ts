import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const FOLDERS = "{contracts,oracles,engine,suites,src,fixtures,docs,benchmark}";
const SLOW = `${FOLDERS}/**/*.slow.test.ts`;
const GATE = "suites/reference-server.test.ts";

export default defineConfig({
  test: {
    // Most tests launch real servers, often several, on small CI machines.
    testTimeout: 180_000,
    hookTimeout: 600_000,
    maxWorkers: Math.max(2, availableParallelism() - 1),
    projects: [
      // Files share their worker's modules: importing the checks anew for each would take most of the time.
      {
        extends: true,
        test: { name: "tests", include: [`${FOLDERS}/**/*.test.ts`], exclude: [GATE, SLOW], isolate: false },
      },
      // Every check on the reference server. It runs last and alone, since some checks are timed.
      { extends: true, test: { name: "gate", include: [GATE], sequence: { groupOrder: 1 } } },
      { extends: true, test: { name: "slow", include: [SLOW], testTimeout: 900_000, sequence: { groupOrder: 2 } } },
    ],
  },
});
