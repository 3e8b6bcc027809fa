import type { IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import {
  type ApiLog,
  type ApiRequest,
  type ApiRoute,
  type LaunchApi,
  type ReadWatcher,
  type Responder,
  routeOf,
} from "../../contracts/core/api.js";
import type { Settings } from "../../contracts/core/settings.js";
import { readBody, requestOf, writeResponse } from "./messages.js";

const MOST_ROUTES = 200;

export class RunLog implements ApiLog {
  readonly routes = new Map<string, boolean>();
  readonly distrusted = new Set<string>();
}

/** Passes a request on to a mock, and its response back. */
export type Relay = (body: Buffer) => void;

/** Decides what each request of one launch gets. */
export class LaunchRequests implements LaunchApi {
  private responder?: Responder;

  constructor(
    private readonly settings: Pick<Settings, "api">,
    private readonly log: RunLog,
    readonly reads?: ReadWatcher,
  ) {}

  answerWith(responder: Responder | undefined): void {
    this.responder = responder;
  }

  async serve(incoming: IncomingMessage, outgoing: ServerResponse, connection: Socket, relay?: Relay): Promise<void> {
    // A request belongs to the call during which it began.
    const { responder } = this;
    try {
      const body = await readBody(incoming);
      const request = requestOf(incoming, body);
      const route = this.settings.api?.routes.find((one) => fits(one, request));
      const isProvided = Boolean(route ?? relay);
      if (this.log.routes.size < MOST_ROUTES) this.log.routes.set(routeOf(request), isProvided);
      const response = (await responder?.(request, isProvided)) ?? route;
      if (!response && relay) relay(body);
      else if (!response || response.drop) connection.destroy();
      else writeResponse(outgoing, response);
    } catch {
      // The server has given the request up, or sent too much.
      connection.destroy();
    }
  }
}

/** A glob with no `?` in it leaves the query free. */
function fits({ method, url: glob }: ApiRoute, request: ApiRequest): boolean {
  if (method && method.toUpperCase() !== request.method) return false;
  const url = glob.includes("?") ? request.url : (request.url.split("?", 1)[0] as string);
  const [first = "", ...parts] = glob.split("*");
  const last = parts.pop();
  if (last === undefined) return url === first;
  // Each part at its earliest place, which takes no backtracking however long the URL is.
  let at = first.length;
  for (const part of parts) {
    at = url.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  return url.startsWith(first) && url.endsWith(last) && url.length - last.length >= at;
}
