import { sum } from "../../contracts/core/lists.js";
import type { Child } from "../../contracts/core/process.js";
import type { Session } from "../../contracts/core/session.js";
import { cpuTimesIn, readStat } from "../driver/proc.js";

const LOOK_EVERY_MS = 100;
/** A mutant may work or wait this many times as long as the server itself ever did, and at least as long as below. */
const PATIENCE_FACTOR = 5;
const FOR_A_VERDICT: Cost = { workMs: 1000, waitMs: 3000 };
/** For a search among many mutants, where a slow one that is taken for a hang costs little. */
export const QUICK: Cost = { workMs: 400, waitMs: 300 };

/** What a request has cost so far. Neither figure grows while the server only waits for its turn on a busy machine. */
interface Cost {
  /** The CPU time of the server's processes. */
  workMs: number;
  /** The time in which none of them wanted to run. */
  waitMs: number;
}

/** Ends a mutated server that hangs, long before a request would time out. */
export class HangWatch {
  private readonly most: Record<"request" | "start", Cost> = {
    request: { workMs: 0, waitMs: 0 },
    start: { workMs: 0, waitMs: 0 },
  };

  /** Learns from a session of the unchanged server, just started, how long its requests may take. */
  learnFrom(session: Session, startedInMs: number): void {
    const { child } = session;
    if (!child) return;
    raise(this.most.start, { workMs: usageOf(child).workMs, waitMs: startedInMs });
    aroundRequests(session, (request) => watch(child, request, (cost) => raise(this.most.request, cost)));
  }

  guard(session: Session, least = FOR_A_VERDICT): void {
    aroundRequests(session, (request) => this.guarded("request", session, request, least));
  }

  /** `work` fails as it does for any server that dies. */
  guarded<Result>(
    phase: "request" | "start",
    { child }: Session,
    work: Promise<Result>,
    least = FOR_A_VERDICT,
  ): Promise<Result> {
    if (!child) return work;
    return watch(child, work, (cost) => {
      const isOver = (key: keyof Cost): boolean =>
        cost[key] > Math.max(least[key], PATIENCE_FACTOR * this.most[phase][key]);
      if (isOver("workMs") || isOver("waitMs")) kill(child);
    });
  }
}

export function kill(child: Child | undefined): void {
  for (const member of child?.processTree() ?? []) child?.signal("SIGKILL", member);
}

function raise(most: Cost, cost: Cost): void {
  most.workMs = Math.max(most.workMs, cost.workMs);
  most.waitMs = Math.max(most.waitMs, cost.waitMs);
}

function aroundRequests(session: Session, wrap: <Result>(request: Promise<Result>) => Promise<Result>): void {
  const request = session.request.bind(session);
  session.request = (...given) => wrap(request(...given));
}

/** Most requests are answered before the first look, and cost nothing to watch. */
async function watch<Result>(child: Child, work: Promise<Result>, onCost: (cost: Cost) => void): Promise<Result> {
  let workAtFirstLook: number | undefined;
  let waitMs = 0;
  const timer = setInterval(() => {
    const { workMs, isWaiting } = usageOf(child);
    workAtFirstLook ??= workMs;
    if (isWaiting) waitMs += LOOK_EVERY_MS;
    onCost({ workMs: workMs - workAtFirstLook, waitMs });
  }, LOOK_EVERY_MS);
  try {
    return await work;
  } finally {
    clearInterval(timer);
  }
}

function usageOf(child: Child): { workMs: number; isWaiting: boolean } {
  const stats = child.processTree().flatMap(({ pid }) => readStat(pid) ?? []);
  const times = stats.map(cpuTimesIn).map(({ ownCpuMs, reapedCpuMs }) => ownCpuMs + reapedCpuMs);
  return { workMs: sum(times), isWaiting: stats.every(({ fields }) => fields[0] === "S") };
}
