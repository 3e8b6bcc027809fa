import type { Intent } from "../guess/tool.js";
import type { GivenFiles } from "./given-files.js";
import type { Memory, Scalar } from "./memory.js";
import type { Database } from "./sql.js";

/** One way to make up a value. `weight` is how well it suits the slot, before anything was tried. */
export interface Style {
  name: string;
  weight: number;
  values: readonly (string | number)[];
}

/** What the values of a call may draw on. */
export interface ValueContext {
  intent: Intent;
  /** The values that the call has so far. */
  taken: Scalar[];
  /** Absent outside the sandbox. */
  folders?: string[];
  files?: GivenFiles;
  /** Absent if nothing may be fed back. */
  memory?: Memory;
  database?: Database;
}
