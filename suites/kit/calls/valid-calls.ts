import { type Answer, answerOf, jsonIn } from "../../../contracts/core/answer.js";
import type { Context } from "../../../contracts/core/context.js";
import type { JsonObject } from "../../../contracts/core/json.js";
import { caught, ServerFault, Skip } from "../../../contracts/core/outcome.js";
import type { Named, ToolCall } from "../../../contracts/core/session.js";
import { Explorer, inWorkingOrder, type ToolProgress } from "../../../engine/explore/explorer.js";
import { pathKeyOf } from "../../../engine/explore/given-binaries.js";
import { GivenFiles, originalsIn } from "../../../engine/explore/given-files.js";
import {
  type CallTarget,
  generatedTools,
  hint,
  isReadOnly,
  listedTool,
  samplesOf,
} from "../../../engine/explore/tool-access.js";
import { planFor } from "../../../engine/explore/tool-plan.js";
import { isLikely } from "../../../engine/guess/guess.js";
import { whyFilesAreNotShared } from "../../../engine/guess/relays.js";
import { variedRows } from "../../../engine/guess/rows.js";
import { changesSettings, endsTheServer, guessIntent, guessReadStyle } from "../../../engine/guess/tool.js";
import { smallPrograms } from "../../../fixtures/artifacts/index.js";
import { type Attempt, outcomeOf, succeeded, wasAnswered } from "./attempt.js";
import { Caller, SLOW_MS } from "./caller.js";

export const NEEDS_SAMPLE = "a valid call needs a path, a host, a URL or a value that we cannot make up";

/** After the round of smallest calls. */
const ROUNDS = { outside: { least: 2, most: 7 }, sandboxed: { least: 4, most: 23 } };
/** How many calls a tool that may change real data gets. */
const MOST_WRITES = 3;
/** Values are drawn only from the start of a reply. */
const KEPT = { items: 40, characters: 16_000, depth: 8 };

/** An attempt, with as much of its answer as later calls may draw on. */
type Sent = { attempt: Attempt; answer?: Answer };

function shortened(value: unknown, depth = 0): unknown {
  if (typeof value === "string") {
    if (value.length <= KEPT.characters) return value;
    const json = jsonIn(value);
    // A copy, since a slice of a string keeps the whole string alive.
    return json === undefined
      ? structuredClone(value.slice(0, KEPT.characters))
      : JSON.stringify(shortened(json, depth + 1));
  }
  if (typeof value !== "object" || value === null) return value;
  if (depth > KEPT.depth) return null;
  if (Array.isArray(value)) return variedRows(value, KEPT.items).map((item) => shortened(item, depth + 1));
  const entries = Object.entries(value).slice(0, KEPT.items * 4);
  return Object.fromEntries(entries.map(([key, inner]) => [key, shortened(inner, depth + 1)]));
}

/**
 * Sends the explorer's calls in one session, within the gate's limits: the samples, the smallest call to each tool, and
 * then calls that draw on what came back.
 */
export class ValidCaller {
  readonly attempts: Attempt[] = [];
  private explorer?: Explorer;
  private hasWritten = false;

  constructor(
    private readonly context: Context,
    readonly caller: Caller,
    /** A made-up call that these tools do not answer in time is a fault. Any other may just have much to do. */
    private readonly knownToAnswer: string[] = [],
  ) {}

  /** None of the texts of the calls that have `hung` in another session is sent to their tools again. */
  async run(tools: Named[], hung: ToolCall[] = []): Promise<void> {
    const samples = samplesOf(this.context);
    if (samples.length + tools.length === 0) return;
    const { seed, sandbox } = this.context.settings;
    const inside = sandbox && (await this.caller.currentSession()).child?.sandbox;
    const store = (name: string, content: Buffer): string => {
      const path = this.context.scratchPath(name);
      this.context.ports.files.write(path, content);
      return path;
    };
    const folders = sandbox && (inside?.folders ?? []);
    // Outside the sandbox binaries are the only files that are given, and only to read-only tools.
    const given = inside ? originalsIn(inside, tools, store) : new GivenFiles(() => [], undefined, store);
    const { binaries } = given.withBinaries(this.context, () =>
      whyFilesAreNotShared(this.context.settings) ? [] : smallPrograms(),
    );
    const files = inside || binaries ? given : undefined;
    const explorer = new Explorer(tools, { seed, folders, files, samples });
    this.explorer = explorer;
    for (const call of hung) explorer.values.avoid(call);
    for (const call of samples) this.learn(await this.send(call, { isSample: true }));
    const unsampled = explorer.tools.filter((one) => one.samples.length === 0);
    const usual = unsampled.filter((one) => !endsTheServer(one));
    const reads = usual.filter(({ name }) => isReadOnly(name, this.context));
    const writes = inWorkingOrder(usual.filter((one) => !reads.includes(one)));
    const smallest = async (tool: Named): Promise<JsonObject | undefined> => (await planFor(tool, this.context)).valid;
    const openers = usual.filter(({ name }) => name === binaries?.opener);
    // One made-up option could spoil the call that all the others need.
    await this.round(openers, (tool) => this.anotherCall(tool, pathKeyOf(tool) ?? ""), false);
    this.hasWritten ||= openers.length > 0;
    await this.round(
      [...reads, ...writes].filter((one) => !openers.includes(one) && !(sandbox && changesSettings(one))),
      smallest,
      false,
    );
    for (const due of explorer.rounds(ROUNDS[sandbox ? "sandboxed" : "outside"], (one) => this.mayCallAgain(one)))
      await this.round(due, (tool) => this.anotherCall(tool), true);
    const uncalled = usual.filter((one) => sandbox && changesSettings(one) && this.attemptsOn(one.name).length === 0);
    await this.round([...uncalled, ...unsampled.filter(endsTheServer)], smallest, false);
  }

  /** New arguments for a tool, from the vocabulary and from what this session has seen. */
  async anotherCall(tool: Named, only?: string): Promise<JsonObject | undefined> {
    const plan = await planFor(tool, this.context);
    const progress = this.explorer?.progressOf(tool.name);
    const args = progress && this.explorer?.argumentsFor(progress, { only });
    return args && plan.isValid(args) ? plan.hurried(args) : undefined;
  }

  private attemptsOn(name: string): Attempt[] {
    return this.attempts.filter(({ tool, call }) => tool === name && call);
  }

  private mayCallAgain({ tool, samples }: ToolProgress): boolean {
    if (!tool || endsTheServer(tool)) return false;
    const mayFeedBack = this.explorer?.mayFeedBack(tool);
    // A value from the vocabulary might name real data, so outside the sandbox none goes to what changes or removes.
    const onlyAdds = !isLikely(guessIntent(tool), "change", "remove") && hint(tool, "destructive") !== true;
    if (!mayFeedBack && (samples.length > 0 || !onlyAdds)) return false;
    const made = this.attemptsOn(tool.name);
    // One slow success may be the loading of the handlers, or a busy machine.
    const slow = made.filter(wasSlow);
    if (!made.every(wasAnswered) || slow.length > 1 || !slow.every(succeeded)) return false;
    const share = this.context.allowance(tool.name).calls;
    return made.length < Math.min(share, mayFeedBack ? Infinity : MOST_WRITES);
  }

  /** Reads go out together, for the caller to overlap the slow ones. A write waits, so that it can use their answers. */
  private async round(
    due: ToolProgress[],
    argumentsFor: (tool: Named) => Promise<JsonObject | undefined>,
    isLater: boolean,
  ): Promise<void> {
    const reads: Promise<Sent>[] = [];
    // In the order sent, or the later arguments would depend on which reply came first.
    const learnFromReplies = async (): Promise<void> => {
      for (const sent of await Promise.all(reads.splice(0))) this.learn(sent);
    };
    for (const tool of due.flatMap((one) => one.tool ?? [])) {
      const writes = !isReadOnly(tool.name, this.context);
      if (writes) await learnFromReplies();
      const args = await argumentsFor(tool).catch(caught(ServerFault, Skip));
      if (!args || args instanceof Error) {
        const outcome = args instanceof Error ? (args as ServerFault | Skip) : new Skip(NEEDS_SAMPLE);
        if (!isLater) this.attempts.push({ tool: tool.name, isSample: false, standsAlone: false, outcome });
      } else if (!this.isRepeat(tool, args)) {
        reads.push(this.send({ tool: tool.name, args }, { isLater }));
        if (writes) await learnFromReplies();
      }
    }
    await learnFromReplies();
  }

  /** The same call shows nothing new, unless a write came in between. */
  private isRepeat({ name }: Named, args: JsonObject): boolean {
    const lastWrite = this.attempts.findLastIndex(
      (one) => one.tool !== name && succeeded(one) && !isReadOnly(one.tool, this.context),
    );
    const text = JSON.stringify(args);
    return this.attempts
      .slice(lastWrite + 1)
      .some((one) => one.tool === name && JSON.stringify(one.call?.args) === text && !wasSlow(one));
  }

  private async send(call: ToolCall, { isSample = false, isLater = false }): Promise<Sent> {
    const { tool } = call;
    const standsAlone = !this.hasWritten && !isLater;
    this.hasWritten ||= !isReadOnly(tool, this.context);
    const mayWait = !isSample && !this.knownToAnswer.includes(tool);
    let answer: Answer | undefined;
    let outcome = await outcomeOf(this.caller, call, mayWait, (reply) => {
      const { refused, value, text } = answerOf(reply);
      answer = { refused, value: shortened(value), text: String(shortened(text)) };
    });
    if (!isSample && endsTheServer({ name: tool })) {
      this.caller.release();
      if (outcome instanceof ServerFault) outcome = new Skip("it ends the server, as its name says");
    }
    return { attempt: { tool, call, isSample, standsAlone, outcome }, answer };
  }

  private learn({ attempt, answer }: Sent): void {
    this.attempts.push(attempt);
    if (answer && attempt.call) this.explorer?.learn(attempt.call, answer);
  }
}

function wasSlow(attempt: Attempt): boolean {
  return wasAnswered(attempt) && attempt.outcome.ms >= SLOW_MS;
}

/** Whether a tool says that it only reads, by its annotations or else by its name. */
export function seemsToRead(name: string, context: CallTarget): boolean {
  return isReadOnly(name, context) || guessReadStyle(name).value !== undefined;
}

/** Whether a tool may be repeated and fed values like a read. Outside the sandbox its name is not enough. */
export function isTakenForRead(name: string, context: CallTarget): boolean {
  return (context.settings.sandbox ? seemsToRead : isReadOnly)(name, context);
}

/** Whether its limit is the size of a page. To a tool that writes, it may be how many things to make or remove. */
export function mayBeListing(name: string, context: CallTarget): boolean {
  const saysNothing =
    guessIntent({ name }).sure === "unsure" && hint(listedTool(name, context), "readOnly") === undefined;
  return seemsToRead(name, context) || (saysNothing && hint(listedTool(name, context), "destructive") !== true);
}

/** An observation: how each valid call went. */
export async function validCalls(context: Context): Promise<Attempt[]> {
  const validCaller = new ValidCaller(context, new Caller(context), context.settings.answeredBefore);
  await validCaller.run(generatedTools(context));
  return validCaller.attempts;
}
