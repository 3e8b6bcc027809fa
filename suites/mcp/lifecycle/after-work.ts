import { defineCheck, POLICY, spec } from "../../../contracts/core/check.js";
import type { Context, Observation } from "../../../contracts/core/context.js";
import { caught, judged, Skip } from "../../../contracts/core/outcome.js";
import type { Child } from "../../../contracts/core/process.js";
import { inTurn } from "../../kit/calls/caller.js";
import { answeredCalls } from "../../kit/calls/working-call.js";
import { ignoresEof, ignoresSigterm, inTheProcess, leaksChild } from "../../kit/faults/in-the-process.js";
import { endServer, graceFor, outlived, type Trigger } from "../../kit/processes/ending.js";
import { type Ended, judgeLeaks } from "./endings.js";

/** Leaks show only after real work, so the session repeats every call that is known to answer. */
async function serverAfterWork(context: Context): Promise<Child> {
  const calls = await answeredCalls(context);
  const session = await context.session();
  session.retire();
  for (const call of calls) {
    // A tool that has used up `--max-calls` is no reason to leave the ending unjudged.
    await inTurn(context, call.tool, () => session.call(call.tool, call.args)).catch(caught(Skip));
  }
  return session.child as Child;
}

function endingBy(trigger: Trigger): Observation<Ended> {
  return async function afterWork(context) {
    const child = await serverAfterWork(context);
    return { ...(await endServer(child, trigger, graceFor(context))), child };
  };
}

const endingByEof = endingBy("stdin EOF");
const endingBySigterm = endingBy("SIGTERM");

export const exitOnEof = defineCheck({
  id: "lifecycle.exit-on-eof",
  claim: "After real work, the end of stdin ends the server within the grace period.",
  source: spec("2026-07-28", "basic/transports/stdio#shutdown"),
  needs: ["stdio"],
  counts: "endings",
  shares: [{ rank: "replays", observation: endingByEof, calls: ({ samples }) => 2 * Math.max(1, samples) }],
  run: async ({ observe }) => judged(1, outlived(await observe(endingByEof))),
  controls: [ignoresEof],
});

export const cleanExit = defineCheck({
  id: "lifecycle.clean-exit",
  claim: "The end of stdin is an ordinary ending: the server exits with code 0.",
  source: POLICY,
  needs: ["stdio"],
  counts: "endings",
  advisory: true,
  async run({ observe }) {
    const { exit, child, trigger } = await observe(endingByEof);
    if (!exit) throw new Skip(`the server did not exit after ${trigger}`);
    if (exit.code === 0) return judged(1);
    return judged(1, {
      code: "unclean-exit",
      subject: trigger,
      signature: exit.signal ?? `code ${exit.code}`,
      message: `${await child.silent}, as when its clean-up throws`,
    });
  },
  controls: [
    inTheProcess("crash-in-clean-up", (child, fired) => ({
      endInput() {
        fired();
        child.signal("SIGKILL");
      },
    })),
  ],
});

export const noLeakAfterEof = defineCheck({
  id: "lifecycle.no-leak-after-eof",
  claim: "After the end of stdin, nothing that the server started is left, detached or not.",
  source: POLICY,
  needs: ["processes", "stdio"],
  counts: "processes",
  run: async ({ observe }) => judgeLeaks(await observe(endingByEof)),
  controls: [leaksChild],
});

export const exitOnSigterm = defineCheck({
  id: "lifecycle.exit-on-sigterm",
  claim: "After real work, SIGTERM ends the server within the grace period.",
  source: POLICY,
  needs: ["processes"],
  counts: "endings",
  run: async ({ observe }) => judged(1, outlived(await observe(endingBySigterm))),
  controls: [ignoresSigterm],
});

export const noLeakAfterSigterm = defineCheck({
  id: "lifecycle.no-leak-after-sigterm",
  claim: "After SIGTERM, nothing that the server started is left, detached or not.",
  source: POLICY,
  needs: ["processes"],
  counts: "processes",
  run: async ({ observe }) => judgeLeaks(await observe(endingBySigterm)),
  controls: [leaksChild],
});
