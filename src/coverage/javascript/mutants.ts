import type { AnyNode } from "acorn";
import type { Mutant, Surroundings } from "../../../contracts/core/code.js";
import { importedBy, isFunction, type Scope, type Script, type Site } from "./script.js";
import { canSwitch } from "./switching.js";

/** A mutant with all that it takes to plant it. */
export interface PlacedMutant extends Mutant {
  script: Script;
  scope: Scope;
  /** The offset of `from`. */
  start: number;
}

type Change = Pick<PlacedMutant, "kind" | "start" | "from" | "to">;

const bothWays = (pairs: [string, string][]): [string, string][] =>
  pairs.flatMap(([one, other]): [string, string][] => [
    [one, other],
    [other, one],
  ]);

const OPERATORS = new Map([
  ...bothWays([
    ["===", "!=="],
    ["==", "!="],
    ["&&", "||"],
    ["<", "<="],
    [">", ">="],
    ["+", "-"],
    ["*", "/"],
    ["+=", "-="],
    ["*=", "/="],
    ["++", "--"],
  ]),
  ["%", "*"],
  ["??", "&&"],
  ["??=", "&&="],
  ["||=", "&&="],
]);

const METHODS = new Map([
  ...bothWays([
    ["some", "every"],
    ["startsWith", "endsWith"],
    ["push", "unshift"],
    ["min", "max"],
    ["floor", "ceil"],
  ]),
  ["includes", "startsWith"],
  ["find", "findLast"],
  ["filter", "slice"],
  ["sort", "slice"],
  ["round", "floor"],
  ["toLowerCase", "toString"],
  ["toUpperCase", "toString"],
  ["trim", "toString"],
]);

const MOST_SURROUNDING = 200;
const REMOVABLE = ["ExpressionStatement", "ThrowStatement", "BreakStatement", "ContinueStatement", "ReturnStatement"];

/** Every mutant of a script's functions, in source order. Each changes one line, and still parses. */
export function mutantsIn(script: Script): PlacedMutant[] {
  const fields = fieldsByObject(script);
  return script.sites.flatMap((site) => {
    const { scope, block } = site;
    return changesAt(site, script.text, fields).map((change, index) => {
      const { file, line } = script.originOf(change.start) ?? site.origin;
      const id = `${script.name}@${site.node.start}-${site.node.end}:${change.kind}${index}`;
      return { ...change, id, file, line, block, isSwitchable: canSwitch(scope, change.start), script, scope };
    });
  });
}

export function mutatedText({ script: { text }, start, from, to }: PlacedMutant): string {
  return text.slice(0, start) + to + text.slice(start + from.length);
}

/** In the source, if a map holds that and it has the same text there. */
export function surroundingsOf({ script, start, from }: PlacedMutant): Surroundings {
  const origin = script.originOf(start);
  const sourceLine = origin?.text?.split("\n")[origin.line - 1] ?? "";
  const column = sourceLine.indexOf(from, origin?.column);
  const [text, offset] = column === -1 ? [script.text, start] : [sourceLine, column];
  const before = text.slice(Math.max(0, offset - MOST_SURROUNDING), offset);
  const after = text.slice(offset + from.length, offset + from.length + MOST_SURROUNDING);
  return { before: (before.split("\n").at(-1) ?? "").trimStart(), after: (after.split("\n")[0] ?? "").trimEnd() };
}

function changesAt({ node, parent }: Site, text: string, fields: Map<string, string[]>): Change[] {
  const replace = (kind: Change["kind"], { start, end }: { start: number; end: number }, to: string): Change[] => {
    const from = text.slice(start, end);
    // In minified code, a word could run into the one beside it.
    const gap = (before: string, after: string): string => (/^[\w$]{2}$|^\+\+$|^--$/.test(before + after) ? " " : "");
    const [left, right] = [text[start - 1] ?? "", text[end] ?? ""];
    const spaced = to ? gap(left, to[0] ?? "") + to + gap(to.at(-1) ?? "", right) : gap(left, right);
    return from === to || from.includes("\n") ? [] : [{ kind, start, from, to: spaced }];
  };
  if (importedBy(parent) !== undefined || "directive" in parent) return [];
  switch (node.type) {
    case "BinaryExpression":
    case "LogicalExpression":
    case "AssignmentExpression": {
      const to = OPERATORS.get(node.operator);
      // `??` cannot stand beside `&&` without brackets.
      const isInChain = [parent, node.left].some((near) => "operator" in near && near.operator === "??");
      if (!to || (node.operator === "??" && isInChain)) return [];
      return replace("operator", operatorAfter(node.left, node.operator, text), to);
    }
    case "UpdateExpression": {
      const start = node.prefix ? node.start : node.end - 2;
      return replace("operator", { start, end: start + 2 }, OPERATORS.get(node.operator) as string);
    }
    case "UnaryExpression": {
      // At the start of a statement, what follows may not be able to stand there.
      const mayGo = ["!", "-"].includes(node.operator) && !/^!\s*(function|async|class|\{)/.test(head(node, text));
      return mayGo ? replace("operator", { start: node.start, end: node.start + 1 }, "") : [];
    }
    case "IfStatement":
    case "ConditionalExpression":
      return ["true", "false"].flatMap((to) => replace("condition", node.test, to));
    case "Literal":
      if (typeof node.value === "boolean") return replace("condition", node, String(!node.value));
      if (typeof node.value === "number") return replace("number", node, String(node.value + 1));
      return typeof node.value === "string" ? replace("string", node, node.value ? '""' : '"x"') : [];
    case "TemplateLiteral": {
      const piece = node.quasis.find(({ value }) => value.raw.trim() && !value.raw.includes("\n"));
      return piece ? [{ kind: "string", start: piece.start, from: piece.value.raw, to: "" }] : [];
    }
    case "MemberExpression": {
      if (node.computed || node.property.type !== "Identifier") return [];
      const { name } = node.property;
      const others = fields.get(objectNameOf(node) ?? "") ?? [];
      const isCalled = parent.type === "CallExpression" && parent.callee === node;
      const to = isCalled ? METHODS.get(name) : others[(others.indexOf(name) + 1) % others.length];
      return to ? replace("property", node.property, to) : [];
    }
    case "Property": {
      if (node.computed || node.key.type !== "Identifier" || isFunction(node.value)) return [];
      const { name } = node.key;
      return replace("property", node.key, node.shorthand ? `${name}_: ${name}` : `${name}_`);
    }
    default:
      return isRemovable(node) ? removal(node, parent, text) : [];
  }
}

function head({ start }: AnyNode, text: string): string {
  return text.slice(start, start + 20);
}

/** The operator that follows an operand, past any closing brackets and comments. */
function operatorAfter(left: AnyNode, operator: string, text: string): { start: number; end: number } {
  const gap = /[\s)]+|\/\/.*|\/\*[\s\S]*?\*\//y;
  let start = left.end;
  for (gap.lastIndex = start; gap.test(text); ) start = gap.lastIndex;
  return { start, end: start + operator.length };
}

/** A `return` with a value is left alone: without it almost any call fails, which would flatter the figure. */
function isRemovable(node: AnyNode): boolean {
  return REMOVABLE.includes(node.type) && !("directive" in node) && !(node.type === "ReturnStatement" && node.argument);
}

function removal({ start, end }: AnyNode, parent: AnyNode, text: string): Change[] {
  const [from = "", ...more] = text.slice(start, end).split(/\r?\n/);
  if (more.length === 0) return [{ kind: "statement", start, from, to: ";" }];
  // A longer statement is turned off on its first line. An `else` after it would then belong to the new `if`.
  const standsAlone = parent.type === "BlockStatement" || parent.type === "SwitchCase";
  return standsAlone ? [{ kind: "statement", start, from, to: `if (false) ${from}` }] : [];
}

function objectNameOf(node: AnyNode): string | undefined {
  if (node.type !== "MemberExpression") return undefined;
  return node.object.type === "Identifier"
    ? node.object.name
    : node.object.type === "ThisExpression"
      ? "this"
      : undefined;
}

/** The fields that each variable is seen to have, so that a mutant reads a wrong field and not an absent one. */
function fieldsByObject({ sites }: Script): Map<string, string[]> {
  const fields = new Map<string, string[]>();
  for (const { node, parent } of sites) {
    const object = objectNameOf(node);
    if (!object || node.type !== "MemberExpression" || node.computed || node.property.type !== "Identifier") continue;
    if (parent.type === "CallExpression" && parent.callee === node) continue;
    const known = fields.get(object) ?? [];
    if (!known.includes(node.property.name)) fields.set(object, [...known, node.property.name]);
  }
  return fields;
}
