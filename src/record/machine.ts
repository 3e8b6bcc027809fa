import { existsSync, lstatSync, readdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import type { Context } from "../../contracts/core/context.js";
import { at } from "../../contracts/core/json.js";
import { wordsOf } from "../../contracts/core/placeholders.js";
import { META } from "../../contracts/core/session.js";
import type { Settings } from "../../contracts/core/settings.js";
import { SITE_ORIGIN } from "../../contracts/core/site.js";
import { drivesABrowser, withoutBrowserDetails } from "../../engine/guess/browser.js";
import { isLikely } from "../../engine/guess/guess.js";
import { guessSecretName } from "../../engine/guess/secret.js";
import type { Masks } from "../../engine/learn/tree.js";
import { HOLE, SHORTEST_VARIABLE } from "../../engine/play/marks.js";
import { envVariables } from "../../engine/play/stubs.js";
import { secretsOf } from "../config/secrets.js";
import { orNothing } from "../driver/proc.js";
import { namedPaths } from "../files/named-paths.js";
import { lineage } from "../files/paths.js";
import type { Redact } from "../report/redact.js";
import { privateNames } from "../sandbox/identity.js";

const MOST_FILES = 5000;
/** What `Redact` puts in place of a secret, and a stand-in for the same characters in a server's own text. */
const MASK = "***";
const OWN_STARS = "\uE00F";

/**
 * What every replay here agrees on, and one in another folder, as another user or of another release would not. `sent`
 * is all that the steps send, as JSON.
 */
export function masksFor(context: Context, redact: Redact, sent: string): Masks {
  const { settings, server } = context;
  const cwd = settings.cwd ?? process.cwd();
  const version = at(server.greeting.serverInfo ?? at(server.greeting, "_meta", META.serverInfo), "version");
  const versions = [version, process.versions.node].filter(
    (text): text is string => typeof text === "string" && text.includes("."),
  );
  const paths = [...pathsOf(settings), homedir(), process.execPath, dirname(context.scratchPath("any"))];
  const real = paths.filter((path) => existsSync(path)).map((path) => realpathSync(path));
  const names = [...privateNames(settings), ...(settings.url ? [new URL(settings.url).host] : [])];
  const folderName = sent.includes(JSON.stringify(basename(cwd))) ? undefined : basename(cwd);
  const showsSite = sent.includes(SITE_ORIGIN) && drivesABrowser(server.catalog.tools);
  const searchPath = process.env.PATH ?? "";
  const local = [...[...paths, ...real].flatMap(lineage), searchPath, ...versions, ...names];
  // A hole inside a secret would keep `redact` from finding the rest of it.
  const wholeSecrets = secretsOf(settings).filter((secret) => local.some((text) => text && secret.includes(text)));
  return {
    texts: [...new Set([...local, ...wholeSecrets])],
    secrets: [...envVariables(settings)].filter(
      ([name, value]) =>
        redact(value) !== value ||
        (isLikely(guessSecretName(name.slice("env:".length)), true) && value.length >= SHORTEST_VARIABLE),
    ),
    inLine(whole, key) {
      const line = showsSite ? withoutBrowserDetails(whole, HOLE) : whole;
      if (line === folderName || (line === version && /version/i.test(key))) return HOLE;
      return redact(line.replaceAll(MASK, OWN_STARS)).replaceAll(MASK, HOLE).replaceAll(OWN_STARS, MASK);
    },
    // In a dump of the environment, only the variables that the user gave are the same everywhere.
    hiddenKeys: (object) =>
      typeof object.PATH === "string" && object.PATH.includes(searchPath)
        ? Object.keys(object).filter((name) => !Object.hasOwn(settings.env, name))
        : [],
  };
}

/** When the files of the project, the fixture and the command were made and changed. A checkout has other times. */
export function fileTimes(settings: Settings): number[] {
  const paths = [...(settings.fixture ? [settings.fixture] : []), ...pathsOf(settings)];
  const times = new Set<number>();
  for (const path of paths) {
    const stat = orNothing(() => lstatSync(path));
    if (!stat) continue;
    for (const time of [stat.mtimeMs, stat.ctimeMs, stat.birthtimeMs, stat.atimeMs]) if (time > 0) times.add(time);
    const isListed =
      stat.isDirectory() && paths.length < MOST_FILES && ![".git", "node_modules"].includes(basename(path));
    for (const name of (isListed && orNothing(() => readdirSync(path).slice(0, MOST_FILES))) || [])
      paths.push(join(path, name));
  }
  return [...times];
}

/** The paths that the command and the variables name, also those that cannot be made yet, and the project's folder. */
function pathsOf({ command, env, cwd = process.cwd() }: Settings): string[] {
  const words = wordsOf({ command, env: { ...env, PATH: "" } });
  const absolute = words.map((word) => word.replace(/^[^/=]*=/, "")).filter(isAbsolute);
  // Any `/word` in a URL or a list of routes could be made in the root, but is hardly meant as a file.
  const named = namedPaths(words, cwd).filter((path) => dirname(path) !== "/" || existsSync(path));
  return [...new Set([...named, ...absolute.map((path) => resolve(path)), cwd])];
}
