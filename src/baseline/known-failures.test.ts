import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { inProject } from "../../fixtures/test-support/gate.js";
import { judge } from "./judge.js";
import { recordOf } from "./record.js";

const leak = (signature, more = {}) => ({ code: "leak", subject: "eof", signature, severity: "fail", ...more });
const result = (id, findings = [], more = {}) => ({
  id,
  status: findings[0]?.severity ?? "pass",
  compared: { count: 1 },
  findings,
  ...more,
});
const skipped = (id) => result(id, [], { status: "skip", reason: "nothing to do", compared: undefined });
const tool = (annotations = { readOnlyHint: true }) => ({ name: "t", annotations });
const run = (checks, more = {}) => ({
  seed: 1,
  defaultProfile: null,
  renamedTools: {},
  release: "2.0.0",
  answered: [],
  withheld: [],
  succeeded: [],
  offers: [],
  leftOut: new Set(),
  timed: new Set(),
  catalog: { tools: [tool()], prompts: [] },
  portable: (text) => text,
  checks,
  ...more,
});
const stored = (...args) => JSON.parse(JSON.stringify(recordOf(...args)));
const asVersion1 = ({ release: _, failures, ...rest }) => ({
  ...rest,
  formatVersion: 1,
  failures: failures.map(({ check, subject }) => ({ check, subject })),
});

/** What is red, as `check code`. */
function reds(baseline, today) {
  const { checks, rows } = judge(baseline, today);
  return [...checks, ...rows].flatMap(({ id, findings }) =>
    findings.filter(({ severity }) => severity === "fail").map(({ code }) => `${id} ${code}`),
  );
}

const STALE = "baseline.known-failures stale";

describe("a known failure", () => {
  const baseline = stored(run([result("a.a", [leak("sleep")])]));

  test.each([
    ["itself", [leak("sleep")], [], []],
    ["another signature beside it", [leak("sleep"), leak("tail")], ["a.a leak"], []],
    ["another code in its place", [leak("sleep", { code: "crash" })], ["a.a crash"], []],
    ["another subject", [leak("sleep"), leak("sleep", { subject: "term" })], ["a.a leak"], ["a.a leak"]],
    ["itself as a warning", [leak("sleep", { severity: "warn" })], [], []],
    ["nothing", [], [STALE], []],
  ])("meets %s", (_, findings, inVersion2, inVersion1) => {
    const today = run([result("a.a", findings)]);
    expect(reds(baseline, today)).toEqual(inVersion2);
    expect(reds(asVersion1(baseline), today)).toEqual(inVersion1);
  });

  test("is stale though another on its subject remains", () => {
    const both = stored(run([result("a.a", [leak("sleep"), leak("tail")])]));
    expect(reds(both, run([result("a.a", [leak("tail")])]))).toEqual([STALE]);
  });

  test("without a code does not stand for one that has a code", () => {
    const bare = { subject: "eof", severity: "fail" };
    const recorded = stored(run([result("a.a", [bare])]));
    expect(reds(recorded, run([result("a.a", [bare])]))).toEqual([]);
    expect(reds(recorded, run([result("a.a", [leak()])]))).toEqual(["a.a leak"]);
  });

  test("that is a race is never stale, and an update keeps it", () => {
    const racy = stored(run([result("a.a", [leak("sleep", { intermittent: true })])]));
    const lucky = run([result("a.a")]);
    expect(reds(racy, lucky)).toEqual([]);
    expect(stored(lucky, racy).failures).toEqual(racy.failures);
  });
});

describe("a baseline of another release", () => {
  const baseline = stored(run([result("a.a", [leak("sleep")])]));
  const others = [{ ...baseline, release: "1.0.0" }, { ...baseline, release: undefined }, asVersion1(baseline)];

  test.each([
    ["a known failure that is gone", result("a.a"), "stale"],
    ["a check that now skips", skipped("a.a"), "check-lost"],
  ])("only warns of %s", (_, check, code) => {
    for (const other of others)
      expect(judge(other, run([check])).rows.flatMap(({ findings }) => findings)).toMatchObject([
        { code, severity: "warn" },
      ]);
    expect(reds(baseline, run([check]))).toHaveLength(1);
  });

  test("does not excuse what a new check finds", () => {
    const today = run([result("a.a", [leak("sleep")]), result("c.c", [leak("tail")])]);
    for (const other of others) expect(reds(other, today)).toEqual(["c.c leak"]);
  });

  test("a tool that sends an error as a success is lost only under the release that saw it answer", () => {
    const current = stored(run([result("a.a")], { answered: [{ tool: "t" }] }));
    const today = run([result("a.a")], { succeeded: ["t"] });
    expect(reds({ ...current, release: undefined }, today)).toEqual([]);
    expect(reds(current, today)).toEqual(["baseline.coverage tool-lost"]);
  });

  test("a tool that we no longer call is not lost, unless the server or the user is the cause", () => {
    const current = stored(run([result("a.a")], { answered: [{ tool: "t" }] }));
    const lost = ["baseline.coverage tool-lost"];
    const uncalled = { withheld: ["t"] };
    expect(reds(asVersion1(current), run([skipped("a.a")], uncalled))).toEqual([]);
    expect(reds(asVersion1(current), run([result("a.a")]))).toEqual(lost);
    expect(reds(current, run([result("a.a")], uncalled))).toEqual(lost);
    const catalog = { tools: [tool({ readOnlyHint: true, idempotentHint: true, x: 1 })], prompts: [] };
    expect(reds(asVersion1(current), run([result("a.a")], { ...uncalled, catalog }))).toEqual(lost);
  });
});

test("a prompt that answered is lost once it refuses, and not when it was not asked", () => {
  const withPrompt = (status) => run([result("a.a")], { offers: [{ kind: "prompt", name: "p", status }] });
  const baseline = stored(withPrompt("not-called"), stored(withPrompt("answered")));
  expect(reds(baseline, withPrompt("not-called"))).toEqual([]);
  expect(reds(baseline, withPrompt("unanswered"))).toEqual(["baseline.coverage offer-lost"]);
});

test("a check that runs only when a call is slow is neither recorded as passed nor lost", () => {
  const timed = { timed: new Set(["a.a"]) };
  expect(stored(run([result("a.a")], timed)).passed).toEqual([]);
  for (const baseline of [stored(run([result("a.a")])), stored(run([result("a.a", [leak("sleep")])], timed))])
    expect(reds(baseline, run([skipped("a.a")], timed))).toEqual([]);
});

test("checks that are lost for one reason are one finding", () => {
  const baseline = stored(run([result("a.a"), result("b.b")]));
  expect(reds(baseline, run([skipped("a.a"), skipped("b.b")]))).toEqual(["baseline.coverage check-lost"]);
});

test("an update of some checks keeps the other entries of version 1 as they were", () => {
  const both = [result("a.a", [leak("sleep")]), result("b.b", [leak("tail")])];
  const old = asVersion1(stored(run(both)));
  const partial = stored(run(both.slice(1), { leftOut: new Set(["a.a"]) }), old);
  expect(partial).toMatchObject({ formatVersion: 2, release: "2.0.0" });
  expect(partial.failures).toEqual([
    old.failures[0],
    { check: "b.b", code: "leak", subject: "eof", signature: "tail" },
  ]);
});

test("the sample of version 2 is what a recording writes", () => {
  const { revisions: _, ...sample } = JSON.parse(
    readFileSync(inProject("src/baseline/samples/version-2.json"), "utf8"),
  );
  const findings = sample.failures.map(({ check, ...finding }) => result(check, [{ ...finding, severity: "fail" }]));
  expect(stored(run([...findings, ...sample.passed.map((id) => result(id))], sample))).toEqual({
    ...sample,
    release: "2.0.0",
  });
});

test("only a run of output.valid-calls sets or clears that a tool timed out", () => {
  const partly = (leftOut, entry) => run([], { leftOut: new Set([leftOut]), answered: [{ tool: "t", ...entry }] });
  const other = partly("output.valid-calls", { shownBy: "b.b" });
  const timed = (timedOut) => partly("b.b", { shownBy: "output.valid-calls", timedOut });
  let baseline = stored(other);
  const flags = [timed(true), other, timed(undefined)].map((one) => {
    baseline = stored(one, baseline);
    return baseline.answered[0].timedOut;
  });
  expect(flags).toEqual([true, true, undefined]);
});

test("a partial run in which a tool never answers leaves it marked as timed out", () => {
  const earlier = stored(run([], { answered: [{ tool: "t", shownBy: "b.b", timedOut: true }] }));
  const { answered } = stored(run([], { leftOut: new Set(["b.b"]), answered: [] }), earlier);
  expect(answered).toMatchObject([{ tool: "t", timedOut: true }]);
});
