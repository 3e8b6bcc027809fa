import type { Named, ToolCall } from "../../contracts/core/session.js";
import { type Combination, combinationsOf, innerOptionsOf, isCombinationIn } from "../schema/combinations.js";

/** A combination may fail because of the call's other values, or because the server does not allow it. */
const MOST_TRIES = 4;

/** The combinations of arguments with which each tool has not yet worked. Chance alone leaves some out for good. */
export class UntriedCombinations {
  /** By tool, how often each has been asked for. */
  private readonly tries = new Map<string, Map<Combination, number>>();
  /** How many have worked so far. */
  worked = 0;

  constructor(private readonly tools: Named[]) {}

  countFor(tool: string): number {
    return this.triesOf(tool).size;
  }

  /** The one that has been asked for least often. */
  next(tool: string): Combination | undefined {
    const open = this.triesOf(tool);
    const [least] = [...open].sort(([, one], [, other]) => one - other);
    if (!least) return undefined;
    const [combination, tries] = least;
    if (tries + 1 < MOST_TRIES) open.set(combination, tries + 1);
    else open.delete(combination);
    return combination;
  }

  /** For a call that did some work. */
  note({ tool, args }: ToolCall): void {
    const open = this.triesOf(tool);
    for (const combination of open.keys())
      if (isCombinationIn(args, combination) && open.delete(combination)) this.worked++;
  }

  /** A large schema is walked only once its tool is asked about. */
  private triesOf(tool: string): Map<Combination, number> {
    const known = this.tries.get(tool);
    if (known) return known;
    const schema = this.tools.findLast(({ name }) => name === tool)?.inputSchema;
    const inside = innerOptionsOf(schema).map((inner) => ({ values: {}, gives: inner.keys[0], inner }));
    const tries = new Map([...combinationsOf(schema), ...inside].map((one): [Combination, number] => [one, 0]));
    this.tries.set(tool, tries);
    return tries;
  }
}
