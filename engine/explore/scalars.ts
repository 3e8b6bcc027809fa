import { extname } from "node:path";
import type { JsonObject } from "../../contracts/core/json.js";
import { groupBy } from "../../contracts/core/lists.js";
import { siteFieldFor } from "../guess/browser.js";
import { isNaming, type Label, namesAnEnd, namesSomethingNew, refersToAnother } from "../guess/field.js";
import { holdsAbsolutePath, isSystemPath } from "../guess/file-role.js";
import { guessNumberForm } from "../guess/forms.js";
import type { Position } from "../guess/positions.js";
import { isNumeric } from "../schema/shapes.js";
import type { ArgumentRules } from "./argument-rules.js";
import type { Field, Scalar, Seen } from "./memory.js";
import type { OpenObjects } from "./open-objects.js";
import type { Choice, Random, Trust } from "./random.js";
import { affinity, isPaging, type Origin, originsFor, type Slot } from "./slots.js";
import { formsOf, namesAPlace, numberStyles, textStyles } from "./styles.js";
import type { Style, ValueContext } from "./value-context.js";
import { isAwkward, MARKS } from "./vocabulary.js";

const DUE_TRIES = 4;
const DUE = 30;
const WELL_SUITED = 2;
const MOST_ORIGINS = 40;

/** The making of one call's arguments. */
export interface Draw extends ValueContext {
  random: Random;
  trust: Trust;
  /** The values that the call should be about, if it can. */
  focus: Scalar[];
  /** Those of the values taken that say which thing is meant. */
  anchors: Scalar[];
  /** What to credit if the call works. */
  choices: Choice[];
  /** The choices behind each text and number. */
  picks: Picked[];
  /** Until the tool has done its work once, the likeliest values come first, and no awkward ones. */
  hasWorked: boolean;
  /** Above 1, the likeliest values are taken more often than their weights say. */
  sharpness: number;
  /** The texts of the calls that hung or crashed the tool. */
  harmful?: ReadonlySet<Scalar>;
  /** The tool may want things that exist, under keys that we cannot connect with them. */
  takesAnyName: boolean;
  /** Each object of the arguments, with the rules for its members. */
  objects: { rules: ArgumentRules; built: JsonObject }[];
  /** Absent outside the sandbox, where a tool gets only what it advertises. */
  openObjects?: OpenObjects;
  /** The one place in a file that the call is about, once an argument has needed it. */
  position?: Position;
}

export interface Picked {
  slot: Slot;
  value: Scalar;
  source: string;
  choices: Choice[];
}

interface Source {
  name: string;
  weight: number;
  /** It may add choices of its own, to be credited or blamed with the value. */
  take(choices: Choice[]): Scalar | undefined;
}

/** A text or a number for a slot: one seen earlier, or a new one, by what has worked there before. */
export function scalarFor(slot: Slot, isValid: (value: Scalar) => boolean, draw: Draw): Scalar | undefined {
  const { random, trust, sharpness, harmful } = draw;
  const fits = (value: Scalar): boolean => !harmful?.has(value) && isValid(value);
  // No other number may be sent as a pid, and none at all outside the sandbox, whose processes are its own.
  if (guessNumberForm(slot.key).value === "process") {
    const latest = draw.memory?.started.slice(-3) ?? [];
    const pid = draw.folders && random.pick(latest, (one) => 3 ** (sharpness * latest.indexOf(one)));
    return [pid, String(pid)].find((one) => pid !== undefined && one !== undefined && fits(one));
  }
  // The two ends of a link are the same kind of thing.
  const otherEnd = namesAnEnd(slot) ? draw.picks.findLast((pick) => namesAnEnd(pick.slot)) : undefined;
  const trusted = ({ name, weight }: Source): number =>
    weight * trust.of(`${slot.id} source`, name) ** 2 * (name === otherEnd?.source ? 5 : 1);
  const names =
    draw.takesAnyName && ["name", "id", "path"].includes(slot.kind) ? fedBack(slot, fits, draw, namesAThing) : [];
  const groups = names.length > 0 ? [names] : [fedBack(slot, fits, draw), madeUp(slot, fits, draw)];
  const best = (sources: Source[]): number => Math.max(0, ...sources.map(trusted));
  const group = random.pick(
    groups,
    (sources) => (best(sources) * (sources === groups[0] ? wishForOld(slot, draw) : 1)) ** sharpness,
  );
  // Rich replies offer many sources that suit equally badly, and their number must not outweigh the one that suits.
  const peers = groupBy(groups[0] ?? [], ({ weight }) => String(weight));
  const source = random.pick(group ?? [], (one) =>
    group === groups[0]
      ? trusted(one) ** Math.max(2, sharpness) / Math.sqrt(peers.get(String(one.weight))?.length ?? 1)
      : trusted(one) ** sharpness,
  );
  const choices: Choice[] = [];
  const value = source?.take(choices);
  if (!source || value === undefined || !fits(value)) return undefined;
  choices.push([`${slot.id} source`, source.name], [`${slot.id} form`, formOf(value, draw)], [slot.id, value]);
  draw.choices.push(...choices);
  draw.picks.push({ slot, value, source: source.name, choices });
  if (!["text", "excerpt", "query", "glob"].includes(slot.kind) && !isPaging(slot)) draw.anchors.push(value);
  draw.taken.push(value);
  return value;
}

/** What names a thing should mostly name one that exists, and what describes it should mostly be new. */
function wishForOld(slot: Slot, { intent, memory, database }: Draw): number {
  if (slot.kind === "id" || slot.kind === "cursor") return intent === "create" ? 3 : 6;
  if (slot.kind === "date") return 0.5;
  if (["deadline", "wait"].includes(guessNumberForm(slot.key).value ?? "") && isNumeric(slot.shape)) return 0;
  // A statement that one tool ran is of a kind that the next refuses.
  if (slot.kind === "sql" && database) return 0;
  if (isPaging(slot) || ["query", "excerpt", "glob", "sql"].includes(slot.kind)) return 0.05;
  if (slot.words.length === 1 && memory?.knowsKind(slot.words.join()) && !slot.owner.includes(slot.words.join()))
    return 6;
  if (intent === "read" || intent === "remove") return 8;
  if (isNumeric(slot.shape) && !slot.owner.includes(slot.words.join())) return 0.7;
  if (slot.kind === "text" || namesSomethingNew(slot)) return 0.25;
  return intent === "create" && !refersToAnother(slot, slot.description) ? 0.6 : 4;
}

function namesAThing(slot: Slot, seen: Label): number {
  return isNaming(seen) && !(slot.kind === "path" && seen.kind === "id") ? 2 : 0;
}

function fedBack(slot: Slot, fits: (value: Scalar) => boolean, draw: Draw, suits = affinity): Source[] {
  const converted = ({ value, kind }: Field): Scalar => {
    if (kind !== "id") return value;
    if (!isNumeric(slot.shape)) return String(value);
    return /^\d{1,15}$/.test(String(value)) ? Number(value) : value;
  };
  const isUsable = ({ field }: Seen): boolean => fits(converted(field)) && mayFeed(slot, field.value, draw);
  const least = formsOf(slot).sure === "unsure" ? Number.MIN_VALUE : 2;
  const usable: Origin[] = [];
  for (const origin of draw.memory ? originsFor(slot, draw.memory.origins(), suits) : []) {
    if (origin.weight < least || usable.length === MOST_ORIGINS) break;
    if (origin.seen.slice(-8).some(isUsable)) usable.push(origin);
  }
  return usable.map(({ name, seen, weight }) => {
    const take = (choices: Choice[]): Scalar | undefined => {
      const chosen = pickSeen(slot, seen.filter(isUsable), draw);
      if (chosen?.row.kind !== undefined) choices.push([kindsAskedBy(slot), chosen.row.kind]);
      return chosen && converted(chosen.field);
    };
    const isClose = weight >= 1 && seen.some((one) => closeness(one, draw) > 1);
    return { name, take, weight: isClose || weight < 0.5 ? weight : weight * 0.5 };
  });
}

/** A path that climbs is never fed back, nor is a URL or a host outside the sandbox. */
function mayFeed(slot: Slot, value: Scalar, { folders, files }: Draw): boolean {
  if (/(^|[/\\])\.\.([/\\]|$)/.test(String(value))) return false;
  const isOurs = folders?.some((folder) => `${value}/`.startsWith(`${folder}/`));
  if (folders && !["path", "folder"].includes(slot.kind)) return true;
  if (folders) return (isOurs || !isSystemPath(String(value))) && !(slot.kind === "path" && files?.isTaken(`${value}`));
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

function kindsAskedBy({ tool, key }: Slot): string {
  return `${tool} ${key} kind of row`;
}

/** Each kind of row gets its turn. After that, the kinds that the tool has accepted come first. */
function favourOfKind(slot: Slot, kind: string | undefined, { trust }: Draw): number {
  if (kind === undefined) return 1;
  if (siteFieldFor(slot.tool, slot.siblings)?.role.test(kind)) return DUE ** 2;
  return trust.tally(kindsAskedBy(slot), kind).tries === 0 ? DUE : trust.of(kindsAskedBy(slot), kind) ** 2;
}

/** Each value counts once, by its best sighting. Otherwise the value that is used most would be used ever more. */
function pickSeen(slot: Slot, seen: Seen[], draw: Draw, isCut = false): Seen | undefined {
  const best = new Map<Scalar, Seen & { weight: number }>();
  for (const one of seen) {
    const recency = draw.memory?.recency(one.row) ?? 0;
    // An excerpt is found only in the latest text.
    const weight = closeness(one, draw) * (slot.kind === "excerpt" ? recency ** 4 : recency);
    // A `projectName` is likely to be that of a row whose type is "project".
    const isOfItsType = slot.words.length > 1 && one.row.values.has(slot.words[0] as string);
    const favoured = isCut ? weight : weight * favourOfKind(slot, one.row.kind, draw) * (isOfItsType ? 10 : 1);
    if (favoured > (best.get(one.field.value)?.weight ?? 0)) best.set(one.field.value, { ...one, weight: favoured });
  }
  const weightOf = ({ field: { value }, weight }: Seen & { weight: number }): number =>
    // What is gone is of little use, and a long value that is sent again and again makes every later reply long.
    isCut
      ? weight
      : weight * trustIn(slot, value, draw) * (String(value).length > 200 || draw.memory?.isGone(value) ? 0.05 : 1);
  return draw.random.pick([...best.values()], weightOf);
}

/** What tells a file from a folder, or one kind of counted id from another, before either has been tried. */
function formOf(value: Scalar, { folders }: Draw): string {
  const text = String(value);
  // A random id may end in digits too, but it is longer or has no dash.
  const counter = /^([a-z]*[-_]|(?!.{8})[a-z]*)\d{1,6}$/i.exec(text)?.[1];
  if (counter !== undefined) return `${counter}0`;
  return folders?.includes(text)
    ? "base"
    : `${text.startsWith("/")} ${text.includes("/")} ${/\.[A-Za-z]\w{0,4}$/.test(text)}`;
}

function trustIn(slot: Slot, value: Scalar, draw: Draw): number {
  return draw.trust.of(`${slot.id} form`, formOf(value, draw)) ** 2 * Math.min(1, draw.trust.of(slot.id, value)) ** 2;
}

function madeUp(slot: Slot, fits: (value: Scalar) => boolean, draw: Draw): Source[] {
  const { random, taken } = draw;
  const styles = isNumeric(slot.shape) ? numberStyles(slot, draw) : textStyles(slot, draw);
  return styles.flatMap(({ name, weight, values }): Source[] => {
    if (name === "part" || name === "excerpt") return cutFromEarlier(slot, name, weight, draw);
    if (name === "suffixed") return suffixed(slot, weight * dueness(slot, { name, weight }, draw), fits, draw);
    const fitting = values.filter(fits);
    const isUsed = (value: Scalar): boolean =>
      typeof value === "string" &&
      (taken.includes(value) || (slot.kind !== "label" && draw.memory?.has(value) === true));
    // While nothing works no value is blamed, so each must get its turn.
    const isSpent = (value: Scalar): boolean => !draw.hasWorked && draw.trust.tally(slot.id, value).tries > 0;
    const weightOf = (value: Scalar): number =>
      trustIn(slot, value, draw) * (isUsed(value) ? 0.25 : 1) * (isSpent(value) ? 0.1 : 1);
    return fitting.length > 0
      ? [{ name, weight: weight * dueness(slot, { name, weight }, draw), take: () => random.pick(fitting, weightOf) }]
      : [];
  });
}

/**
 * A style that suits the slot well is due until it has had a few tries, since a server that accepts anything would never
 * lead to it. Once a slot has taken ordinary values, awkward ones are due until one has worked or several have been refused.
 */
function dueness(slot: Slot, { name, weight }: Pick<Style, "name" | "weight">, { trust, hasWorked }: Draw): number {
  const [all, its] = [trust.tally(`${slot.id} source`), trust.tally(`${slot.id} source`, name)];
  if (name !== "marked" && name !== "suffixed") {
    const isCrowdedOut = its.tries < DUE_TRIES && all.tries > DUE_TRIES * (its.tries + 1);
    return weight >= WELL_SUITED && isCrowdedOut && its.wins === its.tries && hasWorked ? DUE : 1;
  }
  if (!hasWorked) return 0;
  return all.wins >= 1 && its.wins === 0 && its.tries < DUE_TRIES ? DUE : 1;
}

/** A value that this slot has accepted, with a mark at its end or before its extension. */
function suffixed(slot: Slot, weight: number, fits: (value: Scalar) => boolean, draw: Draw): Source[] {
  const { random, trust } = draw;
  const accepted = trust
    .winners(slot.id)
    .filter((value) => typeof value === "string" && !isAwkward(value) && draw.memory?.has(value));
  const take = (): Scalar | undefined => {
    const value = String(random.pick(accepted));
    const extension = slot.kind === "path" ? extname(value) : "";
    const stem = value.slice(0, value.length - extension.length);
    return random.pick(MARKS.map((mark) => stem + mark + extension).filter(fits));
  };
  return accepted.length > 0 && !slot.shape.pattern ? [{ name: "suffixed", weight, take }] : [];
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
      (name === "part" ? partOf : excerptOf)(String(pickSeen(slot, texts, draw, true)?.field.value), draw.random);
    const isHearsay = seen[0]?.field.kind === "excerpt";
    return texts.length > 0 ? [{ name: `${name} ${origin}`, weight: isHearsay ? weight / 4 : weight, take }] : [];
  });
}

/** A part of a random id or of a machine's path would not be found again. */
function isWordy(value: Scalar): boolean {
  return (
    typeof value === "string" &&
    /\p{L}{2}/u.test(value) &&
    !holdsAbsolutePath(value) &&
    !/[a-z]\d|\d[a-z]|\d{4}/i.test(value)
  );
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
