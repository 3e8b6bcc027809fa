import { isObject, parseJson } from "../../contracts/core/json.js";
import type { Arrival, Heard, Traffic } from "../../contracts/core/session.js";

/** The key of the reader that notes which tools have answered. */
export const ANSWERED_TOOLS = Symbol("answered tools");

interface Reading {
  read(arrival: Arrival): unknown;
  kept: { value: unknown; shownBy: Heard["shownBy"] }[];
  /** What `read` threw. It belongs to the check, not to whoever was waiting for the line. */
  failure?: { error: unknown };
}

/** What a run has heard. Readers see each line as it arrives, so the text of a reply need not be kept. */
export class TrafficLog implements Traffic {
  heard: Heard[] = [];
  unanswered: (Traffic["unanswered"][number] & Pick<Heard, "session">)[] = [];
  /** On until the readers are known, and for the whole of a run whose custom checks may ask for any line. */
  keepsReplies = true;
  private readonly readings = new Map<unknown, Reading>();

  /** Returns what a session may keep of the line. */
  add(arrival: Arrival, isRecorded: boolean): Heard {
    const { line, message: _message, ...facts } = arrival;
    const heard = arrival.replyNumber === 1 && !this.keepsReplies ? withoutLine(facts) : { ...facts, line };
    if (!isRecorded) return heard;
    this.heard.push(heard);
    for (const reading of this.readings.values()) give(reading, arrival);
    return heard;
  }

  /** Shows a line that is otherwise left out to one reader. */
  showTo(key: unknown, arrival: Arrival): void {
    const reading = this.readings.get(key);
    if (reading) give(reading, arrival);
  }

  forget(session: Heard["session"]): void {
    this.heard = this.heard.filter((heard) => heard.session !== session);
    this.unanswered = this.unanswered.filter((unanswered) => unanswered.session !== session);
  }

  /** Gives `read` what has been heard so far, and from now on each line. */
  listen(key: unknown, read: Reading["read"]): void {
    const reading: Reading = { read, kept: [] };
    this.readings.set(key, reading);
    for (const heard of this.heard) {
      const message = parseJson(heard.line);
      give(reading, { ...heard, message: isObject(message) ? message : undefined });
    }
  }

  keptBy(key: unknown): Reading["kept"] {
    const reading = this.readings.get(key);
    if (!reading) throw new Error("a check must name its reader of traffic in `reads`");
    if (reading.failure) throw reading.failure.error;
    return reading.kept;
  }
}

function give(reading: Reading, arrival: Arrival): void {
  if (reading.failure) return;
  try {
    const value = reading.read(arrival);
    // The copy matters: a slice of a string keeps the whole string alive.
    if (value !== undefined) reading.kept.push({ value: structuredClone(value), shownBy: arrival.shownBy });
  } catch (error) {
    reading.failure = { error };
  }
}

function withoutLine(facts: Omit<Heard, "line">): Heard {
  return {
    ...facts,
    get line(): string {
      throw new Error("the text of a reply is not kept; a check reads it as it arrives, through `reads`");
    },
  };
}
