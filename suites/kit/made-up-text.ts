import { at, excerpt, type JsonObject } from "../../contracts/core/json.js";
import { type Finding, Skip } from "../../contracts/core/outcome.js";
import type { Reply, Session } from "../../contracts/core/session.js";
import { METHOD_NOT_FOUND } from "../../contracts/core/session.js";
import { guessCause } from "../../engine/guess/cause.js";

/** Python's SDK gives an exception the code 0. */
const INTERNAL_ERRORS: unknown[] = [-32603, 0];
/** Two, so that an error which depends on the value shows itself. */
const MADE_UP = ["test", "1"];
/**
 * The SDKs turn any exception into an internal error, also one that is about our value or a missing back end.
 * A missing file is no excuse: its name is in the message, so if that never changes, the file is the server's own.
 */
const EXCUSES: unknown[] = ["not-found", "arguments", "credentials", "network"];

/** An argument of a prompt, or a variable of a template. */
export interface Blank {
  name: string;
  /** It names a file, a host or a URL, which we never make up. */
  isLocator: boolean;
}

export interface Filled {
  values: Record<string, string>;
  /** Where the values came from, by the least trusted of them. */
  source: "none" | "suggested" | "made-up";
}

export type Attempt = Filled & Reply;

export function isInternal({ error }: Reply): boolean {
  return INTERNAL_ERRORS.includes(error?.code);
}

export function completionOf(ref: JsonObject, name: string, settled: JsonObject = {}): JsonObject {
  const context = Object.keys(settled).length > 0 ? { context: { arguments: settled } } : {};
  return { ref, argument: { name, value: "" }, ...context };
}

/** The server's own first suggestion for each blank that it can complete. */
export async function suggestions(session: Session, ref: JsonObject, blanks: Blank[]): Promise<Map<string, string>> {
  const suggested = new Map<string, string>();
  if (!at(session.greeting, "capabilities", "completions")) return suggested;
  for (const { name } of blanks) {
    const { result } = await session.request(
      "completion/complete",
      completionOf(ref, name, Object.fromEntries(suggested)),
    );
    const value = at(result, "completion", "values", 0);
    if (typeof value === "string") suggested.set(name, value);
  }
  return suggested;
}

/** The ways to fill these blanks, in the order to try them. Throws a `Skip` if there is none. */
export function fillings(blanks: Blank[], suggested: Map<string, string>): Filled[] {
  const open = blanks.filter(({ name }) => !suggested.has(name));
  const locator = open.find(({ isLocator }) => isLocator);
  if (locator) throw new Skip(`${locator.name} needs a path, a host or a URL, which we never make up; add a scenario`);
  const source = open.length > 0 ? "made-up" : blanks.length > 0 ? "suggested" : "none";
  return MADE_UP.slice(0, open.length > 0 ? undefined : 1).map((text) => ({
    values: Object.fromEntries(blanks.map(({ name }) => [name, suggested.get(name) ?? text])),
    source,
  }));
}

/** Tries each filling until one is answered. */
export async function untilAnswered(
  all: Filled[],
  send: (values: Filled["values"]) => Promise<Reply>,
): Promise<[Attempt, ...Attempt[]]> {
  const attempts: Attempt[] = [];
  for (const filled of all) {
    attempts.unshift({ ...filled, ...(await send(filled.values)) });
    if (attempts[0]?.result) break;
  }
  return attempts as [Attempt, ...Attempt[]];
}

/** Whether a refusal of `name` is, word for word, the one that the server gives for a name that it does not know. */
export function refusesAlike({ error }: Reply, name: string, unknown: Reply, unknownName: string): boolean {
  const expected = String(unknown.error?.message).replaceAll(unknownName, () => name);
  return unknown.error?.code === error?.code && expected === error?.message;
}

/** What these refusals show against the server, if our values cannot be what caused them. */
export function serversOwnError([latest, ...earlier]: [Attempt, ...Attempt[]], subject: string): Finding | undefined {
  const { error, source, exchange } = latest;
  const said = excerpt(error?.message);
  if (error?.code === METHOD_NOT_FOUND) {
    return {
      code: "not-implemented",
      subject,
      message: `the server lists it, but has no method to serve it`,
      exchange,
    };
  }
  const isSteady = earlier.every((other) => isInternal(other) && other.error?.message === error?.message);
  const isExcused = EXCUSES.includes(guessCause(String(error?.message)).value);
  const isOwn = isInternal(latest) && (source === "none" || (isSteady && !isExcused));
  if (!isOwn) return undefined;
  const message = `the server lists it, but answers with an internal error: ${said}`;
  const advice = source === "none" ? undefined : "If the value is at fault, refuse it with the code -32602.";
  return { code: "internal-error", subject, message, advice, exchange };
}
