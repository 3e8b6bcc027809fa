import type { BlockCounts } from "../../contracts/core/code.js";
import { mapStrings } from "../../contracts/core/json.js";
import type { FilesStep } from "../../contracts/core/project-file.js";
import type { RequestStep, Step } from "../../contracts/core/scenario.js";
import type { ToolCall } from "../../contracts/core/session.js";
import { written } from "../play/marks.js";
import { outlineOf } from "./comparable.js";
import type { Feature } from "./features.js";

/** The calls that were made from one fresh state, in order. */
export type Episode = readonly ExploredStep[];

export interface ExploredStep {
  /** With `${name}` for each value that came from the launch or from an earlier reply. */
  readonly step: RequestStep;
  /** As it was sent. A resource or a prompt has the name of its operation. */
  readonly call: ToolCall;
  /** The tool, URI, template or prompt. */
  readonly subject: string;
  /** What is wrong with it on purpose, such as "without title". */
  readonly flaw?: string;
  /** The one key in which it differs from a call that had worked. */
  readonly changed?: string;
  /** The first words of its refusal. */
  readonly reason?: string;
  readonly outcome: "answered" | "empty" | "refused";
  readonly isWrite: boolean;
  /** Later steps may depend on it, whatever their arguments are. */
  readonly changesState: boolean;
  /** It is a read whose answer shows what the last write did. */
  readonly showsWrite: boolean;
  /** The earlier steps that save the values which it uses. */
  readonly savers: readonly ExploredStep[];
  /** The steps that write the given files which its arguments or its answer name. */
  readonly files: readonly FilesStep[];
  readonly features: readonly Feature[];
  readonly ran: BlockCounts;
  /** From `comparableText`. */
  readonly answer: string;
}

/** What to play on a fresh server to make these calls again. */
export function stepsOf(explored: readonly ExploredStep[]): Step[] {
  return [...new Set(explored.flatMap(({ files }) => files)), ...explored.map(({ step }) => step)];
}

/** Up to two reads after a write that show what it did. If none does, the first read shows that it did nothing. */
export function readBacksOf(episode: Episode, index: number, hasEffects: (tool: string) => boolean): ExploredStep[] {
  const write = episode[index];
  if (!write?.isWrite) return [];
  const nextWrite = episode.findIndex((step, place) => place > index && step.isWrite);
  const reads = episode.slice(index + 1, nextWrite < 0 ? undefined : nextWrite).filter(({ flaw }) => !flaw);
  const showing = write.changesState ? reads.filter(({ showsWrite }) => showsWrite) : [];
  // The first is mostly a list of everything. Of the others, the longest tells most about the thing itself.
  const [fullest] = showing
    .slice(1)
    .sort((one, other) => outlineOf(other.answer).length - outlineOf(one.answer).length);
  if (showing[0]) return fullest ? [showing[0], fullest] : [showing[0]];
  return write.changesState && hasEffects(write.call.tool) ? reads.slice(0, 1) : [];
}

/** These steps, and those that save the values which they use, in the order of the episode. */
export function withTheirSavers(episode: Episode, steps: Iterable<ExploredStep>): ExploredStep[] {
  const needed = new Set(steps);
  for (const { savers } of needed) for (const saver of savers) needed.add(saver);
  return episode.filter((step) => needed.has(step));
}

/** The steps that bring a fresh server to the state in which a step was made, and that save what `steps` use. */
export function withSetup(episode: Episode, index: number, steps: ExploredStep[]): ExploredStep[] {
  return withTheirSavers(episode, [...episode.slice(0, index).filter(({ changesState }) => changesState), ...steps]);
}

/** The same episode, if none of its calls turned out to change anything. */
export function asReads(episode: Episode): Episode {
  const reads = new Map<ExploredStep, ExploredStep>();
  for (const step of episode) {
    const savers = step.savers.flatMap((saver) => reads.get(saver) ?? []);
    reads.set(step, { ...step, isWrite: false, changesState: false, showsWrite: false, savers });
  }
  return [...reads.values()];
}

/** A step that needs no earlier one, since it has the very values that were sent. */
export function asSent({ step: { save, file, ...step }, call, savers }: ExploredStep): RequestStep {
  if (savers.length === 0 || step.args === undefined) return step;
  return {
    ...step,
    args: mapStrings(call.args, written),
  };
}
