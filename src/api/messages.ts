import { isUtf8 } from "node:buffer";
import { once } from "node:events";
import { request as httpRequest, type IncomingMessage, type ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { pipeline } from "node:stream/promises";
import { unzipSync } from "node:zlib";
import type { ApiRequest, ApiResponse } from "../../contracts/core/api.js";
import { parseJson } from "../../contracts/core/json.js";
import { MIB } from "../../contracts/core/limits.js";
import { sha256 } from "../../contracts/core/sha256.js";
import { orNothing } from "../driver/proc.js";

const LARGEST_BODY = 16 * MIB;
/** These change with the HTTP library, the runtime or the machine, and mean nothing to an API. */
const INCIDENTAL_HEADER =
  /^(:.*|host|connection|keep-alive|te|expect|priority|(content|transfer|accept)-encoding|content-length|(.*-)?user-agent|sec-.*|traceparent|tracestate|baggage|sentry-trace|x-stainless-.*|x-goog-api-client|amz-sdk-.*)$/;
const ACCEPTS_ANYTHING = /^\*(\/\*)?$/;
const WITHOUT_BODY = [204, 205, 304];

/** Throws if the connection ends first, or the body is too large. */
export async function readBody(incoming: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of incoming) {
    bytes += chunk.length;
    if (bytes > LARGEST_BODY) throw new Error("the body is too large");
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export function requestOf(incoming: IncomingMessage, bytes: Buffer): ApiRequest {
  const { method = "GET", url: target = "/", socket } = incoming;
  const origin = `${"encrypted" in socket ? "https" : "http"}://${incoming.headers[":authority"] ?? incoming.headers.host}`;
  const kept = Object.entries(incoming.headers).filter(
    ([name, value]) =>
      !INCIDENTAL_HEADER.test(name) && !(name.startsWith("accept") && ACCEPTS_ANYTHING.test(`${value}`)),
  );
  // The boundary between the parts of a form is random.
  const boundary = incoming.headers["content-type"]?.match(/boundary="?([^";]+)/)?.[1];
  const steady = (text: string): string => (boundary ? text.replaceAll(boundary, "boundary") : text);
  const headers = kept.map(([name, value]) => [name, steady(withBasicDecoded(String(value)))]);
  const request = {
    method,
    // A client that takes us for its proxy sends the whole URL.
    url: target.startsWith("/") ? origin + target : target,
    headers: Object.fromEntries(headers.sort()),
  };
  if (bytes.length === 0) return request;
  const unzipped =
    incoming.headers["content-encoding"] && orNothing(() => unzipSync(bytes, { maxOutputLength: LARGEST_BODY }));
  const plain = unzipped || bytes;
  if (!isUtf8(plain)) return { ...request, body: `sha256:${sha256(steady(plain.toString("latin1")))}` };
  const text = steady(plain.toString());
  // An integer above 2^53 is rounded. As its digits, it could not be told from a text.
  const json = parseJson(text);
  return { ...request, body: typeof json === "object" && json !== null ? json : text };
}

/** In base64, a key could be neither found nor replaced by its placeholder. */
function withBasicDecoded(value: string): string {
  const encoded = /^Basic +([\w+/=-]+)$/i.exec(value)?.[1];
  const decoded = encoded && Buffer.from(encoded, "base64");
  return decoded && isUtf8(decoded) ? `Basic base64(${decoded})` : value;
}

export function writeResponse(outgoing: ServerResponse, { status = 200, headers = {}, body }: ApiResponse): void {
  const isText = typeof body === "string";
  if (body !== undefined) outgoing.setHeader("content-type", isText ? "text/plain; charset=utf-8" : "application/json");
  for (const [name, value] of Object.entries(headers)) outgoing.setHeader(name, value);
  outgoing.sendDate = false;
  outgoing.statusCode = status;
  outgoing.end(WITHOUT_BODY.includes(status) || body === undefined ? "" : isText ? body : JSON.stringify(body));
}

/** Opens a connection to a mock. */
export type Dial = () => Promise<Socket>;

/** Passes a request on to a mock, and streams its response back. */
export async function forward(
  { method, url, headers }: IncomingMessage,
  body: Buffer,
  outgoing: ServerResponse,
  mock: Socket,
): Promise<void> {
  outgoing.on("close", () => mock.destroy());
  const sent = httpRequest({
    method,
    path: url,
    headers: { ...headers, connection: "close" },
    createConnection: () => mock,
  });
  const [response] = (await once(sent.on("error", () => {}).end(body), "response")) as [IncomingMessage];
  outgoing.sendDate = false;
  const { connection: _, ...kept } = response.headers;
  outgoing.writeHead(response.statusCode ?? 502, response.statusMessage, kept).flushHeaders();
  await pipeline(response, outgoing);
}
