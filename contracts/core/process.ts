import type { LaunchApi } from "./api.js";
import type { ProjectFile } from "./project-file.js";

export interface Launch {
  command: string[];
  /** Added to the few variables that every server inherits. */
  env: Record<string, string>;
  cwd?: string;
  /** From `Ports.prepare`. They are filled in as the process starts, so `command` and `env` stay as they were written. */
  placeholders?: Record<string, string>;
  /** From `Ports.prepare`, under `--sandbox`. */
  sandbox?: LaunchSandbox;
  /** From `Ports.start`, where the stand-in sees its requests. */
  api?: LaunchApi;
  /** A command that will run beside it, so the sandbox shows what that names too. */
  laterCommand?: string[];
  /** It is to have a fresh copy of the services to itself. */
  ownServices?: boolean;
  /** From `Ports.prepare`: which copy that is. */
  services?: symbol;
  /** In the sandbox, its process ids and inode numbers start this much later than usual, and its disk is another. */
  idOffset?: number;
  /** In the sandbox, it starts in its usual folder with this path put before it, as in a checkout somewhere else. */
  pathPrefix?: string;
  /** In the sandbox, the launches of one group share their files and see each other's processes. */
  group?: string;
  /** The port on which it will serve HTTP, which tells the server from its launcher. */
  listensOn?: number;
}

export interface LaunchSandbox {
  /** Folders that it may write to: those that its command and variables name, `${scratch}`, and its `cwd`. */
  readonly folders: string[];
  /** The files and folders that it does not see, because a checkout would not hold them. */
  readonly hidden: string[];
  /** The real path of its `cwd`, if it may write there. */
  readonly project?: string;
  projectFiles(): ProjectFile[];
  /** Puts a file where the server will see it. It throws if the place is read-only, or behind a link. */
  write(path: string, content: Uint8Array): void;
  /** The same for a symbolic link. */
  link(path: string, target: string): void;
  /** Undefined unless a text file of at most 1 MiB is there, with no link on the way to it. */
  readText(path: string): string | undefined;
  /** Every place where it can write, as the gate reaches it. */
  writableAreas(): WritableArea[];
  /** By path, each file that was changed, deleted, made or copied in. */
  writtenFiles(): Map<string, WrittenFile>;
  /** What was tried since the last call. All launches of a run share one network. */
  networkAttempts(): Promise<NetworkAttempts>;
}

export interface WritableArea {
  folder: string;
  /** If `folder` is an overlay: the real folder below it, and the one that holds the changes. */
  overlay?: { lower: string; upper: string };
}

export interface WrittenFile {
  /** Of its content, or the word `deleted`. */
  digest: string;
  /** This machine has no such file. */
  isNew?: boolean;
  /** How much larger it is than the original, if there is one. */
  addedBytes: number;
}

export interface NetworkAttempts {
  /** The names that were looked up. */
  hosts: string[];
  outsideAddress: boolean;
  /** A port of the loopback on which nothing listens. */
  closedPort: boolean;
}

export function wasCutOff({ hosts, outsideAddress, closedPort }: NetworkAttempts): boolean {
  return hosts.length > 0 || outsideAddress || closedPort;
}

export interface ProcessInfo {
  pid: number;
  /** In the sandbox, the pid by which the process knows itself. */
  ownPid?: number;
  parent: number;
  /** In clock ticks since boot. With the pid, it names a process for good. */
  startTime: number;
  name: string;
}

export interface Exit {
  code: number | null;
  signal: string | null;
}

export interface Child {
  readonly launch: Launch;
  /** Undefined if the program could not be started. In the sandbox it is that of a helper, outside `processTree`. */
  readonly pid: number | undefined;
  readonly sandbox?: LaunchSandbox;
  write(text: string): void;
  endInput(): void;
  /** Hands over stdout line by line. Attach before the first await. */
  onLine(listener: (line: string) => void): void;
  onStderrLine(listener: (line: string) => void): void;
  lastStderr(): string[];
  /** What stdout holds after its last line end, such as a prompt. */
  unfinishedLine?(): string;
  /** The end of the process that was started, which may be only a launcher. */
  readonly exited: Promise<Exit>;
  /** Resolves, with the cause in words, once no more output will come. */
  readonly silent: Promise<string>;
  /** The living processes of this launch, detached and re-parented ones included, parents first. Linux only. */
  processTree(): ProcessInfo[];
  /** The member that really serves: behind `npx` or a shell it is not the first. */
  server(): ProcessInfo | undefined;
  /** Resolves once the server has nothing to do, or soon if it never rests. Outside Linux, at once. */
  atRest(): Promise<void>;
  /** How long the server's main thread has so far waited for a core. 0 where that is not known. */
  queuedMs(): number;
  /** Signals a member of the tree, by default the server. */
  signal(signal: NodeJS.Signals, member?: ProcessInfo): void;
  /** Ends the whole tree, politely at first. */
  stop(): Promise<void>;
  /** `stop` has finished. */
  readonly isStopped?: boolean;
}

export interface CommandResult {
  exit: Exit;
  stdout: string;
}

export interface CommandRun {
  readonly child: Child;
  /** Signals the command itself: neither a launcher before it nor a tool that it started. */
  interrupt(signal: NodeJS.Signals): void;
  /** Throws a `ServerFault` if the command does not end in time, by default that of a request. */
  finish(patienceMs?: number): Promise<CommandResult>;
}

/** A PTY with a shell of ours on it. */
export interface Terminal {
  readonly path: string;
  /** As `stty -g` showed them at the start. */
  readonly settings: string;
  readonly child: Child;
  /** Types a line and waits for the shell's answer: the settings now, or undefined if none comes. */
  roundTrip(): Promise<string | undefined>;
}
