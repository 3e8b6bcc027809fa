import type { Answer } from "../../contracts/core/answer.js";
import { type ApiRequest, patternOf, routeOf, type Stub } from "../../contracts/core/api.js";
import { excerpt } from "../../contracts/core/json.js";
import { ConfigError } from "../../contracts/core/outcome.js";
import type { RequestStep } from "../../contracts/core/scenario.js";
import type { Session } from "../../contracts/core/session.js";
import { eventually } from "../../contracts/core/time.js";
import { unlessTooSlow, type Wrong } from "./judge-step.js";
import { type Requests, Stubs } from "./stubs.js";
import type { Variables } from "./variables.js";

/** How long after a right answer a request may still come. */
const LATE_REQUEST_MS = 250;

interface Asked {
  step: RequestStep;
  answer?: Answer;
  wrong?: Wrong;
  requests?: Requests;
}

/** Has `ask` send some steps while their stubs answer for the API, and judges the requests that the server sends. */
export async function withStubs<One extends Asked>(
  http: readonly Stub[],
  variables: Variables,
  { child }: Session,
  ask: () => Promise<One[]>,
): Promise<One[]> {
  const api = child?.launch.api;
  if (!api)
    throw new ConfigError('a step with "http" needs the stand-in for remote APIs: use --sandbox, without "api": false');
  const askOnce = async (): Promise<{ asked: One[]; stubs: Stubs }> => {
    const stubs = new Stubs(http, variables);
    api.answerWith((request) => stubs.respond(request));
    try {
      const asked = await ask();
      if (areRight(asked)) await eventually(LATE_REQUEST_MS, () => stubs.isComplete);
      // A wrong request is the cause of a wrong answer, so it is what we report.
      const judged = (one: One): One => ({
        ...one,
        requests: stubs,
        wrong: unlessTooSlow(() => stubs.judge(one.step.http ?? [])) ?? one.wrong,
      });
      return { asked: asked.map((one) => (one.answer ? judged(one) : one)), stubs };
    } finally {
      api.answerWith(undefined);
    }
  };

  const first = await askOnce();
  if (first.stubs.extra.length === 0 || first.asked.some(({ answer }) => !answer)) return first.asked;
  // A request from a timer or from start-up can fall into any call. One that the call causes comes again.
  const second = await askOnce();
  const again = second.stubs.extra.map(patternOf);
  const extra = first.stubs.extra.filter((request) => again.includes(patternOf(request)));
  const { asked, stubs } = areRight(second.asked) && !areRight(first.asked) ? second : first;
  const owner = asked.find(({ step }) => step.http);
  return asked.map((one) => {
    const own = one === owner ? extra : [];
    const wrong = own[0] && !one.wrong?.code.startsWith("request-") ? extraRequest(own[0]) : one.wrong;
    return { ...one, wrong, requests: { made: stubs.made, extra: own } };
  });
}

function areRight(asked: Asked[]): boolean {
  return asked.every(({ answer, wrong }) => answer && !wrong);
}

function extraRequest(request: ApiRequest): Wrong {
  const problem = `sent a request that the step does not hold: ${excerpt(routeOf(request))}`;
  return { code: "request-extra", problem, whole: { expected: undefined, actual: request } };
}
