import { existsSync, statSync } from "node:fs";
import { validateHeaderName, validateHeaderValue } from "node:http";
import { LIMITS } from "../../contracts/core/limits.js";
import { forkNames } from "../../contracts/core/rename.js";
import type { Settings } from "../../contracts/core/settings.js";
import { UsageError } from "../usage-error.js";
import type { Config } from "./config.js";
import { matcher } from "./globs.js";

const LONGEST_TIMEOUT_SECONDS = 86_400;

/** Fills in the defaults, and refuses what no run could use. */
export function toSettings(config: Config): Settings {
  const { command, url, cwd, fixture, mcpConfig, contract, era, cli, sweep, sandbox } = config;
  const { headers = {}, elf = [], binary = [], rust = [], timeout = 60 } = config;
  const shown = typeof sandbox === "object" ? (sandbox.paths ?? []) : [];
  if (url !== undefined && !/^https?:$/.test(URL.parse(url.replace(/\$\{port(:[^}]*)?\}/g, "1"))?.protocol ?? ""))
    throw new UsageError("--url must start with http:// or https://");
  if (command && !command[0]) throw new UsageError("the server's command is empty");
  if (timeout > LONGEST_TIMEOUT_SECONDS)
    throw new UsageError(`--timeout is in seconds, and at most ${LONGEST_TIMEOUT_SECONDS}`);
  const noFolder = [cwd, fixture].find((path) => path && !(existsSync(path) && statSync(path).isDirectory()));
  if (noFolder) throw new UsageError(`${noFolder}: no such folder`);
  const absent = [...shown, ...elf, ...binary, ...rust].find((path) => !existsSync(path));
  if (absent) throw new UsageError(`${absent}: no such file`);
  return {
    ...{ command, cwd, fixture, mcpConfig, contract, era, cli, sweep, elf, binary, rust },
    ...(command ? { url: undefined, launchedUrl: url } : { url }),
    sandbox: sandbox ? { ...(sandbox !== true && sandbox), paths: shown } : undefined,
    services: config.services ?? {},
    api: config.api === false ? undefined : { routes: config.api?.routes ?? [] },
    sources: config.sources ?? [],
    hosts: [...new Set(config.hosts)],
    headers: Object.fromEntries(Object.entries(headers).map(checkedHeader)),
    env: config.env ?? {},
    rename: { tools: config.rename?.tools ?? {}, env: config.rename?.env ?? {} },
    names: forkNames(config.rename ?? {}),
    without: config.without ?? [],
    isAllowed: matcher(config.allowTools),
    isDenied: matcher(config.denyTools),
    samples: config.samples ?? {},
    scenarios: [],
    answeredBefore: [],
    maxCalls: config.maxCalls ?? 25,
    symbols: config.symbols ?? [],
    seed: config.seed ?? 1,
    timeoutMs: Math.ceil(timeout * 1000),
    graceMs: LIMITS.graceMs,
    entries: config.entries ?? [],
    owners: [config.owner ?? []].flat(),
    budget: config.budget ?? {},
    detail: config.detail ?? "complete",
  };
}

function checkedHeader([name, value]: [string, string]): [string, string] {
  try {
    validateHeaderName(name);
    validateHeaderValue(name, value);
  } catch {
    throw new UsageError(`the header ${JSON.stringify(name)} holds a character that HTTP does not allow`);
  }
  return [name.toLowerCase(), value];
}
