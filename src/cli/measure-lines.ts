import { whenAborted } from "../../contracts/core/time.js";
import type { Resolved } from "../config/resolve.js";
import { linesReport, renderLcov } from "../report/lines.js";
import type { GateReport, LinesReport } from "../report/report.js";
import { withStop } from "../run/stop.js";
import { UsageError } from "../usage-error.js";
import { showNotes, showStatus, writeOutput } from "./output.js";

/**
 * Replays the scenarios once more, with the instrument, so that no verdict ever depends on it. It has what is left of
 * `maxSeconds` since the command started, and a failure costs only the figure.
 */
export async function measureLines(
  resolved: Resolved,
  maxSeconds: number | undefined,
  signal?: AbortSignal,
): Promise<LinesReport> {
  const { settings } = resolved;
  if (settings.scenarios.length === 0) return { linesNotMeasured: "there are no scenarios" };
  if (!settings.command) return { linesNotMeasured: "the gate does not start this server" };
  const secondsLeft = maxSeconds && maxSeconds - process.uptime();
  const outOfTime = { linesNotMeasured: "--max-seconds left no time for it" };
  if (secondsLeft !== undefined && secondsLeft <= 0) return outOfTime;
  showStatus("measuring the lines that the scenarios run");
  const [{ openServerCode }, { measureScenarios }, { withServer }] = await Promise.all([
    import("../coverage/open.js"),
    import("../coverage/scenarios.js"),
    import("../run/with-server.js"),
  ]);
  return withStop(secondsLeft, signal, async (stop) => {
    const measured = withServer(resolved, { signal: stop }, async (context, redact) => {
      const code = await openServerCode(context);
      if ("reason" in code) return redact(linesReport(code));
      const { scenariosOf } = await measureScenarios(context, code);
      return redact(linesReport(code.lines(scenariosOf.keys())));
    });
    const report = await measured.catch((error: unknown): LinesReport => {
      if (error instanceof UsageError)
        return { linesNotMeasured: `the server failed under the instrument: ${error.message}` };
      throw error;
    });
    if (signal?.aborted) return { linesNotMeasured: await whenAborted(signal) };
    return stop.aborted ? outOfTime : report;
  }).finally(() => showStatus(""));
}

export function withLines(report: GateReport, lines: LinesReport): GateReport {
  return { ...report, coverage: { ...report.coverage, ...lines } };
}

export function writeLcov(path: string | undefined, { code }: LinesReport): void {
  if (path && code) writeOutput(path, renderLcov(code));
  else if (path) showNotes([`${path} was not written, since no lines were measured`]);
}
