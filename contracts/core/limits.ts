export const MIB = 1024 * 1024;

/** Bounds on what a broken server can cost us. Each is far above real use. */
export const LIMITS = {
  /** One line of stdout, or one HTTP body. */
  messageBytes: 64 * MIB,
  /** Levels of nesting in one message. */
  messageDepth: 256,
  /** What one session may say without being asked. */
  unaskedMessages: 20_000,
  unaskedBytes: 32 * MIB,
  listPages: 2_000,
  listBytes: 128 * MIB,
  /** One use of a server's schema, which a backtracking `pattern` would never finish. */
  validationMs: 2_000,
  /** From EOF or a signal until the server and all that it started are gone. */
  graceMs: 5_000,
  /** Concurrent HTTP requests in one session. */
  callsInFlight: 4,
} as const;

/** Keeping such JSON out lets all later code recurse freely. */
export function isTooDeep(value: unknown, depth = 0): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth >= LIMITS.messageDepth || Object.values(value).some((inner) => isTooDeep(inner, depth + 1));
}
