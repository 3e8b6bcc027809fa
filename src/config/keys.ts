import { resolve } from "node:path";
import type { ApiRoute } from "../../contracts/core/api.js";
import { HOST_NAMES } from "../../contracts/core/host.js";
import { isObject, type JsonObject } from "../../contracts/core/json.js";
import type { Rename } from "../../contracts/core/rename.js";
import type { Budget, Entry, OwnerSource, Service, Sweep } from "../../contracts/core/settings.js";
import type { WrittenBinding } from "../../contracts/index.js";
import type { Check } from "../custom-checks.js";
import { UsageError } from "../usage-error.js";
import {
  choice,
  choices,
  custom,
  type Flag,
  type Key,
  map,
  number,
  path,
  paths,
  text,
  texts,
  textsByName,
  toggle,
} from "./key-kinds.js";
import type { ScenarioSource } from "./scenarios.js";

function flag(group: Flag["group"], usage: string, help: string, more: Partial<Flag> = {}): Flag {
  return { group, usage, help, ...more };
}

const ONCE = { gateOnly: true, notRepeated: true };

/** Each config key, once. Its type, validation, flag, merge rule and place in a repeat command follow from here. */
export const KEYS = {
  /** Another config file, whose keys this one overrides. */
  extends: path(),

  command: custom<string[]>(({ command }) => command),
  cwd: path(),
  url: text(flag("Target", "--url <url>", "a streamable HTTP server; with a command, the gate starts it")),
  headers: textsByName(
    flag("Target", "--header <K:V>", "an HTTP header (may repeat)"),
    toHeader,
    (name, value) => `${name}: ${value}`,
  ),
  /** A host's list of servers, such as `.mcp.json`. */
  mcpConfig: path(flag("Target", "--mcp-config <file>", "a host's list of servers, such as .mcp.json")),
  server: text(flag("Target", "--server <name>", "which server of that list")),
  env: textsByName(
    flag("Target", "--env <K[=V]>", "a variable for the server; without a value, yours (may repeat)"),
    toVariable,
    (name, value) => (process.env[name] === value ? name : `${name}=${value}`),
  ),
  /** A folder that is copied into each launch's `${scratch}`. */
  fixture: path(),
  /** Mock back ends, which start before the server. `${port:NAME}` is the port of one. */
  services: map<Record<string, Service>>(({ z, launch, command }) =>
    z.record(z.string(), launch({ reset: command.optional() })),
  ),
  /** In the sandbox a stand-in answers for every host. `routes` are responses that it cannot make up. */
  api: custom<false | { routes?: ApiRoute[] }>(({ api }) => api),
  /** Globs for the server's own code. By default the package that holds its entry file, without its dependencies. */
  sources: paths(flag("Target", "--source <glob>", "the server's own code, for lines and mutants (may repeat)")),
  contract: choice(
    ["rea", "mcp-gdb", "none"],
    flag("Target", "--contract <name>", "hold the server to all of a contract"),
  ),
  binding: custom<WrittenBinding>(({ binding }) => binding),
  rename: custom<Partial<Rename>>(({ keys, textsByName: names }) => keys({ tools: names, env: names }).partial(), {
    merge: (base, over) => ({ tools: { ...base.tools, ...over.tools }, env: { ...base.env, ...over.env } }),
  }),
  without: texts(),
  era: choice(["legacy", "modern"], flag("Target", "--era <era>", "use only this protocol era")),

  /** Runs the server where all that it writes is thrown away. `paths` are more files and folders for it to see, and `memoryMiB` caps a launch. */
  sandbox: custom<boolean | { paths?: string[]; memoryMiB?: number; checkoutOnly?: boolean }>(
    ({ sandbox }) => sandbox,
    {
      flag: flag("Tools", "--sandbox", "call every tool, with no network, and throw away what the server writes"),
      anchor: (value, folder) =>
        typeof value === "object" ? { ...value, paths: value.paths?.map((shown) => resolve(folder, shown)) } : value,
      // The flag must not take away the paths that a config names.
      merge: (base, over) => (over === true && base) || over,
    },
  ),
  allowTools: texts(flag("Tools", "--allow-tool <glob>", "send generated arguments to these tools too (may repeat)")),
  /** A tool that any layer denies stays denied. */
  denyTools: {
    ...texts(flag("Tools", "--deny-tool <glob>", "never call these tools (may repeat)")),
    merge: (base, over) => [...base, ...over],
  } as Key<string[]>,
  /** Calls that must succeed, by tool. A sample permits that exact call on any tool, many times over. */
  samples: map<Record<string, JsonObject[]>>(({ samples }) => samples),
  maxCalls: number(
    "a whole number, 0 or more",
    (value) => Number.isSafeInteger(value) && value >= 0,
    flag("Tools", "--max-calls <n>", "the most calls to a tool that may write or reach the outside (default: 25)"),
  ),

  elf: paths(flag("Inputs", "--elf <file>", "an ELF file to ask the server about (may repeat)")),
  binary: paths(flag("Inputs", "--binary <file>", "likewise, in any format: ELF, PE, Mach-O or wasm (may repeat)")),
  symbols: texts(flag("Inputs", "--symbol <name>", "a function in it (may repeat)")),
  rust: paths(flag("Inputs", "--rust <file>", "a binary with a Rust dependency inventory (may repeat)")),

  /** Checks of your own, which run beside the built-in ones. */
  checks: custom<Check[]>(({ checks }) => checks),
  only: texts(flag("Run", "--only <glob>", "run only these checks or families (may repeat)")),
  skip: texts(flag("Run", "--skip <glob>", "leave these out (may repeat)")),
  require: texts(flag("Run", "--require <glob>", "fail if one of these skips, even in part (may repeat)")),
  seed: number(
    "a whole number",
    Number.isSafeInteger,
    flag("Run", "--seed <n>", "for all that is generated (default: 1)"),
  ),
  /** Seconds for each request. */
  timeout: number(
    "a number above 0",
    (value) => value > 0,
    flag("Run", "--timeout <seconds>", "for each request (default: 60)"),
  ),
  maxSeconds: number(
    "a number above 0, and at most 86400",
    (value) => value > 0 && value <= 86_400,
    flag("Run", "--max-seconds <seconds>", "stop after this long, and report what was judged so far", {
      notRepeated: true,
    }),
  ),
  hosts: choices(
    HOST_NAMES,
    flag("Run", "--host <name>", `also judge it through an installed host: ${HOST_NAMES.join(", ")} (may repeat)`),
  ),
  strict: toggle(flag("Run", "--strict", "fail on warnings, and on skips for a missing program or file")),

  /** Files of scenarios, or scenarios by name. */
  scenarios: custom<ScenarioSource>(({ scenarios }) => scenarios, {
    flag: flag("Stored answers", "--scenarios <file>", "calls, with the answers that they must get (may repeat)"),
    fromFlag: (file, earlier = []) => [...(earlier as string[]), file],
    toFlags: (source) => (isObject(source) ? [] : [source].flat()),
    anchor: (source, folder) => (isObject(source) ? source : [source].flat().map((file) => resolve(folder, file))),
  }),
  updateScenarios: toggle(
    flag("Stored answers", "--update-scenarios", "accept today's answers, and record the tools that are missing", ONCE),
  ),
  onlyTools: texts(
    flag("Stored answers", "--tool <glob>", "with --update-scenarios: accept only these tools (may repeat)", ONCE),
  ),
  baseline: path(
    flag("Stored answers", "--baseline <file>", "excuse the failures that it records, and fail on breaking changes", {
      gateOnly: true,
    }),
  ),
  updateBaseline: toggle(flag("Stored answers", "--update-baseline", "record this run in the baseline", ONCE)),

  verbose: toggle(flag("Output", "--verbose", "show one line for every check", { notRepeated: true })),
  json: path(flag("Output", "--json <file>", 'write the result as JSON ("-" for stdout)', { notRepeated: true })),
  junit: path(flag("Output", "--junit <file>", "write it as JUnit XML", ONCE)),
  html: path(flag("Output", "--html <file>", "write it as one HTML page", ONCE)),
  lcov: path(flag("Output", "--lcov <file>", "measure the lines that the scenarios run, and write them as LCOV", ONCE)),

  /** The server's command line, where it is not its `command` without the last `mcp`. */
  cli: custom<string[]>(({ command }) => command),
  entries: custom<Entry[]>(({ z, launch, text: name }) => z.array(launch({ name }))),
  sweep: custom<Sweep>(({ launch }) => launch()),
  owner: custom<OwnerSource | OwnerSource[]>(({ owners }) => owners, {
    anchor: (owners, folder) => [owners].flat().map((owner) => ({ ...owner, module: resolve(folder, owner.module) })),
  }),
  budget: map<Budget>(({ keys, positive }) =>
    keys({ catalogTokens: positive, replyTokens: positive, startupSeconds: positive }).partial(),
  ),
  /** For `compare`: which replies its tasks ask for. */
  detail: choice(["complete", "summary"]),
  /** For `compare`: globs for the files that make up this build. */
  runtime: paths(),
};

export const KEY_ENTRIES = Object.entries(KEYS) as [keyof typeof KEYS, Key<unknown>][];

function toHeader(written: string): [string, string] {
  const colon = written.indexOf(":");
  if (colon < 1) throw new UsageError('--header takes "Name: value"');
  return [written.slice(0, colon).trim(), written.slice(colon + 1).trim()];
}

function toVariable(written: string): [string, string] {
  const [name = "", ...parts] = written.split("=");
  const value = parts.length > 0 ? parts.join("=") : process.env[name];
  if (!name) throw new UsageError("--env takes NAME or NAME=VALUE");
  if (value === undefined) throw new UsageError(`--env ${name}: that variable is not set here`);
  return [name, value];
}
