import { bounded } from "../../contracts/core/bounded.js";
import { at, isObject, type JsonObject, objectsIn, parseJson } from "../../contracts/core/json.js";
import { LIMITS, MIB } from "../../contracts/core/limits.js";
import { Skip } from "../../contracts/core/outcome.js";
import {
  CLIENT_INFO,
  type Era,
  HEADER_MISMATCH,
  INVALID_PARAMS,
  MISSING_CAPABILITY,
  MODERN_REVISION,
  UNSUPPORTED_VERSION,
} from "../../contracts/core/session.js";
import { LATE, seconds } from "../../contracts/core/time.js";
import { type Connection, ErrorResultRejected, type SdkClient } from "../../contracts/core/transport.js";
import { RATE_LIMITED, TOO_MANY_REQUESTS } from "./http-exchange.js";

/** Both SDKs' own stdio transports give up on a longer message. */
export const SDK_MESSAGE_BYTES = 10 * MIB;
const COMPILING_MS = 20_000;
/** With these errors the server rejects the client's request, its headers or its version, and not the tool's work. */
const NOT_UNDERSTOOD: unknown[] = [-32700, -32600, -32601, HEADER_MISMATCH, UNSUPPORTED_VERSION];

/** The SDKs' transport interface over one of our connections, so that we follow the process and faults reach the client. */
class ConnectionTransport {
  onmessage?: (message: never) => void;
  onerror?: (error: Error) => void;
  onclose?: () => void;

  /** Every tool that the server has listed. */
  readonly listed = new Set<string>();
  /** The client itself says only that the connection closed. */
  endedBecause?: string;
  /** The latest reply. The client throws a JSON-RPC error in it like one of its own. */
  reply?: JsonObject;

  constructor(private readonly connection: Connection) {
    connection.listen({
      line: (line, status) => this.receive(line, status !== undefined),
      lost: (_, cause, status) => this.end(status === TOO_MANY_REQUESTS ? RATE_LIMITED : cause),
      closed: (cause) => this.end(cause),
    });
  }

  private receive(line: string, isOverHttp: boolean): void {
    if (!isOverHttp && Buffer.byteLength(line) > SDK_MESSAGE_BYTES) {
      this.end(`it takes no message over ${SDK_MESSAGE_BYTES / MIB} MiB`);
      return;
    }
    for (const message of [parseJson(line)].flat().filter(isObject)) {
      for (const { name } of objectsIn(at(message, "result", "tools"))) this.listed.add(String(name));
      if (message.method === undefined) this.reply = message;
      this.onmessage?.(message as never);
    }
  }

  private end(cause: string): void {
    this.endedBecause ??= cause;
    this.onclose?.();
  }

  async start(): Promise<void> {}

  async send(message: unknown): Promise<void> {
    this.connection.send(JSON.stringify(message));
  }

  async close(): Promise<void> {
    this.onclose?.();
  }
}

interface Page {
  tools?: unknown;
  prompts?: unknown;
  nextCursor?: string;
}

export interface ListingSdkClient extends SdkClient {
  listPrompts(): Promise<string[]>;
}

export async function connectSdkClient(era: Era, connection: Connection, timeout: number): Promise<ListingSdkClient> {
  const transport = new ConnectionTransport(connection);
  const explained = <Result>(work: Promise<Result>): Promise<Result> =>
    work.catch((error: unknown) => {
      if (transport.endedBecause === RATE_LIMITED) throw new Skip(RATE_LIMITED);
      if (at(error, "code") === MISSING_CAPABILITY) throw new Skip("it needs a capability that this client lacks");
      throw transport.endedBecause ? new Error(transport.endedBecause, { cause: error }) : error;
    });
  const client = await explained((era === "legacy" ? legacyClient : modernClient)(transport as never, timeout));
  let kept: string[] = [];
  return {
    async listTools() {
      kept = await explained(client.listTools());
      return kept;
    },
    droppedTools: () => [...transport.listed].filter((name) => !kept.includes(name)),
    listPrompts: () => explained(client.listPrompts()),
    callTool(name, args) {
      transport.reply = undefined;
      return explained(client.callTool(name, args)).catch((error: unknown) => {
        const code = at(error, "code");
        const { result, error: refusal } = transport.reply ?? {};
        if (code === INVALID_PARAMS && at(result, "isError") === true)
          throw new ErrorResultRejected((error as Error).message);
        if (!refusal || code !== at(refusal, "code") || NOT_UNDERSTOOD.includes(code)) throw error;
        return { isError: true, content: [{ type: "text", text: at(refusal, "message") }] };
      });
    },
  };
}

async function legacyClient(transport: never, timeout: number): Promise<ListingSdkClient> {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { AjvJsonSchemaValidator } = await import("@modelcontextprotocol/sdk/validation/ajv");
  const client = new Client(CLIENT_INFO, { jsonSchemaValidator: tamed(new AjvJsonSchemaValidator()) });
  await client.connect(transport, { timeout });
  return {
    listTools: () => allNames((page) => client.listTools(page, { timeout })),
    listPrompts: () => allNames((page) => client.listPrompts(page, { timeout })),
    callTool: (name, args): Promise<JsonObject> => client.callTool({ name, arguments: args }, undefined, { timeout }),
  };
}

async function modernClient(transport: never, timeout: number): Promise<ListingSdkClient> {
  const { Client } = await import("@modelcontextprotocol/client");
  const { AjvJsonSchemaValidator } = await import("@modelcontextprotocol/client/validators/ajv");
  const client = new Client(CLIENT_INFO, {
    versionNegotiation: { mode: { pin: MODERN_REVISION } },
    jsonSchemaValidator: tamed(new AjvJsonSchemaValidator()),
    // Its warnings quote the server, and would reach our output unmasked.
    logger: { debug() {}, warn() {} },
  });
  await client.connect(transport, { timeout });
  return {
    listTools: () => allNames((page) => client.listTools(page, { timeout })),
    listPrompts: () => allNames((page) => client.listPrompts(page, { timeout })),
    callTool: (name, args): Promise<JsonObject> => client.callTool({ name, arguments: args }, { timeout }),
  };
}

interface Validators {
  getValidator(schema: never): (value: unknown) => unknown;
}

/** The client's own validator, kept from running for ever on a server's schema and from printing a server's words. */
function tamed<Provider extends Validators>(provider: Provider): Provider {
  const inTime = <Result>(ms: number, work: () => Result): Result => {
    const result = bounded(ms, work);
    if (result !== LATE) return result;
    throw new Error(`the output schema keeps it busy for over ${seconds(ms)}, as a pattern that backtracks does`);
  };
  const getValidator: Validators["getValidator"] = (schema) => {
    const { warn } = console;
    // Ajv warns of each format that it does not know.
    console.warn = () => {};
    try {
      const validate = inTime(COMPILING_MS, () => provider.getValidator(schema));
      return (value) => inTime(LIMITS.validationMs, () => validate(value));
    } finally {
      console.warn = warn;
    }
  };
  return { getValidator } as Provider;
}

async function allNames(list: (page?: { cursor: string }) => Promise<Page>): Promise<string[]> {
  const names: string[] = [];
  const cursors = new Set<string>();
  for (let page = await list(); ; page = await list({ cursor: page.nextCursor })) {
    names.push(...objectsIn(page.tools ?? page.prompts).map(({ name }) => String(name)));
    if (!page.nextCursor || cursors.has(page.nextCursor) || cursors.size >= LIMITS.listPages) return names;
    cursors.add(page.nextCursor);
  }
}
