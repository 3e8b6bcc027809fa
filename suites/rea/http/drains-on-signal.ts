import type { BoundServer } from "../../../contracts/core/binding.js";
import { combined, judged, Skip, skipping } from "../../../contracts/core/outcome.js";
import type { Child } from "../../../contracts/core/process.js";
import type { Session } from "../../../contracts/core/session.js";
import { eventually } from "../../../contracts/core/time.js";
import type { ReaContext } from "../../../contracts/rea/check.js";
import { defineReaCheck, upstream } from "../../../contracts/rea/check.js";
import { watchNewcomers } from "../../binary/ownership/newcomers.js";
import { inTheProcess, leaksChild } from "../../kit/faults/in-the-process.js";
import { endServer, graceFor } from "../../kit/processes/ending.js";
import { judgeEnding } from "../../mcp/lifecycle/endings.js";
import { reaEndpoint } from "./endpoint.js";

const EXIT_CODE = 143;

/** Begins to open a resource, and returns as soon as a process of it shows. False if none does. */
async function startProcess(context: ReaContext, session: Session, child: Child): Promise<boolean> {
  const resource = Object.values(context.binding.resources ?? {}).find(({ needsTerminal }) => !needsTerminal);
  const path = context.ports.files.which("true");
  if (!resource || !path) return false;
  const newcomers = watchNewcomers(child);
  let calls = 0;
  let isOver = false;
  void context
    .through(session, (server) => {
      // Only the start is sent: REA never ends a GDB that was interrupted in a command.
      const call: BoundServer["call"] = (tool, args) =>
        ++calls === 1 ? server.call(tool, args) : Promise.reject(new Skip("not sent"));
      return resource.open({ ...server, call }, { path });
    })
    .catch(() => undefined)
    .then(() => (isOver = true));
  await eventually(context.settings.timeoutMs, () => isOver || newcomers().length > 0);
  return newcomers().length > 0;
}

export const drainsOnSignal = defineReaCheck({
  id: "http.drains-on-signal",
  claim: "On SIGTERM, also while a call starts a process, the server exits with 143 and leaves nothing.",
  source: upstream("src/main.ts", "src/server/http/serveStreamableHttp.ts"),
  needs: ["processes", "http"],
  counts: "rules",
  async run(context) {
    const { session } = await reaEndpoint(context);
    const child = session.child as Child;
    session.offTheRecord();
    const started = await startProcess(context, session, child);
    const ending = await endServer(child, "SIGTERM", graceFor(context));
    const call = started
      ? judged(1)
      : skipping({ subject: "running call", reason: "no call that starts a process could be made" });
    const wrongCode = ending.exit &&
      ending.exit.code !== EXIT_CODE && {
        code: "wrong-exit-code",
        subject: "exit code",
        message: await child.silent,
        expected: EXIT_CODE,
      };
    return combined([call, judged(1, wrongCode), await judgeEnding({ ...ending, child }, "SIGTERM")]);
  },
  controls: [
    inTheProcess("no-signal-handler", (child, fired) => ({
      signal(_, member) {
        fired();
        child.signal("SIGKILL", member);
      },
    })),
    leaksChild,
  ],
});
