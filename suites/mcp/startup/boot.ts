import type { Context } from "../../../contracts/core/context.js";
import { excerpt } from "../../../contracts/core/json.js";
import { caught, ServerFault, Skip, type SkippedPart } from "../../../contracts/core/outcome.js";
import type { Catalog, Session, ToolCall, ToolReply } from "../../../contracts/core/session.js";
import type { Entry } from "../../../contracts/core/settings.js";
import { workingCall } from "../../kit/calls/working-call.js";
import type { Times } from "./figures.js";

/** What one launch showed, from its handshake to its first answer. */
export interface Boot extends Times {
  catalog: Catalog;
  /** It can be large, so it is kept only where there are entries to compare. */
  reply?: ToolReply;
  /** Why there is no `answerMs`. */
  noAnswer?: string;
}

interface BootOptions {
  /** The server's own command by default. */
  entry?: Entry;
  timed: boolean;
}

/** Boots so many copies at once, and ends them only when the last has finished. */
export async function bootTogether(
  context: Context,
  copies: number,
  { entry, timed }: BootOptions,
): Promise<(Boot | ServerFault)[]> {
  const call = await context.observe(workingCall).catch(caught(Skip));
  const sessions: Session[] = [];
  const isCompared = !timed && context.settings.entries.length > 0;
  const bootOne = async (): Promise<Boot> => {
    const launchedAt = context.ports.now();
    const elapsed = (): number => context.ports.now() - launchedAt;
    const session = await context.ungreetedSession({ command: entry?.command, env: entry?.env });
    sessions.push(session);
    // Judging these lines would be on the clock, and other checks have put the same on record.
    if (timed) session.offTheRecord();
    await session.greet();
    const handshakeMs = elapsed();
    const catalog = await (timed ? session.catalog() : session.firstCatalog());
    const catalogMs = elapsed();
    const { reply, noAnswer } = await firstCall(context, session, call);
    const answerMs = noAnswer ? undefined : elapsed();
    return { handshakeMs, catalogMs, answerMs, catalog, noAnswer, reply: isCompared ? reply : undefined };
  };
  const outcomes = await Promise.allSettled(Array.from({ length: copies }, bootOne));
  await Promise.all(sessions.map((session) => session.close()));
  return outcomes.map((outcome) =>
    outcome.status === "fulfilled" ? outcome.value : caught(ServerFault)(outcome.reason),
  );
}

export async function boot(context: Context, options: BootOptions): Promise<Boot> {
  const [outcome] = await bootTogether(context, 1, options);
  if (outcome instanceof ServerFault) throw outcome;
  return outcome as Boot;
}

/** An observation: a launch of the server's own command, whose lines are on record. */
export function untimedBoot(context: Context): Promise<Boot> {
  return boot(context, { timed: false });
}

export function unanswered(boots: Boot[]): SkippedPart[] {
  const reason = boots.find(({ noAnswer }) => noAnswer)?.noAnswer;
  return reason ? [{ subject: "first answer", reason }] : [];
}

async function firstCall(
  { binding }: Context,
  session: Session,
  call: ToolCall | Skip,
): Promise<Pick<Boot, "reply" | "noAnswer">> {
  if (call instanceof Skip) return { noAnswer: call.message };
  const reply = await session.call(call.tool, call.args).catch(caught(Skip));
  if (reply instanceof Skip) return { noAnswer: reply.message };
  if (!reply.isError) return { reply };
  const refusal = `${call.tool} was refused as a new process's first call: ${excerpt(reply.text)}`;
  if (binding.cheapCalls)
    throw new ServerFault(`tools/call ${call.tool}`, refusal, reply.exchange, "valid-call-refused");
  // A call that once succeeded may have needed an earlier one, or have met a rate limit since.
  return { reply, noAnswer: refusal };
}
