import type { Context } from "../../../contracts/core/context.js";
import type { Named, SessionOptions } from "../../../contracts/core/session.js";
import { generatedTools, isReadOnly } from "../../../engine/explore/tool-access.js";
import { endsTheServer } from "../../../engine/guess/tool.js";
import { type Answered, succeeded } from "./attempt.js";
import { Caller, SLOW_MS, withNoOtherWrites } from "./caller.js";
import { Exploration, validCalls } from "./valid-calls.js";

/** A session to go on from, with the calls that have succeeded. */
export interface Stage {
  caller: Caller;
  answered: Answered[];
  /** Present where this session has had its own writes. */
  exploration?: Exploration;
}

/** In the sandbox each launch starts empty, so the writes are made again. Outside it they never are. */
export async function stageFor(context: Context, caller = new Caller(context)): Promise<Stage> {
  const answered = (await context.observe(validCalls)).filter(succeeded);
  if (!context.settings.sandbox || answered.every(({ tool }) => isReadOnly(tool, context))) return { caller, answered };
  const exploration = new Exploration(context, caller);
  const isQuick = ({ name }: Named): boolean =>
    answered.some(({ tool, outcome }) => tool === name && outcome.ms < SLOW_MS);
  await exploration.run(generatedTools(context).filter((tool) => isQuick(tool) && !endsTheServer(tool)));
  return { caller, answered: exploration.attempts.filter(succeeded), exploration };
}

/** For a law, which compares answers: until it is done, no write of another check can change them. */
export async function onQuietStage<Result>(
  context: Context,
  judge: (stage: Stage) => Promise<Result>,
  options?: SessionOptions,
): Promise<Result> {
  // Their writes need the lock too.
  await context.observe(validCalls);
  return withNoOtherWrites(context, async () => {
    const caller = new Caller(context, options, true);
    try {
      return await judge(await stageFor(context, caller));
    } finally {
      caller.release();
    }
  });
}
