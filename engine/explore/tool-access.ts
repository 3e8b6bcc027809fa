import type { Context } from "../../contracts/core/context.js";
import { at, type JsonObject } from "../../contracts/core/json.js";
import { groupBy } from "../../contracts/core/lists.js";
import type { Named, ToolCall } from "../../contracts/core/session.js";

/** Only the first three get generated arguments. The rest say why not. */
export type Access =
  "read-only" | "allowed" | "sandboxed" | "denied" | "bound" | "open-world" | "writes" | "unannotated";

type Listed = { server: { catalog: { tools: Named[] } } };
export type CallTarget = Pick<Context, "settings" | "binding"> & Listed;

export function boundTools({ binding }: Pick<Context, "binding">): Set<string> {
  return new Set(Object.values(binding.tools ?? {}).flat());
}

export function hint(tool: Named | undefined, name: "readOnly" | "destructive" | "idempotent" | "openWorld"): unknown {
  return at(tool, "annotations", `${name}Hint`);
}

/** Each hint's values, the most dangerous first. */
const BY_DANGER = {
  readOnly: [false, undefined, true],
  destructive: [true, undefined, false],
  idempotent: [false, undefined, true],
  openWorld: [true, undefined, false],
} as const;

/** We cannot tell which of several tools with one name a call would reach. */
export function withWorstHints(first: Named, ...others: Named[]): Named {
  if (others.length === 0) return first;
  const annotations: JsonObject = {};
  for (const name of Object.keys(BY_DANGER) as (keyof typeof BY_DANGER)[]) {
    const given = [first, ...others].map((tool) => hint(tool, name));
    const ranked: readonly unknown[] = BY_DANGER[name];
    annotations[`${name}Hint`] = ranked.find((value) =>
      given.some((one) => (typeof one === "boolean" ? one : undefined) === value),
    );
  }
  return { ...first, annotations };
}

const byName = new WeakMap<Named[], Map<string, Named>>();

function toolsByName({ server: { catalog } }: Listed): Map<string, Named> {
  const known = byName.get(catalog.tools) ?? new Map<string, Named>();
  if (known.size === 0) {
    for (const [name, same] of groupBy(catalog.tools, (tool) => tool.name))
      known.set(name, withWorstHints(...(same as [Named, ...Named[]])));
    byName.set(catalog.tools, known);
  }
  return known;
}

/** One tool for each name. */
export function listedTools(target: Listed): Named[] {
  return [...toolsByName(target).values()];
}

export function listedTool(name: string, target: Listed): Named | undefined {
  return toolsByName(target).get(name);
}

export function onlyReads(tool: Named | undefined): boolean {
  return hint(tool, "readOnly") === true && hint(tool, "destructive") !== true;
}

export function isReadOnly(name: string, target: Listed): boolean {
  return onlyReads(listedTool(name, target));
}

export function accessTo(given: Named, target: Pick<Context, "settings" | "binding"> & Partial<Listed>): Access {
  const { settings, server } = target;
  const tool = (server && listedTool(given.name, { server })) ?? given;
  if (settings.isDenied(tool.name)) return "denied";
  if (onlyReads(tool) && hint(tool, "openWorld") !== true) return "read-only";
  if (settings.sandbox) return "sandboxed";
  if (settings.isAllowed(tool.name)) return "allowed";
  if (boundTools(target).has(tool.name)) return "bound";
  if (hint(tool, "readOnly") === undefined) return "unannotated";
  return onlyReads(tool) ? "open-world" : "writes";
}

/** Whether the gate may make up calls for this tool. */
export function mayCall(tool: Named, target: CallTarget): boolean {
  return ["read-only", "allowed", "sandboxed"].includes(accessTo(tool, target));
}

/** Whether a call may cost money, so that `--max-calls` applies. An absent `openWorldHint` means true. */
export function isMetered(tool: Named, target: CallTarget): boolean {
  if (target.settings.sandbox || !mayCall(tool, target) || boundTools(target).has(tool.name)) return false;
  return !onlyReads(tool) || hint(tool, "openWorld") !== false;
}

/** The tools that may get generated arguments, the read-only ones first. */
export function generatedTools(target: CallTarget): Named[] {
  const callable = listedTools(target).filter((tool) => mayCall(tool, target));
  return callable.toSorted((first, second) => Number(onlyReads(second)) - Number(onlyReads(first)));
}

/** Whether the run may call any tool that is not read-only. */
export function mayWrite(target: CallTarget): boolean {
  const names = [...generatedTools(target).map(({ name }) => name), ...samplesOf(target).map(({ tool }) => tool)];
  return names.some((name) => !isReadOnly(name, target));
}

export function samplesOf({ settings }: Pick<Context, "settings">): ToolCall[] {
  const allowed = Object.entries(settings.samples).filter(([tool]) => !settings.isDenied(tool));
  return allowed.flatMap(([tool, samples]) => samples.map((args) => ({ tool, args })));
}

/** A binding's own checks speak for such a tool, so that no made-up call gets through to it is no gap. */
export function isLeftToBinding(name: string, target: Pick<Context, "settings" | "binding">): boolean {
  return boundTools(target).has(name) && !Object.hasOwn(target.settings.samples, name);
}
