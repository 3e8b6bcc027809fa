import { unescape as percentDecoded } from "node:querystring";
import { at, isObject, type JsonObject, pathOf, pointerTo } from "../../contracts/core/json.js";
import type { Named } from "../../contracts/core/session.js";

/** Keywords that hold a schema or a list of them, and those that hold a map. Anything else is data. */
const HOLDS_SCHEMAS = new Set(
  "items prefixItems additionalItems unevaluatedItems contains additionalProperties unevaluatedProperties propertyNames allOf anyOf oneOf not if then else contentSchema".split(
    " ",
  ),
);
const HOLDS_MAP = new Set("properties patternProperties dependentSchemas dependencies $defs definitions".split(" "));

export interface Advertised {
  /** Such as `search inputSchema`. A pointer may follow directly. */
  subject: string;
  role: "inputSchema" | "outputSchema";
  schema: JsonObject;
}

export function advertisedSchemas(tools: Named[]): Advertised[] {
  return tools.flatMap((tool) =>
    (["inputSchema", "outputSchema"] as const).flatMap((role) => {
      const schema = tool[role];
      return isObject(schema) ? [{ subject: `${tool.name} ${role}`, role, schema }] : [];
    }),
  );
}

/** Visits a schema and every subschema. `resource` is the nearest schema with an `$id`, which `#` refers to. */
export function eachSubschema(
  root: JsonObject,
  visit: (schema: JsonObject, pointer: () => string, resource: JsonObject) => void,
): void {
  const path: string[] = [];
  const pointer = (): string => pointerTo(path);
  const enter = (key: string, value: unknown, isContainer: boolean, resource: JsonObject): void => {
    if (typeof value !== "object" || value === null) return;
    path.push(key);
    if (isContainer) for (const [name, inner] of Object.entries(value)) enter(name, inner, false, resource);
    else if (isObject(value)) walk(value, resource);
    path.pop();
  };
  const walk = (schema: JsonObject, outer: JsonObject): void => {
    const resource = typeof schema.$id === "string" && !schema.$id.startsWith("#") ? schema : outer;
    visit(schema, pointer, resource);
    for (const [key, value] of Object.entries(schema)) {
      if (HOLDS_MAP.has(key) || HOLDS_SCHEMAS.has(key))
        enter(key, value, HOLDS_MAP.has(key) || Array.isArray(value), resource);
    }
  };
  walk(root, root);
}

/** The names of its properties, at any depth. */
export function propertyNamesIn(root: JsonObject): Set<string> {
  const names = new Set<string>();
  eachSubschema(root, ({ properties }) => {
    for (const name of Object.keys(isObject(properties) ? properties : {})) names.add(name);
  });
  return names;
}

const knownOptions = new WeakMap<object, Set<unknown>>();

/** The values of each `enum` and `const`, at any depth. */
export function optionsIn(root: unknown): ReadonlySet<unknown> {
  if (!isObject(root)) return new Set();
  const options = knownOptions.get(root) ?? new Set();
  if (!knownOptions.has(root))
    eachSubschema(root, (schema) => {
      for (const value of [schema.enum ?? schema.const ?? []].flat()) options.add(value);
    });
  knownOptions.set(root, options);
  return options;
}

export function usesKeyword(root: JsonObject, ...keywords: string[]): boolean {
  let isUsed = false;
  eachSubschema(root, (schema) => {
    isUsed ||= keywords.some((keyword) => Object.hasOwn(schema, keyword));
  });
  return isUsed;
}

/** What a `#…` reference points at, if anything. One to another document points at nothing. */
export function resolveLocal(ref: string, resource: unknown): unknown {
  if (!ref.startsWith("#") || !isObject(resource)) return undefined;
  const fragment = percentDecoded(ref.slice(1));
  if (fragment === "" || fragment.startsWith("/")) return at(resource, ...pathOf(fragment));
  let anchored: JsonObject | undefined;
  eachSubschema(resource, (schema) => {
    if (schema.$anchor === fragment || schema.$dynamicAnchor === fragment || schema.$id === ref) anchored = schema;
  });
  return anchored;
}
