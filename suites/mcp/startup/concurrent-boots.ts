import { type Control, defineCheck, POLICY } from "../../../contracts/core/check.js";
import { judged, ServerFault, Skip } from "../../../contracts/core/outcome.js";
import type { Child } from "../../../contracts/core/process.js";
import { crashOn } from "../../kit/faults/on-the-wire.js";
import { type Boot, bootTogether, unanswered, untimedBoot } from "./boot.js";
import { budgetMs, figuresOf, inWords, overBudget, readyMs } from "./figures.js";
import { isHandshake, slowed } from "./slowed.js";

const COPIES = 5;

export const concurrentBoots = defineCheck({
  id: "startup.concurrent-boots",
  claim: "Five copies that are launched at once all finish their boot within the budget.",
  source: POLICY,
  needs: ["launch"],
  counts: "boots",
  phase: "alone",
  async run(context) {
    if (context.server.singleCopy) throw new Skip("only one copy of this server runs at a time");
    const outcomes = await bootTogether(context, COPIES, { timed: true });
    const boots = outcomes.filter((outcome): outcome is Boot => !(outcome instanceof ServerFault));
    const failure = outcomes.find((outcome) => outcome instanceof ServerFault);
    if (failure) {
      // This throws if one alone fails too.
      await context.observe(untimedBoot);
      const message = `${COPIES - boots.length} of ${COPIES} did not finish, though one alone does: ${failure.message}`;
      return judged(COPIES, {
        code: "boot-failed",
        subject: "unfinished",
        signature: failure.code,
        message,
        exchange: failure.exchange,
      });
    }
    const figures = figuresOf(boots);
    const slowestMs = Math.round(Math.max(...boots.map(readyMs)));
    return {
      ...judged(COPIES, overBudget(`the slowest of ${COPIES} boots`, slowestMs, budgetMs(context.settings))),
      skipped: unanswered(boots),
      notes: [`${inWords(figures)} · slowest ${slowestMs} ms`],
      measurements: { ...figures, slowestMs },
    };
  },
  controls: [
    inTheLastCopy((isLast) =>
      slowed("fifth-boot-waits", "budget", (exchange, wire) => isLast(wire.child) && isHandshake(exchange)),
    ),
    inTheLastCopy((isLast) => crashOn("fifth-boot-dies", (_, wire) => isLast(wire.child))),
  ],
});

/** A fault that only the copy launched beside four others has. */
function inTheLastCopy(faultFor: (isLast: (child: Child | undefined) => boolean) => Control): Control {
  return {
    name: faultFor(() => false).name,
    plant(ports, ...rest) {
      const running = new Set<Child>();
      let last: Child | undefined;
      const start: typeof ports.start = (launch) => {
        const child = ports.start(launch);
        if (running.add(child).size === COPIES) last = child;
        void child.exited.then(() => running.delete(child));
        return child;
      };
      return faultFor((child) => last !== undefined && child === last).plant({ ...ports, start }, ...rest);
    },
  };
}
