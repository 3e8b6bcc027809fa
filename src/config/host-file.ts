import { basename, dirname, join, resolve, sep } from "node:path";
import { at, isObject, type JsonObject } from "../../contracts/core/json.js";
import { UsageError } from "../usage-error.js";
import { readJsonFile, readTextFile } from "./json-file.js";

export type Host = "claude" | "codex" | "editor" | "gemini" | "opencode" | "windsurf" | "zed" | "unknown";

/** One server, as a host's file lists it. */
export interface ListedServer {
  host: Host;
  name: string;
  entry: unknown;
  /** The whole file, for the hosts that turn tools off outside the entry. */
  file: unknown;
  /** The folder that the host would be working in. */
  workspace: string;
}

/** Most hosts, VS Code's mcp.json and its settings, Codex, and Zed. */
const LIST_PATHS = [["mcpServers"], ["servers"], ["mcp", "servers"], ["mcp_servers"], ["context_servers"]];
const SERVER_KEYS = new Set([...LIST_PATHS.flat(), "tools", "permission"]);
const HOST_FOLDERS = new Map<string, Host>([
  [".claude-plugin", "claude"],
  [".codex", "codex"],
  [".cursor", "editor"],
  [".gemini", "gemini"],
  [".opencode", "opencode"],
  [".vscode", "editor"],
  [".windsurf", "windsurf"],
  [".zed", "zed"],
]);
const HOST_FILES: [RegExp, Host][] = [
  [/\.toml$/i, "codex"],
  [/^(\.mcp|\.claude|claude_desktop_config)\.json$/, "claude"],
  [/^gemini-extension\.json$/, "gemini"],
  [/^mcp_config\.json$/, "windsurf"],
];

/** The server that is named, or else the only one. */
export async function findServer(path: string, wanted: string | undefined): Promise<ListedServer> {
  const file = /\.toml$/i.test(path) ? await readTomlFile(path) : readHostJson(path);
  const folder = dirname(path);
  const workspace = HOST_FOLDERS.has(basename(folder)) ? dirname(folder) : folder;
  const listed = (servers: JsonObject, where = workspace): ListedServer[] =>
    Object.entries(servers).map(([name, entry]) => ({
      host: hostOf(path, file, name, entry),
      name,
      entry,
      file,
      workspace: where,
    }));

  // Claude Code keeps each project's own servers in the user's file. Those of the project that we are in come first.
  const projects = Object.entries(objectAt(file, "projects")).sort(([one], [other]) => other.length - one.length);
  const current = projects.find(([root]) => (process.cwd() + sep).startsWith(join(root, sep)));
  const serversOf = ([root, project]: [string, unknown]): ListedServer[] =>
    listed(objectAt(project, "mcpServers"), root).map((server) => ({ ...server, host: "claude" }));
  const own = current ? serversOf(current) : [];
  const general = listed(serversIn(file, path, workspace)).filter(({ name }) => !own.some((one) => one.name === name));
  const inScope = [...own, ...general];
  const all = [...inScope, ...projects.filter((project) => project !== current).flatMap(serversOf)];
  if (all.length === 0) throw new UsageError(`${path}: lists no server, such as under "mcpServers" or "servers"`);

  const fits = ({ name, entry }: ListedServer): boolean =>
    wanted === undefined ? at(entry, "enabled") !== false && at(entry, "disabled") !== true : name === wanted;
  const choices = [inScope.filter(fits), all.filter(fits), wanted === undefined ? all : []];
  const [first, second] = choices.find((servers) => servers.length > 0) ?? [];
  if (first && !second) return first;
  const names = [...new Set(all.map(({ name }) => name))];
  if (first && (wanted !== undefined || names.length === 1))
    throw new UsageError(`${path}: several projects have a server named ${first.name}; run this in the one you mean`);
  const problem = wanted === undefined ? "lists several servers" : `has no server named ${wanted}`;
  throw new UsageError(`${path}: ${problem}; choose one with --server: ${names.join(", ")}`);
}

function serversIn(file: unknown, path: string, workspace: string): JsonObject {
  const declared = at(file, "mcpServers");
  // A plugin's manifest may name other files, and by default means the .mcp.json beside it.
  if (basename(dirname(path)) === ".claude-plugin" && !isObject(declared)) {
    const inPart = (part: unknown): JsonObject =>
      typeof part === "string" ? serversIn(readHostJson(resolve(workspace, part)), "", workspace) : objectAt(part);
    return Object.assign({}, ...[declared ?? ".mcp.json"].flat().map(inPart));
  }
  const lists: JsonObject = Object.assign({}, ...LIST_PATHS.map((keys) => objectAt(file, ...keys)));
  if (Object.keys(lists).length > 0) return lists;
  // opencode lists them under "mcp", and a plugin's .mcp.json may list them with no key at all.
  const bare = Object.entries(objectAt(at(file, "mcp") ?? file));
  return Object.fromEntries(
    bare.filter(([, entry]) => at(entry, "command") || (at(entry, "type") && at(entry, "url"))),
  );
}

function hostOf(path: string, file: unknown, name: string, entry: unknown): Host {
  const has = (...keys: string[]): boolean => keys.some((key) => at(entry, key) !== undefined);
  if (at(file, "context_servers", name)) return "zed";
  if (at(file, "mcp", name) === entry) return "opencode";
  const byPath = HOST_FILES.find(([pattern]) => pattern.test(basename(path)))?.[1];
  const known = byPath ?? HOST_FOLDERS.get(basename(dirname(path)));
  if (known) return known;
  if (has("httpUrl", "includeTools", "excludeTools", "trust")) return "gemini";
  if (has("serverUrl")) return "windsurf";
  return at(file, "servers") || at(file, "mcp", "servers") ? "editor" : "unknown";
}

function objectAt(value: unknown, ...path: string[]): JsonObject {
  const found = at(value, ...path);
  return isObject(found) ? found : {};
}

/** An editor's other settings are none of our business, even if one is given twice. */
function readHostJson(path: string): unknown {
  return readJsonFile(path, {
    matters: (keys) => basename(path) === ".mcp.json" || keys.some((key) => SERVER_KEYS.has(String(key))),
  });
}

async function readTomlFile(path: string): Promise<unknown> {
  const { parse, TomlError } = await import("smol-toml");
  try {
    return parse(readTextFile(path));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of its message quotes the file, which may hold secrets.
    throw new UsageError(`${path}: line ${error.line}: ${error.message.split("\n")[0]}`);
  }
}
