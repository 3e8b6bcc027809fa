import { defineCheck, spec } from "../../../contracts/core/check.js";
import type { JsonObject } from "../../../contracts/core/json.js";
import { type Finding, judged } from "../../../contracts/core/outcome.js";
import {
  HEADER_MISMATCH,
  INVALID_PARAMS,
  META,
  METHOD_NOT_FOUND,
  MODERN_REVISION,
} from "../../../contracts/core/session.js";
import { overHttp } from "../../kit/faults/over-http.js";
import { UNKNOWN_METHOD } from "../wire/unknown-method.js";
import { type Answer, type Endpoint, endpointIn, isModernOnly, wrongError, wrongStatus } from "./endpoint.js";

/** Without the legacy era there is no stream to open and no session to end. */
async function sessionVerbs(endpoint: Endpoint): Promise<(Finding | false)[]> {
  const findings: (Finding | false)[] = [];
  for (const method of ["GET", "DELETE"] as const) {
    const wrong = wrongStatus(method, await endpoint.send({ method }), 405);
    findings.push(wrong && { ...wrong, severity: "warn" });
  }
  return findings;
}

/** The headers are those of a sound request, so only the body is at fault. */
async function incompleteMeta(endpoint: Endpoint, isAlone: boolean): Promise<(Finding | false)[]> {
  const headers = { "mcp-protocol-version": MODERN_REVISION, "mcp-method": "server/discover" };
  const post = (_meta: JsonObject | undefined): Promise<Answer> =>
    endpoint.post(endpoint.session.compose("server/discover", { _meta }), headers);
  const findings = [wrongStatus("incomplete _meta", await post({ [META.version]: MODERN_REVISION }), 400)];
  if (!isAlone) return findings;
  const versionless = { "_meta without a version": { [META.capabilities]: {} }, "no _meta": undefined };
  // Without a version in the body, the header also disagrees with it.
  for (const [subject, _meta] of Object.entries(versionless))
    findings.push(wrongError(subject, await post(_meta), 400, INVALID_PARAMS, HEADER_MISMATCH));
  return findings;
}

/** No client of this era sends one, so an answer harms nobody. */
async function retiredPing(endpoint: Endpoint): Promise<Finding | false> {
  const wrong = wrongError("ping", await endpoint.post(endpoint.session.compose("ping")), 404, METHOD_NOT_FOUND);
  return wrong && { ...wrong, severity: "warn" };
}

export const errorStatuses = defineCheck({
  id: "http.error-statuses",
  claim: "In the modern era an unknown method gets 404, and a request with an incomplete _meta 400.",
  source: spec("2026-07-28", "basic/transports/streamable-http"),
  needs: ["modern"],
  counts: "requests",
  async run(context) {
    const endpoint = await endpointIn("modern", context);
    const unknown = await endpoint.post(endpoint.session.compose(UNKNOWN_METHOD));
    const findings = [
      wrongError("unknown method", unknown, 404, METHOD_NOT_FOUND),
      unknown.status === 404 && (await retiredPing(endpoint)),
      ...(await incompleteMeta(endpoint, isModernOnly(context))),
      ...(isModernOnly(context) ? await sessionVerbs(endpoint) : []),
    ];
    return judged(findings.length, ...findings);
  },
  controls: [overHttp("200-for-an-unknown-method", ({ status }) => status === 404 && { status: 200 })],
});
