import { expect, test } from "vitest";
import { answerOf } from "../../contracts/core/answer.js";
import { Linker } from "./linker.js";

test("a number that we sent stays ours when a reply repeats it, and an id of the server's is linked", () => {
  const linker = new Linker(new Map(), () => false);
  const start = linker.spelt({ call: "start_job", args: { timeout: 2000 } });
  const answer = answerOf({ result: { content: [{ type: "text", text: "Started job 4711\ntimeout: 2000" }] } });
  linker.withSaves(start, "start_job", answer);
  const { args } = linker.spelt({ call: "wait_for_job", args: { id: 4711, timeout: 2000 } });
  expect(args).toEqual({ id: expect.stringMatching(/^\$\{\w+\}$/), timeout: 2000 });
});

test.each(["/root", "/home/kim"])("a path in %s, which a reply has named, is spelt with its variable", (home) => {
  const linker = new Linker(new Map(), () => false);
  const answer = answerOf({ result: { content: [{ type: "text", text: JSON.stringify({ directory: home }) }] } });
  const [name] = Object.keys(linker.withSaves({ call: "where" }, "where", answer).save);
  expect(linker.spelt({ call: "read", args: { path: `${home}/a.md` } }).args).toEqual({ path: `\${${name}}/a.md` });
});
