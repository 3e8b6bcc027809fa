import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { folderWith } from "../../fixtures/test-support/files.js";
import { crosscheck, inProject } from "../../fixtures/test-support/gate.js";
import { installed } from "../../fixtures/test-support/programs.js";
import { smallServer } from "../../fixtures/test-support/servers.js";
import { resolveConfig } from "../config/resolve.js";
import { STARTER } from "./starter.js";

const WORKFLOW = ".github/workflows/mcp-crosscheck.yml";
const ONLY = ["--only", "catalog.object-roots"];

test("init on a failing server gives a workflow whose gate passes, and writes no secret", async () => {
  const cwd = folderWith({});
  const server =
    smallServer(`if (process.env.TOKEN !== "first-secret" || process.argv[3] !== "second-secret") process.exit(1);
    serve({ tools: { a: tool({}, undefined, { inputSchema: {}, description: process.env.TOKEN }) } });`);
  const args = [
    "init",
    ...ONLY,
    "--no-sandbox",
    "--no-record",
    "--env",
    "TOKEN=first-secret",
    "--",
    ...server,
    "--api-key",
    "second-secret",
  ];
  const { exitCode, stdout } = await crosscheck(args, { cwd });
  expect([exitCode, stdout]).toEqual([0, expect.stringContaining("API_KEY, TOKEN")]);
  const read = (path) => readFileSync(join(cwd, path), "utf8");
  expect(
    stdout +
      [...Object.values(STARTER), WORKFLOW]
        .filter((path) => existsSync(join(cwd, path)))
        .map(read)
        .join(),
  ).not.toMatch(/-secret/);

  const step = parse(read(WORKFLOW)).jobs.gate.steps.find(({ run }) => run?.includes("mcp-crosscheck"));
  expect(step.env).toEqual({ API_KEY: "${{ secrets.API_KEY }}", TOKEN: "${{ secrets.TOKEN }}" });
  const flags = step.run.split("mcp-crosscheck ")[1].split(" ");
  const gate = await crosscheck(flags, { cwd, env: { TOKEN: "first-secret", API_KEY: "second-secret" } });
  expect([gate.exitCode, gate.stdout]).toEqual([0, expect.stringContaining("1 known")]);
});

test.each([...Object.values(STARTER), WORKFLOW])("init leaves %s alone, and writes nothing else", async (path) => {
  const cwd = folderWith({ [path]: "mine" });
  const { exitCode, stderr } = await crosscheck(["init", ...ONLY, "--", ...smallServer("serve();")], { cwd });
  expect([exitCode, stderr]).toEqual([
    2,
    expect.stringContaining(`${path} exists already, and init overwrites nothing`),
  ]);
  expect([readFileSync(join(cwd, path), "utf8"), readdirSync(cwd).length]).toEqual(["mine", 1]);
});

test.each([[[]], [["--", "false"]]])("init with %j has no server, and writes nothing", async (target) => {
  const cwd = folderWith({});
  expect([(await crosscheck(["init", ...target], { cwd })).exitCode, readdirSync(cwd)]).toEqual([2, []]);
});

const LIBRARY = readFileSync(inProject("fixtures/test-support/small-server.mjs"), "utf8");
const SERVER = ["--", process.execPath, "server.mjs"];
const source = (body) =>
  `import * as fs from "node:fs"; import { json, serve, tool } from "./small-server.mjs"; ${body}`;
const PRICES = "serve({ tools: { price: tool({}, () => json({ price: 3 })) } });";

function project(body, more = {}) {
  const cwd = folderWith({ "server.mjs": source(body), "small-server.mjs": LIBRARY, ...more });
  return {
    cwd,
    run: (args, options = {}) => crosscheck(args, { cwd, all: true, ...options }),
    read: (path) => readFileSync(join(cwd, path), "utf8"),
    added: () => readdirSync(cwd).filter((name) => !name.endsWith(".mjs")),
  };
}

describe.runIf(installed("bwrap", "bubblewrap"))("in the sandbox", () => {
  test("after init alone, a changed answer of a tool that writes is red", async () => {
    const notes = (added) => `const notes = [];
      serve({ tools: {
        add: tool({ text: { type: "string" } }, ({ text }) => json({ count: notes.push(${added}) }), { annotations: {} }),
        list: tool({}, () => json({ notes })),
      } });`;
    const { cwd, run, read } = project(notes("text"));
    const init = await run(["init", "--only", "scenario", ...SERVER]);
    expect([init.exitCode, init.stdout]).toEqual([0, expect.stringMatching(/ran in the sandbox.*call 2 of 2 tools/s)]);
    expect(read(WORKFLOW)).toContain("bubblewrap");
    const { settings } = await resolveConfig({ command: ["true"], scenarios: join(cwd, STARTER.scenarios) });
    expect(settings.sandbox, "the recording alone turns the sandbox on").toBeDefined();

    writeFileSync(join(cwd, "server.mjs"), source(notes('text + "!"')));
    const gate = async (...flags) => (await run(["--config", STARTER.config, ...flags])).exitCode;
    // A baseline never excuses a scenario.
    expect([await gate("--update-baseline"), await gate()]).toEqual([1, 1]);
    expect(JSON.parse(read(STARTER.baseline)).failures).toEqual([]);
  });

  test("a server that starts only outside is not run there until the user says so", async () => {
    const home = folderWith({ "rows.json": "[]" });
    const { run, added, read } = project(
      `fs.appendFileSync(fs.realpathSync(process.env.HOME + "/rows.json"), " "); ${PRICES}`,
    );
    const env = { HOME: home };
    for (const command of [["init"], ["record", "--scenarios", "a.json"]]) {
      const { exitCode, stderr } = await run([...command, ...SERVER], { env });
      expect([exitCode, stderr]).toEqual([
        2,
        expect.stringMatching(/--env NAME.*sandbox\.paths.*stderr: .*rows\.json.*add --no-sandbox/s),
      ]);
    }
    expect([added(), readFileSync(join(home, "rows.json"), "utf8")]).toEqual([[], "[]"]);

    const told = await run(["init", "--no-sandbox", "--only", "scenario", ...SERVER], { env });
    expect([told.exitCode, JSON.parse(read(STARTER.config)).sandbox]).toEqual([0, false]);
    expect(told.all).not.toContain("--sandbox");
  });

  test("without its back end a server gets no recording, and is not blamed for a list", async () => {
    // As with a database driver, the errors do not say that a connection failed.
    const { run, added, read } = project(`
      const rows = () => fetch("http://127.0.0.1:5999").catch(() => { throw { code: -32603, message: "" }; });
      serve({ capabilities: { tools: {}, resources: {} }, tools: { query: tool({}, rows) }, methods: { "resources/list": rows } });`);
    const init = await run(["init", ...SERVER]);
    expect([init.exitCode, added()]).toEqual([2, []]);
    expect(init.stderr).toMatch(/1 of 1 tool \(query\).*no network.*"services".*--no-record/s);
    expect(init.all).not.toContain("--no-sandbox");

    const bare = await run(["init", "--no-record", "--only", "catalog.lists-complete", ...SERVER]);
    expect([bare.exitCode, bare.stdout]).toEqual([0, expect.stringContaining("Could not judge resources/list")]);
    expect(JSON.parse(read(STARTER.baseline)).failures).toEqual([]);
  });

  test("a list that fails by itself is shown in full as it goes into the baseline", async () => {
    const { run } = project(`serve({ capabilities: { tools: {}, resources: {} },
      methods: { "resources/list": () => { throw { code: -32603, message: "rows is undefined" }; } } });`);
    const { exitCode, stdout } = await run(["init", "--no-record", "--only", "catalog", ...SERVER]);
    expect([exitCode, stdout]).toEqual([
      0,
      expect.stringMatching(/~ catalog.lists-complete.*rows is undefined.*excuses 1 failure/s),
    ]);
  });
});

const OUTSIDE = ["init", "--no-sandbox", "--only", "scenario"];

test("init completes the user's config, and saves no flag that is about one run", async () => {
  const mine = `{\n  // How it starts.\n  "command": ${JSON.stringify(SERVER.slice(1))},\n  "env": { "MODE": "dev" }\n}\n`;
  const { run, read } = project(PRICES, { [STARTER.config]: mine });
  const flags = ["--config", STARTER.config, "--verbose", "--max-seconds", "600", "--env", "CONFIG_PATH=settings.json"];
  const { exitCode, stdout } = await run([...OUTSIDE, ...flags]);
  expect([exitCode, stdout]).toEqual([0, expect.not.stringContaining("repository secrets")]);
  expect(read(STARTER.config)).toContain("// How it starts.");
  expect(parseJsonc(read(STARTER.config))).toEqual({
    command: SERVER.slice(1),
    env: { MODE: "dev", CONFIG_PATH: "settings.json" },
    sandbox: false,
    only: ["scenario"],
    scenarios: [STARTER.scenarios],
    baseline: STARTER.baseline,
  });
});

test("stopped by a signal, init leaves a config that was written meanwhile", async () => {
  const { cwd, run, read, added } = project('fs.writeFileSync("started.mjs", ""); setInterval(() => {}, 1000);');
  const init = run([...OUTSIDE, ...SERVER]);
  await expect.poll(() => existsSync(join(cwd, "started.mjs")), { timeout: 60_000 }).toBe(true);
  writeFileSync(join(cwd, STARTER.config), "mine");
  init.kill("SIGTERM");
  expect([(await init).exitCode, added(), read(STARTER.config)]).toEqual([143, [STARTER.config], "mine"]);
});

test.each([
  [["SIGINT"], [130], /it got SIGINT.*--update-baseline/s],
  [["SIGHUP", "SIGINT"], [129, 130], /give init --scenarios/],
])("%j after the recording keeps it, and says how to finish", async (signals, codes, advice) => {
  const { run, added, cwd } =
    project(`if (fs.existsSync("${STARTER.config}")) await new Promise((go) => setTimeout(go, 30_000));
    ${PRICES}`);
  const init = run([...OUTSIDE, ...SERVER]);
  await expect.poll(() => existsSync(join(cwd, STARTER.config)), { timeout: 60_000 }).toBe(true);
  for (const signal of signals) init.kill(signal);
  const { exitCode, stdout, stderr } = await init;
  expect(codes).toContain(exitCode);
  expect(stdout + stderr).toMatch(advice);
  expect(added()).toContain(STARTER.scenarios);
});

test.each([
  ["the first run", STARTER.config],
  ["the second run", STARTER.baseline],
])("a recording that fails in %s of the gate is never called green", async (_, file) => {
  const { run, added } = project(
    `serve({ tools: { price: tool({}, () => json({ price: fs.existsSync("${file}") ? 4 : 3 })) } });`,
  );
  const { exitCode, stderr } = await run([...OUTSIDE, ...SERVER]);
  expect([exitCode, stderr, added()]).toEqual([2, expect.stringContaining("failed when the gate replayed it"), []]);
});

test("a tool whose answer fails in the gate is left out by name, and the others keep their gate", async () => {
  const stock = `tool({}, () => json({ stock: fs.existsSync("${STARTER.baseline}") ? 4 : 3 }))`;
  const { run, read } = project(PRICES.replace("price: tool", `count: ${stock}, price: tool`));
  const { exitCode, stdout } = await run([...OUTSIDE, ...SERVER]);
  expect([exitCode, stdout]).toEqual([0, expect.stringMatching(/1 of 2 tools.*Left out .*"count: .* failed when/s)]);
  expect(read(STARTER.scenarios)).not.toContain("stock");
});

test("when time runs out in the gate, init keeps the recording and says how to finish", async () => {
  const { run, added } = project(`if (fs.existsSync("${STARTER.config}")) setInterval(() => {}, 1000); else ${PRICES}`);
  const { exitCode, stdout } = await run([...OUTSIDE, "--max-seconds", "24", ...SERVER]);
  expect([exitCode, stdout]).toEqual([2, expect.stringMatching(/has not passed yet.*--update-baseline/s)]);
  expect(added()).toEqual([".github", STARTER.config, STARTER.scenarios]);
});

test("where there is no sandbox, init offers to record on the runner, and then starts no server", async () => {
  const cwd = folderWith({});
  const withoutBubblewrap = { cwd, env: { PATH: folderWith({}) } };
  const server = ["--", ...smallServer("process.exit(1);")];
  const refused = await crosscheck(["init", ...server], withoutBubblewrap);
  expect([refused.exitCode, refused.stderr]).toEqual([2, expect.stringContaining("--record-in-ci")]);
  expect((await crosscheck(["init", "--record-in-ci", ...server], withoutBubblewrap)).exitCode).toBe(0);
  const { on, jobs } = parse(readFileSync(join(cwd, WORKFLOW), "utf8"));
  expect([on, jobs.record.steps.at(-1).with.path]).toEqual([
    ["pull_request", "workflow_dispatch"],
    `${STARTER.scenarios}\n${STARTER.baseline}`,
  ]);
});

test("init does not require a tool that answered only in the first of its two runs", async () => {
  const cwd = folderWith({});
  const server = smallServer(`import { existsSync } from "node:fs";
    const once = () => (existsSync("${STARTER.baseline}") ? refusal() : text("Tea"));
    serve({ tools: { steady: tool({}, () => text("Tea")), lucky: tool({}, once) } });`);
  const args = ["init", "--only", "output.valid-calls", "--no-sandbox", "--no-record", "--", ...server];
  const { exitCode, stdout } = await crosscheck(args, { cwd });
  expect([exitCode, stdout]).toEqual([0, expect.stringContaining("does not require tool lucky")]);
  const { answered } = JSON.parse(readFileSync(join(cwd, STARTER.baseline), "utf8"));
  expect(answered.map(({ tool }) => tool)).toEqual(["steady"]);
});

test("a tool that answers some calls and hangs on another leaves init green", async () => {
  const { run, read } = project(
    `let calls = 0;
    const find = tool({}, () => (++calls === 2 ? new Promise(() => {}) : json({})));
    serve({ tools: { find: { ...find, inputSchema: { type: "object", properties: { query: { type: "string" } }, required: ["query"] } } } });`,
  );
  const flags = ["--only", "output.valid-calls", "--timeout", "2", "--no-sandbox", "--no-record"];
  const { exitCode, stderr } = await run(["init", ...flags, ...SERVER]);
  expect(exitCode, stderr).toBe(0);
  expect(JSON.parse(read(STARTER.baseline)).answered).toMatchObject([{ tool: "find", timedOut: true }]);
});

test("a gate that is red for another reason keeps the recording, for the next init to use", async () => {
  const { run, added } = project(`if (fs.existsSync("${STARTER.baseline}")) console.log("stray"); ${PRICES}`);
  const { exitCode, stderr } = await run([...OUTSIDE, "--only", "wire.stdout-is-jsonrpc", ...SERVER]);
  expect([exitCode, added()], stderr).toEqual([2, [STARTER.scenarios]]);
  expect((await run([...OUTSIDE, "--scenarios", STARTER.scenarios, ...SERVER])).exitCode).toBe(0);
});
