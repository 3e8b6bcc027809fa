import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sharedLaunch } from "../../engine/play/fresh-state.js";
import { play } from "../../engine/play/play.js";
import { installed } from "../../fixtures/test-support/programs.js";
import { scratchFolder } from "../../fixtures/test-support/scratch.js";
import { smallServer } from "../../fixtures/test-support/servers.js";
import { resolveConfig } from "../config/resolve.js";
import { withServer } from "../run/with-server.js";
import { snapshotOf } from "./snapshot.js";

const MAKE = "mkdir -p d/e; echo one > a; echo two > d/b; echo three > d/e/c; ln -s a link";
const LIST = "find . -path ./.git -prune -o -printf '%p %y %m %l\\n' | sort; grep -r . a d | sort";
const CHANGES = [
  "echo ONE > a; chmod 600 d/b; mkdir new; touch new/file",
  "rm -r d link",
  "rm -r d; mkdir -p d/e; echo other > d/e/x",
  "rm a; mkdir a; mv d moved; echo file > d; ln -sfn d link",
];

const shellIn = (cwd) => (script) => execFileSync("sh", ["-c", script], { cwd, encoding: "utf8" });

test("a folder is put back after any change, again and again", () => {
  const folder = scratchFolder();
  const shell = shellIn(folder);
  const before = shell(`${MAKE}; ${LIST}`);
  const restore = snapshotOf([{ folder }]);
  for (const change of CHANGES) {
    shell(change);
    expect([restore(), shell(LIST)], change).toEqual([true, before]);
  }
});

test.runIf(process.getuid?.() === 0)("an owner that has changed is put back", () => {
  const folder = scratchFolder();
  const shell = shellIn(folder);
  shell(MAKE);
  const restore = snapshotOf([{ folder }]);
  shell("chown 1:2 a d");
  expect([restore(), shell("stat -c %u:%g a d")]).toEqual([true, "0:0\n0:0\n"]);
});

test("a link that the server left is removed, and what it points to is not touched", () => {
  const [folder, other] = [scratchFolder(), scratchFolder()];
  const shell = shellIn(folder);
  writeFileSync(join(other, "b"), "mine");
  shell(MAKE);
  const restore = snapshotOf([{ folder }]);
  shell(`rm -r a d; ln -s ${other}/b a; ln -s ${other} d; ln -s ${other} new`);
  expect([restore(), readFileSync(join(other, "b"), "utf8"), existsSync(join(other, "e"))]).toEqual([
    true,
    "mine",
    false,
  ]);
});

test("what cannot be made again is said to be lost", () => {
  const folder = scratchFolder();
  shellIn(folder)("mkfifo pipe");
  const restore = snapshotOf([{ folder }]);
  shellIn(folder)("rm pipe");
  expect(restore()).toBe(false);
});

test.skipIf(!installed("bwrap", "bubblewrap"))(
  "a project under an overlay is put back, and hidden files stay hidden",
  async () => {
    const cwd = scratchFolder();
    mkdirSync(join(cwd, "private"));
    // So many files make the sandbox choose an overlay.
    shellIn(cwd)(
      `${MAKE}; git init -q; echo private > .gitignore; echo key > private/key; mkdir many; cd many; touch $(seq 250)`,
    );
    const command = smallServer(`import { execSync } from "node:child_process";
    execSync("mkdir private");
    let calls = 0;
    serve({ tools: { sh: tool({}, ({ script }) => json([execSync(script).toString(), ++calls])) } });`);
    await withServer(await resolveConfig({ command, cwd, sandbox: true }), {}, async (context) => {
      const fresh = sharedLaunch(context);
      const run = async (script) => (await play([{ call: "sh", args: { script } }], fresh)).played[0].answer.value;
      const [before] = await run(LIST);
      expect(before).not.toContain("private/key");
      for (const [index, change] of [...CHANGES, "echo other > private/key"].entries()) {
        await run(change);
        expect(await run(LIST), change).toEqual([before, 3 + 2 * index]);
      }
      fresh.close();
    });
  },
);
