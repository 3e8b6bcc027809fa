import { at, excerpt, type JsonObject, objectsIn, parseJson } from "../../../contracts/core/json.js";
import { LIMITS } from "../../../contracts/core/limits.js";
import { type Catalog, META, type Named } from "../../../contracts/core/session.js";
import type { Connection } from "../../../contracts/core/transport.js";

import { resultOrError } from "../../driver/rpc.js";

export interface Replied {
  method: string;
  params: unknown;
  result?: JsonObject;
  error?: JsonObject;
  bytes: number;
}

/** The raw lines of one trial. An SDK client drops fields, so sizes and catalogs are read here, after the timed span. */
export class Transcript {
  readonly connection: Connection;
  private readonly requests = new Map<unknown, JsonObject>();
  private readonly lines: string[] = [];
  private readonly replied: Replied[] = [];
  private length = 0;
  longestLine = 0;

  constructor(inner: Connection, onFlood: () => void) {
    this.connection = {
      close: () => inner.close(),
      send: (...lines) => {
        for (const message of objectsIn(lines.map(parseJson))) {
          if (message.method && "id" in message) this.requests.set(message.id, message);
        }
        inner.send(...lines);
      },
      listen: (listener) =>
        inner.listen({
          ...listener,
          line: (line) => {
            this.length += line.length + 1;
            if (this.length > LIMITS.listBytes) return onFlood();
            this.longestLine = Math.max(this.longestLine, line.length);
            this.lines.push(line);
            listener.line(line);
          },
        }),
    };
  }

  replies(...methods: string[]): Replied[] {
    for (const line of this.lines.splice(0)) {
      const message = parseJson(line);
      const request = at(message, "method") === undefined && this.requests.get(at(message, "id"));
      if (!request) continue;
      this.requests.delete(request.id);

      const { method, params } = request;
      this.replied.push({ method: String(method), params, ...resultOrError(message), bytes: Buffer.byteLength(line) });
    }
    return this.replied.filter(({ method }) => methods.includes(method));
  }

  /** The calls as a model sees them: a round in which the server asks the client for input is no call of its own. */
  calls(): Replied[] {
    return this.replies("tools/call").filter(({ result }) => result?.resultType !== "input_required");
  }

  greeting(): Replied | undefined {
    return this.replies("initialize", "server/discover").at(-1);
  }

  serverName(): string | null {
    const greeting = this.greeting()?.result;
    const info = greeting?.serverInfo ?? at(greeting, "_meta", META.serverInfo);
    const parts = [at(info, "name"), at(info, "version")].filter((part) => typeof part === "string");
    return excerpt(parts.join(" ")) || null;
  }

  /** As first listed: a task may list again. */
  catalog(): Catalog {
    const firstList = (name: keyof Catalog): Named[] => {
      const pages = this.replies(`${name}/list`);
      const again = pages.findIndex(({ params }, index) => index > 0 && at(params, "cursor") === undefined);
      return pages
        .slice(0, again === -1 ? undefined : again)
        .flatMap(({ result }) => objectsIn(result?.[name]) as Named[]);
    };
    return { tools: firstList("tools"), prompts: firstList("prompts") };
  }
}
