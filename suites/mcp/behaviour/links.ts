import type { Context } from "../../../contracts/core/context.js";
import { at, isObject, type JsonObject } from "../../../contracts/core/json.js";
import type { Named, ToolCall } from "../../../contracts/core/session.js";
import { type CallTarget, generatedTools } from "../../../engine/explore/tool-access.js";
import { planFor } from "../../../engine/explore/tool-plan.js";
import { mayHoldAnyRows } from "../../../engine/guess/field.js";
import { isLikely } from "../../../engine/guess/guess.js";
import { variedRows } from "../../../engine/guess/rows.js";
import { guessReadStyle, thingOf } from "../../../engine/guess/tool.js";
import { termsOf, wordsOf } from "../../../engine/guess/words.js";
import { propertiesOf, requiredOf } from "../../../engine/schema/shapes.js";
import type { Caller } from "../../kit/calls/caller.js";
import { listsIn, valueIn } from "../../kit/calls/pages.js";
import { isTakenForRead } from "../../kit/calls/valid-calls.js";

/** A tool that lists things, and one that gets such a thing, as their names suggest. */
export interface Link {
  list: Named;
  getter: Named;
  /** The words that name the thing, in the singular. */
  noun: string;
}

const MOST_ROWS = 24;

export function linksOf(target: CallTarget): Link[] {
  // The getter is given values that are fed back.
  const tools = generatedTools(target).filter(({ name }) => isTakenForRead(name, target));
  const lists = tools.filter(({ name }) => {
    const style = guessReadStyle(name);
    return style.value !== undefined && !isLikely(style, "get");
  });
  return tools
    .filter((tool) => guessReadStyle(tool.name).value === "get" && requiredOf(Object(tool.inputSchema)).length > 0)
    .flatMap((getter) => {
      const noun = thingOf(getter.name);
      return lists
        .filter((list) => list !== getter && noun !== "" && thingOf(list.name) === noun)
        .map((list) => ({ list, getter, noun }));
    });
}

export interface Item {
  row: unknown;
  id: unknown;
  /** The call that should get it. */
  call: ToolCall;
}

/** The value that a row has for one of the getter's arguments: `issue_id` may be the row's `id`. */
function valueFor(argument: string, row: unknown, noun: string): unknown {
  if (!isObject(row)) return row;
  const plain = (name: string): string =>
    wordsOf(name)
      .filter((word) => !noun.split(" ").includes(word))
      .join(" ");
  const key = Object.hasOwn(row, argument) ? argument : Object.keys(row).find((one) => plain(one) === plain(argument));
  return key === undefined ? undefined : at(row, key);
}

/** Some rows of each kind, from both ends of a list. The last rows are the newest, and the likeliest to be odd. */
export function endsAndKindsOf<Row>(rows: Row[], most: number, rowOf: (row: Row) => unknown = (row) => row): Row[] {
  const fromBothEnds = rows.map((_, index) => rows.at(index % 2 === 0 ? index / 2 : -(index + 1) / 2) as Row);
  const chosen = new Set(variedRows(fromBothEnds, most, rowOf));
  return rows.filter((row) => chosen.delete(row));
}

/** Calls the list, and makes the getter's call for each row. Arguments that the two share, such as a project, are kept. */
export async function listedItems(
  { getter, noun }: Link,
  listing: ToolCall,
  caller: Caller,
  context: Context,
): Promise<Item[]> {
  const plan = await planFor(getter, context);
  const schema = Object(getter.inputSchema);
  const reply = await caller.ask(listing);
  const lists = reply.isError ? [] : listsIn(valueIn(reply));
  const keyOf = ({ path }: (typeof lists)[number]): string => termsOf(path.at(-1) ?? "").join(" ");
  const list =
    lists.find((one) => keyOf(one) !== "" && noun.endsWith(keyOf(one))) ??
    lists.find((one) => mayHoldAnyRows(keyOf(one)));
  const shared = Object.entries(listing.args).filter(([name]) => Object.hasOwn(propertiesOf(schema), name));
  const itemOf = (row: unknown): Item[] => {
    const needed = requiredOf(schema).filter(
      (name) => (isObject(row) && valueFor(name, row, noun) !== undefined) || !Object.hasOwn(listing.args, name),
    );
    const own: JsonObject = Object.fromEntries(needed.map((name) => [name, valueFor(name, row, noun)]));
    const args = { ...Object.fromEntries(shared), ...own };
    const fits = needed.length > 0 && (isObject(row) || needed.length === 1) && plan.isValid(args);
    return fits ? [{ row, id: JSON.stringify(own), call: { tool: getter.name, args } }] : [];
  };
  const rows = list?.rows ?? [];
  return endsAndKindsOf(rows, MOST_ROWS).flatMap(itemOf);
}
