import { dirname, join } from "node:path";
import type { Context } from "../../../contracts/core/context.js";
import {
  caught,
  combined,
  judged,
  judgePart,
  type Outcome,
  ServerFault,
  Skip,
  skipping,
} from "../../../contracts/core/outcome.js";
import type { Era, Named, Session, SessionOptions, ToolCall } from "../../../contracts/core/session.js";
import { isReadOnly } from "../../../engine/explore/tool-access.js";
import { Caller, inTurn, isTimeout } from "../../kit/calls/caller.js";
import { type Request, toRequest } from "../../kit/calls/loading-requests.js";
import { answeredCalls } from "../../kit/calls/working-call.js";
import { spreadOver } from "../../kit/each-listed.js";
import { argumentsOf } from "../prompts/getting.js";
import { isWorthReading } from "../resources/reading.js";
import { judgeLevels, logsSince, setLevel } from "./log-levels.js";
import { afterValidCalls, callsTo } from "./safe-calls.js";

const MOST = { resources: 8, prompts: 8 };
const ROOTS_CHANGED = { jsonrpc: "2.0", method: "notifications/roots/list_changed" };

export interface Visit {
  requests: Outcome;
  logging: Outcome;
}

/**
 * An observation: in each era, a client with every capability makes one request of each kind that is safe, and asks for
 * progress and logs. What the server sends joins the traffic.
 */
export async function asFullClient(context: Context): Promise<Visit[]> {
  const visits: Visit[] = [];
  for (const era of context.server.eras) {
    const outcome = await visit(context, era).catch(caught(ServerFault, Skip));
    const subject = `${era} era`;
    if (outcome instanceof Skip) visits.push({ requests: skipping(outcome.toPart(subject)), logging: judged(0) });
    else if (outcome instanceof ServerFault) {
      visits.push({ requests: judged(0, { ...outcome.toFinding(), subject }), logging: judged(0) });
    } else visits.push(outcome);
  }
  return visits;
}

async function visit(context: Context, era: Era): Promise<Visit> {
  const isOnlySession = era === "legacy" && context.settings.url !== undefined;
  const tasks = era === "modern";
  const client = isOnlySession ? {} : { roots: newRoots(context), sampling: true, elicitation: true, tasks };
  // Python holds a stray `print` back until its buffer fills. Only this launch is unbuffered, so that the others still
  // show a server that never flushes its replies.
  const env = context.settings.url ? undefined : { PYTHONUNBUFFERED: "1" };
  const options: SessionOptions = { era, client, progress: true, env };
  const caller = new Caller(context, options);
  try {
    const first = await caller.currentSession();
    // Such a client may be shown tools that others are not.
    const { tools, prompts } = await first.firstCatalog();
    const verbose = await setLevel(first, "debug");
    const talkative: Request[] = [];
    const outcomes = [judged(1), await callEach(context, caller, era, await callsTo(tools, context))];
    const session = await caller.currentSession().catch(caught(Skip));
    if (session instanceof Skip) return { requests: combined(outcomes), logging: verbose };
    for (const request of [
      ...promptRequests(prompts),
      ...readRequests(context),
      ...(await repeatable(tools, context, session)),
    ]) {
      const heard = session.heard.length;
      const reply = await session
        .request(request.method, request.params, { mayWait: true })
        .catch(caught(ServerFault, Skip));
      if (reply instanceof ServerFault) {
        outcomes.push(await unlessAlways(context, era, request, reply));
        return { requests: combined(outcomes), logging: verbose };
      }
      outcomes.push(judged(1));
      if (logsSince(session, heard).length > 0) talkative.push(request);
    }
    if (era === "legacy" && !isOnlySession) session.sendLine(JSON.stringify(ROOTS_CHANGED));
    // What the server sends after its last reply is traffic too.
    await session.roundTrip();
    const reason = "a legacy client declares them once, and the gate keeps to one session on a running service";
    if (isOnlySession) outcomes.push(skipping({ subject: "roots, sampling and elicitation", reason }));
    const logging =
      verbose.findings.length > 0 ? verbose : combined([verbose, await judgeLevels(session, talkative[0])]);
    return { requests: combined(outcomes), logging };
  } finally {
    caller.release();
  }
}

/** Two empty folders. A space has to be decoded from the URI of one. */
function newRoots({ scratchPath, ports }: Context): string[] {
  const plain = scratchPath("project");
  const roots = [plain, join(dirname(plain), "my notes")];
  for (const root of roots) ports.files.makeFolder(root);
  return roots;
}

async function callEach(context: Context, caller: Caller, era: Era, calls: ToolCall[]): Promise<Outcome> {
  const outcomes = calls.map(async (call) => {
    await afterValidCalls(context, call);
    const fault = await caller.call(call, { mayWait: true }).then(() => undefined, caught(ServerFault, Skip));
    if (fault instanceof ServerFault) return unlessAlways(context, era, toRequest(call), fault);
    return judged(fault ? 0 : 1);
  });
  return combined(await Promise.all(outcomes));
}

/** A fault that a plain client meets too is for the other checks to report. */
function unlessAlways(context: Context, era: Era, { method, params }: Request, fault: ServerFault): Promise<Outcome> {
  const subject = `${method} ${params.name ?? params.uri}`;
  const tool = method === "tools/call" ? String(params.name) : undefined;
  const finding = { ...fault.toFinding(), subject, message: `only with this client: ${fault.message}` };
  return judgePart(subject, async () => {
    if (isTimeout(fault)) {
      const isAnswered = (await answeredCalls(context)).some((call) => call.tool === tool);
      return judged(0, isAnswered && { ...finding, severity: "warn" });
    }
    const plain = await context.session({ era });
    const send = (): Promise<unknown> => plain.request(method, params, { mayWait: true });
    const again = await (tool ? inTurn(context, tool, send) : send())
      .catch(caught(ServerFault))
      .finally(() => plain.release());
    return judged(1, !(again instanceof ServerFault) && finding);
  });
}

function promptRequests(prompts: Named[]): Request[] {
  const required = (prompt: Named): ReturnType<typeof argumentsOf> =>
    argumentsOf(prompt).filter(({ isRequired }) => isRequired);
  const fillable = prompts.filter((prompt) => !required(prompt).some(({ isLocator }) => isLocator));
  return spreadOver(fillable, MOST.prompts).map((prompt) => ({
    method: "prompts/get",
    params: { name: prompt.name, arguments: Object.fromEntries(required(prompt).map(({ name }) => [name, "test"])) },
  }));
}

function readRequests({ server }: Context): Request[] {
  const resources = spreadOver(server.catalog.resources?.filter(isWorthReading) ?? [], MOST.resources);
  return resources.map(({ uri }) => ({ method: "resources/read", params: { uri } }));
}

/** A read-only call during which the server logged, if there was one, to make again on its own. */
async function repeatable(tools: Named[], context: Context, session: Session): Promise<Request[]> {
  const during = logsSince(session, 0).flatMap(({ running = [] }) => running);
  const logged = tools.filter(
    ({ name }) => isReadOnly(name, context) && during.some((request) => request.tool === name),
  );
  return (await callsTo(logged, context, 1)).map(toRequest);
}
