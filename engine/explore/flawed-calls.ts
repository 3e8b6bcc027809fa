import { extname, isAbsolute } from "node:path";
import { at, isObject } from "../../contracts/core/json.js";
import { caught, ServerFault, Skip } from "../../contracts/core/outcome.js";
import type { FilesStep } from "../../contracts/core/project-file.js";
import type { Named, ToolCall } from "../../contracts/core/session.js";
import { guessKind, isNaming, labelOf } from "../guess/field.js";
import { OUTSIDE_FILE } from "../play/fresh-state.js";
import type { Player } from "../play/player.js";
import type { Variables } from "../play/variables.js";
import { choicesOf } from "../schema/combinations.js";
import { propertiesOf } from "../schema/shapes.js";
import type { ExplorationState, Flaw } from "./episode-run.js";
import { planFor } from "./tool-plan.js";
import { partsOf, withPart } from "./vary.js";

const UP_TO_THE_ROOT = Array(16).fill("..").join("/");
const NO_UUID = "00000000-0000-4000-8000-000000000000";
const MOST_INVALID_CALLS = 24;
const LINK = "crosscheck-link";

type Escape = [words: string, path: string, files?: FilesStep];

export interface FlawedCall {
  call: ToolCall;
  flaw: Flaw;
}

/** Calls that are wrong in one place, made from one that worked. Most are worth a step only if they run new code. */
export async function flawedCallsLike(
  call: ToolCall,
  { session, variables }: Player,
  { explorer, code, seed }: ExplorationState,
): Promise<FlawedCall[]> {
  const listed = explorer.progressOf(call.tool)?.tool;
  if (!listed) return [];
  const hasFiles = (session.child?.launch.sandbox?.writtenFiles().size ?? 0) > 0;
  const escaping = escapingCalls(call, listed, variables, hasFiles);
  return code
    ? [...callsAboutNothing(call, variables), ...(await invalidCalls(call, listed, seed)), ...escaping]
    : escaping;
}

/**
 * A call that worked, with each argument that may become a path leading out of the server's folder instead. It leads to a
 * file of ours, so a server that loses its guard answers, and no longer refuses.
 */
function escapingCalls({ tool, args }: ToolCall, listed: Named, variables: Variables, hasFiles: boolean): FlawedCall[] {
  const [outside, folder] = [String(variables.get("outside")), variables.get("folder")];
  const properties = propertiesOf(Object(listed.inputSchema));
  const choices = choicesOf(listed.inputSchema);
  return Object.entries(args).flatMap(([key, given]) => {
    const value = Array.isArray(given) ? given[0] : given;
    const schema = at(properties, key);
    if (typeof value !== "string" || !isObject(schema) || schema.enum || choices.has(key)) return [];
    const kind = guessKind(key, schema, `${listed.name} ${listed.description}`).value;
    const isPath = kind === "path" || kind === "folder" || value.startsWith("/");
    // A server that keeps files often makes their names from a name or an id.
    if (!isPath && !(hasFiles && (kind === "name" || kind === "id"))) return [];
    const stem = `${outside}/${OUTSIDE_FILE.replace(extname(OUTSIDE_FILE), "")}`;
    const isFile = extname(value) !== "";
    const target = isFile ? `${outside}/${OUTSIDE_FILE}` : isPath ? outside : stem;
    const base = typeof folder === "string" && value.startsWith(folder) ? `${folder}/` : "";
    const escapes: Escape[] = [[`with .. in ${key}`, `${base}${UP_TO_THE_ROOT}${target}`]];
    if (isPath) escapes.push([`with ${key} outside its folder`, target]);
    // A guard that only compares the start of the path lets this one through.
    if (base) escapes.push([`with ${key} beside its folder`, `${folder}-beside`]);
    if (isPath && (base || !isAbsolute(value))) escapes.push(...throughLinks(key, base, extname(value), variables));
    return escapes.map(([words, path, files]) => ({
      call: { tool, args: { ...args, [key]: Array.isArray(given) ? [path] : path } },
      flaw: { words, leavesFolder: true, files },
    }));
  });
}

/** A guard that only reads the path's text lets these through. A relative path may start at the project too. */
function throughLinks(key: string, base: string, extension: string, variables: Variables): Escape[] {
  const homes = (base ? ["folder"] : ["folder", "project"]).filter((name) => variables.has(name));
  const link = (name: string, target: string): FilesStep => ({
    files: Object.fromEntries(homes.map((home) => [`\${${home}}/${name}`, { link: target }])),
  });
  const toFolder = link(LINK, "${outside}");
  if (!extension) return [[`with a link in ${key}`, base + LINK, toFolder]];
  return [
    [`with a link in ${key}`, base + LINK + extension, link(LINK + extension, `\${outside}/${OUTSIDE_FILE}`)],
    [`with ${key} in a linked folder`, `${base}${LINK}/${OUTSIDE_FILE}`, toFolder],
    [`with a new ${key} in a linked folder`, `${base}${LINK}/new${extension}`, toFolder],
  ];
}

/** A call that worked, with each id, name or value from a reply in turn replaced by one that nothing has. */
function callsAboutNothing({ tool, args }: ToolCall, variables: Variables): FlawedCall[] {
  const saved = new Set(variables.values());
  return partsOf(args).flatMap(({ path, key, value }) => {
    const isId = typeof value === "string" && saved.has(value) && !value.startsWith("/");
    if (!(isId || isNaming(labelOf(key, []))) || (typeof value !== "string" && typeof value !== "number")) return [];
    const isUuid = typeof value === "string" && value.length === NO_UUID.length && value[8] === "-";
    const unknown = typeof value === "number" ? 9999 : isUuid ? NO_UUID : "unknown";
    return [{ call: { tool, args: withPart(args, path, unknown) }, flaw: { words: `with an unknown ${key}` } }];
  });
}

/** A call that worked, with one rule of its schema broken. Many servers check their arguments in their own code. */
export async function invalidCalls({ tool, args }: ToolCall, listed: Named, seed: number): Promise<FlawedCall[]> {
  const probes = await planFor(listed, { settings: { seed } })
    .then((plan) => plan.probes(args))
    .catch(caught(ServerFault, Skip));
  if (probes instanceof Error) return [];
  return probes.slice(0, MOST_INVALID_CALLS).map((probe) => {
    const key = probe.path.findLast((part) => typeof part === "string") ?? "argument";
    const words = probe.constraint === "required" ? `without ${key}` : `with an invalid ${key}`;
    return { call: { tool, args: probe.args }, flaw: { words } };
  });
}
