import { sum } from "../../contracts/core/lists.js";
import { pause } from "../../contracts/core/time.js";
import { cpuTimesIn, readStat, threadsOf } from "./proc.js";

const LOOK_EVERY_MS = 2;
/** One look is not enough, since work may pass from one thread to another while they are read. */
const QUIET_LOOKS = 2;
/** A process that never rests is given up after this much work, or on a busy machine after this long. */
const MOST = { cpuMs: 300, ms: 3000 };

/** Waits until no thread of a process runs, waits for a core or waits for a disk. Load cannot make it look idle. */
export async function untilAtRest(pid: number): Promise<void> {
  const deadline = performance.now() + MOST.ms;
  let firstCpuMs: number | undefined;
  for (let quietLooks = 0; performance.now() < deadline; await pause(LOOK_EVERY_MS)) {
    const threads = threadsOf(pid).flatMap((thread) => readStat(pid, thread) ?? []);
    const cpuMs = sum(threads.map((thread) => cpuTimesIn(thread).ownCpuMs));
    firstCpuMs ??= cpuMs;
    quietLooks = threads.some(({ fields: [state] }) => state === "R" || state === "D") ? 0 : quietLooks + 1;
    if (quietLooks === QUIET_LOOKS || cpuMs - firstCpuMs > MOST.cpuMs) return;
  }
}
