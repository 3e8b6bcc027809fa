import { cpuTimesIn, readProc, readStat } from "../../driver/proc.js";

const FORKED_WITHOUT_EXEC = 0x40;

export interface Usage {
  ownCpuMs: number;
  /** Of the children that it has waited for, and theirs. */
  reapedCpuMs: number;
  residentBytes: number;
  highestResidentBytes: number;
  /** It still runs its parent's program, on its parent's pages. */
  isForkedCopy: boolean;
}

export function usageOf(pid: number): Usage | undefined {
  const [stat, status = ""] = [readStat(pid), readProc(pid, "status")];
  if (!stat) return undefined;
  const { fields } = stat;
  const bytes = (line: RegExp): number => Number(line.exec(status)?.[1] ?? 0) * 1024;
  return {
    ...cpuTimesIn(stat),
    residentBytes: bytes(/^VmRSS:\s+(\d+)/m),
    highestResidentBytes: bytes(/^VmHWM:\s+(\d+)/m),
    isForkedCopy: (Number(fields[6]) & FORKED_WITHOUT_EXEC) !== 0,
  };
}
