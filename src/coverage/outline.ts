import type { BlockCounts, BlockId, FieldRead, Position, SourceHint } from "../../contracts/core/code.js";
import type { Probe } from "./probe.js";

export interface OutlinedFunction extends Position {
  name: string;
  /** Its own, without those of the functions inside it. */
  blocks: BlockId[];
  parent?: OutlinedFunction;
}

/** A line inside a function that holds code. */
export interface OutlinedLine extends Position {
  /** The blocks that have code on it, from left to right. */
  blocks: BlockId[];
}

export interface ImportPlace {
  /** Absent outside a function, and in code that is not the server's own. */
  block?: BlockId;
  isInFunction: boolean;
}

/** What one loaded file holds of the server's own code, in any language. */
export interface Outline {
  functions: OutlinedFunction[];
  lines: OutlinedLine[];
  hints: SourceHint[];
  fieldsRead?: FieldRead[];
  /** Set while no launch has loaded it: the places that would. */
  importers?: (ImportPlace & { outline: Outline })[];
  /** Why its lines cannot be counted. */
  problem?: string;
}

/** One language's way to learn what a server has run. */
export interface CodeReader {
  /** Of each file that was loaded so far, or that such a file may load. */
  outlines(): Outline[];
  /** What has run since the last time. It outlines the files that it meets for the first time. */
  take(probe: Probe): Promise<BlockCounts>;
}
