import type { IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import {
  type ApiLog,
  type ApiRequest,
  type ApiRoute,
  isFailure,
  type LaunchApi,
  patternOf,
  type ReadWatcher,
  type Responder,
} from "../../contracts/core/api.js";
import type { Settings } from "../../contracts/core/settings.js";
import { type Dial, forward, readBody, requestOf, writeResponse } from "./messages.js";

const MOST_ROUTES = 200;
const MOST_EARLY_REQUESTS = 20;

export class RunLog implements ApiLog {
  readonly routes = new Map<string, boolean>();
  readonly distrusted = new Set<string>();
}

/** Decides what each request of one launch gets. */
export class LaunchRequests implements LaunchApi {
  served: LaunchApi["served"] = "nothing";
  lastDropped: LaunchApi["lastDropped"];
  readonly unprompted = new Set<string>();
  /** How many more requests go to `unprompted`. */
  private early = MOST_EARLY_REQUESTS;
  private responder?: Responder;

  constructor(
    private readonly settings: Pick<Settings, "api" | "services">,
    private readonly log: RunLog,
    readonly reads?: ReadWatcher,
  ) {}

  get hasProviders(): boolean {
    return Boolean(this.settings.api?.routes.length) || Object.keys(this.settings.services).length > 0;
  }

  answerWith(responder: Responder | undefined): void {
    this.responder = responder;
    this.served = "nothing";
    this.early = 0;
  }

  async serve(incoming: IncomingMessage, outgoing: ServerResponse, connection: Socket, mock?: Dial): Promise<void> {
    // A request belongs to the call during which it began.
    const { responder } = this;
    const at = performance.now();
    try {
      const body = await readBody(incoming);
      const request = requestOf(incoming, body);
      if (this.early-- > 0) this.unprompted.add(patternOf(request));
      const route = this.settings.api?.routes.find((one) => fits(one, request));
      const isProvided = Boolean(route ?? mock);
      if (this.log.routes.size < MOST_ROUTES) this.log.routes.set(patternOf(request), isProvided);
      if (!responder && !isProvided) this.lastDropped = { pattern: patternOf(request), at };
      const madeUp = await responder?.(request, isProvided);
      if (madeUp && responder === this.responder && this.served !== "failures")
        this.served = isFailure(madeUp) ? "failures" : "responses";
      const response = madeUp ?? route;
      if (!response && mock) await forward(incoming, body, outgoing, await mock());
      else if (!response || response.drop) connection.resetAndDestroy();
      else writeResponse(outgoing, response);
    } catch {
      // The server has given the request up or sent too much, or the mock has failed.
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
