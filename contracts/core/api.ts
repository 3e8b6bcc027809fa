/** An HTTP request that a server sent to its remote API. */
export interface ApiRequest {
  method: string;
  /** With its path and query as they were sent. */
  url: string;
  /** In lower case, without those that only describe the client or the connection. */
  headers: Record<string, string>;
  /** A value if it is JSON, and otherwise the text. */
  body?: unknown;
}

export interface ApiResponse {
  /** 200 by default. */
  status?: number;
  headers?: Record<string, string>;
  /** A text is sent as it is, and any other value as JSON. */
  body?: unknown;
  /** The connection is closed with no response. */
  drop?: boolean;
}

/** A response that the user gives, for the requests whose URL matches a glob. */
export interface ApiRoute extends ApiResponse {
  method?: string;
  url: string;
}

/** A request that a step must make, and what it gets. */
export interface Stub {
  /** Matched as `expect` is. */
  request: unknown;
  /** Without one, a route or the mock answers. */
  response?: ApiResponse;
  /** It may come any number of times, or not at all. */
  optional?: boolean;
}

/** A request that a step caused. */
export interface SentToApi {
  request: ApiRequest;
  /** The index in the step's `http` of the stub that it was taken for. */
  stub?: number;
  /** A route or a mock has a response for it. */
  isProvided?: boolean;
}

/**
 * With undefined, a request is treated as if there were no responder: a route or a mock answers it if `isProvided`,
 * and otherwise its connection is dropped.
 */
export type Responder = (
  request: ApiRequest,
  isProvided: boolean,
) => ApiResponse | undefined | Promise<ApiResponse | undefined>;

/** The stand-in for remote APIs, as one launch meets it. */
export interface LaunchApi {
  /** From now on this sees each request of the launch. */
  answerWith(responder: Responder | undefined): void;
  /** As `patternOf` spells them, the first requests that came before it had any responder. */
  readonly unprompted: ReadonlySet<string>;
  /** The user has given routes or services. */
  readonly hasProviders: boolean;
  /** What the present responder has given so far. */
  readonly served: "nothing" | "responses" | "failures";
  /** The last request that was dropped while there was no responder, and when it began, by `performance.now()`. */
  readonly lastDropped?: { pattern: string; at: number };
  /** Present if the launch was given the variable `WATCH_READS`. */
  readonly reads?: ReadWatcher;
}

/** What the stand-in has seen of all launches of a run. */
export interface ApiLog {
  /** As `patternOf` spells them, each with whether the user has provided its response. */
  readonly routes: ReadonlyMap<string, boolean>;
  /** The hosts whose certificate a client refused. */
  readonly distrusted: ReadonlySet<string>;
}

/** Asks for a hook in a Node or Python server, which reports how it reads the JSON that it gets. */
export const WATCH_READS = "MCP_CROSSCHECK_READS";

export interface ReadWatcher {
  /** The body as JSON text, with white space in it by which the hook knows it. */
  marked(body: unknown, mark: BodyMark): string;
  /** What the hook has reported since this was last asked. */
  reported(): BodyRead[];
}

export interface BodyMark {
  id: number;
  /**
   * If present, each `{}` in the body and each missing key but these reads as a placeholder, which plays along with
   * whatever is done to it. Otherwise the hook only watches.
   */
  absent?: string[];
}

/** One use of a part of a marked body. */
export interface BodyRead {
  id: number;
  /** `*` stands for any item of a list. */
  path: string[];
  /**
   * - `read`: nothing more is known
   * - `method`: the last key was called, so it is no field
   * - `fraction`: it was rounded
   * - `sized`: as a text or a list
   * - `tested`: it was asked whether it is a list
   * - `rejected`: a validator wanted something else
   */
  use: "read" | "method" | "array" | "object" | "string" | "number" | "fraction" | "sized" | "tested" | "rejected";
  wanted?: Wanted;
}

/** What a validator or a decoder asks for. */
export interface Wanted {
  type?: string;
  format?: string;
  values?: unknown[];
}

export function hostOf({ url }: Pick<ApiRequest, "url">): string {
  return url.split(/[/?]/, 3)[2] ?? "";
}

/** The method and the URL, without its query and with `*` for each part of its path that looks like a value. */
export function patternOf({ method, url }: Pick<ApiRequest, "method" | "url">): string {
  const [scheme, , host, ...segments] = (url.split("?", 1)[0] as string).split("/");
  const isValue = (segment: string): boolean =>
    /\d/.test(segment) && !/^(v\d[\w.]{0,10}|\d(\.\d)?|oauth2)$/.test(segment);
  return `${method} ${[scheme, "", host, ...segments.map((segment) => (isValue(segment) ? "*" : segment))].join("/")}`;
}

export function isFailure({ drop = false, status = 200 }: ApiResponse = {}): boolean {
  return drop || status >= 400;
}

/** Matches every request to the same route. */
export function optionalStub(request: ApiRequest, response?: ApiResponse): Stub {
  const [method, pattern = ""] = patternOf(request).split(" ");
  const template = pattern.replaceAll("*", "<word>") + (request.url.includes("?") ? "?<any>" : "");
  const url = template === request.url ? template : { $like: template };
  return { request: { method, url }, ...(response && { response }), optional: true };
}
