import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { orNothing } from "../driver/proc.js";

/** These move what npx and uv have downloaded, as setup-uv does on GitHub's runners. */
const FOLDER_VARIABLES = [
  "npm_config_cache",
  "NPM_CONFIG_CACHE",
  "UV_CACHE_DIR",
  "UV_PYTHON_INSTALL_DIR",
  "UV_TOOL_DIR",
];

/** By variable, the launchers' folders that are not in their usual place. */
export function movedCaches(): Record<string, string> {
  const set = FOLDER_VARIABLES.flatMap((name) => (process.env[name] ? [[name, resolve(process.env[name])]] : []));
  const { XDG_CACHE_HOME } = process.env;
  return { ...(XDG_CACHE_HOME && { UV_CACHE_DIR: resolve(XDG_CACHE_HOME, "uv") }), ...Object.fromEntries(set) };
}

/**
 * Lets npx and uvx run a package from their caches. npm files its cache by registry, and ~/.npmrc may hold tokens, so
 * only that one setting is carried in, without any login.
 */
export function offlineVariables(): Record<string, string> {
  const npmrc = orNothing(() => readFileSync(join(homedir(), ".npmrc"), "utf8"));
  const { npm_config_registry, NPM_CONFIG_REGISTRY } = process.env;
  const given =
    npm_config_registry ?? NPM_CONFIG_REGISTRY ?? npmrc?.match(/^[ \t]*registry[ \t]*=[ \t]*["']?([^\s"']+)/m)?.[1];
  const registry = given?.replace(/\/\/[^/]*@/, "//");
  return {
    npm_config_offline: "true",
    UV_OFFLINE: "1",
    ...(registry && { npm_config_registry: registry }),
    ...movedCaches(),
  };
}
