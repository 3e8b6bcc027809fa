import { basename, dirname } from "node:path";
import { type Guess, likely, unsure } from "./guess.js";

/** What runtimes and SQLite write by themselves when they only read. */
const RUNTIME_FILE =
  /\/(__pycache__|node-compile-cache|v8-compile-cache[^/]{0,40}|\.npm|\.cache\/(uv|deno|node)|tsx-\d+)\/|-shm$/;

/** Whether a file that a server wrote is its runtime's, a log, or its data. */
export function guessFileRole(path: string): Guess<"runtime" | "log" | "data"> {
  if (RUNTIME_FILE.test(path)) return likely("runtime");
  if (/\.log(\.\d+)?$/i.test(path)) return likely("log");
  const lastParts = `${basename(dirname(path))}/${basename(path)}`;
  return unsure(/(^|[/._-])(logs?|audit|trace)([/._-]|$)/i.test(lastParts) ? "log" : "data");
}

/** In a home folder the sandbox shows this machine's toolchains, and in the temporary one the files of our run. */
const CROWDED_FOLDER = /^(~|(\/var)?\/tmp|\/root|\/home(\/[^/]+)?)\/?\.?$/;

/** Whether a path is of the operating system, an installed package or a whole home or temporary folder. These differ between machines. */
export function isSystemPath(path: string): boolean {
  return (
    CROWDED_FOLDER.test(path) ||
    /^\/(s?bin|usr|lib\w{0,2}|etc|proc|sys|dev|opt)(\/|$)|^\/$|\/(node_modules|site-packages)\//.test(path)
  );
}

/** Whether a text starts with an absolute path, or has one of several names inside, as many errors do. */
export function holdsAbsolutePath(text: string): boolean {
  return /^\/|[\s"'`(=:]\/[^\s/]{1,255}\/[^\s/]/.test(text);
}
