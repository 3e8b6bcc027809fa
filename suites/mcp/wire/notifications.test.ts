import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { row } from "../../../fixtures/test-support/gate.js";
import { codes, gateInMemory, overHttpInMemory, text, tool } from "../../../fixtures/test-support/servers.js";
import { runGate } from "../../../src/index.js";

const answer = (_params, _id, { send }) => send({ error: { code: -32601, message: "Method not found" } });

test.each(["notifications/crosscheck/no-such-event", "notifications/roots/list_changed"])(
  "a server that answers %s fails",
  async (method) => {
    const report = await gateInMemory({ methods: { [method]: answer } }, ["wire.full-client", "wire.one-reply"]);
    expect(codes(row(report, "wire.one-reply"))).toEqual(["fail reply-without-id stray reply"]);
  },
);

test("a server may ask for the roots again when it hears that they changed", async () => {
  const methods = { "notifications/roots/list_changed": (_params, _id, { ask }) => void ask("roots/list") };
  const report = await gateInMemory({ methods }, ["wire.full-client", "wire.one-reply", "wire.message-shape"]);
  expect(report.checks.flatMap(codes)).toEqual([]);
});

test("over HTTP, a server that finishes a call which was cancelled while it ran warns", async () => {
  const tools = { quick: tool(), slow: tool({}, () => delay(1000).then(() => text("ok"))) };
  const report = await runGate({ url: await overHttpInMemory({ tools }), only: ["wire.cancellation"] });
  expect(codes(row(report, "wire.cancellation"))).toEqual(["warn cancelled-answered a running call in the legacy era"]);
});

test("over HTTP, a server with only quick calls is said not to have been tried with a running one", async () => {
  const report = await runGate({ url: await overHttpInMemory(), only: ["wire.cancellation"] });
  expect(row(report, "wire.cancellation").skipped.map(({ subject }) => subject)).toContain(
    "a running call in the legacy era",
  );
});
