import type { Settings } from "../../../contracts/core/settings.js";
import { figure } from "../../../contracts/core/wording.js";
import type { Cost } from "../../../engine/tokens.js";

/** The least at which Codex with its own models, Gemini CLI or opencode cuts a result. A test holds them to it. */
export const HOSTS_CUT_AT = { bytes: 40_000, lines: 2000 };
/** Above this, Codex takes the descriptions out of an input schema, and then its structure. */
export const CODEX_SCHEMA_BYTES = 5000;

/** The catalog's is a tenth of a context of 200,000 tokens. A reply's is what Codex calls its 40,000 bytes. */
const DEFAULT_TOKENS = { catalogTokens: 20_000, replyTokens: 10_000 };
const MOST_PLANTED_WORDS = 2_000_000;

export interface Limit {
  tokens: number;
  /** Set where the limit is really one of bytes. */
  bytes?: number;
  /** Only a limit that the user chose can fail a check. */
  configured: boolean;
  /** The figure, and where it comes from. */
  text: string;
}

export function limitOn(key: keyof typeof DEFAULT_TOKENS, { budget }: Pick<Settings, "budget">): Limit {
  const given = budget[key];
  if (given !== undefined) return { tokens: given, configured: true, text: `${figure(given)} (budget.${key})` };
  const tokens = DEFAULT_TOKENS[key];
  const bytes = key === "replyTokens" ? HOSTS_CUT_AT.bytes : undefined;
  const amount = bytes ? `${figure(bytes)} bytes` : figure(tokens);
  return { tokens, bytes, configured: false, text: `${amount} (the default, which budget.${key} replaces)` };
}

/** Above 1 for a cost that is over the limit. */
export function shareOf({ tokens, bytes }: Limit, cost: Cost): number {
  return bytes ? cost.bytes / bytes : cost.tokens / tokens;
}

/** For a control. Undefined where the text would be absurdly long. */
export function wordsOver({ tokens }: Limit): string | undefined {
  return tokens > MOST_PLANTED_WORDS ? undefined : " word".repeat(Math.floor(tokens) + 1);
}
