import type { Context } from "../../../contracts/core/context.js";
import { at, excerpt, type JsonObject, parseJson } from "../../../contracts/core/json.js";
import { type Finding, judgeEach, NoHandshake, type Outcome, Skip } from "../../../contracts/core/outcome.js";
import { type Era, type Exchange, initializeParams, type Session } from "../../../contracts/core/session.js";
import { isOverHttp } from "../../../contracts/core/settings.js";
import type { HttpReply, HttpRequest } from "../../../contracts/core/transport.js";

export const SESSION_ID = "mcp-session-id";
const STARTS_OVER_HTTP = "http.same-catalog";

/** An undefined value takes the header away. */
export type HeaderChanges = Record<string, string | undefined>;

export interface Answer extends HttpReply {
  /** The JSON-RPC reply, if there is one. */
  reply: unknown;
  requestId: unknown;
  exchange: Exchange;
}

/** Raw requests in one session's name. */
export class Endpoint {
  private readonly http: NonNullable<Session["http"]>;
  private isDeleted = false;

  constructor(
    readonly session: Session,
    private readonly context: Context,
  ) {
    this.http = session.http as NonNullable<Session["http"]>;
  }

  get url(): string {
    return this.http.url;
  }

  get sessionId(): string | undefined {
    return this.http.headersFor({})[SESSION_ID];
  }

  /** A request that changes nothing and that every server must answer. */
  harmless(): JsonObject {
    return this.session.compose(this.session.era === "legacy" ? "ping" : "server/discover");
  }

  post(message: JsonObject, changes: HeaderChanges = {}): Promise<Answer> {
    return this.send({ method: "POST", body: JSON.stringify(message) }, changes, message);
  }

  /** A 404 may only say that the session has expired, so then the request is made again in a new one. */
  async send(request: Partial<HttpRequest>, changes: HeaderChanges = {}, message: JsonObject = {}): Promise<Answer> {
    const { sessionId } = this;
    const answer = await this.sendOnce(request, changes, message);
    this.isDeleted ||= request.method === "DELETE" && answer.status < 300;
    if (answer.status !== 404 || sessionId === undefined || SESSION_ID in changes || this.isDeleted) return answer;
    await this.session.roundTrip();
    return this.sessionId === sessionId ? answer : this.sendOnce(request, changes, message);
  }

  private async sendOnce(request: Partial<HttpRequest>, changes: HeaderChanges, message: JsonObject): Promise<Answer> {
    const entries = Object.entries({ ...this.http.headersFor(message), ...changes });
    const headers = Object.fromEntries(entries.filter((entry): entry is [string, string] => entry[1] !== undefined));
    const whole: HttpRequest = { url: this.http.url, method: "POST", headers, ...request };
    const answer = await this.context.ports.http(whole);
    const body = answer.messages.at(-1) ?? "";
    const changed = Object.entries(changes).map(([name, value]) => `[${name}: ${value ?? "left out"}]`);
    const sent = [whole.method, ...changed, excerpt(whole.body ?? "", 500)].join(" ");
    return {
      ...answer,
      reply: parseJson(body),
      requestId: message.id,
      exchange: { sent, received: `HTTP ${answer.status} ${body}` },
    };
  }

  /** A refusal counts only if the harmless request succeeds as it is. */
  async requireTwin(): Promise<void> {
    const twin = await this.post(this.harmless());
    if (!at(twin.reply, "result")) throw new Skip(`the same request unchanged gets ${excerpt(twin.exchange.received)}`);
  }

  /** The harmless request with some headers changed. */
  async probe(changes: HeaderChanges): Promise<Answer> {
    await this.requireTwin();
    return this.post(this.harmless(), changes);
  }
}

export function wrongStatus(subject: string, answer: Answer, ...expected: number[]): Finding | false {
  const message = `it got HTTP ${answer.status}, not ${expected.join(" or ")}`;
  const { status, exchange } = answer;
  return !expected.includes(status) && { code: "wrong-status", subject, signature: String(status), message, exchange };
}

export function wrongError(subject: string, answer: Answer, status: number, ...codes: number[]): Finding | false {
  const { reply, requestId, exchange } = answer;
  const [actual, id] = [at(reply, "error", "code"), at(reply, "id") ?? undefined];
  const message = `it got the error code ${excerpt(actual)}, not ${codes.join(" or ")}`;
  const wrongCode = !codes.includes(Number(actual)) && { code: "wrong-error-code", subject, message, exchange };
  const wrongId: Finding = {
    code: "wrong-id",
    subject,
    message: "the error does not carry the id of the request",
    // A server may refuse the headers before it has read the body.
    severity: id === undefined ? "warn" : undefined,
    exchange,
  };
  return wrongStatus(subject, answer, status) || wrongCode || (id !== requestId && wrongId);
}

/** A server that also speaks the legacy era may take a request without the modern marks for a legacy one. */
export function isModernOnly({ settings, server }: Context): boolean {
  return !settings.era && !server.eras.includes("legacy");
}

/** An observation: the eras that can be spoken over HTTP, or why the HTTP mode does not start. */
export async function httpEras(context: Context): Promise<Era[] | NoHandshake> {
  if (isOverHttp(context.settings)) return context.server.eras;
  if (!context.binding.http) throw new Skip("the server was given as a command; pass --url to check it over HTTP");
  const eras: Era[] = [];
  for (const era of context.server.eras) {
    try {
      (await context.session({ http: true, era })).release();
      eras.push(era);
    } catch (error) {
      if (!(error instanceof NoHandshake)) throw error;
      // The HTTP mode may speak fewer eras than stdio does, but not none.
      if (eras.length === 0) return error;
    }
  }
  return eras;
}

async function usableEras(context: Context): Promise<Era[]> {
  const eras = await context.observe(httpEras);
  if (eras instanceof NoHandshake) throw new Skip(`the HTTP mode does not start (see ${STARTS_OVER_HTTP})`);
  return eras;
}

export async function endpointIn(era: Era, context: Context): Promise<Endpoint> {
  if (!(await usableEras(context)).includes(era)) throw new Skip(`the ${era} era is not spoken over HTTP`);
  return new Endpoint(await context.session({ http: true, era }), context);
}

export async function atEachEndpoint(
  context: Context,
  judge: (endpoint: Endpoint, subject: string) => Promise<Outcome>,
): Promise<Outcome> {
  return judgeEach(
    await usableEras(context),
    (era) => `${era} era`,
    async (era, subject) => {
      const endpoint = await endpointIn(era, context);
      return judge(endpoint, subject).finally(() => endpoint.session.release());
    },
  );
}

export function initializeIn({ session }: Endpoint): JsonObject {
  return session.compose("initialize", initializeParams(session.revision));
}
