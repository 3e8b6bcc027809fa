import { parseJson } from "../../contracts/core/json.js";
import { remembering } from "../../contracts/core/remembering.js";
import { type Guess, likely, unsure } from "./guess.js";
import { startOf, termsOf } from "./words.js";

/** By an argument's key, and by its description where the key has several meanings. A row with both comes first. */
const BY_KEY = [
  ["branch", /\bbranch( name)?$/],
  ["branch", /^(head|base|ref|from|to|source|target)$/, /\bbranch/i],
  ["commit", /^(commit )?(sha|hash)$|^commit( id)?$/],
  ["person", /^((first|last|full|given|family|display|author|contact|customer) name|author|assignee|recipient)$/],
  ["slug", /^(owner|org|organi[sz]ation|login|user|username|user name|slug)$/],
  ["slug", /^(repo|repository|package|library|namespace|bucket|channel)( name)?$/, /^(?!.*\b(path|url|director))/is],
  ["identifier", /^(table|column|field|collection|database|db|schema|variable|symbol|function|class)( name)?$/],
  ["sheet", /\b(sheet|worksheet)( name)?$/],
  ["cells", /\b(range|cell)$/, /\b(cells?|[A-Z]\d:[A-Z]\d{1,3})\b/],
  ["identifier", /^new name$/, /\b(symbol|variable|function|identifier)/i],
  ["city", /^(city|location|place|address|origin|destination)$/, /^$|\b(city|place|address|location name)/i],
  ["country", /^country( code)?$/],
  ["programmingLanguage", /^(language|lang)$/, /\b(programming|code|syntax)/i],
  ["language", /^((source|target) )?(language|lang|locale)( code)?$/],
  ["phone", /\b(phone|telephone|mobile)( number)?$/],
  ["mimeType", /^(mime|media|content) ?type$/],
  ["extension", /\b(extension|ext)$/],
  ["selector", /\bselector$/],
  ["keyboardKey", /^key$/, /\b(press|keyboard)/i],
  ["httpMethod", /^(http )?(method|verb)$/, /^$|\b(http|GET|POST)\b/i],
  ["command", /^(shell |bash )?(command|cmd)( line)?$/],
  ["program", /^(source code|script|snippet|program)$/],
  ["program", /^(code|source|function)$/, /script|=>|\b(source|snippet|program|python|component|code to)/i],
  ["sentence", /^(title|subject|headline)$/],
] as const;

const BY_PROSE = [
  ["dateTime", /\b(ISO[ -]?8601|ISO (date|format|string)|RFC ?3339|date[- ]?time|timestamp)|YYYY-MM-DD[T ]HH/i],
  ["date", /\b(YYYY-MM-DD|dates?)\b(?![- ]?time)/i],
  ["month", /\bYYYY-MM\b(?!-)/i],
  ["time", /\bHH:MM/i],
  ["zone", /\b(time ?zone|IANA)\b/i],
  ["email", /\be-?mail\b/i],
  ["url", /\bur[li]\b(?![- ]?(encod|safe|friendly))/i],
  ["code", /\b(currency|upper[- ]?case)\b/i],
  ["colour", /\b(colou?r|hex)\b/i],
  ["json", /\bjson\b/i],
  ["csv", /\bcsv\b/i],
  ["commas", /\bcomma[- ]separated\b/i],
  ["version", /\b(semver|version)\b/i],
  ["expression", /\b((?<!regular )expression|formula)\b/i],
  ["slug", /\b(slug|kebab|lower[- ]?case|alphanumeric)\b/i],
] as const;

/** What a text is to look like. */
export type Form = (typeof BY_KEY)[number][0] | (typeof BY_PROSE)[number][0];

/** The forms that a description or a refusal mentions. */
export const formsIn = remembering((prose: string): Form[] =>
  BY_PROSE.flatMap(([form, mention]) => (mention.test(startOf(prose)) ? form : [])),
);

/** What a text argument is to look like. Prose mentions much in passing, so the key is surer. */
export function guessForms(key: string, description: string): Guess<Form[]> {
  const phrase = termsOf(key).join(" ");
  const prose = startOf(description).trim();
  const byKey = BY_KEY.findLast(([, name, mention]) => mention?.test(prose) && name.test(phrase));
  const [form] = byKey ?? BY_KEY.find(([, name, mention]) => !mention && name.test(phrase)) ?? [];
  return form ? likely([form]) : unsure(formsIn(`${phrase} ${prose}`));
}

const NUMBERS = [
  ["process", /\b(pid|process id)$/],
  ["port", /\bport$/],
  ["deadline", /\b(timeout|ttl|expir)/],
  ["wait", /\b(duration|delay|sleep|wait|interval)\b/],
  ["ordinal", /\b(number|index)$/],
  ["latitude", /\b(lat|latitude)$/],
  ["longitude", /\b(lon|lng|longitude)$/],
  ["year", /\byear$/],
  ["pixels", /^(viewport |image |window )?(width|height)$/],
] as const;

export type NumberForm = (typeof NUMBERS)[number][0];

/** What a number stands for. */
export function guessNumberForm(key: string): Guess<NumberForm | undefined> {
  const phrase = termsOf(key).join(" ");
  const form = NUMBERS.find(([, name]) => name.test(phrase))?.[0];
  return form ? likely(form) : unsure(undefined);
}

const LONGEST_EXAMPLE = 1500;

/** The JSON object or list that a description gives as an example, if it is one that parses. */
export const jsonExamplesIn = remembering((description: string): string[] => {
  const start = description.search(/\{\s{0,9}"|\[\s{0,9}[{"]/);
  const rest =
    start < 0 || !/json/i.test(startOf(description)) ? "" : description.slice(start, start + LONGEST_EXAMPLE);
  const ends = [...rest.matchAll(/[\]}]/g)].map(({ index }) => rest.slice(0, index + 1));
  const example = ends.map(parseJson).find((value) => value !== undefined);
  return example === undefined ? [] : [JSON.stringify(example)];
});

/** The things that a refusal says exist, as in "Available vaults: home, work". `kind` is then "vaults". */
export function thingsListedIn(refusal: string): { kind: string; names: string[] } | undefined {
  const [, kind, list = ""] =
    /\b(?:available|valid|known|allowed|existing) ([a-z]{1,30})(?: are)?: ?\[?([^\n\]]{1,400})/i.exec(
      startOf(refusal),
    ) ?? [];
  const names = list.split(",").map((name) => name.trim().replace(/^["'`]|["'`]?\.?$/g, ""));
  return kind ? { kind, names: names.filter((name) => /^[\w.-]{1,60}$/.test(name)) } : undefined;
}

/** Whether a refusal lists the values that would be accepted. */
export function listsValues(refusal: string): boolean {
  return (
    /valid|one of|must be|expected|supported|available|allowed/i.test(startOf(refusal)) && valuesIn(refusal).length > 1
  );
}

const LIST =
  /(?:e\.g\.|such as|one of|for example|must be|expected|:)[,:]? [([]?((?:[\w./+-]+(?:,? or |, | ?\| ?))+[\w./+-]*\w)/gi;

export const valuesListedIn = remembering((prose: string): string[] =>
  [...startOf(prose).matchAll(LIST)].flatMap(([, list = ""]) => list.split(/,? or |, | ?\| ?/)),
);

/** The values that a description or a refusal quotes or lists. */
export const valuesIn = remembering((whole: string): string[] => {
  const prose = startOf(whole);
  return [
    ...[...prose.matchAll(/(?<!\w)(["'`])(?![\s,])([^"'`\n]{2,60})\1(?!\w)/g)].map(([, , value = ""]) => value),
    ...valuesListedIn(prose),
    ...(/(?<=(?:e\.g\.|for example)[,:]? )[\w.:/+#-]*\w/i.exec(prose) ?? []),
  ];
});

const EXAMPLE =
  /(?:e\.g\.|for example|\bexamples?:|\bz\. ?B\.|par exemple|por e[jx]emplo|например|例如|示例|比如|例えば|[例如예][:：])[,:，：]? ?([^\n;；。()（）"'`“”]{2,80}?)(?=[\n;；。)）]|\.(?: |$)|$)/gi;

/** The examples that stand without quotes, each whole, as in "e.g. New York, Oslo". */
export const unquotedExamplesIn = remembering((prose: string): string[] =>
  [...startOf(prose).matchAll(EXAMPLE)]
    .flatMap(([, list = ""]) => list.split(/,? or |, |[，、或]/))
    .map((one) => one.trim())
    .filter((one) => one !== "" && one !== "etc"),
);

/** The values that a tool's description gives for one argument, as in `show(theme='dark')` or `"theme": "dark"`. */
export function valuesGivenTo(key: string, toolProse: string): string[] {
  return assignmentsIn(toolProse).flatMap(([name, value]) => (name === key ? value : []));
}

const assignmentsIn = remembering((prose: string): [key: string, value: string][] =>
  [...startOf(prose).matchAll(/(?<![\w.])(\w{1,40})["'`]? ?[:=] ?(["'])([^"'\n]{1,100})\2/g)].map(
    ([, key = "", , value = ""]) => [key, value],
  ),
);

/** The examples that a description gives, a URL first. Only for the sandbox, since one may name a real thing. */
export function examplesIn(description: string): string[] {
  const urls = startOf(description).match(/\bhttps?:\/\/[^\s"'`<>)]{0,300}[\w/=]/g) ?? [];
  return [...urls, ...jsonExamplesIn(description), ...valuesIn(description)];
}
