import type { Profiler } from "node:inspector";
import { type AnyNode, type Function as FunctionNode, type Program, parse } from "acorn";
import { fullAncestor } from "acorn-walk";
import type { BlockCounts, BlockId, Position } from "../../../contracts/core/code.js";
import { groupBy } from "../../../contracts/core/lists.js";
import type { ImportPlace, OutlinedFunction, OutlinedLine } from "../outline.js";
import type { OriginOf } from "./origins.js";

/** A function, or a loop at the top of a module that waits for requests. Other code only runs at start-up. */
export interface Scope extends OutlinedFunction {
  node: AnyNode;
  /** Where each of its `blocks` starts. */
  starts: number[];
}

/** A node of the server's own code, inside a scope. */
export interface Site {
  node: AnyNode;
  parent: AnyNode;
  origin: Position;
  scope: Scope;
  block: BlockId;
}

const PLAIN_DATA = ["ObjectExpression", "ArrayExpression", "Property", "Literal", "TemplateLiteral", "TemplateElement"];
const ADVERTISED = ["title", "description", "inputSchema", "outputSchema", "annotations"];

export function isFunction(node: AnyNode): node is AnyNode & FunctionNode {
  return ["FunctionDeclaration", "FunctionExpression", "ArrowFunctionExpression"].includes(node.type);
}

/** One file as V8 runs it, cut into the blocks that V8 counts. */
export class Script {
  readonly tree: Program;
  /** In source order. */
  readonly sites: Site[] = [];
  /** The relative paths that it imports or requires. */
  readonly imports: (ImportPlace & { path: string })[] = [];
  private readonly scopes = new Map<AnyNode, Scope>();
  private readonly scopesByEnd: Map<string, Scope[]>;
  private readonly blocks = new Map<number, BlockId>();

  /** Throws a `SyntaxError` if the text is no JavaScript. */
  constructor(
    readonly path: string,
    /** Relative to the server's package. */
    readonly name: string,
    readonly text: string,
    readonly originOf: OriginOf,
  ) {
    this.tree = parseAnyKind(text);
    fullAncestor(this.tree, (node, _, ancestors) => {
      const site = this.siteOf(node, ancestors);
      if (site) this.sites.push(site);
      const path = importedBy(node);
      if (path?.startsWith("."))
        this.imports.push({ path, block: site?.block, isInFunction: ancestors.some(isFunction) });
    });
    this.sites.sort(({ node: one }, { node: other }) => one.start - other.start || other.end - one.end);
    const outermostFirst = this.functions().sort((one, other) => one.node.start - other.node.start);
    this.scopesByEnd = groupBy(outermostFirst, ({ node }) => (isFunction(node) ? String(node.end) : "top"));
  }

  functions(): Scope[] {
    return [...this.scopes.values()];
  }

  lines(): OutlinedLine[] {
    // A function's head, a brace and the label of a `case` are not what runs when the code after them does.
    const counts = ({ node, parent, scope }: Site): boolean =>
      node.start >= bodyOf(scope.node).start &&
      !["BlockStatement", "SwitchCase", "FunctionDeclaration", "TemplateElement"].includes(node.type) &&
      !(parent.type === "SwitchCase" && parent.test === node) &&
      parent.type !== "CatchClause" &&
      node.type !== "CatchClause";
    const byLine = groupBy(this.sites.filter(counts), ({ origin }) => `${origin.file}:${origin.line}`);
    return [...byLine.values()].map((sites) => {
      const { file, line } = (sites[0] as Site).origin;
      return { file, line, blocks: [...new Set(sites.map(({ block }) => block))] };
    });
  }

  /** Adds what V8 says of this script to `counts`. */
  count(functions: Profiler.FunctionCoverage[], counts: BlockCounts): void {
    for (const { functionName, ranges } of functions) {
      // V8 makes a function of a class's field initialisers, under a name in angle brackets.
      if (!ranges[0] || functionName.startsWith("<")) continue;
      for (const { starts, blocks } of this.scopesAt(ranges[0], functionName)) {
        for (const [index, start] of starts.entries()) {
          // Ranges nest, and the inner one comes later.
          const count = ranges.findLast((range) => range.startOffset <= start && start < range.endOffset)?.count;
          if (count) counts.set(blocks[index] as BlockId, count);
        }
      }
    }
  }

  private scopesAt({ startOffset, endOffset }: Profiler.CoverageRange, name: string): Scope[] {
    if (name === "" && startOffset === 0 && endOffset >= this.text.length) return this.scopesByEnd.get("top") ?? [];
    // For V8 a method starts at its name, which is before its node.
    const scope = this.scopesByEnd.get(String(endOffset))?.find(({ node }) => node.start >= startOffset);
    return scope ? [scope] : [];
  }

  /** `ancestors` ends with the node itself. */
  private siteOf(node: AnyNode, ancestors: AnyNode[]): Site | undefined {
    const origin = this.originOf(node.start);
    if (!origin) return undefined;
    const depth = scopeDepth(ancestors, ancestors.length - 1);
    if (depth === -1 || declaresATool(ancestors, depth)) return undefined;
    const scope = this.scopeOf(ancestors, depth, origin);
    let head = ancestors.length - 1;
    while (head > depth && !startsBlock(ancestors[head] as AnyNode, ancestors[head - 1] as AnyNode)) head--;
    const start = head > depth ? (ancestors[head] as AnyNode).start : bodyOf(scope.node).start;
    return { node, parent: ancestors.at(-2) as AnyNode, origin, scope, block: this.blockAt(start, scope) };
  }

  private scopeOf(ancestors: AnyNode[], depth: number, fallback: Position): Scope {
    const node = ancestors[depth] as AnyNode;
    const known = this.scopes.get(node);
    if (known) return known;
    const { file, line } = this.originOf(node.start) ?? fallback;
    const outer = scopeDepth(ancestors, depth);
    const parent = outer === -1 ? undefined : this.scopeOf(ancestors, outer, fallback);
    const name = nameOf(node, ancestors[depth - 1] as AnyNode);
    const scope = { node, name, file, line, parent, blocks: [], starts: [] };
    this.scopes.set(node, scope);
    return scope;
  }

  private blockAt(start: number, scope: Scope): BlockId {
    const known = this.blocks.get(start);
    if (known) return known;
    const id = `${this.name}@${start}`;
    this.blocks.set(start, id);
    scope.starts.push(start);
    scope.blocks.push(id);
    return id;
  }
}

export function parseAnyKind(text: string): Program {
  try {
    return parse(text, { ecmaVersion: "latest", sourceType: "module" });
  } catch {
    return parse(text, { ecmaVersion: "latest", sourceType: "commonjs" });
  }
}

export function bodyOf(scope: AnyNode): AnyNode {
  return (scope as FunctionNode).body;
}

/** Among the ancestors before `depth`, the index of the scope that holds the one at `depth`, or -1. */
function scopeDepth(ancestors: AnyNode[], depth: number): number {
  for (let index = depth - 1; index >= 0; index--) if (isFunction(ancestors[index] as AnyNode)) return index;
  return ancestors.findIndex(
    (node, index) =>
      index < depth && node.type === "ForOfStatement" && node.await && node.body === ancestors[index + 1],
  );
}

/** Whether the last of the ancestors is plain data that a tool advertises. Some servers build that anew for each call. */
function declaresATool(ancestors: AnyNode[], depth: number): boolean {
  const lastOfCode = Math.max(
    depth,
    ancestors.findLastIndex(({ type }) => !PLAIN_DATA.includes(type)),
  );
  return ancestors.some(
    (node, index) =>
      index > lastOfCode &&
      node.type === "ObjectExpression" &&
      ADVERTISED.includes(keyOf(ancestors[index + 1])) &&
      node.properties.some((property) => keyOf(property) === "inputSchema"),
  );
}

function keyOf(node: AnyNode | undefined): string {
  return (node?.type === "Property" && wordOf(node.key)) || "";
}

function startsBlock(node: AnyNode, parent: AnyNode): boolean {
  if (parent.type === "ConditionalExpression") return node !== parent.test;
  if (parent.type === "LogicalExpression") return node === parent.right;
  return node.type.endsWith("Statement") || (node.type === "VariableDeclaration" && !parent.type.startsWith("For"));
}

export function importedBy(node: AnyNode): string | undefined {
  const isRequire =
    node.type === "CallExpression" && node.callee.type === "Identifier" && node.callee.name === "require";
  const source = isRequire ? node.arguments[0] : "source" in node ? node.source : undefined;
  if (source?.type === "TemplateLiteral" && source.quasis.length === 1) return source.quasis[0]?.value.raw;
  return source?.type === "Literal" && typeof source.value === "string" ? source.value : undefined;
}

function wordOf(node: AnyNode | null | undefined): string | undefined {
  if (node?.type === "MemberExpression") return wordOf(node.property);
  if (node?.type === "Literal") return String(node.value);
  return node?.type === "Identifier" || node?.type === "PrivateIdentifier" ? node.name : undefined;
}

function nameOf(node: AnyNode, parent: AnyNode): string {
  if (isFunction(node) && node.id) return node.id.name;
  if (parent.type === "CallExpression") {
    const [first] = parent.arguments;
    return `the callback of ${wordOf(parent.callee) ?? "a call"}${first?.type === "Literal" ? `(${first.raw})` : ""}`;
  }
  const label = "key" in parent ? parent.key : "id" in parent ? parent.id : "left" in parent ? parent.left : undefined;
  return wordOf(label) ?? "a function with no name";
}
