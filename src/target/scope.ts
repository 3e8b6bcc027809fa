import type { Child } from "../../contracts/core/process.js";
import type { Holder, RpcSession } from "../driver/session.js";
import type { TraceLine } from "../report/report.js";
import type { SessionPool } from "./session-pool.js";

const TRACE_LINES = 8;

/** What one check or observation holds, so that it can be given back, and what it saw, for the report. */
export class Scope implements Holder {
  private readonly lines: TraceLine[] = [];
  private readonly sessions = new Set<RpcSession>();
  private readonly children = new Set<Child>();
  private readonly everUsed: Child[] = [];
  private readonly observers: Scope[] = [];
  private readonly observed: Scope[] = [];

  constructor(
    private readonly pool: SessionPool,
    private readonly checkId?: string,
    /** Whose share of `--max-calls` its calls come from. */
    readonly name = checkId,
  ) {}

  hold(session: RpcSession): RpcSession {
    this.sessions.add(session);
    if (session.child) {
      this.children.delete(session.child);
      this.everUsed.push(session.child);
    }
    return session;
  }

  started(child: Child): void {
    this.children.add(child);
    this.everUsed.push(child);
  }

  observe(other: Scope): void {
    this.observed.push(other);
    other.observers.push(this);
  }

  /** Of several checks that share an observation, the first by name, so that timing has no say. */
  readonly shownBy = (): string | undefined =>
    this.checkId ?? this.observers.map((observer) => observer.shownBy()).sort()[0];

  trace(direction: TraceLine["direction"], line: string): void {
    if (this.lines.push({ direction, line }) > TRACE_LINES) this.lines.shift();
  }

  lastTrace(): TraceLine[] {
    return [...this.observed.flatMap((other) => other.lastTrace()), ...this.lines].slice(-TRACE_LINES);
  }

  lastStderr(): string[] {
    const tails = [...this.observed, ...this.everUsed].map((source) => source.lastStderr());
    return tails.findLast((lines) => lines.length > 0) ?? [];
  }

  lastChild(): Child | undefined {
    return this.everUsed.at(-1);
  }

  release(session: RpcSession): void {
    if (this.sessions.delete(session)) this.pool.release(session);
  }

  releaseAll(): void {
    for (const session of this.sessions) this.release(session);
    for (const child of this.children) this.pool.inBackground(child.stop());
    this.children.clear();
  }
}
