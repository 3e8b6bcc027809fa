import { text as textOf } from "node:stream/consumers";
import { expect, test } from "vitest";
import { codes, listening } from "../../../fixtures/test-support/servers.js";
import { runGate } from "../../../src/index.js";

const VERSION = "2026-07-28";
const key = (name) => `io.modelcontextprotocol/${name}`;
const TOOLS = ["greet", "sample"].map((name) => ({
  name,
  inputSchema: { type: "object", properties: { to: { type: "string", "x-mcp-header": "To" } }, required: ["to"] },
  annotations: { readOnlyHint: true, openWorldHint: false },
}));

/** A server of 2026-07-28 that keeps every rule but the one named. */
function serverWith(fault) {
  const decoded = (name, value) => {
    const [, digits] = /^=\?base64\?(.*)\?=$/.exec(value) ?? [];
    if (digits === undefined || fault === `${name} not decoded`) return value;
    return /^[\w+/=]*$/.test(digits) || fault === "lax base64" ? Buffer.from(digits, "base64").toString() : undefined;
  };
  const outcomeOf = ({ method, params }, headers) => {
    const meta = params?._meta ?? {};
    const [version, header] = [meta[key("protocolVersion")], headers["mcp-protocol-version"]];
    if (!version || !meta[key("clientCapabilities")]) return [400, -32602];
    if (header !== version && !(fault === "version header optional" && !header)) return [400, -32020];
    if (version !== VERSION)
      return [fault === "-32022 with 200" ? 200 : 400, -32022, { supported: [VERSION], requested: version }];
    if (fault === "clientInfo required" && !meta[key("clientInfo")]) return [400, -32602];
    const sentMethod = fault === "method in any case" ? headers["mcp-method"]?.toLowerCase() : headers["mcp-method"];
    if (sentMethod !== method) return [400, -32020];
    if (method === "server/discover") return { supportedVersions: [VERSION], capabilities: { tools: {} } };
    if (method === "tools/list") return params.cursor ? [400, -32602] : { tools: TOOLS };
    if (method === "prompts/list" && fault === "prompts undeclared") return { prompts: [{ name: "p" }] };
    if (method !== "tools/call") return [404, -32601];
    if (decoded("name", headers["mcp-name"]) !== params.name) return [400, -32020];
    if (!TOOLS.some(({ name }) => name === params.name)) return [400, -32602];
    if (decoded("param", headers["mcp-param-to"]) !== params.arguments?.to) return [400, -32020];
    const requiredCapabilities = { extensions: { "com.example/x": {} } };
    if (params.name === "sample") return [fault === "-32021 with 200" ? 200 : 400, -32021, { requiredCapabilities }];
    return { content: [{ type: "text", text: "Hello" }] };
  };
  return listening(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const message = JSON.parse(await textOf(request));
    if (message.id === undefined) return response.writeHead(202).end();
    const outcome = outcomeOf(message, request.headers);
    const [status, code, data] = Array.isArray(outcome) ? outcome : [200];
    const _meta = { [key("serverInfo")]: { name: "modern", version: "1" } };
    const result = { resultType: "complete", ttlMs: 0, cacheScope: "public", _meta, ...outcome };
    const id = fault === "error with another id" && code === -32601 && message.method === "ping" ? 0 : message.id;
    const reply = { jsonrpc: "2.0", id, ...(code ? { error: { code, message: "No", data } } : { result }) };
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(reply));
  });
}

test.each([
  ["none", []],
  ["version header optional", ["fail wrong-status MCP-Protocol-Version left out"]],
  ["name not decoded", ["fail valid-refused Mcp-Name in base64"]],
  ["param not decoded", ["fail valid-refused Mcp-Param in base64"]],
  ["lax base64", ["fail wrong-status Mcp-Param is not base64"]],
  ["method in any case", ["fail wrong-status Mcp-Method in another case"]],
  ["clientInfo required", ["fail client-info-required server/discover", "fail client-info-required tools/list"]],
  ["-32021 with 200", ["fail error-without-400 modern tools/call"]],
  ["-32022 with 200", ["fail error-without-400 modern server/discover"]],
  ["error with another id", ["warn wrong-id ping"]],
  ["prompts undeclared", ["fail prompts-undeclared capabilities"]],
])("a modern HTTP server with the fault: %s", async (fault, expected) => {
  const only = ["http.{request-headers,error-statuses}", "wire.{required-meta,version-negotiation,message-shape}"];
  const { checks } = await runGate({
    url: await serverWith(fault),
    only: [...only, "catalog.lists-complete", "output.samples-succeed"],
    samples: { sample: [{ to: "you" }] },
  });
  expect(checks.filter(({ id }) => !id.startsWith("output")).flatMap(codes)).toEqual(expected);
});
