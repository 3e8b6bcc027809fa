import { labelOf } from "./field.js";
import { phraseOf, startOf } from "./words.js";

/**
 * Whether an argument may get values from the server's source. That source may list the hosts and commands which the
 * server forbids, and a changed timeout would make the answer depend on the machine's speed.
 */
export function mayTakeAnyValue(key: string): boolean {
  const isRisky = /\b(command|cmd|shell|script|pid|port|ip|address|proxy|timeout|ttl|expir\w*)\b/.test(phraseOf(key));
  return !isRisky && !["url", "email", "cursor"].includes(labelOf(key, []).kind);
}

/** Whether a text names another host, or a path that may lead out of the server's folder. */
export function namesAnAddress(value: unknown): boolean {
  return (
    typeof value === "string" &&
    /:\/\/|\d\.\d+\.\d+\.\d|(^|[/\\])\.\.([/\\]|$)|^~|^\/(dev|proc|sys|etc)\b/.test(startOf(value))
  );
}
