import type { Allowance } from "../../contracts/core/call-share.js";
import type { ControlTarget } from "../../contracts/core/check.js";
import { Skip } from "../../contracts/core/outcome.js";
import type { Named } from "../../contracts/core/session.js";
import type { Settings } from "../../contracts/core/settings.js";
import {
  accessTo,
  boundTools,
  isMetered,
  isReadOnly,
  listedTool,
  listedTools,
  mayCall,
  withWorstHints,
} from "../../engine/explore/tool-access.js";
import { OTHERS, type Sharer, shareOut } from "./call-shares.js";

interface Meter {
  /** Only `--allow-tool` unlocks it. */
  isAllowed: boolean;
  allowances: Map<string, Allowance>;
  /** By spender. */
  spent: Map<string, number>;
  made: number;
}

/** Every tool call passes here, so `--deny-tool` and `--max-calls` hold whichever check or binding makes it. */
export class CallLimits {
  /** How many calls each tool has had. */
  readonly calls = new Map<string, number>();
  private readonly meters = new Map<string, Meter>();
  private readonly latestHints = new Map<string, Named>();
  private target?: ControlTarget;
  private overlapping = false;

  constructor(
    private readonly settings: Settings,
    private readonly customChecks: { id: string }[] = [],
    /** The calls to the tools of `--allow-tool`, over all the runs of one command. */
    private readonly allowedCalls = new Map<string, number>(),
  ) {}

  /** The limits for one more run on the same server, such as a trial of `controls`. */
  forRun(): CallLimits {
    return new CallLimits(this.settings, this.customChecks, this.allowedCalls);
  }

  meter(target: ControlTarget): void {
    this.target = target;
    for (const tool of listedTools(target).filter((one) => isMetered(one, target))) {
      const isAllowed = accessTo(tool, target) === "allowed";
      this.meters.set(tool.name, { isAllowed, allowances: new Map(), spent: new Map(), made: 0 });
    }
  }

  /** Give it every check, and not only those that will run, so that no verdict depends on `--only`. */
  shareAmong(checks: Sharer[]): void {
    const target = this.target as ControlTarget;
    for (const [name, meter] of this.meters)
      meter.allowances = shareOut(listedTool(name, target) as Named, checks, target);
  }

  allowance(tool: string, spender = OTHERS): Allowance {
    const { allowances } = this.meters.get(tool) ?? {};
    return allowances?.get(spender) ?? allowances?.get(OTHERS) ?? { calls: Infinity, keptForWorkingCall: 0 };
  }

  /** While checks run side by side, each gets only its share. Before and after, a caller may have whatever is left. */
  async inShares(work: () => Promise<unknown>): Promise<void> {
    this.overlapping = true;
    await work().finally(() => (this.overlapping = false));
  }

  /** Takes note of a tool list that some session has read. */
  announced(tools: Named[]): void {
    for (const { name, annotations } of tools) {
      const earlier = this.latestHints.get(name);
      this.latestHints.set(name, withWorstHints({ name, annotations }, ...(earlier ? [earlier] : [])));
    }
  }

  /** Throws a `Skip` unless this check or observation may call this tool now. */
  permit(tool: string, spender = OTHERS): void {
    this.spend(tool, spender);
    this.calls.set(tool, (this.calls.get(tool) ?? 0) + 1);
  }

  private spend(tool: string, spender: string): void {
    const { isDenied, maxCalls } = this.settings;
    if (isDenied(tool)) throw new Skip(`--deny-tool forbids ${tool}`);
    // The steps of a scenario are written down, and a replay that is cut short would prove nothing.
    if (spender.startsWith("scenario")) return;
    const isCustom = spender === "binding" || this.customChecks.some(({ id }) => id === spender);
    if (!isCustom && this.hasTurnedUnsafe(tool)) throw new Skip(`${tool} was announced again, no longer as read-only`);
    const meter = this.meters.get(tool);
    if (!meter || (isCustom && !meter.isAllowed)) return;
    const made = meter.isAllowed ? (this.allowedCalls.get(tool) ?? 0) : meter.made;
    const account = meter.allowances.has(spender) ? spender : OTHERS;
    const spent = meter.spent.get(account) ?? 0;
    if (made >= maxCalls || (this.overlapping && !isCustom && spent >= this.allowance(tool, account).calls)) {
      const cure = meter.isAllowed ? "" : "; a tool with openWorldHint: false has no limit";
      throw new Skip(`the ${maxCalls} calls that ${tool} may get (--max-calls) do not reach this far${cure}`);
    }
    meter.spent.set(account, spent + 1);
    meter.made++;
    if (meter.isAllowed) this.allowedCalls.set(tool, made + 1);
  }

  /** Whether the checks take it for safer than it has since said that it is. */
  private hasTurnedUnsafe(name: string): boolean {
    const { target, settings } = this;
    const [first, latest] = [target && listedTool(name, target), this.latestHints.get(name)];
    if (!target || !first || !latest || settings.sandbox || boundTools(target).has(name)) return false;
    if (!mayCall(first, target)) return false;
    // As a read it would get values fed back and concurrent calls, which neither --allow-tool nor a sample allows.
    const now = { ...target, server: { catalog: { tools: [latest] } } };
    return !mayCall(latest, now) || (isReadOnly(name, target) && !isReadOnly(name, now));
  }
}
