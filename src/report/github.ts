import { excerpt } from "../../contracts/core/json.js";
import { changeLines } from "./change-lines.js";
import { checkLines } from "./check-lines.js";
import { coverageLines, nextStep } from "./coverage-lines.js";
import { lines, markup } from "./markup.js";
import { annotation } from "./plain-text.js";
import type { CheckResult, GateReport } from "./report.js";
import { answerChangesIn, caveat, counts, serverTitle, VERDICT_WORDS, withStatus } from "./summary.js";

const LINE_LENGTH = 400;
/** GitHub drops a step summary that is over 1 MiB. */
const SUMMARY_BYTES = 900_000;
const MOST_CHANGE_LINES = 400;

function shortLines(check: CheckResult): string[] {
  return checkLines(check).map((line) => excerpt(line, LINE_LENGTH));
}

/** One for each check, since GitHub shows only the first ten of a level. */
export function renderAnnotations({ checks }: GateReport): string {
  return withStatus(checks, "fail", "error", "warn")
    .map(({ repeat, ...check }) =>
      annotation(
        check.status === "warn" ? "warning" : "error",
        check.id,
        shortLines(check),
        repeat && `repeat: ${repeat}`,
      ),
    )
    .join("");
}

/** A server's text stands only inside HTML blocks, where Markdown means nothing. */
export function renderStepSummary(report: GateReport): string {
  const { checks, verdict } = report;
  const changes = changeLines(answerChangesIn(report)).map(({ text }) => text);
  if (changes.length > MOST_CHANGE_LINES) changes.splice(MOST_CHANGE_LINES, Infinity, "The log has the rest.");
  let summary = markup`## mcp-crosscheck: ${VERDICT_WORDS[verdict]}

<p><b>${[counts(checks), caveat(report)].filter(Boolean).join(" · ")}</b></p>
${changes.length > 0 && markup`<pre>${lines(changes)}</pre>\n`}<pre>${lines([serverTitle(report), ...coverageLines(report), ...[nextStep(report) ?? []].flat()].map((line) => excerpt(line, LINE_LENGTH)))}</pre>

`.source;
  for (const check of withStatus(checks, "fail", "error", "warn", "known")) {
    const { id, status } = check;
    const open = (status === "fail" || status === "error") && " open";
    const { source } = markup`<details${open}><summary>${status}: <code>${id}</code></summary>
<pre>${lines(shortLines(check))}</pre>
</details>

`;
    if (Buffer.byteLength(summary + source) > SUMMARY_BYTES) return `${summary}The log has the rest.\n`;
    summary += source;
  }
  return summary;
}
