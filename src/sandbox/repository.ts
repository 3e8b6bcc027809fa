import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { git } from "../files/git.js";
import { StartFailure } from "../usage-error.js";

const STAGED = /^(\d{6}) [0-9a-f]+ \d\t/;
const SUBMODULE = "160000";

/** What git knows of one working tree, by absolute paths. */
export interface Repository {
  /** The files that are committed, or that `git add` would take. */
  files: string[];
  /** Those of them that git does not track yet, where it tracks any. */
  untracked: string[];
  /** A folder stands for all that is in it. */
  ignored: string[];
  /** Submodules, and other repositories inside this one. */
  nested: string[];
}

/** A folder that is no repository yet is read by its `.gitignore` files alone. */
export function readRepository(root: string): Repository {
  const own = join(root, ".git");
  const empty = existsSync(own) ? undefined : mkdtempSync(join(tmpdir(), "mcp-crosscheck-git-"));
  try {
    if (empty) git(empty, ["init", "--quiet", "--bare", "--template="]);
    return listed(root, empty ?? own);
  } catch (error) {
    const { code, stderr = "", message } = error as NodeJS.ErrnoException & { stderr?: string };
    // This is how an exported tree looks in an image without git, and it holds nothing that was ignored.
    if (empty && code === "ENOENT") return { files: [], untracked: [], ignored: [], nested: [] };
    const cause = code === "ENOENT" ? "git is not on PATH" : stderr.trim().split("\n")[0] || message;
    throw new StartFailure(`the sandbox hides the files that git ignores, and cannot list those of ${root}: ${cause}`);
  } finally {
    if (empty) rmSync(empty, { recursive: true });
  }
}

function listed(root: string, gitFolder: string): Repository {
  const command = ["--git-dir", gitFolder, "--work-tree", root, "ls-files", "-z", "--others", "--exclude-standard"];
  // Installed packages are shown in any case, so git need not walk them.
  const list = (...flags: string[]): string[] => git(root, [...command, "--exclude=node_modules", ...flags]);
  const pathOf = (entry: string): string => resolve(root, entry.replace(STAGED, ""));
  const entries = list("--stage");
  const isNested = (entry: string): boolean => entry.endsWith("/") || STAGED.exec(entry)?.[1] === SUBMODULE;
  return {
    files: entries.filter((entry) => !isNested(entry)).map(pathOf),
    untracked: entries.some((entry) => STAGED.test(entry))
      ? entries.filter((entry) => !STAGED.test(entry)).map(pathOf)
      : [],
    ignored: list("--ignored", "--directory").map(pathOf),
    nested: entries.filter(isNested).map(pathOf),
  };
}
