import { relative } from "node:path";
import { counted } from "../../contracts/core/wording.js";
import { type Invocation, resolveConfig } from "../config/resolve.js";
import { leftOutLines } from "../record/new-scenarios.js";
import { type Recording, recordScenarios } from "../record/record.js";
import { renderJson } from "../report/json.js";
import { linesSummary } from "../report/lines.js";
import { plainText } from "../report/plain-text.js";
import { EXIT_CODES } from "../report/report.js";
import { UsageError } from "../usage-error.js";
import { measureLines, writeLcov } from "./measure-lines.js";
import { say, showStatus, writeEach, writeOutput } from "./output.js";
import { dateLines, whyNothingRecorded, withSandboxChoice } from "./recording-advice.js";
import { requireOutputs } from "./require-outputs.js";

export async function recordCommand(invocation: Invocation, fresh = false): Promise<number> {
  const resolved = await resolveConfig(invocation, { isRecording: true });
  // A config's `json` is where the gate's report goes.
  const { json, lcov } = invocation;
  const [path, ...more] = [resolved.config.scenarios ?? []].flat();
  if (typeof path !== "string" || more.length > 0)
    throw new UsageError("record needs one file to write: --scenarios FILE");
  requireOutputs(resolved, { json, lcov });
  try {
    const recording = await recordScenarios(resolved, path, { fresh, onProgress: showStatus });
    const hasScenarios = recording.scenarios > 0;
    const why = hasScenarios ? [] : await whyNothingRecorded(resolved, recording);
    const coverage = hasScenarios
      ? await measureLines(await resolveConfig({ ...invocation, onlyTools: undefined }), resolved.config.maxSeconds)
      : {};
    showStatus("");
    const text = `${[...recordingLines(recording), ...linesSummary(coverage), ...why].map(plainText).join("\n")}\n`;
    writeEach([
      () => say(text, json === "-" || lcov === "-"),
      () => json && writeOutput(json, renderJson({ ...recording, coverage })),
      () => writeLcov(lcov, coverage),
    ]);
    // With --fresh, new scenarios were asked for.
    return recording.written || (hasScenarios && !fresh) ? EXIT_CODES.pass : EXIT_CODES.none;
  } catch (error) {
    showStatus("");
    throw withSandboxChoice(error, resolved);
  }
}

function recordingLines(recording: Recording): string[] {
  const { file, written, kept, scenarios, steps, bytes, tools, leftOut, stopped } = recording;
  const path = relative(".", file);
  const size = `${counted(steps, "step")} in ${counted(scenarios, "scenario")}, ${Math.ceil(bytes / 1024)} KiB`;
  const holds = `${size}. They call ${tools.recorded} of ${counted(tools.listed, "tool")}.`;
  const why = [
    ...leftOutLines(leftOut),
    ...dateLines(recording, file),
    ...(stopped ? [`It stopped early, because ${stopped}. Run it again to add the tools that are missing.`] : []),
  ];
  if (kept > 0)
    return [
      `${written ? `Added ${counted(scenarios - kept, "scenario")} to ${path}. It has` : `Nothing was added to ${path}. It has`} ${holds}`,
      ...why,
      "What was there is unchanged. The gate's --update-scenarios accepts changed answers, and record --fresh starts over.",
    ];
  if (!written) return [`No real answer could be recorded, so ${path} was not written.`];
  return [`Wrote ${path}: ${holds}`, ...why, `Commit it, and give the gate --scenarios ${path}`];
}
