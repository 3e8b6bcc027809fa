import { defineCheck, spec } from "../../../contracts/core/check.js";
import type { Context } from "../../../contracts/core/context.js";
import { at, excerpt, isObject, type JsonObject } from "../../../contracts/core/json.js";
import { combined, type Finding, judged, type Outcome, Skip } from "../../../contracts/core/outcome.js";
import type { Named, Reply, Session } from "../../../contracts/core/session.js";
import { METHOD_NOT_FOUND } from "../../../contracts/core/session.js";
import { variablesOf } from "../../../engine/schema/uri-template.js";
import { isTimeout } from "../../kit/calls/caller.js";
import { declares, judgeListed } from "../../kit/each-listed.js";
import { rewriteReply, rewriteResult, turnIntoError } from "../../kit/faults/on-the-wire.js";
import { completionOf, isInternal } from "../../kit/made-up-text.js";
import { misshapen } from "../../kit/message-schemas.js";
import { argumentsOf } from "./getting.js";

const METHOD = "completion/complete";
const FIRST_REVISION_WITH_THE_CAPABILITY = "2025-03-26";

async function findingsIn(reply: Reply, session: Session, subject: string): Promise<Finding[]> {
  const { result, error, exchange } = reply;
  if (result) return misshapen(session, METHOD, reply, subject);
  const message = `the server declares completions, but answers ${excerpt(error)}`;
  if (error?.code === METHOD_NOT_FOUND) return [{ code: "not-implemented", subject: METHOD, message, exchange }];
  if (isInternal(reply)) return [{ code: "internal-error", subject, message, exchange }];
  return [{ code: "listed-refused", subject, message, exchange, severity: "warn" }];
}

async function completeEach(session: Session, ref: JsonObject, names: string[], owner: string): Promise<Outcome> {
  const findings: Finding[] = [];
  for (const name of names) {
    const reply = await session.request(METHOD, completionOf(ref, name));
    findings.push(...(await findingsIn(reply, session, `${owner} ${name}`)));
  }
  return judged(names.length, findings);
}

const namesOf = (blanks: { name: string }[] = []): string[] => blanks.map(({ name }) => name);

/** The official SDKs long served completions without declaring them, so this only warns. */
async function judgeUndeclared({ server, session }: Context): Promise<Outcome> {
  const undeclared = new Skip("the server declares no completions");
  const prompt = server.catalog.prompts.find((one) => argumentsOf(one).length > 0);
  const [name] = namesOf(prompt && argumentsOf(prompt));
  if (!name || server.revision < FIRST_REVISION_WITH_THE_CAPABILITY) throw undeclared;
  const params = completionOf({ type: "ref/prompt", name: prompt?.name }, name);
  const asking = (await session()).request(METHOD, params, { mayWait: true, invalid: true });
  // No host would ask, and `wire.unknown-method` reports a server that is silent on what it does not know.
  const { result, exchange } = await asking.catch((error: unknown) => {
    throw isTimeout(error) ? undeclared : error;
  });
  if (!at(result, "completion", "values", 0)) throw undeclared;
  const message = "the server completes arguments but does not declare the completions capability";
  return judged(1, { code: "capability-undeclared", subject: "capabilities", message, exchange, severity: "warn" });
}

export const completions = defineCheck({
  id: "prompts.completions",
  claim: "A server that declares completions answers for every argument of its prompts and templates.",
  source: spec("2025-11-25", "server/utilities/completion"),
  needs: [],
  counts: "arguments",
  async run(context) {
    if (!declares(context, "completions")) return judgeUndeclared(context);
    const ofPrompts = await judgeListed(context, {
      list: "prompts",
      subjectOf: ({ name }) => name,
      judge: (prompt, session, name) =>
        completeEach(session, { type: "ref/prompt", name }, namesOf(argumentsOf(prompt)), name),
    });
    const ofTemplates = await judgeListed(context, {
      list: "resourceTemplates",
      subjectOf: ({ uriTemplate }: Named) => String(uriTemplate),
      judge: (_, session, uri) => completeEach(session, { type: "ref/resource", uri }, namesOf(variablesOf(uri)), uri),
    });
    return combined([ofPrompts, ofTemplates]);
  },
  controls: [
    rewriteReply("completions-not-served", METHOD, (reply) => turnIntoError(reply, METHOD_NOT_FOUND)),
    rewriteResult("completions-as-objects", METHOD, ({ completion }) => {
      if (isObject(completion)) completion.values = [{ value: "a" }];
      return isObject(completion) && "values";
    }),
  ],
});
