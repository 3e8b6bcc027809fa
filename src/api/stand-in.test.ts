import { rootCertificates } from "node:tls";
import { describe, expect, onTestFinished, test } from "vitest";
import { inProject } from "../../fixtures/test-support/gate.js";
import { installed } from "../../fixtures/test-support/programs.js";
import { gateOn } from "../../fixtures/test-support/servers.js";
import { resolveConfig } from "../config/resolve.js";
import { validateConfig } from "../config/schema.js";
import { followCommand } from "../driver/command-line.js";
import { Scratch } from "../driver/files.js";
import { withPorts } from "../target/with-ports.js";
import { addressesFor, STAND_IN_ADDRESS } from "./addresses.js";

/** `run` launches a command, and gives what it printed and the requests that were put down to it. */
async function withStandIn(config, work) {
  const { settings } = await resolveConfig({ command: ["true"], sandbox: true, ...config });
  const scratch = new Scratch();
  onTestFinished(() => scratch.remove());
  return withPorts(settings, scratch, (ports) => {
    const run = async (command, respond = () => undefined) => {
      const child = ports.start(await ports.prepare({ command, env: settings.env }));
      onTestFinished(() => child.stop());
      const requests = [];
      child.launch.api?.answerWith((request) => requests.push(request) && respond(request));
      const { stdout } = await followCommand(child, 60_000).finish();
      return { printed: stdout.trim(), requests };
    };
    return work(run, ports);
  });
}

const node = (source) => [process.execPath, "--input-type=module", "-e", source];
const PRINT = `const print = (url, init) => fetch(url, init).then(async (r) => console.log(r.status, await r.text()), () => console.log("failed"));`;

describe.runIf(installed("bwrap", "bubblewrap") && installed("curl", "curl"))("the stand-in", () => {
  test("a route answers, over HTTP, HTTPS and a port that a variable names, and all else is dropped", () => {
    const routes = [
      { method: "get", url: "https://api.example.test/users/*", body: { name: "a" } },
      { url: "http://*/plain", status: 404, body: "gone" },
      { url: "*:8443/*?q=1", body: [] },
    ];
    const env = { URL: "https://own.example.test:8443", LOCAL: "http://localhost:3000" };
    return withStandIn({ api: { routes }, env }, async (run) => {
      const { printed } = await run(
        node(`${PRINT}
          await print("https://api.example.test/users/7?full=1");
          await print("https://api.example.test/users/7", { method: "DELETE" });
          await print("http://other.test/plain");
          await print(process.env.LOCAL + "/plain");
          await print(process.env.URL + "/x?q=1");
          await print(process.env.URL + "/x?q=2");`),
      );
      expect(printed.split("\n")).toEqual(['200 {"name":"a"}', "failed", "404 gone", "404 gone", "200 []", "failed"]);
    });
  });

  test("a request is put down to its launch, also among others and from a child process", () =>
    withStandIn({}, async (run) => {
      const names = ["a", "b", "c", "d"];
      const asking = (name) => ["sh", "-c", `for n in 1 2 3; do curl -s https://same.test/${name}; done`];
      const runs = await Promise.all(names.map((name) => run(asking(name), () => ({ body: name }))));
      expect(runs.map(({ printed }) => printed)).toEqual(["aaa", "bbb", "ccc", "ddd"]);
      expect(runs.map(({ requests }) => requests.map(({ url }) => url))).toEqual(
        names.map((name) => Array(3).fill(`https://same.test/${name}`)),
      );
    }));

  test("HTTP/2 gives the same request as 1.1, without the headers of the client", () =>
    withStandIn({}, async (run) => {
      const curl = (version) => [
        "curl",
        version,
        "-su",
        "me:key",
        "-w",
        "%{http_version}",
        "--json",
        '{"a":1}',
        "https://h.test/p",
      ];
      const [old, multiplexed] = [await run(curl("--http1.1"), () => ({})), await run(curl("--http2"), () => ({}))];
      expect([old.printed, multiplexed.printed]).toEqual(["1.1", "2"]);
      const headers = {
        accept: "application/json",
        authorization: "Basic base64(me:key)",
        "content-type": "application/json",
      };
      expect(old.requests).toEqual([{ method: "POST", url: "https://h.test/p", headers, body: { a: 1 } }]);
      expect(multiplexed.requests).toEqual(old.requests);
    }));

  test("a client that trusts only another authority is noted", () =>
    withStandIn({}, async (run, ports) => {
      const script = 'echo "$1" > /tmp/other.pem; curl --cacert /tmp/other.pem --capath /tmp https://picky.test';
      await run(["sh", "-c", script, "sh", rootCertificates[0]]);
      await expect.poll(() => [...ports.api.distrusted]).toEqual(["picky.test"]);
    }));

  test("with api: false no name resolves", () =>
    withStandIn({ api: false }, async (run, ports) => {
      expect((await run(["sh", "-c", "getent hosts some.test || echo none"])).printed).toBe("none");
      expect(ports.api).toBeUndefined();
    }));
});

test.each([
  [{ URL: "https://user:pw@git.example.test:8443/api" }, ["name:8443"]],
  [{ ADDRESS: "search.example.test:9200" }, ["name:9200"]],
  [{ API_HOST: "example.test", API_PORT: "8080", PORT: "9" }, ["name:8080"]],
  [{ URL: "http://localhost:3000/api" }, ["127.0.0.1:3000"]],
  [{ URL: "http://localhost:3000", PORT: "3000" }, []],
  [{ REDIRECT_URI: "http://localhost:8888/done" }, []],
  [{ URL: "http://localhost:${port:api}", OTHER: "https://example.test:99999" }, []],
])("with %j it also listens on %j", (env, more) => {
  const spelt = addressesFor({ env }).map(({ host, port }) => `${host === STAND_IN_ADDRESS ? "name" : host}:${port}`);
  expect(spelt).toEqual(["name:80", "name:443", ...more]);
});

test.each([
  [true, "expected object"],
  [{ routes: [{ url: "/users" }] }, "api.routes.0.url: expected a glob for a whole URL"],
  [{ routes: [{ url: "*", satus: 200 }] }, 'did you mean "status"'],
  [{ routes: [{ url: "*", headers: { link: "a\nb" } }] }, "HTTP does not allow"],
])("api: %j is refused", (api, message) => {
  expect(() => validateConfig({ api }, "config")).toThrow(message);
});

test.runIf(installed("bwrap", "bubblewrap")).each([
  [[], "unanswered", "fail"],
  [[{ url: "*", body: ["a"] }], "answered", "pass"],
])("with the routes %j, a tool that hides a failed request is %s", async (routes, status, verdict) => {
  const server = `const items = () => fetch("http://api.example.test/items").then((r) => r.json(), () => []);
    serve({ tools: { list: tool({}, async () => json({ items: await items() })) } });`;
  const sandbox = { paths: [inProject("fixtures/test-support")] };
  const report = await gateOn(server, ["output.valid-calls"], { sandbox, api: { routes }, strict: true });
  expect([report.coverage.tools[0].status, report.verdict]).toEqual([status, verdict]);
});
