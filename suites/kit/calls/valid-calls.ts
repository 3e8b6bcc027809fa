import { type Answer, answerOf, jsonIn } from "../../../contracts/core/answer.js";
import type { Context } from "../../../contracts/core/context.js";
import { isObject, type JsonObject } from "../../../contracts/core/json.js";
import { caught, ServerFault, Skip } from "../../../contracts/core/outcome.js";
import type { Named, ToolCall } from "../../../contracts/core/session.js";
import {
  type CallTarget,
  generatedTools,
  hint,
  isMetered,
  isReadOnly,
  listedTool,
  samplesOf,
} from "../../../engine/explore/tool-access.js";
import { Values } from "../../../engine/explore/values.js";
import { guessCause } from "../../../engine/guess/cause.js";
import { isLikely } from "../../../engine/guess/guess.js";
import { isRealAnswer } from "../../../engine/guess/reply.js";
import { endsTheServer, guessIntent, guessReadStyle } from "../../../engine/guess/tool.js";
import { allowances } from "./allowance.js";
import { type Answered, type Attempt, outcomeOf, succeeded, wasAnswered } from "./attempt.js";
import { Caller, SLOW_MS } from "./caller.js";
import { planFor } from "./tool-plan.js";

export const NEEDS_SAMPLE = "a valid call needs a path, a host, a URL or a value that we cannot make up";

/** Every tool gets the first few rounds, since an empty store hides most faults. The rest are for those that refuse. */
const ROUNDS = { outside: { all: 3, most: 8 }, sandboxed: { all: 5, most: 24 } };
/** How many calls a tool that may change real data gets. */
const MOST_WRITES = 3;
/** Other arguments will not bring the network back. */
const MOST_OFFLINE = 2;
/** Values are drawn only from the start of a reply. */
const KEPT = { items: 40, characters: 16_000, depth: 8 };

/** An attempt, with as much of its answer as later calls may draw on. */
type Sent = { attempt: Attempt; answer?: Answer };

function startOf(value: unknown, depth = 0): unknown {
  if (typeof value === "string") {
    if (value.length <= KEPT.characters) return value;
    const json = jsonIn(value);
    // A copy, since a slice of a string keeps the whole string alive.
    return json === undefined
      ? structuredClone(value.slice(0, KEPT.characters))
      : JSON.stringify(startOf(json, depth + 1));
  }
  if (typeof value !== "object" || value === null) return value;
  if (depth > KEPT.depth) return null;
  const entries = Object.entries(value).slice(0, isObject(value) ? KEPT.items * 4 : KEPT.items);
  const kept = entries.map(([key, inner]) => [key, startOf(inner, depth + 1)]);
  return isObject(value) ? Object.fromEntries(kept) : kept.map(([, inner]) => inner);
}

/** One session's valid calls: the samples, the smallest call to each tool, then calls that draw on what came back. */
export class Exploration {
  readonly attempts: Attempt[] = [];
  private values?: Values;
  private hasWritten = false;

  constructor(
    private readonly context: Context,
    readonly caller: Caller,
  ) {}

  async run(tools: Named[]): Promise<void> {
    const samples = samplesOf(this.context);
    if (samples.length + tools.length === 0) return;
    const { seed, sandbox } = this.context.settings;
    const child = sandbox && (await this.caller.currentSession()).child;
    this.values = new Values({ seed, folders: child?.sandbox?.folders });
    for (const call of samples) this.learn(await this.send(call, { isSample: true }));
    const unsampled = tools.filter(({ name }) => !samples.some(({ tool }) => tool === name));
    const [last, usual] = [true, false].map((wanted) => unsampled.filter((tool) => endsTheServer(tool) === wanted));
    const smallest = async (tool: Named): Promise<JsonObject | undefined> => (await planFor(tool, this.context)).valid;
    const [reads, writes] = [true, false].map((wanted) =>
      usual?.filter(({ name }) => isReadOnly(name, this.context) === wanted),
    );
    await this.round([...(reads ?? []), ...inWorkingOrder(writes ?? [], this.context)], smallest, false);
    const rounds = ROUNDS[sandbox ? "sandboxed" : "outside"];
    // A value from the vocabulary might name real data, so outside the sandbox none goes to what changes or removes.
    const onlyAdds = (tool: Named): boolean =>
      !isLikely(guessIntent(tool), "change", "remove") && hint(tool, "destructive") !== true;
    const open = tools.filter(
      (tool) => !endsTheServer(tool) && (this.mayFeedBack(tool) || (unsampled.includes(tool) && onlyAdds(tool))),
    );
    for (let round = 1; round < rounds.most; round++) {
      const hasAnswered = ({ name }: Named): boolean => this.attemptsOn(name).some(succeeded);
      const live = open.filter((tool) => this.isWorthAnotherCall(tool));
      if (round >= rounds.all && live.every(hasAnswered)) break;
      // What removes things is done once it has worked, so that the laws find something in the store.
      const isDue = (tool: Named): boolean =>
        !hasAnswered(tool) ||
        (guessIntent(tool).value === "remove"
          ? round < 2
          : round < rounds.all || (Boolean(sandbox) && round % 4 === 0));
      await this.round(inWorkingOrder(live.filter(isDue), this.context), (tool) => this.anotherCall(tool), true);
    }
    await this.round(last ?? [], smallest, false);
  }

  /** New arguments for a tool, from the vocabulary and from what this session has seen. */
  async anotherCall(tool: Named): Promise<JsonObject | undefined> {
    const plan = await planFor(tool, this.context);
    const args = this.values?.argumentsFor(tool, { fedBack: this.mayFeedBack(tool) });
    return args && plan.isValid(args) ? plan.hurried(args) : undefined;
  }

  private mayFeedBack({ name }: Named): boolean {
    return Boolean(this.context.settings.sandbox) || isReadOnly(name, this.context);
  }

  private attemptsOn(name: string): Attempt[] {
    return this.attempts.filter(({ tool, call }) => tool === name && call);
  }

  private isWorthAnotherCall(tool: Named): boolean {
    const made = this.attemptsOn(tool.name);
    // One slow success may be the loading of the handlers, or a busy machine.
    const slow = made.filter(wasSlow);
    if (!made.every(wasAnswered) || slow.length > 1 || !slow.every(succeeded)) return false;
    const wasOffline = ({ outcome }: Answered): boolean =>
      !outcome.isReal && isLikely(guessCause(outcome.text), "network");
    if (made.filter(wasOffline).length >= MOST_OFFLINE && !made.some(succeeded)) return false;
    const share = isMetered(tool, this.context) ? allowances(tool, this.context).get(validCalls.name) : undefined;
    return made.length < Math.min(share ?? Infinity, this.mayFeedBack(tool) ? Infinity : MOST_WRITES);
  }

  /** Reads go out together, for the caller to overlap the slow ones. A write waits, so that it can use their answers. */
  private async round(
    tools: Named[],
    argumentsFor: (tool: Named) => Promise<JsonObject | undefined>,
    isLater: boolean,
  ): Promise<void> {
    const reads: Promise<Sent>[] = [];
    // In the order sent, or the later arguments would depend on which reply came first.
    const settle = async (): Promise<void> => {
      for (const sent of await Promise.all(reads.splice(0))) this.learn(sent);
    };
    for (const tool of tools) {
      const writes = !isReadOnly(tool.name, this.context);
      if (writes) await settle();
      const args = await argumentsFor(tool).catch(caught(ServerFault, Skip));
      if (!args || args instanceof Error) {
        const outcome = args instanceof Error ? (args as ServerFault | Skip) : new Skip(NEEDS_SAMPLE);
        if (!isLater) this.attempts.push({ tool: tool.name, isSample: false, standsAlone: false, outcome });
      } else if (!this.isRepeat(tool, args)) {
        reads.push(this.send({ tool: tool.name, args }, { isLater }));
        if (writes) await settle();
      }
    }
    await settle();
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
    const mayWait = !isSample && !this.context.settings.answeredBefore.includes(tool);
    let answer: Answer | undefined;
    let outcome = await outcomeOf(this.caller, call, mayWait, (reply) => {
      const { refused, value, text } = answerOf(reply);
      answer = { refused, value: startOf(value), text: String(startOf(text)) };
    });
    if (!isSample && endsTheServer({ name: tool })) {
      this.caller.release();
      if (outcome instanceof ServerFault) outcome = new Skip("it ends the server, as its name says");
    }
    return { attempt: { tool, call, isSample, standsAlone, outcome }, answer };
  }

  private learn({ attempt, answer }: Sent): void {
    this.attempts.push(attempt);
    if (!answer || !attempt.call) return;
    const worked = isRealAnswer(answer, attempt.call);
    this.values?.credit(attempt.call.args, Number(worked));
    if (worked) this.values?.learn(attempt.call, answer);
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

/** What creates, what changes, what reads, what removes. */
function inWorkingOrder(tools: Named[], context: Context): Named[] {
  const rank = ({ name }: Named): number => {
    if (seemsToRead(name, context)) return guessReadStyle(name).value === "get" ? 3 : 2;
    return { create: 0, change: 1, read: 1, remove: 4 }[guessIntent({ name }).value];
  };
  return tools.toSorted((first, second) => rank(first) - rank(second));
}

/** An observation: how each valid call went. */
export async function validCalls(context: Context): Promise<Attempt[]> {
  const exploration = new Exploration(context, new Caller(context));
  await exploration.run(generatedTools(context));
  return exploration.attempts;
}
