import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { pause } from "../../contracts/core/time.js";
import { folderWith } from "../../fixtures/test-support/files.js";
import { installed } from "../../fixtures/test-support/programs.js";
import { BALLAST, git, inSandbox, repository } from "../../fixtures/test-support/sandbox.js";
import { scratchFolder } from "../../fixtures/test-support/scratch.js";

afterEach(() => void vi.unstubAllEnvs());

const LIST = 'find "$1" -name .git -prune -o ! -type d ! -name .gitignore -printf "%P\\n" | LC_ALL=C sort';

/** The files of `top` that a launch sees whose command has these words. */
async function seen(config, top: string, ...words: string[]): Promise<string[]> {
  const listed = await inSandbox(config, ({ run }) => run(LIST, top, ...words));
  return listed.split("\n");
}

describe.runIf(installed("bwrap", "bubblewrap") && installed("git", "git"))("of a git project, the sandbox", () => {
  test.each([
    ["copied", ""],
    ["overlaid", BALLAST],
  ])("shows the %s checkout with its new files, packages and build, and no other ignored file", async (_, ballast) => {
    const cwd = repository({
      ".gitignore": ".env\ndata\ndist\nnode_modules\n*.log\n.venv\n",
      ".env": "KEY=1",
      ballast,
      "data/rows.json": "",
      "dist/main.js": "",
      "forced.log": "",
      "node_modules/dep/data/rows.csv": "",
      ".venv/pyvenv.cfg": "",
      // As uv and Python 3.13 leave it.
      "py/env/.gitignore": "*",
      "py/env/pyvenv.cfg": "",
      "py/env/share/words.txt": "",
      "src/.gitignore": "/it's local.txt",
      "src/it's local.txt": "",
    });
    git(cwd, "add", "--force", "forced.log");
    folderWith({ "new.js": "" }, cwd);
    expect(await seen({ cwd }, cwd, "data/rows.json", "--env-file=.env")).toEqual([
      ".venv/pyvenv.cfg",
      "ballast",
      "dist/main.js",
      "forced.log",
      "new.js",
      "node_modules/dep/data/rows.csv",
      "py/env/pyvenv.cfg",
      "py/env/share/words.txt",
    ]);
    await inSandbox({ cwd }, async ({ start, run }) => {
      expect(await run("mkdir data; echo new > data/new; cat data/*")).toBe("new");
      const child = await start(["sh", "-c", "printf KEY=1 > .env"]);
      await child.exited;
      const written = child.sandbox.writtenFiles();
      expect([written.get(join(cwd, ".env"))?.isNew, written.has(join(cwd, "data"))]).toEqual([true, false]);
    });
    expect(readFileSync(join(cwd, ".env"), "utf8")).toBe("KEY=1");
  });

  test("shows of a build what the build made, and not what the server kept there", async () => {
    const root = repository({
      ".gitignore": "/dist\n/compiled\n/other\n/config.local.js\n/src/*.js\n/target\n_version.py\n",
      "src/words.json": '{"a":1}',
      "src/seed.json": "[]",
      "src/main.ts": "",
      "src/main.js": "",
      "src/_version.py": "",
      "config.local.js": "",
      "compiled/start.js": "",
      "compiled/util.js": "",
      "other/script.js": "",
      "dist/main.js": "",
      "dist/generated.json": "",
      "dist/page.html": "",
      "package.json": '{ "scripts": { "build": "node make.js > dist/generated.json" } }',
      "dist/words.json": '{\n  "a": 1\n}',
      "dist/seed.json": '["a real row"]',
      "dist/contacts.json": "",
      "dist/.env": "",
      "dist/app.db": "",
      "dist/data/rows.json": "",
    });
    expect((await seen({ cwd: root }, root, "compiled/start.js")).join(" ")).toBe(
      "compiled/start.js compiled/util.js dist/generated.json dist/main.js dist/page.html dist/words.json package.json " +
        "src/_version.py src/main.js src/main.ts src/seed.json src/words.json",
    );
  });

  test("follows the rules above a package of a workspace, and shows the builds of its neighbours", async () => {
    const root = repository({
      ".gitignore": ".env\nnode_modules\nbundle\nrows.json\n",
      ".env": "",
      "package.json": "{}",
      "packages/app/package.json": "{}",
      "packages/app/rows.json": "",
      "packages/core/package.json": '{ "exports": { ".": "./bundle/index.js" } }',
      "packages/core/bundle/index.js": "",
      "packages/core/.env": "",
    });
    mkdirSync(join(root, "packages/app/node_modules"));
    symlinkSync("../../core", join(root, "packages/app/node_modules/core"));
    expect(await seen({ cwd: join(root, "packages/app") }, root)).toEqual([
      "package.json",
      "packages/app/node_modules/core",
      "packages/app/package.json",
      "packages/core/bundle/index.js",
      "packages/core/package.json",
    ]);
  });

  test("hides the same in a worktree, a submodule, a repository inside, and a folder that is no repository yet", async () => {
    const files = { ".gitignore": "private\n", private: "", public: "" };
    const main = repository(files);
    const cwd = join(scratchFolder(), "tree");
    git(main, "worktree", "add", cwd);
    git(cwd, "submodule", "add", repository({ ...files, ".gitignore": "own\n" }), "module");
    folderWith(
      { private: "", "module/own": "", "inner/.gitignore": "own\n", "inner/own": "", "inner/public": "" },
      cwd,
    );
    git(join(cwd, "inner"), "init");
    // As a git hook of another repository has it.
    vi.stubEnv("GIT_INDEX_FILE", join(main, "absent"));
    expect(await seen({ cwd }, cwd)).toEqual([
      ".gitmodules",
      "inner/public",
      "module/private",
      "module/public",
      "public",
    ]);
    const plain = folderWith(files);
    expect(await seen({ cwd: plain }, plain)).toEqual(["public"]);
  });

  test("shows a project that the repository around it ignores, but not that project's own ignored files", async () => {
    const root = repository({
      ".gitignore": "try\n",
      "package.json": "",
      "try/app/.gitignore": "private\n",
      "try/app/private": "",
      "try/app/main.js": "",
      "try/notes.txt": "",
    });
    expect(await seen({ cwd: join(root, "try/app") }, root)).toEqual(["package.json", "try/app/main.js"]);
  });

  test("shows the ignored files that sandbox.paths names, and no more", async () => {
    const cwd = repository({ ".gitignore": "data\n.env\n", ".env": "", "data/a/one": "", "data/two": "" });
    expect(await seen({ cwd, sandbox: { paths: [cwd, join(cwd, "data/a")] } }, cwd)).toEqual(["data/a/one"]);
  });

  test("hides ignored files in a fixture, and what an ignored link leads to", async () => {
    const outside = folderWith({ key: "" });
    const cwd = repository({ ".gitignore": "link\n*.db\n", "test/seed": "", "test/mine.db": "" });
    symlinkSync(outside, join(cwd, "link"));
    const config = { cwd, fixture: join(cwd, "test") };
    // In two parts, since a path that the command names is shown.
    const line = `ls \${scratch}; ls "$(printf %s "$1" | tr @ /)" 2> /dev/null`;
    expect(await inSandbox(config, ({ run }) => run(line, outside.replaceAll("/", "@")))).toBe("seed");
  });

  test("shows the history without this clone's logins, identity or stash, and lets the server commit", async () => {
    const cwd = repository({ file: "" });
    git(cwd, "remote", "add", "origin", "https://made-up-token@example.com/repo");
    git(cwd, "config", "user.email", "made-up-person@example.com");
    git(folderWith({ file: "work" }, cwd), "stash");
    const line =
      "grep -r made-up .git; git stash list; git commit -q --allow-empty -m second; git log --all --format='%s %an'";
    expect(await inSandbox({ cwd }, ({ run }) => run(line))).toBe("second crosscheck\nfirst test");
  });

  test("for a recording, shows named code from elsewhere, but named data only if the repository holds it", async () => {
    const root = repository({ "app/main.js": "", "data/seed": "" });
    const home = folderWith({
      "documents/diary": "",
      "notes/notes.db": "",
      "notes/other": "",
      "other-app/package.json": "",
      "server/package.json": "",
      "tool/tool.js": "",
    });
    const config = { cwd: join(root, "app"), sandbox: { checkoutOnly: true }, env: { DB: `${home}/notes/notes.db` } };
    const words = [`${home}/documents`, `${home}/other-app`, `${home}/tool/tool.js`, "--prefix", `${home}/server`];
    const line = 'cd "$(dirname "$1")"; touch documents/new notes/new; find . -type f | LC_ALL=C sort; ls "$6"';
    expect((await inSandbox(config, ({ run }) => run(line, ...words, `${root}/data`))).split("\n")).toEqual([
      "./documents/new",
      "./notes/new",
      "./server/package.json",
      "./tool/tool.js",
      "seed",
    ]);
  });

  test("hides what a server has written into its own package, also in the cache of npx", async () => {
    const installed = ".npm/_npx/1a/node_modules/@made/up";
    const home = folderWith({ [`${installed}/package.json`]: "", [`${installed}/dist/shipped.db`]: "" });
    vi.stubEnv("HOME", home);
    await pause(1600);
    folderWith({ [`${installed}/dist/memory.jsonl`]: "" }, home);
    expect(await seen({ cwd: scratchFolder() }, join(home, installed), "@made/up@1.0")).toEqual([
      "dist/shipped.db",
      "package.json",
    ]);
  });

  test("leaves alone a version manager that is a repository", async () => {
    const home = folderWith({
      ".nvm/.gitignore": "v*\n",
      ".nvm/package.json": "",
      ".nvm/versions/22/share/icu.dat": "",
    });
    git(join(home, ".nvm"), "init");
    vi.stubEnv("HOME", home);
    const file = join(home, ".nvm/versions/22/share/icu.dat");
    expect(await inSandbox({ cwd: scratchFolder() }, ({ run }) => run('ls "$1"', file))).toBe(file);
  });
});

test.runIf(installed("bwrap", "bubblewrap"))("a launch has the same user and host on every machine", async () => {
  vi.stubEnv("USER", "made-up-person");
  const line = "echo $USER $LOGNAME $(id -un) $(id -gn) $(uname -n) $(cat /etc/hostname)";
  expect(await inSandbox({ cwd: scratchFolder() }, ({ run }) => run(line))).toBe(
    "crosscheck crosscheck crosscheck crosscheck sandbox sandbox",
  );
});
