import { at, isObject, type JsonObject } from "../../contracts/core/json.js";
import type { Named } from "../../contracts/core/session.js";
import { complaintsIn } from "../guess/api.js";
import { withRequired } from "../schema/with-required.js";

const MOST_COMPLAINTS = 20;

/** The tool as its validator describes it: with each argument required that a refusal found missing. Undefined if none was. */
export function withDemandedArguments(tool: Named, args: JsonObject, refusal: string): Named | undefined {
  const { inputSchema } = tool;
  if (!isObject(inputSchema)) return undefined;
  let schema = inputSchema;
  for (const { path, wanted } of complaintsIn(refusal).slice(0, MOST_COMPLAINTS)) {
    const parent = at(args, ...path.slice(0, -1).map((key) => (key === "*" ? 0 : key)));
    if (!isObject(parent) || path.length === 0 || Object.hasOwn(parent, path.at(-1) as string)) continue;
    const { values, type = "string", format } = wanted;
    schema = withRequired(schema, path, values ? { enum: values } : { type, ...(format && { format }) }) ?? schema;
  }
  return JSON.stringify(schema) === JSON.stringify(inputSchema) ? undefined : { ...tool, inputSchema: schema };
}
