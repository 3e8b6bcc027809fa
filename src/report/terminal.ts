import picocolors from "picocolors";
import { excerpt } from "../../contracts/core/json.js";
import { groupBy } from "../../contracts/core/lists.js";
import { counted, firstFew } from "../../contracts/core/wording.js";
import { type ChangeLine, changeLines } from "./change-lines.js";
import {
  adviceLines,
  type Colours,
  FINDINGS_SHOWN,
  heading,
  indented,
  mark,
  merged,
  troubleLines,
} from "./check-lines.js";
import { coverageLines, nextStep, uncoveredToolLines } from "./coverage-lines.js";
import { plainText } from "./plain-text.js";
import type { CheckResult, GateReport, ReportedFinding, Status } from "./report.js";
import {
  answerChangesIn,
  asideLines,
  byFamily,
  caveat,
  comparedText,
  counts,
  serverTitle,
  VERDICT_WORDS,
  withStatus,
} from "./summary.js";

export interface TerminalOptions {
  /** One line for every check, and every finding in full. */
  verbose?: boolean;
  /** Every failure that the baseline excuses, and not only its check's id. */
  knownInFull?: boolean;
}

/** Whoever picks so few checks wants to see each of them. */
export const FEW_CHECKS = 10;
/** Whose notes show even if they pass: the families that run on request, and the checks that name slow tools. */
const NOTED = ["scenario", "host", "baseline", "output.valid-calls", "input.invalid-refused"];
const NOTES_SHOWN = 4;
const FAILURES_SHOWN = 5;

/** What passed comes first, so that what needs attention stands beside the verdict. */
export function renderTerminal(report: GateReport, useColour = false, options: TerminalOptions = {}): string {
  const colours = picocolors.createColors(useColour);
  const { verdict, launches } = report;
  const checks = options.verbose ? report.checks : report.checks.map(withoutSummarised);
  const { verbose = checks.length <= FEW_CHECKS, knownInFull = false } = options;
  const word = colours[verdict === "pass" ? "green" : "red"](colours.bold(VERDICT_WORDS[verdict]));
  const next = nextStep(report);
  const blocks = [
    [colours.bold(plainText(serverTitle(report)))],
    ...(verbose ? everyCheck(checks, colours, knownInFull) : atAGlance({ ...report, checks }, colours, knownInFull)),
    changeLines(answerChangesIn(report)).map((line) => painted(line, colours)),
    [
      ...[...coverageLines(report), ...(verbose ? uncoveredToolLines(report) : [])].map(plainText),
      ...(next ? [colours.cyan(plainText(next))] : []),
      `${word}  ${plainText([counts(checks), caveat(report) ?? `launches: ${launches}`].join(" · "))}`,
    ],
  ];
  return `${blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n")}\n`;
}

function withoutSummarised(check: CheckResult): CheckResult {
  const findings = check.findings.filter(({ summarised }) => !summarised);
  const hidden = check.findings.length - findings.length;
  const note = `and ${counted(hidden, "more scenario")}, summed up below; --verbose shows them`;
  return hidden > 0 ? { ...check, findings, notes: [note, ...(check.notes ?? [])] } : check;
}

function painted({ role, text }: ChangeLine, { bold, green, red, cyan }: Colours): string {
  return { title: bold, tool: bold, way: String, expected: green, actual: red, advice: cyan }[role](plainText(text));
}

function everyCheck(checks: CheckResult[], colours: Colours, knownInFull: boolean): string[][] {
  return [
    withStatus(checks, "pass").flatMap((check) => [
      quietRow("pass", check.id.padEnd(36), comparedText(check), colours),
      ...asideLines(check).map((line) => colours.dim(indented(line))),
    ]),
    withStatus(checks, "skip").map(({ id, reason = "" }) => quietRow("skip", id.padEnd(36), reason, colours)),
    ...withStatus(checks, "known", "warn", "error", "fail").map((check) =>
      troubleLines(check, colours, knownInFull && check.status === "known" ? Infinity : FINDINGS_SHOWN),
    ),
  ];
}

function atAGlance({ checks, verdict }: GateReport, colours: Colours, knownInFull: boolean): string[][] {
  const known = withStatus(checks, "known");
  const passed = [...byFamily(withStatus(checks, "pass"))].flatMap(([family, group]) => {
    const notes = group.flatMap(({ id, notes = [] }) => (NOTED.includes(family) || NOTED.includes(id) ? notes : []));
    const partial = group.filter(({ skipped = [] }) => skipped.length > 0).length;
    const inPart = partial > 0 ? `; ${partial} skipped a part` : "";
    return [
      quietRow("pass", family.padEnd(10), `${counted(group.length, "check")} passed${inPart}`, colours),
      ...notes.slice(0, NOTES_SHOWN).map((line) => colours.dim(indented(line))),
    ];
  });
  return [
    [...passed, ...skipLines(withStatus(checks, "skip"), verdict === "none", colours)],
    [
      ...(knownInFull ? [] : knownLines(known, colours)),
      ...withStatus(checks, "warn").flatMap((check) => warningLines(check, colours)),
    ],
    ...(knownInFull
      ? known.map((check) => troubleLines({ ...check, findings: merged(check.findings, true) }, colours, Infinity))
      : []),
    ...failureBlocks(withStatus(checks, "error", "fail"), colours),
  ];
}

function quietRow(status: Status, name: string, detail: string, colours: Colours): string {
  return `${mark(status, colours)} ${plainText(name)}   ${colours.dim(plainText(detail))}`.trimEnd();
}

/** Only a skip that the user can mend by installing something, or that left no verdict, gets its reason shown. */
function skipLines(skipped: CheckResult[], leftNoVerdict: boolean, colours: Colours): string[] {
  const explained = skipped.filter(({ missing }) => missing || leftNoVerdict);
  const rest = skipped.length - explained.length;
  const lines = [...groupBy(explained, ({ reason = "" }) => reason)].map(
    ([reason, group]) => `${counted(group.length, "check")} skipped: ${reason}`,
  );
  if (rest > 0) lines.push(`${counted(rest, "check")} skipped, with nothing to judge here; --verbose says why`);
  return lines.map((line) => `${mark("skip", colours)} ${colours.dim(plainText(line))}`);
}

function knownLines(known: CheckResult[], colours: Colours): string[] {
  const ids = known.map(({ id }) => id);
  return ids.length > 0
    ? [`${mark("known", colours)} Known to fail, as in the baseline: ${plainText(firstFew(ids, 6))}`]
    : [];
}

/** The first warning of a check stands for the rest. */
function warningLines({ id, findings }: CheckResult, colours: Colours): string[] {
  const [first, ...rest] = merged(findings);
  if (!first) return [];
  const more = rest.length > 0 ? ` (and ${counted(rest.length, "other warning")})` : "";
  return [
    heading("warn", id, first.subject + more, colours),
    indented(excerpt(first.message, 400)),
    ...adviceLines(first, colours),
  ];
}

/** A check that fails only for what another has shown, such as one crash, is named and no more. */
function failureBlocks(failed: CheckResult[], colours: Colours): string[][] {
  const causeOf = ({ subject, message }: ReportedFinding): string => `${subject}\0${message}`;
  const sameCauses = groupBy(failed, ({ findings, reason = "" }) => findings.map(causeOf).join("\0") || reason);
  return [...sameCauses.values()].map((group) => {
    const [check, ...others] = group as [CheckResult, ...CheckResult[]];
    // One diff of each kind is enough to see what went wrong.
    const findings = merged(check.findings.filter(({ severity }) => severity !== "known")).map((finding, index, all) =>
      finding.details && all.findIndex(({ code }) => code === finding.code) < index
        ? { ...finding, details: [] }
        : finding,
    );
    const ids = others.map(({ id }) => id);
    return [
      ...troubleLines({ ...check, findings, skipped: [] }, colours, FAILURES_SHOWN),
      ...(ids.length > 0 ? [indented(`The same happened in ${firstFew(ids, 6)}`)] : []),
    ];
  });
}
