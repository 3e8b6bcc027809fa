import type { ProcessInfo } from "../../contracts/core/process.js";
import {
  allPids,
  bytesWrittenBy,
  childrenOf,
  environmentOf,
  inspect,
  listensOn,
  residentBytes,
  sendSignal,
  stdinOf,
  stdoutOf,
} from "./proc.js";

/**
 * The processes that descend from one launch, each known by pid and start time. A process joins when it is seen as
 * a member's child, or is in the launch's session, or carries the launch's mark in its environment. The mark finds
 * a daemon that detached and lost its parent between two looks.
 */
export class ProcessTree {
  private readonly startTimes = new Map<number, number>();
  readonly rootStart: number;
  private readonly stdin: string | undefined;

  constructor(
    private readonly root: number,
    private readonly mark: string,
    { startTime } = { startTime: inspect(root)?.startTime ?? 0 },
  ) {
    this.rootStart = startTime;
    this.stdin = stdinOf(root);
    this.startTimes.set(root, this.rootStart);
  }

  /** The members that a walk from the known ones finds, parents first. Cheap enough to poll. */
  walk(): ProcessInfo[] {
    const living: ProcessInfo[] = [];
    // A Map's iterator also visits what is added on the way.
    for (const [pid, startTime] of this.startTimes) {
      const member = inspect(pid);
      if (member?.startTime !== startTime) {
        this.startTimes.delete(pid);
        continue;
      }
      living.push(member);
      for (const child of childrenOf(pid).map(inspect)) {
        if (child?.parent === pid) this.startTimes.set(child.pid, child.startTime);
      }
    }
    return living;
  }

  members(): ProcessInfo[] {
    // While a member is in the session, the kernel cannot give its number to another.
    const sessionIsOurs = this.walk().some(({ pid }) => inspect(pid)?.session === this.root);
    for (const pid of allPids()) {
      const other = this.startTimes.has(pid) ? undefined : inspect(pid);
      if (!other || other.startTime < this.rootStart) continue;
      if ((sessionIsOurs && other.session === this.root) || environmentOf(pid)?.includes(this.mark)) {
        this.startTimes.set(pid, other.startTime);
      }
    }
    return this.walk();
  }

  /** The deepest member that reads the server's stdin and has written as much as we heard. A helper that inherits it has not. */
  talker(bytesHeard: number): ProcessInfo | undefined {
    const living = this.walk();
    const talkers = living.filter(({ pid }) => bytesHeard > 0 && bytesWrittenBy(pid) >= bytesHeard);
    const stdin = this.serverStdin(living);
    return talkers.findLast(({ pid }) => stdinOf(pid) === stdin);
  }

  listenerOn(port: number): ProcessInfo | undefined {
    return this.members().find(({ pid }) => listensOn(pid, port));
  }

  /** Ours, except in a pipeline such as `tee log | server`, where the largest stage is taken for the server. */
  private serverStdin(living: ProcessInfo[]): string | undefined {
    const [stages] = living
      .filter(({ pid }) => stdinOf(pid) === this.stdin)
      .map((first) => ({ first, siblings: living.filter(({ parent }) => parent === first.parent) }))
      .filter(({ first, siblings }) => siblings.some(({ pid }) => stdinOf(pid) === stdoutOf(first.pid)))
      .map(({ siblings }) => siblings);
    const largest = stages?.toSorted((one, other) => residentBytes(other.pid) - residentBytes(one.pid))[0];
    return largest ? stdinOf(largest.pid) : this.stdin;
  }

  signal({ pid, startTime }: ProcessInfo, signal: NodeJS.Signals): void {
    if (this.startTimes.get(pid) === startTime && inspect(pid)?.startTime === startTime) sendSignal(pid, signal);
  }
}
