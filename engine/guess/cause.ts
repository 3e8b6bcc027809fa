import { type Guess, likely, unsure } from "./guess.js";
import { phraseOf, startOf } from "./words.js";

/** Why a call failed. `bug` is a handler that tripped over a value, and `output` a result that broke its own schema. */
export type Cause =
  "output" | "network" | "bug" | "internal" | "credentials" | "missing-file" | "not-found" | "arguments";

/** The first that matches decides. */
const CAUSES: [Guess<Cause>, ...RegExp[]][] = [
  [
    // How the SDKs of TypeScript, Python, Go and Java say it.
    likely("output"),
    /output (schema )?validation (error|fail)|invalid structured content for tool|invalid tools\/call result/i,
    /has an output schema but no structured content|outputSchema defined but no structured output/i,
    /validation errors? for \w{1,80}Output\b|validating tool output/,
    /((not|n't) (match|fit|satisfy|conform to|valid against)|(violat|break|fail)\w{0,5}) .{0,30}output ?schema/i,
  ],
  [
    likely("network"),
    /ECONN(REFUSED|RESET)|\bENOTFOUND|EAI_AGAIN|ENETUNREACH|fetch failed|name resolution|dial tcp|getaddrinfo/i,
    /network (error|is unreachable)|connection (error|refused|attempts failed)|(failed|unable) to connect/i,
    /socket hang up|other side closed|server disconnected|remote end closed|connection (reset|aborted)|": EOF\b/i,
  ],
  [
    likely("bug"),
    /is not (a function|a constructor|defined|iterable|subscriptable)|cannot ((read|set) propert|destructure|convert undefined)/i,
    /cannot use 'in' operator|assignment to constant|' before initialization|maximum (call stack|recursion depth)/i,
    /argument must be .{1,120}Received (undefined|null)|'NoneType' object|cannot access local variable/,
    /has no attribute|nil pointer|unsupported operand type|object is not callable|index out of range|NullPointerException/i,
  ],
  [likely("internal"), /internal (server )?error|\b50[0-4]\b|not implemented/i],
  [
    likely("credentials"),
    /\b40[13]\b|unauthori[sz]ed|forbidden|credential|api.?key|not authenticated|authentication|invalid.(auth|token)/i,
  ],
  [likely("missing-file"), /ENOENT|no such file/i],
  [likely("not-found"), /not[ _](be )?found|no such|\b404\b|(not|n't) exist/i],
  [likely("arguments"), /invalid|validation|unsupported|must |\bexpected|\brequired|\b400\b/i],
  [unsure("network"), /network|connect/i],
  [unsure("arguments"), /unknown|exist|missing|\beither\b|at least one|please (provide|specify)/i],
];

/** Why a call failed, by the words of its error. */
export function guessCause(error: string): Guess<Cause | undefined> {
  const text = startOf(error);
  return CAUSES.find(([, ...patterns]) => patterns.some((pattern) => pattern.test(text)))?.[0] ?? unsure(undefined);
}

/** Whether a refusal gives a reason for which a tool may fairly withhold a thing that exists. */
export function givesFairReason(refusal: string): boolean {
  return /permission|forbidden|denied|unauthori|not allowed|too (large|big|many)|rate.?limit|\b(401|403|429)\b|binary|directory|unsupported|not supported/i.test(
    startOf(refusal),
  );
}

/** Whether a refusal says that the prompt or tool itself is unknown, and not one of its arguments. */
export function saysNameIsUnknown(refusal: string): boolean {
  return /unknown|not found|no such/i.test(startOf(refusal)) && !/argument|param/i.test(startOf(refusal));
}

/** Whether a refusal asks for an argument that the call left out. */
export function asksForMore(refusal: string): boolean {
  return /\b(required|(must|please) (be )?(provide|specif)|either|at least one|missing)/i.test(startOf(refusal));
}

/** Frames of JavaScript, Python, Java and C#, Go, Rust, Ruby and PHP. */
const STACK_FRAME = [
  /^[ \t]{1,16}at [^/\\:\n]{0,300}[/\\:].{1,600}:\d{1,7}:\d{1,7}\)?$/m,
  /Traceback \(most recent call last\)/,
  /^[ \t]{1,16}at [\w$.<>`]{3,300}\(.{0,300}(\.(java|kt|scala):\d{1,7}\)|:line \d)/m,
  /^goroutine \d+ \[running\]/m,
  /panicked at .{1,300}\.rs:\d/,
  /\.rb:\d{1,7}:in [`']/,
  /^#\d{1,4} .{1,300}\.php\(\d{1,7}\)/m,
];

export function hasStackTrace(text: string): boolean {
  // A trace inside JSON has its line breaks escaped.
  const lines = text.slice(0, 4000).replaceAll("\\n", "\n");
  return STACK_FRAME.some((pattern) => pattern.test(lines));
}

/** Whether a message has a gap where a value should be. A validator may rightly say that it received `undefined`. */
export function showsLostValue(message: string): boolean {
  const text = startOf(message);
  return (
    text.includes("[object Object]") ||
    (/(^|[:(-] ?)(undefined|NaN)(?! ?\w)/.test(text) && !/receiv|\bgot\b|actual|\bexpect|must |requir/i.test(text))
  );
}

/** Whether a field of a refusal in JSON is for a program to test, as `"code": "not_found"` is. A message is for people. */
export function isErrorCode(key: string, value: unknown): boolean {
  if (typeof value === "boolean") return true;
  const isWord = typeof value === "number" || (typeof value === "string" && /^[\w.-]{1,64}$/.test(value));
  return isWord && /\b(code|error|name|type|kind|status|reason|category)$/.test(phraseOf(key));
}

const ERRORS = /\b(error|issue|detail|problem|violation|failure|cause|reason|diagnostic)s?$/;
const ALTERNATIVES = /\b(available|valid|allowed|supported|known|(suggestion|candidate|option|choice)s?)\b/;

/** Whether the list at this path of a refusal holds errors, and not data such as suggestions or a stack. */
export function listsErrors(path: string, items: unknown[]): boolean {
  const isError = (item: unknown): boolean => ["code", "error"].some((key) => Object.hasOwn(Object(item), key));
  return path === "" || ERRORS.test(phraseOf(path)) || (!ALTERNATIVES.test(phraseOf(path)) && items.some(isError));
}

/** Under some keys one plain word, such as "Forbidden", may be a whole message, which is now spelt another way or longer. */
export function mayBeReworded(key: string, before: unknown, now: unknown): boolean {
  const isMessage = /\b(error|reason)$/.test(phraseOf(key)) && /^[A-Z]?[a-z]+\.?$/.test(String(before));
  return isMessage && typeof now === "string" && (/\s/.test(now) || phraseOf(now) === phraseOf(String(before)));
}

/** Whether a refusal says that the server has had too many requests. */
export function isRateLimit(refusal: string): boolean {
  return /rate.?limit(ed| exceeded| reached)|too many requests/i.test(startOf(refusal));
}

/** Whether an error may come of a certificate that the client did not accept. */
export function mayBeDistrust(error: string): boolean {
  return guessCause(error).value === "network" || /cert|\b(tls|ssl)|x509|https:/i.test(startOf(error));
}
