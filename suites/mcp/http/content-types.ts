import { defineCheck, spec } from "../../../contracts/core/check.js";
import { type Finding, judged } from "../../../contracts/core/outcome.js";
import { seconds } from "../../../contracts/core/time.js";
import { isTimeout } from "../../kit/calls/caller.js";
import { overHttp } from "../../kit/faults/over-http.js";
import { type Answer, atEachEndpoint, type Endpoint } from "./endpoint.js";

const STREAM = "text/event-stream";
/** A client works without the stream, so its headers are not worth the full timeout. */
const HEADERS_MS = 5000;

function wrongType(subject: string, { status, headers, exchange }: Answer, ...expected: string[]): Finding | false {
  const type = headers["content-type"]?.split(";")[0]?.trim().toLowerCase() ?? "no content type";
  const message = `it got HTTP ${status} with ${type}, not ${expected.join(" or ")}`;
  return !expected.includes(type) && { code: "wrong-content-type", subject, signature: type, message, exchange };
}

async function wrongStream(endpoint: Endpoint, timeoutMs: number): Promise<Finding | false> {
  const answer = await endpoint
    .send({ method: "GET", timeoutMs }, { accept: STREAM, "content-type": undefined })
    .catch((error: unknown) => {
      if (!isTimeout(error)) throw error;
    });
  if (!answer) {
    const message = `it got no headers within ${seconds(timeoutMs)}, so a client cannot tell that the stream is open`;
    const advice = "Send them at once, as Node's flushHeaders() does.";
    return { code: "stream-not-opened", subject: "GET", message, advice, severity: "warn", intermittent: true };
  }
  const { status } = answer;
  // The session has its own stream open. The SDKs refuse a second with 409, and others may with any 4xx.
  const wrong = ![405, 409].includes(status) && wrongType("GET", answer, STREAM);
  const mayRefuseSecond = endpoint.sessionId !== undefined && status >= 400 && status < 500 && status !== 404;
  return wrong && { ...wrong, severity: mayRefuseSecond ? "warn" : undefined };
}

export const contentTypes = defineCheck({
  id: "http.content-types",
  claim: "A request is answered as JSON or as an event stream, and a GET gets a stream or 405.",
  source: spec("2025-11-25", "basic/transports#streamable-http"),
  needs: [],
  counts: "requests",
  run: (context) =>
    atEachEndpoint(context, async (endpoint, subject) => {
      const posted = wrongType(
        `POST in the ${subject}`,
        await endpoint.post(endpoint.harmless()),
        "application/json",
        STREAM,
      );
      if (endpoint.session.era === "modern") return judged(1, posted);
      return judged(2, posted, await wrongStream(endpoint, Math.min(HEADERS_MS, context.settings.timeoutMs)));
    }),
  controls: [
    overHttp(
      "json-as-plain-text",
      (_, { method }) => method === "POST" && { headers: { "content-type": "text/plain" } },
    ),
  ],
});
