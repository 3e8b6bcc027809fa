import { isIP } from "node:net";
import { wordsOf } from "../../contracts/core/placeholders.js";
import type { Launch } from "../../contracts/core/process.js";
import { namesOwnAddress } from "../../engine/guess/setting.js";

/** Every name resolves to this. It is not 127.0.0.1, so that a name never leads to a service or to the server itself. */
export const STAND_IN_ADDRESS = "127.0.0.80";

const HOST_AND_PORT = /(?:^|=|https?:\/\/(?:[^/@\s]{0,200}@)?)([\w.-]{1,253}):(\d{1,5})(?![\w@])/g;
const LOCAL_URL = /https?:\/\/(localhost|127\.[\d.]{5,11})(?::(\d{1,5}))?(?![\w.:$])/g;

export interface Address {
  host: string;
  port: number;
}

/** Where the stand-in listens: on the usual ports, and on those that the server's command and variables name. */
export function addressesFor(
  { command = [], env = {} }: Partial<Pick<Launch, "command" | "env">>,
  ownUrl = "",
): Address[] {
  const words = wordsOf({ command, env });
  const isName = (host = ""): boolean => /[a-z]/i.test(host) && host !== "localhost" && !isIP(host);
  const named = words.flatMap((word) => [...word.matchAll(HOST_AND_PORT)]).filter(([, host]) => isName(host));
  const besideHost = Object.keys(env).filter(
    (name) => /PORT$/.test(name) && isName(env[name.replace(/PORT$/, "HOST")]),
  );
  const ports = [80, 443, ...named.map(([, , port]) => Number(port)), ...besideHost.map((name) => Number(env[name]))];

  const labelled = [
    ...command.map((word, index) => `${command[index - 1]} ${word}`),
    ...Object.entries(env).map(String),
  ];
  const isOwnPort = (port: number): boolean =>
    words.some((word) => new RegExp(`(^|[= ])${port}\\b`).test(word)) || ownUrl.includes(`:${port}`);
  const local = words
    .flatMap((word, index) => (namesOwnAddress(labelled[index] ?? "") ? [] : [...word.matchAll(LOCAL_URL)]))
    .map(([url, host = "", port]) => ({
      host: host === "localhost" ? "127.0.0.1" : host,
      port: Number(port ?? (url.startsWith("https") ? 443 : 80)),
    }))
    .filter(({ port }) => !isOwnPort(port));

  const all = [...ports.map((port) => ({ host: STAND_IN_ADDRESS, port })), ...local];
  const valid = all.filter(({ port }) => Number.isInteger(port) && port > 0 && port < 65_536);
  return [...new Map(valid.map((address) => [`${address.host}:${address.port}`, address])).values()];
}
