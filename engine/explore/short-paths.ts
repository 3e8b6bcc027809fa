import { type JsonObject, mapStrings } from "../../contracts/core/json.js";
import type { Named } from "../../contracts/core/session.js";
import { escapeRegExp } from "../../contracts/core/wording.js";
import type { Variables } from "../play/variables.js";
import { isValid } from "../schema/validator.js";

/** A checkout's path may be this much longer on another machine. */
const LONGER = "/folder".repeat(15);

/** Whether the arguments fit the tool's schema only because the project's path is short here. */
export function needsShortPaths({ name, inputSchema }: Named, args: JsonObject, variables: Variables): boolean {
  const project = variables.get("project");
  if (typeof project !== "string" || !JSON.stringify(args).includes(project)) return false;
  const asAPath = new RegExp(`(?<![\\w.-])${escapeRegExp(project)}(?![\\w.-])`, "g");
  const elsewhere = mapStrings(args, (text) => text.replace(asAPath, () => project + LONGER));
  return isValid(Object(inputSchema), name, args) && !isValid(Object(inputSchema), name, elsewhere);
}
