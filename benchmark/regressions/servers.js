import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { dex } from "./uses/dex.js";
import { filesystem } from "./uses/filesystem.js";
import { memory } from "./uses/memory.js";
import { memoryBank } from "./uses/memory-bank.js";
import { taskManager } from "./uses/task-manager.js";

export const CACHE = fileURLToPath(new URL("../../.cache/regressions", import.meta.url));

/** Of the 80 most downloaded servers on npm, model-labelled. Five drive a browser, and no server here stands for them. */
export const KINDS = { "remote API": 45, tooling: 18, "files or database": 9, computation: 3 };

const KEY = "made-up-4f9c2d71b8e6";

/**
 * The recorder was tuned on no result of a server that is `heldOut`. `sources` leaves out what is no tool code, such as
 * a command line in the same package. `use` is an ordinary use of the server, written without sight of a recording.
 */
export const SERVERS = [
  {
    name: "github",
    kind: "remote API",
    pinned: "@modelcontextprotocol/server-github@2025.4.8",
    env: { GITHUB_PERSONAL_ACCESS_TOKEN: KEY },
  },
  {
    name: "gitlab",
    kind: "remote API",
    pinned: "@modelcontextprotocol/server-gitlab@2025.4.25",
    // It does not say which zod it needs, and no tool works with zod 4.
    beside: ["zod@3.25.76"],
    env: { GITLAB_PERSONAL_ACCESS_TOKEN: KEY },
  },
  {
    name: "slack",
    kind: "remote API",
    pinned: "@modelcontextprotocol/server-slack@2025.4.25",
    env: { SLACK_BOT_TOKEN: KEY, SLACK_TEAM_ID: "T0001" },
  },
  {
    name: "task-manager",
    kind: "tooling",
    pinned: "@kazuph/mcp-taskmanager@1.1.1",
    env: { TASK_MANAGER_FILE_PATH: "${scratch}/tasks.json" },
    use: taskManager,
  },
  { name: "memory", kind: "files or database", pinned: "@modelcontextprotocol/server-memory@2026.8.31", use: memory },
  {
    name: "filesystem",
    kind: "files or database",
    pinned: "@modelcontextprotocol/server-filesystem@2026.8.31",
    args: ["${scratch}"],
    use: filesystem,
  },
  { name: "time", kind: "computation", pinned: "time-mcp@1.0.6" },
  {
    name: "brave-search",
    kind: "remote API",
    pinned: "@modelcontextprotocol/server-brave-search@0.6.2",
    env: { BRAVE_API_KEY: KEY },
  },
  {
    name: "hubspot",
    kind: "remote API",
    pinned: "@hubspot/mcp-server@0.4.0",
    env: { PRIVATE_APP_ACCESS_TOKEN: KEY },
  },
  {
    name: "exa",
    kind: "remote API",
    pinned: "exa-mcp-server@3.4.1",
    entry: "dist/stdio.cjs",
    env: { EXA_API_KEY: KEY },
  },
  {
    name: "dex",
    kind: "tooling",
    pinned: "@zeeg/dex@0.16.0",
    args: ["mcp"],
    env: { DEX_STORAGE_PATH: "${scratch}" },
    sources: ["dist/mcp", "dist/core/task-*.js", "dist/core/storage/jsonl-storage.js"],
    use: dex,
  },
  {
    name: "memory-bank",
    kind: "files or database",
    pinned: "@allpepper/memory-bank-mcp@0.2.2",
    entry: "dist/main/index.js",
    env: { MEMORY_BANK_ROOT: "${scratch}" },
    use: memoryBank,
  },
  {
    name: "flowbite",
    kind: "tooling",
    pinned: "flowbite-mcp@1.1.5",
    entry: "build/index.js",
    env: { FIGMA_ACCESS_TOKEN: KEY },
    sources: ["build/index.js"],
  },
  { name: "todoist", kind: "remote API", pinned: "todoist-mcp@1.3.4", env: { API_KEY: KEY } },
  {
    name: "amap",
    kind: "remote API",
    pinned: "@amap/amap-maps-mcp-server@0.0.8",
    entry: "build/index.js",
    env: { AMAP_MAPS_API_KEY: KEY },
  },
  {
    name: "baidu-map",
    kind: "remote API",
    heldOut: true,
    pinned: "@baidumap/mcp-server-baidu-map@1.0.5",
    env: { BAIDU_MAP_API_KEY: KEY },
  },
  {
    name: "bitbucket",
    kind: "remote API",
    heldOut: true,
    pinned: "bitbucket-mcp@5.0.6",
    env: { BITBUCKET_TOKEN: KEY, BITBUCKET_WORKSPACE: "made-up" },
  },
  {
    name: "serper",
    kind: "remote API",
    heldOut: true,
    pinned: "serper-search-scrape-mcp-server@0.1.2",
    entry: "build/index.js",
    env: { SERPER_API_KEY: KEY },
  },
  { name: "weather", kind: "remote API", heldOut: true, pinned: "@h1deya/mcp-server-weather@0.1.3" },
  { name: "blizzy-tasks", kind: "tooling", pinned: "@blizzy/mcp-task-manager@0.12.1", args: ["stdio"] },
  { name: "thinking-tools", kind: "computation", heldOut: true, pinned: "mcp-sequentialthinking-tools@0.0.3" },
  {
    name: "knowledge-graph",
    kind: "files or database",
    heldOut: true,
    pinned: "@itseasy21/mcp-knowledge-graph@1.0.7",
    args: ["--memory-path", "${scratch}/memory.jsonl"],
  },
  {
    name: "memory-libsql",
    kind: "files or database",
    pinned: "mcp-memory-libsql@0.0.17",
    env: { LIBSQL_URL: "file:${scratch}/memory.db" },
  },
  { name: "obsidian", kind: "files or database", pinned: "mcp-obsidian@1.0.0", args: ["${scratch}"] },
  {
    name: "movibe",
    kind: "files or database",
    pinned: "@movibe/memory-bank-mcp@0.4.1",
    entry: "build/index.js",
    args: ["--path", "${scratch}"],
  },
  { name: "bazi", kind: "computation", pinned: "bazi-mcp@0.1.0", entry: "dist/stdio.js" },
  // It needs `rg` on PATH.
  { name: "ripgrep", kind: "tooling", pinned: "mcp-ripgrep@0.4.0" },
  {
    name: "thinking",
    kind: "computation",
    heldOut: true,
    pinned: "@modelcontextprotocol/server-sequential-thinking@2026.8.31",
  },
  { name: "shtse-files", kind: "files or database", pinned: "@shtse8/filesystem-mcp@0.5.8", entry: "build/index.js" },
  {
    name: "fast-filesystem",
    kind: "files or database",
    pinned: "fast-filesystem-mcp@3.5.2",
    args: ["--allow", "${scratch}"],
  },
  {
    name: "agent-infra-files",
    kind: "files or database",
    heldOut: true,
    pinned: "@agent-infra/mcp-server-filesystem@1.2.29",
    entry: "dist/index.cjs",
    args: ["--allowed-directories", "${scratch}"],
  },
  {
    name: "dataset-builder",
    kind: "files or database",
    pinned: "tryll-dataset-builder-mcp@1.3.1",
    entry: "index.js",
    env: { DATA_DIR: "${scratch}" },
  },
  {
    name: "ohno",
    kind: "tooling",
    heldOut: true,
    pinned: "@stevestomp/ohno-mcp@0.20.0",
    env: { OHNO_DB_PATH: "${scratch}/tasks.db" },
  },
  { name: "drawio", kind: "tooling", pinned: "drawio-mcp@1.6.0" },
  // These two need `git` on PATH.
  { name: "git", kind: "tooling", heldOut: true, pinned: "mcp-git@0.0.4", entry: "dist/cli.js" },
  { name: "git-workflows", kind: "tooling", pinned: "github-mcp-server@1.8.7", sources: ["dist"] },
  {
    name: "netlist",
    kind: "tooling",
    heldOut: true,
    pinned: "@intelligentelectron/universal-netlist@1.11.1",
    sources: ["dist/*.js", "dist/parsers", "dist/service", "dist/telemetry"],
  },
  {
    name: "orchestrator",
    kind: "tooling",
    heldOut: true,
    pinned: "@tejalgnrml/agent-orchestrator-mcp@2.0.5",
    entry: "build/index.js",
  },
  { name: "tailwind", kind: "tooling", heldOut: true, pinned: "tailwindcss-mcp-server@0.1.1", entry: "build/index.js" },
  // These two need a later Node than 20.
  { name: "sqlite-tools", kind: "files or database", pinned: "mcp-sqlite-tools@0.1.1" },
  { name: "pdf-reader", kind: "files or database", pinned: "@sylphx/pdf-reader-mcp@2.4.0" },
];

/** Installs a server into the cache, with no install script, and returns the config that runs it in the sandbox. */
export function configOf({ name, pinned, beside = [], entry = "dist/index.js", args = [], env, sources }) {
  const home = join(CACHE, name);
  const folder = join(home, "node_modules", pinned.slice(0, pinned.lastIndexOf("@")));
  if (!existsSync(folder)) {
    mkdirSync(home, { recursive: true });
    writeFileSync(join(home, "package.json"), "{}");
    const install = ["install", "--force", "--ignore-scripts", "--no-audit", "--no-fund", pinned, ...beside];
    execFileSync("npm", install, { cwd: home, stdio: "ignore" });
  }
  const command = [process.execPath, join(folder, entry), ...args];
  return { command, env, sandbox: true, sources: sources?.map((glob) => join(folder, glob)) };
}
