import { at, isObject, pointerTo } from "../../contracts/core/json.js";
import { groupBy } from "../../contracts/core/lists.js";
import { digestOf } from "../play/digest.js";
import { opened } from "../play/lines.js";
import { written } from "../play/marks.js";
import { dataKey, isMatcherKey } from "../play/match.js";
import { filledText, namesIn } from "../play/variables.js";

/** Few would read more of one answer than this. */
const LARGEST = 6000;
/** An object with more keys than this is a table, and its entries are not worth keeping apart. */
const MOST_KEYS = 30;
const MOST_FIELDS = 80;

/** A part that a digest cannot hold, by its pointer as a scenario spells it. */
type Exception = [pointer: string, expected: unknown];

/** Holds each large list, text or table by its digest. `actual` is a value that the expectation matches. */
export function withDigests(expected: unknown, actual: unknown, largest = LARGEST): unknown {
  const { length } = JSON.stringify(expected);
  if (length <= largest) return expected;
  if (isObject(expected) && "$json" in expected) return { $json: withDigests(expected.$json, opened(actual), largest) };
  if (hasOnlyFixedKeys(expected) && Object.keys(expected).length <= MOST_KEYS) {
    const inner = (key: string, part: unknown): unknown =>
      isMatcherKey(key) ? part : withDigests(part, at(actual, plain(dataKey(key))), largest);
    return Object.fromEntries(Object.entries(expected).map(([key, part]) => [key, inner(key, part)]));
  }
  const exceptions = exceptionsIn(expected);
  const { sha256, fields } = digestOf(actual, {
    except: Object.fromEntries(exceptions.map(([pointer]) => [plain(pointer), true])),
  });
  // With the names of the fields, a new one can be told from a change.
  const namesFields = fields.size > 0 && fields.size <= MOST_FIELDS;
  const held = {
    ...(Array.isArray(expected) && { $length: expected.length }),
    $digest: {
      sha256,
      ...(namesFields && { fields: [...fields].sort().map(written) }),
      ...(exceptions.length > 0 && { except: Object.fromEntries(exceptions) }),
    },
  };
  return JSON.stringify(held).length < length ? held : expected;
}

function plain(spelt: string): string {
  return filledText(spelt, new Map());
}

function hasOnlyFixedKeys(expected: unknown): expected is Record<string, unknown> {
  const isFixed = (key: string): boolean =>
    key === "$absent" || key === "$length" || (!isMatcherKey(key) && namesIn(key).length === 0);
  return isObject(expected) && Object.keys(expected).every(isFixed) && Object.keys(expected).join() !== "$length";
}

function exceptionsIn(expected: unknown): Exception[] {
  const inText = at(expected, "$json") ?? at(expected, "$lines");
  if (inText !== undefined) {
    const inner = exceptionsIn(inText);
    return inner.some(([pointer]) => pointer === "") ? [["", expected]] : inner;
  }
  if (Array.isArray(expected)) return exceptionsInItems(expected);
  if (hasOnlyFixedKeys(expected))
    return Object.entries(expected).flatMap(([key, part]) =>
      isMatcherKey(key) ? [] : under(pointerTo([dataKey(key)]), exceptionsIn(part)),
    );
  const isConstant = isObject(expected) ? "$sha256" in expected : namesIn(expected).length === 0;
  return isConstant ? [] : [["", expected]];
}

/** What every item has stands once, under `*`. */
function exceptionsInItems(items: unknown[]): Exception[] {
  const all = items.flatMap((item, index) => exceptionsIn(item).map((exception) => ({ index, exception })));
  return [...groupBy(all, ({ exception }) => JSON.stringify(exception)).values()].flatMap((same) =>
    same.length === items.length
      ? under(
          "/*",
          same.slice(0, 1).map(({ exception }) => exception),
        )
      : same.flatMap(({ index, exception }) => under(`/${index}`, [exception])),
  );
}

function under(parent: string, exceptions: Exception[]): Exception[] {
  return exceptions.map(([pointer, expected]) => [parent + pointer, expected]);
}
