import type { AnyBinding } from "./index.js";

type Kind = "question" | "capability" | "group" | "description";

/**
 * What each key of a binding holds. The config's validation and a fork's list of capabilities follow from this.
 * - `question`: a function, which is a capability under the key's name
 * - `capability`: an object, likewise
 * - `group`: entries that are each a capability under their own name, such as `gdb`
 * - `description`: facts about the server, and no capability
 */
export const BINDING_KEYS = {
  disassemblers: "group",
  resources: "group",
  symbols: "question",
  inventory: "question",
  sections: "question",
  imports: "question",
  functions: "question",
  strings: "question",
  readBytes: "question",
  calls: "question",
  goModules: "question",
  fileInfo: "question",
  extras: "group",
  views: "capability",
  evidence: "capability",
  profiles: "capability",
  http: "capability",
  cli: "capability",
  containers: "description",
  cutter: "capability",
  gdbCalls: "description",
  tools: "description",
  cheapCalls: "description",
  optional: "description",
  validCalls: "description",
  promises: "description",
  records: "description",
  paging: "description",
  mishaps: "description",
  programVariables: "description",
  tamper: "description",
} as const satisfies Record<keyof AnyBinding, Kind> & Record<string, Kind>;
