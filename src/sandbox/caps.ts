import { readdirSync, readFileSync } from "node:fs";
import { orNothing, readProc } from "../driver/proc.js";

const DEFAULT_MEMORY_MIB = 4096;
const MOST_PROCESSES = 512;
const MOST_THREADS = 8192;
const WATCH_MS = 200;

/**
 * Calls `end` once the processes listed in a launch's own /proc pass a cap, and returns how to stop watching.
 * A cgroup would need rights that few users have, and the kernel's limits on memory hold only for each process alone.
 */
export function watchCaps(proc: string, end: (why: string) => void, memoryMiB = DEFAULT_MEMORY_MIB): () => void {
  const timer = setInterval(() => {
    const pids = (orNothing(() => readdirSync(proc)) ?? []).filter((name) => /^\d+$/.test(name));
    if (pids.length > MOST_PROCESSES)
      return end(`the sandbox ended the server, which had over ${MOST_PROCESSES} processes`);
    const usedKiB = pids.reduce((sum, pid) => sum + ownMemoryKiB(`${proc}/${pid}/status`), 0);
    if (usedKiB > memoryMiB * 1024)
      end(`the sandbox ended the server, which used over ${memoryMiB} MiB of memory (see sandbox.memoryMiB)`);
  }, WATCH_MS).unref();
  return () => clearInterval(timer);
}

/** Mapped files are left out, since the system can take those pages back. */
function ownMemoryKiB(status: string): number {
  const sizes = (orNothing(() => readFileSync(status, "utf8")) ?? "").matchAll(
    /^(?:RssAnon|RssShmem|VmSwap):\s*(\d+)/gm,
  );
  return [...sizes].reduce((sum, [, size]) => sum + Number(size), 0);
}

/** For `prlimit`. It stops a flood of processes between two looks, though the kernel exempts root. */
export function threadLimitFlag(): string {
  const ours = Number(readProc(process.pid, "limits")?.match(/^Max processes\s+(\d+)/m)?.[1] ?? Infinity);
  return `--nproc=${Math.min(ours, MOST_THREADS)}`;
}
