import picocolors from "picocolors";
import type { Mutant } from "../../contracts/core/code.js";
import { excerpt } from "../../contracts/core/json.js";
import { groupBy } from "../../contracts/core/lists.js";
import { counted, figure, firstFew, percent } from "../../contracts/core/wording.js";
import type { Colours } from "./check-lines.js";
import { linesRunLine } from "./lines.js";
import { plainText } from "./plain-text.js";
import type { LinesReport, Verdict } from "./report.js";
import { VERDICT_WORDS } from "./summary.js";
import type { TerminalOptions } from "./terminal.js";

export interface MutantResult extends Pick<Mutant, "file" | "line" | "from" | "to" | "kind"> {
  verdict: "caught" | "survived" | "not-run";
  /** The failure that caught it, or why nothing did. */
  reason: string;
  /** What stands beside `from` on its line: in the source if a map holds that, or else in the JavaScript that runs. */
  before: string;
  after: string;
}

export interface MutantsReport {
  formatVersion: 1;
  /** `fail`: a mutant survived under `--strict`. `none`: the run ended early. */
  verdict: Verdict;
  stopped?: { reason: string };
  seed: number;
  /** No fault is planted in such a run. */
  controls: [];
  /** How many mutants there were to draw from. */
  available?: number;
  coverage?: LinesReport;
  mutants: MutantResult[];
}

const CONTEXT_LENGTH = 40;
const CHANGE_LENGTH = 60;

export function renderMutants(report: MutantsReport, useColour = false, { verbose }: TerminalOptions = {}): string {
  const colours = picocolors.createColors(useColour);
  const { mutants, verdict, stopped, seed, available, coverage } = report;
  const having = (wanted: MutantResult["verdict"]): MutantResult[] => mutants.filter((one) => one.verdict === wanted);
  const [caught, survived, notRun] = [having("caught"), having("survived"), having("not-run")];
  const listed = (title: string, some: MutantResult[]): string[] =>
    some.length > 0 ? [colours.bold(title), ...some.map((mutant) => diffLine(mutant, colours))] : [];
  const byFile = [...groupBy(notRun, ({ file }) => file)].map(([file, some]) =>
    plainText(`  ${file}: ${firstFew([...new Set(some.map(({ line }) => String(line)))], 12)}`),
  );
  const totals = [
    `${caught.length} of ${counted(mutants.length, "mutant")} caught (${percent(caught.length, mutants.length)})`,
    `${survived.length} survived`,
    `${notRun.length} not run`,
    ...(stopped ? [`and then the run stopped, because ${stopped.reason}`] : []),
  ];
  // Without --strict there is a measure, and nothing that could fail.
  const word = verdict === "pass" ? "" : `${colours.bold(colours.red(VERDICT_WORDS[verdict]))}  `;
  const blocks = [
    verbose ? listed("Caught", caught) : [],
    verbose || notRun.length === 0
      ? listed("Not run by any scenario", notRun)
      : [colours.bold("Not run by any scenario, by line"), ...byFile],
    listed("Survived", survived),
    [
      ...(coverage ? [plainText(linesRunLine(coverage))] : []),
      ...(available ? [`Seed ${seed} drew these from ${figure(available)} possible mutants.`] : []),
      word + colours.bold(totals.join(", ")),
    ],
  ];
  return `${blocks.flatMap((lines) => (lines.length > 0 ? [lines.join("\n")] : [])).join("\n\n")}\n`;
}

/** As in `src/cart.ts:12  if (count «> → >=» 9) {`. */
function diffLine({ file, line, from, to, before, after, verdict, reason }: MutantResult, colours: Colours): string {
  const left = before.length > CONTEXT_LENGTH ? `…${before.slice(-CONTEXT_LENGTH)}` : before;
  const shown = (text: string): string => plainText(excerpt(text, CHANGE_LENGTH));
  const replacement = to === ";" || !to.trim() ? "nothing" : shown(to.trim());
  const change = `«${colours.red(shown(from))} → ${colours.green(replacement)}»`;
  const note = verdict === "survived" && reason !== "no answer changed" ? colours.dim(`  (${reason})`) : "";
  const right = plainText(after.length > CONTEXT_LENGTH ? `${after.slice(0, CONTEXT_LENGTH)}…` : after);
  return `  ${colours.cyan(plainText(`${file}:${line}`))}  ${plainText(left)}${change}${right}${note}`;
}
