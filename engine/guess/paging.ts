import { type Guess, isLikely, likely, unsure } from "./guess.js";
import { phraseOf } from "./words.js";

/** `bound` is any other number that cuts an answer short, such as `byteOffset` or `maxDepth`. */
export type PagingRole = "cursor" | "offset" | "limit" | "page" | "bound";

const ROLES: [RegExp, Guess<PagingRole>][] = [
  [/^((start|next|page|after) )?cursor$|\b(next|page|continuation|pagination) token$|^continuation$/, likely("cursor")],
  [/\b(cursor|continuation)$|^(after|marker)$/, unsure("cursor")],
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
