import { join } from "shlex";
import { nameOf } from "./key-kinds.js";
import { KEY_ENTRIES } from "./keys.js";
import type { Resolved } from "./resolve.js";

/** The command that runs these checks again, on the same target and inputs. */
export function repeatCommand({ invocation, settings }: Resolved, checkIds: string[]): string {
  const { command, config = invocation.extends } = invocation;
  const given = { ...invocation, only: checkIds, skip: undefined, seed: settings.seed };
  const flags = KEY_ENTRIES.flatMap(([name, { flag, toFlags }]) => {
    const value = given[name];
    if (!flag || flag.notRepeated || value === undefined || value === false) return [];
    if (!flag.usage.includes("<")) return [nameOf(flag)];
    return (toFlags?.(value) ?? [value].flat()).flatMap((word) => [nameOf(flag), String(word)]);
  });
  return join([
    ...ourCommand(),
    ...(config ? ["--config", config] : []),
    ...flags,
    ...(command ? ["--", ...command] : []),
  ]);
}

/** Words that start us from the user's shell, where npm's PATH no longer holds. */
function ourCommand(): string[] {
  const { npm_command: npmCommand, npm_package_name: npmPackage } = process.env;
  if (npmPackage === "mcp-crosscheck" && process.env.npm_lifecycle_event === "gate")
    return ["npm", "run", "gate", "--"];
  return npmCommand || process.argv[1]?.includes("node_modules") ? ["npx", "mcp-crosscheck"] : ["mcp-crosscheck"];
}
