import { chmodSync, existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";
import { describe, expect, test } from "vitest";
import { folderWith } from "../../fixtures/test-support/files.js";
import { crosscheck } from "../../fixtures/test-support/gate.js";
import { installed } from "../../fixtures/test-support/programs.js";
import { linesMarked, SHOP, shopProject, TAX } from "../../fixtures/test-support/shop.js";
import { resolveConfig } from "../config/resolve.js";
import { withServer } from "../run/with-server.js";
import { openServerCode } from "./open.js";

const GATE = ["--config", "crosscheck.config.json", "--only", "scenario"];
const PERMISSION = process.allowedNodeEnvironmentFlags.has("--permission")
  ? "--permission"
  : "--experimental-permission";
const marked = (file: string, source: string) => ({
  file,
  run: linesMarked(source, "run"),
  missed: linesMarked(source, "missed"),
});
const SHOP_FILES = [marked("src/server.js", SHOP), marked("src/tax.js", TAX)];

async function measure(cwd: string, ...flags: string[]) {
  const { exitCode, stdout, stderr } = await crosscheck([...GATE, "--lcov", "lcov.info", "--json", "-", ...flags], {
    cwd,
  });
  expect(exitCode, stderr).toBe(0);
  return { ...JSON.parse(stdout).coverage, said: stderr };
}

function bundle(cwd: string, output: object) {
  return build({ cwd, input: "src/server.js", platform: "node", output: { dir: join(cwd, "out"), ...output } });
}

describe("a Node server", () => {
  test("has its lines in every report, without start-up and dependencies, and with a file that it never loaded", async () => {
    const cwd = shopProject();
    const { lines, code, said } = await measure(cwd, "--html", "report.html");
    expect([lines, code.files]).toEqual([{ run: 4, total: 10 }, SHOP_FILES]);
    expect(said).toContain("run 40% of the server's own lines");
    expect(said).toMatch(/nothing reached:\n {2}src\/server.js:12 {2}refund, 2 lines/);
    expect(readFileSync(join(cwd, "lcov.info"), "utf8")).toContain(
      "SF:src/tax.js\nDA:2,0\nLF:1\nLH:0\nend_of_record\n",
    );
    expect(readFileSync(join(cwd, "report.html"), "utf8")).toMatch(/src\/server.js.*4 of 9.*7, 13–14, 23–24/s);
  });

  test("has no lines in a file that only its start-up would load, nor in what that file imports", async () => {
    const starting = `async function start() {\n  if (process.argv[9]) await import("./http.js");\n}\nawait start();\nif (process.argv[9]) await import("./sse.js");\n`;
    const cwd = shopProject(
      {},
      {
        "src/server.js": SHOP + starting,
        "src/http.js": `import "./routes.js";\nexport function listen() {\n  return 1;\n}\n`,
        "src/sse.js": "export function stream() {\n  return 3;\n}\n",
        "src/routes.js": "export function route() {\n  return 2;\n}\n",
      },
    );
    expect((await measure(cwd)).code.files).toEqual(SHOP_FILES);
  });

  test("has them at the end of init, which saves no flag that would measure every later run", async () => {
    const cwd = shopProject();
    const flags = ["--no-record", "--no-sandbox", "--lcov", "lcov.info", "--json", "-"];
    const { stdout, stderr } = await crosscheck(["init", ...GATE, ...flags], { cwd });
    expect(stderr).toMatch(/run 40% of the server's own lines.*src\/server.js:12 {2}refund/s);
    expect(JSON.parse(stdout).coverage.lines).toEqual({ run: 4, total: 10 });
    expect(readFileSync(join(cwd, "crosscheck.config.json"), "utf8")).not.toContain("lcov");
  });

  test("shows the same blocks for the same call, also when its code has become hot", async () => {
    const hot = `import { serve, text, tool } from "small-server";
      import { next } from "./tax.js";
      function count() {
        let total = 0;
        for (let round = 0; round < 5000; round++) total = next(total);
        return text(total);
      }
      serve({ tools: { count: tool({}, count) } });`;
    const cwd = shopProject({}, { "src/server.js": hot, "src/tax.js": "export const next = (number) => number + 1;" });
    const config = await resolveConfig({ config: join(cwd, "crosscheck.config.json"), cwd });
    const seen = await withServer(config, {}, async (context) => {
      const code = await openServerCode(context);
      const session = await code.measured(context).session();
      const calls = [];
      for (let call = 0; call < 100; call++) {
        await session.call("count", {});
        calls.push([...(await code.ran(session)).keys()].join(" "));
      }
      return calls;
    });
    expect([...new Set(seen)]).toEqual([expect.stringMatching(/^(src\/server.js@\d+ )+src\/tax.js@\d+$/)]);
  });

  test("gets no instrument unless lines are asked for", async () => {
    const logging = `import { appendFileSync } from "node:fs";\nappendFileSync("log", \`\${"__crosscheck" in globalThis} \`);\n`;
    const cwd = shopProject({}, { "src/server.js": logging + SHOP });
    const { stdout } = await crosscheck([...GATE, "--json", "-"], { cwd });
    expect(Object.keys(JSON.parse(stdout).coverage).filter((key) => /^(lines|code)/.test(key))).toEqual([]);
    expect(readFileSync(join(cwd, "log"), "utf8")).toMatch(/^(false )+$/);
  });

  test.for([
    ["a minified bundle", { minify: true, sourcemap: true }, "server.js"],
    [
      "a CommonJS bundle with an inline map",
      { format: "cjs", entryFileNames: "server.cjs", chunkFileNames: "[name].cjs", sourcemap: "inline" },
      "server.cjs",
    ],
  ] as const)("has the same lines as %s", async ([, output, entry]) => {
    const cwd = shopProject({ command: [process.execPath, `out/${entry}`] });
    await bundle(cwd, output);
    const [server, tax] = (await measure(cwd)).code.files;
    expect([server.file, server.run, tax]).toEqual(["src/server.js", SHOP_FILES[0].run, SHOP_FILES[1]]);
    // A minifier may map a statement that it has rewritten to the line before.
    expect(server.missed.filter((line) => line !== 12)).toEqual(SHOP_FILES[0].missed);
  });

  test("in a bundle with no map, is told from its dependencies by the bundler's comments", async () => {
    const cwd = shopProject({ command: [process.execPath, "out/server.js"] });
    await bundle(cwd, {});
    const { lines } = await measure(cwd);
    expect(lines.run).toBe(4);
    expect(lines.total).toBeLessThanOrEqual(10);
  });

  test.runIf(installed("bwrap", "bubblewrap"))("is found behind npx, in the sandbox", async () => {
    const cwd = shopProject(
      { command: ["npx", "--no", "shop"], sandbox: true },
      {
        "package.json": { name: "user" },
        "node_modules/shop/package.json": { name: "shop", type: "module", bin: "bin.js" },
        "node_modules/shop/bin.js": '#!/usr/bin/env node\nimport "./src/server.js";',
        "node_modules/shop/src/server.js": SHOP,
        "node_modules/shop/src/tax.js": TAX,
        "node_modules/.bin/.keep": "",
      },
    );
    chmodSync(join(cwd, "node_modules/shop/bin.js"), 0o755);
    symlinkSync("../shop/bin.js", join(cwd, "node_modules/.bin/shop"));
    expect((await measure(cwd)).code.files).toEqual(SHOP_FILES);
  });

  test("is found behind a script that starts Node again, also with a long TMPDIR", async () => {
    const restart = `import { spawnSync } from "node:child_process";
spawnSync(process.execPath, ["--no-warnings", "src/server.js"], { stdio: "inherit" });`;
    const long = "long-".repeat(30);
    const cwd = shopProject({ command: [process.execPath, "bin.js"] }, { "bin.js": restart, [`${long}/.keep`]: "" });
    await crosscheck([...GATE, "--lcov", "lcov.info"], { cwd, env: { TMPDIR: join(cwd, long) } });
    expect(readFileSync(join(cwd, "lcov.info"), "utf8")).toContain("DA:9,1");
  });

  test("is what --source says, be that a dependency behind a link", async () => {
    const cwd = shopProject();
    symlinkSync("node_modules/small-server", join(cwd, "linked"));
    const { code } = await measure(cwd, "--source", "src/tax.*", "--source", "linked");
    expect(code.files.map(({ file }) => file)).toEqual(["node_modules/small-server/index.mjs", "src/tax.js"]);
    expect((await measure(cwd, "--source", "lib/**")).linesNotMeasured).toContain("the files that --source names");
  });

  test("may serve from a loop at the top of its module", async () => {
    const source = `import { createInterface } from "node:readline";
import { lineHandler, send, text } from "small-server";
const handle = lineHandler({}, { send });
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line); // run
  if (method === "tools/call") // run
    send({ id, result: text("hi") }); // run
  else if (method === "never")
    process.exit(1); // missed
  else await handle(line);
}`;
    const cwd = shopProject({ scenarios: { hi: [{ call: "hello", expect: "hi" }] } }, { "src/server.js": source });
    expect((await measure(cwd)).code.files).toEqual([marked("src/server.js", source)]);
  });
});

const PYTHON = process.env.CROSSCHECK_TEST_PYTHON312 ?? "python3.12";
const PYTHON_SERVER = `import json, re, sys

SKU = re.compile(r"^[A-Z]{3}$")

def price(count, sku="ABC"):
    """What it costs."""
    if count > 10 or not SKU.match(sku):  # run
        from .tax import tax  # missed
        return tax(count)  # missed
    return count * 3  # run

def answer(method, params):
    if method == "tools/call":  # run
        return {"content": [{"type": "text", "text": str(price(**params["arguments"]))}]}  # run
    if method == "tools/list":
        return {"tools": [{"name": "price", "inputSchema": {"type": "object"}}]}
    return {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": {"name": "shop", "version": "1"}}

def main():
    for message in map(json.loads, sys.stdin):  # run
        if "id" not in message: continue  # run
        known = message["method"] in ("initialize", "tools/list", "tools/call")  # run
        reply = {"result": answer(message["method"], message.get("params"))} if known else {"error": {"code": -32601, "message": "no"}}  # run
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)  # run
`;
const PYTHON_TAX = "def tax(count):\n    return count / 5  # missed\n";

function pythonProject(command: string[]): string {
  const scenarios = { price: [{ call: "price", args: { count: 4 }, expect: 12 }] };
  return folderWith({
    "lib/site-packages/shop/__init__.py": "",
    "lib/site-packages/shop/__main__.py": "from .server import main\nmain()",
    "lib/site-packages/shop/server.py": PYTHON_SERVER,
    "lib/site-packages/shop/tax.py": PYTHON_TAX,
    "lib/site-packages/sitecustomize.py": "import os; open('customized', 'a').write(os.environ['PYTHONPATH'])",
    "bin/shop": "import sys\nfrom shop.server import main\nsys.exit(main())",
    "crosscheck.config.json": { command, env: { PYTHONPATH: "lib/site-packages" }, scenarios },
  });
}

describe.runIf(installed(PYTHON, "python3.12"))("a Python server", () => {
  test.for([["-m shop"], ["bin/shop"]])("has its lines when started as %s", async ([start]) => {
    const cwd = pythonProject([PYTHON, ...start.split(" ")]);
    const [server, tax] = (await measure(cwd)).code.files;
    // The head of the loop runs again only when the next request comes.
    const expected = marked("shop/server.py", PYTHON_SERVER);
    expect([server.file, server.missed, tax]).toEqual([
      expected.file,
      expected.missed,
      marked("shop/tax.py", PYTHON_TAX),
    ]);
    expect(server.run.filter((line) => line !== 20)).toEqual(expected.run.filter((line) => line !== 20));
  });

  test("tells what it tests for, and still gets its own sitecustomize", async () => {
    const cwd = pythonProject([PYTHON, "-m", "shop"]);
    const code = await withServer(
      await resolveConfig({ config: join(cwd, "crosscheck.config.json"), cwd }),
      {},
      openServerCode,
    );
    expect(code.hints()).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ kind: "bound", name: "count", value: 10 }),
        expect.objectContaining({ kind: "pattern", name: "sku", value: "^[A-Z]{3}$" }),
        expect.objectContaining({ kind: "equals", name: "method", value: "initialize" }),
      ]),
    );
    expect(readFileSync(join(cwd, "customized"), "utf8")).toContain("mcp-crosscheck-");
  });
});

test.for([
  ["ignores the instrument", ["env", "-u", "NODE_OPTIONS", process.execPath], "ignores NODE_OPTIONS"],
  ["refuses it", [process.execPath, PERMISSION, "--allow-fs-read=*"], "does not start with our instrument"],
] as const)("a server that %s passes as before, and is said not to be measured", async ([, program, why]) => {
  const cwd = shopProject({ command: [...program, "src/server.js"] });
  const { lines, said } = await measure(cwd);
  expect([lines, existsSync(join(cwd, "lcov.info"))]).toEqual([undefined, false]);
  expect(said).toMatch(new RegExp(`Lines were not measured, because .*${why}`));
});
