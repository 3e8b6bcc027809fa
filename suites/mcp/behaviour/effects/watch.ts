import { hostOf } from "../../../../contracts/core/api.js";
import type { Context } from "../../../../contracts/core/context.js";
import { caught, ServerFault, Skip } from "../../../../contracts/core/outcome.js";
import type { LaunchSandbox, WrittenFile } from "../../../../contracts/core/process.js";
import type { Exchange, Session, ToolCall } from "../../../../contracts/core/session.js";
import { pause } from "../../../../contracts/core/time.js";
import { hint, isReadOnly, listedTool } from "../../../../engine/explore/tool-access.js";
import { endsTheServer } from "../../../../engine/guess/tool.js";
import { keptExchange, succeeded, wasAnswered } from "../../../kit/calls/attempt.js";
import { SLOW_MS } from "../../../kit/calls/caller.js";
import { validCalls } from "../../../kit/calls/valid-calls.js";
import { type Effect, fileEffects, isGrowth, looksLikeLog, networkEffects, withoutNumbers } from "./effects.js";

/** How long after its reply a call may still be writing, or sending. */
const AFTERMATH_MS = 200;
/** File times move in ticks, so a change straight after another may not show. */
const TICK_MS = 50;
const IDLE_MS = { least: 500, most: 10_000 };
const NO_SUCH_TOOL = { tool: "mcp-crosscheck-no-such-tool", args: {} };

export interface Step {
  call: ToolCall;
  /** Absent if there was no reply. */
  reply?: { isError: boolean; exchange: Exchange };
  effects: Effect[];
  endedAt: number;
}

export interface Watched {
  /** Every call that was made. */
  steps: Step[];
  /** The calls whose forbidden effects showed again in another launch, with only those effects. */
  breaches: Step[];
}

/** A new launch, whose effects can be listed since they were last looked at. */
class Watcher {
  private files = new Map<string, WrittenFile>();
  /** A request on a connection that is still open needs no lookup. */
  private readonly requestedHosts = new Set<string>();

  private constructor(
    readonly session: Session,
    private readonly sandbox: LaunchSandbox,
    private readonly patienceMs: number,
  ) {
    session.child?.launch.api?.answerWith((request) => {
      const host = hostOf(request).replace(/:\d+$/, "");
      if (host !== "localhost" && !host.startsWith("127.")) this.requestedHosts.add(host);
      return undefined;
    });
  }

  static async start(context: Context): Promise<Watcher> {
    const session = await context.ungreetedSession();
    session.offTheRecord();
    await session.greet();
    await session.firstCatalog();
    if (!session.child?.sandbox) throw new Skip("needs --sandbox");
    // Each of these calls has been answered before. In another state it may hang, and nothing else runs meanwhile.
    const slowestMs = Math.max(
      ...(await context.observe(validCalls)).filter(wasAnswered).map(({ outcome }) => outcome.ms),
    );
    const patienceMs = Math.min(context.settings.timeoutMs, SLOW_MS + 2 * slowestMs);
    const watcher = new Watcher(session, session.child.sandbox, patienceMs);
    await watcher.look();
    return watcher;
  }

  async look(): Promise<Effect[]> {
    const before = this.files;
    this.files = this.sandbox.writtenFiles();
    const attempts = await this.sandbox.networkAttempts();
    const hosts = [...new Set([...attempts.hosts, ...this.requestedHosts])];
    this.requestedHosts.clear();
    return [...fileEffects(before, this.files), ...networkEffects({ ...attempts, hosts })];
  }

  async step(call: ToolCall, aftermathMs = 0): Promise<Step> {
    // A crash or a hang is for other checks to report.
    const outcome = await this.session
      .call(call.tool, call.args, { mayWait: true, timeoutMs: this.patienceMs })
      .catch(caught(ServerFault, Skip));
    const effects = await (aftermathMs > 0 ? this.idle(aftermathMs) : this.look());
    const reply = outcome instanceof Error ? undefined : { isError: outcome.isError, exchange: keptExchange(outcome) };
    return { call, reply, effects, endedAt: performance.now() };
  }

  /** What the server does while it gets no call. */
  async idle(ms: number): Promise<Effect[]> {
    await pause(ms);
    // On a busy machine, this shows that the server's timers have had their turn.
    await this.session.roundTrip().catch(caught(ServerFault));
    return this.look();
  }
}

/** Whether the tool's annotations rule out this kind of effect. */
export function rulesOut(kind: Effect["kind"], tool: string, context: Context): boolean {
  return kind === "file" ? isReadOnly(tool, context) : hint(listedTool(tool, context), "openWorld") === false;
}

/**
 * An observation. One launch makes the calls in quick succession. Only if a promise seems broken, there and in a second
 * one, does a third repeat the suspects, with pauses that tell a call's doing from what the server does by itself.
 */
export async function watchedCalls(context: Context): Promise<Watched> {
  const calls = await callsToWatch(context);
  if (calls.length === 0) return { steps: [], breaches: [] };
  const watcher = await Watcher.start(context);
  const started = performance.now();
  const steps: Step[] = [];
  for (const call of calls) steps.push(await watcher.step(call));
  const [last] = steps.slice(-1) as [Step];
  last.effects.push(...(await watcher.idle(AFTERMATH_MS)));
  const isLog = logTest(steps, await watcher.step(NO_SUCH_TOOL));
  const idleMs = Math.min(Math.max(performance.now() - started, IDLE_MS.least), IDLE_MS.most);
  await watcher.session.close();

  const suspicions = steps.map((step, index) => {
    const soonAfter = steps
      .slice(index)
      .filter(({ endedAt }, later) => later < 2 || endedAt < step.endedAt + AFTERMATH_MS);
    const effects = soonAfter.flatMap(({ effects }) => effects);
    return {
      ...step,
      effects: effects.filter((effect) => !isLog(effect) && rulesOut(effect.kind, step.call.tool, context)),
    };
  });
  const suspects = suspicions.filter(({ effects }) => effects.length > 0);
  const writes = calls.filter((call) => !isReadOnly(call.tool, context) && !suspects.some((one) => one.call === call));
  const isSuspicious = suspects.length > 0 && (await showAgain(context, writes, suspects));
  return { steps, breaches: isSuspicious ? await confirmed(context, writes, suspects, idleMs) : [] };
}

/** Most suspects only came just before a write. They are cleared together if, after all the writes, none has its effect. */
async function showAgain(context: Context, writes: ToolCall[], suspects: Step[]): Promise<boolean> {
  const watcher = await Watcher.start(context);
  for (const call of writes) await watcher.step(call);
  await watcher.idle(TICK_MS);
  const seen: Effect[] = [];
  for (const { call } of suspects) seen.push(...(await watcher.step(call)).effects);
  seen.push(...(await watcher.idle(AFTERMATH_MS)));
  await watcher.session.close();
  return suspects.some(({ effects }) => effects.some((effect) => isAmong(effect, seen)));
}

/** Waits `idleMs`, as long as the first launch ran, so that the effects of the server's timers are not blamed on a call. */
async function confirmed(context: Context, writes: ToolCall[], suspects: Step[], idleMs: number): Promise<Step[]> {
  const watcher = await Watcher.start(context);
  for (const call of writes) await watcher.step(call);
  await watcher.idle(idleMs);
  const repeats: Step[] = [];
  for (const { call, effects } of suspects) {
    const step = await watcher.step(call, AFTERMATH_MS);
    repeats.push({ ...step, effects: step.effects.filter((effect) => isAmong(effect, effects)) });
  }
  const unprompted = await watcher.idle(idleMs);
  await watcher.session.close();
  return repeats.map((step) => ({ ...step, effects: step.effects.filter((effect) => !isAmong(effect, unprompted)) }));
}

function isAmong({ place }: Effect, others: Effect[]): boolean {
  return others.some((other) => withoutNumbers(other.place) === withoutNumbers(place));
}

/** A log is named like one, or grows for a tool that does not exist, or grows with every call of several tools. */
function logTest(steps: Step[], unknown: Step): (effect: Effect) => boolean {
  const growsIn = ({ effects }: Step, { place }: Effect): boolean =>
    effects.some((one) => one.place === place && isGrowth(one));
  const answered = steps.filter(({ reply }) => reply && !reply.isError);
  const hasSeveral = new Set(answered.map(({ call }) => call.tool)).size > 1;
  return (effect) =>
    looksLikeLog(effect) ||
    (unknown.reply?.isError === true && growsIn(unknown, effect)) ||
    (hasSeveral && answered.every((step) => growsIn(step, effect)));
}

/** Each tool's samples, first call and last success. Refused calls count, since a call that tries the network fails here. */
async function callsToWatch(context: Context): Promise<ToolCall[]> {
  const attempts = await context.observe(validCalls);
  const answered = attempts.filter(wasAnswered).filter(({ tool }) => !endsTheServer({ name: tool }));
  if (!answered.some(({ tool }) => rulesOut("file", tool, context) || rulesOut("network", tool, context))) return [];
  const chosen = answered.filter((one) => {
    const ofTool = answered.filter(({ tool }) => tool === one.tool);
    return one.isSample || one === ofTool[0] || one === ofTool.findLast(succeeded);
  });
  return chosen.map(({ call }) => call);
}
