import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { inProject } from "../fixtures/test-support/gate.js";

/** `src/gate`, `engine/play` or `suites/mcp/wire`. A file above that depth stands for itself. */
function folderOf(file) {
  const [parts, depth] = [file.split("/"), file.startsWith("suites/") ? 3 : 2];
  return parts.length > depth ? parts.slice(0, depth).join("/") : file.replace(/\.[jt]s$/, "");
}

// The linter sees cycles between files only.
test("no two folders import each other, however indirectly", () => {
  const imports = new Map();
  for (const top of ["contracts", "oracles", "engine", "suites", "src"]) {
    const sources = readdirSync(inProject(top), { recursive: true }).filter((name) => /(?<!\.test)\.ts$/.test(name));
    for (const file of sources.map((name) => join(top, name))) {
      const paths = [...readFileSync(inProject(file), "utf8").matchAll(/(?:from |import\()"(\.[^"]+)"/g)];
      const others = paths.map(([, path]) => folderOf(join(dirname(file), path))).filter((to) => to !== folderOf(file));
      imports.set(folderOf(file), [...(imports.get(folderOf(file)) ?? []), ...others]);
    }
  }
  const isInCycle = (folder) => {
    const reached = new Set(imports.get(folder));
    for (const one of reached) for (const next of imports.get(one) ?? []) reached.add(next);
    return reached.has(folder);
  };
  expect(imports.get("src/gate")).toContain("src/target");
  expect([...imports.keys()].filter(isInCycle)).toEqual([]);
});
