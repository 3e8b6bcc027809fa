// The arguments that a tool may be asked with, as a description gives them.
import type { Container, DescribedCall, Placeholder } from "../../../contracts/binary/description.js";
import type { JsonObject } from "../../../contracts/core/json.js";
import type { Named } from "../../../contracts/core/session.js";
import { containersIn, mentionsList } from "../../../engine/guess/binary-replies.js";
import {
  type ArgumentRole,
  firstSentenceOf,
  guessArgumentRole,
  guessRangeQuestion,
} from "../../../engine/guess/binary-tools.js";
import { isNumeric, numberAt, propertiesOf, requiredOf, type Shape, shapesOf } from "../../../engine/schema/shapes.js";
import { LIST_QUESTIONS } from "../compare/lists.js";

interface Parameter {
  /** Its keys, through any objects that wrap the arguments. */
  path: string[];
  shape: Shape;
  isList: boolean;
  isRequired: boolean;
  role?: ArgumentRole;
}

/** A tool's parameters, each with its role. */
export interface Signature {
  tool: Named;
  parameters: Parameter[];
  /** It is about one function or range. */
  isRanged: boolean;
}

const PLACES: (ArgumentRole | undefined)[] = ["symbol", "location", "address", "rva", "offset"];
const PAGING: (ArgumentRole | undefined)[] = ["skip", "page", "cursor"];
/** Asked for where a tool has a limit and no pages. */
const MANY_ROWS = 100_000;

export function signatureOf(tool: Named, hasOpener: boolean): Signature {
  const root: JsonObject = Object(tool.inputSchema);
  const parametersOf = (parent: Shape, above: string[]): Parameter[] =>
    Object.entries(propertiesOf(parent)).flatMap(([key, schema]) => {
      const [outer = {}] = shapesOf(schema, root);
      const [path, isRequired] = [[...above, key], requiredOf(parent).includes(key)];
      if (outer.properties && isRequired && above.length === 0) return parametersOf(outer, path);
      const isList = outer.type === "array";
      const [inner = {}] = isList ? shapesOf(outer.items, root) : [outer];
      return { path, shape: { description: outer.description, ...inner }, isList, isRequired };
    });
  const plain = parametersOf(shapesOf(root, root)[0] ?? {}, []);
  const withRoles = (isRanged: boolean): Parameter[] =>
    plain.map((one) => ({
      ...one,
      role: guessArgumentRole(one.path.at(-1) ?? "", one.shape, { isRanged, hasOpener }).value,
    }));
  const named = guessRangeQuestion(tool).value;
  const isRanged = withRoles(true).some(
    ({ role, isRequired }) =>
      PLACES.includes(role) &&
      (isRequired ? role !== "offset" || hasLength(withRoles(true)) || named : named && named !== "other"),
  );
  return { tool, parameters: withRoles(isRanged), isRanged };
}

function hasLength(parameters: Parameter[]): boolean {
  return parameters.some(({ role, path }) => role === "length" && path.at(-1) !== "count");
}

export function has({ parameters }: Signature, ...roles: ArgumentRole[]): boolean {
  return parameters.some(({ role }) => role && roles.includes(role));
}

/** Whether an argument could make the answer leave rows out. */
export function mayFilter({ parameters }: Signature): boolean {
  const harmless: (ArgumentRole | undefined)[] = ["path", "handle", "container", "symbol", "location", "address"];
  return parameters.some(
    ({ role, isRequired }) => !(harmless.includes(role) && (isRequired || !PLACES.includes(role))),
  );
}

/** Whether the tool takes the code for one machine's unless it is told otherwise. */
export function assumesMachine({ parameters }: Signature): boolean {
  return parameters.some(
    ({ role, shape }) => role === "machine" && typeof shape.default === "string" && shape.default !== "auto",
  );
}

/** The ways to call a tool about a file of this container, the likeliest first. None if it needs a value that we lack. */
export function callsOf(
  signature: Signature,
  container: Container,
  handle: "handle" | "fileName" | undefined,
): DescribedCall[] {
  const { tool, parameters, isRanged } = signature;
  const places = isRanged ? parameters.filter(({ role }) => PLACES.includes(role)) : [];
  // Beside an address or a name, an offset is for paging.
  const [place] = places.toSorted(
    (one, other) =>
      Number(other.isRequired) - Number(one.isRequired) || PLACES.indexOf(one.role) - PLACES.indexOf(other.role),
  );
  const file =
    parameters.find(({ role, isRequired }) => role === "path" && isRequired) ??
    parameters.find(({ role }) => role === "path");
  const isPaged = has(signature, "skip", "page", "cursor");
  const paging =
    parameters.find(({ role }) => role === "cursor") ?? parameters.find(({ role }) => PAGING.includes(role));

  const valueFor = (parameter: Parameter, meaning: Placeholder | undefined, limit: number | undefined): unknown => {
    const { role, shape, isRequired } = parameter;
    if (parameter === file) return "{path}";
    if (parameter === place) return meaning && placeholder(meaning, shape);
    if (parameter === paging) {
      const isFromZero = role === "page" && (shape.default ?? shape.minimum) === 0;
      return placeholder(isFromZero ? "pageIndex" : (role as Placeholder), shape);
    }
    if (role === "handle" && isRequired) return handle && `{${handle}}`;
    if (role === "container")
      return containerValue(parameter, container) ?? (isRequired ? plainValue(shape) : undefined);
    if (role === "section" && (isRequired || meaning === "sectionOffset")) return "{section}";
    if (isRanged && (role === "length" || role === "instructions" || role === "end")) {
      const countsInstructions =
        parameter.path.at(-1) === "count" && guessRangeQuestion(tool).value === "disassemblers";
      return placeholder(countsInstructions ? "instructions" : role, shape);
    }
    if (role === "limit" && isNumeric(shape) && shape.default !== 0)
      return numberAt(shape, "maximum") === undefined
        ? (limit ?? (isRequired ? 100 : undefined))
        : Math.min(Number(shape.maximum), MANY_ROWS);
    return isRequired ? plainValue(shape) : undefined;
  };
  const isList = LIST_QUESTIONS.some((list) => mentionsList(`${tool.name} ${firstSentenceOf(tool)}`, list));
  const limits = isPaged || !isList || !has(signature, "limit") ? [undefined] : [MANY_ROWS, undefined];
  const calls = meaningsOf(place, signature).flatMap((meaning) =>
    limits.flatMap((limit): DescribedCall | [] => {
      const args: JsonObject = {};
      for (const parameter of parameters) {
        const value = valueFor(parameter, meaning, limit);
        if (value === undefined && parameter.isRequired) return [];
        if (value !== undefined) put(args, parameter.path, parameter.isList ? [value] : value);
      }
      return { tool: tool.name, args };
    }),
  );
  return [...new Map(calls.map((call) => [JSON.stringify(call), call])).values()];
}

function meaningsOf(place: Parameter | undefined, signature: Signature): (Placeholder | undefined)[] {
  if (!place) return [undefined];
  if (place.role === "rva") return ["rva"];
  if (place.role === "address") return ["address", "rva"];
  if (place.role === "offset") return has(signature, "section") ? ["sectionOffset", "offset"] : ["offset", "address"];
  return isNumeric(place.shape) ? ["address"] : ["symbol", "address"];
}

const COUNTS: Placeholder[] = ["length", "instructions", "skip", "page", "pageIndex"];

function placeholder(name: Placeholder, shape: Shape): string {
  if (name === "cursor" || name === "symbol") return `{${name}}`;
  if (COUNTS.includes(name)) return shape.type === "string" ? `{${name}:decimal}` : `{${name}}`;
  return isNumeric(shape) ? `{${name}:number}` : `{${name}}`;
}

function containerValue({ path, shape }: Parameter, container: Container): unknown {
  if (shape.type === "boolean")
    return containersIn(path.join(" ").replace(/([a-z])([A-Z])/, "$1 $2")).includes(container) || undefined;
  return Array.isArray(shape.enum) ? shape.enum.find((word) => containersIn(`${word}`).includes(container)) : undefined;
}

/** A value that invents nothing. */
function plainValue(shape: Shape): unknown {
  const [first] = Array.isArray(shape.enum) ? shape.enum : [];
  return shape.default ?? first ?? (shape.type === "boolean" ? false : undefined);
}

function put(args: JsonObject, [key = "", inner]: string[], value: unknown): void {
  const own = { [key]: inner === undefined ? value : { ...Object(args[key]), [inner]: value } };
  Object.assign(args, own);
}
