import { chmodSync, cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../../fixtures/test-support/files.js";
import { crosscheck, inProject, row } from "../../fixtures/test-support/gate.js";
import { installed } from "../../fixtures/test-support/programs.js";

const NOBODY = 65_534;
const example = (name: string): string => inProject(`docs/examples/${name}`);
const users = process.getuid() === 0 ? [{}, { uid: NOBODY, gid: NOBODY }] : [{}];

const SERVER = `
  import { spawnSync } from "node:child_process";
  import { refusal, serve, text, tool } from "./small-server.mjs";
  const run = ({ sql }) => {
    const { status, stdout, stderr } = spawnSync("psql", [process.argv[2], "--csv", "-qc", sql], { encoding: "utf8" });
    return status === 0 ? text(stdout.trim()) : refusal(stderr);
  };
  serve({ tools: { run: tool({ sql: { type: "string" } }, run, { annotations: {} }) } });`;
const scenario = [
  { call: "run", args: { sql: "SELECT count(*) FROM orders" }, expect: "count\n3" },
  { call: "run", args: { sql: "DROP TABLE orders CASCADE" } },
];

test.runIf(installed("/usr/lib/postgresql", "postgresql") && installed("bwrap", "bubblewrap")).each(users)(
  "the recipe gives each scenario a seeded PostgreSQL, as the user %j",
  async (user) => {
    const config = JSON.parse(readFileSync(example("postgres.config.json"), "utf8"));
    const cwd = folderWith({
      "package.json": { type: "module" },
      "server.js": SERVER,
      "config.json": { ...config, sandbox: true, scenarios: { one: scenario, two: scenario, three: scenario } },
    });
    for (const name of ["postgres.sh", "seed.sql"]) cpSync(example(name), join(cwd, name));
    cpSync(inProject("fixtures/test-support/small-server.mjs"), join(cwd, "small-server.mjs"));
    chmodSync(cwd, 0o755);
    const flags = ["--config", "config.json", "--only", "scenario.answers", "--json", "-"];
    const { stdout, stderr } = await crosscheck(flags, { ...user, cwd, env: { HOME: join(cwd, "home") } });
    expect(stdout, stderr).not.toBe("");
    expect(row(JSON.parse(stdout), "scenario.answers")).toMatchObject({ status: "pass", compared: { count: 6 } });
  },
);

test("the guide shows the config that is tested", () => {
  expect(readFileSync(inProject("docs/databases.md"), "utf8")).toContain(
    readFileSync(example("postgres.config.json"), "utf8"),
  );
});
