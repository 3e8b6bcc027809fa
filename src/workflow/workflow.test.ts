import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { join as shellJoin, split } from "shlex";
import { expect, onTestFinished, test, vi } from "vitest";
import { parse } from "yaml";
import { folderWith } from "../../fixtures/test-support/files.js";
import { downloadCommand } from "./download.js";
import { workflowFor } from "./workflow.js";

const WITH_GATE = { devDependencies: { "mcp-crosscheck": "file:gate.tgz" } };
const BUILT = { ...WITH_GATE, scripts: { build: "tsc" } };

function repositoryWith(files) {
  const root = folderWith(files);
  execFileSync("git", ["init", "--quiet", root]);
  return root;
}

function workflowIn(root, folder = ".", settings = {}) {
  const project = join(root, folder);
  const whole = { command: ["node", "server.js"], env: {}, headers: {}, cwd: project, ...settings };
  const { path, text, advice } = workflowFor({ settings: whole, project, configFile: "config.json" });
  const document = parse(text);
  const { steps } = document.jobs.gate;
  const runs = steps.flatMap(({ run, "working-directory": where }) => (run ? [where ? `${where}: ${run}` : run] : []));
  const inputsOf = (action) => steps.find(({ uses }) => uses?.includes(action))?.with;
  return { path, advice, document, steps, inputsOf, setUp: runs.slice(0, -1), gate: runs.at(-1) };
}

test.each([
  [{ "package-lock.json": "{}" }, undefined, ["npm ci", "npm run build"]],
  [{}, undefined, ["npm install", "npm run build"]],
  [{ "package-lock.json": "{}", ".gitignore": "package-lock.json" }, undefined, ["npm install", "npm run build"]],
  [
    { "pnpm-lock.yaml": "", "package-lock.json": "{}" },
    "pnpm@9.1.0+sha512.abc",
    ["npm install --global pnpm@9.1.0", "pnpm install --frozen-lockfile", "pnpm run build"],
  ],
  [
    { "yarn.lock": "" },
    "yarn@1.22.22",
    ["npm install --global yarn@1.22.22", "yarn install --frozen-lockfile", "yarn run build"],
  ],
  [
    { "yarn.lock": "__metadata:\n" },
    "yarn@4.5.0",
    ["npm install --global @yarnpkg/cli-dist@4.5.0", "yarn install --immutable", "yarn run build"],
  ],
  [
    { "bun.lock": "" },
    undefined,
    [expect.stringMatching(/--global bun@/), "bun install --frozen-lockfile", "bun run build"],
  ],
])("with %j and the packageManager %s, it runs %j", (files, packageManager, runs) => {
  expect(workflowIn(repositoryWith({ ...files, "package.json": { ...BUILT, packageManager } })).setUp).toEqual(runs);
});

test("a package of a workspace gets a file of its own at the root, and builds what it links to first", () => {
  const root = repositoryWith({
    "package.json": { packageManager: "pnpm@10.0.0" },
    "pnpm-lock.yaml": "",
    "packages/core/package.json": { scripts: { build: "tsc" } },
    "packages/other/package.json": { scripts: { build: "tsc" } },
    "packages/server/package.json": { ...BUILT, dependencies: { core: "workspace:*" } },
  });
  mkdirSync(join(root, "packages/server/node_modules"));
  symlinkSync("../../core", join(root, "packages/server/node_modules/core"));
  const { path, document, setUp, inputsOf } = workflowIn(root, "packages/server");
  expect(path).toBe("../../.github/workflows/mcp-crosscheck.packages.server.yml");
  expect(document).toMatchObject({
    name: "mcp-crosscheck (packages/server)",
    defaults: { run: { "working-directory": "packages/server" } },
  });
  expect(setUp.slice(1)).toEqual([
    ".: pnpm install --frozen-lockfile",
    "packages/core: pnpm run build",
    "pnpm run build",
  ]);
  expect(inputsOf("upload-artifact").path).toBe("packages/server/crosscheck-report.html");
});

test("a server in a package below the gate's is installed and built too", () => {
  const server = {
    "mcp/package.json": { scripts: { build: "tsc" } },
    "mcp/package-lock.json": "{}",
    "mcp/dist/a.js": "",
  };
  const root = repositoryWith({ "package.json": WITH_GATE, "package-lock.json": "{}", ...server });
  expect(workflowIn(root, ".", { command: ["node", "mcp/dist/a.js"] }).setUp).toEqual([
    "npm ci",
    "mcp: npm ci",
    "mcp: npm run build",
  ]);
});

test.each([
  [{ ".nvmrc": "22" }, { "node-version-file": ".nvmrc" }],
  [{ "a/package.json": { engines: { node: "24.x" } } }, { "node-version-file": "a/package.json" }],
  [
    { "a/package.json": { engines: { node: ">=18" } }, ".tool-versions": "ruby 3" },
    { "node-version": process.versions.node.split(".")[0] },
  ],
])("with %j, Node is chosen by %j", (files, inputs) => {
  expect(workflowIn(repositoryWith({ "a/server.js": "", ...files }), "a").inputsOf("setup-node")).toMatchObject(inputs);
});

const VENV = { ".venv/pyvenv.cfg": "", ".python-version": "3.12" };

test.each([
  [{ "pyproject.toml": "", "uv.lock": "" }, "uv run server.py", "setup-uv", ["uv sync --locked"]],
  [{ ...VENV, "pyproject.toml": "", "uv.lock": "" }, ".venv/bin/serve", "setup-uv", ["uv sync --locked"]],
  [
    { ...VENV, "requirements.txt": "", "pyproject.toml": "[tool.ruff]" },
    ".venv/bin/python server.py",
    "setup-python",
    ["python -m venv .venv", ".venv/bin/python -m pip install -r requirements.txt"],
  ],
  [{ "pyproject.toml": "[project]" }, "python3 -m server", "setup-python", ["python -m pip install -e ./"]],
])("with %j, %s gets %s and %j", (files, command, action, runs) => {
  const { setUp, inputsOf } = workflowIn(repositoryWith(files), ".", { command: split(command) });
  expect([setUp.slice(1), inputsOf(action)]).toEqual([runs, expect.any(Object)]);
});

test.each([
  ["npx -y @scope/server@1.2.3 /data --flag", "npx --yes --package @scope/server@1.2.3 --call true"],
  ["npx --yes -p one --package=two serve", "npx --yes -p one --package=two --call true"],
  ["npm exec -y -- server", "npx --yes --package server --call true"],
  ["uvx --python 3.12 server@1.0 --port 1", "uvx --python 3.12 --from server==1.0 python -c pass"],
  ["uv tool run --from kit serve", "uvx --from kit python -c pass"],
  ["uv --directory app run --with extra serve", "uv --directory app run --with extra python -c pass"],
  ["uv run inline.py", "uv sync --script inline.py"],
  ["uv run serve", undefined],
  ["npx tsx server.ts", undefined],
  ["node server.js", undefined],
])("%s is downloaded by %s", (command, download) => {
  const cwd = folderWith({ "node_modules/.bin/tsx": "", "inline.py": "# /// script\n" });
  const words = downloadCommand(split(command), cwd);
  expect(words && shellJoin(words)).toBe(download);
});

test("the download and the sandbox's set-up come before the gate, and only for the sandbox", () => {
  const [root, command] = [repositoryWith({}), ["npx", "-y", "server"]];
  expect(workflowIn(root, ".", { command, sandbox: { paths: [] } }).setUp.slice(1)).toEqual([
    "npx --yes --package server --call true",
    expect.stringMatching(/bubblewrap.*apparmor_restrict_unprivileged_userns=0/s),
  ]);
  expect(workflowIn(root, ".", { command }).setUp).toEqual(["npm install"]);
});

test("a server on this machine is started, and its URL's key stays out of the file", () => {
  const { setUp } = workflowIn(repositoryWith({}), ".", {
    command: undefined,
    url: "http://localhost:3000/mcp?key=secret",
  });
  expect(setUp.at(-1)).toMatch(/^npm run start &\ncurl .* http:\/\/localhost:3000\/\n$/);
});

test("a variable whose name GitHub forbids for a secret comes from one with another name", () => {
  const { steps } = workflowIn(repositoryWith({}), ".", { variables: { GITHUB_PAT: "a", KEY: "b" } });
  expect(steps.at(-2).env).toEqual({ GITHUB_PAT: "${{ secrets.MCP_GITHUB_PAT }}", KEY: "${{ secrets.KEY }}" });
});

test.each([
  [{ "package.json": WITH_GATE, "gate.tgz": "", ".gitignore": "*.tgz" }, /Git ignores gate.tgz/],
  [{ "package.json": { devDependencies: { "mcp-crosscheck": "file:../gate.tgz" } } }, /outside the repository/],
  [{ "package.json": {} }, /needs mcp-crosscheck among/],
])("with %j a checkout could not install the gate, and the user is told", (files, advice) => {
  expect(workflowIn(repositoryWith(files)).advice.join("\n")).toMatch(advice);
});

test("a home folder that is a repository is not the project's", () => {
  const home = repositoryWith({ "project/package.json": "{}" });
  vi.stubEnv("HOME", home);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(workflowIn(home, "project").path).toBe(".github/workflows/mcp-crosscheck.yml");
});
