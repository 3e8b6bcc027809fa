import { defineCheck, spec } from "../../../contracts/core/check.js";
import { at, excerpt } from "../../../contracts/core/json.js";
import { type Finding, judged, judgeEach } from "../../../contracts/core/outcome.js";
import { INVALID_PARAMS, META, MODERN_REVISION, type Session } from "../../../contracts/core/session.js";
import { onTheWire } from "../../kit/faults/on-the-wire.js";

async function needsCapabilities(session: Session, method: string): Promise<Finding | false> {
  const { error, exchange } = await session.request(method, { _meta: { [META.version]: MODERN_REVISION } });
  const message = `without ${META.capabilities} it must get ${INVALID_PARAMS}, and got ${error ? excerpt(error) : "a result"}`;
  const code = error ? "wrong-error-code" : "invalid-accepted";
  return error?.code !== INVALID_PARAMS && { code, subject: method, message, exchange };
}

async function servesNamelessClient(session: Session, method: string): Promise<Finding | false> {
  const _meta = { [META.version]: MODERN_REVISION, [META.capabilities]: session.capabilities };
  const { error, exchange } = await session.request(method, { _meta });
  if (!error || (await session.request(method)).error) return false;
  const message = `${META.clientInfo} is optional, but a request without it got ${excerpt(error)}`;
  return { code: "client-info-required", subject: method, message, exchange };
}

export const requiredMeta = defineCheck({
  id: "wire.required-meta",
  claim:
    "A modern request stands alone: without the client's capabilities it is refused, and without the client's name it is served.",
  source: spec("2026-07-28", "basic#meta"),
  needs: ["modern"],
  counts: "requests",
  async run(context) {
    const session = await context.session({ era: "modern" });
    const methods = ["server/discover", ...(at(session.greeting, "capabilities", "tools") ? ["tools/list"] : [])];
    return judgeEach(methods, String, async (method) =>
      judged(2, await needsCapabilities(session, method), await servesNamelessClient(session, method)),
    );
  },
  controls: [
    onTheWire("capabilities-remembered", ({ fired }) => ({
      request(message) {
        const meta = Object(at(message, "params", "_meta"));
        if (!meta[META.version] || meta[META.capabilities]) return;
        meta[META.capabilities] = {};
        fired();
      },
    })),
    onTheWire("client-info-required", ({ fired }) => ({
      reply(reply, request) {
        const meta = Object(at(request, "params", "_meta"));
        if (!meta[META.capabilities] || meta[META.clientInfo] || !reply.result) return;
        delete reply.result;
        reply.error = { code: INVALID_PARAMS, message: "Who are you?" };
        fired("client-info-required");
      },
    })),
  ],
});
