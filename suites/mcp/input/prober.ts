import { answerOf } from "../../../contracts/core/answer.js";
import { at, excerpt, type JsonObject } from "../../../contracts/core/json.js";
import { groupBy } from "../../../contracts/core/lists.js";
import { type Finding, ServerFault, Skip, type SkippedPart } from "../../../contracts/core/outcome.js";
import type { Exchange, ToolReply } from "../../../contracts/core/session.js";
import type { Probe, ToolPlan } from "../../../engine/explore/tool-plan.js";
import { guessCause } from "../../../engine/guess/cause.js";
import { isRealAnswer, saysNo } from "../../../engine/guess/reply.js";
import { type Summary, summaryOf } from "../../kit/calls/attempt.js";
import { type Caller, isTimeout } from "../../kit/calls/caller.js";
import { NEEDS_SAMPLE } from "../../kit/calls/valid-calls.js";

export const UNKNOWN_KEY = "additionalProperties";
/** A tool that has taken this many invalid calls, and refused none, validates nothing. */
const ENOUGH_ACCEPTED = 5;
/** A tool that gives this many invalid calls the refusal that it gave a valid one never gets to its arguments. */
const ENOUGH_ALIKE = 3;

export interface Accepted {
  probe: Probe;
  args: JsonObject;
  exchange: Exchange;
}

export interface Refused {
  probe: Probe;
  exchange: Exchange;
  channel: Channel;
  /** The handler tripped over the value, which is no sign that anything checks it. */
  isAccident: boolean;
}

/** How a call was refused. `prose`: a success whose words say no, though it is not plainly an error. */
type Channel = "tool error" | "protocol error" | "plain error" | "prose";

interface Heard extends Summary {
  /** Absent if the call succeeded. */
  channel?: Channel;
}

export interface ProberOptions {
  seed: number;
  /** How many calls the tool may get. */
  allowance: number;
  /** Whether each probe is also tried beside the tool's other arguments. */
  thorough: boolean;
  /** Arguments that are known to succeed, as JSON, so that they need not be sent again as a twin. */
  proven?: string;
  /** How the tool refused a valid call, if it has refused them all. */
  usualRefusal?: string;
  /** The binding has a call that is known to work, so no refusal is for want of an open file, and each has to be flagged. */
  mustFlagRefusals?: boolean;
}

/** The first probes cover one constraint of each kind. Wrong types, which even a careless server trips on, come late. */
export function mostTellingFirst(probes: Probe[]): Probe[] {
  const strict = probes.filter(({ kind, constraint }) => kind !== "lax" && constraint !== UNKNOWN_KEY);
  const oneOfEach = [...groupBy(strict, ({ constraint }) => constraint).values()].flatMap((same) => same.slice(0, 1));
  const [lax, bounds] = [
    probes.find(({ kind }) => kind === "lax"),
    strict.filter(({ constraint }) => constraint !== "type"),
  ];
  const unknownKeys = probes.filter(({ constraint }) => constraint === UNKNOWN_KEY);
  return [...new Set([...oneOfEach, ...bounds, ...strict, ...(lax ? [lax] : []), ...unknownKeys, ...probes])];
}

/** Sends one tool its probes, and then the twins of those that it refused. */
export class Prober {
  readonly accepted: Accepted[] = [];
  /** Only those whose twin succeeded. */
  readonly refused: Refused[] = [];
  /** Crashes, hangs and timeouts. */
  readonly faults: Finding[] = [];
  private readonly untested = new Map<string, string>();
  private readonly judged = new Set<string>();
  private readonly twins = new Map<string, Heard>();
  private refusals = 0;
  private refusalsAsUsual = 0;
  private calls = 0;
  /** Why no more calls are made. */
  private stopped?: string;

  constructor(
    readonly plan: ToolPlan,
    private readonly caller: Pick<Caller, "call">,
    private readonly options: ProberOptions,
  ) {}

  get skipped(): SkippedPart[] {
    const byReason = groupBy([...this.untested], ([, reason]) => reason);
    return [...byReason].flatMap(([reason, parts]) =>
      parts.length > 3 ? [{ subject: this.plan.tool, reason }] : parts.map(([subject]) => ({ subject, reason })),
    );
  }

  get validatesNothing(): boolean {
    return (
      this.refusals === 0 && this.accepted.filter(({ probe }) => probe.kind === "invalid").length >= ENOUGH_ACCEPTED
    );
  }

  /** Whether another valid call to start from could still show something. */
  get isUnfinished(): boolean {
    return !this.stopped && this.untested.size > 0;
  }

  async send(probes: Probe[]): Promise<void> {
    const refused: Refused[] = [];
    const isProven = ({ twin }: Probe): boolean => twin !== undefined && JSON.stringify(twin) === this.options.proven;
    for (const probe of mostTellingFirst(probes.filter((one) => !this.judged.has(keyOf(one))))) {
      if (this.validatesNothing) break;
      await this.part(probe, async () => {
        // The last call is kept for a twin, or all the refusals would count for nothing.
        const kept = Number(refused.length > 0 && !refused.some((one) => isProven(one.probe)));
        if (this.calls >= this.options.allowance - kept) throw new Skip(this.outOfCalls());
        const refusal = await this.sendProbe(probe);
        if (refusal) refused.push(refusal);
        else this.settle(probe);
      });
    }
    const byTwin = [...groupBy(refused, ({ probe }) => JSON.stringify(probe.twin) ?? "").values()];
    for (const refusal of byTwin.sort((first, second) => second.length - first.length).flat()) {
      await this.part(refusal.probe, async () => {
        await this.requireTwin(refusal.probe);
        this.refused.push(refusal);
        this.settle(refusal.probe);
      });
    }
  }

  private settle(probe: Probe): void {
    this.judged.add(keyOf(probe));
    this.untested.delete(probe.subject);
  }

  private async part(probe: Probe, work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (error instanceof Skip) return void this.untested.set(probe.subject, error.message);
      if (!(error instanceof ServerFault)) throw error;
      this.settle(probe);
      this.faults.push({ ...error.toFinding(), subject: probe.subject });
    }
  }

  private async sendProbe(probe: Probe): Promise<Refused | undefined> {
    const { exchange, channel, text } = await this.ask(probe.args, probe.kind === "invalid");
    if (!channel) return void this.accepted.push({ probe, args: probe.args, exchange });
    const accepted = await this.acceptedBesideOthers(probe);
    if (accepted) return void this.accepted.push(accepted);
    const isAccident = guessCause(text).value === "bug";
    if (!isAccident) this.refusals++;
    if (text === this.options.usualRefusal && ++this.refusalsAsUsual >= ENOUGH_ALIKE)
      this.stopped = `it gives valid and invalid calls the same refusal: ${excerpt(text, 80)}`;
    return { probe, exchange, channel, isAccident };
  }

  /** A value that the server may rightly take can start real work, so a timeout on it is no hang. */
  private async ask(args: JsonObject, mustBeRefused: boolean): Promise<Heard> {
    if (this.stopped) throw new Skip(this.stopped);
    if (++this.calls > this.options.allowance) throw new Skip(this.outOfCalls());
    const call = { tool: this.plan.tool, args };
    try {
      const reply = await this.caller.call(call, { mayWait: !mustBeRefused });
      return { ...summaryOf(reply), channel: this.channelOf(reply) };
    } catch (error) {
      if (!isTimeout(error)) throw error;
      this.stopped = "a call to it timed out";
      if (mustBeRefused) throw error;
      this.faults.push({ ...error.toFinding(), subject: call.tool, fault: false, severity: "warn" });
      throw new Skip(this.stopped);
    }
  }

  private channelOf(reply: ToolReply): Channel | undefined {
    if (reply.isError) return reply.error ? "protocol error" : "tool error";
    if (this.options.mustFlagRefusals) return undefined;
    if (saysNo(reply)) return "plain error";
    return isRealAnswer(answerOf(reply)) ? undefined : "prose";
  }

  private outOfCalls(): string {
    return `the probes have had their ${this.options.allowance} of the calls that --max-calls allows`;
  }

  /** Validation may depend on what else is given. If all optional arguments get the value in, find the fewest that do. */
  private async acceptedBesideOthers(probe: Probe): Promise<Accepted | undefined> {
    const { twin, kind } = probe;
    if (!twin || kind !== "invalid" || !this.options.thorough) return undefined;
    const others = this.plan.parameters.filter(
      ({ name, value }) =>
        value !== undefined && !Object.hasOwn(twin, name) && this.plan.isValid({ ...twin, [name]: value }),
    );
    let accepted: Accepted | undefined;
    const isRefused = async (chosen: typeof others): Promise<boolean> => {
      const args = { ...Object.fromEntries(chosen.map(({ name, value }) => [name, value])), ...probe.args };
      const reply = this.plan.isValid(args) ? undefined : await this.ask(args, true);
      if (reply && !reply.channel) accepted = { probe, args, exchange: reply.exchange };
      return !reply || reply.channel !== undefined;
    };
    if (others.length === 0 || (await isRefused(others))) return undefined;
    const { asyncProperty, check, subarray } = await import("fast-check");
    await check(asyncProperty(subarray(others), isRefused), {
      seed: this.options.seed,
      numRuns: 1,
      examples: [[others]],
    });
    return accepted;
  }

  private async requireTwin(probe: Probe): Promise<void> {
    let reason = NEEDS_SAMPLE;
    for (const twin of [probe.twin, this.withoutMistyped(probe)]) {
      if (!twin) continue;
      const key = JSON.stringify(twin);
      if (key === this.options.proven) return;
      const reply = this.twins.get(key) ?? (await this.ask(twin, false));
      this.twins.set(key, reply);
      if (!reply.channel) return;
      reason = `a valid call also failed: "${excerpt(reply.text, 80)}"`;
    }
    throw new Skip(`${reason}. Add a sample`);
  }

  /** Where we know no value that works for an optional argument, such as a cursor, leaving it out mends its type. */
  private withoutMistyped({ args, path, constraint }: Probe): JsonObject | undefined {
    const rest = Object.fromEntries(Object.entries(args).filter(([name]) => name !== path[0]));
    return constraint === "type" && this.plan.isValid(rest) ? rest : undefined;
  }
}

/** One subject has a strict and a lax probe of its type, and one for each branch of a union. */
function keyOf({ subject, kind, args, path }: Probe): string {
  return JSON.stringify([subject, kind, at(args, ...path)]);
}
