import type { ToolChanges } from "./answer-changes.js";
import { excerpt } from "./json.js";
import { sum } from "./lists.js";
import type { Exchange } from "./session.js";

/** A baseline knows a finding by its code, subject and signature, so none of them holds a pid, a time or a scratch path. */
export interface Finding {
  /** What kind of wrong it is, such as `invalid-accepted`. */
  code: string;
  /** Where it is, such as a tool and a JSON pointer. */
  subject: string;
  /** Tells it from others of its kind in the same place: the name of a leaked process, or of a missing field. */
  signature?: string;
  /** The capability of the binding that is at fault, where the check's `needs` do not say. */
  capability?: string;
  message: string;
  /** Lines to show under the message, such as a diff. */
  details?: string[];
  /** The usual cure, if there is one. */
  advice?: string;
  /** A finding fails its check unless it says otherwise. */
  severity?: "warn";
  /** It comes from a race, so a run that does not show it says nothing of whether it is mended. */
  intermittent?: boolean;
  /** The summary of changed answers covers it, so the terminal shows it only under `--verbose`. */
  summarised?: boolean;
  expected?: unknown;
  actual?: unknown;
  /** The request and reply that show it. Without one, the report shows the check's last traffic. */
  exchange?: Exchange;
  /** For a fault found in recorded traffic: the check that sent that traffic. */
  shownBy?: string;
  /** The server did not start, so the check never got to its own question. */
  noHandshake?: boolean;
  /** It was a `ServerFault`, such as a crash or a hang, which fails even a check that only warns. */
  fault?: boolean;
}

export function identityOf({
  code,
  subject,
  signature,
}: {
  code?: string;
  subject: string;
  signature?: string;
}): string {
  return JSON.stringify([code, subject, signature]);
}

export interface SkippedPart {
  subject: string;
  reason: string;
  capability?: string;
  /** The cause is a program or file that this machine lacks, which `--strict` refuses. */
  missing?: boolean;
  /** The cause is a `BindingError`, so the check cannot pass. */
  erred?: boolean;
  /** The cause is something that our sandbox kept from the server. */
  withheld?: boolean;
}

/** What a check saw. With nothing compared and nothing found, the check is skipped, never passed. */
export interface Outcome {
  compared: number;
  findings: Finding[];
  skipped?: SkippedPart[];
  /** Lines that the report shows whatever the status. */
  notes?: string[];
  /** The subjects that Vitest and JUnit show as one test each. */
  cases?: string[];
  /** Figures for the JSON report. */
  measurements?: Record<string, unknown>;
  /** How the answers to recorded scenarios have changed. Every report shows it first. */
  answerChanges?: ToolChanges[];
}

/** Thrown where a check, or a part of one, does not apply. */
export class Skip extends Error {
  readonly missing: boolean;

  constructor(reason: string, options: { missing?: boolean } = {}) {
    super(reason);
    this.missing = options.missing ?? false;
  }

  toPart(subject: string): SkippedPart {
    return { subject, reason: this.message, missing: this.missing };
  }
}

/** A mistake in what the user gave that shows only once the server runs, such as a misspelt tool. It ends the run. */
export class ConfigError extends Error {}

/** A function of the binding threw, or returned the wrong kind of value. That costs the one question, and the check errs. */
export class BindingError extends Error {}

/** Thrown where the server crashed, hung, or refused a valid call. It fails the check, as any other error does not. */
export class ServerFault extends Error {
  readonly code: string;

  constructor(
    readonly subject: string,
    message: string,
    readonly exchange?: Exchange,
    code = "server-fault",
  ) {
    super(message);
    this.code = code;
  }

  toFinding(): Finding {
    const { code, subject, message, exchange } = this;
    return { code, subject, message, exchange, fault: true };
  }
}

/** The connection was refused or closed, as opposed to staying silent. */
export class ConnectionFailed extends ServerFault {
  override readonly code: string = "connection-failed";
}

export class NoHandshake extends ServerFault {
  constructor(message: string) {
    super("handshake", message, undefined, "no-handshake");
  }

  override toFinding(): Finding {
    return { ...super.toFinding(), noHandshake: true };
  }
}

/** The server is alive, and said no to this era's handshake. */
export class HandshakeRefused extends NoHandshake {}

/** What a thrown error says of the server. Undefined for one that is a mistake of the check's own. */
export function findingIn(error: unknown): Finding | undefined {
  if (error instanceof ServerFault) return error.toFinding();
  // The second is what Vitest throws for a matcher that `expect.extend` added.
  if (!(error instanceof Error) || !["AssertionError", "JestExtendError"].includes(error.constructor.name))
    return undefined;
  const { message, expected, actual } = error as Error & Pick<Finding, "expected" | "actual">;
  const [headline = ""] = message.split("\n");
  return { code: "assertion", subject: "assertion", signature: excerpt(expected), message: headline, expected, actual };
}

/** For `catch`: errors of these kinds become the result, and any other is thrown on. */
export function caught<Kinds extends (new (...args: never[]) => Error)[]>(
  ...kinds: Kinds
): (error: unknown) => InstanceType<Kinds[number]> {
  return (error) => {
    if (kinds.some((kind) => error instanceof kind)) return error as InstanceType<Kinds[number]>;
    throw error;
  };
}

/** An outcome from findings that may each be absent: `judged(3, wrong && { subject, message })`. */
export function judged(compared: number, ...findings: (Finding | Finding[] | false | undefined)[]): Outcome {
  return { compared, findings: findings.flat().filter((finding): finding is Finding => Boolean(finding)) };
}

/** Nothing compared and nothing found: these parts were left out. */
export function skipping(...skipped: SkippedPart[]): Outcome {
  return { ...judged(0), skipped };
}

export function combined(outcomes: Outcome[]): Outcome {
  return {
    compared: sum(outcomes.map((outcome) => outcome.compared)),
    findings: outcomes.flatMap((outcome) => outcome.findings),
    skipped: outcomes.flatMap((outcome) => outcome.skipped ?? []),
    notes: outcomes.flatMap((outcome) => outcome.notes ?? []),
    measurements: Object.assign({}, ...outcomes.map((outcome) => outcome.measurements)),
  };
}

/** Judges one part of a check, so that its skip or its crash costs only that part. */
export async function judgePart(subject: string, judge: () => Promise<Outcome> | Outcome): Promise<Outcome> {
  try {
    return await judge();
  } catch (error) {
    const finding = findingIn(error);
    if (finding) return judged(0, { ...finding, subject });
    if (error instanceof BindingError) return skipping({ subject, reason: error.message, erred: true });
    if (!(error instanceof Skip)) throw error;
    return skipping(error.toPart(subject));
  }
}

/** Judges the parts side by side. */
export async function judgeTogether<Part>(
  parts: Part[],
  subjectOf: (part: Part) => string,
  judge: (part: Part, subject: string) => Promise<Outcome>,
): Promise<Outcome> {
  const judging = parts.map((part) => judgePart(subjectOf(part), () => judge(part, subjectOf(part))));
  // None may still hold a session when the check ends.
  await Promise.allSettled(judging);
  return combined(await Promise.all(judging));
}

/** Judges the parts in turn. */
export async function judgeEach<Part>(
  parts: Iterable<Part>,
  subjectOf: (part: Part) => string,
  judge: (part: Part, subject: string) => Promise<Outcome> | Outcome,
): Promise<Outcome> {
  const outcomes: Outcome[] = [];
  for (const part of parts) {
    const subject = subjectOf(part);
    outcomes.push(await judgePart(subject, () => judge(part, subject)));
  }
  return combined(outcomes);
}
