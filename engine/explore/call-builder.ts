import type { BlockId, SourceHint } from "../../contracts/core/code.js";
import { isObject, type JsonObject } from "../../contracts/core/json.js";
import type { ToolCall } from "../../contracts/core/session.js";
import { labelOf } from "../guess/field.js";
import { guessNumberForm } from "../guess/forms.js";
import { choicesOf } from "../schema/combinations.js";
import { propertiesOf, requiredOf } from "../schema/shapes.js";
import { isValid } from "../schema/validator.js";
import type { ExploredStep } from "./episode.js";
import { type CallResult, type EpisodeRun, type ExplorationState, MOST_OPTIONS } from "./episode-run.js";
import type { ToolProgress } from "./explorer.js";
import { fieldsOfAnswer, type Scalar } from "./memory.js";
import type { Random } from "./random.js";
import { Variations } from "./vary.js";

const TRIES_TO_VARY = 4;
const RECENT_WRITES = 4;

/** Builds a call to a given tool: a new one, a variation of an earlier one, or one for the next page. */
export class CallBuilder {
  private readonly random: Random;
  private readonly variations: Variations;
  /** The blocks of code that each tool has run. */
  private readonly blocks = new Map<string, Set<BlockId>>();

  constructor(private readonly state: ExplorationState) {
    this.random = state.explorer.values.random;
    this.variations = new Variations(this.random);
  }

  noteCodeRun({ call, ran }: ExploredStep): void {
    const blocks = this.blocks.get(call.tool) ?? new Set();
    const added = [...ran.keys()].filter((block) => !blocks.has(block));
    for (const block of added) blocks.add(block);
    const { code, explorer } = this.state;
    if (code && added.length > 0) explorer.values.openObjectsOf(call.tool).note(code.fieldsRead(added));
    this.blocks.set(call.tool, blocks);
  }

  /** The call that is likeliest to work. `focus` holds the values that it should be about. */
  plain(progress: ToolProgress, focus: Scalar[]): ToolCall | undefined {
    const { random } = this;
    const { name, samples } = progress;
    // Several filters at once mostly leave nothing, and one bad option spoils a whole write.
    const only = random.chance(0.35) ? random.pick(optionalKeysOf(progress)) : undefined;
    const isSample = samples.length > 0 && random.chance(0.1);
    const made = isSample ? undefined : this.state.explorer.argumentsFor(progress, { focus, only });
    const args = made ?? random.pick(samples);
    return args && { tool: name, args };
  }

  /** A combination that has not worked yet, a plain call, or a variation of one. Half are about the last write. */
  any(run: EpisodeRun, progress: ToolProgress): ToolCall | undefined {
    const { explorer } = this.state;
    const focus = this.random.chance(0.5) ? run.focus : [];
    const untried = progress.answers > 0 && this.random.chance(0.6) && explorer.untried.next(progress.name);
    const { gives: only, values, inner } = untried || {};
    const args = untried && explorer.argumentsFor(progress, { focus, only, values, inner });
    if (args) return { tool: progress.name, args };
    const call = this.plain(progress, focus);
    return call && this.random.chance(progress.answers > 0 ? 0.3 : 0.5) ? this.varied(run, call) : call;
  }

  /** The call with one thing changed. Outside the sandbox, or if no change is valid, the call as it is. */
  varied(run: EpisodeRun, call: ToolCall): ToolCall {
    const { explorer } = this.state;
    const progress = explorer.progressOf(call.tool);
    if (!progress?.tool || !explorer.isSandboxed) return call;
    const saved = new Set([...run.player.variables.values()].map(String));
    const isFromReply = (value: unknown): boolean => typeof value === "string" && saved.has(value);
    const hints = this.hintsFor(progress);
    const { random, variations } = this;
    const writes = run.steps.filter(({ changesState }) => changesState).slice(-RECENT_WRITES);
    const another = (): JsonObject =>
      explorer.argumentsFor(progress, { only: random.pick(optionalKeysOf(progress)) }) ?? {};
    const ways = [
      { weight: 1, vary: () => variations.nearby(call.args, another(), isFromReply) },
      { weight: hints.length > 0 ? 1 : 0, vary: () => variations.withHint(call.tool, call.args, hints, isFromReply) },
      {
        // A tool that has never answered may want a thing that exists, under a name that we cannot connect with it.
        weight: writes.length === 0 ? 0 : progress.answers > 0 ? 0.7 : 5,
        vary: () =>
          variations.withBorrowed(
            call.args,
            writes.map((write) => write.call.args),
          ),
      },
    ];
    for (let tries = 0; tries < TRIES_TO_VARY; tries++) {
      const args = random.pick(ways, ({ weight }) => weight)?.vary() ?? call.args;
      const isNew = JSON.stringify(args) !== JSON.stringify(call.args);
      if (isNew && isValid(schemaOf(progress), call.tool, args)) return { tool: call.tool, args };
    }
    return call;
  }

  /** The call with each value of one of its choices in turn, and then with the first again, as in close and reopen. */
  throughOptions(call: ToolCall): ToolCall[] {
    const choices = choicesOf(this.state.explorer.progressOf(call.tool)?.tool?.inputSchema);
    const [key = "", all = []] = this.random.pick([...choices]) ?? [];
    const options = all.slice(0, MOST_OPTIONS);
    return [...options, ...options.slice(0, 1)].map((option) => ({ ...call, args: { ...call.args, [key]: option } }));
  }

  /** A change to every field of the thing, and then to one field and another, each of which must leave the rest as it is. */
  partialChanges(progress: ToolProgress, focus: Scalar[]): ToolCall[] {
    const optional = optionalKeysOf(progress);
    const wishes = optional.length < 2 ? [] : [{ density: 1 }, ...optional.slice(0, 2).map((only) => ({ only }))];
    return wishes.flatMap((wish) => {
      const args = this.state.explorer.argumentsFor(progress, { focus, ...wish });
      return args ? [{ tool: progress.name, args }] : [];
    });
  }

  nextPage({ explored: { call }, answer }: CallResult): ToolCall | undefined {
    const { explorer } = this.state;
    const progress = explorer.progressOf(call.tool);
    const key = progress && keysOf(progress).find((name) => labelOf(name, []).kind === "cursor");
    if (key === undefined || !explorer.mayFeedBack(progress?.tool)) return undefined;
    const cursor = fieldsOfAnswer(call.tool, answer).findLast(({ kind }) => kind === "cursor");
    return cursor && { ...call, args: { ...call.args, [key]: cursor.value } };
  }

  /** What the tool's own code tests for. A text that is written may also hold the syntax that a read will parse. */
  private hintsFor({ name, intent }: ToolProgress): SourceHint[] {
    const { code, explorer } = this.state;
    if (!code) return [];
    const own = code.hints(this.blocks.get(name) ?? []);
    if (intent === "read") return own;
    const reads = explorer.tools.filter((one) => one.intent === "read");
    const ofReads = code.hints(reads.flatMap((read) => [...(this.blocks.get(read.name) ?? [])]));
    return [...own, ...ofReads.filter(({ kind }) => kind !== "equals")];
  }
}

function schemaOf({ tool }: ToolProgress): JsonObject {
  return isObject(tool?.inputSchema) ? tool.inputSchema : {};
}

function keysOf(progress: ToolProgress): string[] {
  return Object.keys(propertiesOf(schemaOf(progress)));
}

function optionalKeysOf(progress: ToolProgress): string[] {
  const required = requiredOf(schemaOf(progress));
  return keysOf(progress).filter((key) => !required.includes(key) && guessNumberForm(key).value !== "deadline");
}

export function needsNothing(progress: ToolProgress): boolean {
  return progress.tool !== undefined && requiredOf(schemaOf(progress)).length === 0;
}

export function takesNothing(progress: ToolProgress): boolean {
  return progress.tool !== undefined && keysOf(progress).length === 0;
}
