import { familyOf } from "../../contracts/core/check.js";
import { excerpt } from "../../contracts/core/json.js";
import { sum } from "../../contracts/core/lists.js";
import { splitByCase } from "./cases.js";
import { checkLines } from "./check-lines.js";
import { lines, type Markup, markup } from "./markup.js";
import type { CheckResult, GateReport, Status } from "./report.js";
import { byFamily, gist } from "./summary.js";

type TestCase = ReturnType<typeof splitByCase>[number];

/** JUnit knows no warning and no known failure. The first passes, with its text, and the second is skipped. */
export function renderJunit({ checks, stopped }: GateReport): string {
  // A test view that showed only what finished would be green.
  const reason = `the run stopped, because ${stopped?.reason}`;
  const unfinished = (stopped?.unfinished ?? []).map(
    (id): CheckResult => ({ id, claim: "", status: "error", reason, findings: [], durationMs: 0 }),
  );
  const families = [...byFamily([...checks, ...unfinished])].map(([family, group]) => ({
    family,
    cases: group.flatMap(splitByCase),
  }));
  const suites = families.map(
    ({ family, cases }) =>
      markup`  <testsuite name="${family}" ${totals(cases)} skipped="${countOf(cases, "skip", "known")}">\n${cases.map(testCase)}  </testsuite>\n`,
  );
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="mcp-crosscheck" ${totals(families.flatMap(({ cases }) => cases))}>
${suites}</testsuites>
`.source;
}

/** Without `skipped`, which Jenkins' schema allows only on a single suite. */
function totals(cases: TestCase[]): Markup {
  const time = timeOf(cases.map(({ result }) => result));
  return markup`time="${time}" tests="${cases.length}" failures="${countOf(cases, "fail")}" errors="${countOf(cases, "error")}"`;
}

function countOf(cases: TestCase[], ...statuses: Status[]): number {
  return cases.filter(({ result }) => statuses.includes(result.status)).length;
}

function timeOf(checks: CheckResult[]): string {
  return (sum(checks.map(({ durationMs }) => durationMs)) / 1000).toFixed(3);
}

function testCase({ name, result: check }: TestCase): Markup {
  const message = excerpt(gist(check), 500);
  const text = lines(checkLines(check, Infinity));
  const content: Record<Status, Markup | false> = {
    pass: false,
    warn: markup`<system-out>${text}</system-out>`,
    fail: markup`<failure message="${message}">${text}</failure>`,
    error: markup`<error message="${message}">${text}</error>`,
    skip: markup`<skipped message="${message}"/>`,
    known: markup`<skipped message="known failure: ${message}"/><system-out>${text}</system-out>`,
  };
  return markup`    <testcase classname="${name === check.id ? familyOf(name) : check.id}" name="${name}" time="${timeOf([check])}">${content[check.status]}</testcase>\n`;
}
