import {
  type ApiRequest,
  hostOf,
  optionalStub,
  patternOf,
  type SentToApi,
  type Stub,
} from "../../contracts/core/api.js";
import { mapStrings } from "../../contracts/core/json.js";
import { groupBy } from "../../contracts/core/lists.js";
import type { RequestStep } from "../../contracts/core/scenario.js";
import { placeOf } from "./expectations.js";
import { Generaliser, type Observed } from "./generalise.js";
import { withDigests } from "./large.js";
import type { LocalTimes } from "./local-times.js";
import { type Masks, TreeMaker } from "./tree.js";

type Variables = [string, unknown][];

/** One step, with what its server sent to the API in each run. */
export interface StepRequests {
  step: RequestStep;
  runs: { requests?: readonly SentToApi[]; variables: Variables }[];
}

/** One request of a step, as each run that had it sent it. */
interface Slot {
  stub?: Stub;
  sent: { request: ApiRequest; variables: Variables }[];
  isInEveryRun: boolean;
}

/** The `http` of each step. Its requests are held as answers are, and its responses stay as they were. */
export function learnRequests(steps: StepRequests[], masks: Masks, localTimes?: LocalTimes): (Stub[] | undefined)[] {
  const { secrets = [] } = masks;
  const observedOf = ({ sent }: Slot, step: RequestStep): Observed => ({
    trees: sent.map(({ request, variables }) => new TreeMaker(masks, [...secrets, ...variables]).tree(request)),
    place: `${placeOf(step)} ${sent[0] && patternOf(sent[0].request)}`,
  });
  const studied = steps.map((one) => slotsOf(one).map((slot) => ({ ...slot, observed: observedOf(slot, one.step) })));
  const generaliser = new Generaliser(
    studied.flat().map(({ observed }) => observed),
    { localTimes },
  );
  const ports = steps[0]?.runs[0]?.variables.filter(([name]) => name.startsWith("port:")) ?? [];
  const portable = <Value>(value: Value): Value => withPlaceholders(value, secrets, ports);

  // A mock's token is asked for by whichever step comes first.
  const sporadic = studied
    .flat()
    .filter(({ stub, isInEveryRun }) => !stub && !isInEveryRun)
    .flatMap(({ sent }) => sent.slice(0, 1));
  // What one step must send is never optional for another, or a change to it would pass.
  const required = new Set(
    studied
      .flat()
      .flatMap(({ stub, sent, isInEveryRun }) => (stub?.response || isInEveryRun ? sent : []))
      .map(({ request }) => patternOf(request)),
  );
  const shared = [
    ...new Map(
      sporadic
        .filter(({ request }) => !required.has(patternOf(request)))
        .map(({ request }) => [patternOf(request), optionalStub(request)]),
    ).values(),
  ];
  const askers = new Set(steps.flatMap(({ step }, index) => (studied[index]?.length ? placeOf(step) : [])));
  return steps.map(({ step }, index) => {
    if (!step.http && !askers.has(placeOf(step))) return undefined;
    const held = (studied[index] ?? []).filter(({ stub, isInEveryRun }) => stub ?? isInEveryRun);
    const stubs = held.map(({ stub, sent, observed, isInEveryRun }) => ({
      request: withDigests(generaliser.expectation(observed).expected, sent[0]?.request),
      ...(stub?.response && { response: portable(stub.response) }),
      ...(!isInEveryRun && { optional: true }),
    }));
    const optional = portable([...(step.http ?? []).filter((stub) => stub.optional), ...shared]);
    return [...stubs, ...new Map(optional.map((stub) => [JSON.stringify(stub), stub])).values()];
  });
}

/** In the order of the step's stubs, and then in that of the first run. */
function slotsOf({ step, runs }: StepRequests): Slot[] {
  const keyed = runs.flatMap(({ requests = [], variables }) => {
    const counts = new Map<string, number>();
    return requests.map(({ request, stub }) => {
      const pattern = patternOf(request);
      if (stub === undefined) counts.set(pattern, (counts.get(pattern) ?? 0) + 1);
      return { key: String(stub ?? `${pattern} ${counts.get(pattern)}`), stub, request, variables };
    });
  });
  const order = ([first]: typeof keyed): number => first?.stub ?? step.http?.length ?? 0;
  return [...groupBy(keyed, ({ key }) => key).values()]
    .sort((one, other) => order(one) - order(other))
    .map((all) => {
      // A stray request may have been taken for the stub in one run, and must not loosen it.
      const kinds = [
        ...groupBy(
          all,
          ({ request }) => `${request.method} ${hostOf(request)} ${patternOf(request).split("/").length}`,
        ).values(),
      ];
      const [sent = all] = kinds.sort((one, other) => other.length - one.length);
      return { stub: step.http?.[all[0]?.stub ?? -1], sent, isInEveryRun: all.length === runs.length };
    });
}

function withPlaceholders<Value>(value: Value, secrets: [string, string][], ports: Variables): Value {
  const replacements = [
    ...secrets.map(([name, secret]) => [secret, `\${${name}}`] as const),
    ...ports.map(([name, port]) => [`:${port}/`, `:\${${name}}/`] as const),
  ];
  return mapStrings(value, (text) => replacements.reduce((rest, [from, to]) => rest.replaceAll(from, () => to), text));
}
