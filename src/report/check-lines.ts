import picocolors from "picocolors";
import { excerpt } from "../../contracts/core/json.js";
import { groupBy } from "../../contracts/core/lists.js";
import { commonLength, firstFew } from "../../contracts/core/wording.js";
import { diffLines } from "../../engine/play/diff.js";
import { DIFF_LEGEND, sideOf, textOf } from "./diff.js";
import { plainText } from "./plain-text.js";
import type { CheckResult, ReportedFinding, Status } from "./report.js";
import { asideLines, gravestFirst, withAdviceOnce } from "./summary.js";

export type Colours = ReturnType<typeof picocolors.createColors>;

const MARKS: Record<Status, [string, "green" | "red" | "yellow" | "dim" | "magenta"]> = {
  pass: ["✓", "green"],
  fail: ["✗", "red"],
  warn: ["!", "yellow"],
  known: ["~", "yellow"],
  skip: ["-", "dim"],
  error: ["?", "magenta"],
};
export const FINDINGS_SHOWN = 12;
const STDERR_SHOWN = 5;
const DIFF_LINES_SHOWN = 20;
const SHORT_VALUE = 80;
const LONGEST_SUBJECT = 160;

export function mark(status: Status, colours: Colours): string {
  const [sign, colour] = MARKS[status];
  return colours[colour](sign);
}

export function heading(status: Status, id: string, detail: string, colours: Colours): string {
  return `${mark(status, colours)} ${colours.bold(plainText(id))}   ${plainText(detail)}`.trimEnd();
}

export function indented(line: string): string {
  return `    ${plainText(line)}`;
}

/** A check's findings as the terminal shows them, without colour. */
export function checkLines(check: CheckResult, mostFindings = FINDINGS_SHOWN): string[] {
  return troubleLines(check, picocolors.createColors(false), mostFindings);
}

export function troubleLines(check: CheckResult, colours: Colours, mostFindings: number): string[] {
  const { id, status, reason = "", stderr = [], repeat } = check;
  const findings = gravestFirst(check.findings);
  const shown = withAdviceOnce(findings.slice(0, mostFindings));
  const paint = { expected: colours.green, actual: colours.red, both: String };
  const footer = [
    ...asideLines(check),
    ...(status === "fail" ? stderr.slice(-STDERR_SHOWN) : []).map((line) => `stderr: ${excerpt(line, 200)}`),
    ...(repeat ? [`repeat: ${repeat}`] : []),
  ];
  return [
    ...shown.flatMap((finding) => [
      heading(finding.severity, id, finding.subject, colours),
      indented(finding.message),
      ...withLegend(finding.details ?? valueLines(finding)).map((line) => paint[sideOf(line)](indented(line))),
      ...adviceLines(finding, colours),
    ]),
    ...(status === "error" ? [heading(status, id, "could not finish", colours), indented(reason)] : []),
    ...(findings.length > shown.length
      ? [indented(`and ${findings.length - shown.length} more, which --json lists`)]
      : []),
    ...footer.map((line) => colours.dim(indented(line))),
  ];
}

function withLegend(lines: string[]): string[] {
  return lines.some((line) => sideOf(line) !== "both") ? [DIFF_LEGEND, ...lines] : lines;
}

export function adviceLines({ advice }: ReportedFinding, colours: Colours): string[] {
  return advice ? [colours.cyan(indented(`→ ${advice}`))] : [];
}

/** Findings that say the same of different subjects become one. */
export function merged(findings: ReportedFinding[], namesAll = false): ReportedFinding[] {
  const alike = groupBy(findings, ({ severity, message, details, expected, actual }) =>
    JSON.stringify([severity, message, details, expected, actual]),
  );
  return [...alike.values()].map((group) => {
    const subjects = [...new Set(group.map(({ subject }) => subject))];
    const few = firstFew(subjects, 3);
    const short = few.length > LONGEST_SUBJECT ? firstFew(subjects, 1) : few;
    return { ...(group[0] as ReportedFinding), subject: namesAll ? subjects.join(", ") : short };
  });
}

/** Values that the message already shows are not repeated. */
function valueLines({ message, expected, actual }: ReportedFinding): string[] {
  const shown = (value: unknown): boolean => [value ?? []].flat().every((part) => message.includes(excerpt(part)));
  if (shown(expected) && shown(actual)) return [];
  const [one, other] = [excerpt(expected, Infinity), excerpt(actual, Infinity)];
  const hasLines = (value: unknown): boolean =>
    typeof value === "string" ? value.includes("\n") : typeof value === "object" && value !== null;
  const diff =
    hasLines(expected) && hasLines(actual) && one.length + other.length > SHORT_VALUE
      ? diffLines(textOf(expected), textOf(actual))
      : [];
  if (diff.length > 0) {
    const more = diff.length > DIFF_LINES_SHOWN ? [`  and ${diff.length - DIFF_LINES_SHOWN} more lines`] : [];
    return [...diff.slice(0, DIFF_LINES_SHOWN).map((line) => excerpt(line)), ...more];
  }
  const alike = commonLength(one, other);
  // Long values are shown from just before their first difference.
  const shortened = (text: string): string => excerpt(alike > 100 ? `…${text.slice(alike - 40)}` : text);
  return [`expected: ${shortened(one)}`, `actual:   ${shortened(other)}`];
}
