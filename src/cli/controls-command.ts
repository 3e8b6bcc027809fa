import { existsSync } from "node:fs";
import { TARGET_KEYS } from "../config/merge.js";
import { type Invocation, resolveConfig } from "../config/resolve.js";
import { runResolvedControls } from "../controls/run-controls.js";
import { runResolvedMutants } from "../controls/run-mutants.js";
import { renderControls } from "../report/controls-terminal.js";
import { renderMutants } from "../report/mutants.js";
import { EXIT_CODES } from "../report/report.js";
import { present, showNotes, showProgress, showStatus, USE_COLOUR } from "./output.js";
import { requireOutputs } from "./require-outputs.js";
import { stopSignal } from "./signals.js";
import { STARTER } from "./starter.js";

export async function controlsCommand(invocation: Invocation, fault: string | undefined): Promise<number> {
  const resolved = await resolveConfig(invocation);
  // A config's own `json` is where the gate's report goes.
  requireOutputs(resolved, { json: invocation.json });
  showNotes(resolved.notes);
  showStatus("starting the server");
  const report = await runResolvedControls(resolved, { fault, onProgress: showProgress, signal: stopSignal() }).finally(
    () => showStatus(""),
  );
  present(report, renderControls(report, USE_COLOUR, { verbose: resolved.config.verbose }), invocation.json);
  return EXIT_CODES[report.verdict];
}

export async function mutantsCommand(invocation: Invocation, count: string): Promise<number> {
  const hasTarget = invocation.config || TARGET_KEYS.some((key) => invocation[key]);
  const resolved = await resolveConfig(
    !hasTarget && existsSync(STARTER.config) ? { ...invocation, config: STARTER.config } : invocation,
  );
  requireOutputs(resolved, { json: invocation.json });
  showNotes(resolved.notes);
  showStatus("measuring the lines that the scenarios run");
  const options = { onProgress: showProgress, signal: stopSignal() };
  const report = await runResolvedMutants(resolved, Number(count), options).finally(() => showStatus(""));
  present(report, renderMutants(report, USE_COLOUR, { verbose: resolved.config.verbose }), invocation.json);
  return EXIT_CODES[report.verdict];
}
