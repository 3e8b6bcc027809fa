import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../../fixtures/test-support/files.js";
import { crosscheck, inProject } from "../../fixtures/test-support/gate.js";
import { installed } from "../../fixtures/test-support/programs.js";
import { repository } from "../../fixtures/test-support/sandbox.js";

const SERVER = `
  import fs from "node:fs";
  import { json, serve, tool } from "./small-server.mjs";
  const read = (path) => (fs.existsSync(path) ? fs.readFileSync(path, "utf8") : null);
  const files = ["public.txt", ".env", "shown.env", "data/rows", process.argv[2] + "/diary"];
  serve({ tools: { get_all: tool({}, () => json({ user: process.env.USER, files: files.map(read) })) } });`;

test.runIf(installed("git", "git") && installed("bwrap", "bubblewrap"))(
  "nothing that init writes holds an ignored file, a .env value, outside data or the user's name",
  async () => {
    const home = folderWith({ "documents/diary": "made-up-diary" });
    const cwd = repository({
      ".gitignore": ".env\ndata\n",
      ".env": "TOKEN=made-up-hidden-key",
      "data/rows": "made-up-row",
      "public.txt": "for everyone",
      "server.mjs": SERVER,
      "small-server.mjs": readFileSync(inProject("fixtures/test-support/small-server.mjs"), "utf8"),
    });
    folderWith({ "shown.env": "TOKEN=made-up-shown-key" }, cwd);
    const command = ["node", join(cwd, "server.mjs"), join(home, "documents")];
    const env = { HOME: home, USER: "made-up-user" };
    const { exitCode, stdout, stderr } = await crosscheck(
      ["init", "--only", "scenario", "--source", "none", "--", ...command],
      {
        cwd,
        env,
      },
    );
    expect(exitCode, stderr).toBe(0);
    expect(stdout).toMatch(/No checkout holds \S+documents.*does not track: shown\.env\./s);
    const names = readdirSync(cwd).filter((name) => name.startsWith("crosscheck."));
    const written = names.map((name) => readFileSync(join(cwd, name), "utf8")).join("");
    expect(written).toContain("for everyone");
    expect(["made-up", home, cwd].filter((text) => written.includes(text))).toEqual([]);
  },
);
