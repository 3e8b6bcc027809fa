import type { AnyNode, CallExpression } from "acorn";
import { simple } from "acorn-walk";
import type { SourceHint } from "../../../contracts/core/code.js";
import type { Script } from "./script.js";

type Hint = Omit<SourceHint, "block">;
/** The node that a constant's name stands for, or the node itself. */
type Resolve = (node: AnyNode) => AnyNode;

const EQUALITIES = ["===", "!==", "==", "!="];
const ORDERINGS = ["<", "<=", ">", ">="];
const LOOKUPS = ["includes", "indexOf", "has"];
const SEARCHES = [
  ...["includes", "indexOf", "lastIndexOf", "startsWith", "endsWith", "split"],
  ...["replace", "replaceAll", "match", "matchAll", "search"],
];
const CUTS = ["slice", "substring", "substr"];

/** The values that a script's functions test for. */
export function hintsIn(script: Script): SourceHint[] {
  const resolve = constantsIn(script);
  return script.sites.flatMap(({ node, block }) => hintsAt(node, resolve).map((hint) => ({ ...hint, block })));
}

/** A name that is declared twice could stand for either, so it is left as it is. */
function constantsIn({ tree }: Script): Resolve {
  const values = new Map<string, AnyNode | undefined>();
  simple(tree, {
    VariableDeclarator({ id, init }) {
      if (id.type === "Identifier") values.set(id.name, values.has(id.name) ? undefined : (init ?? undefined));
    },
  });
  return (node) => (node.type === "Identifier" && values.get(node.name)) || node;
}

function hintsAt(node: AnyNode, resolve: Resolve): Hint[] {
  const hints = (kind: Hint["kind"], tested: AnyNode, against: AnyNode | null | undefined): Hint[] =>
    against && !isTypeof(tested) ? valuesOf(resolve(against)).map((value) => ({ kind, value, ...nameOf(tested) })) : [];
  switch (node.type) {
    case "BinaryExpression": {
      const { operator, left, right } = node;
      if (operator === "in") return hints("equals", left, right);
      const kind = EQUALITIES.includes(operator) ? "equals" : ORDERINGS.includes(operator) && "bound";
      return kind ? [...hints(kind, left, right), ...hints(kind, right, left)] : [];
    }
    case "SwitchStatement":
      return node.cases.flatMap(({ test }) => hints("equals", node.discriminant, test));
    case "MemberExpression":
      // A table that is looked up by a value, as in `UNITS[unit]`.
      return node.computed && resolve(node.object).type === "ObjectExpression"
        ? hints("equals", node.property, node.object)
        : [];
    case "CallExpression":
      return hintsInCall(node, resolve, hints);
    default:
      return [];
  }
}

function hintsInCall(
  { callee, arguments: [first, second] }: CallExpression,
  resolve: Resolve,
  hints: (kind: Hint["kind"], tested: AnyNode, against: AnyNode | undefined) => Hint[],
): Hint[] {
  if (callee.type !== "MemberExpression" || callee.property.type !== "Identifier" || !first) return [];
  const [owner, method] = [callee.object, callee.property.name];
  const pattern = (regex: AnyNode, tested: AnyNode): Hint[] => {
    const found = patternOf(resolve(regex));
    return found ? [{ kind: "pattern", ...found, ...nameOf(tested) }] : [];
  };
  if (method === "test" || method === "exec") return pattern(owner, first);
  if (method === "min" || method === "max")
    return second ? [...hints("bound", first, second), ...hints("bound", second, first)] : [];
  if (CUTS.includes(method)) return hints("bound", owner, second).map((hint) => ({ ...hint, ofLength: true }));
  const members = LOOKUPS.includes(method) ? hints("equals", first, owner) : [];
  return SEARCHES.includes(method) ? [...members, ...hints("text", owner, first), ...pattern(first, owner)] : members;
}

function isTypeof(node: AnyNode): boolean {
  return node.type === "UnaryExpression" && node.operator === "typeof";
}

/** Those of a literal, the items of a list or a set, or the keys of an object. */
function valuesOf(node: AnyNode | null | undefined): (string | number)[] {
  switch (node?.type) {
    case "Literal":
      return typeof node.value === "string" || typeof node.value === "number" ? [node.value] : [];
    case "TemplateLiteral":
      return node.expressions.length === 0 ? [node.quasis[0]?.value.cooked ?? ""] : [];
    case "UnaryExpression":
      return node.operator === "-" ? valuesOf(node.argument).map((value) => -value) : [];
    case "ArrayExpression":
      return node.elements.flatMap(valuesOf);
    case "NewExpression":
      return node.arguments[0]?.type === "ArrayExpression" ? valuesOf(node.arguments[0]) : [];
    case "ObjectExpression":
      return node.properties.flatMap((property) => {
        if (property.type !== "Property" || property.computed) return [];
        return property.key.type === "Identifier" ? property.key.name : valuesOf(property.key);
      });
    default:
      return [];
  }
}

function patternOf(node: AnyNode): { value: string; flags: string } | undefined {
  if (node.type === "Literal" && node.regex) return { value: node.regex.pattern, flags: node.regex.flags };
  if (node.type !== "NewExpression" || node.callee.type !== "Identifier" || node.callee.name !== "RegExp") return;
  const [[value], [flags = ""]] = [valuesOf(node.arguments[0]), valuesOf(node.arguments[1])];
  return typeof value === "string" ? { value, flags: String(flags) } : undefined;
}

/** `status` for `status`, `task.status`, `task["status"]`, `status.trim()` and `String(status)`. */
export function nameOf(node: AnyNode): Pick<Hint, "name" | "ofLength"> {
  switch (node.type) {
    case "Identifier":
      return { name: node.name };
    case "ChainExpression":
      return nameOf(node.expression);
    case "LogicalExpression":
      return nameOf(node.left);
    case "CallExpression":
      if (node.callee.type === "MemberExpression") return nameOf(node.callee.object);
      return node.arguments[0] ? nameOf(node.arguments[0]) : {};
    case "MemberExpression": {
      const [key] =
        !node.computed && node.property.type === "Identifier" ? [node.property.name] : valuesOf(node.property);
      if (key === "length") return { ...nameOf(node.object), ofLength: true };
      return typeof key === "string" ? { name: key } : nameOf(node.object);
    }
    default:
      return {};
  }
}
