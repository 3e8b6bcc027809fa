import type { ApiRequest, ApiResponse } from "../../../contracts/core/api.js";
import type { Context } from "../../../contracts/core/context.js";
import { type JsonObject, mapJson } from "../../../contracts/core/json.js";
import { caught, ServerFault, type SkippedPart } from "../../../contracts/core/outcome.js";
import type { Session } from "../../../contracts/core/session.js";
import { ApiCaller, type Trial } from "../../../engine/api/caller.js";
import { secretsIn } from "../behaviour/secrets.js";
import { type Escape, escapesFor } from "./escapes.js";
import { type ApiStep, responseTo, stubsOf, workingCalls } from "./working-calls.js";

export const FAILURE_TEXT = "crosscheck-api-failure";
const ERROR_BODY = { message: FAILURE_TEXT, error: { message: FAILURE_TEXT }, errors: [{ message: FAILURE_TEXT }] };
export const DROPPED = "a dropped connection";
export const NOT_JSON = "a body that is not JSON";
const FAILURES: Record<string, ApiResponse> = {
  "a 401": { status: 401, body: ERROR_BODY },
  "a 429": { status: 429, headers: { "retry-after": "0" }, body: ERROR_BODY },
  "a 500": { status: 500, headers: { "retry-after": "0" }, body: ERROR_BODY },
  [DROPPED]: { drop: true },
  [NOT_JSON]: { headers: { "content-type": "text/html" }, body: `<html>${FAILURE_TEXT}</html>` },
};
/** A server that retries waits between its tries, so after this many tools a failure is tried on no more. */
const MOST_RETRYING_TOOLS = 2;
const MOST_CRASHES = 3;

/** A trial, with only the requests that are the call's own. */
export interface ApiTrial extends Trial {
  requests: ApiRequest[];
}

export interface ToolTrials {
  tool: string;
  ordinary: ApiTrial;
  failures: { failure: string; trial: ApiTrial }[];
  escapes: (Escape & { trial: ApiTrial })[];
}

export interface ApiTrials {
  tools: ToolTrials[];
  /** By where it was found, the names of the keys that the server gave away. */
  logged: Map<"stderr" | "a log message", Set<string>>;
  skipped: SkippedPart[];
}

/** One launch's calls. */
class Trier {
  private readonly caller: ApiCaller;
  private readonly sessions: Session[] = [];

  constructor(
    private readonly context: Context,
    private readonly note: (where: "stderr" | "a log message", line: string) => void,
  ) {
    const onLaunch = (session: Session): void => {
      this.sessions.push(session);
      for (const line of session.child?.lastStderr() ?? []) note("stderr", line);
      session.child?.onStderrLine((line) => note("stderr", line));
    };
    this.caller = new ApiCaller(context, {
      session: { progress: true },
      timeoutMs: context.settings.timeoutMs,
      onLaunch,
    });
  }

  /** With a `failure`, each request gets that, unless it is optional. */
  async send(step: ApiStep, args: JsonObject, failure?: ApiResponse): Promise<ApiTrial> {
    const stubs = stubsOf(step, await this.caller.session(), this.context);
    const requests: ApiRequest[] = [];
    const trial = await this.caller.send({ tool: step.call, args }, (request) => {
      if (stubs.isOptional(request)) return stubs.respond(request);
      requests.push(request);
      return failure ?? responseTo(request, stubs);
    });
    // An error that nothing handles can end the server just after its reply.
    const fault = failure && trial.answer && (await this.isAlive());
    return { ...trial, requests, ...(fault instanceof ServerFault && { fault }) };
  }

  async close(): Promise<void> {
    await this.caller.close();
    // Only when it has ended is all of its stderr here.
    await Promise.all(this.sessions.map((session) => session.close()));
    for (const { line } of this.sessions.flatMap(({ heard }) => heard.filter(({ request }) => !request)))
      this.note("a log message", line);
  }

  private async isAlive(): Promise<ServerFault | true> {
    const fault = await (await this.caller.session()).roundTrip().catch(caught(ServerFault));
    if (fault) await this.caller.close();
    return fault ?? true;
  }
}

/** An observation: each tool that asks an API is called as usual, with awkward arguments, and while the API fails. */
export async function apiTrials(context: Context): Promise<ApiTrials> {
  const { steps, skipped: unlearnt } = await context.observe(workingCalls);
  const skipped = [...unlearnt];
  const logged: ApiTrials["logged"] = new Map();
  const holders = secretsIn(context.settings);
  const note = (where: "stderr" | "a log message", line: string): void => {
    for (const name of holders(line)) logged.set(where, (logged.get(where) ?? new Set<string>()).add(name));
  };

  const tools: ToolTrials[] = [];
  const usual = new Trier(context, note);
  for (const step of steps) {
    const args = step.args ?? {};
    const ordinary = await usual.send(step, args);
    const escapes: ToolTrials["escapes"] = [];
    for (const one of ordinary.fault ? [] : escapesFor(ordinary, context)) {
      const changed = mapJson(args, { leaf: (value) => (value === one.value ? one.probe : value) });
      escapes.push({ ...one, trial: await usual.send(step, changed) });
    }
    tools.push({ tool: step.call, ordinary, escapes, failures: [] });
  }
  await usual.close();

  // A new launch has nothing in its cache.
  const failing = new Trier(context, note);
  let crashes = 0;
  for (const [failure, response] of Object.entries(FAILURES)) {
    let retrying = 0;
    for (const [index, { ordinary, failures }] of tools.entries()) {
      const step = steps[index] as ApiStep;
      if (ordinary.requests.length === 0 || ordinary.fault) continue;
      if (retrying >= MOST_RETRYING_TOOLS || crashes >= MOST_CRASHES) {
        const why =
          crashes >= MOST_CRASHES ? "the server had crashed or hung too often" : "the server waits and tries again";
        skipped.push({ subject: failure, reason: `it was not tried from ${step.call} on, because ${why}` });
        break;
      }
      const trial = await failing.send(step, step.args ?? {}, response);
      failures.push({ failure, trial });
      if (trial.fault) crashes += trial.fault.code === "timeout" ? MOST_CRASHES : 1;
      if (hasRetried(trial)) retrying++;
    }
  }
  await failing.close();
  return { tools, logged, skipped };
}

export function hasRetried({ requests }: ApiTrial): boolean {
  return new Set(requests.map(({ method, url, body }) => JSON.stringify([method, url, body]))).size < requests.length;
}
