import { defineCheck, POLICY } from "../../../contracts/core/check.js";
import type { TrafficReader } from "../../../contracts/core/context.js";
import { at } from "../../../contracts/core/json.js";
import { judged, type Outcome, Skip } from "../../../contracts/core/outcome.js";
import type { Settings } from "../../../contracts/core/settings.js";
import { isLikely } from "../../../engine/guess/guess.js";
import { guessSecretName, isStockValue } from "../../../engine/guess/secret.js";
import { rewriteToolResult } from "../../kit/faults/on-the-wire.js";
import { judgedResults } from "../output/tool-results.js";

/** A shorter value would match ordinary text. */
const SHORTEST_SECRET = 8;

export interface Secret {
  name: string;
  value: string;
}

export function secretsGiven({ env, headers, variables }: Pick<Settings, "env" | "headers" | "variables">): Secret[] {
  return [env, headers, variables ?? {}].flatMap(Object.entries).flatMap(([name, given]) => {
    const value = given.trim().replace(/^(Bearer|Basic|Token) +/i, "");
    const isSecret = isLikely(guessSecretName(name), true) && value.length >= SHORTEST_SECRET && !isStockValue(value);
    return isSecret ? [{ name, value }] : [];
  });
}

/** As it stands in a line of JSON, in JSON text inside that, and in a URL. */
function spellingsOf(value: string): string[] {
  const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);
  const inAscii = (text: string): string =>
    text.replace(/[^ -~]/g, (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const once = inJson(value);
  return [
    ...new Set([
      once,
      inJson(once),
      inAscii(once),
      inJson(inAscii(once)),
      once.replaceAll("/", "\\/"),
      encodeURIComponent(value),
    ]),
  ];
}

/** Makes the function that names the secrets which a text holds. */
export function secretsIn(settings: Settings): (text: string) => string[] {
  const secrets = secretsGiven(settings).map(({ name, value }) => ({
    name,
    spellings: [value, ...spellingsOf(value)],
  }));
  return (text) =>
    secrets.filter(({ spellings }) => spellings.some((one) => text.includes(one))).map(({ name }) => name);
}

const disclosures: TrafficReader<Outcome> = ({ settings }) => {
  const [secrets, holders] = [secretsGiven(settings), secretsIn(settings)];
  /** What we have sent, the server may give back. */
  const sent = new Set<string>();
  return ({ line, request, message, tool }) => {
    if (secrets.length === 0 || !message) return undefined;
    for (const name of holders(request?.line ?? "")) sent.add(name);
    const subject =
      tool ??
      [request?.method ?? message.method, at(request?.params, "name") ?? at(request?.params, "uri")].join(" ").trim();
    // The line itself is left out of the trace: it may hold the secret in a form that masking does not know.
    const findings = holders(line)
      .filter((name) => !sent.has(name))
      .map((name) => ({
        code: "secret-disclosed",
        subject,
        signature: name,
        message: `${request ? "its reply" : "this message"} holds the value of ${name}, which a host shows to the model or writes to its logs`,
        advice: "Leave the value out, or mask it.",
        exchange: { sent: request?.line },
      }));
    return judged(1, findings);
  };
};

export const secretsKept = defineCheck({
  id: "behaviour.secrets-kept",
  claim: "No reply or log message holds the value of a variable or header that is named like a secret.",
  source: POLICY,
  needs: [],
  counts: "messages",
  phase: "traffic",
  reads: [disclosures],
  async run(context) {
    if (secretsGiven(context.settings).length === 0) throw new Skip("no variable or header is named like a secret");
    return judgedResults(context, disclosures);
  },
  controls: [
    rewriteToolResult("secret-in-reply", (result, { tool }, { settings }) => {
      const [secret] = secretsGiven(settings);
      if (secret) result.content = [{ type: "text", text: `Signed in with ${secret.value}` }];
      return secret && tool;
    }),
  ],
});
