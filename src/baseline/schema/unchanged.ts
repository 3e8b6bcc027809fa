import { at, isObject } from "../../../contracts/core/json.js";
import { resolveLocal } from "../../../engine/schema/walk.js";
import type { Document, Node } from "./branch.js";

/** These only arrange a whole schema. */
const ROOT_KEYS = ["$schema", "$defs", "definitions"];
/** These mean something else in other surroundings. */
const CONTEXTUAL_KEYS = ["$id", "$dynamicRef", "$recursiveRef"];

/** Whether two nodes read the same once each `$ref` is followed. Most of a large schema does, and needs no reasoning. */
export function areUnchanged(one: Node, other: Node): boolean {
  const [first, second] = [one[0]?.document, other[0]?.document];
  if (!first || !second || one.length !== other.length) return one.length === other.length;
  const met = new Map<object, Set<object>>();
  const alike = (left: unknown, right: unknown): boolean => {
    if (typeof left !== "object" || typeof right !== "object" || !left || !right) return left === right;
    if (met.get(left)?.has(right)) return true;
    met.set(left, (met.get(left) ?? new Set()).add(right));
    const keys = keysOf(left, first);
    if (Array.isArray(left) !== Array.isArray(right) || keys.join() !== keysOf(right, second).join()) return false;
    return keys.every((key) => {
      const [own, others] = [at(left, key), at(right, key)];
      if (typeof own !== "string" || typeof others !== "string") return alike(own, others);
      if (key !== "$ref") return own === others && !CONTEXTUAL_KEYS.includes(key);
      const target = resolveLocal(own, first.root);
      return isObject(target) && alike(target, resolveLocal(others, second.root));
    });
  };
  return one.every(({ schema }, index) => alike(schema, other[index]?.schema));
}

function keysOf(value: object, { root }: Document): string[] {
  return Object.keys(value).filter((key) => value !== root || !ROOT_KEYS.includes(key));
}
