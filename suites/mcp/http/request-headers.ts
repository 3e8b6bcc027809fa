import { defineCheck, spec } from "../../../contracts/core/check.js";
import type { Context } from "../../../contracts/core/context.js";
import { at, type JsonObject, parseJson } from "../../../contracts/core/json.js";
import { type Finding, judged, Skip } from "../../../contracts/core/outcome.js";
import { HEADER_MISMATCH, UNSUPPORTED_VERSION } from "../../../contracts/core/session.js";
import { isOverHttp } from "../../../contracts/core/settings.js";
import { isReadOnly } from "../../../engine/explore/tool-access.js";
import { encodedHeaderValue, headerParams } from "../../../engine/schema/header-params.js";
import { ignoresHeader, overHttp } from "../../kit/faults/over-http.js";
import { callsTo } from "../wire/safe-calls.js";
import { UNKNOWN_TOOL } from "../wire/unknown-tool.js";
import { type Answer, type Endpoint, endpointIn, type HeaderChanges, isModernOnly, wrongError } from "./endpoint.js";

const VERSION = "mcp-protocol-version";

/** One item for each request that was judged. */
type Judged = (Finding | false)[];

function notRefused(subject: string, answer: Answer): Finding | false {
  return wrongError(subject, answer, 400, HEADER_MISMATCH);
}

/** `plain` is the answer to the same request with its headers spelt in the usual way. */
function wronglyRefused(subject: string, answer: Answer, plain: Answer): Finding | false {
  const outcome = ({ status, reply }: Answer): string => `${status} ${at(reply, "error", "code")}`;
  const message = `the headers are valid, but the request got HTTP ${answer.status} and not its usual answer`;
  const isRefused = answer.status >= 400 && outcome(answer) !== outcome(plain);
  return isRefused && { code: "valid-refused", subject, message, exchange: answer.exchange };
}

async function versionAndMethod(context: Context, endpoint: Endpoint): Promise<Judged> {
  await endpoint.requireTwin();
  const post = (changes: HeaderChanges): Promise<Answer> => endpoint.post(endpoint.harmless(), changes);
  const versionless = notRefused("MCP-Protocol-Version left out", await post({ [VERSION]: undefined }));
  const otherVersion = await post({ [VERSION]: "2999-01-01" });
  const inCapitals = await post({ "mcp-method": undefined, "MCP-METHOD": "server/discover" });
  return [
    versionless && { ...versionless, severity: isModernOnly(context) ? versionless.severity : "warn" },
    // It is also an unsupported version, which a server may see first. Another status is for http.version-header.
    otherVersion.status === 400 &&
      wrongError("MCP-Protocol-Version differs", otherVersion, 400, HEADER_MISMATCH, UNSUPPORTED_VERSION),
    notRefused("Mcp-Method left out", await post({ "mcp-method": undefined })),
    notRefused("Mcp-Method differs", await post({ "mcp-method": "tools/list" })),
    notRefused("Mcp-Method in another case", await post({ "mcp-method": "SERVER/DISCOVER" })),
    wronglyRefused("a header's name in capitals", inCapitals, await post({})),
  ];
}

/** No name here is a tool, so a server that overlooks the header still runs nothing. */
async function name(endpoint: Endpoint): Promise<Judged> {
  const post = (value: string | undefined): Promise<Answer> =>
    endpoint.post(endpoint.session.compose("tools/call", { name: UNKNOWN_TOOL, arguments: {} }), { "mcp-name": value });
  const plain = await post(UNKNOWN_TOOL);
  return [
    notRefused("Mcp-Name differs", await post(`${UNKNOWN_TOOL}_2`)),
    notRefused("Mcp-Name left out", await post(undefined)),
    wronglyRefused("Mcp-Name in base64", await post(encodedHeaderValue(UNKNOWN_TOOL)), plain),
    wronglyRefused("Mcp-Name between spaces", await post(` ${UNKNOWN_TOOL} `), plain),
  ];
}

/** A server that overlooks the header runs the tool, so it is one that only reads. */
async function param(context: Context, endpoint: Endpoint): Promise<Judged> {
  const { tools } = await endpoint.session.firstCatalog();
  const marked = tools.filter(
    (tool) => isReadOnly(tool.name, context) && headerParams(Object(tool.inputSchema)).length > 0,
  );
  for (const { tool, args } of await callsTo(marked, context)) {
    const call = (): JsonObject => endpoint.session.compose("tools/call", { name: tool, arguments: args });
    const headers = Object.entries(endpoint.session.http?.headersFor(call()) ?? {});
    const [header, usual = ""] = headers.find(([key]) => key.startsWith("mcp-param-")) ?? [];
    if (!header) continue;
    const post = async (value: string | undefined): Promise<Answer> => {
      context.permit(tool);
      return endpoint.post(call(), { [header]: value });
    };
    const encoded = usual.startsWith("=?base64?") ? usual : encodedHeaderValue(usual);
    const findings: Judged = [];
    try {
      findings.push(notRefused("Mcp-Param left out", await post(undefined)));
      findings.push(notRefused("Mcp-Param differs", await post("crosscheck-other")));
      findings.push(wronglyRefused("Mcp-Param in base64", await post(encoded), await post(usual)));
      // A header that is not looked at is one finding.
      if (!findings[1])
        findings.push(notRefused("Mcp-Param is not base64", await post(`=?base64?!${encoded.slice(9)}`)));
    } catch (error) {
      if (!(error instanceof Skip)) throw error;
    }
    if (findings.length > 0) return findings;
  }
  return [];
}

export const requestHeaders = defineCheck({
  id: "http.request-headers",
  claim: "A modern request gets 400 and -32020 if its headers are missing or disagree with its body, and only then.",
  source: spec("2026-07-28", "basic/transports/streamable-http"),
  needs: ["modern"],
  counts: "requests",
  shares: [
    {
      rank: "protocol",
      calls: ({ listed }, { settings }) =>
        isOverHttp(settings) && headerParams(Object(listed.inputSchema)).length > 0 ? 5 : 0,
    },
  ],
  async run(context) {
    const endpoint = await endpointIn("modern", context);
    const findings = [
      ...(await versionAndMethod(context, endpoint)),
      ...(await name(endpoint)),
      ...(await param(context, endpoint)),
    ];
    return judged(findings.length, ...findings);
  },
  controls: [
    ignoresHeader("method-header-unchecked", "mcp-method", ({ body = "" }) => String(at(parseJson(body), "method"))),
    overHttp("base64-not-decoded", (_, { headers }) => headers["mcp-name"]?.startsWith("=?base64?") && { status: 400 }),
  ],
});
