import { isSecretName } from "../../engine/guess/secret.js";
import type { Config } from "../config/config.js";
import { isMadeUp } from "../config/made-up.js";
import { isHarmless, SHORTEST_SECRET } from "../config/secrets.js";
import { namedSecrets } from "../config/secrets-in-text.js";
import { referenceTo } from "../config/variables.js";

/** The files that `init` writes beside its workflow. */
export const STARTER = {
  config: "crosscheck.config.json",
  baseline: "crosscheck.baseline.json",
  scenarios: "crosscheck.scenarios.json",
};

/** Each variable that the config needs, with the value that it stands for. */
class References extends Map<string, string> {
  to(label: string, value: string): string {
    const stem = label.replace(/^-+/, "").replace(/\W/g, "_").toUpperCase();
    let name = stem;
    for (let count = 2; (this.get(name) ?? value) !== value; count++) name = `${stem}_${count}`;
    this.set(name, value);
    return referenceTo(name);
  }
}

/** The config with a reference in the place of each secret, and the secrets by the variable that stands for each. */
export function withoutSecrets(config: Config): { config: Config; secrets: Record<string, string> } {
  const references = new References();
  const hidden = (map: Config["env"], hide: (name: string, value: string) => string): Config["env"] =>
    map && Object.fromEntries(Object.entries(map).map(([name, value]) => [name, hide(name, value)]));
  const env = hidden(config.env, (name, value) =>
    isPrivate(name, value) || isOfThisMachine(name, value)
      ? references.to(name, value)
      : inWord(value, undefined, references),
  );
  const headers = hidden(config.headers, (name, value) => {
    const scheme = /^Bearer /i.exec(value)?.[0] ?? "";
    return isPrivate(name, value)
      ? scheme + references.to(`MCP_${name}`, value.slice(scheme.length))
      : inWord(value, undefined, references);
  });
  const command = config.command?.map((word, index, words) => inWord(word, words[index - 1], references));
  const url = config.url && inWord(config.url, undefined, references);
  return { config: { ...config, command, url, env, headers }, secrets: Object.fromEntries(references) };
}

function inWord(word: string, wordBefore: string | undefined, references: References): string {
  const known = [...references].filter(([, value]) => value.length >= SHORTEST_SECRET);
  const secrets = [
    ...known.flatMap(([name, value]) => (word.includes(value) ? [{ name, value, start: word.indexOf(value) }] : [])),
    ...namedSecrets(word, wordBefore).filter(({ name, value }) => isPrivate(name, value)),
  ].sort((one, other) => one.start - other.start || other.value.length - one.value.length);
  let [written, end] = ["", 0];
  for (const { name, value, start } of secrets) {
    if (start < end) continue;
    written += word.slice(end, start) + references.to(name, value);
    end = start + value.length;
  }
  return written + word.slice(end);
}

/** A file is kept for longer than a log, so even a short password stays out of it. A count of tokens is none. */
function isPrivate(name: string, value: string): boolean {
  if (value.includes("${env:") || isMadeUp(value) || isHarmless(name, value)) return false;
  return (
    value.length >= SHORTEST_SECRET ||
    (isSecretName(name) && !/tokens/i.test(name) && !/^(true|false|none|)$/i.test(value))
  );
}

/** `--env NAME` asks for whatever value the machine has. */
function isOfThisMachine(name: string, value: string): boolean {
  return process.env[name] === value && !isMadeUp(value) && !isHarmless(name, value);
}
