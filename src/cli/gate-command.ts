import { appendFileSync, existsSync } from "node:fs";
import { TARGET_KEYS } from "../config/merge.js";
import { type Invocation, type Resolved, resolveConfig } from "../config/resolve.js";
import { namingFile } from "../files/write.js";
import { runResolved } from "../gate/gate.js";
import { renderAnnotations, renderStepSummary } from "../report/github.js";
import { renderHtml } from "../report/html.js";
import { renderJson } from "../report/json.js";
import { renderJunit } from "../report/junit.js";
import { linesSummary } from "../report/lines.js";
import { plainText } from "../report/plain-text.js";
import { EXIT_CODES, type GateReport } from "../report/report.js";
import { renderTerminal, type TerminalOptions } from "../report/terminal.js";
import { measureLines, withLines, writeLcov } from "./measure-lines.js";
import { say, showNotes, showProgress, showStatus, USE_COLOUR, writeEach, writeOutput } from "./output.js";
import { requireOutputs } from "./require-outputs.js";
import { stopSignal } from "./signals.js";
import { STARTER } from "./starter.js";

const RENDERERS = { json: renderJson, junit: renderJunit, html: renderHtml };
const FORMATS = Object.keys(RENDERERS) as (keyof typeof RENDERERS)[];

export async function gateCommand(invocation: Invocation): Promise<number> {
  if (!invocation.config && TARGET_KEYS.every((key) => !invocation[key]) && existsSync(STARTER.config))
    process.stderr.write(
      `With no target this judges the reference server. For yours, add --config ${STARTER.config}\n`,
    );
  const resolved = await resolveConfig(invocation);
  const { config } = resolved;
  requireOutputs(resolved, { json: config.json, junit: config.junit, html: config.html, lcov: config.lcov });
  showNotes(resolved.notes);
  showStatus("starting the server");
  const signal = stopSignal();
  const report = await runResolved(resolved, { onProgress: showProgress, signal }).finally(() => showStatus(""));
  // An update has changed the scenarios, so they are read again.
  const current = config.lcov && config.updateScenarios ? await resolveConfig(invocation) : resolved;
  const lines = config.lcov ? await measureLines(current, config.maxSeconds, signal) : {};
  presentReport(withLines(report, lines), resolved, { closing: linesSummary(lines) });
  // An update that was asked for and not made must not pass for one.
  return EXIT_CODES[config.updateBaseline && !report.baseline?.updated ? "none" : report.verdict];
}

interface Presentation extends TerminalOptions {
  /** Lines to print after the verdict. */
  closing?: string[];
}

/** Prints the report, and writes it in each format that the config asks for. */
export function presentReport(
  report: GateReport,
  { config }: Resolved,
  { closing = [], ...options }: Presentation = {},
): void {
  const { GITHUB_ACTIONS, GITHUB_STEP_SUMMARY } = process.env;
  const text = [
    GITHUB_ACTIONS ? renderAnnotations(report) : "",
    renderTerminal(report, USE_COLOUR, { verbose: config.verbose, ...options }),
    config.updateBaseline && !report.baseline?.updated
      ? "The run is incomplete, so the baseline was not written.\n"
      : "",
    ...closing.map((line) => `${plainText(line)}\n`),
  ];
  const summary = GITHUB_ACTIONS && GITHUB_STEP_SUMMARY;
  writeEach([
    () =>
      say(
        text.join(""),
        [...FORMATS, "lcov" as const].some((format) => config[format] === "-"),
      ),
    ...FORMATS.map((format) => () => config[format] && writeOutput(config[format], RENDERERS[format](report))),
    () => writeLcov(config.lcov, report.coverage),
    () => summary && namingFile(summary, () => appendFileSync(summary, renderStepSummary(report))),
  ]);
}
