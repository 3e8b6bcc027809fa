import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import type { LineCoverage, Mutant } from "../../contracts/core/code.js";
import type { Context } from "../../contracts/core/context.js";
import type { Scenario } from "../../contracts/core/scenario.js";
import { whenAborted } from "../../contracts/core/time.js";
import { canOverlap, describeFailure, isRed, runScenarios, type ScenarioRun } from "../../engine/play/run-scenarios.js";
import { type Invocation, type Resolved, resolveGiven } from "../config/resolve.js";
import { measureScenarios } from "../coverage/scenarios.js";
import type { InstrumentedCode } from "../coverage/server-code.js";
import type { RunOptions } from "../gate/gate.js";
import { linesReport } from "../report/lines.js";
import type { MutantResult, MutantsReport } from "../report/mutants.js";
import type { Redact } from "../report/redact.js";
import type { LinesReport } from "../report/report.js";
import { withStop } from "../run/stop.js";
import { withServer } from "../run/with-server.js";
import { UsageError } from "../usage-error.js";

type Judgement = Pick<MutantResult, "verdict" | "reason">;

interface MutantJudge {
  code: InstrumentedCode;
  lines: LineCoverage;
  judge(mutant: Mutant): Promise<Judgement>;
}

/** Plants `count` mutants in the server's own code, one at a time, and replays the scenarios that run each. */
export async function runMutants(
  invocation: Invocation,
  count: number,
  options: RunOptions = {},
): Promise<MutantsReport> {
  return runResolvedMutants(await resolveGiven(invocation), count, options);
}

export async function runResolvedMutants(
  given: Resolved,
  count: number,
  options: RunOptions = {},
): Promise<MutantsReport> {
  const { settings, config } = given;
  if (!Number.isSafeInteger(count) || count < 1) throw new UsageError("--mutants must be a whole number above 0");
  if (settings.scenarios.length === 0)
    throw new UsageError('--mutants needs scenarios to replay: give it the config that "init" wrote, or --scenarios');
  // A mutant may turn off the very test that keeps a tool from deleting real files.
  const sandboxed = { ...given, settings: { ...settings, sandbox: settings.sandbox ?? { paths: [] } } };
  const results: MutantResult[] = [];
  let found: { available: number; coverage: LinesReport } | undefined;

  const plantAll = async (context: Context, redact: Redact, stop: AbortSignal): Promise<void> => {
    const { code, lines, judge } = await mutantJudge(context);
    const all = code.mutants(settings.seed);
    if (all.length === 0) throw new UsageError("the server's own code has nothing to change; name it with --source");
    found = { available: all.length, coverage: redact(linesReport(lines)) };
    const chosen = all.slice(0, count);
    await pLimit(canOverlap(context) ? availableParallelism() : 1).map(chosen, async (mutant) => {
      if (stop.aborted) return;
      const { file, line, from, to, kind } = mutant;
      options.onProgress?.({ done: results.length, total: chosen.length, current: `${file}:${line}` });
      const judgement = await judge(mutant);
      // A server that is ended with the run has caught nothing.
      if (!stop.aborted)
        results.push(redact({ file, line, from, to, ...judgement, kind, ...code.surroundingsOf(mutant) }));
    });
  };

  return withStop(config.maxSeconds, options.signal, async (stop) => {
    await withServer(sandboxed, { ...options, signal: stop }, (context, redact) =>
      plantAll(context, redact, stop),
    ).catch((error: unknown) => {
      if (!stop.aborted) throw error;
    });
    const stopped = stop.aborted && { reason: await whenAborted(stop) };
    const isFailed = config.strict && results.some(({ verdict }) => verdict === "survived");
    return {
      formatVersion: 1,
      verdict: isFailed ? "fail" : stopped ? "none" : "pass",
      ...(stopped && { stopped }),
      seed: settings.seed,
      controls: [],
      ...found,
      mutants: results.toSorted(byPosition),
    };
  });
}

/** Learns which scenarios run which code. */
export async function mutantJudge(context: Context): Promise<MutantJudge> {
  const code = await (await import("../coverage/open.js")).openServerCode(context);
  if ("reason" in code) throw new UsageError(`no mutant can be planted, because ${code.reason}`);
  if (code.language !== "javascript")
    throw new UsageError("mutants are planted only in JavaScript; for the lines that the scenarios run, use --lcov");
  const { runs, scenariosOf } = await measureScenarios(context, code);
  const lines = code.lines(scenariosOf.keys());
  if ("reason" in lines) throw new UsageError(`no mutant can be planted, because ${lines.reason}`);
  // A scenario that fails anyway would seem to catch every mutant. The instrument's pauses alone may have upset it,
  // and a mutant runs without those, so it is tried again as the gate would.
  const suspects = runs.filter(isRed).map(({ scenario }) => scenario);
  const again = await runScenarios(context, suspects, { retries: true });
  const red = again.find(isRed);
  if (red)
    throw new UsageError(`the scenarios must pass in the sandbox before a mutant is planted, but ${whyRed(red)}`);
  const flaky = again.flatMap(({ scenario, flake }) => (flake ? scenario : []));
  const steady = context.settings.scenarios.filter((one) => !flaky.includes(one));
  const first = [...(scenariosOf.values().next().value ?? [])].find((one) => steady.includes(one));
  const control = first && (await runScenarios(code.unmutated(context), [first])).find(isRed);
  if (control) throw new UsageError(`no mutant can be planted: with its files loaded by our hooks, ${whyRed(control)}`);
  const judge = async (mutant: Mutant): Promise<Judgement> => {
    const running = scenariosOf.get(mutant.block);
    if (!running) return { verdict: "not-run", reason: "no scenario runs this code" };
    // What also runs at start-up runs for every scenario.
    const scenarios = steady.filter((one) => running.has(one) || code.runsAtStartUp(mutant));
    return scenarios.length > 0
      ? replayWith(mutant, scenarios, code, context)
      : { verdict: "not-run", reason: "only a scenario that differs now and then runs this code" };
  };
  return { code, lines, judge };
}

function whyRed({ scenario, failures: [failure], fault }: ScenarioRun): string {
  return failure
    ? `"${scenario.name}" fails at ${describeFailure(failure)}`
    : `the server does not start: ${fault?.message}`;
}

async function replayWith(
  mutant: Mutant,
  scenarios: Scenario[],
  code: InstrumentedCode,
  context: Context,
): Promise<Judgement> {
  const mutated = code.mutated(context, mutant);
  const runs: ScenarioRun[] = [];
  // Those that share a process come first. Each of the others costs a launch, which a catch before it saves.
  const groups = [scenarios.filter(({ shared }) => shared), ...scenarios.flatMap((one) => (one.shared ? [] : [[one]]))];
  for (const group of groups) {
    runs.push(
      ...(await runScenarios(mutated, group, {
        stopsAtFailure: true,
        goesOn: (played) => played.every(({ wrong }) => !wrong),
      })),
    );
    const red = runs.find(isRed);
    if (red) return { verdict: "caught", reason: whyRed(red) };
  }
  if (!code.wasPlanted(mutant))
    throw new UsageError(`no mutant can be planted in ${mutant.file}: the server loads it past Node's module hooks`);
  const warns = runs.some(({ warnings }) => warnings.length > 0);
  return { verdict: "survived", reason: warns ? "the gate only warns" : "no answer changed" };
}

/** Mutants end in any order, and the report must be the same for a seed. */
function byPosition(one: MutantResult, other: MutantResult): number {
  const key = ({ before, from, to }: MutantResult): string => `${String(before.length).padStart(3)} ${from} ${to}`;
  const compare = (first: string, second: string): number => Number(first > second) - Number(first < second);
  return compare(one.file, other.file) || one.line - other.line || compare(key(one), key(other));
}
