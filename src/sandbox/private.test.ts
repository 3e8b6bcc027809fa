import { homedir } from "node:os";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { folderWith } from "../../fixtures/test-support/files.js";
import { installed } from "../../fixtures/test-support/programs.js";
import { git, repository } from "../../fixtures/test-support/sandbox.js";
import { withoutMachinePaths } from "../config/portable.js";
import { resolveConfig } from "../config/resolve.js";
import { secretsOf } from "../config/secrets.js";
import { portableFor } from "../gate/portable.js";
import { runGate } from "../index.js";
import { dotenvVariables } from "./dotenv.js";
import { privateNames } from "./identity.js";

afterEach(() => void vi.unstubAllEnvs());
const withGit = test.runIf(installed("git", "git") && installed("bwrap", "bubblewrap"));

async function secretsFor(config): Promise<string[]> {
  const { settings } = await resolveConfig({ command: ["true"], ...config });
  return secretsOf({ ...settings, dotenv: dotenvVariables(settings) }).sort();
}

test("the values of each .env that the server can read are secrets, however the file spells them", async () => {
  const cwd = folderWith({
    ".env": 'export A_KEY="made-up key 1" # note\nDB_PASSWORD=pw12x\nNODE_ENV=development\nMAX_TOKENS=40960\n',
    ".env.example": "A_KEY=put-your-key-here",
    "deep/er/.env.local": "CUSTOMER=made-up-2-x9y8z7",
    "node_modules/dep/.env": "TOKEN=not-the-users-3",
    settings: "TOKEN=made-up-4",
  });
  expect(await secretsFor({ cwd, command: ["true", "--env-file", "settings"] })).toEqual([
    "made-up key 1",
    "made-up-2-x9y8z7",
    "made-up-4",
    "pw12x",
  ]);
});

withGit("of a hidden .env only the keys are secrets", async () => {
  const cwd = repository({ ".gitignore": ".env", ".env": "TOKEN=made-up-1\nGREETING=Hello there, world" });
  expect(await secretsFor({ cwd, sandbox: true })).toEqual(["made-up-1"]);
  expect(await secretsFor({ cwd, sandbox: { paths: [join(cwd, ".env")] } })).toEqual([
    "Hello there, world",
    "made-up-1",
  ]);
});

withGit("a server that needs a hidden file is told which, the likeliest first", async () => {
  const cwd = repository({ ".gitignore": "a.log\n.env\ndata", "a.log": "", ".env": "", "data/rows.json": "" });
  const { advice } = await runGate({ cwd, command: ["cat", "data/rows.json"], sandbox: true }).catch((error) => error);
  expect(advice.join("\n")).toMatch(/may need: \S*data, \S*\.env, \S*a\.log\b.*--env.*"paths": \["\S*data"\]/s);
});

withGit("the private names are the user's and git's, and outside the sandbox also a common one", () => {
  const cwd = repository({ file: "" });
  git(cwd, "config", "user.name", "Made-up Person");
  vi.stubEnv("USER", "madeup");
  vi.stubEnv("LOGNAME", "runner");
  expect(privateNames({ cwd })).toEqual(expect.arrayContaining(["madeup", "Made-up Person", "runner"]));
  expect(privateNames({ cwd, sandbox: { paths: [] } })).not.toContain("runner");
});

test("a baseline holds no user's name, and fits another user's run", () => {
  const as = (user: string, stored?: string): string => {
    vi.stubEnv("USER", user);
    return portableFor(
      { settings: { cwd: "/app" }, ports: {} },
      stored,
    )(`Notes of ${user}, as in the example of otherone`);
  };
  const stored = as("madeup");
  expect(stored).toBe("Notes of <user>, as in the example of otherone");
  expect(as("runner", stored)).toBe(stored);
  vi.stubEnv("USER", "otherone");
  expect(
    portableFor({ settings: { cwd: "/app" }, ports: {} }, "the example of otherone")("the example of otherone"),
  ).toBe("the example of otherone");
});

test("a config holds no path of this machine, and gives the server the same paths", async () => {
  vi.stubEnv("HOME", folderWith({ "code/app/main.js": "" }));
  const [home, cwd] = [homedir(), join(homedir(), "code/app")];
  const given = { cwd, command: ["node", `${cwd}/main.js`, `--notes=${home}/notes`], env: { DB: `file://${cwd}2/db` } };
  const written = withoutMachinePaths(given);
  expect(written).toMatchObject({
    cwd: expect.stringMatching(/^\.\./),
    command: ["node", "${project}/main.js", "--notes=${home}/notes"],
    env: { DB: "file://${home}/code/app2/db" },
  });
  expect((await resolveConfig(written)).settings).toMatchObject(given);
});
