import type { Answer } from "../../contracts/core/answer.js";
import { type ApiRequest, patternOf, type SentToApi } from "../../contracts/core/api.js";
import type { Context } from "../../contracts/core/context.js";
import { excerpt } from "../../contracts/core/json.js";
import { ConfigError, caught, ServerFault, Skip } from "../../contracts/core/outcome.js";
import type { RequestStep } from "../../contracts/core/scenario.js";
import type { Session } from "../../contracts/core/session.js";
import { eventually, pause } from "../../contracts/core/time.js";
import { isRateLimit } from "../guess/cause.js";
import { isRealAnswer } from "../guess/reply.js";
import { unlessTooSlow } from "./judge-step.js";
import { envVariables, Stubs } from "./stubs.js";
import type { Variables } from "./variables.js";
import type { Wrong } from "./wrong.js";

/** How long after the reply a request that the step holds may still come. */
const LATE_REQUEST_MS = 500;
/** How long after the last reply we listen for one that it does not hold. */
const AFTERMATH_MS = 10;
/** A server that limits its own rate mostly counts by the second. */
export const LIMIT_WAIT_MS = 1050;
const MOST_LIMIT_WAITS = 2;
const IDLE_MS = 2000;
const NEEDS_STAND_IN = 'a step with "http" needs the stand-in for remote APIs: use --sandbox, without "api": false';

type Launching = Pick<Context, "settings" | "ports" | "session">;

interface Asked {
  step: RequestStep;
  answer?: Answer;
  wrong?: Wrong;
  requests?: readonly SentToApi[];
}

export interface StubOptions {
  context: Launching;
  session: Session;
  variables: Variables;
  /** No step with `http` comes next, in which a request that is sent after the reply would show. */
  isLast: boolean;
}

/** Has `ask` send some steps while their stubs answer for the API, and judges the requests that the server sends. */
export async function withStubs<One extends Asked>(
  steps: RequestStep[],
  { context, session, variables, isLast }: StubOptions,
  ask: () => Promise<One[]>,
): Promise<One[]> {
  const api = session.child?.launch.api;
  const holdsRequests = steps.some(({ http }) => http);
  if (holdsRequests && !api) throw new ConfigError(NEEDS_STAND_IN);
  if (!api || !(holdsRequests || api.hasProviders)) return ask();
  const stubs = new Stubs(
    steps.flatMap(({ http = [] }) => http),
    new Map([...variables, ...envVariables(context.settings)]),
  );
  api.answerWith((request, isProvided) => stubs.respond(request, isProvided));
  let asked: One[];
  try {
    asked = await ask();
    const isHeldBack = (): boolean =>
      holdsRequests && stubs.made.size === 0 && asked.some(({ answer }) => isOwnLimit(answer));
    for (let waits = 0; waits < MOST_LIMIT_WAITS && !stubs.isComplete && isHeldBack(); waits++) {
      await pause(LIMIT_WAIT_MS);
      asked = await ask();
    }
    const isRight = asked.every(({ answer, wrong }) => answer && !wrong);
    // When one of several requests fails, the reply can overtake the others.
    if (asked.every(({ answer }) => answer)) await eventually(LATE_REQUEST_MS, () => stubs.isComplete);
    if (isRight && isLast && holdsRequests)
      await pause(AFTERMATH_MS).then(() => session.roundTrip().catch(caught(ServerFault)));
  } finally {
    api.answerWith(undefined);
  }

  const unheld = stubs.extra.filter(({ isProvided }) => holdsRequests || isProvided);
  const unprompted = unheld.length > 0 && holdsRequests ? await sentWhileIdle(context) : undefined;
  const extra = unheld.filter(({ request }) => !unprompted?.has(patternOf(request)));
  // Of steps that run at once, the first with `http` gets the requests that no stub is for.
  const owner = asked.find(({ step }) => step.http) ?? asked[0];
  return asked.map((one) => {
    const { http } = one.step;
    const own = one === owner ? extra : [];
    const made = (http ?? []).flatMap((stub, index) => {
      const request = stubs.made.get(stub);
      return request ? { request, stub: index } : [];
    });
    // A wrong request is the cause of a wrong answer, so it is what we report.
    const wrong =
      http && one.answer && (unlessTooSlow(() => stubs.judge(http)) ?? (own[0] && extraRequest(own[0].request)));
    return { ...one, wrong: wrong ?? one.wrong, requests: [...made, ...own] };
  });
}

/** For a call that sent no request: whether the server held it back, because it has been called too often. */
export function isOwnLimit(answer: Answer | undefined): boolean {
  return answer !== undefined && !isRealAnswer(answer) && isRateLimit(answer.text);
}

const idleLaunches = new WeakMap<object, Promise<ReadonlySet<string>>>();

/** A request from start-up or from a timer can fall into any call. A launch that gets no call shows which those are. */
function sentWhileIdle(context: Launching): Promise<ReadonlySet<string>> {
  const listen = async (): Promise<ReadonlySet<string>> => {
    const session = await context.session({ fresh: true, recorded: false, evenIfSingleCopy: true });
    session.retire();
    try {
      await session.firstCatalog();
      await pause(IDLE_MS);
      await session.roundTrip();
      return session.child?.launch.api?.unprompted ?? new Set();
    } finally {
      session.release();
    }
  };
  const known =
    idleLaunches.get(context.ports) ??
    listen()
      .catch(caught(ServerFault, Skip))
      .then((patterns) => (patterns instanceof Error ? new Set<string>() : patterns));
  idleLaunches.set(context.ports, known);
  return known;
}

function extraRequest(request: ApiRequest): Wrong {
  const problem = `sent a request that the step does not hold: ${excerpt(patternOf(request))}`;
  return { code: "request-extra", problem, difference: { pointer: "", expected: undefined, actual: request } };
}
