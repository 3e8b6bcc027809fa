import type { ReportedString } from "../../../contracts/binary/answers.js";
import { excerpt } from "../../../contracts/core/json.js";
import { type Binary, offsetAt } from "../../../oracles/binary.js";
import { hex } from "../../../oracles/fields.js";
import type { Comparison } from "./match-rows.js";
import type { Reading } from "./readings.js";
import { integerIn, type Mistake, spelled } from "./rows.js";

const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", e: "\x1b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
/** A tool may trim this many spaces from the start of a string. */
const MOST_TRIMMED = 256;
/** With fewer, all could be cut alike by chance. */
const PATTERN_ROWS = 3;
/** Not all, since a tool's idea of where a string ends is not always ours. */
const PATTERN_SHARE = 0.8;
const SAMPLE_ROWS = 500;
const LARGEST_SEARCHED_FILE = 2 ** 28;
/** A few seconds of searching. The strings after that are not judged, and not counted. */
const MOST_SEARCHED_BYTES = 2 ** 33;

/** Every string must lie where the server says. No string has to be listed: tools differ in what they call one. */
export function compareStrings(reading: Reading, reported: ReportedString[]): Comparison {
  const rows = reported.filter(({ text }) => text !== "");
  if (rows.every(({ offset, address }) => offset === undefined && address === undefined))
    return compareUnplaced(
      reading.binary,
      rows.map(({ text }) => `${text}`),
    );
  const placed = rows.map((row) => ({ row, text: `${row.text}`, offset: offsetOf(reading, row) }));
  const { source } = reading.binary;
  const read = (offset: number, length: number): Buffer =>
    source.read(offset, Math.min(length, source.size - offset), "a string");
  const mistakes = placed.flatMap(({ row, text, offset }): Mistake | [] => {
    const bytes = offset === undefined ? Buffer.alloc(0) : read(offset, 4 * text.length + MOST_TRIMMED);
    if (holds(bytes, text)) return [];
    const place = row.offset === undefined ? spelled(row.address, hex) : `offset ${spelled(row.offset, hex)}`;
    const expected = bytes.toString("utf8", 0, text.length);
    const has = offset === undefined ? "no bytes" : JSON.stringify(excerpt(expected, 60));
    const message = `at ${place} the file has ${has} and the server reports ${JSON.stringify(excerpt(text, 60))}`;
    return { code: "wrong-string", signature: excerpt(text, 60), message };
  });
  if (mistakes.length > 0 || rows.length < PATTERN_ROWS) return { compared: rows.length, mistakes };

  // Part of a string is true too. Only when nearly every one lacks the same end is that a mistake.
  const isPrintable = (at: number): boolean =>
    at >= 0 && at < source.size && /[\t -~]/.test(read(at, 1).toString("latin1"));
  const lacks = (edge: number, step: number): boolean => isPrintable(edge) && !isPrintable(edge + step);
  const sample = placed.filter((_, index) => index % Math.ceil(placed.length / SAMPLE_ROWS) === 0);
  const cuts = Object.entries({
    first: sample.filter(({ offset = 0 }) => lacks(offset - 1, -1)),
    last: sample.filter(({ offset = 0, text }) => lacks(offset + Buffer.byteLength(text), 1)),
  }).flatMap(([end, [example, ...others]]): Mistake | [] => {
    if (!example || others.length + 1 < PATTERN_SHARE * sample.length) return [];
    const message = `the strings lack their ${end} character, such as ${JSON.stringify(excerpt(example.text, 60))} at offset ${hex(example.offset ?? 0)}`;
    return { code: "strings-cut", signature: end, message };
  });
  return { compared: rows.length, mistakes: cuts };
}

/** Undefined where the row names no byte of the file, or an offset and an address that are not the same place. */
function offsetOf({ binary, addressOf }: Reading, row: { offset?: unknown; address?: unknown }): number | undefined {
  const address = addressOf(row.address);
  const mapped = address === undefined ? undefined : offsetAt(binary, address);
  if (row.offset === undefined) return mapped;
  const offset = Number(integerIn(row.offset) ?? -1);
  if (offset < 0 || offset >= binary.source.size) return undefined;
  const isLoaded = binary.mappings.some(
    (mapping) => offset >= mapping.offset && offset - mapping.offset < mapping.size,
  );
  return row.address === undefined || row.address === null || !isLoaded || mapped === offset ? offset : undefined;
}

/** Strings with no position. Tools list them in the file's order, so each search starts where the last one ended. */
function compareUnplaced({ source }: Binary, texts: string[]): Comparison {
  if (source.size > LARGEST_SEARCHED_FILE) return { compared: 0, mistakes: [] };
  const file = source.read(0, source.size, "the file");
  const comparison: Comparison = { compared: 0, mistakes: [] };
  let [from, searched] = [0, 0];
  const isInFile = (encoded: Buffer): boolean => {
    const later = file.indexOf(encoded, from);
    const at = later < 0 ? file.indexOf(encoded) : later;
    searched += later < 0 ? 2 * file.length - from : later - from;
    if (at >= 0) from = at;
    return at >= 0;
  };
  for (const text of texts) {
    if (searched > MOST_SEARCHED_BYTES) break;
    comparison.compared++;
    if (isInFile(Buffer.from(text)) || [text, unescaped(text)].flatMap(encodingsOf).some(isInFile)) continue;
    const message = `the server reports ${JSON.stringify(excerpt(text, 60))}, which is nowhere in the file`;
    comparison.mistakes.push({ code: "invented-string", signature: excerpt(text, 60), message });
  }
  return comparison;
}

/** Rizin writes control characters as escapes. */
function unescaped(text: string): string {
  return text.replace(/\\(x[\da-f]{2}|.)/g, (_, code: string) =>
    code.length === 3 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code),
  );
}

function holds(bytes: Buffer, text: string): boolean {
  const startsWith = (within: Buffer, start: Buffer): boolean => within.subarray(0, start.length).equals(start);
  if (startsWith(bytes, Buffer.from(text))) return true;
  const trimmed = bytes.subarray(/^[\t\n\r ]*/.exec(bytes.toString("latin1"))?.[0].length);
  return [text, unescaped(text)]
    .flatMap(encodingsOf)
    .some((encoded) => startsWith(bytes, encoded) || startsWith(trimmed, encoded));
}

/** UTF-8, Latin-1, and UTF-16 and UTF-32 in both byte orders. */
function encodingsOf(text: string): Buffer[] {
  const utf32 = (): Buffer => Buffer.from(Uint32Array.from(text, (character) => character.codePointAt(0) ?? 0).buffer);
  const wide = [Buffer.from(text, "utf16le"), Buffer.from(text, "utf16le").swap16(), utf32(), utf32().swap32()];
  return [Buffer.from(text), ...(/[^\0-\xff]/.test(text) ? [] : [Buffer.from(text, "latin1")]), ...wide];
}
