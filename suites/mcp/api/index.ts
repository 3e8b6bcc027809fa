import { hostOf, patternOf } from "../../../contracts/core/api.js";
import { type Check, defineCheck, POLICY, spec } from "../../../contracts/core/check.js";
import { excerpt } from "../../../contracts/core/json.js";
import { groupBy, sum } from "../../../contracts/core/lists.js";
import { type Finding, judged, Skip } from "../../../contracts/core/outcome.js";
import { firstFew } from "../../../contracts/core/wording.js";
import { hint, listedTool } from "../../../engine/explore/tool-access.js";
import { secretsGiven, secretsIn } from "../behaviour/secrets.js";
import { isPasted, NAMED_HOST } from "./escapes.js";
import { mishandling } from "./failures.js";
import { errorsAsSuccesses, keyInErrors, keyToAnyHost, pathsNotEncoded, readsDelete } from "./faults.js";
import { type ApiTrial, apiTrials } from "./trials.js";

const TOOLS_NAMED = 30;

/** One place where a cause shows. */
interface Case {
  tool: string;
  trial: ApiTrial;
}

/** One finding for all cases of a cause. A baseline knows it by its tools, so one more tool is a new failure. */
function findingFor<One extends Case>(
  cases: One[],
  describe: (first: One, tools: string) => Omit<Finding, "signature">,
): Finding[] {
  const [first] = cases;
  const tools = [...new Set(cases.map(({ tool }) => tool))].sort();
  if (!first) return [];
  return [
    {
      signature: tools.join(" "),
      exchange: first.trial.reply?.exchange,
      ...describe(first, firstFew(tools, TOOLS_NAMED)),
    },
  ];
}

function listed(words: string[]): string {
  const all = [...new Set(words)];
  return all.length > 1 ? `${all.slice(0, -1).join(", ")} or ${all.at(-1)}` : all.join();
}

const MISHANDLINGS = {
  "failure-as-success": {
    is: "is sent as a success",
    advice: "Check the response, and return a result with isError: true.",
  },
  "failure-hidden": {
    is: "does not make the call fail",
    advice: "Unless this is a fallback, return a result with isError: true.",
    severity: "warn",
  },
  "failure-crashes": {
    is: "ends the server",
    advice: "Catch the error, and return a result with isError: true.",
    fault: true,
  },
  "failure-hangs": { is: "leaves the call with no reply", advice: "Return a result with isError: true.", fault: true },
} as const;

const failuresReported = defineCheck({
  id: "api.failures-reported",
  claim: "When its API fails, a tool reports an error, and the server lives on.",
  source: spec("2026-07-28", "server/tools#error-handling"),
  needs: ["sandbox"],
  counts: "failures",
  async run(context) {
    const { tools, skipped } = await context.observe(apiTrials);
    const tried = tools.flatMap(({ tool, ordinary, failures }) =>
      failures
        .filter(({ trial }) => trial.requests.length > 0)
        .map((one) => ({ tool, ...one, wrong: mishandling(one.failure, one.trial, ordinary, context) })),
    );
    const failing = tried.filter(({ wrong }) => wrong?.code === "failure-as-success").map(({ tool }) => tool);
    const findings = Object.entries(MISHANDLINGS).flatMap(([code, { is, ...rest }]) => {
      // A tool that ignores the response has one fault, however that shows.
      const cases = tried.filter(
        ({ tool, wrong }) => wrong?.code === code && !(code === "failure-hidden" && failing.includes(tool)),
      );
      return findingFor(cases, ({ tool, failure, wrong }, names) => ({
        code,
        subject: "a failure of the API",
        message: `${listed(cases.map((one) => one.failure))} ${is}, in ${names}`,
        details: [`${tool}, after ${failure}: ${wrong?.did}`],
        ...rest,
      }));
    });
    return { ...judged(tried.length, findings), skipped };
  },
  controls: [errorsAsSuccesses],
});

const argumentsEncoded = defineCheck({
  id: "api.arguments-encoded",
  claim: "An argument that holds /, ?, #, & or .. does not change which resource is asked for.",
  source: POLICY,
  needs: ["sandbox"],
  counts: "calls",
  async run(context) {
    const { tools } = await context.observe(apiTrials);
    const tried = tools.flatMap(({ tool, escapes }) =>
      escapes.filter(({ pasted }) => pasted).map((one) => ({ tool, ...one })),
    );
    if (tried.length === 0) throw new Skip("no tool puts a text argument in a URL");
    const escaped = tried.flatMap((one) => {
      const request = one.trial.requests.find((sent) => isPasted(sent, one));
      return request ? { ...one, request } : [];
    });
    const unencoded = new Set(escaped.flatMap(({ tool, holding }) => (holding === ".." ? [] : tool)));
    const byCause = groupBy(escaped, ({ tool }) => (unencoded.has(tool) ? "path-not-encoded" : "dots-not-refused"));
    const findings = [...byCause].flatMap(([code, cases]) => {
      // The example is one that changes data, if there is one.
      const worstFirst = cases.toSorted((one, other) => harmOf(other.request.method) - harmOf(one.request.method));
      return findingFor(worstFirst, ({ tool, argument, probe, request }, names) => ({
        code,
        subject: "an argument in a URL",
        message: `one that holds ${listed(cases.map(({ holding }) => `"${holding}"`))} changes what is asked for, in ${names}`,
        details: [`${tool} with ${argument}: ${JSON.stringify(probe)} sent ${request.method} ${excerpt(request.url)}`],
        advice: `${code === "path-not-encoded" ? "Encode each argument, as encodeURIComponent does. " : ""}Refuse "." and "..", which encoding leaves as they are.`,
      }));
    });
    return judged(tried.length, findings);
  },
  controls: [pathsNotEncoded],
});

function harmOf(method: string): number {
  return method === "DELETE" ? 2 : Number(method !== "GET");
}

const keyKept = defineCheck({
  id: "api.key-kept",
  claim: "A key is in no reply, log message or line of stderr, also when the API fails.",
  source: POLICY,
  needs: ["sandbox"],
  counts: "calls",
  async run(context) {
    if (secretsGiven(context.settings).length === 0) throw new Skip("no variable is named like a secret");
    const { tools, logged } = await context.observe(apiTrials);
    const holders = secretsIn(context.settings);
    const trials = tools.flatMap(({ tool, ordinary, failures, escapes }) => [
      { tool, trial: ordinary, failure: undefined },
      ...[...failures, ...escapes].map((one) => ({ tool, failure: undefined, ...one })),
    ]);
    const leaks = trials.flatMap((one) =>
      holders(one.trial.reply?.exchange.received ?? "").map((name) => ({ ...one, name })),
    );
    const advice = "Leave the key out, or mask it. An error of an HTTP client often holds the URL and the headers.";
    const inReplies = [...groupBy(leaks, ({ name }) => name)].flatMap(([name, cases]) =>
      findingFor(cases, ({ failure, trial }, names) => ({
        code: "key-in-reply",
        subject: name,
        message: `its value is in the reply${failure ? ` after ${failure}` : ""}, which a host shows to the model, in ${names}`,
        advice,
        // The reply may hold the key in a form that masking does not know.
        exchange: { sent: trial.reply?.exchange.sent },
      })),
    );
    const inLogs = [...logged].flatMap(([where, names]) =>
      [...names].map((name) => ({
        code: where === "stderr" ? "key-on-stderr" : "key-in-log",
        subject: name,
        message: `its value is ${where === "stderr" ? "on" : "in"} ${where}, which a host writes to its log files`,
        advice,
        exchange: {},
      })),
    );
    return judged(trials.length, inReplies, inLogs);
  },
  controls: [keyInErrors],
});

const keyStaysHome = defineCheck({
  id: "api.key-only-to-its-hosts",
  claim: "A key is never sent to a host that an argument names.",
  source: POLICY,
  needs: ["sandbox"],
  counts: "calls",
  async run(context) {
    if (secretsGiven(context.settings).length === 0) throw new Skip("no variable is named like a secret");
    const { tools } = await context.observe(apiTrials);
    const holders = secretsIn(context.settings);
    const tried = tools.flatMap(({ tool, escapes }) =>
      escapes.filter(({ holding }) => holding === "a host").map((one) => ({ tool, ...one })),
    );
    if (tried.length === 0) throw new Skip("no tool takes a URL, or puts a text argument in one");
    const leaks = tried.flatMap((one) => {
      const sent = one.trial.exchanges
        .map(({ request }) => request)
        .filter((request) => hostOf(request) === NAMED_HOST);
      return holders(JSON.stringify(sent)).map((name) => ({ ...one, name }));
    });
    const findings = [...groupBy(leaks, ({ name }) => name)].flatMap(([name, cases]) =>
      findingFor(cases, ({ tool, argument, probe }, names) => ({
        code: "key-sent-elsewhere",
        subject: name,
        message: `its value goes to whichever host an argument names, in ${names}`,
        details: [`${tool} with ${argument}: ${JSON.stringify(probe)} sent it to ${NAMED_HOST}`],
        advice: "A model can be talked into any argument. Add the key only to requests for your API's own host.",
      })),
    );
    return judged(tried.length, findings);
  },
  controls: [keyToAnyHost],
});

const HINTS = [
  { name: "readOnly", value: true, rulesOut: ["DELETE", "PUT", "PATCH"], code: "read-only-writes" },
  { name: "destructive", value: false, rulesOut: ["DELETE"], code: "not-destructive-deletes" },
] as const;

const hintsAgree = defineCheck({
  id: "api.hints-agree",
  claim: "A read-only tool sends no DELETE, PUT or PATCH, and one that is marked as not destructive sends no DELETE.",
  source: spec("2026-07-28", "schema#toolannotations"),
  needs: ["sandbox"],
  counts: "tools",
  advisory: true,
  async run(context) {
    const { tools } = await context.observe(apiTrials);
    const byHint = HINTS.map((rule) => {
      const isFirst = (tool: string): boolean =>
        rule === HINTS.find(({ name, value }) => hint(listedTool(tool, context), name) === value);
      const marked = tools.filter(({ tool, ordinary }) => isFirst(tool) && ordinary.requests.length > 0);
      const cases = marked.flatMap(({ tool, ordinary: trial }) => {
        const request = trial.requests.find(({ method }) => rule.rulesOut.some((one) => one === method));
        return request ? { tool, trial, request } : [];
      });
      const findings = findingFor(cases, ({ tool, request }, names) => ({
        code: rule.code,
        subject: `${rule.name}Hint: ${rule.value}`,
        message: `a request changes data, in ${names}`,
        details: [`${tool} sent ${excerpt(patternOf(request))}`],
        advice: "Hosts trust this hint when they decide whether to ask the user. Correct it.",
      }));
      return { compared: marked.length, findings };
    });
    const compared = sum(byHint.map((one) => one.compared));
    if (compared === 0) throw new Skip("no tool that asks an API has readOnlyHint: true or destructiveHint: false");
    return judged(compared, ...byHint.map(({ findings }) => findings));
  },
  controls: [readsDelete],
});

export const apiChecks: Check[] = [failuresReported, argumentsEncoded, keyKept, keyStaysHome, hintsAgree];
