import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import type { ProcessInfo } from "../../contracts/core/process.js";

function whyNoProc(): string | undefined {
  if (process.platform !== "linux") return "watching processes needs Linux";
  const isOurs = orNothing(() => readlinkSync("/proc/self")) === String(process.pid);
  return isOurs
    ? undefined
    : "watching processes needs a /proc of this pid namespace; mount one, as unshare --mount-proc does";
}

/** The pids in another namespace's /proc are not those that we could signal. */
export const WHY_NO_PROC = whyNoProc();
export const HAS_PROC = WHY_NO_PROC === undefined;

/** A process can vanish between any two reads, so every read here may come back empty. */
export function orNothing<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function readProc(pid: number, file: string): string | undefined {
  // Only for UTF-8 does Node read a file of unknown size without a new buffer of 64 KiB.
  return orNothing(() => readFileSync(`/proc/${pid}/${file}`, "utf8"));
}

/** `fields` starts at the state. The name before it may hold spaces and brackets. */
export function readStat(pid: number, thread?: string): { name: string; fields: string[] } | undefined {
  const stat = readProc(pid, thread ? `task/${thread}/stat` : "stat");
  if (!stat) return undefined;
  const nameEnd = stat.lastIndexOf(")");
  return { name: stat.slice(stat.indexOf("(") + 1, nameEnd), fields: stat.slice(nameEnd + 2).split(" ") };
}

/** /proc counts in hundredths of a second, whatever the kernel's own tick. */
const TICK_MS = 10;

/** The user and system time of a process, and that of the children which it has waited for, and theirs. */
export function cpuTimesIn({ fields }: { fields: string[] }): { ownCpuMs: number; reapedCpuMs: number } {
  const msAt = (index: number): number => (Number(fields[index]) + Number(fields[index + 1])) * TICK_MS;
  return { ownCpuMs: msAt(11), reapedCpuMs: msAt(13) };
}

/** Undefined once the process is gone. A zombie counts as gone: an orphan can stay one for seconds. */
export function inspect(pid: number): (ProcessInfo & { session: number }) | undefined {
  const stat = readStat(pid);
  if (!stat) return undefined;
  const { name, fields } = stat;
  // A process whose main thread has exited looks like one, and lives on in its other threads.
  if (fields[0] === "X" || (fields[0] === "Z" && Number(fields[17]) <= 1)) return undefined;
  return { pid, name, parent: Number(fields[1]), session: Number(fields[3]), startTime: Number(fields[19]) };
}

export function allPids(): number[] {
  return (orNothing(() => readdirSync("/proc")) ?? []).map(Number).filter(Number.isInteger);
}

export function threadsOf(pid: number): string[] {
  return orNothing(() => readdirSync(`/proc/${pid}/task`)) ?? [];
}

/** Once the main thread has exited, only the others show it. */
export function environmentOf(pid: number): string | undefined {
  return readProc(pid, "environ") || readProc(pid, `task/${threadsOf(pid).at(-1)}/environ`);
}

/** The pid by which a process knows itself, in its own namespace. */
export function ownPidOf(pid: number): number {
  return Number(readProc(pid, "status")?.match(/^NSpid:.*\s(\d+)$/m)?.[1] ?? pid);
}

/** The TCP sockets in a process's network. `name` is what a descriptor of one links to. */
function tcpSockets(pid: number, table: string): { name: string; port: number; peerPort: number; state: string }[] {
  const portIn = (address: string): number => Number.parseInt(address.slice(-4), 16);
  return (readProc(pid, `net/${table}`)?.split("\n") ?? []).map((line) => {
    const [, local = "", peer = "", state = "", ...rest] = line.trim().split(/\s+/);
    return { name: `socket:[${rest[5]}]`, port: portIn(local), peerPort: portIn(peer), state };
  });
}

export function listensOn(pid: number, port: number): boolean {
  const LISTENING = "0A";
  const sockets = ["tcp", "tcp6"]
    .flatMap((table) => tcpSockets(pid, table))
    .filter((socket) => socket.state === LISTENING && socket.port === port);
  return holdsSocket(
    pid,
    sockets.map(({ name }) => name),
  );
}

/** The socket in a process's network that connects these two ports. */
export function socketAt(pid: number, port: number, peerPort: number): string | undefined {
  const find = (table: string): string | undefined =>
    tcpSockets(pid, table).find((socket) => socket.port === port && socket.peerPort === peerPort)?.name;
  return find("tcp") ?? find("tcp6");
}

export function holdsSocket(pid: number, names: string[]): boolean {
  const descriptors = orNothing(() => readdirSync(`/proc/${pid}/fd`)) ?? [];
  return descriptors.some((fd) => names.includes(orNothing(() => readlinkSync(`/proc/${pid}/fd/${fd}`)) ?? ""));
}

/** The kernel lists children by the thread that forked them. */
export function childrenOf(pid: number): number[] {
  return threadsOf(pid).flatMap((thread) => readProc(pid, `task/${thread}/children`)?.match(/\d+/g)?.map(Number) ?? []);
}

export function stdinOf(pid: number): string | undefined {
  return orNothing(() => readlinkSync(`/proc/${pid}/fd/0`));
}

export function stdoutOf(pid: number): string | undefined {
  return orNothing(() => readlinkSync(`/proc/${pid}/fd/1`));
}

export function bytesWrittenBy(pid: number): number {
  return Number(readProc(pid, "io")?.match(/wchar: (\d+)/)?.[1] ?? 0);
}

export function queuedMsOf(pid: number): number {
  return Number(readProc(pid, "schedstat")?.split(" ")[1] ?? 0) / 1e6;
}

export function residentBytes(pid: number): number {
  return Number(readProc(pid, "status")?.match(/^VmRSS:\s*(\d+)/m)?.[1] ?? 0) * 1024;
}

export function sendSignal(pid: number, signal: NodeJS.Signals): void {
  orNothing(() => process.kill(pid, signal));
}
