import { copyFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { crosscheck, idsWith, inProject, row } from "../../fixtures/test-support/gate.js";
import { scratchFolder } from "../../fixtures/test-support/scratch.js";
import { gateOn, smallServer, subjects } from "../../fixtures/test-support/servers.js";
import { renderTerminal, runGate } from "../index.js";

const ROOTS = "catalog.object-roots";
const CALLS = "output.valid-calls";
const NOISE = "wire.stdout-is-jsonrpc";

/** A server with the tools a and b. Those named have a schema that fails `catalog.object-roots`. */
const rootless = (...names) =>
  `serve({ tools: Object.fromEntries(["a", "b"].map((name) => [name, ${JSON.stringify(names)}.includes(name) ? tool({}, undefined, { inputSchema: {} }) : tool()])) });`;
const read = (path) => JSON.parse(readFileSync(path, "utf8"));
const newPath = () => join(scratchFolder(), "baseline.json");

async function recorded(source, only, more = {}) {
  const baseline = newPath();
  const report = await gateOn(source, only, { baseline, updateBaseline: true, ...more });
  expect([report.verdict, report.baseline.updated]).toEqual(["pass", true]);
  return baseline;
}

describe("known failures", () => {
  test("one is excused, another subject is not, and a mended one is stale unless its check is left out", async () => {
    const baseline = await recorded(rootless("a"), [ROOTS]);
    const same = await gateOn(rootless("a"), [ROOTS], { baseline });
    expect([same.verdict, row(same, ROOTS).status]).toEqual(["pass", "known"]);

    const worse = await gateOn(rootless("a", "b"), [ROOTS], { baseline });
    expect(worse.verdict).toBe("fail");
    expect(subjects(row(worse, ROOTS))).toEqual(["known a inputSchema/type", "fail b inputSchema/type"]);

    const mended = await gateOn(rootless(), [ROOTS], { baseline, skip: ["baseline.catalog"] });
    expect([mended.verdict, idsWith(mended, "fail")]).toEqual(["fail", ["baseline.known-failures"]]);
    expect(subjects(row(mended, "baseline.known-failures"))).toEqual([`fail ${ROOTS} a inputSchema/type`]);

    const filtered = await gateOn(rootless(), ["catalog.unique-names"], { baseline, skip: ["baseline.catalog"] });
    expect(filtered.verdict).toBe("pass");
  });

  test("a fault in traffic is stale only if that traffic was sent again", async () => {
    const server = (noise) =>
      `serve({ methods: { "tools/call": ({ name }) => (name === "hello" ? text("ok") : (${noise}, refusal())) } });`;
    const baseline = await recorded(server('console.log("noise")'), ["wire.unknown-tool", NOISE]);
    expect(read(baseline).failures).toMatchObject([{ check: NOISE, subject: "stdout", shownBy: "wire.unknown-tool" }]);
    expect((await gateOn(server(0), [NOISE], { baseline })).verdict).toBe("pass");
    const whole = await gateOn(server(0), ["wire.unknown-tool", NOISE], { baseline });
    expect(idsWith(whole, "fail")).toEqual(["baseline.known-failures"]);
  });

  test("the seed comes from the baseline, and under another one a stale failure only warns", async () => {
    const baseline = await recorded(rootless("a"), [ROOTS], { seed: 7 });
    const more = { baseline, skip: ["baseline.catalog"] };
    expect(await gateOn(rootless(), [ROOTS], more)).toMatchObject({ seed: 7, verdict: "fail" });
    const other = await gateOn(rootless(), [ROOTS], { ...more, seed: 8 });
    expect([other.verdict, idsWith(other, "warn")]).toEqual(["pass", ["baseline.known-failures"]]);
  });

  test("a stopped run has its known failures excused, but no rows, no update and no pass", async () => {
    const baseline = await recorded(rootless("a"), [ROOTS]);
    const before = readFileSync(baseline, "utf8");
    for (const updateBaseline of [false, true]) {
      const stop = new AbortController();
      const run = () => new Promise(() => stop.abort("a test said so"));
      const checks = [
        { id: "own.stops", claim: "It stops.", source: "a test", needs: [], counts: "x", phase: "traffic", run },
      ];
      const options = { command: smallServer(rootless("a")), only: [ROOTS, "own"], checks, baseline, updateBaseline };
      const report = await runGate(options, { signal: stop.signal });
      expect(report.baseline.updated).toBe(false);
      if (!updateBaseline) expect(report).toMatchObject({ verdict: "none", checks: [{ id: ROOTS, status: "known" }] });
    }
    expect(readFileSync(baseline, "utf8")).toBe(before);
  });

  test("a skip that --require forbids is never excused", async () => {
    const options = { baseline: newPath(), updateBaseline: true, require: ["catalog.contract-tools"] };
    expect((await gateOn("serve();", [ROOTS, "catalog.contract-tools"], options)).verdict).toBe("fail");
    expect(read(options.baseline).failures).toEqual([]);
  });
});

describe("coverage", () => {
  const answering = (b) => `serve({ tools: { a: tool(), b: tool({}, ${b}) } });`;

  test("a tool that no longer answers is lost, unless nothing was to call it", async () => {
    const baseline = await recorded(answering("undefined"), [CALLS, ROOTS]);
    const refusing = answering("() => refusal()");
    const report = await gateOn(refusing, [CALLS], { baseline });
    expect([report.verdict, subjects(row(report, "baseline.coverage"))]).toEqual(["fail", ["fail tool b"]]);
    expect((await gateOn(refusing, [ROOTS], { baseline })).verdict).toBe("pass");
  });

  test("a tool that answered before is waited for when it is slow", async () => {
    const baseline = await recorded(answering("undefined"), [CALLS]);
    const slow = answering('() => new Promise((resolve) => setTimeout(resolve, 2500, text("late")))');
    expect(await gateOn(slow, [CALLS], { baseline })).toMatchObject({ verdict: "pass", coverage: { answered: 2 } });
  });

  test("a check that passed and now skips is lost", async () => {
    const only = [ROOTS, "catalog.concurrent-first-calls"];
    const baseline = await recorded("serve();", only);
    const report = await gateOn("serve();", only, { baseline, denyTools: ["hello"] });
    expect(subjects(row(report, "baseline.coverage"))).toEqual(["fail tool hello", `fail ${only[1]}`]);
  });

  test("a sound baseline does not pass a run in which every check skipped", async () => {
    const baseline = await recorded("serve();", [ROOTS]);
    expect((await gateOn("serve();", ["catalog.contract-tools"], { baseline })).verdict).toBe("none");
  });
});

describe("the catalog", () => {
  test("a fork is held to its upstream's baseline under its own names, and then to its own", async () => {
    const server = (name) => `serve({ tools: { ${name}: tool({}, undefined, { inputSchema: {} }) } });`;
    const only = [ROOTS, CALLS];
    const baseline = await recorded(server("old"), only);
    const fork = { baseline, rename: { tools: { old: "fresh" } } };
    const held = await gateOn(server("fresh"), only, fork);
    expect([held.verdict, idsWith(held, "known"), held.baseline.changes]).toEqual(["pass", [ROOTS], []]);
    expect((await gateOn(server("fresh"), only, { baseline })).verdict).toBe("fail");
    await gateOn(server("fresh"), only, { ...fork, updateBaseline: true });
    expect((await gateOn(server("fresh"), only, fork)).verdict).toBe("pass");
  });

  test("a resource, a template and a prompt are recorded, and missed", async () => {
    const server = (count) => `serve({ methods: {
      initialize: () => ({ protocolVersion: "2025-11-25", capabilities: { tools: {}, resources: {}, prompts: {} }, serverInfo: { name: "s", version: "1" } }),
      "resources/list": () => ({ resources: [{ name: "r", uri: "app://about", size: process.pid }].slice(0, ${count}) }),
      "resources/templates/list": () => ({ resourceTemplates: [{ name: "t", uriTemplate: "app://notes/{id}" }].slice(0, ${count}) }),
      "prompts/list": () => ({ prompts: [{ name: "p" }].slice(0, ${count}) }),
    } });`;
    const baseline = await recorded(server(1), ["baseline"]);
    expect((await gateOn(server(1), ["baseline"], { baseline })).baseline.changes).toEqual([]);
    expect(subjects(row(await gateOn(server(0), ["baseline"], { baseline }), "baseline.catalog"))).toEqual([
      "fail prompt p",
      "fail template app://notes/{id}",
      "fail resource app://about",
    ]);
  });

  test("a reworded description warns, and fails under --strict", async () => {
    const server = (description) => `serve({ tools: { a: tool({}, undefined, { description: "${description}" }) } });`;
    const baseline = await recorded(server("Reads."), ["baseline"]);
    const report = await gateOn(server("Deletes."), ["baseline"], { baseline });
    expect(report.verdict).toBe("pass");
    expect(row(report, "baseline.catalog").findings).toMatchObject([
      { subject: "tool a /description", severity: "warn", expected: "Reads.", actual: "Deletes." },
    ]);
    expect((await gateOn(server("Deletes."), ["baseline"], { baseline, strict: true })).verdict).toBe("fail");
  });
});

describe("the file", () => {
  test("two recordings are the same bytes, with no folder, secret or order of the server's", async () => {
    const record = async (order, key) => {
      const source = `const about = { description: "Reads " + process.cwd() + "/data with " + process.env.KEY };
        serve({ tools: Object.fromEntries(${JSON.stringify(order)}.map((name) => [name, tool({}, undefined, about)])) });`;
      return readFileSync(await recorded(source, [ROOTS, CALLS], { cwd: scratchFolder(), env: { KEY: key } }), "utf8");
    };
    const first = await record(["a", "b"], "first-secret");
    expect(first).toContain("Reads <cwd>/data with ***");
    expect(await record(["b", "a"], "second-secret")).toBe(first);
  });

  test("an update of some checks keeps what the baseline says of the others", async () => {
    const baseline = await recorded(rootless("a"), [ROOTS, CALLS]);
    const before = read(baseline);
    await gateOn(rootless("a"), ["catalog.unique-names"], { baseline, updateBaseline: true });
    expect(read(baseline)).toEqual({ ...before, passed: ["catalog.unique-names", ...before.passed] });
    await gateOn(rootless(), [ROOTS], { baseline, updateBaseline: true });
    expect(read(baseline).failures).toEqual([]);
    expect(readdirSync(dirname(baseline))).toEqual(["baseline.json"]);
  });

  test("a run with no verdict, or without a catalog, leaves it alone and exits 2", async () => {
    const baseline = await recorded("serve();", [ROOTS]);
    const before = readFileSync(baseline, "utf8");
    for (const [check, source] of [
      [ROOTS, "process.exit(1);"],
      [ROOTS, 'serve({ methods: { "tools/list": () => process.exit(1) } });'],
      ["catalog.contract-tools", rootless("a")],
    ]) {
      const args = ["--only", check, "--baseline", baseline, "--update-baseline", "--", ...smallServer(source)];
      expect((await crosscheck(args)).exitCode).toBe(2);
    }
    const erring = {
      id: "own.errs",
      claim: "It errs.",
      source: "a test",
      needs: [],
      counts: "things",
      run: () => Promise.reject(new Error("ours")),
      controls: [{ name: "none", plant: (ports) => ports }],
    };
    const report = await gateOn(rootless("a"), [ROOTS, "own"], { baseline, updateBaseline: true, checks: [erring] });
    expect(report.baseline.updated).toBe(false);
    expect(readFileSync(baseline, "utf8")).toBe(before);
  });

  const sample = inProject("src/baseline/samples/version-1.json");

  test("the sample of version 1 opens, also as Windows saves it", async () => {
    const baseline = newPath();
    writeFileSync(baseline, `\uFEFF${readFileSync(sample, "utf8").replaceAll("\n", "\r\n")}`);
    for (const path of [sample, baseline]) {
      const report = await gateOn(rootless("a"), [ROOTS, CALLS], { baseline: path });
      expect([report.verdict, report.seed, idsWith(report, "known")]).toEqual(["pass", 3, [ROOTS]]);
      expect(idsWith(report, "pass")).toEqual([
        CALLS,
        "baseline.catalog",
        "baseline.known-failures",
        "baseline.coverage",
      ]);
    }
  });

  test("the report says that an update would tighten version 1, and the update makes it version 2", async () => {
    const baseline = newPath();
    copyFileSync(sample, baseline);
    const before = await gateOn(rootless("a"), [ROOTS, CALLS], { baseline });
    expect(renderTerminal(before)).toContain("--update-baseline would tighten it");
    const after = await gateOn(rootless("a"), [ROOTS, CALLS], { baseline, updateBaseline: true });
    expect(renderTerminal(after)).not.toContain("tighten");
    expect(read(baseline)).toMatchObject({ formatVersion: 2, failures: [{ check: ROOTS, code: expect.any(String) }] });
  });

  test("a check that is newer than the baseline fails until an update", async () => {
    const baseline = newPath();
    copyFileSync(sample, baseline);
    const source = `serve({ methods: {
      initialize: () => ({ protocolVersion: "2025-11-25", capabilities: { tools: {}, resources: {} }, serverInfo: { name: "s", version: "1" } }),
      "resources/list": () => ({ resources: [{ name: "r", uri: "app://about" }] }),
      "resources/templates/list": () => ({ resourceTemplates: [] }),
      "resources/read": () => process.exit(1),
    } });`;
    const run = () => ({ compared: 1, findings: [{ subject: "it", message: "is wrong" }] });
    const checks = [{ id: "own.fails", claim: "It holds.", source: "a test", needs: [], counts: "x", run }];
    const only = ["resources.listed-readable", "own"];
    const statuses = async (more) => {
      const report = await gateOn(source, only, { checks, skip: ["baseline"], baseline, ...more });
      return [row(report, only[0]).status, row(report, "own.fails").status];
    };
    expect(await statuses({})).toEqual(["fail", "fail"]);
    expect(await statuses({ updateBaseline: true })).toEqual(["known", "known"]);
  });

  test("a harmless word is recorded as it is, and a release that masked it, still passes", async () => {
    const source = 'serve({ tools: { a: tool({ mode: { enum: ["development", "test"] } }) } });';
    const env = { NODE_ENV: "development" };
    const baseline = await recorded(source, [ROOTS], { env });
    const text = readFileSync(baseline, "utf8");
    expect(text).toContain("development");
    writeFileSync(baseline, text.replace("development", "***").replace(/"release": ".*"/, '"release": "0.0.1"'));
    expect(await gateOn(source, [ROOTS], { baseline, env })).toMatchObject({
      verdict: "pass",
      baseline: { changes: [] },
    });
    const narrowed = await gateOn(source.replace('"development", ', ""), [ROOTS], { baseline, env });
    expect(narrowed.verdict).toBe("fail");
  });

  test("two shards that update it at once both keep their part", async () => {
    const baseline = newPath();
    await Promise.all([ROOTS, CALLS].map((id) => gateOn(rootless("a"), [id], { baseline, updateBaseline: true })));
    expect(read(baseline)).toMatchObject({ failures: [{ check: ROOTS }], passed: [CALLS] });
  });

  test("the sample of version 2 opens", async () => {
    const baseline = inProject("src/baseline/samples/version-2.json");
    const report = await gateOn(rootless(), [ROOTS], { baseline, skip: ["baseline.catalog"] });
    expect([report.verdict, report.seed, report.baseline.outdated]).toEqual(["pass", 3, true]);
  });

  test("a missing one exits 2 and says how to make it", async () => {
    const baseline = newPath();
    expect(await crosscheck(["--baseline", baseline])).toMatchObject({
      exitCode: 2,
      stderr: `mcp-crosscheck: ${baseline}: no such baseline. Record it with --update-baseline, and commit it`,
    });
    expect(existsSync(baseline)).toBe(false);
  });
});
