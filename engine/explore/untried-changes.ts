import { isDeepStrictEqual } from "node:util";
import { at, type JsonObject } from "../../contracts/core/json.js";
import { remembering } from "../../contracts/core/remembering.js";
import type { ToolCall } from "../../contracts/core/session.js";
import { isValid } from "../schema/validator.js";
import type { ExploredStep } from "./episode.js";
import type { ExplorationState } from "./episode-run.js";
import { type Change, changesTo, neighboursOf, withPart } from "./vary.js";

/** A larger number from the source may be a size or a count that the tool would take long to reach. */
const LARGEST_NUMBER = 10_000;

/** A call that worked and showed something new, after the steps that set it up. */
export interface CorpusEntry {
  setup: readonly ExploredStep[];
  last: ExploredStep;
}

/**
 * Tries each change of each argument once, on a call that has worked: its neighbours, and what the code which that call
 * ran tests for. Chance alone reaches few of them before exploring ends.
 */
export class UntriedChanges {
  private readonly entries = new Map<string, CorpusEntry[]>();
  /** By tool, the ids of the changes that it has had. */
  private readonly done = new Map<string, Set<string>>();
  /** Finding them reads all hints of the server, and an entry is looked at again for each of its episodes. */
  private readonly hintsOf = remembering(({ ran }: ExploredStep) => this.state.code?.hints(ran.keys()) ?? []);

  constructor(private readonly state: ExplorationState) {}

  add(entry: CorpusEntry): void {
    const { tool } = entry.last.call;
    // A tool that may get only its samples gets no changed values.
    if (!this.state.explorer.progressOf(tool)?.tool) return;
    this.entries.set(tool, [...(this.entries.get(tool) ?? []), entry]);
    if (!this.done.has(tool)) this.done.set(tool, new Set());
  }

  drop(entry: CorpusEntry): void {
    const { tool } = entry.last.call;
    this.entries.set(tool, this.entries.get(tool)?.filter((one) => one !== entry) ?? []);
  }

  /** Of the tool that has had the fewest changes, the call that ran the most code and has changes left. */
  nextEntry(): CorpusEntry | undefined {
    const { explorer, limits } = this.state;
    const spent = (tool: string): number => (this.done.get(tool)?.size ?? 0) * limits.costOf(tool);
    const tools = [...this.entries.keys()].filter(
      (tool) => !explorer.progressOf(tool)?.isDropped && !limits.isSlow(tool),
    );
    const ranked = tools
      .sort((one, other) => spent(one) - spent(other))
      .flatMap(
        (tool) => this.entries.get(tool)?.toSorted((one, other) => other.last.ran.size - one.last.ran.size) ?? [],
      );
    for (const entry of ranked) {
      if (this.changesLeft(entry, entry.last.call).length > 0) return entry;
      this.drop(entry);
    }
    return undefined;
  }

  /** `call` is the entry's last, with the ids of this episode. Each call that it gives is counted as tried. */
  *changesOf(entry: CorpusEntry, call: ToolCall): Generator<{ call: ToolCall; key: string }> {
    const { tool } = call;
    const schema = Object(this.state.explorer.progressOf(tool)?.tool?.inputSchema);
    for (const { id, path, key, value } of this.changesLeft(entry, call)) {
      if (this.done.get(tool)?.has(id)) continue;
      this.done.get(tool)?.add(id);
      const args = withPart(call.args, path, value);
      if (isValid(schema, tool, args)) yield { call: { tool, args }, key };
    }
    this.drop(entry);
  }

  private changesLeft({ last }: CorpusEntry, { tool, args }: ToolCall): Change[] {
    const isNew = ({ id, path, value }: Change): boolean =>
      !this.done.get(tool)?.has(id) && !isDeepStrictEqual(value, at(args, ...path));
    return changesTo(args, this.hintsOf(last), neighboursOf).filter(
      (change) =>
        isNew(change) &&
        !(typeof change.value === "number" && Math.abs(change.value) > LARGEST_NUMBER) &&
        !isFromReply(last.step.args ?? {}, change),
    );
  }
}

/** A changed copy of a random id could not be made again in a replay. */
function isFromReply(spelt: JsonObject, { path }: Change): boolean {
  const value = at(spelt, ...path);
  return typeof value === "string" && /\$\{(?!scratch\}|folder\}|project\})/.test(value);
}
