import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

// Extra certificates slow every start of Node, and any other locale slows readelf: both would flatter the ratios.
const ENVIRONMENT = { ...process.env, NODE_EXTRA_CA_CERTS: undefined, LC_ALL: "C" };

export function programPath(name) {
  return fileURLToPath(new URL(`programs/${name}`, import.meta.url));
}

/** The CPU time of all the processes below this one that have ended. The kernel counts it in hundredths of a second. */
function childrenCpuMs() {
  const fields = readFileSync("/proc/self/stat", "utf8").split(") ").at(-1).split(" ");
  return (Number(fields[13]) + Number(fields[14])) * 10;
}

/** Resolves to the wall and CPU time. Any other exit code throws, since a quick failure is no result. */
export async function run({ argv: [program, ...args], exitCodes = [0], cwd, prepare }, variables = {}) {
  prepare?.();
  const [start, cpuBefore] = [performance.now(), childrenCpuMs()];
  const env = { ...ENVIRONMENT, ...variables };
  const child = spawn(program, args, { cwd, env, stdio: ["ignore", "ignore", "pipe"] });
  const stop = () => child.kill();
  process.once("exit", stop);
  let stderr = "";
  child.stderr.on("data", (chunk) => {
    stderr += chunk;
  });
  const [code, signal] = await once(child, "close").finally(() => process.off("exit", stop));
  const wallMs = performance.now() - start;
  if (exitCodes.includes(code)) return { wallMs, cpuMs: childrenCpuMs() - cpuBefore };
  throw new Error(`${[program, ...args].join(" ")} ended with ${code ?? signal}\n${stderr.trim().slice(-2000)}`);
}

/** For each command: the median of `runs` turns, its peak memory and, if it is the gate, its report. */
export async function measure(commands, runs, folder) {
  const results = [];
  for (const command of commands) results.push({ ...(await observe(command, folder)), times: [] });
  for (let turn = 0; turn < runs; turn++) {
    // The order rotates, so that no command always follows the same one.
    for (const step of commands.keys()) {
      const index = (turn + step) % commands.length;
      results[index].times.push(await run(commands[index]));
    }
  }
  const medians = (times) => ({
    wallMs: median(times.map(({ wallMs }) => wallMs)),
    cpuMs: median(times.map(({ cpuMs }) => cpuMs)),
  });
  return results.map(({ times, ...result }) => (times.length > 0 ? { ...result, ...medians(times) } : result));
}

/** One run that warms the caches, and pays for the probes so that the timed runs need not. */
async function observe(command, folder) {
  const [program, ...args] = command.argv;
  if (program !== process.execPath) return { label: command.label, ...(await run(command)) };
  const [peakFile, reportFile] = [join(folder, "peak"), join(folder, "report.json")];
  if (command.isGate) args.splice(1, 0, "--json", reportFile);
  const argv = [program, "--require", programPath("record-peak.cjs"), ...args];
  const times = await run({ ...command, argv }, { BENCHMARK_PEAK_FILE: peakFile });
  const report = command.isGate ? JSON.parse(readFileSync(reportFile, "utf8")) : undefined;
  return { label: command.label, ...times, peakMiB: Number(readFileSync(peakFile, "utf8")) / 1024, report };
}

function median(values) {
  const sorted = values.toSorted((left, right) => left - right);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
