import { excerpt } from "../../contracts/core/json.js";
import { counted } from "../../contracts/core/wording.js";
import { type ChangeLine, changeLines } from "./change-lines.js";
import { coverageLines, nextStep, whyUncovered } from "./coverage-lines.js";
import { DIFF_LEGEND, sideOf } from "./diff.js";
import { htmlPage } from "./html-page.js";
import { linesSection } from "./lines.js";
import { markedPair } from "./marked.js";
import { lines, type Markup, markup } from "./markup.js";
import type { CheckResult, GateReport, ReportedFinding, ToolCoverage } from "./report.js";
import {
  answerChangesIn,
  asideLines,
  byFamily,
  caveat,
  comparedText,
  counts,
  gist,
  gravestFirst,
  serverTitle,
  withAdviceOnce,
  withStatus,
} from "./summary.js";

const ARROWS = { sent: "→", received: "←" };
const SIGN_LENGTH = "- ".length;
const GIST_LENGTH = 200;
const TOOL_STATUS = {
  answered: ["pass", "answered"],
  unanswered: ["warn", "no success"],
  "not-called": ["skip", "not called"],
};

export function renderHtml(report: GateReport): string {
  const { checks, verdict, server, coverage } = report;
  const failed = withStatus(checks, "fail", "error");
  const skipped = withStatus(checks, "skip");
  const next = nextStep(report);
  const header = markup`<p>${[counts(checks), caveat(report)].filter(Boolean).join(" · ")}</p>
<p class="quiet">${serverTitle(report)}</p>
${failed.length > 0 && markup`<nav><span class="quiet">Failed:</span>${failed.map(({ id }) => markup`<a href="#${id}"><code>${id}</code></a> `)}</nav>`}`;
  const quiet = [
    ...[...byFamily(withStatus(checks, "pass"))].map(([family, group]) => folded("pass", family, group)),
    ...(skipped.length > 0 ? [folded("skip", "skipped", skipped)] : []),
  ];
  const main = markup`${section("Changed answers", changeSummary(report))}
${section("Failures", failed.map(trouble))}
${section("Warnings and known failures", withStatus(checks, "warn", "known").map(trouble))}
${section("Passed and skipped", quiet.length > 0 ? [markup`<div class="families">${quiet}</div>`] : [])}
${section("What the verdict covers", [list(coverageLines(report)), markup`${next && markup`<p class="advice">${next}</p>`}`])}
${section("Lines run", linesSection(coverage))}
${section("Tools", coverage.tools.length > 0 ? [toolTable(coverage.tools)] : [])}`;
  return htmlPage({ verdict, title: `${server.name ?? "unnamed server"} · mcp-crosscheck`, header, main });
}

function section(title: string, parts: Markup[]): Markup | false {
  return parts.length > 0 && markup`<section><h2>${title}</h2>\n${parts}</section>`;
}

function changeSummary(report: GateReport): Markup[] {
  const rows = changeLines(answerChangesIn(report)).map(
    (line, index, all) =>
      markup`<span class="${line.role}">${markedChange(line, all[index - 1], all[index + 1])}</span>`,
  );
  return rows.length > 0 ? [markup`<pre class="diff changes">${rows}</pre>`] : [];
}

/** The style sheet indents each line, so that a long one wraps under its own start. */
function markedChange(line: ChangeLine, above?: ChangeLine, below?: ChangeLine): Markup {
  const text = line.text.trimStart();
  const [before, after] = line.role === "expected" ? [line, below] : [above, line];
  if (before?.role !== "expected" || after?.role !== "actual") return markup`${text}`;
  const withoutSign = (one: ChangeLine): string => one.text.trimStart().slice(SIGN_LENGTH);
  const pair = markedPair(withoutSign(before), withoutSign(after));
  return markup`${text.slice(0, SIGN_LENGTH)}${pair[line === before ? 0 : 1]}`;
}

function list(items: string[]): Markup {
  return markup`${items.length > 0 && markup`<ul>${items.map((item) => markup`<li>${item}</li>`)}</ul>`}`;
}

function folded(status: "pass" | "skip", title: string, checks: CheckResult[]): Markup {
  const rows = checks.map((check) => {
    const details = status === "pass" ? markup`${comparedText(check)}${list(asideLines(check))}` : check.reason;
    return markup`<div class="row" id="${check.id}"><code>${check.id}</code>
<div>${check.claim}<div class="quiet">${details}</div></div></div>\n`;
  });
  return markup`<details class="family ${status}"><summary><b>${title}</b> <span class="quiet">${checks.length}</span></summary>
${rows}</details>\n`;
}

function trouble(check: CheckResult): Markup {
  const { id, status, claim, reason, repeat, trace = [], stderr = [] } = check;
  const traffic = trace.map(({ direction, line }) => markup`<pre>${ARROWS[direction]} ${line}</pre>`);
  const findings = gravestFirst(check.findings);
  const [inFull, summarised] = [findings.filter((one) => !one.summarised), findings.filter((one) => one.summarised)];
  const shown = (some: ReportedFinding[]): Markup[] => withAdviceOnce(some).map((one) => finding(one, status));
  const more = markup`<details class="more"><summary>${counted(summarised.length, "more scenario")}, summed up above</summary>
${shown(summarised)}</details>`;
  return markup`<details class="check ${status}" id="${id}"${(status === "fail" || status === "error") && " open"}>
<summary><span class="status">${status}</span> <code>${id}</code> <span class="quiet claim">${claim}</span><span class="gist">${excerpt(gist(check), GIST_LENGTH)}</span></summary>
${status === "error" && markup`<p>It could not finish: ${reason}</p>`}
${shown(inFull)}${summarised.length > 0 && more}
<div class="quiet">${list(asideLines(check))}</div>
${repeat && markup`<h4>Repeat</h4><pre class="repeat">${repeat}</pre>`}
${trace.length > 0 && markup`<details class="more trace"><summary>On the wire</summary>${traffic}</details>`}
${stderr.length > 0 && markup`<h4>The server's last stderr</h4><pre class="stderr">${lines(stderr)}</pre>`}
</details>\n`;
}

function finding(found: ReportedFinding, status: string): Markup {
  const { subject, message, severity, expected, actual, details = [], advice } = found;
  const label = severity !== status && markup`<span class="status ${severity}">${severity}</span> `;
  const [one, other] = markedPair(expected, actual);
  const pair = markup`<div class="pair">
<div><h4>Expected</h4><pre class="expected">${one}</pre></div>
<div><h4>Actual</h4><pre class="actual">${other}</pre></div>
</div>`;
  const diff = details.map((line) => markup`<span class="${sideOf(line)}">${line}</span>`);
  const hasDiff = details.some((line) => sideOf(line) !== "both");
  const showsPair = (expected !== undefined || actual !== undefined) && !hasDiff;
  return markup`<h3>${label}${subject}</h3><p>${message} ${hasDiff && markup`<span class="quiet">${DIFF_LEGEND}</span>`}</p>
${diff.length > 0 && markup`<pre class="diff">${diff}</pre>`}${showsPair && pair}${advice && markup`<p class="advice">${advice}</p>`}\n`;
}

function toolTable(tools: ToolCoverage[]): Markup {
  const rows = tools.map((tool) => {
    const { name, calls, example } = tool;
    const [tone, status] = TOOL_STATUS[tool.status];
    return markup`<tr class="${tone}"><th scope="row"><code>${name}</code><br><span class="status">${status}</span> <span class="quiet">${calls ? counted(calls, "call") : ""}</span></th>
<td>${example && markup`<pre>${example.asked}</pre>`}</td>
<td>${example && markup`<pre>${lines(example.answered.split("\n"))}</pre>`}<span class="quiet">${whyUncovered(tool)}</span></td></tr>\n`;
  });
  return markup`<table class="tools"><thead><tr><th>Tool</th><th>Asked, for example</th><th>Answered</th></tr></thead>
<tbody>${rows}</tbody></table>`;
}
