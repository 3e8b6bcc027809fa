import { remembering } from "../../contracts/core/remembering.js";
import { startOf } from "./words.js";

const FORMS: [style: string, mention: RegExp][] = [
  ["dateTime", /\b(ISO[ -]?8601|ISO (date|format|string)|RFC ?3339|date[- ]?time|timestamp)|YYYY-MM-DD[T ]HH/i],
  ["date", /\b(YYYY-MM-DD|dates?)\b(?![- ]?time)/i],
  ["month", /\bYYYY-MM\b(?!-)/i],
  ["time", /\bHH:MM/i],
  ["zone", /\b(time ?zone|IANA)\b/i],
  ["email", /\be-?mail\b/i],
  ["url", /\bur[li]\b/i],
  ["code", /\b(currency|upper[- ]?case)\b/i],
  ["colour", /\b(colou?r|hex)\b/i],
  ["json", /\bjson\b/i],
  ["csv", /\bcsv\b/i],
  ["commas", /\bcomma[- ]separated\b/i],
  ["version", /\b(semver|version)\b/i],
  ["expression", /\b(expression|formula)\b/i],
  ["slug", /\b(slug|kebab|lower[- ]?case|alphanumeric)\b/i],
];

const LIST =
  /(?:e\.g\.|such as|one of|for example|must be|expected|:)[,:]? [([]?((?:[\w./+-]+(?:,? or |, | ?\| ?))+[\w./+-]*\w)/gi;

/** The styles of value that a key, a description or a refusal asks for. */
export const formsIn = remembering((prose: string): string[] =>
  FORMS.flatMap(([style, mention]) => (mention.test(startOf(prose)) ? style : [])),
);

/** The values that a description or a refusal quotes or lists. */
export const valuesIn = remembering((whole: string): string[] => {
  const prose = startOf(whole);
  return [
    ...[...prose.matchAll(/(?<!\w)(["'`])([^"'`\n]{1,60})\1(?!\w)/g)].map(([, , value = ""]) => value),
    ...[...prose.matchAll(LIST)].flatMap(([, list = ""]) => list.split(/,? or |, | ?\| ?/)),
    ...(/(?<=(?:e\.g\.|for example)[,:]? )[\w.:/+#-]*\w/i.exec(prose) ?? []),
  ];
});
