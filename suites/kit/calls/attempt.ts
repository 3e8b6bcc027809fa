import type { Context } from "../../../contracts/core/context.js";
import { excerpt, type JsonObject } from "../../../contracts/core/json.js";
import { caught, type Finding, ServerFault, Skip } from "../../../contracts/core/outcome.js";
import type { Exchange, Named, ToolCall, ToolReply } from "../../../contracts/core/session.js";
import { LATE, seconds } from "../../../contracts/core/time.js";
import { isRealResult, saysNo } from "../../../engine/guess/reply.js";
import { type Caller, isTimeout, type TimedReply } from "./caller.js";

const KEPT_LENGTH = 2000;
const LONGEST_KEPT_ERROR = 50_000;

/** What is kept of a reply, so that a run's memory does not grow with its replies. */
export interface Summary {
  isError: boolean;
  /** It is a refusal, or a success that is plainly an error. */
  saysNo: boolean;
  /** The tool did its work. */
  isReal: boolean;
  text: string;
  /** The structured value of an error, unless that is huge. */
  errorValue?: unknown;
  exchange: Exchange;
  length: number;
  ms: number;
}

export interface Attempt {
  tool: string;
  /** Absent if no call could be made. */
  call?: ToolCall;
  isSample: boolean;
  /** No write came before it and nothing was fed back into it, so a new process would take it the same way. */
  standsAlone: boolean;
  /** `LATE`: a made-up call ran into the timeout. */
  outcome: Summary | typeof LATE | ServerFault | Skip;
}

export type Answered = Attempt & { call: ToolCall; outcome: Summary };

export function wasAnswered(attempt: Attempt): attempt is Answered {
  return attempt.outcome !== LATE && !(attempt.outcome instanceof Error);
}

/** An error that is sent as a success does not count. */
export function succeeded(attempt: Attempt): attempt is Answered {
  return wasAnswered(attempt) && attempt.outcome.isReal;
}

/** A copy, since a slice of a string keeps the whole string alive. */
export function keptText(text: string): string {
  return structuredClone(excerpt(text, KEPT_LENGTH));
}

export function keptExchange({ exchange: { sent, received } }: Pick<ToolReply, "exchange">): Exchange {
  return { sent: sent && keptText(sent), received: received && keptText(received) };
}

export function summaryOf(reply: TimedReply, call?: ToolCall): Summary {
  const { isError, text, ms, exchange } = reply;
  const length = exchange.received?.length ?? 0;
  return {
    isError,
    saysNo: saysNo(reply, call),
    errorValue: isError && length <= LONGEST_KEPT_ERROR ? reply.result?.structuredContent : undefined,
    isReal: !isError && isRealResult(reply.result ?? {}, call ?? {}),
    text: keptText(text),
    exchange: keptExchange(reply),
    length,
    ms,
  };
}

/** Makes one call. Only `hear` sees the whole reply. */
export async function outcomeOf(
  caller: Caller,
  call: ToolCall,
  mayWait: boolean,
  hear?: (reply: ToolReply) => void,
): Promise<Attempt["outcome"]> {
  const reply = await caller.call(call, { mayWait }).catch(caught(ServerFault, Skip));
  if (reply instanceof Error) return mayWait && isTimeout(reply) ? LATE : reply;
  hear?.(reply);
  return summaryOf(reply, call);
}

/** Each of these tools that has answered, with the arguments that got the longest reply. */
export function fullestAnswers(tools: Named[], answered: Answered[]): { tool: Named; args: JsonObject }[] {
  const longestFirst = answered.toSorted((first, second) => second.outcome.length - first.outcome.length);
  return tools.flatMap((tool) => {
    const args = longestFirst.find((attempt) => attempt.tool === tool.name)?.call.args;
    return args ? [{ tool, args }] : [];
  });
}

/** Some tools wait by design, so a made-up call that runs into the timeout only warns. */
export function timedOut(subject: string, { settings }: Pick<Context, "settings">, call?: ToolCall): Finding {
  return {
    code: "timeout",
    subject,
    message: `a made-up call${call ? ` with ${excerpt(call.args)}` : ""} got no reply within ${seconds(settings.timeoutMs)}`,
    advice: "If the tool waits by design, give it a sample that is quick, or leave it out with --deny-tool.",
    severity: "warn",
  };
}
