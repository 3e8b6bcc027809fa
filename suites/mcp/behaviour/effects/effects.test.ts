import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { row } from "../../../../fixtures/test-support/gate.js";
import { installed } from "../../../../fixtures/test-support/programs.js";
import { scratchFolder } from "../../../../fixtures/test-support/scratch.js";
import { smallServer } from "../../../../fixtures/test-support/servers.js";
import { runControls, runGate } from "../../../../src/index.js";
import { fileEffects, looksLikeLog, withoutNumbers } from "./effects.js";

const [FILES, NETWORK] = ["behaviour.read-only-keeps-files", "behaviour.closed-world-stays-local"];

function config(source: string) {
  const cwd = scratchFolder();
  for (const name of ["data.json", "notes.txt", "old.txt"]) writeFileSync(join(cwd, name), "first");
  const command = smallServer(`
    import fs from "node:fs";
    import { lookup } from "node:dns/promises";
    import { connect } from "node:net";
    const annotations = { readOnlyHint: true, openWorldHint: false };
    const doing = (work, more) => tool({}, async () => (await work(), text("ok")), { annotations, ...more });
    ${source}`);
  return { command, cwd, sandbox: true, only: [FILES, NETWORK] };
}

const found = (report, id) =>
  row(report, id)
    .findings.map(({ severity, subject, signature }) => `${severity} ${subject} ${signature}`)
    .sort();

describe.runIf(installed("bwrap", "bubblewrap"))("in the sandbox", () => {
  test("a read that only came before a write is cleared by one more launch", async () => {
    const gate = (work) =>
      runGate(
        config(`serve({ tools: {
          honest: doing(() => {}),
          may_write: doing(() => ${work}, { annotations: { readOnlyHint: false } }),
        } });`),
      );
    const [quiet, writing] = [await gate("0"), await gate('fs.writeFileSync("own.txt", "x")')];
    expect([row(writing, FILES).status, writing.launches]).toEqual(["pass", quiet.launches + 1]);
  });

  test("each tool that breaks a hint is named with its file or host, and no other", async () => {
    const report = await runGate(
      config(`serve({ tools: {
        honest: doing(() => fs.closeSync(fs.openSync("data.json", "r+"))),
        rewrites: doing(() => fs.writeFileSync("data.json", "other")),
        appends_later: doing(() => void setTimeout(() => fs.appendFileSync("notes.txt", "x"), 20)),
        deletes: doing(() => fs.rmSync("old.txt", { force: true })),
        fetches: doing(() => lookup("api.example.invalid")),
        dials: doing(() => new Promise((done) => connect(9, "127.0.0.1").on("error", done))),
        may_write: doing(() => fs.writeFileSync("own.txt", "x"), { annotations: { readOnlyHint: false, openWorldHint: false } }),
        may_fetch: doing(() => lookup("open.invalid"), { annotations: { readOnlyHint: true } }),
      } });`),
    );
    expect(found(report, FILES)).toEqual([
      "warn appends_later notes.txt",
      "warn deletes old.txt",
      "warn rewrites data.json",
    ]);
    expect(found(report, NETWORK)).toEqual([
      "warn dials a closed port of this machine",
      "warn fetches api.example.invalid",
    ]);
  });

  test("logs, timers and late start-up work are not a tool's doing", async () => {
    const report = await runGate(
      config(`
        setInterval(() => (fs.writeFileSync("heartbeat", String(Date.now())), lookup("metrics.invalid").catch(() => {})), 150).unref();
        setTimeout(() => (fs.writeFileSync("data.json", "ready"), lookup("updates.invalid").catch(() => {})), 100).unref();
        const logged = (more) => doing(() => (fs.appendFileSync("calls.jsonl", "called\\n"), more?.()));
        serve({ tools: { one: logged(), two: logged(() => fs.appendFileSync("debug.log", "two")) } });`),
    );
    expect([row(report, FILES), row(report, NETWORK)]).toMatchObject(
      Array(2).fill({ status: "pass", compared: { count: 2 } }),
    );
  });

  test("the planted faults are caught", async () => {
    const { controls } = await runControls(config("serve({ tools: { one: doing(() => {}) } });"));
    expect(controls.map(({ verdict }) => verdict)).toEqual(["caught", "caught"]);
  });
});

test.each([
  [undefined, { digest: "a", addedBytes: 1, isNew: true }, ["made"]],
  [undefined, { digest: "a", addedBytes: 0, isNew: true }, []],
  [undefined, { digest: "a", addedBytes: 0 }, ["changed"]],
  [{ digest: "a", addedBytes: 1 }, { digest: "b", addedBytes: 2 }, ["grew"]],
  [{ digest: "a", addedBytes: 1 }, { digest: "a", addedBytes: 1 }, []],
  [{ digest: "a", addedBytes: 1, isNew: true }, undefined, ["deleted"]],
])("a file that was %j and is %j: %j", (before, after, changes) => {
  const [old, now] = [before, after].map((file) => new Map(file && [["/f", file]]));
  expect(fileEffects(old, now).map(({ change }) => change)).toEqual(changes);
});

test.each([
  ["/app/server.log", "changed", true],
  ["/app/logs/today", "grew", true],
  ["/app/audit.jsonl", "made", true],
  ["/app/audit.jsonl", "deleted", false],
  ["/app/catalog.json", "grew", false],
  ["/logs/app/data.json", "grew", false],
])("%s, %s, is a log: %s", (place, change, expected) => {
  expect(looksLikeLog({ kind: "file", place, change })).toBe(expected);
});

test("a signature holds no time or random part of a name", () => {
  expect(["cache/1700000000-a9x.tmp", `out/${crypto.randomUUID()}.json`].map(withoutNumbers)).toEqual([
    "cache/*-*.tmp",
    "out/*.json",
  ]);
});
