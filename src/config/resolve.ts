import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import type { Scenario } from "../../contracts/core/scenario.js";
import type { Settings } from "../../contracts/core/settings.js";
import { UsageError } from "../usage-error.js";
import type { Config } from "./config.js";
import type { HostTarget } from "./host-target.js";
import { anchored, merged, TARGET_KEYS } from "./merge.js";
import { toSettings } from "./settings.js";
import { Variables } from "./variables.js";

/** What the user gave: a config's keys, on top of the config file that `config` names. */
export interface Invocation extends Config {
  config?: string;
}

export interface Resolved {
  invocation: Invocation;
  /** All layers merged, with absolute paths. */
  config: Config;
  settings: Settings;
  /** What the user should know of how a host's file was read. */
  notes?: string[];
}

/** For what a program passes: unlike flags, it has not been checked yet, and a misspelt target must not mean none. */
export async function resolveGiven(invocation: Invocation): Promise<Resolved> {
  const { config: _, ...keys } = invocation;
  (await import("./schema.js")).validateConfig(keys, "the options");
  return resolveConfig(invocation);
}

interface ResolveOptions {
  /** The scenarios are about to be written, so they are not read. The sandbox is on unless it is turned off. */
  isRecording?: boolean;
  /** Where `${env:NAME}` is read from. */
  environment?: NodeJS.ProcessEnv;
}

export async function resolveConfig(
  invocation: Invocation,
  { isRecording = false, environment }: ResolveOptions = {},
): Promise<Resolved> {
  const { config: file = invocation.extends, ...given } = invocation;
  const variables = new Variables(environment);
  const base = file === undefined ? {} : await (await import("./load.js")).loadConfig(file);
  let config = merged(base, anchored(given, process.cwd()));
  // After the merge, so that a reference which a flag overrides need not be set.
  config = variables.filledIn(config, file ?? "the target");
  const targets = TARGET_KEYS.filter((key) => config[key] !== undefined);
  if (config.mcpConfig && targets.length > 1)
    throw new UsageError(`give one target, not both ${targets[0]} and mcpConfig`);
  if (config.server && !config.mcpConfig) throw new UsageError("--server needs --mcp-config");
  if (config.updateBaseline && !config.baseline) throw new UsageError("--update-baseline needs --baseline FILE");
  if (config.updateScenarios && !config.scenarios) throw new UsageError("--update-scenarios needs --scenarios FILE");
  if (config.onlyTools && !config.updateScenarios && !isRecording)
    throw new UsageError('--tool goes with --update-scenarios, or with "record"');
  let fromHost: HostTarget | undefined;
  if (config.mcpConfig) {
    fromHost = await (await import("./host-target.js")).readHostTarget(config.mcpConfig, config, variables);
    const host = fromHost.target;
    config = { ...merged(host, config), command: host.command, url: host.url, cwd: config.cwd ?? host.cwd };
  } else if (targets.length === 0) {
    // A config for somebody's server must not turn green on ours.
    if (file) throw new UsageError(`${file} names no server: give it a "command" or a "url", or add -- command`);
    config = merged(await referenceConfig(), config);
  }
  const stored =
    config.scenarios && !isRecording
      ? (await import("./scenarios.js")).loadScenarios(config.scenarios, file ?? "the options")
      : undefined;
  if (stored?.sandboxFile && config.sandbox === false)
    throw new UsageError(
      `${stored.sandboxFile}: was recorded in the sandbox, and its calls could change real data; take "sandbox": false out of the config`,
    );
  if (isRecording || stored?.sandboxFile) config.sandbox ??= true;
  const settings = { ...toSettings(config), scenarios: stored?.scenarios ?? [] };
  if (config.api === undefined && settings.scenarios.some(holdsFailedLookup)) settings.api = undefined;
  if (settings.sandbox) settings.sandbox.checkoutOnly ??= isRecording || stored?.checkoutOnly;
  const isDenied = (tool: string): boolean => settings.isDenied(tool) || Boolean(fromHost?.turnsOff(tool));
  return { invocation, config, settings: { ...settings, isDenied, variables: variables.used }, notes: fromHost?.notes };
}

/** Version 1 of a recording may hold a failed lookup as an answer, and with the stand-in every name resolves. */
function holdsFailedLookup({ recorded, about, steps }: Scenario): boolean {
  const FAILED_LOOKUP =
    /ENOTFOUND|EAI_AGAIN|getaddrinfo|name resolution|service not known|no such host|failed to (resolve|lookup)/i;
  return recorded && about === undefined && FAILED_LOOKUP.test(JSON.stringify(steps));
}

/** The reference server's own config, loaded by path since the gate shares no code with it. */
async function referenceConfig(): Promise<Config> {
  const manifest = pathToFileURL(createRequire(import.meta.url).resolve("mcp-crosscheck/package.json"));
  return (await import(new URL("dist/fixtures/reference-server/crosscheck.config.js", manifest).href)).default;
}
