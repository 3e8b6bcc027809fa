import {
  type ApiRequest,
  type ApiResponse,
  hostOf,
  patternOf,
  type SentToApi,
  type Stub,
} from "../../contracts/core/api.js";
import { at, excerpt, mapJson } from "../../contracts/core/json.js";
import type { Settings } from "../../contracts/core/settings.js";
import { matches, mismatch } from "./match.js";
import { filled, type Variables } from "./variables.js";
import type { Wrong } from "./wrong.js";

const MOST_EXTRAS = 20;

/** What `${env:NAME}` stands for in a step's `http`. */
export function envVariables({ env, variables }: Pick<Settings, "env" | "variables">): Map<string, string> {
  return new Map(Object.entries({ ...variables, ...env }).map(([name, value]) => [`env:${name}`, value]));
}

/** Answers the requests that a step causes from its stubs, in whatever order they come. */
export class Stubs {
  /** For each stub that is not optional, the request that was taken for it. */
  readonly made = new Map<Stub, ApiRequest>();
  /** The requests that no stub is for. */
  readonly extra: SentToApi[] = [];
  private readonly changed = new Map<Stub, SentToApi>();
  private readonly required: Stub[];
  /** By how a URL or a form spells it, each variable that has characters to escape. */
  private readonly escaped: [string, string][];

  constructor(
    private readonly stubs: readonly Stub[],
    private readonly variables: Variables,
  ) {
    this.required = stubs.filter(({ optional }) => !optional);
    const values = [...variables].flatMap(([name, value]) => (name.startsWith("env:") ? String(value) : []));
    this.escaped = values
      .flatMap((value): [string, string][] => [
        [encodeURIComponent(value), value],
        [new URLSearchParams({ v: value }).toString().slice(2), value],
      ])
      .filter(([spelt, value]) => spelt !== value && value.length >= 8);
  }

  get isComplete(): boolean {
    return this.made.size === this.required.length;
  }

  isOptional(request: ApiRequest): boolean {
    return this.stubs.some((stub) => stub.optional && matches(this.expected(stub), this.unescaped(request)));
  }

  respond(sent: ApiRequest, isProvided = false): ApiResponse | undefined {
    const request = this.unescaped(sent);
    const fits = (stub: Stub): boolean => matches(this.expected(stub), request);
    // A stub that was taken for a changed request is still open to one that is more like it.
    const open = this.required.filter((stub) => !this.made.has(stub) || this.changed.has(stub));
    const exact = open.find(fits) ?? this.stubs.find((one) => one.optional && fits(one));
    const stub = exact ?? this.nearest(open, request);
    const unheld = stub ? this.changed.get(stub) : { request, isProvided };
    if (unheld && this.extra.length < MOST_EXTRAS) this.extra.push(unheld);
    if (exact) this.changed.delete(exact);
    else if (stub) this.changed.set(stub, { request, isProvided });
    if (stub && !stub.optional) this.made.set(stub, request);
    const { response } = stub ?? this.required.findLast(fits) ?? {};
    return filled(response, this.variables) as ApiResponse | undefined;
  }

  /** The first of these stubs whose request changed, or did not come. */
  judge(stubs: readonly Stub[]): Wrong | undefined {
    for (const stub of stubs.filter(({ optional }) => !optional)) {
      const [expected, actual] = [this.expected(stub), this.made.get(stub)];
      if (!actual) {
        const route = [at(expected, "method"), at(expected, "url")].flatMap((part) => (part ? excerpt(part) : []));
        const whole = { expected, actual: this.extra[0]?.request };
        const difference = { pointer: "", ...whole };
        return {
          code: "request-missing",
          problem: `did not send its request ${route.join(" ")}`.trim(),
          difference,
          whole,
        };
      }
      const difference = mismatch(expected, actual);
      const problem = `sent another request, at ${difference?.pointer} of ${excerpt(patternOf(actual))}`;
      if (difference) return { code: "request-changed", problem, difference, whole: { expected, actual } };
    }
    return undefined;
  }

  expected({ request }: Stub): unknown {
    return filled(request, this.variables);
  }

  /** A request that has changed still gets its response, so that the rest of the call can be judged. */
  private nearest(open: Stub[], request: ApiRequest): Stub | undefined {
    const isBetter = (stub: Stub): boolean => this.likeness(stub, request) > this.likeness(stub, this.made.get(stub));
    return open.filter(isBetter).sort((one, other) => this.likeness(other, request) - this.likeness(one, request))[0];
  }

  /** 0 if they have neither host nor path in common, or only the host. */
  private likeness(stub: Stub, request: ApiRequest | undefined): number {
    if (!request) return 0;
    const expected = this.expected(stub);
    const has = (part: keyof ApiRequest): number =>
      Number(at(expected, part) !== undefined && matches(at(expected, part), request[part]));
    const url = JSON.stringify(at(expected, "url") ?? "");
    const path = request.url.slice(request.url.indexOf("/", "https://".length)).split("?", 1)[0] ?? "";
    const hasPath = Number(path.length > 1 && [`${path}?`, `${path}"`].some((end) => url.includes(end)));
    if (!(hasPath || has("url") || url.includes(`//${hostOf(request)}`))) return 0;
    return 8 * has("url") + 4 * hasPath + 2 * has("method") + has("body");
  }

  /** So that a placeholder matches its variable wherever that stands. */
  private unescaped(request: ApiRequest): ApiRequest {
    const leaf = (value: unknown): unknown =>
      typeof value === "string"
        ? this.escaped.reduce((text, [spelt, plain]) => text.replaceAll(spelt, () => plain), value)
        : value;
    return this.escaped.length > 0 ? mapJson(request, { leaf }) : request;
  }
}
