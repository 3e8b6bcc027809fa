import type { Context } from "../../contracts/core/context.js";
import { ServerFault, Skip } from "../../contracts/core/outcome.js";
import { whenAborted } from "../../contracts/core/time.js";
import type { Resolved } from "../config/resolve.js";
import type { Redact } from "../report/redact.js";
import { Scope } from "../target/scope.js";
import { Target } from "../target/target.js";
import { UsageError } from "../usage-error.js";
import { type SetupOptions, withSetup } from "./setup.js";
import { withStop } from "./stop.js";

/** Gives `work` the context that a check would get. There is no verdict here, so a server's fault ends the command. */
export function withServer<Result>(
  resolved: Resolved,
  options: SetupOptions,
  work: (context: Context, redact: Redact) => Promise<Result>,
): Promise<Result> {
  const onTarget = async (target: Target, redact: Redact): Promise<Result> => {
    const scope = new Scope(target.pool, "scenario.answers");
    try {
      if (target.probed.catalogFault) throw target.probed.catalogFault;
      // With no check to read them, the replies of a long recording need not be kept.
      await target.listenFor([]);
      const done = target.scoped(scope, (context) => work(context, redact)).then((result) => ({ result }));
      const first = await Promise.race([done, whenAborted(target.setup.stop)]);
      if (typeof first === "string") throw new UsageError(`no scenario was written, because ${first}`);
      return first.result;
    } catch (error) {
      throw error instanceof ServerFault || error instanceof Skip
        ? new UsageError(error.message, scope.lastStderr())
        : error;
    }
  };
  return withStop(resolved.config.maxSeconds, options.signal, (stop) =>
    withSetup(
      resolved,
      (setup, redact) => Target.with({ ...setup, stop }, (target) => onTarget(target, redact)),
      options,
    ),
  );
}
