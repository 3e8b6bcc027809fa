import picocolors from "picocolors";
import { familyOf } from "../../contracts/core/check.js";
import { excerpt } from "../../contracts/core/json.js";
import { groupBy } from "../../contracts/core/lists.js";
import { counted } from "../../contracts/core/wording.js";
import { type Colours, mark } from "./check-lines.js";
import type { ControlResult, ControlsReport } from "./controls-report.js";
import { plainText } from "./plain-text.js";
import { VERDICT_WORDS } from "./summary.js";
import { FEW_CHECKS, renderTerminal, type TerminalOptions } from "./terminal.js";

/** In the order of the table: a survivor stands last, beside the verdict. */
const COLOURS = { "not-applicable": "dim", caught: "green", unproven: "yellow", survived: "red" } as const;
type Score = keyof typeof COLOURS;

export function renderControls(report: ControlsReport, useColour = false, options: TerminalOptions = {}): string {
  const colours = picocolors.createColors(useColour);
  const { controls, verdict } = report;
  const { verbose = controls.length <= FEW_CHECKS } = options;
  const having = (wanted: Score): ControlResult[] => controls.filter((control) => control.verdict === wanted);
  const [caught, idle, unproven] = [having("caught"), having("not-applicable"), having("unproven")];
  const families = [...groupBy(caught, ({ check }) => familyOf(check))].map(
    ([family, group]) =>
      `${mark("pass", colours)} ${family.padEnd(10)}   ${colours.dim(`${counted(group.length, "fault")} caught`)}`,
  );
  const idleLine = `${counted(idle.length, "fault")} could not be tried on this server; --verbose says why`;
  const totals = [
    `${caught.length} caught, ${having("survived").length} survived, ${idle.length} not applicable`,
    ...(unproven.length > 0 ? [`${unproven.length} unproven`] : []),
    ...(report.stopped ? [`and then the run stopped, because ${report.stopped.reason}`] : []),
  ];
  const listed = (verbose ? (Object.keys(COLOURS) as Score[]) : (["unproven", "survived"] as const)).flatMap(having);
  const blocks = [
    ...controls.flatMap((control) => (control.report ? [[renderTerminal(control.report, useColour).trimEnd()]] : [])),
    verbose ? [] : [...families, ...(idle.length > 0 ? [`${mark("skip", colours)} ${colours.dim(idleLine)}`] : [])],
    table(listed, colours),
    [`${colours.bold(colours[verdict === "pass" ? "green" : "red"](VERDICT_WORDS[verdict]))}  ${totals.join(", ")}`],
  ];
  return `${blocks.flatMap((lines) => (lines.length > 0 ? [lines.join("\n")] : [])).join("\n\n")}\n`;
}

function table(controls: ControlResult[], colours: Colours): string[] {
  if (controls.length === 0) return [];
  const width = (key: "check" | "fault"): number =>
    Math.max(key.length, ...controls.map((control) => control[key].length));
  const columns = ({ check, fault }: Pick<ControlResult, "check" | "fault">): string =>
    plainText(`${check.padEnd(width("check"))}  ${fault.padEnd(width("fault"))}`);
  const rows = controls.map((control) => {
    const reason = control.verdict === "caught" ? "" : colours.dim(`  ${plainText(excerpt(control.reason, 120))}`);
    return `${columns(control)}  ${colours[COLOURS[control.verdict]](control.verdict)}${reason}`;
  });
  return [colours.bold(`${columns({ check: "check", fault: "fault" })}  verdict`), ...rows];
}
