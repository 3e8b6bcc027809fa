import { commonLength } from "../../contracts/core/wording.js";
import { type ComparisonOptions, differenceBetween } from "../../engine/learn/volatile.js";
import { bySide, SIDES, type SideName } from "./metrics.js";
import type { Receipt } from "./receipts/format.js";

const CHARACTERS_BEFORE = 60;
const CHARACTERS_SHOWN = 240;

export interface AnswerDifference {
  subject: string;
  /** Set where one build's own trials disagree. `before` and `after` are then an earlier and a later answer of it. */
  unstable?: SideName;
  /** The text around the first place that differs. Null where that side gave no such answer. */
  before: string | null;
  after: string | null;
}

type Answer = Receipt["answers"][number];

/** Only what the earlier build answered is held against the later: a structured value may be new, unless `exact`. */
export function compareAnswers(
  receipts: Receipt[],
  rules: ComparisonOptions,
): { compared: number; differences: AnswerDifference[] } {
  const of = (name: SideName): Receipt[] => receipts.filter(({ side }) => side === name);
  if (SIDES.some((side) => of(side).length === 0)) return { compared: 0, differences: [] };
  const held = rules.exact ? receipts : of("before");
  const subjects = [...new Set(held.flatMap(({ answers }) => answers.map(({ subject }) => subject)))];
  const atTheTime = { ...rules, nows: receipts.map(({ runStartedAt }) => Date.parse(runStartedAt)) };
  const differences = subjects.flatMap((subject) => {
    const given = bySide((side) => of(side).map(({ answers }) => answers.find((answer) => answer.subject === subject)));
    const difference = differenceIn(given, atTheTime);
    return difference ? [{ subject, ...difference }] : [];
  });
  return { compared: subjects.length, differences };
}

/** By value where the receipts hold whole answers, and by digests where they do not. */
function differenceIn(
  given: Record<SideName, (Answer | undefined)[]>,
  rules: ComparisonOptions,
): Omit<AnswerDifference, "subject"> | undefined {
  const all = [...given.before, ...given.after];
  const key = all.every((answer) => !answer || answer.steadyDigest) ? "steadyDigest" : "digest";
  if (all.every((answer) => answer?.[key] === all[0]?.[key])) return undefined;
  if (all.every((answer) => answer?.isWhole)) {
    const befores = given.before.map((answer) => answer?.text);
    const changed = given.after.find((answer) => differenceBetween(befores, answer?.text, rules));
    return changed && around(given.before[0], changed);
  }
  for (const side of SIDES) {
    const [first, ...later] = given[side];
    const other = later.findIndex((answer) => answer?.[key] !== first?.[key]);
    if (other !== -1) return { unstable: side, ...around(first, later[other]) };
  }
  return around(given.before[0], given.after[0]);
}

function around(before: Answer | undefined, after: Answer | undefined): Pick<AnswerDifference, "before" | "after"> {
  const [first = "", second = ""] = [before?.text, after?.text];
  const start = first === second ? 0 : Math.max(0, commonLength(first, second) - CHARACTERS_BEFORE);
  const end = start + CHARACTERS_SHOWN;
  const shown = (text: string): string =>
    `${start > 0 ? "…" : ""}${text.slice(start, end)}${text.length > end ? "…" : ""}`;
  return { before: before ? shown(first) : null, after: after ? shown(second) : null };
}
