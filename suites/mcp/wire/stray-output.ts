import { excerpt } from "../../../contracts/core/json.js";
import { groupBy } from "../../../contracts/core/lists.js";
import type { Finding } from "../../../contracts/core/outcome.js";
import type { Arrival, Exchange } from "../../../contracts/core/session.js";
import { exchangeOf } from "../../../contracts/core/traffic.js";
import { isWordOfADate } from "../../../engine/guess/times.js";

const SIGNATURE_WORDS = 4;
/** More kinds than this are the server's data, which no two runs need share. */
const MOST_KINDS = 12;
/** The inside or the end of something that was printed over several lines. */
const CONTINUATION = /^([\s\]})]|$)/;

/** A line of stdout that is no message. */
export interface StrayLine {
  text: string;
  /** Before the session's first call. */
  atStart: boolean;
  exchange: Exchange;
  shownBy?: string;
}

export function strayLine(arrival: Arrival): StrayLine {
  return { text: excerpt(arrival.line), atStart: arrival.session.fresh, exchange: exchangeOf(arrival) };
}

function steadyWords({ text }: StrayLine): string[] {
  // Numbers, paths and dates differ from run to run.
  return text
    .split(/[^\p{L}\d/\\_.-]+/u)
    .filter((word) => /\p{L}/u.test(word) && !/[\d/\\]/.test(word) && !isWordOfADate(word));
}

/** The first words that every run prints alike, which tell one print statement from another. */
function signatureOf(line: StrayLine): string {
  return steadyWords(line).slice(0, SIGNATURE_WORDS).join(" ");
}

/** One finding for all that is printed at start-up, and one for each kind of line that is printed later. */
export function strayOutput(lines: StrayLine[]): Finding[] {
  // A start-up line that comes late in one launch is still that line.
  const known = new Set(lines.filter(({ atStart }) => atStart).map((line) => steadyWords(line).join()));
  known.delete("");
  const isEarly = (line: StrayLine): boolean => line.atStart || known.has(steadyWords(line).join());
  const [early, later] = [lines.filter(isEarly), lines.filter((line) => !isEarly(line))];
  const openers = later.filter(({ text }) => !CONTINUATION.test(text));
  const kinds = [...groupBy(openers.length > 0 ? openers : later, signatureOf)];
  return [
    ...findingFor(early, "printed-at-start"),
    ...(kinds.length > MOST_KINDS
      ? findingFor(later, "printed-in-calls")
      : kinds.flatMap(([signature, alike]) => findingFor(alike, "printed-in-calls", signature))),
  ];
}

function findingFor(lines: StrayLine[], code: string, signature?: string): Finding[] {
  // npm's banner starts with an empty line, which says nothing of its source.
  const first = lines.find(({ text }) => text.trim()) ?? lines[0];
  if (!first) return [];
  const { text, exchange, shownBy } = first;
  const others = lines.length > 1 ? ` (one of ${lines.length} such lines)` : "";
  const message = `${JSON.stringify(text)} is not JSON-RPC${others}`;
  return [{ code, subject: "stdout", signature, message, advice: "Write logs to stderr.", exchange, shownBy }];
}
