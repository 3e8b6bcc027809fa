import type { Context } from "../../../contracts/core/context.js";
import type { HostName, HostSession } from "../../../contracts/core/host.js";
import { at, excerpt, isObject, type JsonObject } from "../../../contracts/core/json.js";
import { caught, judged, judgeEach, type Outcome, Skip } from "../../../contracts/core/outcome.js";
import type { ProcessInfo } from "../../../contracts/core/process.js";
import type { ToolCall } from "../../../contracts/core/session.js";
import { boundTools, samplesOf } from "../../../engine/explore/tool-access.js";
import { type HostChoice, hostChoices, inHost, labelOf } from "../../../engine/host-turns.js";
import { validCalls } from "../../kit/calls/valid-calls.js";
import { workingCallIfAny } from "../../kit/calls/working-call.js";
import { graceFor, type Leftovers, leftoversOf, requireVisibleServer } from "../../kit/processes/ending.js";
import { scenarioRuns } from "../scenario/run.js";
import { argumentsForRouting } from "./arguments.js";
import { lossesIn } from "./delivery.js";
import { listedTo, type Route, routesOf } from "./routing.js";
import { type KeptResult, longestOfEachKind, tellingResults } from "./telling-results.js";

/** All that one turn of a host showed. */
export interface Visit extends HostChoice, Pick<HostSession, "version" | "mode" | "isolated" | "refusal"> {
  label: string;
  /** Set if the host got no handshake or no list from the server. */
  failedStart?: string;
  launches: number;
  handshakeMs?: number;
  routes: Route[];
  replies: Outcome;
  /** Of each host's first turn, since a host ends a server in one way whatever its model. */
  aftermath?: Aftermath | Skip;
}

interface Aftermath extends Leftovers {
  /** What the host did to the server, in order. */
  endedBy: string[];
  seenAlive: number;
  graceMs: number;
}

/** An observation: one turn of each host in each of its modes. A turn is slow, so it makes all the calls that any check needs. */
export async function visits(context: Context): Promise<Visit[]> {
  await context.observe(validCalls);
  await context.observe(scenarioRuns);
  const samples = samplesOf(context);
  const working = samples.length > 0 ? undefined : await workingCallIfAny(context);
  const results = longestOfEachKind(context.read(tellingResults).map(({ value }) => value));
  const all: Visit[] = [];
  for (const choice of hostChoices(context)) {
    const earlier = all.find(({ host }) => host === choice.host);
    // A host starts a server in one way whatever its model, and a start that fails can take a minute.
    if (earlier?.failedStart) continue;
    const isFirst = !earlier;
    const live = isFirst
      ? [...samples, ...(working ? [working] : [])]
      : samples.filter(({ tool }) => boundTools(context).has(tool));
    const visit = await inHost(context, choice, async (session) => {
      const { version, mode, isolated, refusal, launches } = session;
      const failedStart = whyNotStarted(session, context);
      const started = { launches: launches.length, handshakeMs: launches.at(-1)?.handshakeMs, failedStart };
      const routes = await routesOf(session, listedTo(session, context.server.catalog.tools));
      const label = labelOf(choice.host, session);
      const replies = await deliver({ session, routes, label, host: choice.host }, live, results);
      const aftermath = isFirst && !failedStart ? await aftermathOf(session, context).catch(caught(Skip)) : undefined;
      return { ...choice, version, mode, isolated, refusal, label, ...started, routes, replies, aftermath };
    });
    all.push(visit);
  }
  return all;
}

/** What the checks of these visits share. A host takes much CPU, and its limit on start-up is one of time. */
export const THROUGH_A_HOST = { needs: ["host" as const], phase: "alone" as const, reads: [tellingResults] };

/** Judges each visit in which the host could start the server. `host.starts` reports the others. */
export async function eachStarted(
  context: Context,
  judge: (visit: Visit) => Promise<Outcome> | Outcome,
): Promise<Outcome> {
  return judgeEach(
    await context.observe(visits),
    ({ host }) => host,
    (visit) => {
      if (visit.failedStart) throw new Skip(`${visit.label} did not start the server (see host.starts)`);
      return judge(visit);
    },
  );
}

function whyNotStarted({ launches, refusal }: HostSession, { server }: Context): string | undefined {
  const { handshakeMs, listings = [], closed } = launches.at(-1) ?? {};
  const hasTools = server.catalog.tools.length > 0;
  if (handshakeMs !== undefined && (listings.length > 0 || !hasTools)) return undefined;
  const step = handshakeMs === undefined ? "handshake" : "list of tools";
  return [`the host got no ${step} within its limit`, closed, refusal && excerpt(refusal, 300)]
    .filter(Boolean)
    .join(": ");
}

/** Ends the turn, and watches what the host's own way of ending the server leaves. */
async function aftermathOf(session: HostSession, context: Context): Promise<Aftermath> {
  const children = session.launches.flatMap(({ child }) => child ?? []);
  if (context.settings.url || context.settings.launchedUrl)
    throw new Skip("a host does not end a server that it reaches over HTTP");
  for (const child of children) requireVisibleServer(child);
  const living = (): ProcessInfo[] => children.flatMap((child) => child.processTree());
  const [seenAlive, graceMs] = [living().length, graceFor(context)];
  await session.finish();
  return {
    ...(await leftoversOf(living, graceMs)),
    endedBy: session.launches.at(-1)?.endedBy ?? [],
    seenAlive,
    graceMs,
  };
}

/** The `live` calls go on to the server. The results that the run has seen are played back, so that no write is made again. */
async function deliver(
  { session, routes, label, host }: { session: HostSession; routes: Route[]; label: string; host: HostName },
  live: ToolCall[],
  results: KeptResult[],
): Promise<Outcome> {
  const open = new Map(
    routes.flatMap(({ tool, offered, astray }) =>
      offered && astray?.routedTo === undefined ? [[tool.name, offered]] : [],
    ),
  );
  const routed = new Set(routes.filter(({ astray }) => !astray).map(({ tool }) => tool.name));
  const playedBack = results
    .filter(({ tool }) => routed.has(tool))
    .map(({ tool, result }) => ({
      tool,
      args: argumentsForRouting(open.get(tool)?.inputSchema),
      result,
    }));
  const calls: (ToolCall & { result?: JsonObject })[] = [...live, ...playedBack];
  return judgeEach(
    calls.filter(({ tool }) => open.has(tool)),
    ({ tool }) => `${host} ${tool}`,
    async ({ tool, args, result: answer }, subject) => {
      const delivery = await session.call({ tool, args }, answer);
      const { result, exchange } = delivery.reply ?? {};
      if (!delivery.reply) {
        const [code, what] = delivery.routed
          ? ["no-reply", "gave up on the call"]
          : ["call-refused", "refused the call itself"];
        return judged(1, { code, subject, message: `${label} ${what}: ${excerpt(delivery.text, 300)}` });
      }
      // An earlier call of ours may be why it is refused. The server's own answer to it is among those played back.
      if (!isObject(result) || at(result, "isError") === true) return judged(0);
      const trace = { sent: exchange?.sent && excerpt(exchange.sent, 2000), received: excerpt(result, 2000) };
      const losses = lossesIn(result, delivery, session.scripted);
      return judged(
        1,
        losses.map((loss) => ({
          ...loss,
          subject,
          signature: session.mode,
          message: `in ${label}, ${loss.message}`,
          exchange: trace,
        })),
      );
    },
  );
}
