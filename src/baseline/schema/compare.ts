import { sortedKeys } from "../../../contracts/core/json.js";
import { type Difference, difference } from "../change.js";
import { type Node, rootNode, TooIntricate } from "./branch.js";
import { type Edit, editsBetween } from "./outline.js";
import { Subset } from "./subset.js";
import { same } from "./values.js";

/** An input may grow, and an output may shrink. */
export type Role = "input" | "output";

const WORDS = {
  input: {
    lost: "no longer accepts",
    gained: "now also accepts",
    doubt: "it changed, and whether all that was accepted still is cannot be decided",
    removed: "the argument is no longer declared, so the server may ignore it",
    without: "the argument is newly required",
  },
  output: {
    lost: "may now return",
    gained: "no longer returns",
    doubt: "it changed, and whether it still promises as much cannot be decided",
    removed: "the optional field is no longer declared",
    without: "the field is no longer promised",
  },
};
const COSMETIC = ["title", "examples", "deprecated", "readOnly", "writeOnly"];

/** How a tool's schema changed for those who use it. Another spelling of the same schema is no difference. */
export function compareSchemas(before: unknown, after: unknown, role: Role): Difference[] {
  if (same(before, after)) return [];
  try {
    return differences(rootNode(sortedKeys(before)), rootNode(sortedKeys(after)), role);
  } catch (error) {
    // A RangeError is a schema nested deeper than the stack, and a SyntaxError an invalid pattern.
    if (![TooIntricate, RangeError, SyntaxError].some((kind) => error instanceof kind)) throw error;
    return [difference("undecided", "", "it changed, and is too intricate to compare")];
  }
}

function differences(before: Node, after: Node, role: Role): Difference[] {
  const words = WORDS[role];
  const [inner, outer] = role === "input" ? [before, after] : [after, before];
  const losses = new Subset(role === "input" ? "caller" : "reader").gaps(inner, outer).map(({ pointer, what }) => {
    if (what === undefined) return difference("undecided", pointer, words.doubt);
    return difference(
      "breaking",
      pointer,
      what.startsWith("an object without it") ? words.without : `${words.lost} ${what}`,
    );
  });
  const gains = new Subset("none")
    .gaps(outer, inner)
    .map(({ pointer, what }) => difference("compatible", pointer, what ? `${words.gained} ${what}` : "it changed"));
  const edits = editsBetween([before], [after]).map((edit) => fromEdit(edit, role));
  // One place gets one verdict, the gravest.
  const all = [...losses, ...edits, ...gains];
  return all.filter(({ pointer }, index) => all.findIndex((first) => first.pointer === pointer) === index);
}

function fromEdit(edit: Edit, role: Role): Difference {
  const { pointer } = edit;
  if (edit.kind !== "annotation") {
    return edit.kind === "removed"
      ? difference("undecided", pointer, WORDS[role].removed)
      : difference("compatible", pointer, role === "input" ? "a new optional argument" : "a new field");
  }
  const { keyword, before, after } = edit;
  const impact = COSMETIC.includes(keyword) ? "compatible" : keyword === "description" ? "reworded" : "undecided";
  return { ...difference(impact, pointer, `the ${keyword} changed`), before, after };
}
