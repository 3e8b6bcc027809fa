import type { Context } from "./context.js";
import type { Session } from "./session.js";

/** Code that runs as a whole: a statement or a branch, or a line of Python. Its id is the same in every launch. */
export type BlockId = string;

/** How often each block ran. Python only tells whether it did, as 1. */
export type BlockCounts = Map<BlockId, number>;

/** In the original source, where there is a source map. `file` is relative to the server's package. */
export interface Position {
  file: string;
  /** Counted from 1. */
  line: number;
}

/** A field that the server's source takes from a variable, as in `params.title`. */
export interface FieldRead {
  object: string;
  key: string;
  block: BlockId;
}

/** Something that the server's source tests a value for. */
export interface SourceHint {
  /**
   * - `equals`: `=== "draft"`, a `case`, a member of a list that is searched
   * - `bound`: the number in `> 100` or `slice(0, 100)`
   * - `text`: what a text is searched for or split at, as in `startsWith("#")`
   * - `pattern`: the source of a regular expression
   */
  kind: "equals" | "bound" | "text" | "pattern";
  value: string | number;
  /** For a `pattern`. */
  flags?: string;
  /** The variable or property that is tested: `status` in `args.status === "draft"`, `tags` in `tags.length > 3`. */
  name?: string;
  /** The test is of its length. */
  ofLength?: boolean;
  /** The block that makes the test. */
  block: BlockId;
}

/** A small change to the server's JavaScript, of a kind that people make by accident. */
export interface Mutant extends Position {
  /** The same in every run, until the code changes. */
  id: string;
  kind: "operator" | "condition" | "statement" | "number" | "string" | "property";
  from: string;
  to: string;
  /** It can have an effect only where this block runs. */
  block: BlockId;
  /** `switchTo` can plant it. Otherwise it needs a launch of its own. */
  isSwitchable: boolean;
}

/** What stands beside a mutant's `from` on its line. */
export interface Surroundings {
  before: string;
  after: string;
}

/** Which of the server's own lines ran. Lines that only serve start-up are left out of every figure. */
export interface LineCoverage {
  run: number;
  total: number;
  /** The folder of the server's package, to which each `file` is relative. */
  root: string;
  files: { file: string; run: number[]; missed: number[] }[];
  /** The largest functions that nothing reached, each with its number of lines. */
  unreached: (Position & { name: string; lines: number })[];
}

export type Launching = Pick<Context, "session">;

/**
 * The server's own code, without its dependencies. `measured`, `switchable` and `mutated` each return the context that
 * they are given, changed so that its sessions are new launches with that instrument in them.
 */
export interface ServerCode {
  readonly language: "javascript" | "python";

  /** For `ran`. */
  measured<Given extends Launching>(context: Given): Given;
  /** What a measured session has run since this was last asked, or since it started up. Empty once it has died. */
  ran(session: Session): Promise<BlockCounts>;
  /** What these blocks test for, in source order. By default all blocks that are known so far. */
  hints(blocks?: Iterable<BlockId>): SourceHint[];
  /** Empty for Python. */
  fieldsRead(blocks: BlockId[]): FieldRead[];

  /** In an order that the seed fixes. By default those of all code that a call could run. Python has none. */
  mutants(seed: number, blocks?: Iterable<BlockId>): Mutant[];
  surroundingsOf(mutant: Mutant): Surroundings;
  /** For `switchTo`. Needs the sandbox. */
  switchable<Given extends Launching>(context: Given): Given;
  /**
   * Makes this the one active mutant of a running server, or with none restores the original. It costs a round trip, and
   * leaves the server's state as it is. False if the server has ended, which it is made to do when a mutant hangs.
   */
  switchTo(session: Session, mutant?: Mutant): Promise<boolean>;
  /** Launches with the mutant in place from the start. Needs the sandbox. */
  mutated<Given extends Launching>(context: Given, mutant: Mutant): Given;
}
