import { type BinaryContext, defineBinaryCheck } from "../../../contracts/binary/check.js";
import { POLICY } from "../../../contracts/core/check.js";
import { combined, judged, judgePart, type Outcome, Skip } from "../../../contracts/core/outcome.js";
import type { Child } from "../../../contracts/core/process.js";
import type { Session } from "../../../contracts/core/session.js";
import { ignoresEof, ignoresSigterm, leaksChild } from "../../kit/faults/in-the-process.js";
import {
  endServer,
  graceFor,
  leaked,
  outlived,
  requireVisibleServer,
  type Trigger,
} from "../../kit/processes/ending.js";
import { eachResource, NO_DEBUGGEE, prepared, type Subject, systemProgram, withResource } from "./resources.js";

export const eofWhileOpen = defineBinaryCheck({
  id: "ownership.eof-while-open",
  claim: "With a resource open, stdin EOF ends the server and leaves no process behind.",
  source: POLICY,
  needs: ["resources", "processes"],
  counts: "processes",
  run: (context) => judgeShutdown(context, "stdin EOF"),
  controls: [ignoresEof, leaksChild],
});

export const sigtermWhileOpen = defineBinaryCheck({
  id: "ownership.sigterm-while-open",
  claim: "With a resource open, SIGTERM ends the server and leaves no process behind.",
  source: POLICY,
  needs: ["resources", "processes"],
  counts: "processes",
  run: (context) => judgeShutdown(context, "SIGTERM"),
  controls: [ignoresSigterm, leaksChild],
});

/** Far longer than the check, and no harm if the gate itself is killed. */
const SLEEP_SECONDS = "600";

/** Ends a server with its resources open, and then with each debuggee running. */
async function judgeShutdown(context: BinaryContext<"resources">, trigger: Trigger): Promise<Outcome> {
  const usable = new Map<string, (session: Session) => Subject>();
  const unusable = await eachResource(context, (name) =>
    judgePart(name, async () => {
      usable.set(name, await prepared(context, name));
      return judged(0);
    }),
  );
  const endWithOpen = async (names: string[], subject: string, fresh: boolean): Promise<Outcome> => {
    const session = await context.session({ fresh });
    const wasUsed = !session.fresh;
    session.retire();
    const outcome = await judgePart(subject, async () => {
      for (const name of names) await usable.get(name)?.(session).open();
      return end(context, session, trigger, subject);
    }).finally(() => session.release());
    // A used process saves a launch, but what is wrong in it may be an earlier check's doing.
    return wasUsed && outcome.findings.length > 0 ? endWithOpen(names, subject, true) : outcome;
  };
  // One launch clears them all. Only where something is wrong does each get its own, to show which it is.
  const together =
    usable.size > 1 ? await judgePart("all", () => endWithOpen([...usable.keys()], "all", false)) : judged(0);
  const allClear = together.compared > 0 && together.findings.length === 0;
  const each = await eachResource(context, async (name) => {
    if (!usable.has(name)) return judged(0);
    const subject = `${name} · open`;
    const idle = allClear ? judged(0) : await judgePart(subject, () => endWithOpen([name], subject, usable.size > 1));
    return fails(idle) ? idle : combined([idle, await judgeBusy(context, name, trigger)]);
  });
  const onlyTogether = each.findings.length === 0 && together.findings.length > 0;
  return combined([unusable, each, allClear || onlyTogether ? together : judged(0)]);
}

function fails({ findings }: Outcome): boolean {
  return findings.some(({ severity }) => !severity);
}

async function judgeBusy(context: BinaryContext<"resources">, name: string, trigger: Trigger): Promise<Outcome> {
  const { resources, promises } = context.binding;
  const run = resources[name]?.debuggee?.run;
  if (!run) return judged(0);
  const subject = `${name} · with a running debuggee`;
  return judgePart(subject, () =>
    withResource(context, name, { fresh: true }, async ({ session, open }) => {
      session.retire();
      const { id } = await open();
      const program = { path: systemProgram(context, "sleep"), argument: SLEEP_SECONDS };
      if (!(await context.through(session, (server) => run(server, id, program)))) throw new Skip(NO_DEBUGGEE);
      // A contract that refuses to close a busy debugger does not say what a shutdown does with one.
      const softened = promises?.busyCloseIsRefused && { severity: "warn" as const };
      const { compared, findings } = await end(context, session, trigger, subject);
      return judged(
        compared,
        findings.map((finding) => ({ ...finding, ...softened })),
      );
    }),
  );
}

async function end(context: BinaryContext, session: Session, trigger: Trigger, subject: string): Promise<Outcome> {
  const child = session.child as Child;
  requireVisibleServer(child);
  session.offTheRecord();
  const ending = await endServer(child, trigger, graceFor(context));
  return judged(ending.seenAlive, outlived(ending, subject), leaked(ending, subject));
}
