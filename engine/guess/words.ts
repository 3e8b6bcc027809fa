import { remembering } from "../../contracts/core/remembering.js";

/** A guess reads only this much of a description or a reply, so that no text can make a pattern run long. */
const LONGEST_PROSE = 2000;
const LONGEST_WORD = 64;

export function startOf(text: string): string {
  return text.slice(0, LONGEST_PROSE);
}

/** `getUserID` and `get_user-id` both give "get", "user" and "id". */
export function wordsOf(name: string): string[] {
  return startOf(name)
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z]+/)
    .filter((word) => word !== "" && word.length <= LONGEST_WORD);
}

/** The words of a name with a space between them, which is what most patterns here read. */
export function phraseOf(name: string): string {
  return wordsOf(name).join(" ");
}

export function singular(word: string): string {
  return word
    .replace(/ies$/, "y")
    .replace(/(ss|tus|x|[^a]ch|sh)es$/, "$1")
    .replace(/(?<![su])s$/, "");
}

/** The words of a name, in the singular. */
export const termsOf = remembering((name: string) => wordsOf(name).map(singular));

const SHORTEST_STEM = 5;

/** As "connect" and "connection" have. */
export function haveOneStem(one: string, other: string): boolean {
  if (one[0] !== other[0]) return false;
  const [shorter = "", longer = ""] = [one, other].map((word) => word.replace(/(ed|e)$/, "")).sort();
  return one === other || (shorter.length >= SHORTEST_STEM && longer.startsWith(shorter));
}
