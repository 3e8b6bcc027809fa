import { at, type JsonObject } from "../../contracts/core/json.js";
import { remembering } from "../../contracts/core/remembering.js";
import { isNumeric, type Shape } from "../schema/shapes.js";
import { isLimitName, isOffsetName, wordsOf } from "./names.js";

/** What a value is for, as far as its name tells. */
export type Kind = (typeof KINDS)[number][0] | "name";

const KINDS = [
  ["cursor", /\b(cursor|continuation|(page|next) token)$/],
  ["id", /\b(id|uuid|guid|handle|token|hash|etag|sha\w*|digest|revision|ref|identifier)$/],
  ["url", /\b(url|uri|href|link|endpoint|website|webhook|host|hostname|domain)$/],
  ["email", /\b(email|mail)$/],
  [
    "date",
    /\b(date|due|deadline|since|until|time|timestamp|at|start|end|when|day|before|after|check (in|out))$|^date (from|to)$/,
  ],
  ["sql", /\bsql\b/],
  ["glob", /\b(pattern|glob|exclude|include|ignore)$/],
  ["excerpt", /^(old|find|search|original|target) (text|string|str|content)$/],
  ["query", /\b(query|q|search|term|keyword|filter|prefix|contain|find|regex)$/],
  ["folder", /\b(dir|directory|folder|root|cwd|workdir)( path| name)?$/],
  ["path", /(path|file|filename|file name)$/],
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

/** A place in a tool's arguments that takes one value. */
export interface Slot extends Label {
  /** What is learnt of it is kept under this. */
  id: string;
  key: string;
  shape: Shape;
  /** What its schema, and the list around it, say in prose. */
  description: string;
  /** What the tool's refusals have said that may be about it. */
  complaints: string;
  /** The terms of the tool's name and description. */
  context: string[];
  /** It is one of a list. */
  isItem: boolean;
}

export type Intent = "read" | "create" | "change" | "remove";

const VERBS: [Intent, string][] = [
  ["remove", "delete remove clear reset drop purge close forget destroy terminate stop prune archive cancel wipe"],
  ["create", "create add new write insert save store put make start init plan planning remember register"],
  ["change", "update edit set move rename mark toggle append complete approve"],
  ["read", "get list read search find show view describe count stat status info recall lookup fetch detail"],
  ["read", "browse retrieve history summary overview"],
];

const INTENTS = new Map(VERBS.flatMap(([intent, verbs]) => verbs.split(" ").map((verb) => [verb, intent])));

/** The last word of a key that says which thing is meant. */
const NAMING = /^(name|title|number|key|slug|code|sku|login|username)$/;

function singular(word: string): string {
  return word.replace(/ies$/, "y").replace(/(?<![su])s$/, "");
}

export const termsOf = remembering((name: string) => wordsOf(name).map(singular));

export const kindByName = remembering(
  (key: string): Kind => KINDS.find(([, pattern]) => pattern.test(termsOf(key).join(" ")))?.[0] ?? "name",
);

function intentOfWord(word: string): Intent | undefined {
  return INTENTS.get(word) ?? (/^(stat|detail)s$/.test(word) ? "read" : undefined);
}

export const nounsOf = remembering((tool: string): string[] =>
  wordsOf(tool)
    .filter((word) => !intentOfWord(word))
    .map(singular),
);

/** Undefined if neither the tool's hint nor its name says what it does. */
export function statedIntentOf({ name, annotations }: JsonObject & { name: string }): Intent | undefined {
  const readOnly = at(annotations, "readOnlyHint");
  if (readOnly === true) return "read";
  const intent = wordsOf(name).map(intentOfWord).find(Boolean);
  return intent === "read" && readOnly === false ? "change" : intent;
}

export function intentOf(tool: JsonObject & { name: string }): Intent {
  return statedIntentOf(tool) ?? "change";
}

export function labelOf(key: string, owner: string[]): Label {
  return { words: termsOf(key), owner, kind: kindByName(key) };
}

/** Where the key says little, the schema's format and prose decide. */
export function kindOf({ words, kind }: Label, shape: Shape, description: string, toolProse: string): Kind {
  const format = String(shape.format ?? "");
  if (/date|time/.test(format)) return "date";
  if (/ur[il]|iri|host/.test(format)) return "url";
  if (format === "email" || format === "uuid") return format === "uuid" ? "id" : "email";
  if (kind === "query" && /\b(sql|select)\b/i.test(description)) return "sql";
  if (kind !== "name") return kind;
  if (/YYYY|ISO[ -]?8601/.test(description)) return "date";
  if (/\be-?mail\b/i.test(description)) return "email";
  if (/\bpath\b/i.test(description)) return "path";
  const isEnd = /^(source|src|destination|dest|target|from|to)$/.test(words.join(" "));
  return isEnd && /\b(file|path|folder|director)/i.test(toolProse) ? "path" : "name";
}

export function isPaging({ key, words }: Slot): boolean {
  return isLimitName(key) || isOffsetName(key) || /\b(limit|max|head|tail|page|top|depth)\b/.test(words.join(" "));
}

/** The kind of thing that a key is about: the `book` of `bookId`, or else what the key belongs to. */
function about({ words, owner }: Label): string[] {
  return words.length > 1 ? words.slice(0, -1) : owner;
}

export function isNaming({ kind, words }: Label): boolean {
  return kind === "id" || NAMING.test(words.at(-1) ?? "");
}

/** How likely it is that a value seen under `seen` belongs in the slot, from 0 to 4. */
export function affinity(slot: Slot, seen: Label): number {
  const [wanted = "", found = ""] = [slot.words.at(-1), seen.words.at(-1)];
  const sameThing = about(slot).some((word) => about(seen).includes(word));
  const names = isNaming(seen);
  if (seen.kind === "excerpt") return 0;
  if (slot.kind === "cursor" || seen.kind === "cursor") return slot.kind === seen.kind ? 4 : 0;
  if (slot.kind === "date" && seen.kind !== "date") return 0.03;
  if (slot.words.join() === seen.words.join()) return sameThing || slot.words.length > 1 ? 4 : names ? 1.2 : 2;
  if (wanted === found) return sameThing ? 4 : slot.words.length > 1 && seen.words.length > 1 ? 0.3 : 1.2;
  if (names && (about(seen).includes(wanted) || slot.words.includes(found))) return 2;
  if (slot.words.includes(found)) return 1.5;
  if (isNaming(slot) && names) return sameThing ? 1.5 : 0.3;
  const isPlace = (kind: Kind): boolean => kind === "path" || kind === "folder";
  if (isPlace(slot.kind) && isPlace(seen.kind)) return 2;
  if (termsOf(slot.description).includes(found)) return names ? 2 : 0.5;
  // Such as the `from` and `to` of a tool that "moves money between accounts".
  const mayName = names && slot.kind === "name" && !isNumeric(slot.shape);
  if (mayName) return about(seen).some((word) => slot.context.includes(word)) ? 1.5 : 0.6;
  return slot.kind === seen.kind ? 0.5 : 0.03;
}
