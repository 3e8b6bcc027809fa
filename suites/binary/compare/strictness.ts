// How far an answer is held to the file, where a binding describes its tool or the gate inferred that.
import type { Source } from "../../../contracts/binary/binding.js";
import type { Strictness } from "../../../contracts/binary/description.js";
import { excerpt } from "../../../contracts/core/json.js";
import type { Outcome } from "../../../contracts/core/outcome.js";
import { counted } from "../../../contracts/core/wording.js";
import type { Comparison } from "./match-rows.js";
import type { Mistake } from "./rows.js";

/** An inferred list that lacks more than this is taken to be cut or filtered. */
const FEW_MISSING = { rows: 3, share: 0.1 };
const GUESS_ADVICE =
  "This only warns, since nothing but a name says what the field means. Describe the tool in the binding to be sure.";

export const isMissing = ({ code }: Mistake): boolean => /^(missing|no)-|^listing-(short|empty)$/.test(code);
export const isUnknown = ({ code }: Mistake): boolean => /^invented-|^function-in-padding$|^call-outside$/.test(code);

/** Drops or softens the mistakes that the source is not held to. */
export function heldTo(
  { missing = "fail", unknown, isInferred }: Strictness & Pick<Source, "isInferred">,
  { compared, mistakes }: Comparison,
): Comparison {
  const lacking = mistakes.filter(isMissing);
  const others = mistakes.filter((one) => !isMissing(one) && !(unknown === "ignore" && isUnknown(one)));
  const lacksMany = lacking.length > FEW_MISSING.rows && lacking.length > FEW_MISSING.share * compared;
  const isStrict = missing === "fail" && !(isInferred && lacksMany);
  const kept = [...others, ...(isStrict ? lacking : missing === "ignore" ? [] : asOneWarning(lacking))];
  const ignored = mistakes.length - others.length - (missing === "ignore" ? 0 : lacking.length);
  return { compared: Math.max(0, compared - ignored), mistakes: kept };
}

function asOneWarning([first, ...others]: Mistake[]): Mistake[] {
  if (!first) return [];
  const more = others.length > 0 ? `, as it does ${counted(others.length, "other")}` : "";
  const advice = "If the list is cut or filtered on purpose, say so in the reply or in the tool's description.";
  return [{ code: "incomplete-answer", message: excerpt(first.message, 300) + more, advice, severity: "warn" }];
}

/** Compares twice: what is wrong without the guessed fields fails, and what is wrong only with them warns. */
export function withGuessedFields<Row extends object>(
  { guessed }: Strictness,
  rows: Row[],
  compare: (rows: Row[]) => Comparison,
): Comparison {
  if (!Array.isArray(guessed) || guessed.length === 0) return compare(rows);
  const unsure = Object.fromEntries(guessed.map((field) => [field, undefined]));
  const [sure, all] = [compare(rows.map((row) => ({ ...row, ...unsure }))), compare(rows)];
  const known = new Set(sure.mistakes.map(({ signature }) => signature));
  const [first, ...others] = all.mistakes.filter((one) => !known.has(one.signature) && !isMissing(one));
  if (!first) return sure;
  const more = others.length > 0 ? `, and ${counted(others.length, "other row")} like it` : "";
  const warning: Mistake = {
    code: "guessed-field-wrong",
    signature: guessed.join(", "),
    message: first.message + more,
    advice: GUESS_ADVICE,
    severity: "warn",
  };
  return { compared: sure.compared, mistakes: [...sure.mistakes, warning] };
}

/** Where the whole answer rests on a guess, its first finding stands for all, and warns. */
export function unlessGuessed({ guessed }: Strictness, outcome: Outcome): Outcome {
  if (guessed !== true) return outcome;
  const findings = outcome.findings
    .slice(0, 1)
    .map((finding) => ({ ...finding, advice: GUESS_ADVICE, severity: "warn" as const }));
  return { ...outcome, findings };
}
