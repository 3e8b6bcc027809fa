import { isNaming } from "../guess/field.js";
import type { Intent } from "../guess/tool.js";
import { isNumeric } from "../schema/shapes.js";
import type { Field, Memory, Scalar, Seen } from "./memory.js";
import type { Choice, Random, Trust } from "./random.js";
import { affinity, isPaging, type Slot } from "./slots.js";
import { namesAPlace, numberStyles, textStyles } from "./styles.js";

/** The making of one call's arguments. */
export interface Draw {
  random: Random;
  trust: Trust;
  intent: Intent;
  /** Absent if nothing may be fed back. */
  memory?: Memory;
  /** Absent outside the sandbox. */
  folders?: string[];
  /** The values that the call should be about, if it can. */
  focus: Scalar[];
  /** The values taken so far, and the choices to credit if the call works. */
  taken: Scalar[];
  /** Those of them that say which thing is meant. */
  anchors: Scalar[];
  choices: Choice[];
  /** The choices behind each text and number. */
  picks: Picked[];
}

export interface Picked {
  slot: Slot;
  value: Scalar;
  choices: Choice[];
}

interface Source {
  name: string;
  weight: number;
  take(): Scalar | undefined;
}

/** A text or a number for a slot: one seen earlier, or a new one, by what has worked there before. */
export function scalarFor(slot: Slot, fits: (value: Scalar) => boolean, draw: Draw): Scalar | undefined {
  const { random, trust } = draw;
  const trusted = (source: Source): number => source.weight * trust.of(`${slot.id} source`, source.name) ** 2;
  const groups = [fedBack(slot, fits, draw), madeUp(slot, fits, draw)];
  const best = (sources: Source[]): number => Math.max(0, ...sources.map(trusted));
  const group = random.pick(groups, (sources) => best(sources) * (sources === groups[0] ? wishForOld(slot, draw) : 1));
  const source = random.pick(group ?? [], (one) => trusted(one) ** (group === groups[0] ? 2 : 1));
  const value = source?.take();
  if (!source || value === undefined || !fits(value)) return undefined;
  const choices: Choice[] = [
    [`${slot.id} source`, source.name],
    [`${slot.id} form`, formOf(value, draw)],
    [slot.id, value],
  ];
  draw.choices.push(...choices);
  draw.picks.push({ slot, value, choices });
  if (!["text", "excerpt", "query", "glob"].includes(slot.kind) && !isPaging(slot)) draw.anchors.push(value);
  draw.taken.push(value);
  return value;
}

/** What names a thing should mostly name one that exists, and what describes it should mostly be new. */
function wishForOld(slot: Slot, { intent, memory }: Draw): number {
  if (slot.kind === "id" || slot.kind === "cursor") return intent === "create" ? 3 : 6;
  if (slot.kind === "date") return 0.5;
  if (isPaging(slot) || ["query", "excerpt", "glob", "sql"].includes(slot.kind)) return 0.05;
  if (slot.words.length === 1 && memory?.knowsKind(slot.words.join()) && !slot.owner.includes(slot.words.join()))
    return 6;
  if (intent === "read" || intent === "remove") return 8;
  if (isNumeric(slot.shape) && !slot.owner.includes(slot.words.join())) return 0.7;
  if (slot.kind === "text" || slot.words.some((word) => /^(new|dest|destination|title)$/.test(word))) return 0.25;
  return intent === "create" && !refersToAnother(slot) ? 0.6 : 4;
}

/** As the `from` of a new link does, or the `bookName` of a new chapter. */
function refersToAnother(slot: Slot): boolean {
  const { words, owner, description } = slot;
  const named =
    words.length > 1 && isNaming(slot) ? words.at(-2) : /\bname of (?:the|an?) (\w+)/i.exec(description)?.[1];
  return /^(from|to|parent|owner|assignee)$/.test(words.join()) || (named !== undefined && !owner.includes(named));
}

function fedBack(slot: Slot, fits: (value: Scalar) => boolean, draw: Draw): Source[] {
  const converted = ({ value, kind }: Field): Scalar => {
    if (kind !== "id") return value;
    if (!isNumeric(slot.shape)) return String(value);
    return /^\d{1,15}$/.test(String(value)) ? Number(value) : value;
  };
  const isUsable = ({ field }: Seen): boolean => fits(converted(field)) && mayFeed(slot, field.value, draw);
  return [...(draw.memory?.origins() ?? [])].flatMap(([name, seen]) => {
    const weight = affinity(slot, (seen[0] as Seen).field);
    if (weight === 0 || !seen.slice(-8).some(isUsable)) return [];
    const take = (): Scalar | undefined => {
      const chosen = pickSeen(slot, seen.filter(isUsable), draw);
      return chosen && converted(chosen);
    };
    const isClose = weight >= 1 && seen.some((one) => closeness(one, draw) > 1);
    return { name, take, weight: isClose || weight < 0.5 ? weight : weight * 0.5 };
  });
}

/** A path that climbs is never fed back, nor is a URL or a host outside the sandbox. */
function mayFeed(slot: Slot, value: Scalar, { folders }: Draw): boolean {
  if (slot.words.includes("pid") || /(^|[/\\])\.\.([/\\]|$)/.test(String(value))) return false;
  if (folders) return true;
  return !/:\/\//.test(String(value)) && (!namesAPlace(slot) || !["url", "email"].includes(slot.kind));
}

/** Far above 1 for a value of the focus, or one that was seen beside those already taken. */
function closeness({ field, row }: Seen, { focus, taken, anchors, intent }: Draw): number {
  if (taken.includes(field.value)) return 0.05;
  const holds = (value: Scalar): boolean => row.values.has(value);
  return (
    (intent === "create" ? 10 : 1000) ** anchors.slice(-2).filter(holds).length *
    (focus.includes(field.value) ? 150 : focus.some(holds) ? 8 : 1)
  );
}

/** A value counts by the best of its sightings, or the one that is used most would be used ever more. */
function pickSeen(slot: Slot, seen: Seen[], draw: Draw, isCut = false): Field | undefined {
  const best = new Map<Scalar, { field: Field; weight: number }>();
  for (const one of seen) {
    const recency = draw.memory?.recency(one.row) ?? 0;
    // An excerpt is found only in the latest text.
    const weight = closeness(one, draw) * (slot.kind === "excerpt" ? recency ** 4 : recency);
    if (weight > (best.get(one.field.value)?.weight ?? 0)) best.set(one.field.value, { field: one.field, weight });
  }
  const weightOf = ({ field: { value }, weight }: { field: Field; weight: number }): number =>
    // What is gone is of little use, and a long value that is sent again and again makes every later reply long.
    isCut
      ? weight
      : weight * trustIn(slot, value, draw) * (String(value).length > 200 || draw.memory?.isGone(value) ? 0.05 : 1);
  return draw.random.pick([...best.values()], weightOf)?.field;
}

/** What tells a file from a folder, or one kind of counted id from another, before either has been tried. */
function formOf(value: Scalar, { folders }: Draw): string {
  const text = String(value);
  // A random id may end in digits too, but it is longer or has no dash.
  const counter = /^([a-z]*[-_]|(?!.{8})[a-z]*)\d{1,6}$/i.exec(text)?.[1];
  if (counter !== undefined) return `${counter}0`;
  return folders?.includes(text) ? "base" : `${text.startsWith("/")} ${/\.[A-Za-z]\w{0,4}$/.test(text)}`;
}

function trustIn(slot: Slot, value: Scalar, draw: Draw): number {
  return draw.trust.of(`${slot.id} form`, formOf(value, draw)) ** 2 * Math.min(1, draw.trust.of(slot.id, value)) ** 2;
}

function madeUp(slot: Slot, fits: (value: Scalar) => boolean, draw: Draw): Source[] {
  const { random, folders, taken } = draw;
  const styles = isNumeric(slot.shape)
    ? numberStyles(slot, folders !== undefined, draw.intent)
    : textStyles(slot, folders, draw.intent);
  return styles.flatMap(({ name, weight, values }): Source[] => {
    if (name === "part" || name === "excerpt") return cutFromEarlier(slot, name, weight, draw);
    const fitting = values.filter(fits);
    const isUsed = (value: Scalar): boolean =>
      typeof value === "string" &&
      (taken.includes(value) || (slot.kind !== "label" && draw.memory?.has(value) === true));
    const weightOf = (value: Scalar): number => trustIn(slot, value, draw) * (isUsed(value) ? 0.25 : 1);
    return fitting.length > 0 ? [{ name, weight, take: () => random.pick(fitting, weightOf) }] : [];
  });
}

/** A `part` of any earlier value is a query, and an `excerpt` of a text is something to replace in it. */
function cutFromEarlier(slot: Slot, name: "part" | "excerpt", weight: number, draw: Draw): Source[] {
  const kinds = name === "excerpt" ? ["text", "excerpt"] : ["text", "name", "label", "path"];
  const isOfThisThing = ({ row }: Seen): boolean =>
    name === "part" || draw.anchors.every((value) => row.values.has(value));
  return [...(draw.memory?.origins() ?? [])].flatMap(([origin, seen]) => {
    if (!kinds.includes(seen[0]?.field.kind ?? "")) return [];
    const texts = seen.slice(-80).filter((one) => isOfThisThing(one) && isWordy(one.field.value));
    const take = (): string =>
      (name === "part" ? partOf : excerptOf)(String(pickSeen(slot, texts, draw, true)?.value), draw.random);
    const isHearsay = seen[0]?.field.kind === "excerpt";
    return texts.length > 0 ? [{ name: `${name} ${origin}`, weight: isHearsay ? weight / 4 : weight, take }] : [];
  });
}

/** A part of a random id or of a machine's path would not be found again. */
function isWordy(value: Scalar): boolean {
  return typeof value === "string" && /\p{L}{2}/u.test(value) && !/^\/|[a-z]\d|\d[a-z]|\d{4}/i.test(value);
}

function partOf(text: string, random: Random): string {
  const word = random.pick(text.match(/\p{L}{2,}/gu) ?? []) ?? text;
  const part = random.pick([word, word, word.slice(0, 3), word.slice(1), text.split("\n", 1)[0] ?? word]) ?? word;
  return random.pick([part, part, part.toUpperCase(), part.toLowerCase()]) ?? part;
}

function excerptOf(text: string, random: Random): string {
  const lines = text.split(/\r?\n/);
  const start = random.pick([...lines.keys()], (index) => Number(lines[index]?.trim() !== "")) ?? 0;
  const two = lines.slice(start, start + 2);
  const line = lines[start] ?? text;
  const reindented = two.map((one) => ` ${one.trim()}`).join("\n");
  return random.pick([line, line.trim(), line.trim().split(" ")[0], two.join("\n"), reindented]) ?? line;
}
