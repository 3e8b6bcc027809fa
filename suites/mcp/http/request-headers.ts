import { defineCheck, spec } from "../../../contracts/core/check.js";
import type { Context } from "../../../contracts/core/context.js";
import { at, type JsonObject, parseJson } from "../../../contracts/core/json.js";
import { judged, Skip } from "../../../contracts/core/outcome.js";
import { isReadOnly } from "../../../engine/explore/tool-access.js";
import { headerParams } from "../../../engine/schema/header-params.js";
import { ignoresHeader } from "../../kit/faults/over-http.js";
import { callsTo } from "../wire/safe-calls.js";
import { UNKNOWN_TOOL } from "../wire/unknown-tool.js";
import { type Answer, type Endpoint, endpointIn, wrongError } from "./endpoint.js";

const HEADER_MISMATCH = -32020;

/** A server that overlooks the header runs the tool, so it is one that only reads. */
async function withWrongParam(context: Context, endpoint: Endpoint): Promise<Record<string, Answer>> {
  const { tools } = await endpoint.session.firstCatalog();
  const marked = tools.filter(
    (tool) => isReadOnly(tool.name, context) && headerParams(Object(tool.inputSchema)).length > 0,
  );
  for (const { tool, args } of await callsTo(marked, context)) {
    const call = (): JsonObject => endpoint.session.compose("tools/call", { name: tool, arguments: args });
    const header = Object.keys(endpoint.session.http?.headersFor(call()) ?? {}).find((name) =>
      name.startsWith("mcp-param-"),
    );
    if (!header) continue;
    const post = async (value: string | undefined): Promise<Answer> => {
      context.permit(tool);
      return endpoint.post(call(), { [header]: value });
    };
    try {
      return { "Mcp-Param left out": await post(undefined), "Mcp-Param differs": await post("crosscheck-other") };
    } catch (error) {
      if (!(error instanceof Skip)) throw error;
    }
  }
  return {};
}

export const requestHeaders = defineCheck({
  id: "http.request-headers",
  claim: "A modern request whose headers are missing, or disagree with its body, gets 400 and -32020.",
  source: spec("2026-07-28", "basic/transports/streamable-http"),
  needs: ["modern"],
  counts: "requests",
  async run(context) {
    const endpoint = await endpointIn("modern", context);
    // Neither name is a tool, so a server that overlooks the header still runs nothing.
    const call = endpoint.session.compose("tools/call", { name: UNKNOWN_TOOL, arguments: {} });
    const answers = Object.entries({
      "Mcp-Method left out": await endpoint.probe({ "mcp-method": undefined }),
      "Mcp-Method differs": await endpoint.probe({ "mcp-method": "tools/list" }),
      "Mcp-Name differs": await endpoint.post(call, { "mcp-name": `${UNKNOWN_TOOL}_2` }),
      "Mcp-Name left out": await endpoint.post(call, { "mcp-name": undefined }),
      ...(await withWrongParam(context, endpoint)),
    });
    return judged(
      answers.length,
      ...answers.map(([subject, answer]) => wrongError(subject, answer, 400, HEADER_MISMATCH)),
    );
  },
  controls: [
    ignoresHeader("method-header-unchecked", "mcp-method", ({ body = "" }) => String(at(parseJson(body), "method"))),
  ],
});
