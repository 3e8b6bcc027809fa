import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { inProject } from "../../fixtures/test-support/gate.js";
import { renderControls } from "./controls-terminal.js";
import { renderAnnotations } from "./github.js";
import { renderHtml } from "./html.js";
import { renderJunit } from "./junit.js";
import { renderTerminal } from "./terminal.js";

const sample = JSON.parse(readFileSync(inProject("src/report/samples/version-1.json"), "utf8"));
const check = (id, status, more = {}) => ({ id, claim: "A claim.", status, findings: [], durationMs: 1, ...more });
const several = (family, count, status, more) =>
  Array.from({ length: count }, (_, index) => check(`${family}.c${index}`, status, more));
const found = (subject, message, more = {}) => ({ subject, message, severity: "fail", ...more });
const TOOLS = [
  { name: "a", status: "answered" },
  { name: "b", status: "not-called", reason: "it writes", unlock: "samples" },
];
const report = (checks, more = {}) => ({
  ...sample,
  verdict: "pass",
  server: { name: "s", version: "1", revision: "r", eras: ["legacy"] },
  seed: 1,
  launches: 2,
  baseline: undefined,
  coverage: { listed: 2, called: 1, answered: 1, tools: TOOLS },
  checks,
  ...more,
});
const lastLine = (text) => text.trimEnd().split("\n").at(-1);

const crash = { findings: [found("tools/call", "it exited")] };
const busy = report(
  [
    ...several("wire", 3, "pass"),
    ...several("rust", 9, "skip", { reason: "no binding" }),
    check("elf.a", "skip", { reason: "gdb is not installed", missing: true }),
    check("input.a", "fail", {
      findings: ["a", "b"].map((tool) => found(tool, "accepted", { advice: "Validate it." })),
      repeat: "again",
    }),
    ...several("output", 3, "fail", crash),
    check("catalog.a", "warn", {
      findings: [found("x", "odd", { severity: "warn" }), found("y", "odder", { severity: "warn" })],
    }),
    check("catalog.b", "known", { findings: [found("z", "old", { severity: "known" })] }),
  ],
  { verdict: "fail" },
);

test("by default a family is a line, and one cause is told once", () => {
  expect(renderTerminal(busy)).toBe(`s 1 · r · legacy · seed 1

✓ wire         3 checks passed
- 1 check skipped: gdb is not installed
- 9 checks skipped, with nothing to judge here; --verbose says why

~ Known to fail, as in the baseline: catalog.b
! catalog.a   x (and 1 other warning)
    odd

✗ input.a   a, b
    accepted
    → Validate it.
    repeat: again

✗ output.c0   tools/call
    it exited
    The same happened in output.c1, output.c2

Tools: 1 of 2 called, 1 answered
Next: use samples to cover b.
FAIL  3 passed, 4 failed, 1 warned, 1 known, 10 skipped · launches: 2
`);
});

test("by default only the first finding of a kind shows its diff", () => {
  const findings = ["one", "two"].map((name) =>
    found(name, `${name} differs`, { code: "changed", details: [`- was ${name}`] }),
  );
  const differing = report([check("a.a", "fail", { findings })]);
  expect(renderTerminal(differing, false, { verbose: false }).match(/was \w+|\w+ differs/g)).toEqual([
    "one differs",
    "was one",
    "two differs",
  ]);
  expect(renderTerminal(differing)).toContain("was two");
});

test("verbose shows every check, every finding and why a tool was not called", () => {
  const text = renderTerminal(busy, false, { verbose: true });
  for (const wanted of [...busy.checks.map(({ id }) => id), "odder", "old", "b: it writes"])
    expect(text).toContain(wanted);
});

test("the last lines say what the sandbox would add, that no tool answered, and that the run stopped", () => {
  const idle = report([check("a.a", "pass")], {
    coverage: { listed: 2, called: 0, answered: 0, tools: [], sandboxWouldCall: 2 },
  });
  expect(renderTerminal(idle)).toMatch(/--sandbox to call 2 more tools.*\nPASS .*no tool answered.*\n$/);
  const stopped = report([check("a.a", "pass")], {
    verdict: "none",
    stopped: { reason: "it got SIGINT", unfinished: ["b.b"] },
  });
  expect(lastLine(renderTerminal(stopped))).toMatch(/^NO VERDICT .*because it got SIGINT$/);
  expect(renderJunit(stopped)).toMatch(/name="b.b".*<error message="the run stopped/);
});

test("a change deep in a value is shown as a diff", () => {
  const rows = (third) => ({ rows: ["one", "two", third, "four", "five", "six", "seven", "eight"] });
  const findings = [found("a", "it differs", { expected: rows("three"), actual: rows("3") })];
  expect(renderTerminal(report([check("a.a", "fail", { findings })]))).toContain(`
          "one",
          "two",
    -     "three",
    +     "3",
          "four",
          "five",
`);
});

test("in JUnit each case of a check is a test", () => {
  const scenarios = check("scenario.replays", "fail", {
    cases: ["add", "add twice", "remove", "list"],
    findings: [found("add twice, step 2", "it differs")],
    skipped: [{ subject: "remove", reason: "it is denied" }],
  });
  const xml = renderJunit(report([scenarios]));
  expect(xml).toContain('tests="4" failures="1" errors="0" skipped="1"');
  expect(xml).toMatch(/name="add twice" time="[\d.]+"><failure/);
});

test("an annotation stays under GitHub's limit, and keeps its repeat command whole", () => {
  const repeat = `mcp-crosscheck -- ${"server ".repeat(100)}`;
  const findings = Array.from({ length: 30 }, (_, index) => found(`tool${index}`, "100% wrong ".repeat(99)));
  const text = renderAnnotations(report([check("a.a", "fail", { findings, repeat })]));
  expect(text.length).toBeLessThan(4096);
  expect(text.endsWith(`…%0Arepeat: ${repeat}\n`)).toBe(true);
});

test("controls show a line for each family, and a row only for what needs attention", () => {
  const rows = (count, family, verdict) =>
    Array(count).fill({ check: `${family}.a`, fault: "f", verdict, reason: "why" });
  const controls = [
    ...rows(4, "wire", "caught"),
    ...rows(9, "rust", "not-applicable"),
    ...rows(1, "own", "unproven"),
    ...rows(1, "input", "survived"),
  ];
  expect(renderControls({ verdict: "fail", controls })).toBe(`✓ wire         4 faults caught
- 9 faults could not be tried on this server; --verbose says why

check    fault  verdict
own.a    f      unproven  why
input.a  f      survived  why

FAIL  4 caught, 1 survived, 9 not applicable, 1 unproven
`);
  expect(renderControls({ verdict: "fail", controls }, false, { verbose: true }).match(/not-applicable/g)).toHaveLength(
    9,
  );
});

test("of long subjects with one message, only the first is named", () => {
  const findings = ["a", "b", "c"].map((letter) => found(letter.repeat(90), "wrong"));
  const text = renderTerminal(report([check("input.a", "fail", { findings })]), false, { verbose: false });
  expect(text).toContain(`${"a".repeat(90)} and 2 more\n`);
});

test("a family's line says how many of its passes left a part out", () => {
  const partial = check("binary.a", "pass", { skipped: [{ subject: "a.dll", reason: "it reads no PE" }] });
  expect(renderTerminal(report([partial, ...several("binary", 11, "pass")]))).toContain(
    "12 checks passed; 1 skipped a part\n",
  );
});

test("the page folds the scenarios that the summary covers, and gives their advice once", () => {
  const findings = ["b", "c"].map((name) => found(name, "differs", { advice: "Accept it.", summarised: true }));
  const page = renderHtml(
    report([check("scenario.answers", "fail", { findings: [found("a", "differs"), ...findings] })]),
  );
  expect(page).toMatch(/<h3>a<.*<details class="more"><summary>2 more scenarios.*<h3>b<.*<h3>c</s);
  expect(page.split("Accept it.")).toHaveLength(2);
});

test("known failures in full say a shared message once", () => {
  const findings = [..."abcde"].map((tool) => found(tool, "checks little", { severity: "known" }));
  const text = renderTerminal(report([check("input.a", "known", { findings })]), false, {
    verbose: false,
    knownInFull: true,
  });
  expect(text.match(/~ input\.a.*|checks little/g)).toEqual(["~ input.a   a, b, c, d, e", "checks little"]);
});
