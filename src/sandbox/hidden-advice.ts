import { basename, relative, resolve } from "node:path";
import type { Child } from "../../contracts/core/process.js";
import { firstFew } from "../../contracts/core/wording.js";
import { isDotenvName } from "../../engine/guess/files.js";
import { isWithin } from "../files/paths.js";

const MOST_NAMED = 8;

/** For a launch that did not start: the hidden files that it may need, likeliest first, and the cures. */
export function hiddenFilesAdvice(child: Child | undefined): string[] {
  if (!child?.sandbox) return [];
  const { command, env, cwd = process.cwd() } = child.launch;
  const said = [...child.lastStderr(), ...command, ...Object.values(env)].join("\n");
  const hidden = new Set(child.sandbox.hidden.map((path) => relative(".", path).replace(/(^|\/)\.git\/.*/, "$1.git")));
  const rank = (path: string): number => (said.includes(basename(path)) ? 0 : isDotenvName(basename(path)) ? 1 : 2);
  const isElsewhere = (path: string): number => Number(!isWithin(resolve(path), cwd));
  const likely = [...hidden]
    .filter((path) => basename(path) !== ".git" || /\bgit\b/.test(said))
    .sort(
      (one, other) => rank(one) - rank(other) || isElsewhere(one) - isElsewhere(other) || one.length - other.length,
    );
  const [first] = likely;
  if (!first) return [];
  return [
    `The sandbox hides what a checkout would not hold, and the server may need: ${firstFew(likely, MOST_NAMED)}`,
    '  Pass its settings with --env NAME=VALUE, or commit made-up data for it, such as a "fixture".',
    `  To show a file that holds nothing private, put "sandbox": { "paths": [${JSON.stringify(first)}] } in the config.`,
  ];
}
