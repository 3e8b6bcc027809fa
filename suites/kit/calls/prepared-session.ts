import type { Context } from "../../../contracts/core/context.js";
import type { Named, SessionOptions } from "../../../contracts/core/session.js";
import { LATE } from "../../../contracts/core/time.js";
import { generatedTools, isReadOnly } from "../../../engine/explore/tool-access.js";
import { changesSettings, endsTheServer } from "../../../engine/guess/tool.js";
import { type Answered, succeeded } from "./attempt.js";
import { Caller, SLOW_MS, withNoOtherWrites } from "./caller.js";
import { ValidCaller, validCalls } from "./valid-calls.js";

/** A session whose store has been filled, with the calls that succeeded. */
export interface PreparedSession {
  caller: Caller;
  answered: Answered[];
  /** Present where this session has had its own writes. */
  exploration?: ValidCaller;
}

/** In the sandbox each launch starts empty, so the writes are made again. Outside it they never are. */
export async function prepareSession(context: Context, caller = new Caller(context)): Promise<PreparedSession> {
  const attempts = await context.observe(validCalls);
  const answered = attempts.filter(succeeded);
  if (!context.settings.sandbox || answered.every(({ tool }) => isReadOnly(tool, context))) return { caller, answered };
  const exploration = new ValidCaller(context, caller);
  const isQuick = ({ name }: Named): boolean =>
    answered.some(({ tool, outcome }) => tool === name && outcome.ms < SLOW_MS);
  const firstAnswerOf = (name: string): number => answered.findIndex(({ tool }) => tool === name);
  // A change of settings is made again only if some tool may have needed it.
  const isNeedless = (tool: Named): boolean =>
    changesSettings(tool) && answered.every((one) => firstAnswerOf(one.tool) <= firstAnswerOf(tool.name));
  await exploration.run(
    generatedTools(context).filter((tool) => isQuick(tool) && !endsTheServer(tool) && !isNeedless(tool)),
    attempts.flatMap(({ call, outcome }) => (call && outcome === LATE ? call : [])),
  );
  return { caller, answered: exploration.attempts.filter(succeeded), exploration };
}

/** For a check that compares answers. No other check may write until it is done. */
export async function withPreparedSession<Result>(
  context: Context,
  judge: (prepared: PreparedSession) => Promise<Result>,
  options?: SessionOptions,
): Promise<Result> {
  // The valid calls write too, so they must end before we take the lock.
  await context.observe(validCalls);
  return withNoOtherWrites(context, async () => {
    const caller = new Caller(context, options, true);
    try {
      return await judge(await prepareSession(context, caller));
    } finally {
      caller.release();
    }
  });
}
