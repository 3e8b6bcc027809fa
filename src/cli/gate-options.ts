import { type Command, Option } from "commander";
import { isLikely } from "../../engine/guess/guess.js";
import { guessSecretName } from "../../engine/guess/secret.js";
import { KEY_ENTRIES, type KEYS } from "../config/keys.js";
import { madeUpKey } from "../config/made-up.js";
import type { Invocation } from "../config/resolve.js";
import { UsageError } from "../usage-error.js";

export const JSON_OPTION = ["--json <file>", 'write the result as JSON ("-" for stdout)'] as const;

/** The flags that say which server to judge, and how. Of those that are `gateOnly`, it takes the ones named. */
export function withGateOptions(
  command: Command,
  gateOnly: "all" | (keyof typeof KEYS)[] = [],
  /** Changes what was typed after a flag, before it is read. */
  rewrite: Partial<Record<keyof typeof KEYS, (typed: string) => string>> = {},
): Command {
  command
    .usage("[options] [-- command args...]")
    .optionsGroup("Target:")
    .option("--config <file>", "a config, as JSON or as a JS or TS module");
  for (const [name, { flag, choices, fromFlag }] of KEY_ENTRIES) {
    if (!flag || (flag.gateOnly && gateOnly !== "all" && !gateOnly.includes(name))) continue;
    const option = new Option(flag.usage, flag.help).helpGroup(`${flag.group}:`);
    if (choices) option.choices(choices);
    command.addOption(
      fromFlag ? option.argParser((typed, earlier) => fromFlag(rewrite[name]?.(typed) ?? typed, earlier)) : option,
    );
  }
  return command;
}

/** For `init`, where `--env API_KEY` needs no such variable to be set. */
export function orMadeUpKey(typed: string): string {
  const isUnsetKey = /^\w+$/.test(typed) && process.env[typed] === undefined && isLikely(guessSecretName(typed), true);
  return isUnsetKey ? `${typed}=${madeUpKey(typed)}` : typed;
}

/** The values of the flags, by the names that commander gives them. */
export type GateFlags = Record<string, unknown> & { config?: string };

export function toInvocation(flags: GateFlags, command: string[] | undefined): Invocation {
  if (command?.length === 0) throw new UsageError('nothing follows "--": give the command that starts the server');
  const given = KEY_ENTRIES.flatMap(([name, { flag }]) =>
    flag ? [[name, flags[new Option(flag.usage).attributeName()]]] : [],
  );
  return { ...Object.fromEntries(given.filter(([, value]) => value !== undefined)), config: flags.config, command };
}
