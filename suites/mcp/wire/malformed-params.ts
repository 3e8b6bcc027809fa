import { defineCheck, POLICY } from "../../../contracts/core/check.js";
import type { Context } from "../../../contracts/core/context.js";
import { at, isObject, type JsonObject } from "../../../contracts/core/json.js";
import { caught, combined, judged, type Outcome, ServerFault, Skip } from "../../../contracts/core/outcome.js";
import type { Session } from "../../../contracts/core/session.js";
import { within } from "../../../contracts/core/time.js";
import { generatedTools, isReadOnly } from "../../../engine/explore/tool-access.js";
import { crashOn } from "../../kit/faults/on-the-wire.js";
import { UNKNOWN_TOOL } from "./unknown-tool.js";

const SUBJECT = "malformed params";
/** The SDKs drop some such requests without a word, so a reply is not waited for long. */
const REPLY_MS = 300;
/** A server that these wedge only earns a warning, which is not worth the full timeout. */
const PATIENCE_MS = 5000;

/** MCP's params are an object, so these are not messages of the protocol at all. */
const NOT_MCP: Record<string, unknown> = { "params is a list": [], "params is a string": "text" };

/** Well-formed requests, which a host with a bug or a model's bad output can cause. */
function wellFormed(name: string): Record<string, JsonObject | undefined> {
  return {
    "no params": undefined,
    "name is a number": { name: 7 },
    "arguments is a string": { name, arguments: "{}" },
    "arguments is a list": { name, arguments: [] },
  };
}

async function provoke(session: Session, params: unknown, timeoutMs: number | undefined): Promise<void> {
  const request = isObject(params)
    ? session.compose("tools/call", params)
    : { ...session.compose("tools/call"), params };
  const { reply } = session.begin(request, { raw: true, mayWait: true, invalid: true });
  await within(REPLY_MS, reply.catch(caught(ServerFault, Skip)));
  await session.roundTrip(timeoutMs);
}

/** Stops at the first that brings the server down, since each further one would cost a launch. */
async function judgeAll(context: Context, cases: Record<string, unknown>, severity?: "warn"): Promise<Outcome> {
  const session = await context.session({ recorded: false });
  const timeoutMs = severity && Math.min(PATIENCE_MS, context.settings.timeoutMs);
  let compared = 0;
  try {
    for (const [signature, params] of Object.entries(cases)) {
      const fault = await provoke(session, params, timeoutMs).catch(caught(ServerFault, Skip));
      if (!fault) compared++;
      if (!(fault instanceof ServerFault)) continue;
      const message = `after a tools/call in which ${signature.replace(/^no /, "there are no ")}: ${fault.message}`;
      return judged(compared, {
        ...fault.toFinding(),
        subject: SUBJECT,
        signature,
        message,
        severity,
        exchange: undefined,
      });
    }
    return judged(compared);
  } finally {
    session.release();
  }
}

export const malformedParams = defineCheck({
  id: "wire.malformed-params",
  claim: "A call with no params, no name, or arguments that are no object does not bring the server down.",
  source: POLICY,
  needs: ["launch"],
  counts: "requests",
  shares: [{ rank: "protocol", calls: ({ listed }, target) => (listed === generatedTools(target)[0] ? 2 : 0) }],
  async run(context) {
    // A server may look at the arguments only once it has found the tool.
    const tools = generatedTools(context).filter(({ name }) => context.settings.sandbox || isReadOnly(name, context));
    const unknown = wellFormed(UNKNOWN_TOOL);
    const known = tools[0] && Object.entries(wellFormed(tools[0].name)).filter(([, params]) => params?.arguments);
    const cases = {
      ...unknown,
      ...Object.fromEntries((known ?? []).map(([what, params]) => [`a listed tool's ${what}`, params])),
    };
    return combined([await judgeAll(context, cases), await judgeAll(context, NOT_MCP, "warn")]);
  },
  controls: [crashOn("crash-on-list-params", ({ params }) => Array.isArray(at(params, "arguments")))],
});
