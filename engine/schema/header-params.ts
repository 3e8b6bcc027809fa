import { at, type JsonObject, pathOf } from "../../contracts/core/json.js";
import { eachSubschema } from "./walk.js";

const KEYWORD = "x-mcp-header";
const HTTP_TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const THROUGH_PROPERTIES = /^(\/properties\/[^/]*)+$/;

/** An `x-mcp-header` in a tool's input schema. Over modern HTTP its argument also travels as `Mcp-Param-NAME`. */
export interface HeaderParam {
  /** Where it is in the schema. */
  pointer: string;
  name: unknown;
  /** Where its value is in the arguments. Absent if no header can be sent for it. */
  path?: string[];
  /** Why a client over HTTP must drop the tool. */
  problem?: { code: string; message: string };
}

export function headerParams(inputSchema: JsonObject): HeaderParam[] {
  const found: HeaderParam[] = [];
  const names = new Set<string>();
  eachSubschema(inputSchema, (schema, pointerHere) => {
    if (!Object.hasOwn(schema, KEYWORD)) return;
    const [pointer, name] = [pointerHere(), schema[KEYWORD]];
    const invalid = (code: string, message: string, path?: string[]): void =>
      void found.push({ pointer, name, path, problem: { code, message: `${KEYWORD} ${message}` } });
    if (typeof name !== "string" || !HTTP_TOKEN.test(name)) {
      return invalid("header-name-invalid", `must be the name of an HTTP header, not ${JSON.stringify(name)}`);
    }
    if (!THROUGH_PROPERTIES.test(pointer)) {
      return invalid("header-out-of-reach", 'must be on a property that is reached through "properties" alone');
    }
    if (names.has(name.toLowerCase())) return invalid("header-name-repeated", `uses the name ${name} twice`);
    names.add(name.toLowerCase());
    const path = pathOf(pointer).filter((_, index) => index % 2 === 1);
    if (["string", "integer", "boolean"].includes(schema.type as string)) found.push({ pointer, name, path });
    else invalid("header-type-invalid", 'needs the type "string", "integer" or "boolean"', path);
  });
  return found;
}

/** The headers that go with these arguments, by their names in lower case. */
export function paramHeaders(inputSchema: JsonObject, args: unknown): Record<string, string> {
  const entries = headerParams(inputSchema).flatMap(({ name, path }) => {
    const value = path && at(args, ...path);
    const isSent = value !== undefined && typeof value !== "object";
    return isSent ? [[`mcp-param-${String(name).toLowerCase()}`, headerValue(String(value))]] : [];
  });
  return Object.fromEntries(entries);
}

/** Text that HTTP would change, or that looks encoded, travels as base64. */
export function headerValue(text: string): string {
  const isPlain = /^[ -~]+$/.test(text) && text.trim() === text && !/^=\?base64\?.*\?=$/.test(text);
  return isPlain ? text : encodedHeaderValue(text);
}

export function encodedHeaderValue(text: string): string {
  return `=?base64?${Buffer.from(text).toString("base64")}?=`;
}
