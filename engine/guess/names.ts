import type { JsonObject } from "../../contracts/core/json.js";

const LOCATOR_WORD =
  /^(.*(path|url|uri|file|filename|dirname|hostname)|dir|director(y|ie)|folder|cwd|workdir|root|workspace|glob|href|link|host|domain|site|website|endpoint|server|proxy|webhook|addr|address|ip|port|socket|dsn|email|repo|repository|remote|src|source|dest|destination|target)s?$/;
const LOCATOR_PROSE =
  /\b(\w*paths?|urls?|uris?|hosts?|hostnames?|director(y|ies)|folders?|files?|filenames?|endpoints?|domains?|ip)\b|:\/\//i;
const LOCATOR_FORMAT = /uri|url|iri|host|ipv|email|path/i;

export function wordsOf(name: string): string[] {
  return name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z]+/)
    .filter(Boolean);
}

/** Whether a value here would name a file, a host, a URL or a process. We never make one up, so doubt means yes. */
export function isLocator(name: string, shape: JsonObject): boolean {
  if (shape.type === "integer" || shape.type === "number")
    return wordsOf(name).some((word) => word === "port" || word === "pid");
  // An id is often described by what it stands for, such as a file.
  if (wordsOf(name).at(-1) === "id" && !wordsOf(name).some((word) => LOCATOR_WORD.test(word)))
    return LOCATOR_FORMAT.test(String(shape.format ?? ""));
  const prose = [shape.description, shape.title, shape.pattern, shape.default]
    .filter((text) => typeof text === "string")
    .join(" ");
  return (
    wordsOf(name).some((word) => word !== "profile" && LOCATOR_WORD.test(word)) ||
    LOCATOR_PROSE.test(prose) ||
    LOCATOR_FORMAT.test(String(shape.format ?? ""))
  );
}

export function isOffsetName(name: string): boolean {
  return /^(offset|skip|start index)$/.test(wordsOf(name).join(" "));
}

export function isLimitName(name: string): boolean {
  return /^(limit|count|page size|per page|max (results|items|rows|count))$/.test(wordsOf(name).join(" "));
}

/** Such as `max_nodes` or `top_k`. Only a reply can show that it is the length of a list. */
export function mayBeLimitName(name: string): boolean {
  return (
    isLimitName(name) ||
    /^(top( k| n)?|first|take|(max|num) \w+s|max children|(page|result|row|item)s? (limit|count))$/.test(
      wordsOf(name).join(" "),
    )
  );
}

export function isPagingName(name: string): boolean {
  return (
    isOffsetName(name) || isLimitName(name) || wordsOf(name).some((word) => ["offset", "limit", "page"].includes(word))
  );
}

export function isCursorName(name: string): boolean {
  return /^((start|next|page|after) )?cursor$|^(next page|next|page|continuation|pagination) token$|^(after|continuation|marker)$/.test(
    wordsOf(name).join(" "),
  );
}

/** A number that says how long the tool is to take. */
export function isWaitName(name: string): boolean {
  return /^((duration|delay|sleep|wait)( time| for)?( in)?( ms| s| secs?| seconds| millis| milliseconds)?|seconds)$/.test(
    wordsOf(name).join(" "),
  );
}

const VERBS = {
  list: /^(list|search|find|query|all|recent|browse)$/,
  read: /^(get|read|describe|show|fetch|retrieve|view|lookup)$/,
  create: /^(create|add|new|write|insert|put|save|store|start|init|make|register)$/,
  change: /^(update|edit|set|modify|patch|replace|mark|merge|send|post|publish|run|exec|execute)$/,
  remove:
    /^(delete|forget|prune|wipe|cancel|archive|remove|drop|clear|reset|close|destroy|purge|stop|terminate|kill|move|rename)$/,
};

export type Verb = keyof typeof VERBS;

export function verbOfWord(word: string): Verb | undefined {
  return (Object.keys(VERBS) as Verb[]).find((verb) => VERBS[verb].test(word));
}

/** What a tool's name says that it does. It orders and pairs calls, and never makes one safe. */
export function verbOf(tool: string): Verb | undefined {
  return wordsOf(tool).map(verbOfWord).find(Boolean);
}
