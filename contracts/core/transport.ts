import type { JsonObject } from "./json.js";
import type { Child } from "./process.js";
import type { RequestId } from "./session.js";

export interface HttpEndpoint {
  url: string;
  headers: Record<string, string>;
  /** A tool's input schema, which says what arguments also travel as headers. */
  inputSchemaOf?(tool: string): unknown;
}

export type Endpoint = { child: Child } | HttpEndpoint;

/** Stands in a line for the first bytes that were not UTF-8. It is half a surrogate pair, which no UTF-8 decodes to. */
export const NOT_UTF8 = "\uDC80";

export function wasUtf8(line: string): boolean {
  return !line.includes(NOT_UTF8) || !/\p{Surrogate}/u.test(line);
}

export interface Listener {
  /** `status` is that of the HTTP response, where there is one. */
  line(line: string, status?: number): void;
  /** The transport knows that this request will get no reply. */
  lost(id: RequestId, cause: string, status?: number): void;
  /** The transport holds this request back, so its timeout starts again after `until`. */
  held?(id: RequestId, until: Promise<unknown>): void;
  closed(cause: string): void;
}

export interface Connection {
  /** Lines given together leave together, so the server cannot act between them. */
  send(...lines: string[]): void;
  listen(listener: Listener): void;
  /** Over HTTP, the headers that this message would be sent with. */
  headersFor?(message: JsonObject): Record<string, string>;
  close(): Promise<void>;
}

export interface HttpRequest {
  url: string;
  method: "POST" | "GET" | "DELETE";
  headers: Record<string, string>;
  body?: string;
  /** In place of the run's timeout. */
  timeoutMs?: number;
}

export interface HttpReply {
  status: number;
  /** Names are in lower case. */
  headers: Record<string, string | undefined>;
  /** A plain body as one item, or the data of each event of a stream. */
  messages: string[];
}

/** An official client threw on a tool's error, because its structured value misses the output schema. */
export class ErrorResultRejected extends Error {}

export interface SdkClient {
  listTools(): Promise<string[]>;
  /** The tools that the server listed and the client left out of `listTools`. */
  droppedTools?(): string[];
  callTool(tool: string, args: JsonObject): Promise<JsonObject>;
}
