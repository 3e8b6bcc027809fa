import { type AnswerChange, isBreakage, type ToolChanges } from "../../contracts/core/answer-changes.js";
import { excerpt } from "../../contracts/core/json.js";
import { sum } from "../../contracts/core/lists.js";
import { commonLength, counted, figure } from "../../contracts/core/wording.js";

const EXAMPLE_LENGTH = 140;
/** How much of what two examples begin with alike is shown before their first difference. */
const LEAD_LENGTH = 50;

export interface ChangeLine {
  text: string;
  role: "title" | "tool" | "way" | "expected" | "actual" | "advice";
}

/** The summary of changed answers as every format shows it, and how to accept them. */
export function changeLines(changes: ToolChanges[]): ChangeLine[] {
  return [...summaryLines(changes), ...adviceLines(changes.filter(({ accepted }) => !accepted))];
}

/** Nothing is left out, since this is what the user accepts. */
export function summaryLines(changes: ToolChanges[]): ChangeLine[] {
  const [accepted, open] = [changes.filter((one) => one.accepted), changes.filter((one) => !one.accepted)];
  return [...groupLines("Accepted", accepted), ...groupLines("Changed", open)];
}

function groupLines(title: string, changes: ToolChanges[]): ChangeLine[] {
  if (changes.length === 0) return [];
  const answers = counted(sum(changes.map(({ changed }) => changed)), "answer");
  return [
    { role: "title", text: `${title}: ${answers} of ${counted(changes.length, "tool")} (- recorded, + today)` },
    ...changes
      .toSorted((one, other) => weightOf(other) - weightOf(one))
      .flatMap(({ tool, changed, played, ways }): ChangeLine[] => [
        { role: "tool", text: `  ${excerpt(tool)}: ${figure(changed)} of ${counted(played, "answer")}` },
        ...ways.flatMap(wayLines),
      ]),
  ];
}

/** Tools that may be broken come first, and those that only warn last. */
function weightOf({ ways }: ToolChanges): number {
  return Number(ways.some(isBreakage)) + Number(ways.some(({ severity }) => severity === "fail"));
}

function wayLines({ count, how, severity, example: { args, before, after } }: AnswerChange): ChangeLine[] {
  const alike = commonLength(before ?? "", after ?? "");
  const short = (text: string): string =>
    excerpt(alike > 2 * LEAD_LENGTH ? `…${text.slice(alike - LEAD_LENGTH)}` : text, EXAMPLE_LENGTH);
  const call = args ? `, as for ${excerpt(args, EXAMPLE_LENGTH)}` : "";
  return [
    { role: "way", text: `    ${figure(count)} × ${excerpt(how)}${severity === "warn" ? " (a warning)" : ""}${call}` },
    ...(before === undefined ? [] : [{ role: "expected", text: `      - ${short(before)}` } as const]),
    ...(after === undefined ? [] : [{ role: "actual", text: `      + ${short(after)}` } as const]),
  ];
}

function adviceLines(open: ToolChanges[]): ChangeLine[] {
  if (open.length === 0) return [];
  const text = open.some(({ ways }) => ways.some(isBreakage))
    ? "→ A tool that now fails may be broken. If you meant it, add --update-scenarios --tool NAME, or --tool '*' for all."
    : "→ If you meant all of this, add --update-scenarios. With --tool NAME it accepts only that tool's changes.";
  return [{ role: "advice", text }];
}
