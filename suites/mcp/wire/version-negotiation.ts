import { defineCheck, spec } from "../../../contracts/core/check.js";
import type { Context } from "../../../contracts/core/context.js";
import { at, excerpt, isObject } from "../../../contracts/core/json.js";
import { judged, type Outcome } from "../../../contracts/core/outcome.js";
import {
  initializeParams,
  LEGACY_REVISIONS,
  META,
  MODERN_REVISION,
  UNSUPPORTED_VERSION,
} from "../../../contracts/core/session.js";
import { inEachEra } from "../../kit/each-era.js";
import { rewriteReply } from "../../kit/faults/on-the-wire.js";

const UNKNOWN_REVISION = "1999-01-01";

async function offersItsOwn(context: Context, subject: string): Promise<Outcome> {
  const { revision } = context.server;
  if (!LEGACY_REVISIONS.includes(revision)) {
    return judged(1, {
      code: "unknown-revision",
      subject,
      message: `initialize gave ${excerpt(revision)}, which is no revision that has initialize`,
    });
  }
  // Another initialize would be a second session on somebody's service.
  if (context.settings.url) return judged(1);
  const session = await context.ungreetedSession({ era: "legacy" });
  const { result, exchange } = await session.request("initialize", initializeParams(UNKNOWN_REVISION));
  const offered = result?.protocolVersion;
  return judged(
    2,
    !LEGACY_REVISIONS.includes(String(offered)) && {
      code: result ? "unknown-revision-accepted" : "no-revision-offered",
      subject,
      message: `asked for ${UNKNOWN_REVISION}, the server should offer a revision that it speaks, but ${result ? `gave ${excerpt(offered)}` : "refused"}`,
      // The specification's own example of an error is this refusal.
      severity: result ? undefined : "warn",
      exchange,
    },
  );
}

/** On a new connection, because the SDKs look at the version only until a connection has settled on one. */
async function namesWhatItSupports(context: Context, subject: string): Promise<Outcome> {
  const session = await (context.settings.url ? context.session : context.ungreetedSession)({ era: "modern" });
  const _meta = { [META.version]: UNKNOWN_REVISION, [META.capabilities]: {} };
  const { error, result, exchange } = await session.request("server/discover", { _meta });
  const supported = at(error, "data", "supported");
  const isRight =
    error?.code === UNSUPPORTED_VERSION &&
    at(error, "data", "requested") === UNKNOWN_REVISION &&
    Array.isArray(supported) &&
    supported.includes(MODERN_REVISION);
  const message = `an unsupported version must get ${UNSUPPORTED_VERSION} with data.supported and data.requested`;
  const code = error ? "wrong-version-error" : "unknown-revision-accepted";
  return judged(1, !isRight && { code, subject, message, actual: error ?? result, exchange });
}

export const versionNegotiation = defineCheck({
  id: "wire.version-negotiation",
  claim: "Asked for a revision that does not exist, the server says which one it speaks.",
  source: spec("2025-11-25", "basic/lifecycle#version-negotiation"),
  needs: [],
  counts: "handshakes",
  run: (context) =>
    inEachEra(context, (era, subject) => (era === "legacy" ? offersItsOwn : namesWhatItSupports)(context, subject)),
  controls: [
    rewriteReply("echoes-any-version", "initialize", ({ result }, request) => {
      if (!isObject(result) || at(request, "params", "protocolVersion") !== UNKNOWN_REVISION) return false;
      result.protocolVersion = UNKNOWN_REVISION;
      return "unknown-revision-accepted";
    }),
    rewriteReply(
      "supported-versions-missing",
      "server/discover",
      ({ error }) => isObject(error) && error.code === UNSUPPORTED_VERSION && delete error.data,
    ),
  ],
});
