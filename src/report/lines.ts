import { relative, resolve } from "node:path";
import type { LineCoverage } from "../../contracts/core/code.js";
import { counted, figure, percent } from "../../contracts/core/wording.js";
import { type Markup, markup } from "./markup.js";
import { plainText } from "./plain-text.js";
import type { LinesReport } from "./report.js";

const UNREACHED_SHOWN = 5;

export function linesReport(measured: LineCoverage | { reason: string }): LinesReport {
  if ("reason" in measured) return { linesNotMeasured: measured.reason };
  const { run, total, ...code } = measured;
  return { lines: { run, total }, code };
}

/** Empty where nobody asked for lines. */
export function linesRunLine({ lines, linesNotMeasured }: LinesReport): string {
  if (!lines) return linesNotMeasured ? `Lines were not measured, because ${linesNotMeasured}.` : "";
  const { run, total } = lines;
  return `The scenarios run ${percent(run, total)} of the server's own lines (${figure(run)} of ${figure(total)}, without start-up).`;
}

/** The share of lines, and where to add a scenario first. */
export function linesSummary(report: LinesReport): string[] {
  const unreached = report.code?.unreached.slice(0, UNREACHED_SHOWN) ?? [];
  return [
    linesRunLine(report),
    unreached.length > 0 ? "The largest functions that nothing reached:" : "",
    ...unreached.map(({ name, file, line, lines }) => `  ${file}:${line}  ${name}, ${counted(lines, "line")}`),
  ].filter(Boolean);
}

/** Paths are relative to the current folder, which is where coverage services look for the files. */
export function renderLcov({ root, files }: NonNullable<LinesReport["code"]>): string {
  const records = files.map(({ file, run, missed }) => {
    const counts = [...run.map((line) => [line, 1]), ...missed.map((line) => [line, 0])] as [number, number][];
    return [
      `SF:${plainText(relative(".", resolve(root, file)))}`,
      ...counts.sort(([one], [other]) => one - other).map(([line, count]) => `DA:${line},${count}`),
      `LF:${counts.length}`,
      `LH:${run.length}`,
      "end_of_record\n",
    ].join("\n");
  });
  return records.join("");
}

/** For the HTML page: each file, with the most missed lines first, and the functions that nothing reached. */
export function linesSection(report: LinesReport): Markup[] {
  const { code, linesNotMeasured } = report;
  const share = markup`<p>${linesRunLine(report)}</p>`;
  if (!code) return linesNotMeasured ? [share] : [];
  const rows = code.files
    .toSorted((one, other) => other.missed.length - one.missed.length)
    .map(({ file, run, missed }) => {
      const total = run.length + missed.length;
      return markup`<tr><th scope="row"><code>${file}</code></th>
<td><meter value="${run.length}" max="${total}"></meter> ${percent(run.length, total)} <span class="quiet">${run.length} of ${total}</span></td>
<td class="quiet">${missedRanges(run, missed)}</td></tr>\n`;
    });
  const unreached = code.unreached.map(
    ({ name, file, line, lines }) =>
      markup`<li><code>${file}:${line}</code> ${name} <span class="quiet">${counted(lines, "line")}</span></li>`,
  );
  return [
    share,
    markup`<table class="tools"><thead><tr><th>File</th><th>Lines run</th><th>Not run</th></tr></thead>
<tbody>${rows}</tbody></table>`,
    markup`${unreached.length > 0 && markup`<h4>The largest functions that nothing reached</h4><ul>${unreached}</ul>`}`,
  ];
}

/** As in "3, 10–14". Only a line that ran ends a range, and a comment or a blank line does not. */
function missedRanges(run: number[], missed: number[]): string {
  const hasRun = new Set(run);
  const ranges: number[][] = [[]];
  for (const line of [...run, ...missed].sort((one, other) => one - other)) {
    if (hasRun.has(line)) ranges.push([]);
    else ranges.at(-1)?.push(line);
  }
  return ranges.flatMap((lines) => (lines.length > 1 ? `${lines[0]}–${lines.at(-1)}` : lines.map(String))).join(", ");
}
