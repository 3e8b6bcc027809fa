import { defineCheck, spec } from "../../../contracts/core/check.js";
import { at, excerpt, isObject, objectsIn } from "../../../contracts/core/json.js";
import { combined, type Finding, judged, type Outcome, Skip } from "../../../contracts/core/outcome.js";
import type { Named, Reply, Session } from "../../../contracts/core/session.js";
import { saysNameIsUnknown } from "../../../engine/guess/cause.js";
import { isLocator } from "../../../engine/guess/field.js";
import { inEachEra } from "../../kit/each-era.js";
import { declares, judgeListed, judgeUndeclared } from "../../kit/each-listed.js";
import { rewriteReply, rewriteResult, turnIntoError, turnIntoResult } from "../../kit/faults/on-the-wire.js";
import {
  type Attempt,
  type Blank,
  fillings,
  refusesAlike,
  serversOwnError,
  suggestions,
  untilAnswered,
} from "../../kit/made-up-text.js";
import { emptyList, misshapen } from "../../kit/message-schemas.js";

const UNKNOWN_PROMPT = "crosscheck_no_such_prompt";

export function argumentsOf(prompt: Named): (Blank & { isRequired: boolean })[] {
  return objectsIn(prompt.arguments).map((argument) => ({
    name: String(argument.name),
    isLocator: isLocator(String(argument.name), argument),
    isRequired: argument.required === true,
  }));
}

function get(session: Session, name: string, values?: Record<string, string>): Promise<Reply> {
  return session.request("prompts/get", { name, arguments: values });
}

function getInvalid(session: Session, name: string): Promise<Reply> {
  return session.request("prompts/get", { name, arguments: {} }, { invalid: true });
}

async function findingsIn(
  attempts: [Attempt, ...Attempt[]],
  session: Session,
  name: string,
  subject = name,
): Promise<Finding[]> {
  const [last] = attempts;
  if (last.result) return misshapen(session, "prompts/get", last, subject);
  const own = serversOwnError(attempts, subject);
  // Python's 2.x SDK gives only the prompt's name, whether our value or its code was at fault.
  const isMasked = last.source !== "none" && String(last.error?.message).endsWith(`prompt ${name}`);
  if (own && isMasked) return [{ ...own, severity: "warn" }];
  if (own || last.source === "made-up") return own ? [own] : [];
  const isSuggested = last.source === "suggested";
  const how = isSuggested ? "with what its own completion suggests" : "though it needs no argument";
  const message = `the server refuses it, ${how}: ${excerpt(last.error?.message)}`;
  return [
    { code: "listed-refused", subject, message, severity: isSuggested ? "warn" : undefined, exchange: last.exchange },
  ];
}

/** Older official TypeScript SDKs refuse this for a prompt whose arguments are all optional, so it only warns. */
async function needsEmptyArguments(session: Session, name: string): Promise<Finding | false> {
  const { error, exchange } = await get(session, name);
  const message = `it needs no argument, yet is refused unless "arguments" is there: ${excerpt(error?.message)}`;
  return error !== undefined && { code: "needs-empty-arguments", subject: name, message, severity: "warn", exchange };
}

/** A refusal of made-up arguments shows nothing, and throws a `Skip`, unless it says that there is no such prompt. */
async function unmatched(refusal: Reply, session: Session, name: string): Promise<Finding> {
  const said = excerpt(refusal.error?.message);
  const isUnmatched =
    saysNameIsUnknown(said) && refusesAlike(refusal, name, await getInvalid(session, UNKNOWN_PROMPT), UNKNOWN_PROMPT);
  if (!isUnmatched) throw new Skip(`our made-up arguments are refused: ${said}; add a scenario`);
  const message = `the server lists it, but takes it for an unknown prompt: ${said}`;
  return { code: "listed-refused", subject: name, message, exchange: refusal.exchange };
}

async function judgePrompt(prompt: Named, session: Session, name: string): Promise<Outcome> {
  const all = argumentsOf(prompt);
  const suggested = await suggestions(session, { type: "ref/prompt", name }, all);
  const tryWith = (blanks: Blank[]): ReturnType<typeof untilAnswered> =>
    untilAnswered(fillings(blanks, suggested), (values) => get(session, name, values));
  const required = all.filter(({ isRequired }) => isRequired);
  const least = await tryWith(required);
  const findings = await findingsIn(least, session, name);
  if (findings.length > 0) return judged(1, findings);
  if (!least[0].result) return judged(1, await unmatched(least[0], session, name));
  const fillable = all.filter((one) => !one.isLocator || suggested.has(one.name));
  const hasOptional = fillable.length > required.length;
  return judged(
    hasOptional ? 2 : 1,
    least[0].source !== "made-up" && emptyList(least[0], "messages", name),
    hasOptional && (await findingsIn(await tryWith(fillable), session, name, `${name} with its optional arguments`)),
    required.length === 0 && (await needsEmptyArguments(session, name)),
  );
}

export const listedGettable = defineCheck({
  id: "prompts.listed-gettable",
  claim: "Every listed prompt gives messages, with its optional arguments and without.",
  source: spec("2025-11-25", "server/prompts"),
  needs: [],
  counts: "requests",
  run: (context) =>
    declares(context, "prompts")
      ? judgeListed(context, { list: "prompts", subjectOf: ({ name }) => name, judge: judgePrompt })
      : judgeUndeclared(context, "prompts"),
  controls: [
    rewriteReply("prompt-throws", "prompts/get", (reply) => turnIntoError(reply, -32603) && "internal-error"),
    rewriteResult("system-role", "prompts/get", (result) => {
      const first = at(result, "messages", 0);
      if (isObject(first)) first.role = "system";
      return isObject(first) && "role";
    }),
  ],
});

async function judgeRefusal(session: Session, name: string, code: string, what: string): Promise<Outcome> {
  const { result, exchange } = await getInvalid(session, name);
  return judged(1, result && { code, subject: name, message: `${what} succeeded, and should get -32602`, exchange });
}

export const invalidRefused = defineCheck({
  id: "prompts.invalid-refused",
  claim: "A prompt that does not exist, or that lacks a required argument, is refused.",
  source: spec("2025-11-25", "server/prompts#error-handling"),
  needs: [],
  counts: "requests",
  advisory: true,
  async run(context) {
    if (!declares(context, "prompts")) throw new Skip("the server has no prompts");
    const unknown = await inEachEra(context, async (era) => {
      const session = await context.session({ era });
      return judgeRefusal(session, UNKNOWN_PROMPT, "unknown-accepted", "getting it").finally(() => session.release());
    });
    const incomplete = await judgeListed(context, {
      list: "prompts",
      subjectOf: ({ name }) => name,
      judge: async (prompt, session, name) =>
        argumentsOf(prompt).some(({ isRequired }) => isRequired)
          ? judgeRefusal(session, name, "invalid-accepted", "getting it without its required arguments")
          : judged(0),
    });
    return combined([unknown, incomplete]);
  },
  controls: [rewriteReply("any-prompt-succeeds", "prompts/get", (reply) => turnIntoResult(reply, { messages: [] }))],
});
