import { relative } from "node:path";
import { groupBy } from "../../contracts/core/lists.js";
import { counted, firstFew } from "../../contracts/core/wording.js";
import { type Invocation, resolveConfig } from "../config/resolve.js";
import { type Recording, recordScenarios } from "../record/record.js";
import { renderJson } from "../report/json.js";
import { linesSummary } from "../report/lines.js";
import { plainText } from "../report/plain-text.js";
import { EXIT_CODES } from "../report/report.js";
import { UsageError } from "../usage-error.js";
import { measureLines, writeLcov } from "./measure-lines.js";
import { say, showStatus, writeEach, writeOutput } from "./output.js";
import { whyNothingRecorded, withSandboxChoice } from "./recording-advice.js";
import { requireOutputs } from "./require-outputs.js";

export async function recordCommand(invocation: Invocation): Promise<number> {
  const resolved = await resolveConfig(invocation, { isRecording: true });
  // A config's `json` is where the gate's report goes.
  const { json, lcov } = invocation;
  const [path, ...more] = [resolved.config.scenarios ?? []].flat();
  if (typeof path !== "string" || more.length > 0)
    throw new UsageError("record needs one file to write: --scenarios FILE");
  requireOutputs(resolved, { json, lcov });
  try {
    const recording = await recordScenarios(resolved, path, { onProgress: showStatus });
    const why = recording.written ? [] : await whyNothingRecorded(resolved, recording);
    const coverage = recording.written ? await measureLines(await resolveConfig(invocation)) : {};
    showStatus("");
    const text = `${[...recordingLines(recording), ...linesSummary(coverage), ...why].map(plainText).join("\n")}\n`;
    writeEach([
      () => say(text, json === "-" || lcov === "-"),
      () => json && writeOutput(json, renderJson({ ...recording, coverage })),
      () => writeLcov(lcov, coverage),
    ]);
    return recording.written ? EXIT_CODES.pass : EXIT_CODES.none;
  } catch (error) {
    showStatus("");
    throw withSandboxChoice(error, resolved);
  }
}

function recordingLines(recording: Recording): string[] {
  const { file, written, scenarios, steps, bytes, tools } = recording;
  const path = relative(".", file);
  if (!written) return [`No real answer could be recorded, so ${path} was not written.`];
  const size = `${counted(steps, "step")} in ${counted(scenarios, "scenario")}, ${Math.ceil(bytes / 1024)} KiB`;
  return [
    `Wrote ${path}: ${size}. They call ${tools.recorded} of ${counted(tools.listed, "tool")}.`,
    ...leftOutLines(recording),
    `Commit it, and give the gate --scenarios ${path}`,
  ];
}

export function leftOutLines({ leftOut }: Recording): string[] {
  return [...groupBy(leftOut, ({ reason }) => reason)].map(([reason, same]) => {
    const subjects = same.map(({ subject }) => subject);
    return `  Left out ${firstFew(subjects, 8)}: ${reason}`;
  });
}
