import { isDeepStrictEqual } from "node:util";
import { isObject, type JsonObject } from "../../contracts/core/json.js";
import { groupBy, sortedBy } from "../../contracts/core/lists.js";
import { HOLE, VARIABLE, written } from "../play/marks.js";
import { typeOf } from "../play/match.js";
import type { LocalTimes } from "./local-times.js";
import { sharedTemplate, textExpectation, tokensOf } from "./text.js";
import { areFewOutcomes, Variation } from "./variation.js";

const LONGEST_OUTLINE = 2000;
const LONGEST_TEXT_IN_ONE_PIECE = 100;
/** Any other key is reported as a new field. */
const MOST_ABSENT_KEYS = 6;

/** What the runs of one step gave. */
export interface Observed {
  trees: unknown[];
  /** Names the tool, and grows with the path into its reply. */
  place: string;
  /** A list of this length may be only a page of a longer one. */
  pageSize?: number;
  /** Its tool words its texts by chance, so what a few of them share says nothing of the next. */
  isErratic?: boolean;
}

export interface GeneraliserOptions {
  localTimes?: LocalTimes;
  /** A key that none of the runs gave is a difference too. */
  exact?: boolean;
}

/**
 * Makes one expectation from the trees that several runs gave. A part is loosened only if it differs among those runs,
 * or if the same value came so often where other steps did differ that the runs may agree by chance.
 */
export class Generaliser {
  private variation = new Variation();
  /** Of the step that is being studied. */
  private isErratic = false;
  private readonly reordered = new Set<string>();
  private readonly keys = new Map<string, Set<string>>();

  /** `all` is every step that it will be asked about. */
  constructor(
    all: Observed[],
    private readonly options: GeneraliserOptions = {},
  ) {
    for (const observed of all) this.expectation(observed);
    if (this.reordered.size > 0) {
      // What was learnt of a list's items before its order was known to vary is wrong.
      this.variation = new Variation();
      for (const observed of all) this.expectation(observed);
    }
    this.variation.isLearning = false;
  }

  /** `needsMoreRuns` says that something with few outcomes varied, which a few runs can miss elsewhere. */
  expectation({ trees, place, pageSize = Infinity, isErratic = false }: Observed): {
    expected: unknown;
    needsMoreRuns: boolean;
  } {
    this.isErratic = isErratic;
    const before = this.variation.fewOutcomes;
    const expected = this.value(trees, place, pageSize);
    return { expected, needsMoreRuns: this.variation.fewOutcomes > before };
  }

  private value(trees: unknown[], place: string, pageSize: number): unknown {
    const forms = new Set(trees.map(formOf));
    const [form] = forms;
    const inner = (key: string): unknown[] => trees.map((tree) => (isObject(tree) ? tree[key] : [tree]));
    const isText = [...forms].every((one) => one === "$lines" || one === "string");
    const isGivenUp = this.isErratic && isText && !this.variation.isLearning;
    if (isGivenUp && trees.some((tree) => !isDeepStrictEqual(tree, trees[0]))) return { $any: "string" };
    if (forms.has("$lines") && isText)
      return linesOrText(this.list(inner("$lines") as unknown[][], `${place} lines`, pageSize));
    if (forms.size > 1 || form === "$any") return this.scalar(trees, place);
    if (form === "$json") return { $json: this.value(inner("$json"), place, pageSize) };
    if (form === "array") return this.list(trees as unknown[][], place, pageSize);
    if (form === "object") return this.object(trees as JsonObject[], place, pageSize);
    if (form !== "string") return this.scalar(trees, place);
    const template = sharedTemplate(trees as string[], place, this.variation);
    if (this.variation.isLearning) return template;
    return textExpectation(this.options.localTimes?.masked(template) ?? template);
  }

  private scalar(trees: unknown[], place: string): unknown {
    const [first] = trees;
    const outcomes = trees.map((tree) => `${jsonTypeOf(tree)} ${typeof tree === "object" ? "" : tree}`);
    const isSame = trees.every((tree) => tree === first) && !isObject(first);
    const isMasked = trees.every((tree) => formOf(tree) === "$any");
    if (!isSame && !isMasked) this.variation.note(place, outcomes, areFewOutcomes(trees));
    const isLocal = typeof first === "number" && this.options.localTimes?.hasNumber(first);
    if (isSame && !isLocal && !this.variation.agreesByChance(place, outcomes[0] ?? "", trees.length)) return first;
    const seen = [...outcomes, ...this.variation.outcomesAt(place)];
    const types = [...new Set(seen.map((outcome) => outcome.slice(0, outcome.indexOf(" "))))].sort();
    return { $any: types.length === 1 ? types[0] : types };
  }

  private object(trees: JsonObject[], place: string, pageSize: number): unknown {
    const all = [...new Set(trees.flatMap(Object.keys))].filter((key) => key !== "$moreKeys");
    const seen = this.keys.get(place) ?? new Set<string>();
    this.keys.set(place, seen);
    for (const key of all) seen.add(key);
    const held = all.filter((key) => this.isSteadyKey(key, trees, place));
    const hasIds = [...seen].some((key) => key.search(VARIABLE) >= 0);
    const entries = (hasIds ? held.toSorted() : held).map((key) => {
      const values = trees.map((tree) => tree[key]);
      return [written(key), this.value(values, `${place}/${key.replace(VARIABLE, "")}`, pageSize)];
    });
    const expected = Object.fromEntries(entries);
    if (trees.some((tree) => tree.$moreKeys)) return { ...expected, $moreKeys: true };
    if (held.length < all.length) return { ...expected, ...this.underOtherKeys(trees, held, place) };
    // A key that other replies have here is no new field: it is an optional one, or an entry of a map.
    const absent = [...seen]
      .filter((key) => !held.includes(key) && !key.startsWith("$") && !key.startsWith(HOLE))
      .sort();
    if (!hasIds && this.variation.has(`${place} keys`)) return { ...expected, $moreKeys: true };
    if (hasIds || (this.options.exact && held.length === 0)) return { ...expected, $length: held.length };
    return absent.length > 0
      ? { ...expected, $absent: absent.slice(0, this.options.exact ? undefined : MOST_ABSENT_KEYS).map(written) }
      : expected;
  }

  private isSteadyKey(key: string, trees: JsonObject[], place: string): boolean {
    const presence = trees.map((tree) => String(Object.hasOwn(tree, key)));
    if (presence.includes("false")) this.variation.note(`${place} has ${key}`, presence, key.length < 20);
    const isLocal = key.startsWith(HOLE) || (this.options.localTimes?.masked(key) ?? key) !== key;
    return (
      !isLocal &&
      !presence.includes("false") &&
      !this.variation.agreesByChance(`${place} has ${key}`, "true", trees.length)
    );
  }

  /** Where the keys vary, as in a map by random ids, what stands under them may still be constant. */
  private underOtherKeys(trees: JsonObject[], held: string[], place: string): JsonObject {
    this.variation.note(`${place} keys`, []);
    const lists = trees.map((tree) => Object.keys(tree).flatMap((key) => (held.includes(key) ? [] : [tree[key]])));
    const [first = []] = lists;
    const isOptional = (key: string): boolean => trees.filter((tree) => Object.hasOwn(tree, key)).length > 1;
    const others = Object.keys(trees[0] ?? {}).filter((key) => !held.includes(key));
    const mayChangeSize = others.some((key) => isOptional(key) && this.variation.has(`${place} has ${key}`));
    if (mayChangeSize || lists.some(({ length }) => length !== first.length)) return { $moreKeys: true };
    const items = this.commonItems(lists, `${place}/*`);
    return {
      $moreKeys: true,
      $length: held.length + first.length,
      ...(items.length > 0 && { $values: { $containsAll: items } }),
    };
  }

  private list(trees: unknown[][], place: string, pageSize: number): unknown {
    const [first = []] = trees;
    const lengths = trees.map(({ length }) => String(length));
    const isSameLength = new Set(lengths).size === 1;
    if (!isSameLength) this.variation.note(`${place} length`, lengths, true);
    if (!isSameLength || this.variation.agreesByChance(`${place} length`, lengths[0] ?? "", trees.length)) {
      const items = isSameLength ? [] : this.commonItems(trees, `${place}/*`);
      return items.length > 0 ? { $containsAll: items } : { $any: "array" };
    }
    const outlines = outlinesOf(trees);
    const orders = outlines.map((list) => list.join("\n"));
    const areSameItems = new Set(outlines.map((list) => list.toSorted().join("\n"))).size === 1;
    const isReordered = areSameItems && new Set(orders).size > 1;
    if (isReordered) {
      this.reordered.add(place);
      const commonest = [...groupBy(orders, String)].sort(([, one], [, other]) => other.length - one.length)[0]?.[0];
      this.variation.note(
        `${place} order`,
        orders.map((order) => (order === commonest ? "usual" : "other")),
        true,
      );
    }
    // Which items a page of such a list holds is chance. Comparing them would make every field seem to vary.
    if (this.reordered.has(place) && !areSameItems) return { $length: first.length };
    const isChance = (least: number): boolean =>
      this.variation.agreesByChance(`${place} order`, "usual", trees.length, least);
    if (first.length > 0 && first.length >= pageSize && (isReordered || isChance(1 / 2)))
      return { $length: first.length };
    const isUnordered = first.length > 1 && (isReordered || isChance(first.length === 2 ? 1 / 2 : 0));
    if (isUnordered) return { $unordered: this.commonItems(trees, `${place}/*`) };
    return first.map((_, index) =>
      this.value(
        trees.map((tree) => tree[index]),
        `${place}/*`,
        Infinity,
      ),
    );
  }

  /** An expectation for each item that all the lists have, wherever it stands. */
  private commonItems(trees: unknown[][], place: string): unknown[] {
    const outlines = outlinesOf(trees);
    const groups = trees.map((tree, run) => {
      const outlined = tree.map((item, index) => ({ item, outline: outlines[run]?.[index] ?? "" }));
      return groupBy(outlined, ({ outline }) => outline);
    });
    const items = [...(groups[0] ?? [])].flatMap(([outline, alike]) =>
      alike.flatMap((_, index) => {
        const same = groups.map((group) => group.get(outline)?.[index]);
        return same.includes(undefined)
          ? []
          : [
              this.value(
                same.map((one) => one?.item),
                place,
                Infinity,
              ),
            ];
      }),
    );
    return sortedBy(items, (item) => JSON.stringify(item));
  }
}

function formOf(tree: unknown): string {
  return (isObject(tree) && ["$any", "$json", "$lines"].find((key) => key in tree)) || typeOf(tree);
}

function jsonTypeOf(tree: unknown): string {
  const form = formOf(tree);
  return form === "$any" ? "number" : form.startsWith("$") ? "string" : form;
}

/** Each item as the words that every run has, so that items can be told apart in spite of a random id. */
function outlinesOf(trees: unknown[][]): string[][] {
  const whole = trees.map((tree) => tree.map((item) => JSON.stringify(item)));
  if (new Set(whole.map(String)).size === 1) return whole;
  const lists = whole.map((items) => new Set(items));
  const isInEvery = (item: string): boolean => lists.every((list) => list.has(item));
  // One item that varies needs no telling apart, and may be very long.
  const isOnlyOne = whole.every((items) => items.filter((item) => !isInEvery(item)).length === 1);
  // The signs inside a random id vary with it.
  const wordsOf = (item: string): string[] =>
    isInEvery(item) || (isOnlyOne && item.length > LONGEST_OUTLINE)
      ? []
      : tokensOf(item).filter((token) => /[\p{L}\p{N}]/u.test(token));
  const words = whole.map((items) => items.map(wordsOf));
  const vocabularies = words.map((items) => new Set(items.flat()));
  const outlineOf = (item: string[]): string =>
    item.filter((word) => vocabularies.every((all) => all.has(word))).join(" ");
  return whole.map((items, run) =>
    items.map((item, index) => (isInEvery(item) ? item : outlineOf(words[run]?.[index] ?? []))),
  );
}

function linesOrText(lines: unknown): unknown {
  if (isObject(lines) && "$any" in lines) return { $any: "string" };
  const isPlain = Array.isArray(lines) && lines.every((line) => typeof line === "string");
  return isPlain && lines.join("\n").length <= LONGEST_TEXT_IN_ONE_PIECE ? lines.join("\n") : { $lines: lines };
}
