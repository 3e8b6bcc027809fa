import { type ChildProcessWithoutNullStreams, type StdioOptions, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { delimiter, join } from "node:path";
import { LIMITS, MIB } from "../../contracts/core/limits.js";
import { filledLaunch } from "../../contracts/core/placeholders.js";
import type { Child, Exit, Launch, LaunchSandbox, ProcessInfo } from "../../contracts/core/process.js";
import { eventually, within } from "../../contracts/core/time.js";
import { atExit } from "./at-exit.js";
import { untilAtRest } from "./at-rest.js";
import { readLines } from "./lines.js";
import { HAS_PROC, inspect, ownPidOf, queuedMsOf } from "./proc.js";
import { ProcessTree } from "./process-tree.js";

/** What the official SDKs pass to a server. */
const INHERITED =
  process.platform === "win32"
    ? "APPDATA HOMEDRIVE HOMEPATH LOCALAPPDATA PATH PROCESSOR_ARCHITECTURE PROGRAMFILES SYSTEMDRIVE SYSTEMROOT TEMP USERNAME USERPROFILE"
    : "HOME LOGNAME PATH SHELL TERM USER";
const STDERR_LINES = 20;
const STDERR_LINE_BYTES = 4000;

export function environmentFor(named: Record<string, string>): Record<string, string | undefined> {
  return { ...Object.fromEntries(INHERITED.split(" ").map((name) => [name, process.env[name]])), ...named };
}

/** What a launch's surroundings add to it. */
export interface Enclosure {
  /** The way into the sandbox. Its command leaves two helpers above the launched process. */
  entry?: { command(command: string[]): string[]; env: Record<string, string>; stdio: StdioOptions };
  /** Called once the whole tree has ended. */
  release?(): void;
  /** Why the surroundings ended the launch, if they did. */
  whyEnded?(): string | undefined;
}

/** The mark is a folder at the end of PATH that never exists, because children inherit PATH when they drop the rest. */
export function startChild(launch: Launch, scratchFolder: string, enclosure: Enclosure = {}): Child {
  const { entry } = enclosure;
  const filled = filledLaunch(launch);
  const env = environmentFor({ ...entry?.env, ...filled.env });
  const mark = join(scratchFolder, randomUUID());
  if (HAS_PROC) env.PATH = [env.PATH, mark].filter(Boolean).join(delimiter);
  const [program = "", ...args] = entry?.command(filled.command) ?? filled.command;
  // Its own session keeps the terminal's Ctrl-C from the server: we end it ourselves, and all that it started.
  const options = { env, cwd: launch.cwd, detached: process.platform === "linux", stdio: entry?.stdio };
  return new TrackedChild(launch, spawn(program, args, options) as ChildProcessWithoutNullStreams, mark, enclosure);
}

function cannotStart([program = ""]: string[], { code, message }: { code?: string; message: string }): string {
  const why = { ENOENT: "no such program", EACCES: "permission denied" }[code ?? ""] ?? message;
  const isOneWord = code === "ENOENT" && /\s/.test(program);
  return `cannot start ${program}: ${why}${isOneWord ? "; give the program and each argument as a word of its own" : ""}`;
}

class TrackedChild implements Child {
  pid: number | undefined;
  readonly sandbox?: LaunchSandbox;
  readonly exited: Promise<Exit>;
  readonly silent: Promise<string>;
  isStopped = false;
  unfinishedLine?: () => string;
  private readonly tracked?: ProcessTree;
  private readonly stderrTail: string[] = [];
  private readonly lineListeners: ((line: string) => void)[] = [];
  private readonly stderrListeners: ((line: string) => void)[] = [];
  private readonly watch: NodeJS.Timeout;
  private readonly withdraw: () => void;
  private bytesHeard = 0;
  private stopping?: Promise<void>;
  private cause?: string;

  constructor(
    readonly launch: Launch,
    private readonly process: ChildProcessWithoutNullStreams,
    mark: string,
    private readonly enclosure: Enclosure,
  ) {
    const { pid = 0 } = process;
    this.pid = process.pid;
    this.sandbox = launch.sandbox;
    if (HAS_PROC && pid) this.tracked = new ProcessTree(pid, mark);
    this.withdraw = atExit(() => this.kill(), this.tracked && { pid, startTime: this.tracked.rootStart, mark });
    this.watch = setInterval(() => this.tracked?.walk(), 200).unref();
    // A write to a dead server fails; `silent` reports the death.
    process.stdin.on("error", () => {});
    this.exited = new Promise((resolve) => {
      process.on("exit", (code, signal) => resolve({ code, signal }));
      process.on("error", (error: NodeJS.ErrnoException) => {
        this.cause = cannotStart(launch.command, error);
        resolve({ code: null, signal: null });
      });
    });
    this.readOutput();
    this.silent = this.whySilent();
  }

  private readOutput(): void {
    const onLine = (line: string): void => {
      this.bytesHeard += line.length;
      for (const listener of this.lineListeners) listener(line);
    };
    this.unfinishedLine = readLines(this.process.stdout, LIMITS.messageBytes, onLine, () => {
      this.cause = `the server wrote over ${LIMITS.messageBytes / MIB} MiB without a line break`;
      this.process.stdout.destroy();
    });
    const onStderr = (line: string): void => {
      if (line.trim() && this.stderrTail.push(line) > STDERR_LINES) this.stderrTail.shift();
      for (const listener of this.stderrListeners) listener(line);
    };
    readLines(this.process.stderr, STDERR_LINE_BYTES, onStderr, (start) => onStderr(`${start}…`));
  }

  private async whySilent(): Promise<string> {
    const closed = (stream: NodeJS.ReadableStream): Promise<void> => new Promise((done) => stream.on("close", done));
    const [stdout, stderr] = [closed(this.process.stdout), closed(this.process.stderr)];
    await Promise.race([stdout, this.exited]);
    // A leaked child can hold the pipes open for ever, and a server can close stdout and live on.
    if (!this.cause) await within(1000, Promise.all([stdout, stderr, this.exited]));
    const { exitCode, signalCode } = this.process;
    if (this.enclosure.entry && this.stderrTail.at(-1)?.startsWith("nsenter: failed to execute")) {
      this.pid = undefined;
      this.cause = cannotStart(this.launch.command, { code: exitCode === 127 ? "ENOENT" : "EACCES", message: "" });
    }
    this.cause ??= this.enclosure.whyEnded?.();
    if (this.cause) return this.cause;
    if (signalCode) return `the server was killed by ${signalCode}`;
    return exitCode === null ? "the server closed its stdout" : `the server exited with code ${exitCode}`;
  }

  write(text: string): void {
    this.process.stdin.write(text);
  }

  endInput(): void {
    this.process.stdin.end();
  }

  onLine(listener: (line: string) => void): void {
    this.lineListeners.push(listener);
  }

  onStderrLine(listener: (line: string) => void): void {
    this.stderrListeners.push(listener);
  }

  lastStderr(): string[] {
    return [...this.stderrTail];
  }

  processTree(): ProcessInfo[] {
    const members = this.tracked?.members() ?? [];
    if (!this.enclosure.entry) return members;
    const isHelper = ({ pid, parent }: ProcessInfo): boolean => pid === this.process.pid || parent === this.process.pid;
    return members.filter((member) => !isHelper(member)).map((member) => ({ ...member, ownPid: ownPidOf(member.pid) }));
  }

  server(): ProcessInfo | undefined {
    const { listensOn } = this.launch;
    const found = listensOn ? this.tracked?.listenerOn(listensOn) : this.tracked?.talker(this.bytesHeard);
    const isLaunched = ({ pid, parent }: ProcessInfo): boolean =>
      (this.enclosure.entry ? inspect(parent)?.parent : pid) === this.process.pid;
    return found ?? this.tracked?.walk().find(isLaunched);
  }

  async atRest(): Promise<void> {
    const server = this.server();
    if (server) await untilAtRest(server.pid);
  }

  queuedMs(): number {
    const server = this.server();
    return server ? queuedMsOf(server.pid) : 0;
  }

  signal(signal: NodeJS.Signals, member = this.server()): void {
    if (member) this.tracked?.signal(member, signal);
    else this.process.kill(signal);
  }

  stop(): Promise<void> {
    this.stopping ??= this.escalate();
    return this.stopping;
  }

  /** The protocol's order: EOF, then SIGTERM, then SIGKILL. A server may have state to save, or a container to end. */
  private async escalate(): Promise<void> {
    this.lineListeners.length = 0;
    this.endInput();
    await within(250, this.exited);
    for (const member of this.processTree()) this.signal("SIGTERM", member);
    if (!this.tracked) this.process.kill("SIGTERM");
    await within(1000, this.exited);
    await eventually(250, () => !this.tracked?.walk().length);
    this.kill();
    await within(1000, this.exited);
    clearInterval(this.watch);
    this.enclosure.release?.();
    this.withdraw();
    this.isStopped = true;
    for (const stream of this.process.stdio) stream?.destroy();
  }

  /** Repeats, because a member can fork between the look and the signal. */
  private kill(): void {
    this.process.kill("SIGKILL");
    const deadline = performance.now() + 2000;
    for (let left = this.processTree(); left.length > 0 && performance.now() < deadline; left = this.processTree()) {
      for (const member of left) this.signal("SIGKILL", member);
    }
  }
}
