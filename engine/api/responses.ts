import type { ApiRequest, ApiResponse, ReadWatcher, Stub } from "../../contracts/core/api.js";
import { hostOf, patternOf } from "../../contracts/core/api.js";
import { groupBy } from "../../contracts/core/lists.js";
import type { ToolCall } from "../../contracts/core/session.js";
import { sha256 } from "../../contracts/core/sha256.js";
import { isRealAnswer } from "../guess/reply.js";
import { bodyOf, type Changes, LEFT_OUT, PUT_IN } from "./body.js";
import type { ApiCaller, Trial } from "./caller.js";
import { Field } from "./shape.js";

const JSON_TYPE = { "content-type": "application/json" };
/** A server that asks the same more often is polling, or retrying. */
const MOST_REPEATS = 3;
/** Each route of a tool numbers its values from its own hundred. */
const NUMBERS_OF_A_ROUTE = 100;

/** What is known of the response to one route. */
export interface Route {
  pattern: string;
  shape: Field;
  status?: number;
  firstNumber: number;
}

/** How the responses of one call differ from the ordinary ones. */
export interface Variation {
  changes?: Changes;
  /** In the first response of a route only, as for a further page. */
  firstChanges?: Changes;
  /** What one route gets in place of its response. With no `body` and no `drop`, it gets a made-up error. */
  failure?: ApiResponse & { pattern: string };
  /** How many requests the call makes when nothing fails. */
  usualRequests?: number;
  /** The first response of this route links to a further page. */
  linked?: string;
}

/** A trial with made-up responses, which its exchanges hold as plain values. */
export interface Served extends Trial {
  /** The shape of each response, in order. */
  shapes: Field[];
  /** The fields that the server read, the latest last. */
  read: Field[];
  /** By each made-up value, its field. */
  values: Map<string, Field>;
}

/** The made-up responses to one tool's requests. */
export class Responses {
  readonly routes = new Map<string, Route>();

  constructor(
    private readonly caller: ApiCaller,
    /** By route, the requests whose response is settled for all tools, such as the one that gives a token. */
    private readonly optional: ReadonlyMap<string, Stub>,
    /** By host, the shape of its errors. */
    private readonly errorShapes: Map<string, Field>,
  ) {}

  get isSlow(): boolean {
    return this.caller.isSlow;
  }

  /** Everything that is known, to see whether anything was learnt. */
  state(): string {
    const shapes = [...this.routes.values()].map(({ shape }) => shape);
    return [...shapes, ...this.errorShapes.values()].map((shape) => shape.state()).join();
  }

  /** Makes the call, and learns from how the server read its responses. */
  async send(call: ToolCall, variation: Variation = {}, isProbe = false): Promise<Served> {
    const served: Pick<Served, "shapes" | "values"> = { shapes: [], values: new Map() };
    const plain = new Map<ApiRequest, ApiResponse>();
    const asked = new Map<string, string[]>();
    const trial = await this.caller.send(
      call,
      (request, isProvided, reads) => {
        if (this.optional.has(patternOf(request))) return this.ordinary(request, call);
        const content = JSON.stringify([request.url, request.body]);
        const contents = asked.get(patternOf(request)) ?? [];
        asked.set(patternOf(request), [...contents, content]);
        if (isProvided && variation.failure?.pattern !== patternOf(request)) return undefined;
        if (contents.filter((one) => one === content).length >= MOST_REPEATS) return { drop: true };
        // The same request gets the same values again, and another one, such as that for a further page, others.
        const turn = {
          isFirst: contents.length === 0,
          distinct: [...new Set([...contents, content])].indexOf(content),
        };
        const { response, shape, values, absent } = this.responseTo(request, call, variation, turn, isProbe);
        plain.set(request, response);
        if (!shape) return response;
        for (const [value, field] of values) served.values.set(value, field);
        return marked(response, reads, served.shapes.push(shape) - 1, absent);
      },
      variation.usualRequests,
    );
    const wasRefused = !trial.answer || !isRealAnswer(trial.answer, call);
    for (const [id, reads] of groupBy(trial.reads, ({ id }) => String(id)))
      served.shapes[Number(id)]?.learnFromReads(reads, wasRefused);
    return {
      ...trial,
      ...served,
      exchanges: trial.exchanges.map((exchange) => ({
        ...exchange,
        response: plain.get(exchange.request) ?? exchange.response,
      })),
      read: trial.reads.flatMap(({ id, path }) => served.shapes[id]?.find(path) ?? []),
    };
  }

  /** The ordinary response, with no call made. */
  ordinary(request: ApiRequest, call: ToolCall): ApiResponse | undefined {
    const stub = this.optional.get(patternOf(request));
    return stub ? stub.response : this.responseTo(request, call, {}, { isFirst: true, distinct: 0 }, false).response;
  }

  private responseTo(
    request: ApiRequest,
    { args }: ToolCall,
    { changes: always = new Map(), firstChanges = new Map(), failure, linked }: Variation,
    { isFirst, distinct }: { isFirst: boolean; distinct: number },
    mayProbe: boolean,
  ): { response: ApiResponse; shape?: Field; values: Map<string, Field>; absent?: string[] } {
    const route = this.routeFor(patternOf(request));
    const { pattern: failing, ...failed } = failure ?? {};
    const fails = failing === route.pattern;
    if (fails && (failure?.drop || failure?.body !== undefined)) return { response: failed, values: new Map() };
    const shape = fails && Number(failure?.status) >= 400 ? this.errorShapeFor(hostOf(request)) : route.shape;
    const changes = new Map([...always, ...(isFirst ? firstChanges : [])]);
    // A placeholder that is taken for a cursor would bring one page after another.
    const isProbe = mayProbe && isFirst;
    const firstNumber = route.firstNumber + distinct * 10 * NUMBERS_OF_A_ROUTE;
    const { body, values } = bodyOf(shape, { changes, args, firstNumber, isProbe });
    const isLeftOut = (field: Field): boolean =>
      (field.isAbsent && changes.get(field) !== PUT_IN) || changes.get(field) === LEFT_OUT;
    const absent = isProbe
      ? [
          ...new Set(
            shape
              .all()
              .filter(isLeftOut)
              .map(({ key }) => key),
          ),
        ]
      : undefined;
    const next = `${request.url}${request.url.includes("?") ? "&" : "?"}page=2`;
    const link = linked === route.pattern && isFirst && { headers: { link: `<${next}>; rel="next"` } };
    return {
      response: fails ? { ...failed, body } : { status: route.status ?? 200, ...link, body },
      shape,
      values,
      absent,
    };
  }

  private routeFor(pattern: string): Route {
    const known = this.routes.get(pattern);
    if (known) return known;
    // Requests that run at once come in any order, so that must not decide the numbers.
    let firstNumber = (1 + (Number.parseInt(sha256(pattern).slice(0, 6), 16) % 9)) * NUMBERS_OF_A_ROUTE;
    while ([...this.routes.values()].some((other) => other.firstNumber === firstNumber))
      firstNumber += NUMBERS_OF_A_ROUTE;
    const route = { pattern, shape: new Field(), firstNumber };
    this.routes.set(pattern, route);
    return route;
  }

  private errorShapeFor(host: string): Field {
    const shape = this.errorShapes.get(host) ?? new Field("", undefined, true);
    if (!this.errorShapes.has(host)) shape.at(["message"]);
    this.errorShapes.set(host, shape);
    return shape;
  }
}

function marked(response: ApiResponse, reads: ReadWatcher | undefined, id: number, absent?: string[]): ApiResponse {
  if (!reads) return response;
  return {
    ...response,
    headers: { ...JSON_TYPE, ...response.headers },
    body: reads.marked(response.body, { id, absent }),
  };
}

/** 0 for no real answer, 1 for one, and 2 if it also shows a made-up value. An error text can pass for an answer. */
export function scoreOf({ answer, call, values }: Served): number {
  if (!answer || !isRealAnswer(answer, call)) return 0;
  const text = JSON.stringify(answer.result);
  return [...values.keys()].some((value) => text.includes(value)) ? 2 : 1;
}
