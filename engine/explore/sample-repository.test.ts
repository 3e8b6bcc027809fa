import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { folderWith } from "../../fixtures/test-support/files.js";
import { installed } from "../../fixtures/test-support/programs.js";
import { REVISIONS, sampleRepository } from "./sample-repository.js";

test.runIf(installed("git", "git"))("git finds the sample repository sound, with a history and work to commit", () => {
  const cwd = folderWith(sampleRepository());
  const git = (...words) => execFileSync("git", words, { cwd, encoding: "utf8" });
  expect(git("fsck", "--strict")).toBe("");
  expect(git("status", "--short")).toBe(" M notes.md\n?? draft.md\n");
  expect(git("log", "--format=%s")).toBe("Plan the trip to Oslo\nAdd the notes\n");
  expect(
    new Set(
      git("rev-parse", ...REVISIONS)
        .trim()
        .split("\n"),
    ).size,
  ).toBe(2);
});
