import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { folderWith } from "../../fixtures/test-support/files.js";
import { installed } from "../../fixtures/test-support/programs.js";
import { REVISIONS, sampleRepository } from "./sample-repository.js";

function gitInASample() {
  const cwd = folderWith(sampleRepository());
  return (...words) => execFileSync("git", words, { cwd, encoding: "utf8", stdio: "pipe" });
}

describe.runIf(installed("git", "git"))("the sample repository", () => {
  test("is sound, and has a history", () => {
    const git = gitInASample();
    expect(git("fsck", "--strict")).toBe("");
    expect(git("log", "--format=%s")).toBe("Plan the trip to Oslo\nAdd the notes\n");
    expect(new Set(git("rev-parse", ...REVISIONS).match(/\w+/g)).size).toBe(3);
  });

  test("has work to add, to commit and to push", () => {
    const git = gitInASample();
    expect(git("status", "-sb")).toBe("## main...origin/main [ahead 1]\n M notes.md\nM  plan.txt\n?? draft.md\n");
    git("commit", "-m", "Book");
    git("push");
    expect(git("--git-dir=.git/origin", "log", "-1", "--format=%s")).toBe("Book\n");
    expect(git("pull")).toContain("up to date");
  });

  test("has a branch to merge", () => {
    expect(gitInASample()("merge", "feature/packing")).toContain("suitcase.txt");
  });
});
