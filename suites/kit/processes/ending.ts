import type { Context } from "../../../contracts/core/context.js";
import { groupBy } from "../../../contracts/core/lists.js";
import { type Finding, ServerFault, Skip } from "../../../contracts/core/outcome.js";
import type { Child, Exit, ProcessInfo } from "../../../contracts/core/process.js";
import { eventually, LATE, seconds, within } from "../../../contracts/core/time.js";
import { relayOf } from "../../../engine/guess/relays.js";

export type Trigger = "stdin EOF" | "SIGTERM";

/** What outlasts one grace period only warns, since load can cause that. What outlasts this many fails. */
export const PERIODS_TO_FAIL = 3;

export interface Leftovers {
  /** What still ran when the last grace period was over. */
  survivors: ProcessInfo[];
  /** What outlasted the first grace period and then left, with the time from the start of the watch. */
  stragglers: { name: string; ms: number }[];
}

export interface Ending extends Leftovers {
  trigger: Trigger;
  graceMs: number;
  /** Undefined if the server outlived all the grace periods. */
  exit?: Exit;
  exitMs: number;
  /** How many processes were seen alive before the trigger. */
  seenAlive: number;
}

/** Throws a `Skip` where the launched program only relays to a server that /proc does not show as its child. */
export function requireVisibleServer(child: Child): void {
  const client = relayOf(child);
  if (client) throw new Skip(`${client} hides the server's processes`);
}

/** A server that is slow to start may finish loading its handlers before it leaves. */
export function graceFor({ settings, server }: Pick<Context, "settings" | "server">): number {
  return Math.max(settings.graceMs, Math.round(2 * server.bootMs));
}

/** Waits for the processes that `living` lists to end, for up to `PERIODS_TO_FAIL` grace periods. */
export async function leftoversOf(living: () => ProcessInfo[], graceMs: number): Promise<Leftovers> {
  const started = performance.now();
  const lastSeen = new Map<number, { name: string; ms: number }>();
  let survivors: ProcessInfo[] = [];
  await eventually(graceMs * PERIODS_TO_FAIL, () => {
    // The time is taken first, so that a pause of ours is never put down to a process.
    const ms = performance.now() - started;
    survivors = living();
    if (ms > graceMs) for (const { pid, name } of survivors) lastSeen.set(pid, { name, ms });
    return survivors.length === 0;
  });
  for (const { pid } of survivors) lastSeen.delete(pid);
  return { survivors, stragglers: [...lastSeen.values()] };
}

/** Ends a server as a host would, and watches what is left. */
export async function endServer(child: Child, trigger: Trigger, graceMs: number): Promise<Ending> {
  const seenAlive = child.processTree().length;
  // A script may have left after it put an HTTP server in the background.
  const isInBackground = (await within(0, child.exited)) !== LATE;
  const server = child.server();
  if (isInBackground && !(child.launch.listensOn && server))
    throw new ServerFault(trigger, `before ${trigger}, ${await child.silent}`, undefined, "exited-early");
  const limitMs = graceMs * PERIODS_TO_FAIL;
  const started = performance.now();
  const hasLeft = trigger === "SIGTERM" ? terminate(child, server, limitMs) : child.endInput();
  const exiting = async (): Promise<Pick<Ending, "exit" | "exitMs">> => {
    const exit = isInBackground && !(await hasLeft) ? LATE : await within(limitMs, child.exited);
    return { exit: exit === LATE ? undefined : exit, exitMs: performance.now() - started };
  };
  const [exited, leftovers] = await Promise.all([exiting(), leftoversOf(() => child.processTree(), graceMs)]);
  return { trigger, graceMs, seenAlive, ...exited, ...leftovers };
}

/** Whether a server behind a launcher has left in time. */
async function terminate(child: Child, server: ProcessInfo | undefined, limitMs: number): Promise<boolean> {
  child.signal("SIGTERM", server);
  if (!server) return false;
  const hasLeft = await eventually(limitMs, () => !child.processTree().some(({ pid }) => pid === server.pid));
  // What stands between us and a server that has left, such as `cat |`, may rightly wait for EOF.
  if (hasLeft) child.endInput();
  return hasLeft;
}

const HOW_TO_EXIT: Record<Trigger, string> = {
  "stdin EOF": "When stdin ends, close the timers, sockets and child processes that keep the server alive.",
  SIGTERM: "A SIGTERM handler replaces the default exit, so it must end the process itself.",
};

export function outlived({ exit, exitMs, trigger, graceMs }: Ending, subject: string = trigger): Finding | undefined {
  if (exit && exitMs <= graceMs) return undefined;
  const advice = HOW_TO_EXIT[trigger];
  if (!exit) {
    const message = `the server was still running ${seconds(graceMs * PERIODS_TO_FAIL)} after ${trigger}`;
    return { code: "no-exit", subject, message, advice };
  }
  const message = `the server took ${seconds(exitMs)} to exit after ${trigger}, and a host may kill it sooner`;
  return { code: "slow-exit", subject, message, advice, severity: "warn", intermittent: true };
}

/** While the server itself lives, its children are no leak of their own. */
export function leaked(ending: Ending, subject: string = ending.trigger): Finding[] {
  if (!ending.exit) return [];
  // Those that left with a slow server are part of its own warning.
  const stragglers = ending.stragglers.filter(({ ms }) => ms > ending.exitMs + ending.graceMs / 10);
  return leftoverFindings({ ...ending, stragglers }, subject, `after ${ending.trigger} the server exited and`);
}

/** One finding for each name. `how` begins the message, as in "the command ended and". */
export function leftoverFindings({ survivors, stragglers }: Leftovers, subject: string, how: string): Finding[] {
  const advice = "End each child process before the server exits, detached ones too.";
  const names = survivors.map(({ name }) => name).sort();
  const leaks = [...groupBy(names, (name) => name)].map(([name, copies]): Finding => {
    const message = `${how} left running: ${copies.join(", ")}`;
    return { code: "process-leaked", subject, signature: name, message, advice, expected: [], actual: copies };
  });
  const late = [...groupBy(stragglers, ({ name }) => name)].map(([name, copies]): Finding => {
    const message = `${how} left ${name}, which took ${seconds(Math.max(...copies.map(({ ms }) => ms)))} to end`;
    return {
      code: "process-lingered",
      subject,
      signature: name,
      message,
      advice,
      severity: "warn",
      intermittent: true,
    };
  });
  return [...leaks, ...late];
}
