import { type ApiRequest, type ApiResponse, hostOf, routeOf, type Stub } from "../../contracts/core/api.js";
import { at, excerpt, mapJson } from "../../contracts/core/json.js";
import type { Settings } from "../../contracts/core/settings.js";
import type { Wrong } from "./judge-step.js";
import { matches, mismatch } from "./match.js";
import { filled, type Variables } from "./variables.js";

const MOST_EXTRAS = 20;

/** What `${env:NAME}` stands for in a step's `http`. */
export function envVariables({ env, variables }: Pick<Settings, "env" | "variables">): Map<string, string> {
  return new Map(Object.entries({ ...variables, ...env }).map(([name, value]) => [`env:${name}`, value]));
}

/** The requests of one step, set against its stubs. */
export interface Requests {
  /** For each stub that is not optional, the request that got its response. */
  made: ReadonlyMap<Stub, ApiRequest>;
  /** Those that no stub is for. */
  extra: readonly ApiRequest[];
}

/** Answers the requests that a step causes from its stubs, in whatever order they come. */
export class Stubs implements Requests {
  readonly made = new Map<Stub, ApiRequest>();
  readonly extra: ApiRequest[] = [];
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

  respond(sent: ApiRequest): ApiResponse | undefined {
    const request = this.unescaped(sent);
    const fits = (stub: Stub): boolean => matches(this.expected(stub), request);
    const unused = this.required.filter((stub) => !this.made.has(stub));
    const stub =
      unused.find(fits) ?? this.stubs.find((one) => one.optional && fits(one)) ?? this.nearest(unused, request);
    if (!stub && this.extra.length < MOST_EXTRAS) this.extra.push(request);
    if (stub && !stub.optional) this.made.set(stub, request);
    return filled((stub ?? this.required.findLast(fits))?.response, this.variables) as ApiResponse | undefined;
  }

  /** The first of these stubs whose request changed, or did not come. */
  judge(stubs: readonly Stub[]): Wrong | undefined {
    for (const stub of stubs.filter(({ optional }) => !optional)) {
      const [expected, actual] = [this.expected(stub), this.made.get(stub)];
      if (!actual) {
        const route = [at(expected, "method"), at(expected, "url")].flatMap((part) => (part ? excerpt(part) : []));
        const whole = { expected, actual: this.extra[0] };
        return { code: "request-missing", problem: `did not send its request ${route.join(" ")}`.trim(), whole };
      }
      const difference = mismatch(expected, actual);
      const problem = `sent another request at ${difference?.pointer}: ${excerpt(routeOf(actual))}`;
      if (difference) return { code: "request-changed", problem, difference, whole: { expected, actual } };
    }
    return undefined;
  }

  expected({ request }: Stub): unknown {
    return filled(request, this.variables);
  }

  /** A request that has changed still gets its response, so that the rest of the call can be judged. */
  private nearest(unused: Stub[], request: ApiRequest): Stub | undefined {
    const likeness = (stub: Stub): number => {
      const expected = this.expected(stub);
      const has = (part: keyof ApiRequest): number =>
        Number(at(expected, part) !== undefined && matches(at(expected, part), request[part]));
      const hasHost = JSON.stringify(at(expected, "url") ?? "").includes(`//${hostOf(request)}`);
      const hasPath = String(at(expected, "url")).endsWith(
        request.url.slice(request.url.indexOf("/", "https://".length)),
      );
      return hasHost || hasPath || has("url") ? 1 + 4 * has("url") + 2 * has("method") + has("body") : 0;
    };
    return unused.filter(likeness).sort((one, other) => likeness(other) - likeness(one))[0];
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
