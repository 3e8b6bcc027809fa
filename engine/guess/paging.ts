import { type Guess, isLikely, likely, unsure } from "./guess.js";
import { phraseOf, wordsOf } from "./words.js";

/** `bound` is any other number that cuts an answer short, such as `byteOffset` or `maxDepth`. */
export type PagingRole = "cursor" | "offset" | "limit" | "page" | "bound";

const ROLES: [RegExp, Guess<PagingRole>][] = [
  [
    /^((start|next|page|after) )?cursor$|\b(next|page|continuation|pagination) token$|^(continuation|marker)$/,
    likely("cursor"),
  ],
  [/\b(cursor|continuation)$|^after$/, unsure("cursor")],
  [/^(offset|skip|start index)$/, likely("offset")],
  [/^(limit|count|page size|per page|max (results|items|rows|count)|(page|result|row|item)s? limit)$/, likely("limit")],
  // Only a reply can show that one of these is the length of a list.
  [/^(top( k| n)?|first|take|(max|num) \w+s|max children|(result|row|item)s? count)$/, unsure("limit")],
  [/^page( no| num| number)?$/, likely("page")],
  [/\b(offset|limit|page)\b/, likely("bound")],
  [/\b(max|head|tail|top|depth)\b/, unsure("bound")],
];

/** The part that an argument plays in paging. */
export function guessPagingRole(name: string): Guess<PagingRole | undefined> {
  const phrase = phraseOf(name);
  return ROLES.find(([pattern]) => pattern.test(phrase))?.[1] ?? likely(undefined);
}

export const isCursorName = (name: string): boolean => guessPagingRole(name).value === "cursor";
export const isOffsetName = (name: string): boolean => guessPagingRole(name).value === "offset";
export const isLimitName = (name: string): boolean => isLikely(guessPagingRole(name), "limit");
export const mayBeLimitName = (name: string): boolean => guessPagingRole(name).value === "limit";
export const isPagingName = (name: string): boolean =>
  isLikely(guessPagingRole(name), "offset", "limit", "page", "bound");

const ROW_WORD = /^(results?|items?|rows?|records?|matches|entries|hits|elements)$/;

/** Whether a limit may cut the list under this key: `max_nodes` cuts a list of nodes, while `max_days` filters one. */
export function mayCutList(limit: string, listKey: string): boolean {
  const [first, noun = ""] = wordsOf(limit);
  if (isLimitName(limit) || (first !== "max" && first !== "num")) return true;
  return ROW_WORD.test(noun) || wordsOf(listKey).includes(noun);
}

/** Whether a limit may also be how many things a tool is to make. */
export function mayCountNewThings(limit: string): boolean {
  return /^(count|num)/.test(limit);
}

/** What a field beside a list says. `coverage` says in a word, and not by a boolean, how much the list holds. */
export type PageField = "next" | "more" | "last" | "cut" | "whole" | "coverage" | "total";

const PAGE_FIELDS: [RegExp, Guess<PageField>][] = [
  [/^(next (page )?(cursor|token|marker)|end cursor|continuation( token)?)$/, likely("next")],
  [/^(cursor|next|after|marker|page token|pagination token)$/, unsure("next")],
  [/^((has|have) more( \w+s)?|more( available| results| remain\w*)?|has next( page)?)$/, likely("more")],
  [/^((is )?last( page)?|(is )?final page|end of (list|results))$/, likely("last")],
  [/^((is|was|results?|list) )?(truncated|partial|incomplete|capped|cut( off)?|clipped)$/, likely("cut")],
  [/^limit (reached|hit|exceeded)$/, likely("cut")],
  [/^((is|results?|list) )?(complete|exhaustive)$|^all (returned|shown|included)$/, likely("whole")],
  // A bare `status` is left out, since it may be that of a job.
  [/\b(coverage|completeness)( status| state)?$/, likely("coverage")],
];

/** What a field of a reply says about the list beside it, which stands under `listKey`. */
export function guessPageField(name: string, listKey = ""): Guess<PageField | undefined> {
  const words = wordsOf(name);
  const countsRows = (word: string): boolean =>
    /^(total|count|available|found|num|number)$/.test(word) || ROW_WORD.test(word) || wordsOf(listKey).includes(word);
  if (words.includes("total") && words.every(countsRows)) return likely("total");
  return PAGE_FIELDS.find(([pattern]) => pattern.test(words.join(" ")))?.[1] ?? likely(undefined);
}

export function isWordForWhole(value: unknown): boolean {
  return value === "complete" || value === "full";
}

/** Looser than `guessPageField`, for a reply in which that finds no cursor. */
export function mayLeadToNextPage(key: string): boolean {
  return /next|cursor/i.test(key);
}
