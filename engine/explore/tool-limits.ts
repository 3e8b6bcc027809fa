import type { Context } from "../../contracts/core/context.js";
import { excerpt } from "../../contracts/core/json.js";
import { ServerFault, type Skip } from "../../contracts/core/outcome.js";
import { startsFresh } from "../../contracts/core/placeholders.js";
import type { ToolCall } from "../../contracts/core/session.js";
import { seconds } from "../../contracts/core/time.js";
import type { ToolProgress } from "./explorer.js";
import { isMetered, listedTool } from "./tool-access.js";

/** Once a tool has answered or hung, a call gets this long, or longer on a server that has been slow to start or to answer. */
const TIMEOUT_MS = 5000;
/** Load makes some calls slow, but hardly ever the quickest of several. */
const SLOW_MS = 400;
const CALLS_TO_SEE_SLOWNESS = 2;
/** A tool may answer at once when it has nothing to do, and wait this long when it has. */
const WAITS = { ms: 3000, most: 2 };
/** A tool that never answers sooner than this counts as several calls of a budget. */
const COSTS = [
  { ms: 60, calls: 10, answersToSee: 3 },
  { ms: 20, calls: 4, answersToSee: 5 },
];
/** One odd value may crash or hang a tool that is otherwise worth exploring. */
const MOST_CRASHES = 2;
/** Each recorded call is made this often: while exploring, and in up to four replays. */
const RUNS = 5;

interface Use {
  calls: number;
  answers: number;
  crashes: number;
  waits: number;
  quickestMs: number;
}

/** How often and for how long each tool may be called in one exploration, and why some got no further. */
export class ToolLimits {
  /** The call that crashed or hung a tool, or else why it has never answered. */
  readonly troubles = new Map<string, string>();
  private readonly uses = new Map<string, Use>();
  private slowestMs = 0;

  constructor(private readonly context: Context) {}

  get called(): Set<string> {
    return new Set([...this.uses].flatMap(([tool, { calls }]) => (calls > 0 ? tool : [])));
  }

  get slow(): Set<string> {
    return new Set([...this.called].filter((tool) => this.isSlow(tool)));
  }

  timeoutMs(tool: string): number {
    const { settings, server } = this.context;
    const { answers, crashes } = this.useOf(tool);
    if (Object.hasOwn(settings.samples, tool) || answers + crashes === 0) return settings.timeoutMs;
    // Each new launch may have to warm up again, as when it starts a language server.
    return Math.min(settings.timeoutMs, Math.max(TIMEOUT_MS + 3 * server.bootMs, 4 * this.slowestMs));
  }

  allows(progress: ToolProgress): boolean {
    return this.useOf(progress.name).calls < this.mostCalls(progress);
  }

  isSlow(tool: string): boolean {
    const { answers, quickestMs, waits } = this.useOf(tool);
    return (answers >= CALLS_TO_SEE_SLOWNESS && quickestMs > SLOW_MS) || (answers > 0 && waits > WAITS.most);
  }

  costOf(tool: string): number {
    const { answers, quickestMs } = this.useOf(tool);
    return COSTS.find(({ ms, answersToSee }) => answers >= answersToSee && quickestMs > ms)?.calls ?? 1;
  }

  noteAnswer({ tool }: ToolCall, isReal: boolean, text: string, ms: number): void {
    const use = this.useOf(tool);
    use.calls++;
    if (ms > WAITS.ms) use.waits++;
    if (isReal) {
      use.answers++;
      this.slowestMs = Math.max(this.slowestMs, ms);
      use.quickestMs = Math.min(use.quickestMs, ms);
      if (use.crashes === 0) this.troubles.delete(tool);
    } else if (use.answers === 0 && !this.troubles.has(tool))
      this.troubles.set(tool, `it refused every call: ${excerpt(text.slice(0, 1000).replace(/\s+/g, " "), 120)}`);
  }

  /** False if the tool is to get no more calls. `flaw` says what was wrong with the call, if anything was. */
  noteFailure({ tool, args }: ToolCall, error: ServerFault | Skip, flaw?: string): boolean {
    const use = this.useOf(tool);
    const isTimeout = error instanceof ServerFault && error.code === "timeout";
    const call = `${flaw ? `a call ${flaw}` : "a valid call"}, ${excerpt(args, 300)},`;
    const trouble = isTimeout
      ? `${call} got no reply within ${seconds(this.timeoutMs(tool))}`
      : `${call} crashed the server: ${excerpt(error.message, 200)}`;
    // The first crash has the simplest history.
    if (use.crashes++ === 0) this.troubles.set(tool, error instanceof ServerFault ? trouble : error.message);
    // The odd value may also be the first that a tool gets.
    const mayWork = use.answers > 0 || (this.context.settings.sandbox !== undefined && Object.keys(args).length > 0);
    return error instanceof ServerFault && mayWork && use.crashes < MOST_CRASHES;
  }

  /** The last crash was not this tool's doing. */
  forgetCrash(tool: string): void {
    if (--this.useOf(tool).crashes === 0) this.troubles.delete(tool);
  }

  private useOf(tool: string): Use {
    const use = this.uses.get(tool) ?? { calls: 0, answers: 0, crashes: 0, waits: 0, quickestMs: Infinity };
    this.uses.set(tool, use);
    return use;
  }

  private mostCalls({ name, tool, samples, intent }: ToolProgress): number {
    const { settings } = this.context;
    if (isMetered(listedTool(name, this.context) ?? { name }, this.context))
      return Math.floor(settings.maxCalls / RUNS);
    if (tool || startsFresh(settings)) return Infinity;
    // A sample that writes to real data is made only as often as it takes to see it repeated.
    return samples.length * (intent === "read" ? 8 : 3);
  }
}
