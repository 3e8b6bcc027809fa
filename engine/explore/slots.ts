import { isNaming, type Kind, type Label, namesAnEnd } from "../guess/field.js";
import { guessPagingRole } from "../guess/paging.js";
import { haveOneStem, termsOf } from "../guess/words.js";
import { isNumeric, type Shape } from "../schema/shapes.js";
import type { Field, Seen } from "./memory.js";

/** A place in a tool's arguments that takes one value. */
export interface Slot extends Label {
  /** What is learnt of it is kept under this. */
  id: string;
  tool: string;
  key: string;
  /** The keys of the object that it stands in. */
  siblings: string[];
  shape: Shape;
  /** What its schema, and the list around it, say in prose. */
  description: string;
  /** What the tool's refusals have said that may be about it. */
  complaints: string;
  /** The tool's name and description. */
  toolProse: string;
  /** It is one of a list. */
  isItem: boolean;
}

export function isPaging({ key }: Slot): boolean {
  const role = guessPagingRole(key).value;
  return role !== undefined && role !== "cursor";
}

/** The kind of thing that a key is about: the `book` of `bookId`, or else what the key belongs to. */
function about({ words, owner }: Label): string[] {
  return words.length > 1 ? words.slice(0, -1) : owner;
}

/** How likely it is that a value seen under `seen` belongs in the slot, from 0 to 8. */
export function affinity(slot: Slot, seen: Omit<Field, "origin" | "value">): number {
  const [wanted = "", found = ""] = [slot.words.at(-1), seen.words.at(-1)];
  const sameThing = about(slot).some((word) => about(seen).some((other) => haveOneStem(word, other)));
  const names = isNaming(seen);
  if (seen.kind === "excerpt") return 0;
  if (seen.isMade) return slot.kind === "id" && sameThing ? 8 : 0;
  if (slot.kind === "cursor" || seen.kind === "cursor") return slot.kind === seen.kind ? 4 : 0;
  // A URL, an address or a date has a look of its own, and is no branch or title.
  if (["url", "email", "date"].includes(seen.kind) && slot.kind !== seen.kind && wanted !== found) return 0;
  if (slot.kind === "date" && seen.kind !== "date") return 0.03;
  if (slot.words.join() === seen.words.join()) return sameThing || slot.words.length > 1 ? 4 : names ? 1.2 : 2;
  if (wanted === found) return sameThing ? 4 : slot.words.length > 1 && seen.words.length > 1 ? 0.3 : 1.2;
  if (names && (about(seen).includes(wanted) || slot.words.includes(found))) return 2;
  if (slot.words.includes(found)) return 1.5;
  // Such as "the reference from the snapshot" for a `ref`, or "array of task IDs" for the `id` of a task.
  const isDescribed = (word: string): boolean => (found === "id" ? about(seen).includes(word) : word.startsWith(found));
  if (slot.kind === "id" && seen.kind === "id" && termsOf(slot.description).some(isDescribed))
    return found === "id" ? 2.5 : 4;
  if (slot.kind === "id" && found === "id" && termsOf(slot.description).includes("id")) return 2;
  if (isNaming(slot) && names) return sameThing ? 1.5 : 0.3;
  // A database or a notebook that is a file goes by its path.
  if (isNaming(slot) && slot.words.length > 1 && seen.kind === "path" && sameThing) return 1.5;
  const isPlace = (kind: Kind): boolean => kind === "path" || kind === "folder";
  if (isPlace(slot.kind) && isPlace(seen.kind)) return 2;
  if (termsOf(slot.description).includes(found)) return names ? 2 : 0.5;
  // Such as the `from` and `to` of a tool that "moves money between accounts".
  const mayName = names && slot.kind === "name" && !isNumeric(slot.shape);
  if (mayName && namesAnEnd(slot)) return 3;
  if (mayName) return about(seen).some((word) => termsOf(slot.toolProse).includes(word)) ? 1.5 : 0.6;
  return slot.kind === seen.kind ? 0.5 : 0.03;
}

/** The values that were seen in one kind of place, and how well they suit a slot. */
export interface Origin {
  name: string;
  seen: Seen[];
  weight: number;
}

/** Large replies have thousands of origins, which stay the same from one refused call to the next. */
const ranked = new WeakMap<Map<string, Seen[]>, Map<string, Origin[]>>();

/** The best first. */
export function originsFor(slot: Slot, origins: Map<string, Seen[]>, suits: typeof affinity): Origin[] {
  const known = ranked.get(origins) ?? new Map<string, Origin[]>();
  const key = [suits.name, slot.tool, slot.key, slot.owner, slot.kind, slot.shape.type, slot.description].join("\n");
  const best =
    known.get(key) ??
    [...origins]
      .map(([name, seen]) => ({ name, seen, weight: suits(slot, (seen[0] as Seen).field) }))
      .sort((one, other) => other.weight - one.weight);
  ranked.set(origins, known.set(key, best));
  return best;
}
