// Planting a mutant in a running server. Each function is loaded with a first line that asks whether it holds the active
// mutant, and if so runs the mutated body by a direct `eval`, which sees the same variables as the function itself.
import type { AnyNode, Function as FunctionNode } from "acorn";
import { full } from "acorn-walk";
import { bodyOf, isFunction, type Scope, type Script } from "./script.js";

/** Set by the probe. A function that is sent to a browser or a worker finds none there. */
const ACTIVE = "globalThis.__crosscheck";
/** The turns that the loops of one mutated function may take in one call. Beyond that it throws, which saves a launch. */
const MOST_TURNS = 1_000_000;
const LOOP_GUARD = `if (++__turns > ${MOST_TURNS}) throw new RangeError("endless loop");`;
const LOOPS = ["WhileStatement", "DoWhileStatement", "ForStatement", "ForOfStatement", "ForInStatement"];

interface Edit {
  start: number;
  end?: number;
  text: string;
}

const switchable = new WeakMap<Scope, boolean>();

export function canSwitch(scope: Scope, offset = bodyOf(scope.node).start): boolean {
  if (!switchable.has(scope)) switchable.set(scope, isFunction(scope.node) && runsInEval(scope.node));
  return switchable.get(scope) === true && offset >= bodyOf(scope.node).start;
}

/** False where the body would mean something else, or nothing, inside `eval`. */
function runsInEval(outer: AnyNode & FunctionNode): boolean {
  const parameters = new Set<string>();
  for (const parameter of outer.params)
    full(parameter, (node) => node.type === "Identifier" && parameters.add(node.name));
  let runs = true;
  full(outer.body, (node) => {
    const redeclares =
      node.type === "VariableDeclaration" &&
      node.kind === "var" &&
      node.declarations.some(({ id }) => id.type !== "Identifier" || parameters.has(id.name));
    const isImportMeta = node.type === "MetaProperty" && node.meta.name === "import";
    if (redeclares || isImportMeta || (outer.generator && node.type === "Super")) runs = false;
  });
  return runs;
}

function keyOf(script: Script, { node }: Scope): string {
  return `${script.name}@${node.start}`;
}

/** The script with that first line in each function. */
export function switchableText(script: Script): string {
  const edits = script.functions().flatMap((scope): Edit[] => {
    if (!canSwitch(scope)) return [];
    const { body, generator } = scope.node as FunctionNode;
    const isActive = `${ACTIVE}?.scope === ${JSON.stringify(keyOf(script, scope))}`;
    const run = `${generator ? "yield* " : ""}eval(${ACTIVE}.code)`;
    if (body.type !== "BlockStatement") return around(body, `(${isActive} ? ${run} : (`, "))");
    const lastDirective = body.body.findLast((statement) => "directive" in statement);
    return [{ start: lastDirective?.end ?? body.start + 1, text: `;if (${isActive}) return ${run};` }];
  });
  return edited(script.text, 0, script.text.length, edits);
}

/** What the probe needs to make this change the active one. */
export function switchFor(script: Script, scope: Scope, change: Required<Edit>): { scope: string; code: string } {
  const { body, async, generator } = scope.node as FunctionNode;
  const edits: Edit[] = [];
  full(body, (node) => {
    const isReplaced = change.start <= node.start && node.start < change.end;
    if (LOOPS.includes(node.type) && !isReplaced) edits.push(...around(bodyOf(node), `{${LOOP_GUARD}`, "}"));
  });
  const text = edited(script.text, body.start, body.end, [...edits, change]);
  const block = body.type === "BlockStatement" ? text : `(${text})`;
  const prefix = async ? "async " : "";
  const call = generator ? `(${prefix}function* () ${block}).apply(this, arguments)` : `(${prefix}() => ${block})()`;
  return { scope: keyOf(script, scope), code: `let __turns = 0; ${call}` };
}

function around({ start, end }: AnyNode, before: string, after: string): Edit[] {
  return [
    { start, text: before },
    { start: end, text: after },
  ];
}

/** The text from `start` to `end`. Edits at one offset are made in the order given. */
function edited(text: string, start: number, end: number, edits: Edit[]): string {
  let done = start;
  const pieces = edits
    .toSorted((one, other) => one.start - other.start)
    .map((edit) => {
      const piece = text.slice(done, edit.start) + edit.text;
      done = edit.end ?? edit.start;
      return piece;
    });
  return pieces.join("") + text.slice(done, end);
}
