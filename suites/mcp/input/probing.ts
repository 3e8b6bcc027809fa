import type { Context } from "../../../contracts/core/context.js";
import { at, excerpt, pointerTo } from "../../../contracts/core/json.js";
import {
  caught,
  combined,
  type Finding,
  judged,
  judgeEach,
  judgePart,
  judgeTogether,
  type Outcome,
  Skip,
} from "../../../contracts/core/outcome.js";
import type { Named, ToolCall } from "../../../contracts/core/session.js";
import { LATE } from "../../../contracts/core/time.js";
import {
  generatedTools,
  isLeftToBinding,
  isMetered,
  isReadOnly,
  listedTool,
  samplesOf,
} from "../../../engine/explore/tool-access.js";
import { type Probe, planFor } from "../../../engine/explore/tool-plan.js";
import { changesSettings, endsTheServer } from "../../../engine/guess/tool.js";
import { succeeded, wasAnswered } from "../../kit/calls/attempt.js";
import { Caller, slowToolsNote } from "../../kit/calls/caller.js";
import { type PreparedSession, prepareSession } from "../../kit/calls/prepared-session.js";
import { validCalls } from "../../kit/calls/valid-calls.js";
import { workingCall } from "../../kit/calls/working-call.js";
import { type ApiStep, responseTo, stubsOf, workingCalls } from "../api/working-calls.js";
import { boundCalls } from "./bound-calls.js";
import { type Accepted, Prober } from "./prober.js";

/** A call may succeed only once, so in the sandbox the probes that found no twin start again from new arguments. */
const NEW_STARTS = 4;
/** In longer arguments the broken value would be hard to find. */
const LONGEST_SHOWN = 100;

export interface ProbeRound {
  /** False for a tool that surely has no such probe, which may save a launch. */
  concerns?(tool: Named): boolean;
  wanted(probe: Probe): boolean;
  findingsOf(prober: Prober): Finding[];
}

/** Sends its probes to each tool that may get generated arguments, and to each that the binding has a valid call for. */
export async function probeTools(context: Context, round: ProbeRound): Promise<Outcome> {
  const tools = generatedTools(context).filter((tool) => !endsTheServer(tool));
  const concerned = tools.filter((tool) => round.concerns?.(tool) ?? true);
  if (tools.length === 0 && !context.binding.validCalls)
    throw new Skip("no tool may get generated arguments; --allow-tool would unlock one");
  const bound = await probeBoundCalls(context, round);
  if (concerned.length === 0) return bound;
  const prepared = await prepareSession(context);
  const apiSteps = await stepsThatNeedResponses(context, concerned);
  const local = concerned.filter(({ name }) => !apiSteps.some(({ call }) => call === name));
  const [reads = [], writes = []] = [true, false].map((wanted) =>
    local.filter(({ name }) => isReadOnly(name, context) === wanted),
  );
  const probe = (tool: Named): Promise<Outcome> => probeTool(tool, context, prepared, round);
  const outcome = combined([
    await judgeTogether(reads, ({ name }) => name, probe),
    await judgeEach(
      writes.toSorted((one, other) => Number(changesSettings(one)) - Number(changesSettings(other))),
      ({ name }) => name,
      probe,
    ),
    await probeWithResponses(apiSteps, context, prepared.caller, round),
  ]);
  return combined([outcome, bound, { ...judged(0), notes: slowToolsNote(prepared.caller.spent, context) }]);
}

async function probeTool(
  tool: Named,
  context: Context,
  { caller, answered, exploration }: PreparedSession,
  round: ProbeRound,
): Promise<Outcome> {
  const plan = await planFor(tool, context);
  const attempts = (await context.observe(validCalls)).filter((attempt) => attempt.tool === tool.name);
  const own = answered.filter((one) => one.tool === tool.name && !one.outcome.saysNo);
  // After this session's writes, the latest call is the likeliest to work still.
  const first = own.at(exploration ? -1 : 0);
  const sample = samplesOf(context).find((one) => one.tool === tool.name);
  const start = (first?.call ?? sample ?? (changesSettings(tool) ? attempts.findLast(succeeded)?.call : undefined))
    ?.args;
  const probes = plan.probes(start).filter(round.wanted);
  if (probes.length === 0) return judged(0);
  if (!first && attempts.some(({ outcome }) => outcome === LATE)) throw new Skip("a valid call to it timed out");
  const reads = isReadOnly(tool.name, context);
  const metered = isMetered(tool, context);
  const prober = new Prober(plan, caller, {
    seed: context.settings.seed,
    allowance: metered ? await allowanceOf(tool, context) : Infinity,
    thorough: !metered && (reads || Boolean(context.settings.sandbox)),
    proven: reads && first?.standsAlone && !exploration ? JSON.stringify(first.call.args) : undefined,
    usualRefusal: first ? undefined : attempts.find(wasAnswered)?.outcome.text,
  });
  await prober.send(probes);
  for (let tries = 0; exploration && first && prober.isUnfinished && tries < NEW_STARTS; tries++) {
    const args = await exploration.anotherCall(tool);
    if (args) await prober.send(plan.probes(args).filter(round.wanted));
  }
  return outcomeOf(prober, round, isLeftToBinding(tool.name, context));
}

/** A working call, with its responses, for each of these tools that fails for lack of a response from its API. */
async function stepsThatNeedResponses(context: Context, tools: Named[]): Promise<ApiStep[]> {
  const answered = (await context.observe(validCalls)).filter(succeeded);
  const unanswered = tools.filter(({ name }) => !answered.some(({ tool }) => tool === name));
  if (unanswered.length === 0) return [];
  const working = await context.observe(workingCalls).catch(caught(Skip));
  return working instanceof Skip
    ? []
    : working.steps.filter(({ call }) => unanswered.some(({ name }) => name === call));
}

/**
 * The stand-in answers as it did for the working call, so a value that the server passes on unchecked is seen to be
 * accepted. One launch has one responder, so the calls go one at a time.
 */
function probeWithResponses(steps: ApiStep[], context: Context, caller: Caller, round: ProbeRound): Promise<Outcome> {
  const probeStep = async (step: ApiStep): Promise<Outcome> => {
    const call: Caller["call"] = async (...given) => {
      const session = await caller.currentSession();
      // The server may keep what we make up, so no other check gets it.
      session.retire();
      const stubs = stubsOf(step, session, context);
      session.child?.launch.api?.answerWith((request) => responseTo(request, stubs));
      return caller.call(...given);
    };
    const tool = listedTool(step.call, context) as Named;
    const [plan, allowance] = [await planFor(tool, context), await allowanceOf(tool, context)];
    const prober = new Prober(plan, { call }, { seed: context.settings.seed, allowance, thorough: false });
    await prober.send(plan.probes(step.args).filter(round.wanted));
    return outcomeOf(prober, round, false);
  };
  return judgeEach(steps, ({ call }) => call, probeStep);
}

async function allowanceOf({ name }: Named, context: Context): Promise<number> {
  const { calls, keptForWorkingCall } = context.allowance(name);
  if (keptForWorkingCall === 0) return calls;
  const working = await context.observe(workingCall).catch(caught(Skip));
  return !(working instanceof Skip) && working.tool === name ? calls - keptForWorkingCall : calls;
}

function outcomeOf(prober: Prober, round: ProbeRound, quietly: boolean): Outcome {
  const outcome = judged(prober.accepted.length + prober.refused.length, prober.faults, round.findingsOf(prober));
  return quietly ? outcome : { ...outcome, skipped: prober.skipped };
}

/** These tools may write or start a program, so no value is sent that could be taken for a real one. */
async function probeBoundCalls(context: Context, round: ProbeRound): Promise<Outcome> {
  if (!context.binding.validCalls) return judged(0);
  const caller = new Caller(context);
  const probeCall = async ({ tool, args }: ToolCall): Promise<Outcome> => {
    const listed = listedTool(tool, context);
    if (!listed || context.settings.isDenied(tool)) return judged(0);
    const plan = await planFor(listed, context);
    const isHarmless = ({ kind, path, constraint }: Probe): boolean =>
      kind === "invalid" && (at(args, ...path) !== undefined || constraint === "type" || constraint === "enum");
    // Leaving an optional argument out mends it too, and invents nothing.
    const probes = plan
      .probes(args)
      .filter(round.wanted)
      .filter(isHarmless)
      .map((probe) => ({ ...probe, twin: args }));
    const prober = new Prober(plan, caller, {
      seed: context.settings.seed,
      allowance: Infinity,
      thorough: false,
      mustFlagRefusals: true,
    });
    await prober.send(probes);
    // The next call may depend on this one.
    if (prober.refused.length + prober.skipped.length === 0) await caller.call({ tool, args });
    const outcome = outcomeOf(prober, round, true);
    return {
      ...outcome,
      notes: prober.skipped.slice(0, 1).map(({ reason }) => `Could not test all of ${tool}: ${reason}.`),
    };
  };
  const judgeAll = async (): Promise<Outcome> =>
    judgeEach(await boundCalls(context, await caller.currentSession()), ({ tool }) => tool, probeCall);
  const outcome = await judgePart("the binding's valid calls", judgeAll);
  caller.release();
  return outcome;
}

export function acceptance({ probe, args, exchange }: Accepted): Finding {
  const value = at(args, ...probe.path);
  const inBrief =
    value === undefined
      ? `a call with no ${pointerTo(probe.path)}`
      : `${excerpt(value, 60)} at ${pointerTo(probe.path)}`;
  const isLong = JSON.stringify(args).length > LONGEST_SHOWN && probe.path.length > 0;
  const message = `the server accepted ${isLong ? inBrief : excerpt(args)}, which breaks "${probe.constraint}"`;
  const advice = "Check the arguments against the input schema before the tool runs, or correct the schema.";
  return { code: "invalid-accepted", subject: probe.subject, message, advice, exchange };
}
