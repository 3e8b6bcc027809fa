import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import type { Result } from "execa";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { launchChromium } from "../../fixtures/test-support/browser.js";
import { crosscheck, inProject } from "../../fixtures/test-support/gate.js";
import { installed } from "../../fixtures/test-support/programs.js";
import { renderHtml, renderJunit, renderTerminal, runGate } from "../index.js";
import { renderStepSummary } from "./github.js";

/** Each tool name, and how it reads where a line must stay one line. */
const HOSTILE = {
  '</pre></details><img src=x onerror="document.title=1">': '</pre></details><img src=x onerror="document.title=1">',
  "]]><![CDATA[&lt;&nope;": "]]><![CDATA[&lt;&nope;",
  "a\n::error::planted%0A": "a\\n::error::planted%0A",
  "::stop-commands::x ##[error]y": "\\u003a:stop-commands::x ##\\u005berror]y",
  "\u001b[2J\u0000\u202e\ud800": "\\u001b[2J\\u0000\\u202e\\ud800",
  "\n\n# [link](https://example.com) ```": "\\n\\n# [link](https://example.com) ```",
};
const SHOWN = Object.values(HOSTILE);
const SECRET = 'se"xvkw/value&1';

const folder = mkdtempSync(join(tmpdir(), "crosscheck-test-"));
const output = (name) => readFileSync(join(folder, name), "utf8");
let run: Result;

// One failing run, with every status and every output, on a server that echoes its secret everywhere.
beforeAll(async () => {
  writeFileSync(
    join(folder, "server.mjs"),
    `import { serve, tool } from "${inProject("fixtures/test-support/small-server.mjs")}";
    const names = [...${JSON.stringify(Object.keys(HOSTILE))}, "uses " + process.env.KEY];
    for (const name of names) console.error(name);
    const tools = Object.fromEntries(names.map((name) => [name, tool({}, undefined, { inputSchema: { type: name } })]));
    const serverInfo = { name: names[3], version: names[0] };
    serve({ tools, methods: { initialize: () => ({ protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo }) } });`,
  );
  writeFileSync(
    join(folder, "config.mjs"),
    `const check = (id, run) => ({ id, claim: "A claim.", source: "a test", needs: [], counts: "bytes", run, controls: [{ name: "none", plant: (ports) => ports }] });
    export default { command: [process.execPath, "server.mjs"], checks: [
      check("own.errs", async () => { throw new Error("out of ink"); }),
      check("own.known", async () => ({ compared: 1, findings: [{ subject: "old", message: "still wrong" }] })),
      check("own.bytes", async ({ session }) => {
        const { exchange } = await (await session()).request("tools/list");
        return { compared: 4, findings: [{ subject: "f", message: "two differ", expected: "4c 8d 25 00", actual: "4d 8d 26 00", exchange }] };
      }),
    ] };`,
  );
  const options = { cwd: folder, env: { KEY: SECRET } };
  const common = ["--config", "config.mjs", "--env", "KEY", "--baseline", "baseline.json"];
  const recording = await crosscheck([...common, "--only", "own.known", "--update-baseline"], options);
  expect(recording.exitCode).toBe(0);
  const checks = ["own", "catalog.{object-roots,unique-names,portable,contract-tools}"].flatMap((id) => ["--only", id]);
  run = await crosscheck(
    [...common, ...checks, "--verbose", "--json", "out/r.json", "--junit", "out/r.xml", "--html", "out/r.html"],
    {
      ...options,
      env: { KEY: SECRET, GITHUB_ACTIONS: "true", GITHUB_STEP_SUMMARY: join(folder, "summary.md") },
    },
  );
  expect(run.exitCode).toBe(1);
});
afterAll(() => rmSync(folder, { recursive: true }));

test("a secret shows in no output, in any spelling", () => {
  const files = ["out/r.json", "out/r.xml", "out/r.html", "summary.md", "baseline.json"];
  for (const text of [run.stdout, ...files.map(output)]) {
    expect(text).toContain("uses ***");
    expect(text).not.toContain("xvkw");
  }
});

describe("JSON", () => {
  // The published schema allows later fields. Closed, it shows that today's are all described.
  const closed = (_, value) =>
    value?.properties && value.required ? { ...value, additionalProperties: false } : value;
  const validate = new Ajv2020({ allowUnionTypes: true }).compile(
    JSON.parse(readFileSync(inProject("schemas/gate-report.schema.json"), "utf8"), closed),
  );
  const problemsOf = (report) => (validate(JSON.parse(JSON.stringify(report))) ? [] : validate.errors);

  test("a failing report fits the published schema, and holds each name as it was sent", () => {
    const report = JSON.parse(output("out/r.json"));
    expect(problemsOf(report)).toEqual([]);
    expect(new Set(report.checks.map(({ status }) => status)).size).toBe(6);
    expect(report.coverage.tools.map(({ name }) => name)).toEqual([...Object.keys(HOSTILE), "uses ***"]);
    expect(problemsOf({ ...report, verdict: "green" })).not.toEqual([]);
  });

  test("so does the reference server's, held to another server's baseline", async () => {
    const report = await runGate({ only: ["catalog.contract-tools"], baseline: join(folder, "baseline.json") });
    expect([report.contract.name, report.baseline.changes.length > 0]).toEqual(["rea", true]);
    expect(problemsOf(report)).toEqual([]);
  });

  test("the sample of version 1 fits it, and renders", () => {
    const sample = JSON.parse(readFileSync(inProject("src/report/samples/version-1.json"), "utf8"));
    expect(problemsOf(sample)).toEqual([]);
    for (const render of [renderTerminal, renderJunit, renderHtml])
      expect(render(sample)).toContain("a inputSchema/type");
  });
});

describe("a GitHub log", () => {
  test("has one annotation for each check that needs one, and no command of the server's", () => {
    const commands = run.stdout.split(/[\r\n]/).filter((line) => /^\s*::|##\[/.test(line));
    expect(commands.map((line) => /^::[^:]+::/.exec(line)?.[0])).toEqual([
      "::error title=catalog.object-roots::",
      "::error title=own.bytes::",
      "::error title=own.errs::",
      "::warning title=catalog.portable::",
    ]);
    expect(commands[0]).toContain("planted%250A");
    expect(run.stdout).not.toContain("##[");
    expect(run.stdout.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
    for (const name of SHOWN) expect(run.stdout).toContain(`✗ catalog.object-roots   ${name} inputSchema/type`);
  });

  test("has a summary that stays under GitHub's limit", () => {
    const report = JSON.parse(output("out/r.json"));
    const summary = renderStepSummary({ ...report, checks: Array(500).fill(report.checks).flat() });
    expect(Buffer.byteLength(summary)).toBeLessThan(2 ** 20);
    expect(summary).toMatch(/The log has the rest.\n$/);
  });
});

describe.runIf(installed("chromium", "chromium"))("in Chromium", () => {
  let browser: Browser;
  let page: Page;
  const requests = [];
  beforeAll(async () => {
    browser = await launchChromium();
    page = await browser.newPage({ viewport: { width: 1000, height: 700 } });
    page.setDefaultTimeout(120_000);
    page.on("request", (request) => requests.push(request.url()));
    await page.goto(`file://${folder}/out/r.html`);
  });
  afterAll(() => browser?.close());
  const texts = (selector) => page.locator(selector).allTextContents();

  test("the page stands alone, with the verdict first and only the failures open", async () => {
    expect(requests).toEqual([`file://${folder}/out/r.html`]);
    expect(await page.locator("body").innerText()).toMatch(
      /^FAIL\n+4 passed, 2 failed, 1 warned, 1 known, 1 erred, 1 skipped/,
    );
    expect(await texts("details[open] > summary code")).toEqual(["catalog.object-roots", "own.bytes", "own.errs"]);
    expect((await texts("h2")).slice(0, 3)).toEqual(["Failures", "Warnings and known failures", "Passed and skipped"]);
  });

  test("a folded check says what is wrong, and opens to its claim and findings", async () => {
    const known = page.locator('[id="own.known"]');
    const seen = () => Promise.all([".gist", ".claim", "h3"].map((part) => known.locator(part).isVisible()));
    expect(await known.locator("summary").innerText()).toContain("still wrong");
    expect(await seen()).toEqual([true, false, false]);
    await known.locator("summary").click();
    expect(await seen()).toEqual([false, true, true]);
  });

  test("a failure has expected beside actual, the differing bytes marked, the wire and stderr", async () => {
    const failure = '[id="own.bytes"]';
    expect(await texts(`${failure} mark`)).toEqual(["4c", "25", "4d", "26"]);
    const [left, right] = await Promise.all(
      [".expected", ".actual"].map((side) => page.locator(`${failure} ${side}`).boundingBox()),
    );
    expect([right.y, right.x >= left.x + left.width]).toEqual([left.y, true]);
    expect(await texts(`${failure} .trace pre`)).toEqual([
      expect.stringMatching(/^→ .*tools\/list/),
      expect.stringMatching(/^← .*"tools"/),
    ]);
    expect(await texts(`${failure} .stderr`)).toEqual([expect.stringMatching(/\nuses \*\*\*$/)]);
  });

  test("a tool's name stays text, and does not widen the page on a phone", async () => {
    expect(await texts('[id="catalog.object-roots"] h3')).toEqual(
      [...SHOWN, "uses ***"].map((name) => `${name} inputSchema/type`),
    );
    expect(await page.locator("img, script, main a").count()).toBe(0);
    await page.setViewportSize({ width: 360, height: 700 });
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(360);
  });

  const parsed = (name, type) =>
    page.evaluate(
      ([source, mime]) =>
        [...new DOMParser().parseFromString(source, mime).querySelectorAll("*")].map((element) => ({
          tag: element.localName,
          text: element.textContent,
          ...Object.fromEntries([...element.attributes].map(({ name, value }) => [name, value])),
        })),
      [output(name), type],
    );

  test("the JUnit file parses, and counts each status", async () => {
    const elements = await parsed("out/r.xml", "application/xml");
    const having = (wanted) => elements.filter(({ tag }) => tag === wanted);
    expect(elements[0]).toMatchObject({ tag: "testsuites", tests: "10", failures: "2", errors: "1" });
    // Jenkins refuses the whole file if the root has it.
    expect(elements[0]).not.toHaveProperty("skipped");
    expect(having("testsuite").reduce((total, { skipped }) => total + Number(skipped), 0)).toBe(2);
    expect(["parsererror", "testcase", "failure", "error", "skipped"].map((tag) => having(tag).length)).toEqual([
      0, 10, 2, 1, 2,
    ]);
    expect(having("failure")[0].message).toContain(SHOWN[0]);
    for (const name of SHOWN) expect(having("failure")[0].text).toContain(name);
  });

  test("the step summary has the server's text only in pre blocks", async () => {
    const elements = await parsed("summary.md", "text/html");
    expect(new Set(elements.map(({ tag }) => tag))).toEqual(
      new Set(["html", "head", "body", "p", "b", "pre", "details", "summary", "code"]),
    );
    const blocks = elements.filter(({ tag }) => tag === "pre").map(({ text }) => text);
    for (const name of SHOWN) expect(blocks[1]).toContain(name);
    // A blank line would hand what follows back to Markdown.
    expect(blocks.filter((text) => /\n\s*\n/.test(text))).toEqual([]);
    expect(output("summary.md")).toMatch(/^## mcp-crosscheck: FAIL\n/);
  });
});
