import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { folderWith } from "../../fixtures/test-support/files.js";
import { repeatCommand } from "./repeat-command.js";
import { resolveConfig, resolveGiven } from "./resolve.js";

const command = ["node", "server.js"];
const resolveIn = (files, more = {}) =>
  resolveConfig({ config: join(folderWith(files), Object.keys(files)[0]), ...more });

afterEach(() => vi.unstubAllEnvs());

test.each([
  ["c.json", '{"command": ["node", "server.js"], "seed": 5}'],
  ["c.json", '\uFEFF{\r\n  // ours\r\n  "command": ["node", "server.js",],\r\n  "seed": 5, /* fixed */\r\n}\r\n'],
  ["c.mjs", 'export default { command: ["node", "server.js"], seed: 5 };'],
  ["c.js", 'export default { command: ["node", "server.js"], seed: 5 };'],
  ["c.cjs", 'module.exports = { command: ["node", "server.js"], seed: 5 };'],
  ["c.ts", 'const seed: number = 5;\nexport default { command: ["node", "server.js"], seed };'],
])("%s: %j", async (name, text) => {
  expect((await resolveIn({ [name]: text })).settings).toMatchObject({ command, seed: 5 });
});

test("paths start at the file that states them, and later layers win", async () => {
  const folder = folderWith({
    "base/c.json": {
      command,
      elf: ["a.out"],
      seed: 2,
      timeout: 9,
      env: { A: "1", B: "1" },
      denyTools: ["x"],
      baseline: "b.json",
    },
    "base/a.out": "",
    "c.json": { extends: "base/c.json", seed: 3, env: { B: "2" }, denyTools: ["y"], json: "out.json" },
  });
  const { settings, config } = await resolveConfig({ config: join(folder, "c.json"), timeout: 1, denyTools: ["z*"] });
  expect(settings).toMatchObject({
    cwd: join(folder, "base"),
    elf: [join(folder, "base/a.out")],
    seed: 3,
    timeoutMs: 1000,
    env: { A: "1", B: "2" },
  });
  expect(config).toMatchObject({ baseline: join(folder, "base/b.json"), json: join(folder, "out.json") });
  expect(["x", "y", "z/1", "w"].map((tool) => settings.isDenied(tool))).toEqual([true, true, true, false]);
});

test("a target given by flag replaces the config's, whatever its kind", async () => {
  const { settings } = await resolveIn(
    { "c.json": { url: "http://127.0.0.1:1/${env:UNSET_ONE}", seed: 4 } },
    { command },
  );
  expect(settings).toMatchObject({ command, url: undefined, cwd: process.cwd(), seed: 4 });
});

test("with a command, the URL is where the launched server listens", async () => {
  const url = "http://127.0.0.1:${port}/mcp";
  expect((await resolveConfig({ command, url })).settings).toMatchObject({ command, url: undefined, launchedUrl: url });
});

test("--sandbox keeps the paths that the config shows to the server", async () => {
  const { settings } = await resolveIn({ "c.json": { command, sandbox: { paths: ["."] } } }, { sandbox: true });
  expect(settings.sandbox).toEqual({ paths: [settings.cwd] });
});

test("a reference to a variable is filled in, and a shell's own is left alone", async () => {
  vi.stubEnv("THE_KEY", "a-long-secret");
  const { settings } = await resolveIn({
    "c.json": { command: ["sh", "-c", "run ${HOME} ${env:THE_KEY}"], env: { K: "${env:THE_KEY}" } },
  });
  expect(settings).toMatchObject({
    command: ["sh", "-c", "run ${HOME} a-long-secret"],
    env: { K: "a-long-secret" },
    variables: { THE_KEY: "a-long-secret" },
  });
});

test.each([
  [{ comand: command }, 'c.json: unknown key "comand"; did you mean "command"?'],
  [{ command, allowTool: ["x"] }, 'did you mean "allowTools"?'],
  [{ command, rename: { tool: {} } }, 'rename: unknown key "tool"; did you mean "tools"?'],
  [{ command, entries: [{ name: "a", comand: command }] }, 'entries.0: unknown key "comand"'],
  [{ command: "node server.js" }, 'command: expected a list of words, such as ["node", "server.js"]'],
  [{ command: "node", args: ["server.js"] }, 'the arguments go in "command"'],
  [{ mcpServers: {} }, "with --mcp-config"],
  [{ command, seed: "1" }, "seed: Invalid input: expected number"],
  [{ command, mcpConfig: "c.json" }, "give one target, not both command and mcpConfig"],
  [{ command, hosts: ["codec"] }, "hosts.0"],
  [{ seed: 1 }, "names no server"],
  [{ url: "" }, "url: Too small"],
  [{ url: "localhost:3000" }, "must start with http://"],
  [{ command, extends: "c.json" }, '"extends" leads back to this file'],
  [{ command, extends: "gone.json" }, "gone.json: no such file"],
  [{ command, elf: ["gone"] }, "gone: no such file"],
  [{ command, server: "a" }, "--server needs --mcp-config"],
  [{ command, updateBaseline: true }, "--update-baseline needs --baseline"],
  [{ command, env: { K: "${env:UNSET_ONE}" } }, "needs the variable UNSET_ONE, which is not set here"],
  ["", "is empty"],
  ['{\n  "command": [“node”]\n}', "line 2: not JSON"],
  [Buffer.from('\uFEFF{"seed": 1}', "utf16le"), "is not UTF-8; save it as UTF-8"],
])("refuses %j", async (content, message) => {
  await expect(resolveIn({ "c.json": content })).rejects.toThrow(message);
});

test.each([
  ["export const command = [];", "has no default export"],
  ['throw new Error("not today");', "c.mjs: not today"],
])("refuses the module %j", async (source, message) => {
  await expect(resolveIn({ "c.mjs": source })).rejects.toThrow(message);
});

test("a program that misspells its target does not get the reference server", async () => {
  await expect(resolveGiven({ comand: command })).rejects.toThrow('did you mean "command"?');
});

test("the repeat command quotes its words, and names a variable without its value", async () => {
  vi.stubEnv("THE_KEY", "short");
  vi.stubEnv("npm_command", "exec");
  const resolved = await resolveConfig({
    command: ["node", "it's here.js"],
    env: { THE_KEY: "short", MODE: "a b" },
    strict: true,
  });
  expect(repeatCommand(resolved, ["a.b"])).toBe(
    "npx mcp-crosscheck --env THE_KEY --env 'MODE=a b' --only a.b --seed 1 --strict -- node 'it'\"'\"'s here.js'",
  );
});

test("a check that still has a revision is refused, with the cure", async () => {
  const check =
    '{ id: "mine.old", claim: "It holds.", source: "ours", needs: [], counts: "things", revision: 2, run: () => ({ findings: [] }) }';
  await expect(resolveIn({ "c.mjs": `export default { command: ["node"], checks: [${check}] };` })).rejects.toThrow(
    /revision.*remove this key/s,
  );
});
