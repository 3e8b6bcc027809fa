import { type Answer, answerOf, jsonIn, valueOfText } from "../../contracts/core/answer.js";
import { at, isObject, type JsonObject, leavesOf } from "../../contracts/core/json.js";
import type { ToolCall, ToolReply } from "../../contracts/core/session.js";
import { textBlocks } from "../../contracts/core/tool-reply.js";
import { guessCause, hasStackTrace } from "./cause.js";
import { certain, type Guess, isLikely, likely, unsure } from "./guess.js";
import { reportsErrors } from "./tool.js";
import { phraseOf, startOf } from "./words.js";

type Said = Pick<Answer, "refused" | "value">;
type Asked = Partial<ToolCall>;

const AN_ANSWER = likely(false);
const DEEPEST_WRAPPER = 4;
const LONGEST_ERROR = 100_000;

/**
 * Whether a reply is an error, even if it was sent as a success. Give the call where it is known: a log reader, a linter
 * and an echo rightly answer with the words of an error.
 */
export function guessError({ refused, value }: Said, call: Asked = {}): Guess<boolean> {
  return refused ? certain(true) : guessFromValue(value, call, 0);
}

/** Whether the tool did its work. Doubt means no, since a tool that is wrongly counted makes a pass look earned. */
export function isRealAnswer(answer: Said, call?: Asked): boolean {
  return !guessError(answer, call).value;
}

/** The same for a tool's result as it arrives. */
export function isRealResult(result: JsonObject, call: Asked): boolean {
  // No error is this long, so the text need not be parsed.
  if (textBlocks(result).some(({ length }) => length > LONGEST_ERROR)) return true;
  const answer = answerOf({ result });
  return isRealAnswer(answer, call) && !hadNoWork(answer, call);
}

/** Nothing in return for an empty list is no error, but it does not show that the tool works. */
export function hadNoWork(answer: Pick<Answer, "value" | "text">, { args = {} }: Asked): boolean {
  const given = Object.values(args);
  return given.length > 0 && given.every((value) => Array.isArray(value) && value.length === 0) && isEmpty(answer);
}

/** Whether a reply is a refusal, or a success that is plainly an error. This is sure enough to base a finding on. */
export function saysNo(reply: Pick<ToolReply, "isError" | "structured" | "text">, call?: Asked): boolean {
  if (reply.text.length > LONGEST_ERROR) return reply.isError;
  const answer = { refused: reply.isError, value: reply.structured ?? valueOfText(reply.text) };
  return isLikely(guessError(answer, call), true);
}

/** Whether an answer says that there is nothing to show. That is a real answer, but it offers no values. */
export function isEmpty({ value, text }: Pick<Answer, "value" | "text">): boolean {
  const lists = (isObject(value) ? Object.values(value) : [value]).filter(Array.isArray);
  return lists.length > 0 ? lists.every(({ length }) => length === 0) : text.trim() === "" || NOTHING.test(text);
}

function guessFromValue(value: unknown, call: Asked, depth: number): Guess<boolean> {
  if (depth > DEEPEST_WRAPPER) return AN_ANSWER;
  if (typeof value === "string") {
    const json = jsonIn(value);
    return json === undefined ? guessFromProse(value, call) : guessFromValue(json, call, depth + 1);
  }
  // A list of errors is a report, but some servers put their one error in a list.
  if (Array.isArray(value)) return value.length === 1 && isObject(value[0]) ? guessFromList(value[0], call) : AN_ANSWER;
  if (!isObject(value)) return AN_ANSWER;
  const [only, ...others] = Object.keys(value);
  const isWrapper =
    others.length === 0 && /^(result|content|text|data|response|output|message|detail)$/.test(only ?? "");
  return isWrapper ? guessFromValue(value[only ?? ""], call, depth + 1) : guessFromFields(value, call);
}

function guessFromList(item: JsonObject, call: Asked): Guess<boolean> {
  if (item.type === "text" && typeof item.text === "string") return guessFromProse(item.text, call);
  return item.error && !isAboutErrors(call) ? guessFromFields(item, call) : AN_ANSWER;
}

/** The keys that an error has. A report on a failed job or request has other keys too. */
const ERROR_KEY =
  /^(is error|err|errors?|exception|message|msg|code|status|ok|success|object|type|details?|reason|hint|help|request id|documentation url|suggestions?|stack|traceback|timestamp|tool|retryable|troubleshooting)\b/;

function textOf(value: unknown): string {
  return typeof value === "string" || typeof value === "number" ? String(value) : "";
}

function isBlank(value: unknown): boolean {
  return typeof value === "object" && value !== null ? Object.keys(value).length === 0 : !value;
}

function guessFromFields(fields: JsonObject, call: Asked): Guess<boolean> {
  const { errors, message, detail, status, statusCode = fields.status_code ?? status ?? fields.code } = fields;
  const error = fields.error ?? fields.Error ?? fields.err ?? fields.errorMessage ?? fields.error_message;
  const saysFailed = fields.ok === false || fields.success === false || fields.isError === true;
  // A number under `error` is a count or a margin.
  const hasError = !isBlank(error) && typeof error !== "number" && !NO_ERROR.test(textOf(error));
  const hasErrorList = Array.isArray(errors) && errors.length > 0;
  const hasBadStatus = /^[45]\d\d$/.test(textOf(statusCode)) && typeof (message ?? detail) === "string";
  const isMarked = [status, fields.object, fields.type].some((word) =>
    /^(error|fail|failed|failure)$/i.test(textOf(word)),
  );
  if (fields.isError === true) return likely(true);
  if (!(saysFailed || hasError || hasErrorList || hasBadStatus || isMarked)) return AN_ANSWER;

  const words = leavesOf([error, errors, message, detail])
    .map((leaf) => startOf(textOf(leaf)))
    .join("\n");
  // An error often repeats what was asked. Beside a status, that may be the id of the job that failed.
  const repeated = isMarked ? [] : Object.values(call.args ?? {});
  const hasData = Object.entries(fields).some(
    ([key, value]) =>
      (value === false || !isBlank(value)) && !ERROR_KEY.test(phraseOf(key)) && !repeated.includes(value),
  );
  if (isAboutErrors(call)) {
    const isBareError = hasError && Object.keys(fields).length === 1;
    return !hasData && (isOwnFailure(words) || hasBadStatus) ? likely(true) : unsure(isBareError);
  }
  if (hasData) return unsure((saysFailed && hasError) || (hasError && isLikely(guessCause(words), "network", "bug")));
  if (hasError || hasBadStatus || isMarked) return likely(true);
  // A list of errors with places in a file is a linter's answer.
  return unsure(!["line", "range", "rule", "ruleId", "severity"].some((key) => at(errors, 0, key) !== undefined));
}

const NO_ERROR = /^(none|null|no errors?|ok|false)$/i;
const NOTHING = /^\W{0,8}(no \w|nothing|none|empty|(found )?0 [a-z])/i;

/** Each reads the first line, from its first letter. */
const STARTS_AS_ERROR = [
  /^[\w.]{0,60}(Error|Exception)( \[\w{1,40}\])?(:|\]| -|$)/,
  /^(error|fatal|exception)( \(?-?\d{1,6}\)?)?(:|\]| -|!|$)/i,
  // Such as "Error reading the file", but not "Error handling in Go".
  /^(Error|Exception) (while|during|when|from|occurred|in \w{1,60}:|(?!(handl|report|logg|track|monitor)ing( (in|is|with|and|for)\b|:|$))\w{2,20}ing\b)/,
  /^(an? (\w{1,20} )?(error|exception) (has )?occurred|failed to |unable to |something went wrong|traceback \()/i,
  /^(\w{1,30} ){0,3}(API|HTTP|MCP|RPC|server|internal|network|connection|database|request|tool|authentication|unexpected) error( \(?-?\d{1,6}\)?)?(:|\.?$)/i,
  /^(fetch failed|request failed|(HTTP )?[45]\d\d:? (bad|unauth|forbid|not found|too many|internal|service))/i,
  /^((connect|getaddrinfo) E[A-Z_]{4}|E[A-Z]{4,12}: )/,
  /^(unauthori[sz]ed|forbidden|(permission|access) denied|not (authenticated|authorized|connected|implemented))\b( ?[:.(-]|$| to )/i,
];
/** These are refusals only where they are all that the reply says. */
const SOUNDS_REFUSED = [
  /^(invalid|unknown|unsupported|missing|cannot|can't|could not|couldn't|there is no|no such|sorry|failed)\b/i,
  /^no (\w{1,20} ){0,2}(file|binary|program|database|target|document|project)s? (is |has been )?(currently )?(open|opened|loaded|selected)\b/i,
  /^(please |you must )?(open|load) an? \w{1,20} first\b|^(please )?(call|use) (the )?\w{1,40} (method |tool )?(first|before)\b/i,
  /^please (provide|specify|set|configure|connect|log ?in|authenticate)\b/i,
  /^no (active|open|current|valid) (session|connection|page|browser)\b|^no .{0,40}\b(configured|provided|specified)\b/i,
  /\b(not[ _]found|(does not|doesn't) exist|already exists|(is|are) required|not (set|configured|initiali[sz]ed|installed))( ?[:.(,]|$| (in|for|at|with|on|or) )/i,
  /^(?!(\w{1,20} )?(no|tests?|build|checks?|job|pipeline|run|\d+) )(\w{1,30} ){1,3}(failed( with .{1,40})?|error)(:|\.?$)/i,
];
/** The words for an error or a failure in the other languages that servers most often use. */
const ERROR_IN_OTHER_WORDS = /(错误|錯誤|失败|失敗|エラー|오류|실패|ошибка|\berreur|\bfehler|\berro)( ?[:：,，]|$)/i;
/** A line of a log, or a compiler's message about a place in a file. */
const REPORT_LINE =
  /^\W{0,4}(\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d|(info|debug|warn|warning|notice)\b\]?[: ])|^\s{0,8}(--> )?[\w./-]{1,200}:\d{1,6}:\d|^\s{0,8}\d{1,6}:\d{1,4} /i;
const LONGEST_SENTENCE = 300;
const MOST_LINES_OF_A_REFUSAL = 4;
const MOST_LINES_OF_AN_ERROR = 12;

function guessFromProse(whole: string, call: Asked): Guess<boolean> {
  const text = startOf(whole).trim();
  const lines = text.split(/\r?\n/).filter((line) => line.trim() !== "");
  const [first = "", ...rest] = lines.map((line) => line.replace(/^[^\p{L}\d]{1,8}|\*\*/gu, "").trimEnd());
  const startsAsError = (line: string): boolean => STARTS_AS_ERROR.some((pattern) => pattern.test(line));
  const isShort = lines.length <= MOST_LINES_OF_A_REFUSAL && first.length <= LONGEST_SENTENCE;
  if (isEcho(first, call) || lines.some((line) => REPORT_LINE.test(line))) return AN_ANSWER;
  if (!isAboutErrors(call) && failsForEach(lines, call, startsAsError)) return unsure(true);
  if (startsAsError(first)) {
    if (isAboutErrors(call)) return unsure(isOwnError(first, text));
    if (lines.length <= MOST_LINES_OF_AN_ERROR || hasStackTrace(text)) return likely(true);
    // A long text may be a document that starts with such words.
    return unsure(guessCause(first).value !== undefined || /^Error\b/.test(first));
  }
  if (!isAboutErrors(call) && lines.length <= MOST_LINES_OF_A_REFUSAL) {
    const isErrorHeading = (line: string): boolean => /^#{1,4} (\w{1,20} )?Error$/.test(line);
    if (ERROR_IN_OTHER_WORDS.test(first.slice(0, 40)) || lines.slice(0, 2).some(isErrorHeading)) return unsure(true);
  }
  // An error that stopped the work may stand between a heading and some advice.
  const stopsWork = (line: string): boolean => startsAsError(line) && isLikely(guessCause(line), "network", "bug");
  if (lines.length <= MOST_LINES_OF_AN_ERROR && !isAboutErrors(call) && rest.some(stopsWork)) return unsure(true);
  if (!isShort) return AN_ANSWER;
  const isBroken = isLikely(guessCause(text), "network", "bug");
  if (isAboutErrors(call)) return unsure(isOwnFailure(text) && SOUNDS_REFUSED.some((one) => one.test(first)));
  if (SOUNDS_REFUSED.some((pattern) => pattern.test(first))) return isBroken ? likely(true) : unsure(true);
  // The error may follow a heading, or a few words of the server's own.
  const afterHeading = [...rest, first.slice(first.indexOf(": ") + 2)];
  return isBroken && (afterHeading.some(startsAsError) || /^[\w.]{1,60} is not a function/.test(first))
    ? unsure(true)
    : AN_ANSWER;
}

/** Whether a tool that takes several things has only an error for each, as in "a.md: Error - no such file". */
function failsForEach(lines: string[], { args }: Asked, startsAsError: (line: string) => boolean): boolean {
  const labels = leavesOf(args).map((value) => `${value}: `);
  const isError = (line: string): boolean =>
    labels.some((label) => line.startsWith(label) && startsAsError(line.slice(label.length)));
  const worded = lines.filter((line) => /\w/.test(line));
  return worded.length > 0 && worded.every(isError);
}

/** Whether a log reader or a linter, whose answers may start as errors, has failed itself. */
function isOwnError(first: string, text: string): boolean {
  // A log writes its levels in capitals.
  if (first.startsWith("ERROR")) return false;
  const isRefusal =
    text.startsWith("Error: ") && !text.includes("\n") && isLikely(guessCause(text), "not-found", "arguments");
  return isRefusal || isOwnFailure(text) || /^(Error \w+ing|Failed to|Unable to) /.test(first);
}

/** Whether an error is about the tool's own work, and so cannot be what it found in a log or a file. */
function isOwnFailure(text: string): boolean {
  return isLikely(guessCause(text), "network", "credentials", "missing-file", "internal");
}

function isAboutErrors({ tool = "", args = {} }: Asked): boolean {
  return reportsErrors(tool) || Object.values(args).some((value) => /^(error|fail)\w{0,3}$/i.test(textOf(value)));
}

function isEcho(line: string, { args = {} }: Asked): boolean {
  return line !== "" && Object.values(args).some((value) => typeof value === "string" && value.includes(line));
}
