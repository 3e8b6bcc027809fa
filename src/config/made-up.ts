import { isObject, mapJson, parseJson } from "../../contracts/core/json.js";
import { isSecretName } from "../../engine/guess/secret.js";

const MARK = "made-up";
const ZEROS = /^(\w+ )?[0-]{23,}\d$/;
/** Such as `xoxb-` or `sk_live_`, which a server may check. It says nothing of a long key's secret part. */
const PREFIX = /^(?:[a-z]{2,6}[-_](?:(?:live|test|ant|proj|pat|api)[-_])?)(?=\S{16})/;

/** Whether `init` wrote this value in the place of a key. */
export function isMadeUp(value: string): boolean {
  return value.includes(`${MARK}-0`) || ZEROS.test(value);
}

/** A value of the same form that opens nothing. Undefined for a path, a key file's text or a database's address. */
export function madeUpLike(name: string, value: string, number: number): string | undefined {
  const json = parseJson(value);
  const tail = `${MARK}-${String(number).padStart(4, "0")}`;
  if (isObject(json)) {
    const leaf = (inner: unknown, key: string): unknown =>
      typeof inner === "string" && (inner.length >= 16 || isSecretName(key))
        ? (madeUpLike(key, inner, number) ?? tail)
        : inner;
    return JSON.stringify(mapJson(json, { leaf }));
  }
  const [, scheme = "", key = ""] = /^((?:Bearer|Token) )?(.*)$/s.exec(value) ?? [];
  if (/^https?:\/\//.test(key)) return `https://${tail}.example.com`;
  if (/^[~.]{0,2}\/|:\/\/|\n/.test(key)) return undefined;
  if (/^[^@\s]+@[^@\s]+$/.test(key)) return `${tail}@example.com`;
  if (/^[\da-f]{8}[\da-f-]{16,}$/i.test(key))
    return `${scheme}${key.replace(/[\da-f]/gi, "0").slice(0, -1)}${number % 10}`;
  const prefix = /pass|pwd/i.test(name) ? "" : (PREFIX.exec(key)?.[0] ?? "");
  return scheme + (prefix + tail).padEnd(Math.min(key.length, 200), "0");
}

/** For a variable that has no value to go by. */
export function madeUpKey(name: string): string {
  return `${MARK}-0000-${name.toLowerCase()}`;
}
