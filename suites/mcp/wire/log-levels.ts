import { at, excerpt } from "../../../contracts/core/json.js";
import { combined, judged, judgePart, type Outcome } from "../../../contracts/core/outcome.js";
import { type Heard, META, METHOD_NOT_FOUND, type Session } from "../../../contracts/core/session.js";
import { exchangeOf, messageOf } from "../../../contracts/core/traffic.js";
import type { Request } from "../../kit/calls/loading-requests.js";

const SET_LEVEL = "logging/setLevel";
const HIGHEST = "emergency";
const NO_LEVEL = "loud";

export function logsSince({ heard }: Session, index: number): Heard[] {
  return heard.slice(index).filter((one) => !one.request && messageOf(one)?.method === "notifications/message");
}

function declaresLogging({ greeting }: Session): boolean {
  return Boolean(at(greeting, "capabilities", "logging"));
}

/** In the modern era each request carries its own level. */
export async function setLevel(session: Session, level: string): Promise<Outcome> {
  if (session.era === "modern" || !declaresLogging(session)) return judged(0);
  const { error, exchange } = await session.request(SET_LEVEL, { level });
  const code = error?.code === METHOD_NOT_FOUND ? "not-implemented" : "valid-level-refused";
  const message = `the server declares logging, but answers ${excerpt(error)}`;
  return judged(1, error && { code, subject: SET_LEVEL, message, exchange });
}

/** `talkative` is a request that has made the server log. */
export async function judgeLevels(session: Session, talkative: Request | undefined): Promise<Outcome> {
  if (!declaresLogging(session)) return judged(0);
  const subject = `${session.era} era`;
  return combined([
    await judgePart(subject, () => unknownLevel(session, subject)),
    await judgePart(subject, () => (talkative ? highestLevel(session, talkative, subject) : judged(0))),
  ]);
}

async function unknownLevel(session: Session, subject: string): Promise<Outcome> {
  const { result, exchange } = await (session.era === "legacy"
    ? session.request(SET_LEVEL, { level: NO_LEVEL }, { invalid: true })
    : session.request("server/discover", undefined, { meta: { [META.logLevel]: NO_LEVEL }, invalid: true }));
  const message = `the level "${NO_LEVEL}" is accepted, and should get -32602`;
  return judged(1, result && { code: "invalid-accepted", subject, message, severity: "warn", exchange });
}

async function highestLevel(session: Session, { method, params }: Request, subject: string): Promise<Outcome> {
  // A legacy server that keeps no sessions has nowhere to keep a level.
  if (session.era === "legacy" && session.http && !session.http.headersFor({})["mcp-session-id"]) return judged(0);
  const raised = await setLevel(session, HIGHEST);
  if (raised.findings.length > 0) return raised;
  const since = session.heard.length;
  await session.request(method, params, {
    meta: session.era === "modern" ? { [META.logLevel]: HIGHEST } : undefined,
    mayWait: true,
  });
  const lower = logsSince(session, since).find((log) => at(messageOf(log), "params", "level") !== HIGHEST);
  const message = `the level is ${HIGHEST}, and the server still sends lower ones`;
  return judged(1, lower && { code: "level-ignored", subject, message, severity: "warn", exchange: exchangeOf(lower) });
}
