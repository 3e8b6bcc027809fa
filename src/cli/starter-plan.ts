import { existsSync } from "node:fs";
import { relative, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { applyEdits, modify } from "jsonc-parser";
import { isObject } from "../../contracts/core/json.js";
import type { Config } from "../config/config.js";
import { readJsonFile, readTextFile } from "../config/json-file.js";
import { KEY_ENTRIES } from "../config/keys.js";
import { merged, TARGET_KEYS } from "../config/merge.js";
import { withoutMachinePaths } from "../config/portable.js";
import { type Invocation, resolveConfig } from "../config/resolve.js";
import { renderJson } from "../report/json.js";
import { unlikeCheckout } from "../sandbox/view.js";
import { UsageError } from "../usage-error.js";
import { STARTER, withoutSecrets } from "./starter.js";
import { withMadeUpKeys } from "./starter-api.js";

/** What `init` is going to write. It is known before the server first starts, so that all runs use the same config. */
export interface Plan {
  config: Config & { baseline: string };
  configText: string;
  /** The user's own config, if that is the file to complete. */
  completed?: Config;
  /** Where the recording goes. Absent if there will be none. */
  recordingPath?: string;
  /** The secrets that were given as flags, by the variable that the config reads in their place. */
  secrets: Record<string, string>;
}

export async function planStarter(
  { config: base, ...flags }: Invocation,
  records: boolean,
  mayStart = true,
): Promise<Plan> {
  const completes = base !== undefined && resolve(base) === resolve(STARTER.config);
  if (!completes && existsSync(STARTER.config))
    throw new UsageError(
      `${STARTER.config} exists already, and init overwrites nothing`,
      [],
      [`To have it completed, run: mcp-crosscheck init --config ${STARTER.config}`],
    );
  if (!base && TARGET_KEYS.every((key) => !flags[key]))
    throw new UsageError("init needs a server: mcp-crosscheck init -- command");
  const { config: all, settings } = await resolveConfig({ config: base, ...flags }, { isRecording: true });
  const own = completes ? (readJsonFile(base) as Config) : undefined;
  // A mock may expect the very key that was given.
  const isWorthTrying = mayStart && settings.sandbox && settings.api && Object.keys(settings.services).length === 0;
  const { config: masked, secrets } = withoutSecrets(
    withoutRunFlags(isWorthTrying ? await withMadeUpKeys(base, flags, settings.api?.routes ?? []) : flags),
  );
  const given = withoutMachinePaths(masked);

  const recordingPath = records ? whereToRecord(all.scenarios) : undefined;
  const written = merged(own ?? withoutMachinePaths({ extends: base }), given);
  // A recording says this by itself, but a baseline does not.
  const mustWithhold = !recordingPath && unlikeCheckout(settings).withheld.length > 0;
  const config = {
    ...written,
    ...(all.sandbox === true && { sandbox: true }),
    ...(mustWithhold && { sandbox: { ...Object(written.sandbox ?? all.sandbox), checkoutOnly: true } }),
    ...(recordingPath && !all.scenarios && { scenarios: [recordingPath] }),
    baseline: own?.baseline ?? STARTER.baseline,
  };
  const configText = own ? withChangedKeys(readTextFile(STARTER.config), own, config) : renderJson(config);
  return { config, configText, completed: own, recordingPath, secrets };
}

function withoutRunFlags(flags: Config): Config {
  const saved = KEY_ENTRIES.filter(([name, { flag }]) => !flag?.notRepeated && flags[name] !== undefined);
  return Object.fromEntries(saved.map(([name]) => [name, flags[name]]));
}

/** A file that is named but not there yet is the one to write. Scenarios that exist are used as they are. */
function whereToRecord(scenarios: Config["scenarios"]): string | undefined {
  if (!scenarios) return STARTER.scenarios;
  const absent = isObject(scenarios) ? undefined : [scenarios].flat().find((path) => !existsSync(path));
  return absent && relative(".", absent);
}

/** Comments and the other keys stay as they were typed. */
export function withChangedKeys(text: string, before: Config, after: Config): string {
  const formattingOptions = { insertSpaces: !/^\t/m.test(text), tabSize: /^ +(?=")/m.exec(text)?.[0].length ?? 2 };
  return KEY_ENTRIES.filter(([name]) => !isDeepStrictEqual(before[name], after[name])).reduce(
    (edited, [name]) => applyEdits(edited, modify(edited, [name], after[name], { formattingOptions })),
    text,
  );
}
