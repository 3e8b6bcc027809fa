import { defineCheck, spec } from "../../../contracts/core/check.js";
import type { Context } from "../../../contracts/core/context.js";
import { at, excerpt, isObject } from "../../../contracts/core/json.js";
import { MIB } from "../../../contracts/core/limits.js";
import { type Finding, judged, type Outcome, Skip } from "../../../contracts/core/outcome.js";
import type { Named, Reply, Session } from "../../../contracts/core/session.js";
import { isLocator } from "../../../engine/guess/field.js";
import { expand, variablesOf } from "../../../engine/schema/uri-template.js";
import { declares, judgeListed, judgeUndeclared } from "../../kit/each-listed.js";
import { rewriteReply, rewriteResult, turnIntoError } from "../../kit/faults/on-the-wire.js";
import {
  type Attempt,
  fillings,
  refusesAlike,
  serversOwnError,
  suggestions,
  untilAnswered,
} from "../../kit/made-up-text.js";
import { emptyList, misshapen } from "../../kit/message-schemas.js";

export const UNKNOWN_URI = "crosscheck://no-such-resource";
const LARGEST_READ = 4 * MIB;
/** A client fetches these itself. */
const ON_THE_WEB = /^https?:/i;
const NAMES_A_PLACE = /^(file|https?|wss?|s?ftp|ssh|git):|^\{/i;

export function requireResources(context: Context): void {
  if (!declares(context, "resources")) throw new Skip("the server has no resources");
}

export function isWorthReading({ uri, size }: Named): boolean {
  return typeof uri === "string" && !ON_THE_WEB.test(uri) && !(Number(size) > LARGEST_READ);
}

function read(session: Session, uri: string): Promise<Reply> {
  return session.request("resources/read", { uri });
}

function refused({ error, exchange }: Reply, subject: string, what: string): Finding {
  const message = `the server refuses ${what}: ${excerpt(error?.message)}`;
  return { code: "listed-refused", subject, message, severity: "warn", exchange };
}

async function judgeResource(resource: Named, session: Session, uri: string): Promise<Outcome> {
  if (!isWorthReading(resource)) return judged(0);
  if (!URL.canParse(uri)) {
    const advice = "Give it a scheme, as in notes://today.";
    return judged(1, { code: "invalid-uri", subject: uri, message: "it is not a URI", advice });
  }
  const reply: Attempt = { ...(await read(session, uri)), values: {}, source: "none" };
  if (reply.result)
    return judged(1, await misshapen(session, "resources/read", reply, uri), emptyList(reply, "contents", uri));
  return judged(1, serversOwnError([reply], uri) ?? refused(reply, uri, "to read what it lists"));
}

export const listedReadable = defineCheck({
  id: "resources.listed-readable",
  claim: "Every listed resource has a URI, and reading it gives text or base64.",
  source: spec("2025-11-25", "server/resources"),
  needs: [],
  counts: "reads",
  run: (context) =>
    declares(context, "resources")
      ? judgeListed(context, { list: "resources", subjectOf: ({ uri }) => String(uri), judge: judgeResource })
      : judgeUndeclared(context, "resources"),
  controls: [
    rewriteReply("read-throws", "resources/read", (reply) => turnIntoError(reply, -32603) && "internal-error"),
    rewriteResult("blob-not-base64", "resources/read", (result) => {
      const first = at(result, "contents", 0);
      if (isObject(first)) result.contents = [{ uri: first.uri, blob: "not base64!" }];
      return isObject(first) && "schema-mismatch";
    }),
  ],
});

async function judgeTemplate(_: Named, session: Session, template: string): Promise<Outcome> {
  const [subject, variables] = [template, variablesOf(template)];
  if (!variables)
    return judged(1, { code: "invalid-template", subject, message: "it is not a URI template (RFC 6570)" });
  if (ON_THE_WEB.test(template)) return judged(0);
  const blanks = variables.map((variable) => ({
    ...variable,
    isLocator: variable.isPath || NAMES_A_PLACE.test(template) || isLocator(variable.name, {}),
  }));
  const suggested = await suggestions(session, { type: "ref/resource", uri: template }, blanks);
  const required = blanks.filter(({ isOptional }) => !isOptional);
  const fillable = blanks.filter(({ name, isOptional, isLocator }) => !isOptional || !isLocator || suggested.has(name));
  // Some servers match the query only if all of it is there, and some only without it.
  const ways = [
    ...(fillable.length > required.length ? fillings(fillable, suggested) : []),
    ...fillings(required, suggested),
  ];
  const attempts = await untilAnswered(ways, (values) => read(session, expand(template, values)));
  const [last] = attempts;
  if (last.result) return judged(1, await misshapen(session, "resources/read", last, subject));
  // Without its query the URI is not proven to be one that the server meant.
  const own = serversOwnError(
    ways.length > 1 && last.source === "none" ? [{ ...last, source: "made-up" }, ...attempts.slice(1)] : attempts,
    subject,
  );
  if (own) return judged(1, own);
  const uri = expand(template, last.values);
  if (last.source === "made-up") throw new Skip(`${uri}, which we made up, is refused; add a scenario that reads one`);
  if (last.source === "suggested")
    return judged(1, refused(last, subject, `${uri}, which its own completion suggests`));
  const [withQuery = last] = attempts.slice(1);
  const unknown = await session.request("resources/read", { uri: UNKNOWN_URI }, { invalid: true });
  const isUnrouted = [last, withQuery].every((one) =>
    refusesAlike(one, expand(template, one.values), unknown, UNKNOWN_URI),
  );
  if (!isUnrouted) throw new Skip(`${uri} is refused: ${excerpt(last.error?.message)}; add a scenario that reads one`);
  const message = `the server takes ${uri} for an unknown resource, with its query and without`;
  return judged(1, { code: "template-unmatched", subject, message, exchange: last.exchange });
}

export const templatesReadable = defineCheck({
  id: "resources.templates-readable",
  claim: "Every template is valid, and the server reads a URI that is made from it.",
  source: spec("2025-11-25", "server/resources#resource-templates"),
  needs: [],
  counts: "templates",
  run(context) {
    requireResources(context);
    const subjectOf = ({ uriTemplate }: Named): string => String(uriTemplate);
    return judgeListed(context, { list: "resourceTemplates", subjectOf, judge: judgeTemplate });
  },
  controls: [
    rewriteResult("template-with-no-handler", "resources/templates/list", (result) => {
      result.resourceTemplates = [{ name: "planted", uriTemplate: "planted://greeting{?name}" }];
      return "planted";
    }),
  ],
});
