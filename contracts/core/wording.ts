/** With commas between thousands. `toLocaleString` would load the locale data first. */
export function figure(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function counted(count: number, noun: string): string {
  return `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Rounded down, so that only the whole is 100%. */
export function percent(part: number, whole: number): string {
  return `${whole > 0 ? Math.floor((100 * part) / whole) : 0}%`;
}

/** As in "a, b and 3 more". */
export function firstFew(names: string[], shown: number): string {
  const more = names.length > shown ? ` and ${names.length - shown} more` : "";
  return names.slice(0, shown).join(", ") + more;
}

/** The index at which two texts part. */
export function commonLength(one: string, other: string): number {
  let length = 0;
  while (length < one.length && one[length] === other[length]) length++;
  return length;
}

/** Replaces each of the texts where it stands alone, and not within a longer name. */
export function replacer(replacements: [from: string, to: string][]): (text: string) => string {
  const table = new Map(replacements);
  if (table.size === 0) return (text) => text;
  const longestFirst = [...table.keys()].sort((one, other) => other.length - one.length);
  const choices = longestFirst.map(escapeRegExp).join("|");
  const pattern = new RegExp(`(?<![\\w-])(?:${choices})(?![\\w-])`, "g");
  return (text) => text.replace(pattern, (found) => table.get(found) ?? found);
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
