import type { Wanted } from "../../contracts/core/api.js";
import { isObject, parseJson } from "../../contracts/core/json.js";
import { guessKind } from "./field.js";
import { type Guess, likely, unsure } from "./guess.js";
import { phraseOf, singular, startOf, wordsOf } from "./words.js";

/**
 * What a field of an API's response does.
 * - `error`, `paging`: an ordinary response does not have it
 * - `success`: a flag that must be true
 * - `status`: a word or a number that may have to be one in particular
 */
export type FieldRole = "error" | "paging" | "success" | "status" | "data";

const ROLES: [FieldRole, RegExp][] = [
  ["error", /^(errors?|err|fault|exception|error \w+|err(code|msg|no)|(is|has) errors?|warnings?)$/],
  [
    "paging",
    /(cursor|continuation( token)?|next ?link|\b(page|next|pagination|paging) token)$|^(next( page| url| offset| uri| href)?( url| uri)?|offset|after|more|(has|is) (more|next|truncated)( \w+)?)$/,
  ],
  ["success", /^(is )?(ok|success|successful|succeeded|done|valid|ready|finished|completed?)$/],
  ["status", /^((response|result|job|task|run) )?(status|state|code|status code|stat|result|ret( code)?)$/],
];

export function guessFieldRole(key: string): Guess<FieldRole> {
  const phrase = phraseOf(key);
  const role = ROLES.find(([, pattern]) => pattern.test(phrase))?.[0];
  return role ? likely(role) : unsure("data");
}

/** What a status says when all is well, the commonest first. */
export const GOOD_STATUSES = ["OK", "ok", "success", "completed", "done", "ready", "succeeded", 200, 0];

export function soundsGood(status: string | number): boolean {
  return /^(ok|success(ful)?|succeeded|completed?|done|finished|ready|active|0|200)$/i.test(String(status));
}

const NUMBER =
  /^(total|num|number of)\b|\b(count|total|number|size|limit|page|pages|index|score|rating|price|amount|cost|balance|quantity|lat|lng|lon|latitude|longitude|width|height|elevation|seconds|ms|percent|percentage|rank|points|offset|timestamp|epoch)$/;
const BOOLEAN =
  /^(is|has|can|should|allow)\b.|\b(enabled|disabled|private|public|archived|active|verified|deleted|draft|locked|more)$/;

/** The type of a field, where nothing but its name is known. `isSized` if it was used as a text or a list. */
export function guessFieldType(key: string, isSized = false): Guess<Wanted> {
  const phrase = phraseOf(key);
  const last = wordsOf(key).at(-1) ?? "";
  const isPlural = last !== singular(last) || /^(data|list|children|result|value|response|media|people)?$/.test(last);
  if (isSized && isPlural) return unsure({ type: "array" });
  if (!isSized && (guessFieldRole(key).value === "success" || BOOLEAN.test(phrase))) return unsure({ type: "boolean" });
  if (!isSized && NUMBER.test(phrase)) return unsure({ type: "number" });
  const kind = /^(created|updated|modified|published)( on)?$/.test(phrase) ? "date" : guessKind(key).value;
  const format = { date: "datetime", url: "url", email: "email" }[kind as string];
  return unsure({ type: "string", format: /^next( link)?$/.test(phrase) ? "url" : format });
}

/** A field that an error asks for. The path may lack its beginning, and `*` stands for any item of a list. */
export interface Complaint {
  path: string[];
  wanted: Wanted;
}

const TYPES: [string, RegExp][] = [
  ["array", /^(\[\]|array|list|sequence|tuple|vec|set\b)/i],
  ["boolean", /^bool/i],
  ["number", /^(number|u?int(?!erface)|float|double|decimal|long|[iuf]\d|json\.Number)/i],
  ["string", /^(str(?!uct)|text|date|time|ur[il]|uuid|email)/i],
  ["null", /^(null|undefined|never|void|none)/i],
];

/** A type in any language's words. What is none of the others is a structure of the program's own. */
export function wantedOf(word: string): Wanted {
  const bare = word.replace(/^\*+/, "");
  const type = TYPES.find(([, pattern]) => pattern.test(bare))?.[0] ?? "object";
  const format =
    /^(date$|ur[il]|uuid|email)/i.exec(bare)?.[0].toLowerCase() ??
    (/^(date|time)/i.test(bare) ? "datetime" : undefined);
  return { type, format };
}

const PATH = String.raw`(?<path>[\w$@.[\]/-]{1,200})`;
/** How validators and decoders name a field, and what they want there. */
const COMPLAINTS = [
  // Zod, as servers and the SDK join its issues.
  String.raw`(?<!\w|Invalid )${PATH}: (Invalid input: )?[Ee]xpected (?<type>\w+), received`,
  String.raw`[Ee]xpected (?<type>\w+), received \w+\s+(→ )?at "?${PATH}`,
  `${PATH}: Required`,
  // Pydantic
  String.raw`^${PATH}\n  (Field required|Input should be (an? )?(valid )?(?<type>\w+))`,
  String.raw`^${PATH}\n  Input should be '(?<value>[^']{1,80})'`,
  // Go
  String.raw`cannot unmarshal \w+ into Go (struct field \w*${PATH}|value) of type (?<type>\S{1,80})`,
  // Serde, Python, Ajv, .NET and Kotlin
  String.raw`(missing field|KeyError:|required property|required properties including:|Field) [\`'"]${PATH}[\`'"]`,
  `(^|: )'${PATH}'$`,
  String.raw`${PATH} must be (?<type>string|number|integer|boolean|array|object)\b`,
].map((source) => new RegExp(source, "gm"));
const LONGEST_ERROR = 20_000;
const LONGEST_WORD = /\S{201,}/g;

/** The fields that an error says are missing or of the wrong type. */
export function complaintsIn(error: string): Complaint[] {
  const text = error.slice(0, LONGEST_ERROR).replace(LONGEST_WORD, "");
  const inProse = COMPLAINTS.flatMap((pattern) => [...text.matchAll(pattern)]).map(({ groups = {} }) => {
    const { path = "", type, value } = groups;
    return { path: pathOf(path.split(/[.[\]/]/)), wanted: value ? { values: [value] } : type ? wantedOf(type) : {} };
  });
  return [...zodIssuesIn(parseJson(error.slice(error.indexOf("["), error.lastIndexOf("]") + 1))), ...inProse];
}

function zodIssuesIn(issues: unknown): Complaint[] {
  return (Array.isArray(issues) ? issues : []).filter(isObject).flatMap((issue) => {
    const { path, code, expected, validation, format = validation } = issue;
    if (!Array.isArray(path)) return [];
    const values = issue.options ?? issue.values ?? (code === "invalid_literal" ? [expected] : undefined);
    const word = [expected, format].find((one) => typeof one === "string");
    return { path: pathOf(path.map(String)), wanted: Array.isArray(values) ? { values } : word ? wantedOf(word) : {} };
  });
}

function pathOf(keys: string[]): string[] {
  return keys.filter(Boolean).map((key) => (/^\d+$/.test(key) ? "*" : key));
}

/** Whether a tool's job is to say if the API can be reached, so that a failure is its answer. */
export function checksHealth(tool: string): boolean {
  return /\b(health\w*|ping|diagnos\w+|doctor|connectivity|whoami)\b|^(get )?((server|api|auth|connection|service) )?status$|\b(check|test|verify|validate) (\w+ )?(connection|auth\w*|token|key|credentials?|status|setup|config\w*)$/.test(
    phraseOf(tool),
  );
}

/** How much of a URL an argument is meant to be, by its own account. */
export function guessPlaceInUrl(name: string, description: string): Guess<"one segment" | "segments" | "anywhere"> {
  const [phrase, prose] = [phraseOf(name), startOf(description)];
  if (
    /\b(url|uri|endpoint|route|query string|api path)$/.test(phrase) ||
    (/\bpath$/.test(phrase) && /\b(API|endpoint)\b/.test(prose))
  )
    return likely("anywhere");
  const isPath =
    /\b(paths?|file|filename|dir|directory|folder|ref|branch|head|tag|prefix|full name|doi|resource( name)?)$/.test(
      phrase,
    );
  return isPath || /\b(path|url|uri|slash)|[\w}>]\/[\w{<]/i.test(prose) ? likely("segments") : unsure("one segment");
}
