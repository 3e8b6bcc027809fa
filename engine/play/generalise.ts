import { isObject, type JsonObject } from "../../contracts/core/json.js";
import { sha256 } from "../../contracts/core/sha256.js";
import { HOLE, VARIABLE } from "./masks.js";
import { isMatcherKey, typeOf } from "./match.js";
import { escapeRegExp } from "./patterns.js";

const LONGEST_TEXT = 2000;
const LONGEST_TEXT_IN_ONE_PIECE = 100;
const MOST_ABSENT_KEYS = 6;
const TOKEN = /[\p{L}\p{N}_-]+(?:\.\d+)?|\uE001[^\uE002]*\uE002|\s+|./gsu;

/**
 * Makes one expectation from the trees (see `Masker`) that several runs gave. Runs can agree by chance, so what varied
 * in one place is held to vary there in every reply: show it all the replies once, then ask again for each.
 */
export class Generaliser {
  /** A place and a length at which the runs showed other items of a list in no steady order. */
  private readonly cut = new Set<string>();
  private readonly varying = new Map<string, Set<string>>();
  private readonly patterns = new Map<string, Map<string, RegExp>>();
  private readonly keys = new Map<string, Set<string>>();

  /** With `exact`, a key that none of the runs gave is a difference too. */
  constructor(
    private readonly exact = false,
    readonly unordered = new Set<string>(),
  ) {}

  /** `place` names the tool, and grows with the path into its reply. A list of `pageSize` items may be part of one. */
  expectation(trees: unknown[], place: string, pageSize = Infinity): unknown {
    const [first] = trees;
    const forms = new Set(trees.map(formOf));
    if (forms.size === 1 && Array.isArray(first)) return this.list(trees as unknown[][], place, pageSize);
    if (forms.size === 1 && isObject(first)) return this.object(trees as JsonObject[], place, pageSize);
    if (forms.size === 1 && typeof first === "string") return this.text(trees as string[], place);
    const types = this.varying.get(place) ?? new Set<string>();
    if (trees.some((tree) => tree !== first)) this.varying.set(place, types);
    if (!this.varying.has(place)) return first;
    for (const form of forms) types.add(form.startsWith("$") ? (form === "$any" ? "number" : "string") : form);
    return { $any: types.size === 1 ? [...types][0] : [...types].sort() };
  }

  private object(trees: JsonObject[], place: string, pageSize: number): unknown {
    const [first = {}] = trees;
    const inner = (key: string, itsPlace: string): unknown =>
      this.expectation(
        trees.map((tree) => tree[key]),
        itsPlace,
        pageSize,
      );
    if ("$any" in first) return first;
    if ("$json" in first) return { $json: inner("$json", place) };
    if ("$lines" in first) return linesOrText(inner("$lines", `${place} lines`));
    const seen = this.keys.get(place) ?? new Set<string>();
    this.keys.set(place, seen);
    for (const key of trees.flatMap(Object.keys)) seen.add(key);
    const shared = Object.keys(first).filter((key) => trees.every((tree) => Object.hasOwn(tree, key)));
    if (trees.some((tree) => Object.keys(tree).length > shared.length)) this.unordered.add(`${place} keys`);
    const hasIds = [...seen].some((key) => key.search(VARIABLE) >= 0);
    const entries = (hasIds ? shared.toSorted() : shared).map((key) => [
      written(key),
      inner(key, `${place}/${key.replace(VARIABLE, "")}`),
    ]);
    const expected = Object.fromEntries(entries);
    // A key that other replies have here is no new field: it is an optional one, or an entry of a map.
    const absent = [...seen].filter((key) => !shared.includes(key)).sort();
    if (this.unordered.has(`${place} keys`)) return expected;
    if (hasIds || (this.exact && shared.length === 0)) return { ...expected, $length: shared.length };
    const named = absent.filter((key) => !key.startsWith("$")).slice(0, this.exact ? undefined : MOST_ABSENT_KEYS);
    return named.length > 0 ? { ...expected, $absent: named.map(written) } : expected;
  }

  private list(trees: unknown[][], place: string, pageSize: number): unknown {
    const [first = []] = trees;
    if (trees.some(({ length }) => length !== first.length)) return { $any: "array" };
    const outlines = outlinesOf(trees);
    const agree = (lists: string[][]): boolean => new Set(lists.map((list) => list.join("\n"))).size === 1;
    const areSameItems = agree(outlines.map((list) => list.toSorted()));
    if (areSameItems && !agree(outlines)) this.unordered.add(place);
    if (this.unordered.has(place) && first.length > 0) {
      // Which items a page holds is then chance. Comparing them would make every field seem to vary, in whole lists too.
      if (!areSameItems) this.cut.add(`${place} ${first.length}`);
      if (first.length >= pageSize || this.cut.has(`${place} ${first.length}`)) return { $length: first.length };
    }
    const isUnordered = this.unordered.has(place) && first.length > 1;
    const aligned = trees.map((tree, run) => {
      const outline = (index: number): string => outlines[run]?.[index] ?? "";
      const order = [...tree.keys()].sort((one, other) => (isUnordered ? compare(outline(one), outline(other)) : 0));
      return order.map((index) => tree[index]);
    });
    const items = first.map((_, index) =>
      this.expectation(
        aligned.map((tree) => tree[index]),
        `${place}/*`,
      ),
    );
    return isUnordered
      ? { $unordered: items.toSorted((one, other) => compare(JSON.stringify(one), JSON.stringify(other))) }
      : items;
  }

  private text(texts: string[], place: string): unknown {
    const patterns = this.patterns.get(place) ?? new Map<string, RegExp>();
    this.patterns.set(place, patterns);
    const { template, isChancy } = sharedTemplate(texts);
    const isWholeLine = place.endsWith(" lines/*") && template === HOLE;
    if (isChancy && !isWholeLine)
      patterns.set(template, new RegExp(`^${template.split(HOLE).map(escapeRegExp).join(".*")}$`, "s"));
    const learnt = [...patterns].filter(([, pattern]) => pattern.test(template)).map(([wider]) => wider);
    return textExpectation(
      learnt.sort((one, other) => one.length - other.length || compare(one, other))[0] ?? template,
    );
  }
}

function compare(one: string, other: string): number {
  return Number(one > other) - Number(one < other);
}

function formOf(tree: unknown): string {
  return (isObject(tree) && Object.keys(tree).find(isMatcherKey)) || typeOf(tree);
}

/** Each item as the words that every run has, so that items can be told apart in spite of a random id. */
function outlinesOf(trees: unknown[][]): string[][] {
  const whole = trees.map((tree) => tree.map((item) => JSON.stringify(item)));
  if (new Set(whole.map(String)).size === 1) return whole;
  const words = whole.map((items) => items.map((item): string[] => item.match(TOKEN) ?? []));
  const vocabularies = words.map((items) => new Set(items.flat()));
  return words.map((items) =>
    items.map((item) => item.filter((word) => vocabularies.every((all) => all.has(word))).join("")),
  );
}

/** The text with a hole wherever the runs differ. A short number or a word `isChancy`: it may agree another time. */
function sharedTemplate(texts: string[]): { template: string; isChancy: boolean } {
  const [first = ""] = texts;
  if (texts.every((text) => text === first)) return { template: first, isChancy: false };
  const rows = texts.map((text): string[] => text.match(TOKEN) ?? []);
  const [tokens = []] = rows;
  const differing = rows.flat().filter((token) => !rows.every((row) => row.includes(token)));
  const isChancy = differing.every((token) =>
    /^(\d{1,5}(\.\d+)?[a-zA-Z]{0,2}|\p{Lu}?\p{Ll}+|[^\p{L}\p{N}]+)$/u.test(token),
  );
  const agreesAt = (index: number): boolean => rows.every((row) => row.at(index) === tokens.at(index));
  // A word that differs anywhere is a hole as a whole: parts of a random one agree by chance.
  if (texts.every((text) => !/[\s/\uE001]/.test(text))) return { template: HOLE, isChancy };
  if (rows.every(({ length }) => length === tokens.length))
    return { template: tokens.map((token, index) => (agreesAt(index) ? token : HOLE)).join(""), isChancy };
  const shortest = Math.min(...rows.map(({ length }) => length));
  let [head, tail] = [0, 0];
  while (head < shortest && agreesAt(head)) head++;
  while (head + tail < shortest && agreesAt(-1 - tail)) tail++;
  return { template: [...tokens.slice(0, head), HOLE, ...tokens.slice(tokens.length - tail)].join(""), isChancy };
}

/** A marked text as a scenario spells it. */
export function written(text: string): string {
  return text.replaceAll("${", () => "$${").replace(VARIABLE, (_, name: string) => `\${${name}}`);
}

function textExpectation(marked: string): unknown {
  // Padding changes with the width of what it pads, and `$` before a variable would read as an escape.
  const template = marked
    .replace(/(?<=\$)\uE001[^\uE002]*\uE002/g, HOLE)
    .replace(/ {2,}(?=\uE000)|(?<=\uE000) {2,}/g, "")
    .replace(/\uE000(?:[^\s\p{L}\p{N}\uE001]?\uE000)+/gu, HOLE);
  if (template === HOLE) return { $any: "string" };
  if (template.includes(HOLE)) {
    const parts = template
      .split(HOLE)
      .map((part) => escapeRegExp(part).replace(VARIABLE, (_, name: string) => `\${${name}}`));
    return template.length > LONGEST_TEXT ? { $any: "string" } : { $matches: `^${parts.join(".*")}$` };
  }
  return template.length > LONGEST_TEXT && template.search(VARIABLE) < 0
    ? { $sha256: sha256(template) }
    : written(template);
}

function linesOrText(lines: unknown): unknown {
  if (isObject(lines) && "$any" in lines) return { $any: "string" };
  const isPlain = Array.isArray(lines) && lines.every((line) => typeof line === "string");
  return isPlain && lines.join("\n").length <= LONGEST_TEXT_IN_ONE_PIECE ? lines.join("\n") : { $lines: lines };
}
