import { isObject } from "../../contracts/core/json.js";

/** JSON in which a list or an object stays on one line if it fits. `taken` is what its first line holds already. */
export function compactJson(value: unknown, width: number, indent = "", taken = indent.length): string {
  if (!Array.isArray(value) && !isObject(value)) return JSON.stringify(value) ?? "nothing";
  // Spaces only add to the plain form, which is much quicker to make.
  const { length } = JSON.stringify(value);
  if (length <= 2 || (taken + length < width && taken + oneLine(value).length < width)) return oneLine(value);
  const inner = `${indent}  `;
  const lines = partsOf(value).map(
    ([key, part]) => inner + key + compactJson(part, width, inner, inner.length + key.length),
  );
  return Array.isArray(value) ? `[\n${lines.join(",\n")}\n${indent}]` : `{\n${lines.join(",\n")}\n${indent}}`;
}

export function oneLine(value: unknown): string {
  if (!Array.isArray(value) && !isObject(value)) return JSON.stringify(value);
  const parts = partsOf(value).map(([key, part]) => key + oneLine(part));
  if (Array.isArray(value)) return `[${parts.join(", ")}]`;
  return parts.length > 0 ? `{ ${parts.join(", ")} }` : "{}";
}

function partsOf(value: object): [key: string, part: unknown][] {
  if (Array.isArray(value)) return value.map((item) => ["", item ?? null]);
  return Object.entries(value).flatMap(([key, part]) =>
    part === undefined ? [] : [[`${JSON.stringify(key)}: `, part]],
  );
}
