/** Guesses whether a variable's value is a plain setting, which anyone may see. In doubt it is not. */

const LONGEST_SETTING = 300;
const PLAIN_WORD = /^(?=.{0,15}$)([A-Z]?[a-z]+|[A-Z]+)([-_/][a-z]+)?$/;
/** What a person types between separators, such as `east`, `v2`, `4o` or `8080`. A key is longer, or more mixed. */
const PLAIN_PART = /^(\d{0,4}([A-Z]?[a-z]{1,15}|[A-Z]{1,8})\d{0,4}|([A-Z]?[a-z]{2,12}){2,3}|\d{0,8})$/;
const NAMES_A_PATH = /path|dir|file|root|home|folder/i;
const NAMES_A_CHOICE =
  /(mode|level|env|environment|region|tz|zone|lang|language|locale|model|format|version|transport|type|provider|tools|toolsets?|features|encoding|host|hostname|port|timeout|ms|seconds|limit|size|bytes|options|opts|flags|(app|server|service|db|database|project).?name)$/i;
const FILE_NAME = /\.(jsonl?|jsonc|ya?ml|toml|ini|conf|cfg|xml|csv|txt|md|log|db|sqlite3?|[cm]?[jt]s|py)$/i;
const LOOPBACK = /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

export function isLoopback(hostname: string): boolean {
  return LOOPBACK.test(hostname);
}

/** As `KEY_FILE`, `TOKEN_URL` and `AUTH_MODE` do, which speak of a secret and hold none. */
export function namesSetting(name: string): boolean {
  return /[_-](path|file|dir|url|mode|type)$/i.test(name);
}

/** Whether the value is of no use to a thief. That the name does not speak of a secret is for the caller to check. */
export function isPlainSetting(name: string, value: string): boolean {
  if (value.length > LONGEST_SETTING) return false;
  if (value.includes("://")) return isPlainUrl(name, value);
  return (
    PLAIN_WORD.test(value) ||
    isPath(name, value) ||
    /^(localhost|\d+(\.\d+){3})(:\d+)?\/?$/.test(value) ||
    value === "application/json" ||
    (NAMES_A_CHOICE.test(name) && hasPlainParts(value))
  );
}

function isPath(name: string, value: string): boolean {
  const isAnchored = /^(\.{0,2}|~)\/[^\n:=]*$/.test(value);
  if (NAMES_A_PATH.test(name) && isAnchored) return true;
  const hasPathShape = isAnchored || NAMES_A_PATH.test(name) || FILE_NAME.test(value);
  return hasPathShape && !value.includes(":") && hasPlainParts(value);
}

/** A login, a query or an odd part may be a key. So may all of a webhook's address. */
function isPlainUrl(name: string, value: string): boolean {
  const url = URL.parse(value);
  if (!url || url.password || url.hash || !hasPlainParts(url.pathname + url.username)) return false;
  if (isLoopback(url.hostname) || url.hostname === "") return hasPlainParts(url.search.replace(/[?&=]/g, "/"));
  const isWeb = /^https?:$/.test(url.protocol) && !/hook/i.test(name + value);
  return isWeb && !url.username && !url.search && hasPlainParts(url.hostname);
}

function hasPlainParts(text: string): boolean {
  return text.split(/[-_./,:= ]/).every((part) => PLAIN_PART.test(part));
}

/** Whether a URL under this name is where the server itself listens. */
export function namesOwnAddress(name: string): boolean {
  return /redirect|callback|listen|bind|public|origin|webhook|mcp_(server_)?ur[il]/i.test(name);
}
