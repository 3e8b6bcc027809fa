import type { Stub } from "./api.js";
import type { JsonObject } from "./json.js";
import type { FilesStep } from "./project-file.js";
import type { ElicitAnswer } from "./session.js";

/** A JSON pointer into the reply's value, or a regular expression whose first group is taken from its text. */
export type Save = string | { match: string; nth?: number };

/** What must come of a request. */
export interface Expectation {
  /** `as-success` is an error that the server sends as a success. */
  readonly refused?: boolean | "as-success";
  /** The JSON-RPC code of the refusal. */
  readonly code?: number;
  /** The wording of the refusal. Other wording warns, unless it shows an internal error. */
  readonly says?: unknown;
  /** Matched against the reply's value. */
  readonly expect?: unknown;
  /** Matched against the text beside structured content. */
  readonly text?: unknown;
  /** That text repeats the part of the value at this JSON pointer. */
  readonly textIs?: string;
  /** Matched against the whole result, for what the value leaves out, such as an image or a message's role. */
  readonly result?: unknown;
  /** Matched against the text of the step's `file`. */
  readonly content?: unknown;
}

/** One request, and what must come of it. It has one of `call`, `read`, `prompt` and `complete`. */
export interface RequestStep extends Expectation {
  /** A tool. */
  readonly call?: string;
  /** A resource's URI. */
  readonly read?: string;
  readonly prompt?: string;
  /** A prompt or a resource template, whose `argument` is completed from its beginning in `args`. */
  readonly complete?: string;
  readonly argument?: string;
  readonly args?: JsonObject;
  /** A file in the sandbox that must be there once the answer has come. */
  readonly file?: string;
  /** The server must ask the user, who answers this. */
  readonly elicit?: ElicitAnswer;
  /** The requests that the server must send to its API, and the responses that they get. */
  readonly http?: readonly Stub[];
  readonly save?: Readonly<Record<string, Save>>;
}

/** Asks nothing. `roots` comes first, and names new folders under `${outside}` that the client offers as its roots. */
export type SetupStep = { readonly roots: string[] } | FilesStep;

export type Step = RequestStep | { readonly parallel: RequestStep[] } | SetupStep;

export interface Scenario {
  name: string;
  steps: readonly Step[];
  /** Absent if it stands in a config. */
  file?: string;
  /** `record` wrote it, so `--update-scenarios` may change it. */
  recorded: boolean;
  /** The tool, prompt or resource that it is about. Version 1 of the file does not say. */
  about?: string;
  /** It gives the same answers in a process that has played other such scenarios, once the files are restored. */
  shared?: boolean;
}

/** A scenario as a file holds it. A plain list of steps is short for one with nothing else. */
export type StoredScenario =
  readonly Step[] | (Pick<Scenario, "about" | "shared" | "steps"> & Partial<Pick<Scenario, "recorded">>);

export interface ScenarioFile {
  formatVersion?: 1 | 2;
  /** How `record` wrote its scenarios. Version 1 lists their names here. */
  recorded?: { sandbox: boolean; seed: number; scenarios?: string[] };
  scenarios: Record<string, StoredScenario>;
}

export const REQUEST_KINDS = ["call", "read", "prompt", "complete"] as const;
export const STEP_KEYS = [...REQUEST_KINDS, "args", "elicit", "refused", "expect", "save", "parallel"] as const;
export const EXPECTATION_KEYS = ["refused", "code", "says", "expect", "text", "textIs", "result", "content"] as const;

export function isSetup(step: Step): step is SetupStep {
  return "roots" in step || "files" in step;
}

export function requestsIn(step: Step): RequestStep[] {
  if (isSetup(step)) return [];
  return "parallel" in step ? step.parallel : [step];
}

/** The tool, URI, prompt or template that a step asks. */
export function targetOf(step: RequestStep): string {
  return step.call ?? step.read ?? step.prompt ?? step.complete ?? "";
}

export function scenariosIn({ scenarios, recorded }: ScenarioFile, file?: string): Scenario[] {
  return Object.entries(scenarios).map(([name, stored]) => ({
    name,
    file,
    recorded: recorded?.scenarios?.includes(name) ?? false,
    ...("steps" in stored ? stored : { steps: stored }),
  }));
}
