import { defineCheck, spec } from "../../../contracts/core/check.js";
import type { Context } from "../../../contracts/core/context.js";
import { at, type JsonObject } from "../../../contracts/core/json.js";
import { caught, combined, type Finding, judged, Skip } from "../../../contracts/core/outcome.js";
import { isOverHttp } from "../../../contracts/core/settings.js";
import { isLikely } from "../../../engine/guess/guess.js";
import { guessSecretName } from "../../../engine/guess/secret.js";
import { toRequest } from "../../kit/calls/loading-requests.js";
import { workingCall } from "../../kit/calls/working-call.js";
import { declares } from "../../kit/each-listed.js";
import { overHttp } from "../../kit/faults/over-http.js";
import { UNKNOWN_TOOL } from "../wire/unknown-tool.js";
import { type Answer, atEachEndpoint, type Endpoint, type HeaderChanges, wrongStatus } from "./endpoint.js";
import { judgeMetadata } from "./oauth-metadata.js";

const MADE_UP = "crosscheck-made-up-token";

function isAccepted({ status, reply }: Answer): boolean {
  return status < 300 && Boolean(at(reply, "result")) && at(reply, "result", "isError") !== true;
}

/** Keeps the scheme, such as Bearer. */
function madeUp(value: string): string {
  const [, scheme = ""] = /^(\S+ +)\S/.exec(value) ?? [];
  return scheme + (/^basic/i.test(scheme) ? btoa(`${MADE_UP}:x`) : MADE_UP);
}

/** A server may show its list to anyone, and want the token only for a call. */
async function furthestAnswer(context: Context, endpoint: Endpoint, changes: HeaderChanges): Promise<Answer> {
  const list = (): JsonObject =>
    declares(context, "tools") ? endpoint.session.compose("tools/list") : endpoint.harmless();
  if (!isAccepted(await endpoint.post(list()))) throw new Skip("the same request with the token is refused too");
  const listed = await endpoint.post(list(), changes);
  if (!isAccepted(listed)) return listed;
  const call = await context.observe(workingCall).catch(caught(Skip));
  if (call instanceof Skip) {
    // Any server refuses this call, so only the status shows that the token was the reason.
    const unknown = endpoint.session.compose("tools/call", { name: UNKNOWN_TOOL, arguments: {} });
    const called = await endpoint.post(unknown, changes);
    return [401, 403].includes(called.status) ? called : listed;
  }
  context.permit(call.tool);
  const { method, params } = toRequest(call);
  return endpoint.post(endpoint.session.compose(method, params), changes);
}

export const tokenRequired = defineCheck({
  id: "http.token-required",
  claim: "Where a token is given, a request without it or with a made-up one is refused, and OAuth metadata is sound.",
  source: spec("2025-11-25", "basic/authorization"),
  needs: [],
  counts: "requests",
  shares: [
    {
      rank: "if-enough",
      calls: (_, { settings }) => (isOverHttp(settings) && Object.keys(settings.headers).length > 0 ? 2 : 0),
      ofWorkingCall: true,
    },
  ],
  run: (context) =>
    atEachEndpoint(context, async (endpoint, era) => {
      const given = Object.entries(context.settings.headers).filter(([name]) => isLikely(guessSecretName(name), true));
      if (given.length === 0) throw new Skip("no token is given; pass one with --header");
      const changed = (change: (value: string) => string | undefined): HeaderChanges =>
        Object.fromEntries(given.map(([name, value]) => [name.toLowerCase(), change(value)]));
      const answers = Object.entries({
        "no token": await furthestAnswer(
          context,
          endpoint,
          changed(() => undefined),
        ),
        "a made-up token": await furthestAnswer(context, endpoint, changed(madeUp)),
      });
      const metadata = await judgeMetadata(context, endpoint.url, answers[0]?.[1]);
      // Another header may hold a key that is optional, or one that is only passed on to a back end.
      const severity = given.some(([name]) => name.toLowerCase() === "authorization") ? undefined : "warn";
      const findings = answers.map(([what, answer]): Finding | false => {
        const subject = `${what} in the ${era}`;
        const message = `a request with ${what} succeeded`;
        if (isAccepted(answer))
          return { code: "token-unchecked", subject, message, severity, exchange: answer.exchange };
        // Only a 401 makes an OAuth client sign in. A static key may be refused in any way.
        return metadata !== undefined && !at(answer.reply, "result") && wrongStatus(subject, answer, 401);
      });
      return combined([judged(answers.length, ...findings), metadata ?? judged(0)]);
    }),
  controls: [
    {
      name: "token-unchecked",
      plant: (ports, fired, { settings }) => ({
        ...ports,
        http(request) {
          const right = Object.entries(settings.headers).map(([name, value]) => [name.toLowerCase(), value]);
          if (right.some(([name = "", value]) => request.headers[name] !== value)) fired("token-unchecked");
          return ports.http({ ...request, headers: { ...request.headers, ...Object.fromEntries(right) } });
        },
      }),
    },
    overHttp("metadata-named-but-absent", ({ status, headers }, { url, method }) => {
      const challenge = `Bearer resource_metadata="${new URL("/no-such-metadata", url)}"`;
      return status === 401 && method === "POST" && { headers: { ...headers, "www-authenticate": challenge } };
    }),
  ],
});
