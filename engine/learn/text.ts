import { diffArrays } from "diff/lib/diff/array.js";
import { sha256 } from "../../contracts/core/sha256.js";
import { commonLength } from "../../contracts/core/wording.js";
import { findTimes } from "../guess/times.js";
import { ANY_HOLE, HOLE, HOLES, VARIABLE, written } from "../play/marks.js";
import { areFewOutcomes, type Variation } from "./variation.js";

const WORD_OR_MARK =
  /-?\d{1,20}\.\d+[a-zµ]{0,2}(?![\p{L}\p{N}_])|[\p{L}\p{N}_-]+|\uE001[^\uE001\uE002]*\uE002|\s+|./gsu;
const NUMBER = /^-?\d+(\.\d+)?$/;
const MOST_EDITS = 400;
/** Texts of different lengths have a space or a short word in common by chance. */
const FEWEST_LETTERS_BETWEEN_HOLES = 8;
const SHORTEST_ID = 8;
const LONGEST_TEXT = 2000;
/** No time is longer than this. */
const MARGIN = 200;
/** Such as base64, which nobody reads. */
const LONGEST_WORD = 200;

/** What each run has at one place in a text. */
type Column = string[];

/** Words, runs of spaces and single signs. A date with its time of day is one token. */
export function tokensOf(text: string): string[] {
  const tokens: string[][] = [];
  let end = 0;
  for (const time of findTimes(text)) {
    tokens.push(text.slice(end, time.start).match(WORD_OR_MARK) ?? [], [time.text]);
    end = time.start + time.text.length;
  }
  return [...tokens, text.slice(end).match(WORD_OR_MARK) ?? []].flat();
}

/** The text that the runs gave, with a hole for each part that differs among them or agrees only by chance. */
export function sharedTemplate(texts: string[], place: string, variation: Variation): string {
  const [first = ""] = texts;
  if (isConstant(texts) && (first.length > LONGEST_TEXT || !variation.has(`${place} text`))) return first;
  const [head, tail] = first.length > LONGEST_TEXT ? sameEnds(texts) : [0, 0];
  const middles = texts.map((text) => text.slice(head, text.length - tail));
  return first.slice(0, head) + templateOfTokens(middles, place, variation) + first.slice(first.length - tail);
}

/** How much of their start and of their end the texts share, well clear of the first and the last difference. */
function sameEnds(texts: string[]): [head: number, tail: number] {
  const [first = ""] = texts;
  const head = Math.min(...texts.map((text) => commonLength(first, text)));
  const most = Math.min(...texts.map(({ length }) => length)) - head;
  let tail = 0;
  while (tail < most && texts.every((text) => text.at(-1 - tail) === first.at(-1 - tail))) tail++;
  const end = first.indexOf(" ", first.length - tail + MARGIN);
  return [Math.max(0, first.lastIndexOf(" ", head - MARGIN)), end === -1 ? 0 : first.length - end];
}

function templateOfTokens(texts: string[], place: string, variation: Variation): string {
  const columns = aligned(texts.map(tokensOf));
  const neighbours = (index: number): string =>
    [-2, -1, 1, 2]
      .map((offset) => (columns[index + offset] ? outlineOf(columns[index + offset] as Column) : ""))
      .join("|");
  const parts = columns.map((column, index) => {
    const [token = ""] = column;
    if (isConstant(column) && (variation.isLearning || columns.length > LONGEST_TEXT)) return token;
    const at = `${place} ${neighbours(index)}`;
    if (isConstant(column))
      return variation.agreesByChance(at, token, texts.length) ? holeFor(variation.outcomesAt(at)) : token;
    const hole = holeFor(column);
    if (!hole.startsWith(HOLES.time)) {
      variation.note(at, column, areFewOutcomes(column));
      variation.note(`${place} text`, []);
    }
    return hole;
  });
  return parts.join("");
}

function isConstant(column: Column): boolean {
  return column.every((text) => text === column[0]);
}

/** A number next to a part that varies may be another one in another step. */
function outlineOf(column: Column): string {
  return isConstant(column) && !/\d/.test(column[0] ?? "") ? (column[0] ?? "") : "0";
}

function aligned(rows: string[][]): Column[] {
  const [first = []] = rows;
  if (rows.every(({ length }) => length === first.length)) {
    const columns = first.map((_, index) => rows.map((row) => row[index] ?? ""));
    return joinedAround(columns, (between) => !/[\s\p{L}\p{N}\uE001]/u.test(between));
  }
  const places = rows.map((row) => placesIn(row, first));
  const anchors = [...first.keys()].filter((index) => places.every((place) => place.has(index)));
  const columns: Column[] = [];
  let starts = rows.map(() => 0);
  for (const anchor of [...anchors, undefined]) {
    const ends = rows.map((row, run) => (anchor === undefined ? row.length : (places[run]?.get(anchor) as number)));
    const gap = rows.map((row, run) => row.slice(starts[run], ends[run]).join(""));
    if (gap.some((text) => text !== "")) columns.push(gap);
    if (anchor !== undefined) columns.push(rows.map(() => first[anchor] as string));
    starts = ends.map((end) => end + 1);
  }
  return joinedAround(
    columns,
    (between) => between.replace(/[^\p{L}\p{N}]/gu, "").length < FEWEST_LETTERS_BETWEEN_HOLES,
  );
}

/** For the tokens of `first` that `row` has too, where it has them. */
function placesIn(row: string[], first: string[]): Map<number, number> {
  const places = new Map<number, number>();
  const shortest = Math.min(row.length, first.length);
  let [head, tail] = [0, 0];
  for (; head < shortest && row[head] === first[head]; head++) places.set(head, head);
  for (; head + tail < shortest && row.at(-1 - tail) === first.at(-1 - tail); tail++)
    places.set(first.length - 1 - tail, row.length - 1 - tail);
  const middle = (tokens: string[]): string[] => tokens.slice(head, tokens.length - tail);
  let [inFirst, inRow] = [head, head];
  for (const { added, removed, count } of diffArrays(middle(first), middle(row), { maxEditLength: MOST_EDITS }) ?? []) {
    for (let index = 0; index < count && !added && !removed; index++) places.set(inFirst + index, inRow + index);
    if (!added) inFirst += count;
    if (!removed) inRow += count;
  }
  return places;
}

/** Makes one column of two that vary, if what stands between them may agree by chance. */
function joinedAround(columns: Column[], isChance: (between: string) => boolean): Column[] {
  const joined: Column[] = [];
  let lastVarying = -1;
  for (const column of columns) {
    if (isConstant(column)) {
      joined.push(column);
      continue;
    }
    const between = joined.slice(lastVarying + 1).map(([token]) => token);
    const parts = lastVarying !== -1 && isChance(between.join("")) ? [...joined.splice(lastVarying), column] : [column];
    lastVarying = joined.push(column.map((_, run) => parts.map((part) => part[run]).join(""))) - 1;
  }
  return joined;
}

/** The narrowest hole that these values fit, with the part of them that is constant. */
function holeFor(values: string[]): string {
  const times = values.map((value) => findTimes(value).find(({ text }) => text === value));
  if (times.every((time) => time && /\d[-/.:]\d|\d{4}/.test(time.text))) {
    // A date may move while its time of day stays.
    const clocks = times.map((time) => (time?.date ? time.text.slice(time.date.length) : ""));
    return HOLES.time + (isConstant(clocks) ? clocks[0] : "");
  }
  if (times.every((time) => time?.text.endsWith(" ago"))) return `${HOLE} ago`;
  if (values.every((value) => NUMBER.test(value))) return HOLES.number;
  if (!values.every((value) => /^\S+$/.test(value) && (value.length >= SHORTEST_ID || /\d/.test(value)))) return HOLE;
  const prefixes = values.map((value) => /^\p{L}{2,20}[-_](?=.)/u.exec(value)?.[0] ?? "");
  if (prefixes[0] && isConstant(prefixes)) return prefixes[0] + HOLES.word;
  // A long word without a digit may be one of a few phrases, and the next may have a space.
  return values.some((value) => /\d/.test(value)) ? HOLES.word : HOLE;
}

/** A template as a scenario holds it: the text itself, a `$like`, or the digest of a long one. */
export function textExpectation(marked: string): unknown {
  const template = marked
    // Before a variable, `$` would read as an escape.
    .replace(/\$\uE001[^\uE001\uE002]*\uE002/g, `$$${HOLE}`)
    // Padding changes with the width of what it pads.
    .replace(/(?<! ) {2,}[\uE000\uE003-\uE005] *|[\uE000\uE003-\uE005] {2,}/g, HOLE)
    .replace(/[\uE000\uE003-\uE005]{2,}/g, HOLE);
  if (template === HOLE) return { $any: "string" };
  if (ANY_HOLE.test(template))
    return {
      $like: Object.entries(HOLES).reduce((text, [gap, hole]) => text.replaceAll(hole, `<${gap}>`), written(template)),
    };
  const isLong = template.length > (/\s/.test(template) ? LONGEST_TEXT : LONGEST_WORD);
  return isLong && template.search(VARIABLE) === -1 ? { $sha256: sha256(template) } : written(template);
}
