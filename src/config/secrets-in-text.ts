import { isSecretName } from "../../engine/guess/secret.js";

export interface NamedSecret {
  name: string;
  value: string;
  /** Where the value stands in its word. */
  start: number;
}

/**
 * `--api-key X`, `TOKEN=X`, `?api_key=X`, `Authorization: Bearer X`, `"apiKey": "X"` and `scheme://user:X@host`, also in
 * a shell line. Where the end of one is in doubt, each reading is given.
 */
export function namedSecrets(word: string, wordBefore = ""): NamedSecret[] {
  const found = (pattern: RegExp): NamedSecret[] =>
    [...word.matchAll(pattern)].map(({ groups, indices }) => ({
      name: groups?.name ?? "token",
      value: groups?.value ?? "",
      start: indices?.groups?.value?.[0] ?? 0,
    }));
  const followsFlag = /^-[\w-]+$/.test(wordBefore) && !word.startsWith("--");
  const isShellLine = /^-\w*c$/.test(wordBefore);
  return [
    ...(followsFlag ? [{ name: wordBefore, value: word, start: 0 }] : []),
    ...(isShellLine ? [] : found(/^(?<name>[\w.-]+)(?:=|:\s*(?:\w+ )?)(?<value>.+)$/dgs)),
    ...found(/(?:^|[\s?&;=])(?<name>[\w.-]+)(?==["']?(?<value>[^\s&"']+))/dg),
    ...found(/(?:^|[\s;])(?<name>[\w.-]+)=(?<value>[^\s;"']+)(?=;)/dg),
    ...found(/\s(?<name>--?[\w-]+)(?=\s+["']?(?<value>[^\s"']+))/dg),
    ...found(/[\s="'](?<name>[\w-]+):\s*(?:Bearer|Basic) (?<value>[^\s"']+)/dg),
    ...found(/"(?<name>[\w.-]+)"\s*:\s*"(?:Bearer |Basic )?(?<value>(?:[^"\\]|\\.)+)"/dg),
    ...found(/\\"(?<name>[\w.-]+)\\"\s*:\s*\\"(?:Bearer |Basic )?(?<value>[^"]+?)\\"/dg),
    ...found(/:\/\/(?<value>[\w-]{16,})@/dg),
    ...loginsIn(word).map(({ password, start }) => ({ name: "password", value: password, start })),
  ].filter(({ name }) => isSecretName(name));
}

interface Login {
  user: string;
  password: string;
  start: number;
}

/** People leave a `/` or an `@` in a URL's password unescaped, so it may end at any `@`. */
export function loginsIn(text: string): Login[] {
  return [...text.matchAll(/(?<scheme>\w*):\/\/(?<user>[^/\s:[]*):(?=(?<rest>[^\s"']*@))/dg)].flatMap(
    ({ groups: { scheme = "", user = "", rest = "" } = {}, indices }) => {
      const isPort = /^(http|ws)s?$/i.test(scheme) && /^(\d{1,5}|\$\{port[^}]*\})[/?]/.test(rest);
      const start = indices?.groups?.rest?.[0] ?? 0;
      return isPort
        ? []
        : [...rest.matchAll(/@/g)].map(({ index }) => ({ user, password: rest.slice(0, index), start }));
    },
  );
}
