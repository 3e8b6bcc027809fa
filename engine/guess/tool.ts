import { at } from "../../contracts/core/json.js";
import { remembering } from "../../contracts/core/remembering.js";
import type { Named } from "../../contracts/core/session.js";
import { certain, type Guess, likely, unsure } from "./guess.js";
import { phraseOf, singular, startOf, wordsOf } from "./words.js";

export type Intent = "read" | "create" | "change" | "remove";

/** What calls to a tool have shown. */
export interface SeenEffects {
  /** A read answered differently after a call to it, or it wrote a file. */
  changedState?: boolean;
  /** The same call, made twice, gave two different ids. */
  gaveNewIds?: boolean;
  /** The same call, made twice, gave the same data. */
  gaveSameData?: boolean;
}

const LISTING_VERBS = "list search find browse";
const GETTING_VERBS = "get read describe show fetch retrieve view lookup recall inspect";
const VERBS: Record<Intent, string> = {
  read: `${LISTING_VERBS} ${GETTING_VERBS}`,
  create:
    "create add new write insert put save store start init make register plan planning remember upload connect launch spawn navigate",
  change: `update edit set modify patch replace mark merge send post publish run exec execute move rename toggle append
    complete approve assign enable disable apply submit sync restart refresh`,
  remove:
    "delete forget prune wipe cancel archive remove drop clear reset close destroy purge stop terminate kill disconnect undo",
};
const INTENT_OF_VERB = new Map(
  Object.entries(VERBS).flatMap(([intent, verbs]) => verbs.split(/\s+/).map((verb) => [verb, intent as Intent])),
);
/** These suggest a read, but only in a name that has no verb: `send_status` sends. */
const LISTING_NOUN = /^(query|all|recent)$/;
const REPORT_NOUN = /^(count|stats?|status|info|details?|history|summary|overview)$/;

function guessFromName(name: string): Guess<Intent> {
  const words = wordsOf(name);
  if (words.at(-1) === "back") return likely("remove");
  // `get_or_create` and `find_and_replace` do what their second verb says.
  const [first, ...joined] = words
    .flatMap((word, index) => (INTENT_OF_VERB.has(word) ? [{ word, index }] : []))
    .filter(({ index }, place) => place === 0 || /^(and|or)$/.test(words[index - 1] ?? ""))
    .map(({ word }) => INTENT_OF_VERB.get(word) as Intent);
  if (first) return likely([first, ...joined].find((intent) => intent !== "read") ?? first);
  return unsure(words.some((word) => LISTING_NOUN.test(word) || REPORT_NOUN.test(word)) ? "read" : "change");
}

/**
 * What a tool does. What it was seen to do outranks its `readOnlyHint`, which outranks its name.
 * This orders and pairs calls. It never makes a call safe.
 */
export function guessIntent(tool: { name: string; annotations?: unknown }, seen: SeenEffects = {}): Guess<Intent> {
  const named = guessFromName(tool.name);
  const readOnly = at(tool.annotations, "readOnlyHint");
  const isNamedAsWrite = named.value !== "read" && named.sure !== "unsure";
  if (seen.changedState) return certain(isNamedAsWrite ? named.value : seen.gaveNewIds ? "create" : "change");
  if (readOnly === true) return certain("read");
  // A read may give a new request id each time, and a write may give the same "ok", so neither outranks a verb.
  if (named.sure === "unsure" && seen.gaveNewIds) return likely("create");
  if (readOnly === false && named.value === "read") return { ...named, value: "change" };
  return named.sure === "unsure" && seen.gaveSameData && readOnly !== false ? likely("read") : named;
}

const FILLER = /^(by|id|name|one|single|available|my)$/;

/** The words of a tool's name that say what it works on, in the singular. */
export const nounsOf = remembering((tool: string): string[] =>
  wordsOf(tool)
    .filter((word) => !INTENT_OF_VERB.has(word) && !REPORT_NOUN.test(word) && !LISTING_NOUN.test(word))
    .map(singular),
);

/** The thing that a tool lists or gets: "issue" for both `list_my_issues` and `get_issue_by_id`. */
export function thingOf(tool: string): string {
  return nounsOf(tool)
    .filter((word) => !FILLER.test(word))
    .join(" ");
}

/** Whether a tool is named as one that lists things, or as one that gets a thing. `get_issues` may do either. */
export function guessReadStyle(tool: string): Guess<"list" | "get" | undefined> {
  const words = wordsOf(tool);
  if (guessFromName(tool).value !== "read") return likely(undefined);
  const verb = words.find((word) => INTENT_OF_VERB.has(word));
  if (!verb) return unsure(words.some((word) => LISTING_NOUN.test(word)) ? "list" : undefined);
  if (LISTING_VERBS.split(" ").includes(verb)) return likely("list");
  return words.some((word) => !REPORT_NOUN.test(word) && singular(word) !== word) ? unsure("get") : likely("get");
}

/** Whether a tool takes a thing away from where it was, although it removes nothing. */
export function movesThings(tool: string): boolean {
  return wordsOf(tool).some((word) => word === "move" || word === "rename");
}

export function endsTheServer({ name }: { name: string }): boolean {
  return /^(shut ?down|exit|quit)( server)?$|^server (shut ?down|exit|quit|stop|restart)$|^(stop|restart|kill) server$/.test(
    phraseOf(name),
  );
}

/** Whether a tool changes how the server works, so that a made-up value may leave every other tool refusing. */
export function changesSettings({ name }: { name: string }): boolean {
  return /^(\w+ )?(set|update|change|edit) (server )?(config|configuration|settings?)( value| option)?$/.test(
    phraseOf(name),
  );
}

/** Whether errors are a tool's subject, as they are a log reader's, a linter's or a test runner's. */
export function reportsErrors(tool: string): boolean {
  return /\b(error|exception|failure|crash|log|console|stderr|trace|diagnostic|\w*lint|validate|verify|check|compile|test|explain)s?\b/.test(
    phraseOf(tool),
  );
}

/** Whether a tool starts a process, so that a pid in its answer is not the server's own or a stranger's. */
export function startsProcess(tool: string): boolean {
  const phrase = phraseOf(tool);
  return (
    /\b(start|run|exec|execute|spawn|launch)\b/.test(phrase) && /\b(process|command|shell|job|script)/.test(phrase)
  );
}

/** Whether it also answers while that process still runs. */
export function startsInBackground(tool: string): boolean {
  return startsProcess(tool) && /\b(start|spawn|launch)\b/.test(phraseOf(tool));
}

/** Whether a tool says that it runs or expands a text, and so may rightly give back another. */
export function interpretsText({ name, description, inputSchema }: Named): boolean {
  return [phraseOf(name), String(description ?? ""), JSON.stringify(inputSchema ?? "")].some((prose) =>
    /regex|regular expression|capture group|\b(shell|bash|terminal|sed|eval\w{0,5}|template|(un)?escape|decode)\b/i.test(
      startOf(prose),
    ),
  );
}
