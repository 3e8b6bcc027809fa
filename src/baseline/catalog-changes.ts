import { at, firstDifference, type JsonObject, objectsIn, pointerTo } from "../../contracts/core/json.js";
import type { Catalog, Named } from "../../contracts/core/session.js";
import { fitsTemplate } from "../../engine/schema/uri-template.js";
import type { CatalogChange } from "../report/report.js";
import { type Difference, difference } from "./change.js";
import { compareSchemas, type Role } from "./schema/compare.js";

/** Each hint with the value that lets a host trust a tool more. Left out, a hint has the other value. */
const TRUSTED = { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false };
const KEYS = { tool: "name", prompt: "name", resource: "uri", template: "uriTemplate" };
const COSMETIC = ["title", "icons"];

/** A baseline that recorded no list of resources or templates says nothing of them. */
export function catalogChanges(before: Catalog, after: Catalog): CatalogChange[] {
  const { resources, resourceTemplates: templates } = before;
  return [
    ...listChanges("tool", before.tools, after.tools, toolDifferences),
    ...listChanges("prompt", before.prompts, after.prompts, promptDifferences),
    ...(templates ? listChanges("template", templates, after.resourceTemplates ?? [], resourceDifferences) : []),
    ...(resources ? resourceChanges(resources, after) : []),
  ];
}

function byName(items: JsonObject[], key = "name"): Map<string, JsonObject> {
  return new Map(items.map((item) => [String(item[key]), item]));
}

function listChanges(
  kind: CatalogChange["kind"],
  before: Named[],
  after: Named[],
  compare: (before: JsonObject, after: JsonObject) => Difference[],
): CatalogChange[] {
  const [had, has] = [byName(before, KEYS[kind]), byName(after, KEYS[kind])];
  return [...new Set([...had.keys(), ...has.keys()])].flatMap((name) => {
    const [old, now] = [had.get(name), has.get(name)];
    const whole = now
      ? difference("compatible", "", `a new ${kind}`)
      : difference("breaking", "", `the ${kind} was removed`);
    return (old && now ? compare(old, now) : [whole]).map((found) => ({ kind, name, ...found }));
  });
}

/** Many servers list their data, which comes and goes. Only a resource with an address of its own is a promise. */
function resourceChanges(before: Named[], { resources, resourceTemplates = [] }: Catalog): CatalogChange[] {
  const changes = listChanges("resource", before, resources ?? [], resourceDifferences);
  const isNew = ({ pointer, impact }: CatalogChange): boolean => pointer === "" && impact === "compatible";
  const shapeOf = (uri: string): string => uri.replace(/[\w-]+/g, (word) => (/\d/.test(word) ? "#" : word));
  const newShapes = new Set(changes.filter(isNew).map(({ name }) => shapeOf(name)));
  const isData = (uri: string): boolean =>
    resources !== undefined &&
    (uri.startsWith("file:") ||
      newShapes.has(shapeOf(uri)) ||
      resourceTemplates.some(({ uriTemplate }) => fitsTemplate(uri, String(uriTemplate))));
  return changes.map((change) =>
    change.pointer === "" && !isNew(change) && isData(change.name)
      ? { ...change, impact: "undecided", message: "the resource is no longer listed, though it may only be data" }
      : change,
  );
}

function resourceDifferences(before: JsonObject, after: JsonObject): Difference[] {
  return otherDifferences(before, after, [], []).map((found) => {
    if (found.pointer === "/name") return { ...found, impact: "compatible" };
    if (found.pointer !== "/mimeType") return found;
    return { ...found, impact: found.before === null ? "compatible" : found.after === null ? "undecided" : "breaking" };
  });
}

function toolDifferences(before: JsonObject, after: JsonObject): Difference[] {
  return [
    ...schemaDifferences(before, after, "input"),
    ...schemaDifferences(before, after, "output"),
    ...hintDifferences(before, after),
    ...taskDifferences(before, after),
    ...otherDifferences(before.annotations, after.annotations, ["annotations"], Object.keys(TRUSTED)),
    ...otherDifferences(before.execution, after.execution, ["execution"], ["taskSupport"]),
    ...otherDifferences(before, after, [], ["name", "inputSchema", "outputSchema", "annotations", "execution"]),
  ];
}

function schemaDifferences(before: JsonObject, after: JsonObject, role: Role): Difference[] {
  const key = `${role}Schema`;
  const [old, now] = [before[key] ?? undefined, after[key] ?? undefined];
  if (role === "output" && old && !now) return [difference("breaking", `/${key}`, "the output is no longer promised")];
  if (role === "output" && now && !old) return [difference("compatible", `/${key}`, "the output now has a schema")];
  const anyObject = { type: "object" };
  return compareSchemas(old ?? anyObject, now ?? anyObject, role).map((found) => ({
    ...found,
    pointer: `/${key}${found.pointer}`,
  }));
}

function hintDifferences(before: JsonObject, after: JsonObject): Difference[] {
  const readOnly = [before, after].some((tool) => at(tool, "annotations", "readOnlyHint") === true);
  return Object.entries(TRUSTED).flatMap(([hint, trusted]) => {
    const [was, is] = [before, after].map((tool) => at(tool, "annotations", hint) === trusted);
    // These two say something only of a tool that writes.
    if (was === is || (readOnly && (hint === "destructiveHint" || hint === "idempotentHint"))) return [];
    const pointer = `/annotations/${hint}`;
    if (was && hint === "readOnlyHint") return [difference("breaking", pointer, "the tool is no longer read-only")];
    return [difference(is ? "compatible" : "undecided", pointer, `it is now ${is ? trusted : !trusted}`)];
  });
}

function taskDifferences(before: JsonObject, after: JsonObject): Difference[] {
  const [was, is] = [before, after].map((tool) => at(tool, "execution", "taskSupport") ?? "forbidden");
  if (!firstDifference(was, is)) return [];
  const message = `running it as a task was ${was}, and is now ${is}`;
  return [difference(is === "optional" ? "compatible" : "breaking", "/execution/taskSupport", message)];
}

function promptDifferences(before: JsonObject, after: JsonObject): Difference[] {
  const [had, has] = [byName(objectsIn(before.arguments)), byName(objectsIn(after.arguments))];
  const ofArgument = (name: string): Difference[] => {
    const [old, now] = [had.get(name), has.get(name)];
    const pointer = pointerTo(["arguments", name]);
    if (!now)
      return [difference("undecided", pointer, "the argument is no longer declared, so the server may ignore it")];
    if (now.required && !old?.required) return [difference("breaking", pointer, "the argument is newly required")];
    if (!old) return [difference("compatible", pointer, "a new optional argument")];
    const eased =
      old.required && !now.required ? [difference("compatible", pointer, "the argument is now optional")] : [];
    return [...eased, ...otherDifferences(old, now, ["arguments", name], ["required"])];
  };
  return [
    ...[...new Set([...had.keys(), ...has.keys()])].flatMap(ofArgument),
    ...otherDifferences(before, after, [], ["name", "arguments"]),
  ];
}

function otherDifferences(before: unknown, after: unknown, path: string[], judged: string[]): Difference[] {
  const keys = new Set([before, after].flatMap((side) => Object.keys(side ?? {})));
  return [...keys].flatMap((key): Difference[] => {
    const [old, now] = [at(before, key) ?? null, at(after, key) ?? null];
    if (judged.includes(key) || !firstDifference(old, now)) return [];
    const impact = COSMETIC.includes(key) ? "compatible" : key === "description" ? "reworded" : "undecided";
    return [{ ...difference(impact, pointerTo([...path, key]), `the ${key} changed`), before: old, after: now }];
  });
}
