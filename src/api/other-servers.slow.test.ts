import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ApiLearner } from "../../engine/api/learner.js";
import { stepOf } from "../../engine/api/sequences.js";
import { runScenario } from "../../engine/play/run-scenarios.js";
import { crosscheck } from "../../fixtures/test-support/gate.js";
import { installed } from "../../fixtures/test-support/programs.js";
import { scratchFolder } from "../../fixtures/test-support/scratch.js";
import { smallServer } from "../../fixtures/test-support/servers.js";
import { resolveConfig } from "../config/resolve.js";
import { runGate } from "../index.js";
import { learnScenarios } from "../record/learn-scenarios.js";
import { withServer } from "../run/with-server.js";

const MOCK = `let count = 0; require("node:http").createServer((_, out) => out.end(JSON.stringify({ count: ++count }))).listen(process.argv[1])`;
const PYTHON_SERVER = `
import json, sys, urllib.request
def call():
    data = json.loads(urllib.request.urlopen("http://api.example.test/rows").read())
    return "; ".join(f"{row['name'].upper()} {row['price']:.2f}" for row in data.get("rows", []))
for line in sys.stdin:
    message = json.loads(line)
    if "id" not in message: continue
    reply = {"result": {
        "initialize": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": {"name": "p", "version": "1"}},
        "tools/list": {"tools": [{"name": "list_rows", "inputSchema": {"type": "object"}}]},
    }.get(message["method"], {})}
    if message["method"] == "server/discover": reply = {"error": {"code": -32601, "message": "unknown"}}
    if message["method"] == "tools/call":
        try: reply["result"] = {"content": [{"type": "text", "text": call()}]}
        except Exception: reply["result"] = {"content": [{"type": "text", "text": "no"}], "isError": True}
    print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
`;

describe.runIf(installed("bwrap", "bubblewrap"))("in the sandbox", () => {
  test("a request to a mock is held, and the mock answers it", async () => {
    const command = smallServer(`serve({ tools: { count: tool({}, async () => {
      const headers = process.env.SIGNS ? { authorization: "yes" } : {};
      return json(await (await fetch(process.env.URL + "/count", { headers })).json());
    }) } });`);
    const URL = "http://127.0.0.1:${port:api}";
    const services = { api: { command: [process.execPath, "-e", MOCK, "${port}"] } };
    const on = async (env, work) =>
      withServer(await resolveConfig({ command, services, sandbox: true, env }), {}, work);
    const given = { name: "twice", about: "count", recorded: true, steps: [{ call: "count" }, { call: "count" }] };
    const path = join(scratchFolder(), "scenarios.json");
    const { scenarios } = await on({ URL, SIGNS: "1" }, (context, redact) =>
      learnScenarios(context, [given], { path, redact }),
    );
    const http = [{ request: { method: "GET", url: `${URL}/count`, headers: { authorization: "yes" } } }];
    expect(scenarios[0].steps).toMatchObject([1, 2].map((count) => ({ http, expect: { count } })));
    const { failures } = await on({ URL }, (context) => runScenario(context, scenarios[0]));
    expect(failures.map(({ wrong }) => wrong.code)).toEqual(["request-changed", "request-changed"]);
  });

  test.runIf(installed("/usr/bin/python3", "python3"))(
    "a Python server shows what it reads, though its errors do not",
    async () => {
      const { coverage } = await runGate({
        command: ["/usr/bin/python3", "-c", PYTHON_SERVER],
        sandbox: true,
        only: ["api"],
      });
      expect(coverage.tools[0]?.example?.answered).toMatch(/^NAME-\d+ \d+\.1[23]; NAME-/);
    },
  );

  test("a server that allows itself one request a second is learnt and replayed all the same", async () => {
    const command = smallServer(`let last = 0; serve({ tools: { search: tool({}, async () => {
      if (Date.now() - last < 1000) return refusal("Rate limit exceeded");
      last = Date.now();
      return text((await (await fetch("http://api.example.test/search")).json()).title);
    }) } });`);
    const steps = await withServer(await resolveConfig({ command, sandbox: true }), {}, async (context) => {
      const step = await ApiLearner.with(context, {}, async (learner) => {
        const learnt = await learner.learn(context.server.catalog.tools[0]);
        return { ...stepOf(learnt.best, learnt, learner), expect: { $matches: "^title-" } };
      });
      return (await runScenario(context, { name: "twice", recorded: false, steps: [step, step] })).played;
    });
    expect(steps.map(({ wrong }) => wrong)).toEqual([undefined, undefined]);
  });

  test("a server that needs a response to start is told which route to give", async () => {
    const command = smallServer(`await fetch("https://api.example.test/me"); serve();`);
    const { exitCode, stderr } = await crosscheck(["--sandbox", "--", ...command]);
    expect([exitCode, stderr]).toEqual([
      2,
      expect.stringContaining('{ "method": "GET", "url": "https://api.example.test/me"'),
    ]);
  });
});
