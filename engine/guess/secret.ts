import { certain, type Guess, likely, unsure } from "./guess.js";
import { phraseOf, startOf } from "./words.js";

const ALWAYS = "password|passwd|passphrase|secret|api ?key|private key|(access|auth|api|bearer) token|cvv|card number";
const MOSTLY = "token|passcode|credentials?|authorization|cookie|\\b(pass|pwd|pw|pat|pin|key|auth)";
const PUBLIC =
  "\\b(public|publishable|project|partition|primary|sort|cache|space|issue|page|pagination|next|continuation|idempotency) (key|token)|^(old)?pwd";

/** By a name's last words, since `TOKEN_URL`, `KEY_FILE` and `AUTH_MODE` hold no secret. */
const ENDINGS: [RegExp, Guess<boolean>][] = [
  [new RegExp(`(${PUBLIC})$`), unsure(true)],
  [new RegExp(`(${ALWAYS})$`), certain(true)],
  [new RegExp(`(${MOSTLY})$`), likely(true)],
];
const ANYWHERE = new RegExp(`${ALWAYS}|${MOSTLY}\\b|key|pwd|auth|bearer|signature|pass\\b|pw\\b`);

/** Whether a variable, a header, a flag or a field of this name holds a secret. */
export function guessSecretName(name: string): Guess<boolean> {
  const phrase = phraseOf(name);
  const byEnding = ENDINGS.find(([pattern]) => pattern.test(phrase))?.[1];
  if (byEnding) return byEnding;
  return ANYWHERE.test(phrase) || ANYWHERE.test(startOf(name).toLowerCase()) ? unsure(true) : likely(false);
}

/** For masking, where doubt means yes: hiding too much costs little. */
export function isSecretName(name: string): boolean {
  return guessSecretName(name).value;
}

/** Whether a value under a secret's name is a path, a placeholder or a stock word, which ordinary text may hold too. */
export function isStockValue(value: string): boolean {
  return /^([~.]{0,2}\/|\$\{|(password|placeholder|required|optional|disabled|undefined|anonymous|postgres)$)/i.test(
    value,
  );
}
