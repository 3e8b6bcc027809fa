// Expanding a schema drops the branches that no value fits, and fitting a value expands its parts.
import { isObject, type JsonObject } from "../../../contracts/core/json.js";
import { resolveLocal } from "../../../engine/schema/walk.js";
import {
  type Branch,
  countRange,
  itemOf,
  keyOf,
  type Located,
  type Node,
  prefixLength,
  propertyOf,
  requiredOf,
  said,
  spendStep,
  TYPES,
  typeOf,
} from "./branch.js";
import { opaqueIn } from "./opaque.js";
import { distinct, formatsOf, impliedValues, refusingKeyword } from "./values.js";

/** `keyword` is the one that refuses the value, or that cannot be judged. */
export type Fit = { fits: "yes" } | { fits: "no" | "maybe"; keyword: string };

const ANYTHING = TYPES.map((type): Branch => ({ type, members: [], opaque: [] }));

/**
 * A node as a plain union. `$ref`, `allOf`, `anyOf`, `oneOf` and type lists are spelling, and end here.
 * Branches that allow no value are dropped, as far as `depth` levels of their content show that.
 */
export function branchesOf(node: Node, depth = 2): Branch[] {
  const [known, key] = [node[0]?.document.expansions, `${keyOf(node)} to ${depth}`];
  const branches = known?.get(key) ?? underAll(ANYTHING, node).filter((branch) => !isEmpty(branch, depth));
  known?.set(key, branches);
  return branches;
}

export function allowsAnything(node: Node): boolean {
  return node.every(({ schema }) => schema === true || (isObject(schema) && Object.keys(schema).length === 0));
}

function underAll(branches: Branch[], node: Node): Branch[] {
  return node.reduce((rest, located) => rest.flatMap((branch) => under(branch, located)), branches);
}

function under(branch: Branch, { schema, document }: Located): Branch[] {
  spendStep(document);
  if (!isObject(schema)) return schema === false ? [] : [branch];
  if (branch.members.some((member) => member.schema === schema)) return [branch];
  // An inner $id moves the base of every $ref below it.
  if (typeof schema.$id === "string" && schema !== document.root && JSON.stringify(schema).includes('"$ref"'))
    return [withUnknown(branch, "$id")];
  const inner = (list: unknown): Node => (Array.isArray(list) ? list.map((one) => ({ schema: one, document })) : []);
  if (!allowsType(schema, branch.type) || (schema.not !== undefined && allowsAnything(inner([schema.not])))) return [];
  const member = { schema, document };
  const opaque = [...branch.opaque, ...opaqueIn(member, branch.type)];
  const choices = inner(schema.oneOf);
  if (!excludeEachOther(schema, choices)) opaque.push({ keyword: "oneOf", literal: "", schemas: choices });
  let branches = underAll([{ ...branch, members: [...branch.members, member], opaque }], inner(schema.allOf));
  if (schema.$ref !== undefined) {
    const target = resolveLocal(String(schema.$ref), document.root);
    branches =
      target === undefined ? branches.map((one) => withUnknown(one, "$ref")) : underAll(branches, inner([target]));
  }
  for (const union of [schema.anyOf, schema.oneOf].filter(Array.isArray)) {
    const common = branches;
    branches = inner(union).flatMap((choice) => underAll(common, [choice]));
  }
  return branches;
}

function withUnknown(branch: Branch, keyword: string): Branch {
  return { ...branch, opaque: [...branch.opaque, { keyword, literal: undefined, schemas: [] }] };
}

function allowsType({ type, nullable }: JsonObject, wanted: string): boolean {
  if (type === undefined || (nullable === true && wanted === "null")) return true;
  return [type].flat().some((name) => (name === "integer" ? "number" : name) === wanted);
}

const exclusive = new WeakMap<JsonObject, boolean>();

/** Where no value fits two choices, `oneOf` means `anyOf`. */
function excludeEachOther(holder: JsonObject, choices: Node): boolean {
  if (choices.length < 2) return true;
  if (!exclusive.has(holder)) {
    // A recursive schema asks again before the answer is known.
    exclusive.set(holder, false);
    const groups = choices.map((choice) => branchesOf([choice], 0));
    const apart = (group: Branch[], index: number): boolean =>
      groups.slice(index + 1).every((later) => group.every((one) => later.every((other) => areDisjoint(one, other))));
    exclusive.set(holder, groups.every(apart));
  }
  return exclusive.get(holder) === true;
}

export function fitAny(branches: Branch[], value: unknown): Fit {
  const fits = branches.filter(({ type }) => type === typeOf(value)).map((branch) => fit(branch, value));
  const best = fits.find((one) => one.fits === "yes") ?? fits.find((one) => one.fits === "maybe");
  return best ?? fits[0] ?? { fits: "no", keyword: "type" };
}

/** For a value of the branch's type. */
export function fit(branch: Branch, value: unknown): Fit {
  const refusing = refusingKeyword(branch, value);
  if (refusing) return { fits: "no", keyword: refusing };
  const parts: [string, Node, unknown][] = Array.isArray(value)
    ? value.map((item, index) => ["items", itemOf(branch, index), item])
    : Object.entries(isObject(value) ? value : {}).map(([name, part]) => [
        "properties",
        propertyOf(branch, name),
        part,
      ]);
  let doubt = branch.opaque[0]?.keyword ?? (formatsOf(branch).length > 0 ? "format" : undefined);
  for (const [keyword, node, part] of parts) {
    const { fits } = fitAny(branchesOf(node, 0), part);
    if (fits === "no") return { fits, keyword };
    if (fits === "maybe") doubt ??= keyword;
  }
  return doubt ? { fits: "maybe", keyword: doubt } : { fits: "yes" };
}

/** Every value that the branch may allow, if they are few. */
export function finiteValues(branch: Branch): unknown[] | undefined {
  const listed = [...said(branch, "const").map((only) => [only]), ...said(branch, "enum")].find(Array.isArray);
  return (listed ?? impliedValues(branch))?.filter(
    (value) => typeOf(value) === branch.type && fit(branch, value).fits !== "no",
  );
}

/** The most items that an array can really have. */
export function mostItems(branch: Branch, depth = 1): number {
  const { max } = countRange(branch, "Items");
  const prefix = prefixLength(branch);
  for (let index = 0; index <= prefix; index++) {
    if (branchesOf(itemOf(branch, index), depth).length === 0) return Math.min(index, max);
  }
  if (prefix > 0 || !said(branch, "uniqueItems").includes(true)) return max;
  const choices = branchesOf(itemOf(branch, 0), depth).map(finiteValues);
  return choices.includes(undefined) ? max : Math.min(max, distinct(choices.flat()).length);
}

/** True only where it is certain that no value fits. */
export function isEmpty(branch: Branch, depth: number): boolean {
  const values = finiteValues(branch);
  if (values) return values.length === 0;
  if (branch.type === "number") return false;
  const noun = branch.type === "string" ? "Length" : branch.type === "array" ? "Items" : "Properties";
  const { min, max } = countRange(branch, noun);
  if (min > max) return true;
  if (depth === 0 || branch.type === "string") return false;
  if (branch.type === "array") return min > 0 && min > mostItems(branch, depth - 1);
  const required = [...requiredOf(branch)];
  return required.length > max || required.some((name) => branchesOf(propertyOf(branch, name), depth - 1).length === 0);
}

export function areDisjoint(one: Branch, other: Branch): boolean {
  return one.type !== other.type || isEmpty({ ...one, members: [...one.members, ...other.members] }, 1);
}
