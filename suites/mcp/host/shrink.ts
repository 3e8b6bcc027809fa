import type { Context } from "../../../contracts/core/context.js";
import type { ModelTool, Served } from "../../../contracts/core/host.js";
import { at, excerpt, isObject, type JsonObject, parseJson, pointerTo } from "../../../contracts/core/json.js";
import type { Named } from "../../../contracts/core/session.js";
import type { Listener } from "../../../contracts/core/transport.js";
import { type HostChoice, inHost } from "../../../engine/host-turns.js";

/** Codex refuses a server that has over 2,048 tools. */
const MOST_VARIANTS = 1500;
const PLAIN_TOOL = { inputSchema: { type: "object" } };

/** Why a host drops a tool. The pointer is `/name` if the same tool arrives under another name. */
export interface Cause {
  pointer: string;
  value: string;
  /** The host refuses the server's whole list for it. */
  losesAll: boolean;
}

interface Variant {
  path: string[];
  /** As JSON, since many tools share a variant. */
  tool: string;
}

/** One small tool for each place in this one, with only the way to that place. The shallow ones come first. */
export function variantsOf({ name: _, ...tool }: Named): Variant[] {
  const paths = Object.keys(tool).map((key) => [key]);
  for (const path of paths) {
    const value = at(tool, ...path);
    if (paths.length < MOST_VARIANTS && (isObject(value) || (Array.isArray(value) && value.some(isObject))))
      paths.push(...Object.keys(value).map((key) => [...path, key]));
  }
  return paths.map((path) => {
    const variant: JsonObject = {
      ...(tool.inputSchema !== undefined && PLAIN_TOOL),
      ...(prunedTo(tool, path) as JsonObject),
    };
    // A host may not even read a definition that nothing refers to.
    if (path[0] === "inputSchema" && /^(\$defs|definitions)$/.test(path[1] ?? "") && path[2])
      (variant.inputSchema as JsonObject).properties = { used: { $ref: `#${pointerTo(path.slice(1, 3))}` } };
    return { path, tool: JSON.stringify(variant) };
  });
}

function prunedTo(value: unknown, [key, ...rest]: string[]): unknown {
  if (Array.isArray(value)) return value.map((item, index) => prunedTo(item, key === `${index}` ? rest : []));
  if (!isObject(value)) return value;
  const kept = typeof value.type === "string" ? { type: value.type } : {};
  return key === undefined ? kept : { ...kept, [key]: prunedTo(value[key], rest) };
}

/** Lists the variants of all dropped tools to the host at once, and sees which of them arrive. */
export async function causesOf(
  context: Context,
  choice: HostChoice,
  dropped: Named[],
  allLost: boolean,
): Promise<Map<Named, Cause>> {
  // One tool that the official SDK cannot read takes the others with it, so the SDK itself picks those out.
  const { ToolSchema } = await import("@modelcontextprotocol/sdk/types.js");
  const isReadable = (tool: JsonObject): boolean => ToolSchema.safeParse({ ...tool, name: "tool" }).success;
  const unreadable = allLost ? dropped.filter((tool) => !isReadable(tool)) : [];
  const isPoison = (tool: string): boolean => allLost && !isReadable(JSON.parse(tool));
  const suspects = (unreadable.length > 0 ? unreadable : dropped).map((tool) => ({
    tool,
    renamed: JSON.stringify({ ...tool, name: undefined }),
    variants: variantsOf(tool),
  }));
  const all = suspects.flatMap(({ renamed, variants }) => [renamed, ...variants.map(({ tool }) => tool)]);
  const tried = [...new Set([JSON.stringify(PLAIN_TOOL), ...all])]
    .filter((tool) => !isPoison(tool))
    .slice(0, MOST_VARIANTS);
  const tools = tried.map((tool, index) => ({ ...JSON.parse(tool), name: `v${index}` }));
  const offered = await offeredOf(context, choice, tools);
  const arrived = new Set(offered.map(({ name }) => tried[Number(/v(\d+)$/.exec(name)?.[1])]));
  if (!arrived.has(tried[0])) {
    if ((await offeredOf(context, choice, tools.slice(0, 1))).length > 0) return new Map();
    throw new Error(`this version of ${choice.host} shows us not even a plain tool, so it cannot judge the server`);
  }

  const causes = suspects.flatMap(({ tool, renamed, variants }): [Named, Cause][] => {
    if (arrived.has(renamed)) return allLost ? [] : [[tool, { pointer: "/name", value: tool.name, losesAll: false }]];
    const absent = variants.find((variant) => tried.includes(variant.tool) && !arrived.has(variant.tool));
    const poison =
      tool.inputSchema === undefined ? { path: ["inputSchema"] } : variants.find((variant) => isPoison(variant.tool));
    const { path } = absent ?? poison ?? {};
    return path
      ? [[tool, { pointer: pointerTo(path), value: excerpt(JSON.stringify(at(tool, ...path)), 80), losesAll: !absent }]]
      : [];
  });
  return new Map(causes);
}

function offeredOf(context: Context, choice: HostChoice, tools: JsonObject[]): Promise<ModelTool[]> {
  return inHost(context, { ...choice, serve: async () => listing(tools) }, async (session) => session.tools);
}

/** A server that only lists these tools. */
function listing(tools: JsonObject[]): Served {
  let listener: Listener | undefined;
  const answer = (line: string): void => {
    const [id, method, params] = ["id", "method", "params"].map((key) => at(parseJson(line), key));
    const serverInfo = { name: "variants", version: "1" };
    const greeting = { protocolVersion: at(params, "protocolVersion"), capabilities: { tools: {} }, serverInfo };
    const result = method === "initialize" ? greeting : method === "tools/list" && { tools };
    const outcome = result ? { result } : { error: { code: -32601, message: "Method not found" } };
    if (id !== undefined) listener?.line(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
  };
  const listen = (given: Listener): void => {
    listener = given;
  };
  return { connection: { send: (...lines) => lines.forEach(answer), listen, close: async () => {} } };
}
