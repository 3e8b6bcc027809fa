import { unescape as percentDecoded } from "node:querystring";
import { parseJson } from "../../contracts/core/json.js";
import { placeholdersIn } from "../../contracts/core/placeholders.js";
import type { Settings } from "../../contracts/core/settings.js";
import { isSecretName } from "../../engine/guess/secret.js";
import { isPlainSetting, namesSetting } from "../../engine/guess/setting.js";
import { loginsIn, namedSecrets } from "./secrets-in-text.js";

/** A shorter value would match ordinary text. */
export const SHORTEST_SECRET = 8;

type Launch = Partial<Pick<Settings, "command" | "env">>;

export type SecretSource = Pick<Settings, "env" | "headers" | "command" | "url" | "variables"> &
  Partial<Pick<Settings, "cli" | "entries" | "sweep" | "services" | "launchedUrl" | "dotenv">>;

/** A setting such as `NODE_ENV=development` or `DATA_DIR=./data`: neither the name nor the value hints at a secret. */
export function isHarmless(name: string, value: string): boolean {
  if (isSecretName(name) && !namesSetting(name)) return false;
  const isSecretWord = /^[\w-]+$/.test(value) && isSecretName(value);
  return placeholdersIn([value]).length > 0 || (isPlainSetting(name, value) && !isSecretWord);
}

/** Every text that must not be shown: the values themselves, and the parts of them that a server may log alone. */
export function secretsOf(target: SecretSource): string[] {
  const { launchedUrl = "", url = launchedUrl } = target;
  const command = launchesOf(target).flatMap((launch) => launch.command ?? []);
  const secrets = [
    ...namedValues(target).flatMap(([name, value]) => inValue(name, value)),
    ...command.flatMap((word, index) => inText(word, command[index - 1])),
    ...inText(url),
  ];
  // The user did not choose to pass these, so even a short password counts, if it could be no ordinary word or number.
  const short = (target.dotenv ?? []).filter(
    ([name, value]) => isSecretName(name) && /^(?=.*\d)(?=.*[a-z])\S{5,7}$/i.test(value),
  );
  return [
    ...new Set([...secrets.filter((secret) => secret.length >= SHORTEST_SECRET), ...short.map(([, value]) => value)]),
  ];
}

function launchesOf(target: SecretSource): Launch[] {
  const { cli, entries = [], sweep = {}, services = {} } = target;
  return [target, { command: cli }, ...entries, sweep, ...Object.values(services)];
}

function namedValues(target: SecretSource): [string, string][] {
  const maps = [...launchesOf(target).map(({ env }) => env), target.variables, target.headers];
  return [...maps.flatMap((map) => Object.entries(map ?? {})), ...(target.dotenv ?? [])];
}

function inValue(name: string, value: string): string[] {
  return [...(isHarmless(name, value.trim()) ? [] : withParts(value)), ...inText(value)];
}

function inText(text: string, wordBefore?: string): string[] {
  const named = namedSecrets(text, wordBefore).flatMap(({ value }) => [
    value,
    percentDecoded(value),
    percentDecoded(value.replaceAll("+", " ")),
    String(parseJson(`"${value}"`) ?? value),
  ]);
  const logins = loginsIn(text).flatMap(({ user, password }) => [
    `${user}:${password}`,
    percentDecoded(`${user}:${password}`),
  ]);
  return [...[...new Set(named)].flatMap(withParts), ...logins.flatMap((login) => [login, basic(login)])];
}

function basic(login: string): string {
  return Buffer.from(login).toString("base64");
}

function withParts(secret: string): string[] {
  const whole = secret.trim();
  const document = parseJson(whole);
  if (typeof document === "object") return [whole, ...inJson("", document)];
  const [, scheme, token = ""] = /^([A-Za-z]+) +(\S+)$/.exec(whole) ?? [];
  const login = scheme?.toLowerCase() === "basic" ? Buffer.from(token, "base64").toString() : "";
  const lines = whole.split(/[\r\n]+|\\n/).map((line) => line.trim());
  return [
    whole,
    token,
    login,
    login.slice(login.indexOf(":") + 1),
    ...lines.filter((line) => !/^-----.*-----$/.test(line)),
  ];
}

function inJson(name: string, value: unknown): string[] {
  if (typeof value === "string") return inValue(name, value);
  return Object.entries(typeof value === "object" ? (value ?? {}) : {}).flatMap(([key, inner]) =>
    inJson(Array.isArray(value) ? name : key, inner),
  );
}
