import type { JsonObject } from "../../contracts/core/json.js";
import { remembering } from "../../contracts/core/remembering.js";
import { guessNumberForm } from "./forms.js";
import { certain, type Guess, likely, unsure } from "./guess.js";
import { guessPagingRole } from "./paging.js";
import { phraseOf, startOf, termsOf, wordsOf } from "./words.js";

/** What a value is for. `name` is anything that is none of the others. */
export type Kind = (typeof KINDS)[number][0] | "cursor" | "name";

const KINDS = [
  ["id", /\b(id|uuid|guid|handle|token|hash|etag|sha(sum)?|digest|revision|ref|identifier)$/],
  ["url", /\b(url|uri|href|link|endpoint|website|webhook|host|hostname|domain)$/],
  ["email", /\b(email|mail)$/],
  [
    "date",
    /\b(date|due|deadline|since|until|time|timestamp|at|start|end|when|day|before|after|check (in|out))$|^date (from|to)$/,
  ],
  ["sql", /\bsql\b/],
  ["glob", /\b(pattern|glob|exclude|include|ignore)$/],
  [
    "excerpt",
    /^(old|find|search|original|target) (text|string|str|content)$|^((str|string|text|regex) )?match( text| string)?$/,
  ],
  ["query", /\b(query|q|search|term|keyword|filter|prefix|contain|find|regex)$/],
  ["folder", /\b(dir|directory|folder|root|cwd|workdir)( path| name)?$/],
  ["path", /(path|(?<!pro)file|filename|file name)$/],
  ["label", /\b(type|tag|label|category|status|kind|group|topic|role)$/],
  ["text", /\b(content|text|body|description|message|note|detail|comment|summary|observation|value|data|result)$/],
] as const;

/** A key in some arguments or reply. */
export interface Label {
  /** Those of the key, in the singular. */
  words: string[];
  /** What it belongs to: the words of the key above it, or the nouns of the tool's name. */
  owner: string[];
  kind: Kind;
}

const guessFromKey = remembering((key: string): Guess<Kind> => {
  const paging = guessPagingRole(key);
  if (paging.value === "cursor") return { ...paging, value: "cursor" };
  const phrase = termsOf(key).join(" ");
  const kind = KINDS.find(([, pattern]) => pattern.test(phrase))?.[0];
  return kind ? likely(kind) : unsure("name");
});

/** As in "The id of the owner" or "Array of task IDs", but not "Search by id" or "Name or id". */
const OPENS_WITH_ID =
  /^\W{0,4}((an?|the|optional|array|list|of) ){0,4}((?!(by|or|and|with|without) )\w{1,30} ){0,2}(id|uuid|identifier)s?\b/i;

/** What an argument, or a field of a reply, is for. Its format decides, then its key, then the prose about it. */
export function guessKind(key: string, schema: JsonObject = {}, toolProse = ""): Guess<Kind> {
  const format = String(schema.format ?? "");
  if (/date|time/.test(format)) return certain("date");
  if (/ur[il]|iri|host/.test(format)) return certain("url");
  if (format === "email" || format === "uuid") return certain(format === "uuid" ? "id" : "email");
  const named = guessFromKey(key);
  const description = startOf(String(schema.description ?? ""));
  if (named.value === "query" && /\b(sql|select)\b/i.test(description)) return likely("sql");
  if (named.value === "glob" && saysText(description)) return likely("query");
  const prose = startOf(`${description} ${toolProse}`);
  const takesSql =
    /\b(sql|sqlite|postgres(ql)?|mysql|select query)\b/i.test(prose) || /\b(SELECT|INSERT|DDL)\b/.test(prose);
  if (takesSql && /^(query|queries|statements?|ddl)$/i.test(key) && !/search/i.test(description)) return likely("sql");
  if (named.sure !== "unsure") return named;
  // `after` is a cursor in some tools and a date in others.
  if (named.value === "cursor" && /cursor|pag/i.test(description)) return likely("cursor");
  if (named.value === "cursor") return /YYYY|ISO|\b(date|time)/i.test(description) ? likely("date") : named;
  if (/YYYY|ISO[ -]?8601/.test(description)) return likely("date");
  if (/\b(ref|reference|id|identifier) (from|returned|shown)\b/i.test(description) || OPENS_WITH_ID.test(description))
    return unsure("id");
  if (/\be-?mail\b/i.test(description)) return unsure("email");
  if (/\bpath\b/i.test(description)) return unsure("path");
  const isEnd = /^(source|src|destination|dest|target|from|to)$/.test(termsOf(key).join(" "));
  return isEnd && /\b(file|path|folder|director)/i.test(toolProse) ? unsure("path") : named;
}

/** Whether a pattern is for what files hold, and not for their names. */
function saysText(description: string): boolean {
  return /\b(regex|regular expression|text|content)/i.test(description) && !/\b(glob|file)/i.test(description);
}

/** The schema of an argument of which only the name is known. */
export function guessSchemaByName(key: string): JsonObject {
  const words = wordsOf(key);
  if (/^(is|has|include|with|use|show)$/.test(words[0] ?? "")) return { type: "boolean" };
  if (/^(limit|offset|count|depth|size|max|min|page)$/.test(words.at(-1) ?? "")) return { type: "integer" };
  return words.at(-1) === termsOf(key).at(-1) ? { type: "string" } : { type: "array", items: { type: "string" } };
}

export function labelOf(key: string, owner: string[]): Label {
  return { words: termsOf(key), owner, kind: guessFromKey(key).value };
}

/** Whether a key says which thing is meant. */
export function isNaming({ kind, words }: Label): boolean {
  return kind === "id" || /^(name|title|number|key|slug|code|sku|login|username)$/.test(words.at(-1) ?? "");
}

const LOCATOR_WORD =
  /^(.*(path|url|uri|file|filename|dirname|hostname)|dir|director(y|ie)|folder|cwd|workdir|root|workspace|glob|href|link|host|domain|site|website|endpoint|server|proxy|webhook|addr|address|ip|port|socket|dsn|email|repo|repository|remote|src|source|dest|destination|target)s?$/;
const LOCATOR_PROSE =
  /\b(\w{0,20}paths?|urls?|uris?|hosts?|hostnames?|director(y|ies)|folders?|files?|filenames?|endpoints?|domains?|ip)\b|:\/\//i;
const LOCATOR_FORMAT = /uri|url|iri|host|ipv|email|path/i;

/** Whether a value here would name a file, a host, a URL or a process. We never make one up, so doubt means yes. */
export function isLocator(name: string, shape: JsonObject): boolean {
  if (guessNumberForm(name).value === "process") return true;
  if (shape.type === "integer" || shape.type === "number")
    return wordsOf(name).some((word) => word === "port" || word === "pid");
  // An id is often described by what it stands for, such as a file.
  if (wordsOf(name).at(-1) === "id" && !wordsOf(name).some((word) => LOCATOR_WORD.test(word)))
    return LOCATOR_FORMAT.test(String(shape.format ?? ""));
  const prose = [shape.description, shape.title, shape.pattern, shape.default]
    .filter((text) => typeof text === "string")
    .join(" ");
  return (
    wordsOf(name).some((word) => word !== "profile" && LOCATOR_WORD.test(word)) ||
    LOCATOR_PROSE.test(prose) ||
    LOCATOR_FORMAT.test(String(shape.format ?? ""))
  );
}

/** A number that says how long the tool is to take. */
export function isWaitName(name: string): boolean {
  return /^((duration|delay|sleep|wait)( time| for)?( in)?( ms| s| secs?| seconds| millis| milliseconds)?|seconds)$/.test(
    phraseOf(name),
  );
}

/** Whether a tool may accept here only a value that its user knows, such as an id or a name, and no made-up one. */
export function mayNeedRealValue(name: string, { type }: JsonObject): boolean {
  const last = termsOf(name).at(-1) ?? "";
  if (type === "integer" || type === "number") return /^(id|number|index|no|num|line)$/.test(last);
  const isFreeText =
    /^(q|query|search|term|keyword|text|message|content|body|prompt|question|title|description|comment|note|thought)$/;
  return type !== "string" || !isFreeText.test(last);
}

/** Whether the key of a list, such as `items` or `data`, says nothing about what is in it. */
export function mayHoldAnyRows(key: string): boolean {
  return /^(|item|result|data|row|record|entry|value|node|list|content|hit)$/.test(termsOf(key).join(" "));
}

/** Whether an argument repeats another, as `confirmPath` does. */
export function isConfirmation(key: string): boolean {
  return termsOf(key).some((word) => word.startsWith("confirm"));
}

/** Whether an argument names something that is to be made, and so should not exist yet. */
export function namesSomethingNew({ words }: Label): boolean {
  return words.some((word) => /^(new|dest|destination|output|out|title)$/.test(word));
}

/** Whether an argument names where a thing was before it is moved. */
export function namesOldPlace({ words }: Label): boolean {
  return /^(source|src|from|old)/.test(words.join());
}

/** Whether an argument names another thing than the one being made, as the `bookName` of a new chapter does. */
export function refersToAnother(label: Label, description: string): boolean {
  const { words, owner } = label;
  const named =
    words.length > 1 && isNaming(label) ? words.at(-2) : /\bname of (?:the|an?) (\w+)/i.exec(startOf(description))?.[1];
  const isRole = /^(parent|owner|assignee)$/.test(words.join());
  return isRole || namesAnEnd(label) || (named !== undefined && !owner.includes(named));
}

/** Whether an argument names one end of a link or of a transfer. */
export function namesAnEnd({ words }: Label): boolean {
  return /^(from|to|source|target)$/.test(words.join());
}

/** Whether a path is that of a folder, by the words of its tool or by its description. */
export function mayBeFolder({ kind, words, owner }: Label, description: string): boolean {
  if (kind === "path" && words.some((word) => word.startsWith("file"))) return false;
  const saysFolder =
    /\b(director|folder|repository|project root)/i.test(description) && !/\bfile|\w\.[a-z]{2,4}\b/i.test(description);
  return kind === "folder" || (kind === "path" && (saysFolder || owner.some((word) => /^dir|folder|tree/.test(word))));
}

/** Whether a path may name a folder as well as a file. */
export function mayBeEither(description: string): boolean {
  return /\b(files?(\(s\))? (or|and) (an? )?(director|folder)|(director(y|ies)|folders?) (or|and) (an? )?file)/i.test(
    startOf(description),
  );
}

/** Whether a text is a whole document, and not a line about one. */
export function isDocument({ kind, words }: Label): boolean {
  return kind === "text" && /content|body|^text$/.test(words.join(" "));
}

/** `bare` is a name without any folder. */
export type PathSpelling = "absolute" | "relative" | "bare" | "uri";

/** How a path is to be written, by its key and by what its description or a refusal says. */
export function guessPathSpelling(key: string, prose: string): Guess<PathSpelling | undefined> {
  const text = startOf(`${phraseOf(key)} ${prose}`);
  if (/file:\/\/|\b(file|document) UR[IL]/i.test(text)) return likely("uri");
  if (/\b(without|no|not contain)( any)? (path|slash|folder|director)/i.test(text)) return likely("bare");
  const [isAbsolute, isRelative] = [/\b(absolute|full path)/i.test(text), /\brelative\b/i.test(text)];
  if (isAbsolute !== isRelative) return likely(isAbsolute ? "absolute" : "relative");
  return unsure(undefined);
}
