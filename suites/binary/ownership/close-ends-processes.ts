import { defineBinaryCheck } from "../../../contracts/binary/check.js";
import { POLICY } from "../../../contracts/core/check.js";
import { type Finding, judged, Skip } from "../../../contracts/core/outcome.js";
import type { Child } from "../../../contracts/core/process.js";
import {
  graceFor,
  type Leftovers,
  leftoverFindings,
  leftoversOf,
  requireVisibleServer,
} from "../../kit/processes/ending.js";
import { fakesClose } from "./faults.js";
import { watchNewcomers } from "./newcomers.js";
import { judgeResources, requireSuccess, type Subject } from "./resources.js";

export const closeEndsProcesses = defineBinaryCheck({
  id: "ownership.close-ends-processes",
  claim: "Closing a resource ends the processes that opening it started.",
  source: POLICY,
  needs: ["resources", "processes"],
  counts: "processes",
  run: (context) =>
    judgeResources(context, async (subject) => {
      const child = subject.session.child as Child;
      const graceMs = graceFor(context);
      requireVisibleServer(child);
      const { started, ...leftovers } = await openAndClose(subject, child, graceMs);
      if (started === 0) throw new Skip("opening it starts no process");
      const findings = leftoverFindings(leftovers, subject.name, "its close was answered and");
      // A helper that serves every resource may rightly stay. It is told from a leak by not coming twice.
      const { survivors } = leftovers;
      const isShared =
        survivors.length > 0 &&
        !survivors.some(({ name }) => name === subject.name) &&
        (await openAndClose(subject, child, graceMs)).survivors.length === 0;
      const advice = "End the resource's processes, and wait for them, before you answer its close.";
      return judged(
        started,
        findings.map((finding): Finding => ({ ...finding, advice, ...(isShared && { severity: "warn" }) })),
      );
    }),
  controls: [fakesClose("close-does-nothing")],
});

async function openAndClose(
  { open }: Subject,
  child: Child,
  graceMs: number,
): Promise<{ started: number } & Leftovers> {
  const newcomers = watchNewcomers(child);
  const { close } = await open();
  const started = newcomers().length;
  requireSuccess("its close", await close());
  return { started, ...(await leftoversOf(newcomers, graceMs)) };
}
