import { type Answer, answerOf } from "../../contracts/core/answer.js";
import type { Context } from "../../contracts/core/context.js";
import { at, excerpt, isObject } from "../../contracts/core/json.js";
import { caught, ServerFault, Skip } from "../../contracts/core/outcome.js";
import { startsFresh } from "../../contracts/core/placeholders.js";
import type { RequestStep } from "../../contracts/core/scenario.js";
import type { ElicitAnswer, Reply, ToolCall } from "../../contracts/core/session.js";
import { seconds } from "../../contracts/core/time.js";
import { Linker as StepLinker } from "../../engine/explore/linker.js";
import { callStep, type Operation, operationsOf } from "../../engine/explore/operations.js";
import { isMetered, samplesOf } from "../../engine/explore/tool-access.js";
import { guessIntent } from "../../engine/guess/tool.js";
import { newLaunch } from "../../engine/play/fresh-state.js";
import { isRead, type Player } from "../../engine/play/player.js";
import { climbsFrom } from "./climbs.js";
import type { Draft } from "./draft.js";
import { Explorer } from "./explorer.js";

/** Each scenario costs a launch in every later run. */
const SCENARIOS = 3;
const MOST_LAUNCHES = 6;
const CALLS_FOR_EACH_OPERATION = 40;
const CALLS = { least: 150, most: 480, more: 150 };
const PATIENCE_MS = 5000;
/** A tool whose quickest call takes this long is called no more. */
const SLOW_MS = 800;
const MOST_MS_OF_A_TOOL = 15_000;
/** Exploring, two replays and one to verify. */
const RUNS = 4;

class Linker extends StepLinker {
  readonly steps: RequestStep[] = [];
  readonly answers: Answer[] = [];

  add(step: RequestStep, tool: string, answer: Answer): void {
    this.steps.push(this.withSaves(step, tool, answer));
    this.answers.push(answer);
  }
}

interface Use {
  calls: number;
  totalMs: number;
  quickestMs: number;
  asked: number;
}

/** Calls what may be called, over a few launches, and writes down what happened. */
export class Exploration {
  /** Why a tool gets no more calls, or has never answered. */
  readonly troubles = new Map<string, string>();
  private readonly uses = new Map<string, Use>();
  private operations: Operation[] = [];
  private explorer?: Explorer;

  constructor(private readonly context: Context) {}

  async drafts(onProgress: (text: string) => void): Promise<Draft[]> {
    const drafts: Draft[] = [];
    let wanted = 1;
    for (let launch = 0; launch < wanted; launch++) {
      onProgress(`exploring, launch ${launch + 1}`);
      const { draft, isCutShort } = await this.explore(launch);
      if (draft.steps.length > 0) drafts.push(draft);
      const hasState = this.operations.some(({ tool }) => guessIntent(tool).value !== "read");
      if (launch === 0 && hasState && this.context.settings.sandbox) wanted = SCENARIOS;
      if (isCutShort && !this.context.settings.url) wanted = Math.min(wanted + 1, MOST_LAUNCHES);
    }
    return drafts
      .sort((one, other) => Number(one.steps.length < CALLS.least / 3) - Number(other.steps.length < CALLS.least / 3))
      .slice(0, SCENARIOS);
  }

  hasCalled(tool: string): boolean {
    return (this.uses.get(tool)?.calls ?? 0) > 0;
  }

  private async explore(launch: number): Promise<{ draft: Draft; isCutShort: boolean }> {
    const { context } = this;
    const options = context.settings.url ? {} : { recorded: false, client: { elicitation: true } };
    const player = await newLaunch(context, options)([]);
    try {
      const explorer = await this.explorerFor(player, launch);
      const linker = new Linker(player.variables);
      const length = Math.min(Math.max(this.operations.length * CALLS_FOR_EACH_OPERATION, CALLS.least), CALLS.most);
      const goesOn = (made: number): boolean =>
        made < length || (made < length + CALLS.more && explorer.unanswered().length > 0);
      for (let made = 0; goesOn(made); made++) {
        const call = explorer.next();
        if (!call) break;
        if (!(await this.make(call, explorer, player, linker)))
          return { draft: draftOf(linker, player), isCutShort: true };
      }
      if (context.settings.sandbox && launch === 0) await this.climb(player, linker);
      return { draft: draftOf(linker, player), isCutShort: false };
    } finally {
      player.release();
    }
  }

  private async explorerFor({ session, variables }: Player, launch: number): Promise<Explorer> {
    const { settings } = this.context;
    const folders = [variables.get("folder")].filter((folder) => typeof folder === "string");
    if (!this.explorer) {
      this.operations = operationsOf(this.context, (await session.firstCatalog()).tools);
      const tools = this.operations.map(({ tool }) => tool);
      const sandboxed = settings.sandbox !== undefined;
      this.explorer = new Explorer(tools, {
        seed: settings.seed,
        sandboxed,
        folders,
        samples: samplesOf(this.context),
      });
    }
    this.explorer.restart(folders, launch === SCENARIOS - 1);
    return this.explorer;
  }

  /** False if the server's state is no longer known. */
  private async make(call: ToolCall, explorer: Explorer, player: Player, linker: Linker): Promise<boolean> {
    const { tool, args } = call;
    const use = this.uses.get(tool) ?? { calls: 0, totalMs: 0, quickestMs: Infinity, asked: 0 };
    this.uses.set(tool, use);
    if (use.calls >= this.mostCalls(tool)) {
      explorer.drop(tool);
      return true;
    }
    const operation = this.operations.find((one) => one.tool.name === tool);
    let step = linker.spelt(operation?.stepFor(args) ?? callStep(tool, args));
    const started = performance.now();
    const reply = await this.send(step, player, (params) => {
      const elicit = step.elicit ?? this.answerToForm(tool, params, use.asked++, explorer);
      step = { ...step, elicit };
      return elicit;
    });
    if (reply instanceof Error) {
      const cause =
        reply instanceof ServerFault && reply.code === "timeout"
          ? `a call took over ${seconds(performance.now() - started)}`
          : reply.message;
      this.troubles.set(tool, `${excerpt(cause, 200)} (${excerpt(args, 100)})`);
      explorer.drop(tool);
      return reply instanceof Skip;
    }
    const answer = answerOf(reply);
    const tookMs = performance.now() - started;
    use.calls++;
    use.totalMs += tookMs;
    if (!answer.refused) use.quickestMs = Math.min(use.quickestMs, tookMs);
    if (answer.refused && use.quickestMs === Infinity)
      this.troubles.set(tool, `it refused every call: ${excerpt(answer.text.replace(/\s+/g, " "), 120)}`);
    else this.troubles.delete(tool);
    explorer.learn(call, answer);
    linker.add(step, tool, answer);
    const isSlow = use.calls > 1 && use.quickestMs > SLOW_MS && use.quickestMs < Infinity;
    if (isSlow || use.totalMs > MOST_MS_OF_A_TOOL) explorer.drop(tool);
    return true;
  }

  private send(
    step: RequestStep,
    player: Player,
    elicit?: (params: unknown) => ElicitAnswer,
  ): Promise<Reply | ServerFault | Skip> {
    const { settings, server } = this.context;
    const isSampled = Object.hasOwn(settings.samples, step.call ?? "");
    const timeoutMs = isSampled ? settings.timeoutMs : Math.min(settings.timeoutMs, PATIENCE_MS + 3 * server.bootMs);
    return player.send(step, { timeoutMs, mayWait: true, elicit }).catch(caught(ServerFault, Skip));
  }

  /** A sample that writes to real data is made as often as it takes to see it repeated. */
  private mostCalls(tool: string): number {
    const { settings, server } = this.context;
    const listed = server.catalog.tools.find(({ name }) => name === tool) ?? { name: tool };
    if (isMetered(listed, this.context)) return Math.floor(settings.maxCalls / RUNS);
    if (this.operations.some((one) => one.tool.name === tool) || startsFresh(settings)) return Infinity;
    return (settings.samples[tool]?.length ?? 0) * (guessIntent(listed).value === "read" ? 8 : 3);
  }

  /** Accepted first, then declined, then mostly accepted. */
  private answerToForm(tool: string, params: unknown, timesAsked: number, { values }: Explorer): ElicitAnswer {
    const { settings } = this.context;
    const operation = this.operations.find((one) => one.tool.name === tool);
    const mayAccept = settings.sandbox !== undefined || at(operation?.tool, "annotations", "readOnlyHint") === true;
    const inputSchema = at(params, "requestedSchema");
    if (!mayAccept || !isObject(inputSchema) || timesAsked % 5 === 1) return { action: "decline" };
    const made = values.argumentsFor({ name: `${tool} form`, inputSchema }, { fedBack: false });
    const agreed = Object.entries(made ?? {}).map(([key, value]) => [
      key,
      typeof value === "boolean" ? timesAsked % 5 !== 3 : value,
    ]);
    return made ? { action: "accept", content: Object.fromEntries(agreed) } : { action: "decline" };
  }

  /** Only the refusals are kept: what a server reads outside its folder is this machine's. */
  private async climb(player: Player, linker: Linker): Promise<void> {
    for (const step of climbsFrom(draftOf(linker, player), this.context.server.catalog)) {
      const reply = await this.send(step, player);
      if (reply instanceof Error) return;
      if (answerOf(reply).refused) linker.add(step, step.call ?? "", answerOf(reply));
      // A write that is left out has changed the state that the next steps would meet.
      else if (!isRead(step, this.context.server.catalog)) return;
    }
  }
}

function draftOf({ steps, answers }: Linker, { variables }: Player): Draft {
  const byStep = new Map(steps.map((step, index) => [step, answers[index] as Answer]));
  return { name: "", steps: [...steps], takes: [{ answers: byStep, variables, wrong: new Map() }] };
}
